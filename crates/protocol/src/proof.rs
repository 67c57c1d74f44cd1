//! A proof: steps in the browser, and what must then hold. It is replayed with no model.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{Image, Millis, PageRect, SourcePlace};

pub const PROOFS_FOLDER: &str = ".porthole/proofs";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Proof {
    pub url: String,
    pub author: ProofAuthor,
    pub steps: Vec<ProofStep>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProofAuthor {
    #[default]
    Person,
    Agent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ProofStep {
    pub action: ProofAction,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// With role, as in a snapshot
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// CSS, where role and name will not do
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// To fill, select or expect. A secret is {env:PROOF_NAME}
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// For dialog, which follows the step that opens it. A prompt's text is the value
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accept: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// All of the target's text
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visible: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absent: Option<bool>,
    /// CSS properties and their computed values
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_console_errors: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProofAction {
    Open,
    Reload,
    Back,
    Click,
    Hover,
    Fill,
    Select,
    Press,
    Dialog,
    #[default]
    Expect,
}

/// A proof as it was last accepted, and what replays have shown of exactly these steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ProofReport {
    pub name: String,
    pub author: ProofAuthor,
    /// In words. The first opens the page, so each of the others has its number in the file.
    pub steps: Vec<String>,
    /// The replay with which it last began to fail. Without one, it was never seen to fail.
    pub before: Option<ProofRun>,
    pub last: Option<ProofRun>,
    /// What a command made of its file. It does not hold until the person accepts it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub change: Option<ProofChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ProofChange {
    Edited { author: ProofAuthor, steps: Vec<String> },
    Broken { message: String },
    Deleted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ProofRun {
    pub ending: ProofEnding,
    /// The step at which it ended, and what was there.
    pub message: String,
    /// One for each step that was tried.
    pub stills: Vec<Still>,
    /// Where the page differs from the failing replay, at the step at which that one ended.
    pub regions: Vec<ChangedRegion>,
    pub at: Millis,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProofEnding {
    Passed,
    Failed,
    /// It says nothing of the bug, either way.
    #[default]
    CouldNotRun,
}

/// The page at a step: as an action finds it, or as an expectation leaves it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Still {
    pub image: Option<Image>,
    pub target: Option<PageRect>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangedRegion {
    pub bounds: PageRect,
    /// Such as `span#total`.
    pub element: String,
    pub source: Option<SourcePlace>,
}

/// What was done in the panel's tab since an address was last opened there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Recording {
    pub proof: Proof,
    /// For each of its steps.
    pub words: Vec<String>,
}

parameters! {
    pub struct ListProofs {
        pub project: PathBuf,
    }

    pub struct GetRecording {}

    pub struct RunProof {
        pub project: PathBuf,
        pub name: String,
        /// Takes the place of the proof's own origin.
        pub base: Option<String>,
    }

    /// It never overwrites.
    pub struct AddProof {
        pub project: PathBuf,
        pub name: String,
        pub proof: Proof,
    }

    /// Gives its file's text.
    pub struct ReadProof {
        pub project: PathBuf,
        pub name: String,
    }

    pub struct RewriteProof {
        pub project: PathBuf,
        pub name: String,
        pub text: String,
    }

    pub struct DeleteProof {
        pub project: PathBuf,
        pub name: String,
    }

    /// What a command made of its file holds from now on.
    pub struct AcceptProof {
        pub project: PathBuf,
        pub name: String,
    }

    /// Writes the accepted version over what a command made of its file.
    pub struct RestoreProof {
        pub project: PathBuf,
        pub name: String,
    }

    /// Gives a Playwright test.
    pub struct ExportProof {
        pub project: PathBuf,
        pub name: String,
    }
}

impl Proof {
    pub fn words(&self) -> Vec<String> {
        let opening = format!("Open {}", self.url);
        [opening].into_iter().chain(self.steps.iter().map(ToString::to_string)).collect()
    }

    /// Whether it says how dialogs are answered. One that does not accepts them all.
    pub fn answers_dialogs(&self) -> bool {
        self.steps.iter().any(ProofStep::is_dialog)
    }

    /// Every address that it opens by itself.
    pub fn urls(&self) -> impl Iterator<Item = &String> {
        [&self.url].into_iter().chain(self.steps.iter().filter_map(|step| step.url.as_ref()))
    }
}

impl ProofStep {
    pub fn of(action: ProofAction) -> Self {
        Self { action, ..Self::default() }
    }

    /// In words, if it has one.
    pub fn target(&self) -> Option<String> {
        match (&self.role, &self.name) {
            (Some(role), Some(name)) => Some(format!("{role} {name:?}")),
            (role, _) => role.clone().or(self.selector.clone()),
        }
    }

    /// The variable that its value stands for.
    pub fn variable(&self) -> Option<&str> {
        self.value.as_deref()?.strip_prefix("{env:")?.strip_suffix('}')
    }

    /// Makes its value stand for a variable.
    pub fn set_variable(&mut self, name: &str) {
        self.value = Some(format!("{{env:{name}}}"));
    }

    pub fn is_dialog(&self) -> bool {
        self.action == ProofAction::Dialog
    }

    pub fn dismisses(&self) -> bool {
        self.accept == Some(false)
    }

    pub fn expects_absence(&self) -> bool {
        self.absent == Some(true)
    }

    /// What it expects of its target, in words.
    pub fn expectations(&self) -> Vec<String> {
        let mut all = Vec::new();
        all.extend(self.visible.map(|_| "to be visible".to_owned()));
        all.extend(self.absent.map(|_| "to be absent".to_owned()));
        all.extend(self.text.iter().map(|text| format!("to say {text:?}")));
        all.extend(self.contains.iter().map(|text| format!("to contain {text:?}")));
        all.extend(self.value.iter().map(|value| format!("to hold {value:?}")));
        let styles = self.style.iter().flatten();
        all.extend(styles.map(|(property, value)| format!("to have {property}: {value}")));
        all
    }
}

impl fmt::Display for ProofStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target().unwrap_or_default();
        let [value, key, url] =
            [&self.value, &self.key, &self.url].map(|it| it.as_deref().unwrap_or_default());
        match self.action {
            ProofAction::Open => write!(f, "Open {url}"),
            ProofAction::Reload => f.write_str("Reload"),
            ProofAction::Back => f.write_str("Go back"),
            ProofAction::Click => write!(f, "Click {target}"),
            ProofAction::Hover => write!(f, "Hover over {target}"),
            ProofAction::Fill => write!(f, "Fill {target} with {value:?}"),
            ProofAction::Select => write!(f, "Select {value:?} in {target}"),
            ProofAction::Press if target.is_empty() => write!(f, "Press {key}"),
            ProofAction::Press => write!(f, "Press {key} in {target}"),
            ProofAction::Dialog if self.dismisses() => f.write_str("Dismiss the dialog"),
            ProofAction::Dialog if self.value.is_none() => f.write_str("Accept the dialog"),
            ProofAction::Dialog => write!(f, "Answer the dialog with {value:?}"),
            ProofAction::Expect if target.is_empty() => f.write_str("Expect no console errors"),
            ProofAction::Expect => {
                write!(f, "Expect {target} {}", self.expectations().join(" and "))
            }
        }
    }
}

impl ProofChange {
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Edited { .. } => "changed",
            Self::Broken { .. } => "broke",
            Self::Deleted => "deleted",
        }
    }
}

impl ProofReport {
    pub fn ending(&self) -> Option<ProofEnding> {
        self.last.as_ref().map(|run| run.ending)
    }

    pub fn passed(&self) -> bool {
        self.ending() == Some(ProofEnding::Passed)
    }
}

/// Its last replay as a model, or a terminal, reads it.
impl fmt::Display for ProofReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whose = if self.author == ProofAuthor::Agent { "agent's" } else { "user's" };
        write!(f, "The {whose} proof {} ", self.name)?;
        if let Some(change) = &self.change {
            write!(f, "(as last accepted: a command {} its file) ", change.verb())?;
        }
        let Some(run) = &self.last else { return f.write_str("was never replayed.") };
        match run.ending {
            ProofEnding::Passed if self.before.is_some() => {
                f.write_str("passes, and failed before.")
            }
            ProofEnding::Passed => f.write_str("passes, and was never seen to fail."),
            ProofEnding::Failed => write!(f, "fails. {}", run.message),
            ProofEnding::CouldNotRun => write!(f, "could not run. {}", run.message),
        }
    }
}
