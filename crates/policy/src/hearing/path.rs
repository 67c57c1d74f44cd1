//! Reads and changes of paths, by a file tool or by a command.

use std::path::{Path, PathBuf};

use porthole_protocol::Action;
use porthole_protocol::PROOFS_FOLDER;

use super::{Hearing, Memory, Outcome, Part};
use crate::Policy;
use crate::pattern::{ANY_TEXT, Subject, literally};
use crate::places::{PLANS_FOLDER, Place, is_env_file, is_protected, normalize};
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::{PathUse, Usage};

/// What these read on the way to an edit is judged by the `read` rules, not by their own.
const EDIT_TOOLS: &[&str] = &["edit", "write", "apply_patch", "edit_lines", "notebook_edit"];

const OUTSIDE_KEY: &str = "external_directory";

struct Target<'a> {
    path: PathBuf,
    /// The path with its unknown parts marked, if it has any.
    shape: Option<PathBuf>,
    usage: Usage,
    key: &'a str,
    /// The tool whose own rules hold for it too.
    tool: Option<&'a str>,
    by_command: bool,
}

impl Hearing<'_> {
    pub(super) fn tool_read(&mut self, key: &str, path: &Path) {
        let usage = match key {
            "glob" | "list" => Usage::List,
            "grep" => Usage::Search,
            _ => Usage::Read,
        };
        let tool = (!EDIT_TOOLS.contains(&self.tool)).then_some(self.tool);
        let path = normalize(path);
        self.target(&Target { path, shape: None, usage, key, tool, by_command: false });
    }

    pub(super) fn tool_write(&mut self, path: &Path) {
        let (path, usage, tool) = (normalize(path), Usage::Write, Some(self.tool));
        self.target(&Target { path, shape: None, usage, key: "edit", tool, by_command: false });
    }

    pub(super) fn command_path(&mut self, used: &PathUse) {
        let known = used.known_part();
        let base = self.resolved.get(known).map_or(known, PathBuf::as_path);
        let rest = used.unknown_part();
        self.target(&Target {
            path: normalize(&base.join(rest.as_ref().map_or("", |rest| &rest.text))),
            shape: rest.map(|rest| normalize(&base.join(rest.shape))),
            usage: used.usage,
            key: if used.usage.changes() { "edit" } else { "read" },
            tool: None,
            by_command: true,
        });
    }

    /// Shows every command the paths in the home that rules, answers or the preset allow for good.
    /// Dot files hold logins, so a command gets one only by naming it.
    pub(super) fn show_allowed_paths(&mut self) {
        let Policy { setup, rules, answers, .. } = self.policy;
        let Some(home) = &setup.home else { return };
        let patterns = rules.allowed_under(OUTSIDE_KEY).chain(answers.under(OUTSIDE_KEY));
        let named = patterns.map(|pattern| normalize(&fixed_start(pattern, &setup.root, home)));
        let of_preset = Risk::OutsideProject.under(setup.preset);
        for path in named.chain([home.clone()]) {
            let path = if home.starts_with(&path) { home.clone() } else { path };
            let Ok(inside) = path.strip_prefix(home) else { continue };
            let subject = self.policy.path_subject(&path, &[]);
            let query =
                Query { key: OUTSIDE_KEY, tool: None, subject: &subject, scope: Scope::All };
            let is_allowed = match rules.decide(query, of_preset).action {
                Action::Ask => answers.matching(query).next().is_some(),
                action => action == Action::Allow,
            };
            let may_be_secret = inside.to_string_lossy().starts_with('.') || is_env_file(&path);
            if is_allowed && !may_be_secret && !self.grant.readable.contains(&path) {
                self.grant.readable.push(path);
            }
        }
    }

    /// A command that the person set may change the `.env` file that it names.
    pub(super) fn accepted_path(&mut self, used: &PathUse) {
        let known = used.known_part();
        let path = normalize(self.resolved.get(known).map_or(known, PathBuf::as_path));
        if used.usage.changes() && used.unknown_part().is_none() && is_env_file(&path) {
            self.grant.writable.extend(path.starts_with(&self.policy.setup.root).then_some(path));
        }
    }

    fn target(&mut self, target: &Target<'_>) {
        let policy = self.policy;
        let subject = policy.path_subject(&target.path, &[]);
        let place = policy.setup.place_of(&target.path);
        let changes = target.usage.changes();
        match place {
            Place::Open if !changes => return,
            Place::Open | Place::Private => {
                let reason = "It is part of Porthole's own data, which no tool may open.";
                return self.insist(Action::Deny, target.key, subject.shown(), reason);
            }
            Place::Project => {}
            Place::Temp | Place::Outside => self.outside(target, place, &subject),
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
            let memory = Memory::Pattern(self.policy.pattern_around(&target.path, target.usage));
            self.weigh(Part { query, risk, memory });
        }
        if target.by_command && target.usage != Usage::List {
            self.hidden_reach(target, risk);
        }
    }

    /// A glob, a variable or a recursive search may reach files that a rule keeps shut.
    fn hidden_reach(&mut self, target: &Target<'_>, risk: Risk) {
        let mut shapes: Vec<PathBuf> = target.shape.iter().cloned().collect();
        if target.usage == Usage::Search {
            let folder = target.shape.as_ref().unwrap_or(&target.path);
            shapes.push(folder.join(ANY_TEXT.to_string()));
        }
        let subject = self.policy.path_subject(&target.path, &shapes);
        let scope = if self.policy.setup.sandboxed { Scope::BesidesEnv } else { Scope::All };
        let query = Query { key: target.key, tool: None, subject: &subject, scope };
        if self.policy.rules.decide(query, Action::Allow).suspect.is_some() {
            self.weigh(Part { query, risk, memory: Memory::Exact });
        }
    }

    fn outside(&mut self, target: &Target<'_>, place: Place, subject: &Subject) {
        let scratch = place == Place::Temp && target.by_command && self.policy.setup.sandboxed;
        let outcome = self.weigh(Part {
            query: Query { key: OUTSIDE_KEY, tool: None, subject, scope: Scope::All },
            risk: if scratch { Risk::TempFolder } else { Risk::OutsideProject },
            memory: Memory::Pattern(self.policy.pattern_around(&target.path, target.usage)),
        });
        if outcome == Outcome::ByChoice {
            self.open(target);
        }
    }

    fn env_file(&mut self, target: &Target<'_>, subject: &Subject) {
        let key = if target.usage.changes() { "edit" } else { "read" };
        let query = Query { key, tool: None, subject, scope: Scope::NamingEnv };
        let memory = Memory::Pattern(literally(subject.shown()));
        self.weigh(Part { query, risk: Risk::EnvFile, memory });
        self.open(target);
    }

    fn limits_on_changes(&mut self, target: &Target<'_>, subject: &Subject) {
        let Policy { setup, protected, .. } = self.policy;
        let is_plan =
            target.shape.is_none() && target.path.starts_with(setup.root.join(PLANS_FOLDER));
        if setup.read_only && !is_plan {
            let reason = format!("This agent changes nothing but its plans, in {PLANS_FOLDER}/.");
            self.insist(Action::Deny, "edit", subject.shown(), &reason);
        }
        // That tool writes only the agent's own proofs, which every card may keep.
        if self.tool == "proof" && target.path.starts_with(setup.root.join(PROOFS_FOLDER)) {
            return;
        }
        self.change_in_scope(&target.path, target.shape.as_deref(), subject.shown());
        if is_protected(&target.path, &setup.root, protected) {
            let reason = "It decides what agents may do, how their work is checked or what git \
                          runs, so every change to it is asked about, whatever the rules say.";
            self.insist(Action::Ask, "edit", subject.shown(), reason);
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
    /// For a glob, the folder that it is matched in. What a variable names cannot be opened.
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
