//! The secrets of proofs. A proof's file has a variable in the place of each. What the agent wrote
//! or the user entered for one stays in the data folder, so that the proof replays on this machine.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use porthole_browser::{Browser, mentions_password, variable_stem};
use porthole_project::LoadedProject;
use porthole_protocol::{Proof, ProofAction, ProofAuthor, ProofStep};
use porthole_text::content_hash;
use tempfile::NamedTempFile;
use tokio::fs;
use url::Url;

/// Passwords by the name of their variable.
pub(super) type Passwords = HashMap<String, String>;

/// Gives the proof with variables that are named after it, and what they stand for.
pub(super) fn name_passwords(name: &str, proof: &Proof, browser: &Browser) -> (Proof, Passwords) {
    let stem = variable_stem(name);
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
    let last =
        step.locator.selector.as_deref().and_then(|selector| selector.rsplit([' ', '>']).next());
    step.locator.name.as_deref().or(last).is_some_and(mentions_password)
        || browser.is_password(value)
}

pub(super) struct SavedPasswords {
    folder: PathBuf,
    author: ProofAuthor,
}

impl SavedPasswords {
    /// The user's secrets are kept apart, so that no proof of an agent's can name one.
    pub fn of(project: &LoadedProject, author: ProofAuthor) -> Self {
        Self { folder: project.projects.folders.proof_passwords(&project.root), author }
    }

    pub async fn write(&self, passwords: &Passwords, url: &str) -> io::Result<()> {
        for (variable, value) in passwords {
            self.write_one(variable, url, value).await?;
        }
        Ok(())
    }

    /// Replays may run side by side, so a value is replaced at once.
    pub async fn write_one(&self, variable: &str, url: &str, value: &str) -> io::Result<()> {
        fs::create_dir_all(&self.folder).await?;
        // Only its owner can read such a file.
        let new = NamedTempFile::new_in(&self.folder)?;
        fs::write(new.path(), value).await?;
        new.persist(self.path(variable, url))?;
        Ok(())
    }

    /// The replay names a variable that is missing.
    pub async fn read(&self, proof: &Proof, url: &str) -> Passwords {
        let mut passwords = Passwords::new();
        for variable in proof.steps.iter().filter_map(ProofStep::variable) {
            let value = self.read_one(variable, url).await;
            passwords.extend(value.map(|value| (variable.to_owned(), value)));
        }
        passwords
    }

    pub async fn read_one(&self, variable: &str, url: &str) -> Option<String> {
        fs::read_to_string(self.path(variable, url)).await.ok()
    }

    pub async fn remove(&self, proof: &Proof, url: &str) -> io::Result<()> {
        for variable in proof.steps.iter().filter_map(ProofStep::variable) {
            self.remove_one(variable, url).await?;
        }
        Ok(())
    }

    pub async fn remove_one(&self, variable: &str, url: &str) -> io::Result<()> {
        match fs::remove_file(self.path(variable, url)).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    /// A password is given only to a proof of the project and the origin that it was saved for.
    fn path(&self, variable: &str, url: &str) -> PathBuf {
        let origin = Url::parse(url).map(|url| url.origin().ascii_serialization());
        let key = format!("{}\n{variable}", origin.unwrap_or_default());
        let prefix = if self.author == ProofAuthor::Person { "user-" } else { "" };
        self.folder.join(format!("{prefix}{}", content_hash(key.as_bytes())))
    }
}
