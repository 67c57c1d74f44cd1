//! Interprets a command line without running it: follows wrappers, and records each command and
//! path.

use std::path::Path;

use super::folders::Folders;
use super::programs::{self, Effect, Inner};
use super::variables::{Assignment, Variables};
use super::walk::{Invocation, walk};
use super::word::{Word, listed};
use super::{
    CommandClass, MAX_BYTES, MAX_DEPTH, MAX_PARTS, PathUse, Role, Script, SimpleCommand,
    Uncertainty, Usage, credentials, subject, testing,
};
use crate::path_class::{is_harmless_device, normalize};
use crate::pattern::Subject;

/// Nested scripts and wrapped commands are read again, and count again.
const MAX_BYTES_READ: usize = 8 * MAX_BYTES;

/// Where one of these stands as a program, the grammar has missed a compound command.
const KEYWORDS: &str = "! { } coproc if then elif else while until do for case select function [[";
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /opt/homebrew/bin";

pub struct Shell {
    pub variables: Variables,
    pub folders: Folders,
    script: Script,
    /// The assignments written before the command that is being followed, and its wrappers.
    environment: Vec<Assignment>,
    depth: usize,
    bytes_read: usize,
}

impl Shell {
    pub fn new(workdir: &Path, home: Option<&Path>) -> Self {
        let start = Word::literal(&workdir.to_string_lossy());
        let paths = vec![PathUse { path: start.clone(), usage: Usage::Enter }];
        Self {
            variables: Variables::new(home),
            folders: Folders::new(start),
            script: Script { paths, ..Script::default() },
            environment: Vec::new(),
            depth: 0,
            bytes_read: 0,
        }
    }

    /// A line with no program in it, such as `> file`, is still a command to the rules.
    pub fn finish(mut self, line: &str) -> Script {
        if self.script.commands.is_empty() {
            self.record(Subject::named(line.trim()), CommandClass::ReadOnly, &[], None, false);
        }
        self.script
    }

    pub fn run(&mut self, text: &str) {
        if text.len() > MAX_BYTES {
            self.mark_uncertain(Uncertainty::TooLarge);
        } else if self.spend(text.len()) {
            walk(self, text);
        }
    }

    /// Interprets `text` in a subshell, whose `cd`s do not last.
    pub fn run_in_subshell(&mut self, text: &str) {
        let folders = self.folders.clone();
        self.run(text);
        self.folders = folders;
    }

    pub fn mark_uncertain(&mut self, uncertainty: Uncertainty) {
        self.script.uncertainty.get_or_insert(uncertainty);
    }

