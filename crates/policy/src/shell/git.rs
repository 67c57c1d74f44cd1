//! Which git commands only look, which discard work, and which change `.git/config`.

use porthole_protocol::is_env_file;

use super::arguments::Arguments;
use super::programs::{Effect, Inner};
use super::word::{Word, listed};
use super::{CommandClass, Usage};

const GLOBAL_VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const HARMLESS_GLOBALS: &str = "-C -P --no-pager --no-optional-locks --literal-pathspecs --version";

/// These subcommands show the content of the paths that they are given.
const CONTENT_SUBCOMMANDS: &str = "diff log show blame grep cat-file";
const READ_ONLY_SUBCOMMANDS: &str = "status rev-parse rev-list ls-files ls-tree describe shortlog \
    merge-base show-ref for-each-ref check-ignore name-rev count-objects version";
const ACTING_OPTIONS: &str = "--output --ext-diff -O --open-files-in-pager --contents";
const LISTING_OPTIONS: &str = "-a -r -v -l --all --remotes --verbose --list --show-current --sort \
    --format --merged --no-merged --contains --no-color";
const CONFIG_QUERIES: &str = "-l --list --get --get-all --get-regexp";

/// The words from the subcommand on, without git's own options.
pub fn from_subcommand(words: &[Word]) -> &[Word] {
    Arguments::leading(words, GLOBAL_VALUED).1
}

pub fn effect(words: &[Word]) -> Effect {
    let (globals, rest) = Arguments::leading(words, GLOBAL_VALUED);
    let (subcommand, rest) =
        rest.split_first().map_or(("version", rest), |(it, rest)| (&it.text, rest));
    let arguments = Arguments::parse(rest, valued_options(subcommand));

    let looks = globals.has_only(HARMLESS_GLOBALS)
        && is_read_only(subcommand, &arguments)
        && !arguments.has(ACTING_OPTIONS)
        && !words.iter().any(Word::is_computed);
    let mut effect = match discards_work(subcommand, &arguments) {
        true => Effect::new(CommandClass::Destructive),
        false => Effect::read_only_if(looks),
    };

    let folders = globals.values("-C");
    let folder = folders.iter().fold(Word::literal("."), |folder, next| next.within(&folder));
    effect = effect.using([&folder], Usage::Enter);
    let inside = |paths: Vec<Word>| paths.iter().map(|it| it.within(&folder)).collect::<Vec<_>>();
    if listed(CONTENT_SUBCOMMANDS, subcommand) {
        let usage = if subcommand == "grep" { Usage::Search } else { Usage::Read };
        effect = effect.using(&inside(shown_paths(subcommand, &arguments)), usage);
    }
    // The sandbox keeps git from these files, unless they are named and the user agrees.
    if listed("add checkout restore mv rm", subcommand) && !arguments.has("--cached --staged") {
        let named = arguments.operands.iter().filter(|it| is_env_file(it.text.as_ref()));
        let usage = if subcommand == "add" { Usage::Read } else { Usage::Change };
        effect = effect.using(&inside(named.map(|&word| word.clone()).collect()), usage);
    }
    if changes_config(subcommand, &arguments) {
        effect = effect.using(&inside(vec![Word::literal(".git/config")]), Usage::Change);
    }
    let defines_alias = |setting: &Word| setting.text.to_ascii_lowercase().starts_with("alias.");
    effect.then(globals.values("-c").iter().any(defines_alias).then_some(Inner::Unknown))
}

/// Only the options whose value would otherwise be mistaken for a path.
fn valued_options(subcommand: &str) -> &'static str {
    match subcommand {
        "checkout" => "-b -B",
        "grep" => "-e -m -A -B -C",
        "log" | "show" | "diff" => "-G -S --author --grep",
        _ => "",
    }
}

fn is_read_only(subcommand: &str, arguments: &Arguments<'_>) -> bool {
    let first = arguments.operand(0);
    match subcommand {
        "branch" | "tag" => {
            let filters = arguments.has("-l --list --merged --no-merged --contains");
            arguments.has_only(LISTING_OPTIONS) && (first.is_empty() || filters)
        }
        "remote" => first.is_empty() || first == "get-url",
        "stash" => listed("list show", first),
        "worktree" => first == "list",
        "reflog" => first.is_empty() || first == "show",
        "config" => queries_config(arguments) && !arguments.has("-f --file"),
        _ => listed(CONTENT_SUBCOMMANDS, subcommand) || listed(READ_ONLY_SUBCOMMANDS, subcommand),
    }
}

fn discards_work(subcommand: &str, arguments: &Arguments<'_>) -> bool {
    let first = arguments.operand(0);
    let forced = arguments.has("-f --force");
    match subcommand {
        "reset" => arguments.has("--hard --merge"),
        "clean" => !arguments.has("-n --dry-run"),
        "restore" => !arguments.has("-S --staged") || arguments.has("-W --worktree"),
        "checkout" => forced || arguments.has("-B -p --ours --theirs") || names_files(arguments),
        "switch" => forced || arguments.has("-C --discard-changes --force-create"),
        "stash" => listed("drop clear", first),
        "branch" => forced || arguments.has("-D -M -C"),
        "push" => {
            let rewrites = |refspec: &&Word| refspec.text.starts_with(['+', ':']);
            arguments.has("-f -d --force-with-lease --force --delete --mirror --prune")
                || arguments.operands.iter().any(rewrites)
        }
        "rm" => forced && !arguments.has("--cached"),
        "worktree" | "submodule" | "checkout-index" => forced,
        "read-tree" => arguments.has("--reset"),
        "reflog" => listed("expire delete", first),
        "update-ref" => arguments.has("-d"),
        "gc" => arguments.has("--prune"),
        "prune" | "filter-branch" | "filter-repo" => true,
        _ => false,
    }
}

/// `git checkout X` takes a branch or a file. A name with an extension is taken for a file.
fn names_files(arguments: &Arguments<'_>) -> bool {
    let looks_like_path = |word: &&Word| {
        let extension = word.text.rsplit_once('.').map(|(_, extension)| extension);
        !word.is_literal()
            || word.text.starts_with(['.', ':'])
            || word.text.ends_with('/')
            || extension.is_some_and(|it| it.starts_with(|first: char| first.is_ascii_alphabetic()))
    };
    let operands = &arguments.operands;
    !arguments.has("-b --orphan")
        && (arguments.separated || operands.len() > 1 || operands.iter().any(looks_like_path))
}

fn queries_config(arguments: &Arguments<'_>) -> bool {
    let one_name = arguments.operands.len() == 1
        && arguments.operand(0).contains('.')
        && arguments.has_only("--global --local --system --bool --show-origin");
    one_name || arguments.has(CONFIG_QUERIES) || listed("get list", arguments.operand(0))
}

fn changes_config(subcommand: &str, arguments: &Arguments<'_>) -> bool {
    match subcommand {
        "config" => !queries_config(arguments) && !arguments.has("--global --system -f --file"),
        "remote" => listed("add remove rm rename set-url", arguments.operand(0)),
        _ => false,
    }
}

/// A revision among them passes for a path in the project, which does no harm.
fn shown_paths(subcommand: &str, arguments: &Arguments<'_>) -> Vec<Word> {
    let has_pattern = subcommand == "grep" && !arguments.has("-e");
    let operands = arguments.operands.iter().skip(usize::from(has_pattern));
    let mut paths: Vec<Word> = operands
        .map(|word| word.tail(word.known_start().find(':').map_or(0, |colon| colon + 1)))
        .collect();
    if subcommand == "grep" && paths.is_empty() {
        paths.push(Word::literal("."));
    }
    paths
}
