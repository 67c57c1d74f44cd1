//! The named sign-ins of a project. They lie in the data folder, and CI gives one as a variable.

use std::io;

use porthole_browser::{SignIn, variable_stem};
use porthole_project::LoadedProject;
use porthole_protocol::{ErrorCode, Failure, ProofAuthor, failure};

use crate::Result;
use crate::passwords::SavedPasswords;

pub(super) struct SignIns(SavedPasswords);

/// The environment variable that stands for a sign-in.
pub(super) fn sign_in_variable(name: &str) -> String {
    format!("PROOF_{}_SESSION", variable_stem(name))
}

impl SignIns {
    pub fn of(project: &LoadedProject) -> Self {
        Self(SavedPasswords::of(project, ProofAuthor::Person))
    }

    /// The sign-in for a proof that starts at `url`, with the secrets that were entered for it.
    pub async fn read(&self, name: &str, url: &str) -> Result<Option<SignIn>> {
        let variable = sign_in_variable(name);
        let text = match std::env::var(&variable) {
            Ok(text) => Some(text),
            Err(_) => self.0.read_one(&variable, url).await,
        };
        // The parser's message could quote a cookie.
        let damaged = |_| {
            let message = format!("{variable} is no sign-in. `porthole proof sign-in` prints one");
            Failure::new(ErrorCode::BadRequest, message)
        };
        let Some(text) = text else { return Ok(None) };
        let mut sign_in: SignIn = serde_json::from_str(&text).map_err(damaged)?;
        if let Some(steps) = &sign_in.steps {
            sign_in.secrets = self.0.read(steps, url).await;
        }
        Ok(Some(sign_in))
    }

    /// One that the environment gives stays there.
    pub async fn write(&self, name: &str, url: &str, sign_in: &SignIn) -> Result<()> {
        let variable = sign_in_variable(name);
        if std::env::var_os(&variable).is_some() {
            return Ok(());
        }
        let text = serde_json::to_string(sign_in).map_err(failure(ErrorCode::Internal))?;
        self.0.write_one(&variable, url, &text).await.map_err(failure(ErrorCode::Files))
    }

    pub async fn remove(&self, name: &str, url: &str) -> io::Result<()> {
        let steps = self.read(name, url).await.ok().flatten().and_then(|sign_in| sign_in.steps);
        if let Some(steps) = steps {
            self.0.remove(&steps, url).await?;
        }
        self.0.remove_one(&sign_in_variable(name), url).await
    }
}
