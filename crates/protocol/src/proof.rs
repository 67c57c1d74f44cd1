//! A proof: steps in the browser, and what must then hold. It is replayed with no model.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{
    ColorScheme, Image, Millis, PageRect, ProofAction, ProofStep, ProofTarget, ProofViewport,
    SourcePlace, UNIQUE,
};

pub const PROOFS_FOLDER: &str = ".porthole/proofs";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Proof {
    pub url: String,
    pub author: ProofAuthor,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<ProofViewport>,
    /// What the browser tells the page that the user prefers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    /// The name of the sign-in that it starts from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<String>,
    /// The command that puts the app's data back, before each replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reset: Option<String>,
    pub steps: Vec<ProofStep>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProofAuthor {
    #[default]
    Person,
    Agent,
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
    /// None where the earlier failure stands by itself, or the code of that time is not known.
    #[serde(default, rename = "oldCode", skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub old_code: Option<OldCodeResult>,
}

/// How the code on which a proof failed does on the data with which the proof now passes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum OldCodeResult {
    /// The data may have changed since the failure, and the old code has yet to be replayed.
    Due,
    /// So the change to the code is what made the proof pass.
    Fails,
    Passes,
    Unknown {
        reason: String,
    },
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
    /// The requests that wrote data, if the proof has neither a reset nor a unique value.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub writes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub need: Option<ProofNeed>,
    /// The page called an API or had a session, so its result may depend on a server's data.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub uses_server_data: bool,
}

/// What the user has to give before a proof can run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ProofNeed {
    Secret {
        variable: String,
    },
    SignIn {
        name: String,
    },
    /// Consent to this command.
    Reset {
        command: String,
    },
}

/// What a page showed at a step, for comparing a replay with what the user saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Sight {
    pub url: String,
    /// At an action, the page's headings and alerts. At an expectation, what its target shows.
    pub text: String,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sight: Option<Sight>,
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
#[serde(rename_all = "camelCase")]
pub struct Recording {
    pub proof: Proof,
    /// For each of its steps.
    pub words: Vec<String>,
    /// For each of its steps.
    pub sights: Vec<Option<Sight>>,
    /// The requests that the steps sent, such as `POST /api/items`.
    pub requests: Vec<String>,
    /// Those of them that wrote data.
    pub writes: Vec<String>,
    /// The entered texts that those requests carried.
    pub saved_values: Vec<String>,
    /// The site has cookies or storage, which a replay lacks unless it starts from a sign-in.
    pub has_state: bool,
    /// The steps seem to have begun after a sign-in.
    pub is_signed_in: bool,
    pub picked: Option<PickedTarget>,
}

/// The ways in which an expectation can name the element that was picked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PickedTarget {
    /// It does not depend on the element's own text, which a fix may change.
    pub target: ProofTarget,
    /// It fits no neighbour once the element is gone. An element among its twins has none.
    pub identity: Option<ProofTarget>,
    /// It fits the element and those of its kind, of which there are `count`.
    pub group: ProofTarget,
    pub count: u32,
    /// A field's value. A password has none.
    pub value: Option<String>,
    pub checked: Option<bool>,
    pub sight: Sight,
}

parameters! {
    pub struct ListProofs {
        pub project: PathBuf,
    }

    /// With a pick's `url` and `selector`, it gives the recording as it was at that pick.
    #[derive(Default)]
    pub struct GetRecording {
        pub url: Option<String>,
        pub selector: Option<String>,
    }

    /// Gives a proof what it needs: a secret's `value`, the browser's sign-in, or consent.
    pub struct ProvideForProof {
        pub project: PathBuf,
        pub name: String,
        pub need: ProofNeed,
        pub value: Option<String>,
    }

    /// Gives the value of the environment variable that stands for a sign-in on another machine.
    pub struct ExportSignIn {
        pub project: PathBuf,
        pub name: String,
    }

    /// Forgets a proof's sign-in, and the secrets that were entered for it.
    pub struct ForgetProofSecrets {
        pub project: PathBuf,
        pub name: String,
    }

    pub struct RunProof {
        pub project: PathBuf,
        pub name: String,
        /// Takes the place of the proof's own origin.
        pub base: Option<String>,
    }

    /// Ends the user's replays, traces and checks of a proof. Without a name, those of steps that
    /// are in no file.
    pub struct StopProof {
        pub project: PathBuf,
        pub name: Option<String>,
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
        /// The text that was edited. If the file has another by now, nothing is written.
        pub original: Option<String>,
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
        let mut opening = format!("Open {}", self.url);
        opening.extend(self.viewport.map(|size| format!(" at {size}")));
        opening.extend(self.color_scheme.map(|scheme| match scheme {
            ColorScheme::Light => ", in the light colour scheme",
            ColorScheme::Dark => ", in the dark colour scheme",
        }));
        opening.extend(self.sign_in.iter().map(|name| format!(", with the sign-in {name:?}")));
        opening.extend(self.reset.iter().map(|command| format!(", after `{command}`")));
        [opening].into_iter().chain(self.steps.iter().map(ToString::to_string)).collect()
    }

    /// Every address that it opens by itself.
    pub fn urls(&self) -> impl Iterator<Item = &String> {
        let opening = self.steps.iter().filter(|step| step.action == ProofAction::Open);
        [&self.url].into_iter().chain(opening.filter_map(|step| step.url.as_ref()))
    }

    /// Whether it has a way to keep one replay's data from deciding the next.
    pub fn isolates_data(&self) -> bool {
        let mut values = self.steps.iter().filter_map(|step| step.value.as_ref());
        self.reset.is_some() || values.any(|value| value.contains(UNIQUE))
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

    /// Whether it passes for another reason than a change to the code.
    pub fn passes_without_fix(&self) -> bool {
        self.passed() && self.old_code == Some(OldCodeResult::Passes)
    }

    fn write_pass(&self, f: &mut fmt::Formatter<'_>, run: &ProofRun) -> fmt::Result {
        match (&self.before, &self.old_code, &run.writes) {
            (None, ..) => f.write_str("passes, and was never seen to fail."),
            (_, Some(OldCodeResult::Fails), _) => {
                f.write_str("passes, and the old code fails on the same data.")
            }
            (_, Some(OldCodeResult::Passes), _) => f.write_str(
                "passes, but so does the code on which it failed, so that shows no fix. The data, \
                 an ignored file or the timing has changed.",
            ),
            (_, Some(OldCodeResult::Unknown { reason }), _) => write!(
                f,
                "passes, and failed before, but the two could not be compared on the same data. \
                 {reason}"
            ),
            (_, _, Some(writes)) => write!(
                f,
                "passes, and failed before, but on other data: it writes with {}, and has no reset \
                 command and no {UNIQUE} value.",
                writes.join(", ")
            ),
            (_, Some(OldCodeResult::Due), _) => {
                f.write_str("passes, and failed before, perhaps on other data.")
            }
            (_, None, None) => f.write_str("passes, and failed before."),
        }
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
            ProofEnding::Passed => self.write_pass(f, run),
            ProofEnding::Failed => write!(f, "fails. {}", run.message),
            ProofEnding::CouldNotRun => write!(f, "could not run. {}", run.message),
        }
    }
}
