//! What well-known programs do with their arguments. Any other program is an ordinary command.

use super::arguments::Arguments;
use super::variables::Assignment;
use super::word::{Word, listed};
use super::{CommandClass, Usage, git, readers, sed, wrappers};

/// These programs change nothing and open no file.
const INERT: &str = ": true false echo pwd test [ sleep seq whoami id uname which type basename \
    dirname tr expr printenv nproc exit return break continue shift wait set ps df uptime free yes";
const SETS_VARIABLES: &str = "export declare typeset local readonly unset read";

pub struct Effect {
    pub class: CommandClass,
    pub paths: Vec<(Word, Usage)>,
    pub inner: Vec<Inner>,
}

/// Something that a command has the shell, or another program, do.
pub enum Inner {
    Command(Vec<Word>),
    /// Source that runs in a shell of its own.
    Script(Word),
    /// Source that runs in this shell.
    Eval(Word),
    /// Source that comes from standard input.
    Input,
    /// A `cd`. Without a target it goes home.
    Folder(Option<Word>),
    Assign(Assignment),
    /// The command runs something that its arguments do not show.
    Unknown,
}

impl Effect {
    pub fn new(class: CommandClass) -> Self {
        Self { class, paths: Vec::new(), inner: Vec::new() }
    }

    pub fn read_only_if(condition: bool) -> Self {
        Self::new(if condition { CommandClass::ReadOnly } else { CommandClass::Ordinary })
    }

    pub fn using<'a>(mut self, paths: impl IntoIterator<Item = &'a Word>, usage: Usage) -> Self {
        let files = paths.into_iter().filter(|path| path.text != "-");
        self.paths.extend(files.map(|path| (path.clone(), usage)));
        self
    }

    pub fn then(mut self, inner: impl IntoIterator<Item = Inner>) -> Self {
        self.inner.extend(inner);
        self
    }
}

pub fn effect(words: &[Word]) -> Effect {
    let (program, rest) = (words[0].program(), &words[1..]);
    match program.as_str() {
        "git" => git::effect(rest),
        "sed" => sed::effect(rest),
        "cd" | "pushd" | "popd" => change_folder(&program, rest),
        "printf" => printf(rest),
        "rm" | "rmdir" | "unlink" | "shred" | "touch" | "mkdir" | "truncate" | "tee" | "chmod"
        | "chown" => change(&program, rest),
        "cp" | "mv" | "ln" => transfer(&program, rest),
        "dd" => dd(rest),
        name if listed(INERT, name) => Effect::new(CommandClass::ReadOnly),
        name if listed(SETS_VARIABLES, name) => set_variables(rest),
        name => readers::effect(name, rest)
            .or_else(|| wrappers::effect(name, rest))
            .unwrap_or_else(|| Effect::new(CommandClass::Ordinary)),
    }
}

fn change_folder(program: &str, words: &[Word]) -> Effect {
    let target = match Arguments::parse(words, "").operands.first() {
        None if program == "cd" => None,
        Some(&target) if target.text != "-" && program != "popd" => Some(target.clone()),
        _ => Some(Word::computed("$OLDPWD")),
    };
    Effect::new(CommandClass::ReadOnly).then([Inner::Folder(target)])
}

fn printf(words: &[Word]) -> Effect {
    set_variables(&Arguments::leading(words, "-v").0.values("-v"))
}

fn set_variables(words: &[Word]) -> Effect {
    let arguments = Arguments::parse(words, "");
    // With `declare -n a=PATH`, a later `a=…` sets PATH.
    let alias = arguments.has("-n").then(|| Word::literal("-n"));
    let assignments = arguments.operands.iter().copied().chain(&alias).map(|word| {
        Assignment::parse(word)
            .unwrap_or_else(|| Assignment { name: word.text.clone(), value: Word::computed("…") })
    });
    Effect::new(CommandClass::ReadOnly).then(assignments.map(Inner::Assign))
}

fn change(program: &str, words: &[Word]) -> Effect {
    let valued = match program {
        "touch" => "-d -r -t --date --reference",
        "mkdir" => "-m --mode",
        "truncate" | "shred" => "-s -n -r --size --iterations --reference",
        _ => "",
    };
    let arguments = Arguments::parse(words, valued);
    let removes_folders = program == "rm" && arguments.has("-r -R --recursive");
    let class = if removes_folders { CommandClass::Destructive } else { CommandClass::Ordinary };
    let usage = if program == "tee" { Usage::Write } else { Usage::Change };
    Effect::new(class).using(arguments.operands, usage)
}

fn transfer(program: &str, words: &[Word]) -> Effect {
    let arguments = Arguments::parse(words, "-t -S --target-directory --suffix");
    let mut sources = arguments.operands.clone();
    let named = arguments.values("-t --target-directory").pop();
    let Some(target) = named.or_else(|| sources.pop().cloned()) else {
        return Effect::new(CommandClass::Ordinary);
    };
    let source_usage = match program {
        "mv" => Usage::Change,
        "ln" if arguments.has("-s --symbolic") => Usage::List,
        _ if arguments.has("-r -R -a --recursive --archive") => Usage::Search,
        _ => Usage::Read,
    };
    // A target that is plainly a folder gets files under their old names.
    let is_folder = target.text.ends_with('/') || listed(". ..", &target.text);
    let mut targets = vec![target.clone()];
    if is_folder {
        let names = sources.iter().filter(|source| source.is_literal());
        let names = names.filter_map(|source| source.text.rsplit('/').next());
        targets.extend(names.map(|name| Word::literal(name).within(&target)));
    }
    Effect::new(CommandClass::Ordinary).using(sources, source_usage).using(&targets, Usage::Change)
}

fn dd(words: &[Word]) -> Effect {
    let files = |name: &str| -> Vec<Word> {
        let settings = words.iter().filter_map(Assignment::parse);
        settings.filter(|setting| setting.name == name).map(|setting| setting.value).collect()
    };
    Effect::new(CommandClass::Ordinary)
        .using(&files("if"), Usage::Read)
        .using(&files("of"), Usage::Write)
}
