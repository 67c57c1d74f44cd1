use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use porthole_protocol::{Access, CardScope, Explanation, Preset, Remembered, Rule};
use wildmatch::WildMatch;

use crate::evaluation::Evaluation;
use crate::rules::{Rules, SavedAnswers};
use crate::shell::{self, Script};
use crate::{Caller, EditScope, Verdict};

/// All that decisions depend on. Paths are absolute, with their symlinks resolved.
#[derive(Clone, Debug, Default)]
pub struct PolicyConfig {
    pub root: PathBuf,
    /// Where the project's settings are read from. `root` may be its place in a worktree.
    pub project: PathBuf,
    pub home: Option<PathBuf>,
    pub preset: Preset,
    /// The rules, lowest precedence first.
    pub rules: Vec<Rule>,
    pub remembered: Vec<Remembered>,
    /// Wildcards over tool names, each with whether those tools are on. The last match wins.
    pub disabled_tools: Vec<(String, bool)>,
    pub sandboxed: bool,
    /// Config files and definition folders, protected besides the project's usual ones.
    pub own_config: Vec<PathBuf>,
    /// Porthole's data, keys and browser profile: never read or changed.
    pub private: Vec<PathBuf>,
    /// Saved long outputs: read without asking, even inside `private`.
    pub open_folders: Vec<PathBuf>,
    /// Where a sandboxed command keeps scratch files.
    pub temp_folders: Vec<PathBuf>,
    /// Commands that the user set: they run without asking, with the secrets of `.env` files.
    pub accepted_commands: Vec<String>,
    /// The agent changes nothing but its plans.
    pub read_only: bool,
    /// What a card may edit. It only tightens.
    pub scope: CardScope,
}

#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) config: PolicyConfig,
    pub(crate) rules: Rules,
    pub(crate) answers: SavedAnswers,
    pub(crate) protected: Vec<PathBuf>,
    pub(crate) edit_scope: EditScope,
}

impl Policy {
    pub fn new(mut config: PolicyConfig) -> Self {
        let remembered = std::mem::take(&mut config.remembered);
        let mut policy = Self {
            rules: Rules::new(&config),
            answers: SavedAnswers::default(),
            protected: config.protected_paths(),
            edit_scope: EditScope::new(&config.scope),
            config,
        };
        for answer in remembered {
            policy.remember(answer);
        }
        policy
    }

    pub fn remember(&mut self, answer: Remembered) {
        self.answers.add(answer, &self.config.root, self.config.home.as_deref());
    }

    /// Switches to `preset` if that is stricter.
    pub fn tighten(&mut self, preset: Preset) {
        self.config.preset = self.config.preset.min(preset);
    }

    /// A tool that is not offered must also be refused when it is called anyway.
    pub fn offers(&self, tool: &str, key: &str) -> bool {
        self.is_switched_on(tool) && !self.rules.deny_outright(key, tool)
    }

    /// The paths whose symlinks the caller must follow, and hand to [`Self::judge`].
    pub fn paths_to_resolve(&self, accesses: &[Access]) -> Vec<PathBuf> {
        let mut paths = BTreeSet::new();
        for access in accesses {
            if let Access::Command { command, workdir, .. } = access {
                let script = self.analyze(command, workdir);
                paths.extend(script.paths.iter().map(|used| used.known_part().to_owned()));
            }
        }
        paths.into_iter().collect()
    }

    pub fn judge<'a>(
        &self,
        caller: impl Into<Caller<'a>>,
        accesses: &[Access],
        resolved: &HashMap<PathBuf, PathBuf>,
    ) -> Verdict {
        Evaluation::new(self, caller.into(), accesses, resolved).verdict()
    }

    pub fn explain<'a>(
        &self,
        caller: impl Into<Caller<'a>>,
        accesses: &[Access],
        resolved: &HashMap<PathBuf, PathBuf>,
    ) -> Explanation {
        Evaluation::new(self, caller.into(), accesses, resolved).explanation()
    }

    pub(crate) fn is_switched_on(&self, tool: &str) -> bool {
        let mut switches = self.config.disabled_tools.iter().rev();
        switches
            .find(|(name, _)| WildMatch::new_case_insensitive(name).matches(tool))
            .is_none_or(|(_, on)| *on)
    }

    pub(crate) fn analyze(&self, command: &str, workdir: &Path) -> Script {
        shell::analyze(command, workdir, self.config.home.as_deref())
    }
}
