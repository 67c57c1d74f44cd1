//! A password that the agent writes into a proof. The file gets a variable in its place, and the
//! value stays in the data folder, so that the proof still replays on this machine.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use porthole_browser::{Browser, mentions_password};
use porthole_project::LoadedProject;
use porthole_protocol::{Proof, ProofAction, ProofStep};
use porthole_text::content_hash;
use tokio::fs;
use tokio::io::AsyncWriteExt;
use url::Url;

/// Passwords by the name of their variable.
pub(super) type Passwords = HashMap<String, String>;

/// Gives the proof with variables that are named after it, and what they stand for.
pub(super) fn name_passwords(name: &str, proof: &Proof, browser: &Browser) -> (Proof, Passwords) {
    let is_of_name = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    let stem: String = name.to_ascii_uppercase().chars().map(is_of_name).collect();
    let taken = proof.steps.iter().filter_map(ProofStep::variable).collect::<Vec<_>>();
    let mut free = (1..)
        .map(|number| match number {
            1 => format!("PROOF_{stem}_PASSWORD"),
            _ => format!("PROOF_{stem}_PASSWORD_{number}"),
        })
        .filter(|variable| !taken.contains(&variable.as_str()));

    let (mut named, mut variables) = (proof.clone(), HashMap::new());
    for step in &mut named.steps {
        let Some(value) = step.value.clone().filter(|_| holds_password(step, browser)) else {
            continue;
        };
        step.set_variable(
            variables.entry(value).or_insert_with(|| free.next().unwrap_or_default()),
        );
    }
    (named, variables.into_iter().map(|(value, variable)| (variable, value)).collect())
}

fn holds_password(step: &ProofStep, browser: &Browser) -> bool {
    let value = step.value.as_deref().unwrap_or_default();
    if value.is_empty() || step.variable().is_some() || step.action == ProofAction::Select {
        return false;
    }
    // In a selector, the way to the field may lead through `#password-form`.
    let last = step.selector.as_deref().and_then(|selector| selector.rsplit([' ', '>']).next());
    step.name.as_deref().or(last).is_some_and(mentions_password) || browser.is_password(value)
}

pub(super) struct SavedPasswords {
    folder: PathBuf,
}

impl SavedPasswords {
    pub fn of(project: &LoadedProject) -> Self {
        Self { folder: project.projects.folders.proof_passwords(&project.root) }
    }

    pub async fn write(&self, passwords: &Passwords, url: &str) -> io::Result<()> {
        for (variable, value) in passwords {
            fs::create_dir_all(&self.folder).await?;
            let mut options = fs::OpenOptions::new();
            options.write(true).create(true).truncate(true).mode(0o600);
            let mut file = options.open(self.path(variable, url)).await?;
            file.write_all(value.as_bytes()).await?;
            file.flush().await?;
        }
        Ok(())
    }

    /// The replay names a variable that is missing.
    pub async fn read(&self, proof: &Proof, url: &str) -> Passwords {
        let mut passwords = Passwords::new();
        for variable in proof.steps.iter().filter_map(ProofStep::variable) {
            let value = fs::read_to_string(self.path(variable, url)).await.ok();
            passwords.extend(value.map(|value| (variable.to_owned(), value)));
        }
        passwords
    }

    /// A password is given only to a proof of the project and the origin that it was saved for.
    fn path(&self, variable: &str, url: &str) -> PathBuf {
        let origin = Url::parse(url).map(|url| url.origin().ascii_serialization());
        let key = format!("{}\n{variable}", origin.unwrap_or_default());
        self.folder.join(content_hash(key.as_bytes()))
    }
}
