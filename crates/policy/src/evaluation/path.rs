//! Reads and changes of paths, by a file tool or by a command.

use std::path::{Path, PathBuf};

use porthole_protocol::{Action, PROOFS_FOLDER, is_env_file};

use super::{Evaluation, Outcome, Part, Remember};
use crate::path_class::{PLANS_FOLDER, PathClass, is_protected, normalize};
use crate::pattern::{ANY_TEXT, Subject, escape_pattern};
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::{PathUse, Usage};
use crate::{EDIT_KEY, PROOF_KEY, Policy};

const OUTSIDE_KEY: &str = "external_directory";

struct Target<'a> {
    path: PathBuf,
    /// The path with its unknown parts marked, if it has any.
    shape: Option<PathBuf>,
    usage: Usage,
    key: &'a str,
    /// The tool whose own rules also apply to the path.
    tool: Option<&'a str>,
    by_command: bool,
}

impl Evaluation<'_> {
    pub(super) fn tool_read(&mut self, key: &str, path: &Path) {
        let usage = match key {
            "glob" | "list" => Usage::List,
            "grep" => Usage::Search,
            _ => Usage::Read,
        };
        // An editing tool reads a file on the way to its edit. Only the `read` rules judge that.
        let tool = (self.caller.key != EDIT_KEY).then_some(self.caller.name);
        let path = normalize(path);
        self.target(&Target { path, shape: None, usage, key, tool, by_command: false });
    }

    pub(super) fn tool_write(&mut self, path: &Path) {
        let (path, usage, tool) = (normalize(path), Usage::Write, Some(self.caller.name));
        self.target(&Target { path, shape: None, usage, key: EDIT_KEY, tool, by_command: false });
    }

    pub(super) fn command_path(&mut self, used: &PathUse) {
        let known = used.known_part();
        let base = self.resolved.get(known).map_or(known, PathBuf::as_path);
        let rest = used.unknown_part();
        self.target(&Target {
            path: normalize(&base.join(rest.as_ref().map_or("", |rest| &rest.text))),
            shape: rest.map(|rest| normalize(&base.join(rest.shape))),
            usage: used.usage,
            key: if used.usage.changes() { EDIT_KEY } else { "read" },
            tool: None,
            by_command: true,
        });
    }

    /// Lets every command read the outside paths that rules, answers or the preset always allow.
    /// The home's dotfiles hold credentials, so a command gets one only by naming it.
    pub(super) fn show_allowed_paths(&mut self) {
        let Policy { config, rules, answers, .. } = self.policy;
        let Some(home) = &config.home else { return };
        let patterns = rules.allowed_under(OUTSIDE_KEY).chain(answers.under(OUTSIDE_KEY));
        let named = patterns.map(|pattern| normalize(&fixed_start(pattern, &config.root, home)));
        let of_preset = Risk::OutsideProject.under(config.preset);
        let candidates = [PathBuf::from("/"), home.clone()].into_iter().chain(named);
        for path in candidates.filter(|path| !path.starts_with(&config.root) || path == home) {
            let subject = self.policy.path_subject(&path, &[]);
            let query =
                Query { key: OUTSIDE_KEY, tool: None, subject: &subject, scope: Scope::All };
            let is_allowed = match rules.decide(query, of_preset).action {
                Action::Ask => answers.matching(query).next().is_some(),
                action => action == Action::Allow,
            };
            let in_home = path.strip_prefix(home).unwrap_or(Path::new(""));
            let may_be_secret = in_home.to_string_lossy().starts_with('.') || is_env_file(&path);
            if is_allowed && !may_be_secret && !self.grant.readable.contains(&path) {
                self.grant.readable.push(path);
            }
        }
    }

    /// A command that the user set may change the `.env` file that it names.
    pub(super) fn accepted_path(&mut self, used: &PathUse) {
        let known = used.known_part();
        let path = normalize(self.resolved.get(known).map_or(known, PathBuf::as_path));
        if used.usage.changes() && used.unknown_part().is_none() && is_env_file(&path) {
            self.grant.writable.extend(path.starts_with(&self.policy.config.root).then_some(path));
        }
    }

    fn target(&mut self, target: &Target<'_>) {
        let policy = self.policy;
        let subject = policy.path_subject(&target.path, &[]);
        let class = policy.config.classify(&target.path);
        let changes = target.usage.changes();
        match class {
            PathClass::Open if !changes => return,
            PathClass::Open | PathClass::Private => {
                let reason = "It is part of Porthole's own data, which no tool may open.";
                return self.force(Action::Deny, target.key, subject.shown(), reason);
            }
            PathClass::Project => {}
            PathClass::Temp | PathClass::Outside => self.outside(target, class, &subject),
        }
        if target.usage == Usage::Enter {
            return;
        }
        self.under_own_key(target, &subject);
        if target.usage != Usage::List && is_env_file(&target.path) {
            self.env_file(target, &subject);
        }
        if changes {
            self.limits_on_changes(target, &subject);
        }
    }

    fn under_own_key(&mut self, target: &Target<'_>, subject: &Subject) {
        let (risk, scope) = match target.usage {
            Usage::Write => (Risk::Editing, Scope::All),
            // `rm` and `cp` are judged as commands, but a rule that names the path still holds.
            Usage::Change => (Risk::Editing, Scope::Specific),
            _ => (Risk::Reading, Scope::All),
        };
        let query = Query { key: target.key, tool: target.tool, subject, scope };
        if scope == Scope::All || self.policy.rules.restrict(query) {
            let remember =
                Remember::Pattern(self.policy.pattern_around(&target.path, target.usage));
            self.apply_rules(Part { query, risk, remember });
        }
        if target.by_command && target.usage != Usage::List {
            self.indirect_access(target, risk);
        }
    }

    /// A glob, a variable or a recursive search may reach files that a rule keeps shut.
    fn indirect_access(&mut self, target: &Target<'_>, risk: Risk) {
        let mut shapes: Vec<PathBuf> = target.shape.iter().cloned().collect();
        if target.usage == Usage::Search {
            let folder = target.shape.as_ref().unwrap_or(&target.path);
            shapes.push(folder.join(ANY_TEXT.to_string()));
        }
        let subject = self.policy.path_subject(&target.path, &shapes);
        let scope = if self.policy.config.sandboxed { Scope::BesidesEnv } else { Scope::All };
        let query = Query { key: target.key, tool: None, subject: &subject, scope };
        if self.policy.rules.decide(query, Action::Allow).possible_match.is_some() {
            self.apply_rules(Part { query, risk, remember: Remember::Exact });
        }
    }

    fn outside(&mut self, target: &Target<'_>, class: PathClass, subject: &Subject) {
        let scratch = class == PathClass::Temp && target.by_command && self.policy.config.sandboxed;
        let outcome = self.apply_rules(Part {
            query: Query { key: OUTSIDE_KEY, tool: None, subject, scope: Scope::All },
            risk: if scratch { Risk::TempFolder } else { Risk::OutsideProject },
            remember: Remember::Pattern(self.policy.pattern_around(&target.path, target.usage)),
        });
        if outcome == Outcome::ByChoice {
            self.open(target);
        }
    }

    fn env_file(&mut self, target: &Target<'_>, subject: &Subject) {
        let key = if target.usage.changes() { EDIT_KEY } else { "read" };
        let query = Query { key, tool: None, subject, scope: Scope::NamingEnv };
        let remember = Remember::Pattern(escape_pattern(subject.shown()));
        self.apply_rules(Part { query, risk: Risk::EnvFile, remember });
        self.open(target);
    }

    fn limits_on_changes(&mut self, target: &Target<'_>, subject: &Subject) {
        let Policy { config, protected, .. } = self.policy;
        let is_plan =
            target.shape.is_none() && target.path.starts_with(config.root.join(PLANS_FOLDER));
        if config.read_only && !is_plan {
            let reason = format!("This agent changes nothing but its plans, in {PLANS_FOLDER}/.");
            self.force(Action::Deny, EDIT_KEY, subject.shown(), &reason);
        }
        // The proof tool writes only the agent's own proofs, which every card may keep.
        if self.caller.key == PROOF_KEY && target.path.starts_with(config.root.join(PROOFS_FOLDER))
        {
            return;
        }
        self.change_in_scope(&target.path, target.shape.as_deref(), subject.shown());
        if is_protected(&target.path, &config.root, protected) {
            let reason = "It decides what agents may do, how their work is checked or what git \
                          runs, so every change to it is asked about, whatever the rules say.";
            self.force(Action::Ask, EDIT_KEY, subject.shown(), reason);
            self.grant.protected.retain(|guarded| !guarded.starts_with(&target.path));
            self.open(target);
        }
    }

    /// Lets the path through the sandbox.
    fn open(&mut self, target: &Target<'_>) {
        let Some(path) = target.path_to_open() else { return };
        let grant = &mut self.grant;
        let opened = if target.usage.changes() { &mut grant.writable } else { &mut grant.readable };
        if !opened.contains(&path) {
            opened.push(path);
        }
    }
}

/// The path that a pattern spells out before its first wildcard.
fn fixed_start(pattern: &str, root: &Path, home: &Path) -> PathBuf {
    let fixed = match pattern.split_once(['*', '?']) {
        Some((start, _)) => &start[..start.rfind('/').map_or(0, |slash| slash + 1)],
        None => pattern,
    };
    fixed.strip_prefix("~/").map_or_else(|| root.join(fixed), |inside| home.join(inside))
}

impl Target<'_> {
    /// The path itself, or the folder that a glob is matched in. A path in a variable cannot be
    /// opened.
    fn path_to_open(&self) -> Option<PathBuf> {
        match &self.shape {
            None => Some(self.path.clone()),
            Some(shape) if shape.to_string_lossy().contains(ANY_TEXT) => None,
            Some(_) if is_env_file(&self.path) => None,
            Some(shape) => {
                let known = self.path.ancestors().find(|folder| shape.starts_with(folder));
                known.map(Path::to_owned)
            }
        }
    }
}