    /// Returns false if going deeper would pass a limit. Otherwise [`Self::ascend`] must follow.
    pub fn descend(&mut self) -> bool {
        let parts = self.script.commands.len().max(self.script.paths.len());
        if self.depth == MAX_DEPTH || parts >= MAX_PARTS {
            self.mark_uncertain(Uncertainty::TooLarge);
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn invoke(&mut self, invocation: &Invocation) {
        let Invocation { words, guessed, assignments, input } = invocation;
        let before = self.folders.clone();
        self.call(words, assignments, input.as_ref());
        if let Some((program, arguments)) = guessed.split_first().filter(|_| guessed != words) {
            let as_written = std::mem::replace(&mut self.folders, before);
            let mut words = match words.first() {
                Some(written) if written == program => vec![program.clone()],
                _ => program.fields(),
            };
            words.extend_from_slice(arguments);
            self.call(&words, assignments, input.as_ref());
            self.folders.include(as_written);
        }
    }

    /// Records an assignment that lasts for the rest of the line.
    pub fn assign(&mut self, assignment: &Assignment) {
        self.flag_if_code(assignment);
        self.variables.set(assignment);
    }

    pub fn use_path(&mut self, word: &Word, usage: Usage) {
        for folder in self.folders.current().to_vec() {
            let used = PathUse { path: word.within(&folder), usage };
            let harmless = is_harmless_device(&normalize(Path::new(&used.path.text)));
            if self.script.paths.len() >= MAX_PARTS {
                self.mark_uncertain(Uncertainty::TooLarge);
            } else if !harmless && !self.script.paths.contains(&used) {
                self.script.paths.push(used);
            }
        }
    }

    fn call(&mut self, words: &[Word], assignments: &[Assignment], input: Option<&Word>) {
        let length = words.iter().map(|word| word.text.len() + 1).sum();
        if words.is_empty() {
            return assignments.iter().for_each(|assignment| self.assign(assignment));
        }
        if !self.spend(length) || !self.descend() {
            return;
        }
        let outer = self.environment.len();
        for assignment in assignments {
            self.flag_if_code(assignment);
            self.variables.guess_from(assignment);
            self.environment.push(assignment.clone());
        }
        self.program(words, input);
        self.environment.truncate(outer);
        self.ascend();
    }

    fn program(&mut self, words: &[Word], input: Option<&Word>) {
        let program = &words[0];
        if listed(KEYWORDS, &program.text) {
            self.mark_uncertain(Uncertainty::Syntax);
            return self.call_with_leading_assignments(&words[1..], input);
        }
        if !program.is_literal() {
            self.mark_uncertain(Uncertainty::Computed);
        }
        let Effect { mut class, paths, inner } = programs::effect(words);
        let loads_code = self.variables.loader().is_some()
            || self.environment.iter().any(Assignment::loads_code);
        if loads_code || !is_system_program(program) {
            class = class.max(CommandClass::Ordinary);
        }
        let lost = self.folders.current().iter().any(Word::is_computed);
        if class == CommandClass::ReadOnly
            && paths.iter().any(|(path, _)| lost || path.is_computed())
        {
            class = CommandClass::ReadsAnywhere;
        }

        let subject = subject::subject(words, &self.environment, self.variables.loader());
        let command_prefix = subject::command_prefix(words, class).filter(|_| !loads_code);
        let moves = !class.has_effects() && matches!(inner[..], [Inner::Folder(_)]);
        self.spend(self.environment.iter().map(|it| it.name.len() + it.value.text.len()).sum());
        self.record(subject, class, words, command_prefix, moves);
        for (path, usage) in &paths {
            self.use_path(path, *usage);
        }
        for step in inner {
            self.follow(step, input);
        }
    }

    fn follow(&mut self, step: Inner, input: Option<&Word>) {
        match step {
            Inner::Command(words) => self.call_with_leading_assignments(&words, input),
            Inner::Eval(script) => {
                self.flag_unless_literal(&script);
                self.run(&script.text);
            }
            Inner::Script(script) => {
                self.flag_unless_literal(&script);
                self.run_in_subshell(&script.text);
            }
            Inner::Input => match input {
                Some(script) => self.follow(Inner::Script(script.clone()), None),
                None => self.mark_uncertain(Uncertainty::Computed),
            },
            Inner::Folder(target) => {
                let home = Word::literal(self.variables.home().unwrap_or("/~"));
                let target = target.unwrap_or(home);
                self.use_path(&target, Usage::Enter);
                self.folders.change_to(&target);
            }
            Inner::Assign(assignment) => self.assign(&assignment),
            Inner::Unknown => self.mark_uncertain(Uncertainty::Computed),
        }
    }

    /// Handles forms such as `env CI=1 make` and `time CI=1 make`.
    fn call_with_leading_assignments(&mut self, words: &[Word], input: Option<&Word>) {
        let assignments: Vec<Assignment> = words.iter().map_while(Assignment::parse).collect();
        self.call(&words[assignments.len()..], &assignments, input);
    }

    /// Bash expands the values of `PS4` and `BASH_ENV` once more when it uses them.
    fn flag_if_code(&mut self, assignment: &Assignment) {
        let value = &assignment.value.shape;
        if assignment.loads_code() && (value.contains("$(") || value.contains('`')) {
            self.mark_uncertain(Uncertainty::Computed);
        }
    }

    fn flag_unless_literal(&mut self, script: &Word) {
        if !script.is_literal() {
            self.mark_uncertain(Uncertainty::Computed);
        }
    }

    fn record(
        &mut self,
        subject: Subject,
        class: CommandClass,
        words: &[Word],
        command_prefix: Option<String>,
        moves: bool,
    ) {
        let folders = self.folders.current().to_vec();
        let (role, uses_credentials) = match words {
            [] => (Role::Helper, false),
            _ => (testing::role(words), credentials::uses_credentials(words)),
        };
        self.script.commands.push(SimpleCommand {
            subject,
            class,
            role,
            uses_credentials,
            command_prefix,
            folders,
            moves,
        });
    }

    fn spend(&mut self, bytes: usize) -> bool {
        self.bytes_read += bytes;
        if self.bytes_read > MAX_BYTES_READ {
            self.mark_uncertain(Uncertainty::TooLarge);
        }
        self.bytes_read <= MAX_BYTES_READ
    }
}

/// `./ls` may be anything, so only the system's own `ls` is known to be read-only.
fn is_system_program(program: &Word) -> bool {
    let (folder, name) = program.text.rsplit_once('/').unwrap_or(("/bin", &program.text));
    listed(SYSTEM_FOLDERS, folder) && name == program.program()
}
