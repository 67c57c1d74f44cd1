//! A proof's file is meant for committing, so it names its secrets and does not hold them.

use std::sync::LazyLock;

use porthole_protocol::Proof;
use regex::Regex;

use crate::{Browser, Result, address};

/// What a password field is recorded as.
pub(crate) const PASSWORD: &str = "PROOF_PASSWORD";

/// Whether a field's name, or a prompt's question, asks for a password.
pub fn mentions_password(text: &str) -> bool {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)pass(wor[dt]|wd|phrase|code)|\bpwd\b").expect("valid"));
    WORDS.is_match(text)
}

/// A name as it stands in a variable's: `SIGN_IN` for `sign-in`.
pub fn variable_stem(name: &str) -> String {
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    name.to_ascii_uppercase().chars().map(plain).collect()
}

impl Browser {
    /// The user has entered this value for a variable, so it replaces what they typed earlier.
    pub fn note_secret(&self, url: &str, variable: &str, value: String) {
        self.secrets.note_typed(&address::origin(url), variable, value);
    }

    /// The values that were typed at this site no longer stand in for variables.
    pub fn forget_secrets(&self, url: &str) {
        self.secrets.forget_typed(&address::origin(url));
    }

    /// Whether the user or the agent has entered this value in a password field.
    pub fn is_password(&self, value: &str) -> bool {
        self.secrets.is_password(value)
    }

    /// Cleans the user's proof. A value with a secret in it becomes a variable, which stands for
    /// that value until Porthole ends.
    pub fn without_secrets(&self, mut proof: Proof) -> Result<Proof> {
        let (secrets, origin) = (&self.secrets, address::origin(&proof.url));
        for step in proof.steps.iter_mut().filter(|step| step.variable().is_none()) {
            let Some(value) = step.value.take_if(|value| secrets.hide(value) != *value) else {
                continue;
            };
            let mut names = (1..).map(|number| format!("PROOF_SECRET_{number}"));
            let is_free =
                |name: &String| secrets.typed_at(&origin, name).is_none_or(|it| it == value);
            let name = names.find(is_free).unwrap_or_default();
            step.set_variable(&name);
            secrets.note_typed(&origin, &name, value);
        }
        Ok(secrets.hide_in(proof)?)
    }
}
