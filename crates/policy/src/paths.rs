//! How rules see a path, and which files they keep out of sight.

use std::path::{Path, PathBuf};

use porthole_protocol::{Action, is_env_file};

use crate::path_class::PathClass;
use crate::pattern::{Subject, escape_pattern};
use crate::preset::Risk;
use crate::rules::{Query, Scope};
use crate::shell::Usage;
use crate::{EDIT_KEY, Policy};

impl Policy {
    /// Whether a search that was granted may show this file.
    pub fn may_show(&self, path: &Path) -> bool {
        match self.config.classify(path) {
            PathClass::Open => return true,
            PathClass::Private => return false,
            PathClass::Project | PathClass::Temp | PathClass::Outside => {}
        }
        let subject = self.path_subject(path, &[]);
        let shut = |key| {
            let query = Query { key, tool: None, subject: &subject, scope: Scope::All };
            let matched = self.rules.decide(query, Action::Allow);
            // An ask for every path was answered when the search was granted.
            let singled_out = matched.rule.is_some_and(|rule| rule.pattern != "*");
            matched.action == Action::Deny
                || (matched.action == Action::Ask && singled_out && !self.remembers(query))
        };
        let outside = !path.starts_with(&self.config.root);
        if shut("read") || (outside && shut("external_directory")) {
            return false;
        }
        !is_env_file(path) || self.opens_env_file(path)
    }

    pub(crate) fn opens_env_file(&self, path: &Path) -> bool {
        let subject = self.path_subject(path, &[]);
        let query = Query { key: "read", tool: None, subject: &subject, scope: Scope::NamingEnv };
        let preset = Risk::EnvFile.under(self.config.preset);
        let any_rule = self.rules.decide(Query { scope: Scope::All, ..query }, preset);
        match self.rules.decide(query, preset).action {
            _ if any_rule.action == Action::Deny => false,
            Action::Allow => true,
            Action::Ask => self.remembers(query),
            Action::Deny => false,
        }
    }

    pub(crate) fn lets_env_files_change(&self) -> bool {
        let subject = self.path_subject(&self.config.root.join(".env"), &[]);
        let query = Query { key: EDIT_KEY, tool: None, subject: &subject, scope: Scope::NamingEnv };
        self.rules.decide(query, Risk::EnvFile.under(self.config.preset)).action == Action::Allow
    }

    fn remembers(&self, query: Query<'_>) -> bool {
        self.answers.matching(query).next().is_some()
    }

    pub(crate) fn path_subject(&self, path: &Path, shapes: &[PathBuf]) -> Subject {
        let spell = |spelling: &dyn Fn(&Path) -> String| Subject {
            // With the slash, `docs/*` also covers the folder `docs` itself.
            spellings: vec![spelling(path), spelling(path) + "/"],
            shapes: shapes.iter().map(|shape| spelling(shape)).collect(),
            ..Subject::default()
        };
        let absolute = spell(&|path| path.display().to_string());
        Subject { absolute: Some(Box::new(absolute)), ..spell(&|path| self.display(path)) }
    }

    /// What "Always" saves: the folder, unless that is all of the project, the home or the disk.
    pub(crate) fn pattern_around(&self, path: &Path, usage: Usage) -> String {
        let is_folder = matches!(usage, Usage::Enter | Usage::List | Usage::Search);
        let folder = if is_folder { Some(path) } else { path.parent() };
        let too_wide = |folder: &Path| {
            folder == self.config.root
                || folder.parent().is_none()
                || self.config.home.as_ref().is_some_and(|home| home.starts_with(folder))
        };
        match folder {
            Some(folder) if !too_wide(folder) => escape_pattern(&self.display(folder)) + "/*",
            _ => escape_pattern(&self.display(path)),
        }
    }

    fn display(&self, path: &Path) -> String {
        match path.strip_prefix(&self.config.root) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
            Ok(inside) => inside.display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
}
