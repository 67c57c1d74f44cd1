//! Programs and builtins that run another command.

use porthole_protocol::is_env_file;

use super::arguments::Arguments;
use super::programs::{Effect, Inner};
use super::variables::Assignment;
use super::word::{Word, listed};
use super::{CommandClass, Usage};

const SHELLS: &str = "sh bash dash zsh ksh ash fish";

struct Wrapper {
    names: &'static str,
    /// The wrapper's options that take a value.
    valued: &'static str,
    /// How many operands come before the command.
    operands: usize,
    class: CommandClass,
}

const fn transparent(names: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { names, valued, operands, class: CommandClass::Transparent }
}

const fn ordinary(names: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { names, valued, operands, class: CommandClass::Ordinary }
}

const WRAPPERS: &[Wrapper] = &[
    transparent("command builtin nohup busybox", "", 0),
    transparent("exec", "-a", 0),
    transparent("env", "-u -C -S -a --unset --chdir --split-string --argv0", 0),
    transparent("time", "-f -o --format --output", 0),
    transparent("timeout gtimeout", "-s -k --signal --kill-after", 1),
    transparent("nice", "-n --adjustment", 0),
    transparent("stdbuf", "-i -o -e --input --output --error", 0),
    ordinary("setsid unbuffer caffeinate chronic", "", 0),
    ordinary("ionice", "-c -n --class --classdata", 0),
    ordinary("taskset chrt", "", 1),
    ordinary("flock", "-w -E --timeout --conflict-exit-code", 1),
    ordinary("sudo doas pkexec", "-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
];

pub fn effect(program: &str, words: &[Word]) -> Option<Effect> {
    let ordinary = Effect::new(CommandClass::Ordinary);
    Some(match program {
        "xargs" => xargs(words),
        "eval" => {
            let words = Arguments::leading(words, "").1;
            Effect::new(CommandClass::ReadOnly).then([Inner::Eval(Word::joined(words))])
        }
        "source" | "." => script_file(words.first()),
        "watch" => {
            let words = Arguments::leading(words, "-n --interval").1;
            ordinary.then([Inner::Script(Word::joined(words))])
        }
        "su" | "sg" | "script" => {
            let scripts = Arguments::parse(words, "-c --command").values("-c --command");
            ordinary.then(scripts.into_iter().map(Inner::Script))
        }
        "trap" => {
            let words = Arguments::leading(words, "").1;
            let handler = words.first().filter(|handler| words.len() > 1 && handler.text != "-");
            Effect::new(CommandClass::ReadOnly).then(handler.cloned().map(Inner::Script))
        }
        "alias" => {
            let aliases = words.iter().filter_map(Assignment::parse);
            ordinary.then(aliases.map(|alias| Inner::Script(alias.value))).then([Inner::Unknown])
        }
        "hash" | "enable" | "mapfile" | "readarray" | "compgen" => {
            let names_code = Arguments::parse(words, "").has("-p -f -C");
            ordinary.then(names_code.then_some(Inner::Unknown))
        }
        _ if listed(SHELLS, program) => shell(words),
        _ => WRAPPERS.iter().find(|it| listed(it.names, program))?.effect(program, words),
    })
}

impl Wrapper {
    fn effect(&self, program: &str, words: &[Word]) -> Effect {
        let (options, rest) = Arguments::leading(words, self.valued);
        // A lone `-` is env's old spelling of `-i`.
        let skipped = self.operands + usize::from(rest.first().is_some_and(|it| it.text == "-"));
        let command = rest.get(skipped..).unwrap_or_default();
        let own_words = &words[..words.len() - command.len()];

        let mut effect = Effect::new(self.class);
        if own_words.iter().any(Word::is_computed) || options.has("-D --chdir") {
            effect.inner.push(Inner::Unknown);
        }
        match (program, command) {
            ("command", _) if options.has("-v -V") => return Effect::new(CommandClass::ReadOnly),
            ("env", _) if options.has("-S --split-string") => {
                let words = [options.values("-S --split-string"), command.to_vec()].concat();
                return effect.then([Inner::Script(Word::joined(&words))]);
            }
            ("env", _) if options.has("-C") => effect.inner.push(Inner::Unknown),
            ("time", _) => effect = effect.using(&options.values("-o --output"), Usage::Write),
            ("flock", [option, script, ..]) if listed("-c --command", &option.text) => {
                return effect.then([Inner::Script(script.clone())]);
            }
            ("sudo" | "doas", []) if options.has("-s -i") => effect.inner.push(Inner::Input),
            _ => {}
        }
        if command.iter().all(|word| Assignment::parse(word).is_some()) {
            effect.class = effect.class.max(CommandClass::ReadOnly);
            return effect;
        }
        effect.then([Inner::Command(command.to_vec())])
    }
}

fn xargs(words: &[Word]) -> Effect {
    let valued = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs \
                  --max-chars --process-slot-var";
    let (options, command) = Arguments::leading(words, valued);
    let effect =
        Effect::new(CommandClass::ReadOnly).using(&options.values("-a --arg-file"), Usage::Read);
    if command.is_empty() {
        return effect;
    }
    let placeholder = options.values("-I -J --replace").pop().map(|word| word.text);
    let command = match placeholder.or_else(|| options.has("-i --replace").then(|| "{}".to_owned()))
    {
        Some(placeholder) => command.iter().map(|it| it.with_placeholder(&placeholder)).collect(),
        None => [command, &[Word::computed("…")]].concat(),
    };
    effect.then([Inner::Command(command)])
}

fn shell(words: &[Word]) -> Effect {
    // `+e` and `+o name` are options too.
    let dashed = |word: &Word| match word.text.strip_prefix('+') {
        Some(letters) if word.is_literal() => Word::literal(&format!("-{letters}")),
        _ => word.clone(),
    };
    let words: Vec<Word> = words.iter().map(dashed).collect();
    let (options, rest) = Arguments::leading(&words, "-o -O --rcfile --init-file");
    let first = rest.first().filter(|word| word.text != "-");
    if options.has("-c") {
        let plain = options.has_only("-c -e -u -x -l -o --login --noprofile --norc --posix");
        let script = rest.iter().find(|word| word.text != "-").cloned();
        Effect::read_only_if(plain).then([script.map_or(Inner::Unknown, Inner::Script)])
    } else if options.has("--version --help") {
        Effect::new(CommandClass::ReadOnly)
    } else {
        script_file(first.filter(|_| !options.has("-s")))
    }
}

/// A script in a file is a program like any other. One from a pipe could be anything.
fn script_file(file: Option<&Word>) -> Effect {
    let effect = Effect::new(CommandClass::Ordinary);
    match file {
        None => effect.then([Inner::Input]),
        Some(file) if file.text == "/dev/stdin" => effect.then([Inner::Input]),
        Some(file) if file.text.starts_with("/dev/") || file.text.starts_with("/proc/") => {
            effect.then([Inner::Unknown])
        }
        // The variable may hold `-c`.
        Some(file) if file.known_start().is_empty() && !file.text.contains('/') => {
            effect.then([Inner::Unknown])
        }
        Some(file) if is_env_file(file.text.as_ref()) => effect.using([file], Usage::Read),
        Some(_) => effect,
    }
}
