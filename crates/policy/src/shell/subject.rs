//! How rules see a simple command.

use super::variables::Assignment;
use super::word::{Word, listed};
use super::{CommandClass, git};
use crate::pattern::Subject;

/// Programs that run a command found somewhere among their arguments. They are judged as
/// themselves, and an ask or deny rule also looks at each tail of those arguments.
const RUNNERS: &str = "npx bunx pnpx uvx strace ltrace valgrind gdb perf hyperfine xvfb-run unshare \
    nsenter chroot bwrap firejail systemd-run runuser setpriv prlimit parallel entr dotenv \
    cross-env concurrently nodemon script ssh tmux screen proxychains dbus-run-session";
const RUNNERS_BY_SUBCOMMAND: &str = "npm pnpm yarn bun uv poetry pipenv pdm hatch conda mamba \
    micromamba bundle direnv mise asdf rustup docker podman git";
const RUNNING_SUBCOMMANDS: &str = "exec x dlx run foreach rebase";
const MAX_TAILS: usize = 12;

/// Programs whose first argument says what they do.
const WITH_SUBCOMMANDS: &str = "git gh npm npx pnpm yarn bun bunx deno cargo rustup go pip pip3 uv \
    poetry bundle gem composer mvn gradle dotnet make just docker podman kubectl brew apt apt-get";
/// Subcommands that need one more word to say what they do.
const SUBCOMMAND_GROUPS: &str = "run exec x dlx compose pip tool stash remote submodule worktree \
    pr issue repo mod";

/// `environment` is written before the command; `loader` was set earlier on the line.
pub fn subject(words: &[Word], environment: &[Assignment], loader: Option<&str>) -> Subject {
    let mut bare = Word::joined(words).text;
    if words[0].text.contains(' ') {
        bare = format!("'{bare}'");
    }
    let prefixed = |assignments: Vec<String>| {
        let parts = loader.map(str::to_owned).into_iter().chain(assignments);
        parts.chain([bare.clone()]).collect::<Vec<_>>().join(" ")
    };
    let loading = environment.iter().filter(|assignment| assignment.loads_code());
    let mut spellings = vec![
        prefixed(loading.map(Assignment::written).collect()),
        prefixed(environment.iter().map(Assignment::written).collect()),
    ];
    spellings.dedup();

    let forms = plain_forms(words);
    let shapes = forms.iter().filter(|form| !form.is_literal()).map(|form| form.shape.clone());
    Subject {
        spellings,
        shapes: shapes.collect(),
        restrictive_spellings: forms
            .iter()
            .map(|form| form.text.clone())
            .chain(tails(words))
            .collect(),
        absolute: None,
    }
}

/// The command with no variables before it, no folder in its name, and no options before git's
/// subcommand.
fn plain_forms(words: &[Word]) -> Vec<Word> {
    let mut forms = vec![Word::joined(words)];
    if words[0].is_literal() {
        let program = words[0].program();
        let named = |rest: &[Word]| Word::joined(&[&[Word::literal(&program)], rest].concat());
        forms.push(named(&words[1..]));
        if program == "git" {
            forms.push(named(git::from_subcommand(&words[1..])));
        }
    }
    forms.dedup();
    forms
}

fn tails(words: &[Word]) -> Vec<String> {
    let program = words[0].program();
    let runs_by_subcommand = listed(RUNNERS_BY_SUBCOMMAND, &program)
        && words[1..].iter().take(2).any(|word| listed(RUNNING_SUBCOMMANDS, &word.text));
    if !runs_by_subcommand && !listed(RUNNERS, &program) {
        return Vec::new();
    }
    let starts = (1..words.len()).filter(|start| !words[*start].text.starts_with('-'));
    let tails = starts.take(MAX_TAILS).flat_map(|start| plain_forms(&words[start..]));
    tails.map(|form| form.text).collect()
}

/// The words that an "Always" keeps, where the rest may safely vary.
pub fn command_prefix(words: &[Word], class: CommandClass) -> Option<String> {
    let program = &words[0].text;
    if !listed(WITH_SUBCOMMANDS, program) {
        return (!class.has_effects()).then(|| program.clone());
    }
    let length = if listed(SUBCOMMAND_GROUPS, &words.get(1)?.text) { 3 } else { 2 };
    let command_prefix = words.get(..length)?;
    let is_name = |word: &Word| word.is_literal() && !word.text.starts_with('-');
    command_prefix.iter().all(is_name).then(|| Word::joined(command_prefix).text)
}
