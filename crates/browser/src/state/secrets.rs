//! The one filter for what leaves the browser. It knows the passwords that the user typed, which
//! are kept in memory only, and the secrets of the projects' `.env` files.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_text::{Mask, Secret};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::proof::PASSWORD;

const HIDDEN: &str = "[hidden]";
/// A page that logs each keystroke shows a password's beginnings. From this length they are kept.
const MIN_DRAFT_LENGTH: usize = 6;
/// Fewer letters than these stand in a row by chance.
const MIN_SPELLED_LENGTH: usize = 8;
/// A page's own scripts can make input events, so the list has to end somewhere.
const MAX_KEPT: usize = 2000;
const MAX_PASSWORD_LENGTH: usize = 1000;
/// No spelling of a secret is looked for beyond this length.
pub(crate) const MAX_SECRET_TEXT: usize = 8000;

/// What a password field holds after a keystroke.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PasswordInput {
    pub value: String,
    /// The name under which a form sends the value.
    pub field: String,
    /// The page shows the value as a word of its own, such as the user's name.
    pub is_in_text: bool,
    /// The value before this keystroke was only on its way to this one.
    pub continues: bool,
}

#[derive(Default)]
pub(crate) struct SecretFilter(Mutex<Known>);

#[derive(Default)]
struct Known {
    passwords: Vec<Secret>,
    /// The last password is one that the last keystroke added.
    has_draft: bool,
    /// The mask is made when it is next needed, and not for each keystroke.
    password_mask: Option<Arc<Mask>>,
    files: Arc<Mask>,
    /// The values that a proof which was just recorded can sign in with, by origin and variable.
    typed: HashMap<(String, String), String>,
    /// The agent knows the passwords that it typed, so they are only kept out of its proofs.
    agents: HashSet<String>,
}

impl SecretFilter {
    pub fn learn(&self, files: &Mask) {
        let mut known = self.0.lock();
        if let Some(wider) = known.files.with(files.secrets()) {
            known.files = Arc::new(wider);
        }
    }

    pub fn note_users_password(&self, origin: &str, entered: PasswordInput) {
        let PasswordInput { value, field, is_in_text, continues } = entered;
        if value.len() > MAX_PASSWORD_LENGTH {
            return;
        }
        let mut known = self.0.lock();
        if continues && known.has_draft && !value.is_empty() {
            known.passwords.pop_if(|draft| !is_distinctive(&draft.value));
        }
        known.has_draft = known.add(password(&field, &value, is_in_text));
        drop(known);
        if !value.is_empty() {
            self.note_typed(origin, PASSWORD, value);
        }
    }

    pub fn note_agents_password(&self, value: String) {
        let mut known = self.0.lock();
        if !value.is_empty() && value.len() <= MAX_PASSWORD_LENGTH && known.agents.len() < MAX_KEPT
        {
            known.agents.insert(value);
        }
    }

    /// Adds a password that a replay is about to enter.
    pub fn remember(&self, value: &str, is_in_text: bool) {
        let mut known = self.0.lock();
        known.add(password("", value, is_in_text));
        known.has_draft = false;
    }

    pub fn note_typed(&self, origin: &str, variable: &str, value: String) {
        self.0.lock().typed.insert((origin.to_owned(), variable.to_owned()), value);
    }

    pub fn forget_typed(&self, origin: &str) {
        self.0.lock().typed.retain(|(typed_at, _), _| typed_at != origin);
    }

    pub fn typed_at(&self, origin: &str, variable: &str) -> Option<String> {
        self.0.lock().typed.get(&(origin.to_owned(), variable.to_owned())).cloned()
    }

    /// Whether anyone has entered this value in a password field.
    pub fn is_password(&self, value: &str) -> bool {
        let known = self.0.lock();
        known.agents.contains(value) || known.passwords.iter().any(|it| it.value == value)
    }

    /// Whether a text has a password in a form that [`Self::hide`] misses: letter by letter, in
    /// another case, backwards or as character codes.
    pub fn spells_password(&self, text: &str) -> bool {
        let passwords: Vec<String> =
            self.0.lock().passwords.iter().map(|it| it.value.clone()).collect();
        if passwords.is_empty() {
            return false;
        }
        let shown = letters_of(&self.hide(text));
        // A password that is an ordinary word is not hidden in ordinary text either.
        let mut hidden = passwords.iter().filter(|password| self.hide(password) != **password);
        hidden.any(|password| {
            let letters = letters_of(password);
            let backwards = letters.chars().rev().collect();
            let codes = password.chars().map(|it| u32::from(it).to_string()).collect();
            let is_telling = letters.len() >= MIN_SPELLED_LENGTH;
            is_telling && [letters, backwards, codes].iter().any(|form| shown.contains(form))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.masks().iter().all(|mask| mask.secrets().is_empty())
    }

    pub fn hide(&self, text: &str) -> String {
        self.masks().iter().fold(text.to_owned(), |text, mask| mask.apply(&text).into_owned())
    }

    /// Shortens a text without cutting through a secret, a part of which would not be known later.
    pub fn clip(&self, text: &str, bytes: usize) -> String {
        if text.len() <= bytes {
            return text.to_owned();
        }
        let secrets = self.ranges(&text[..text.floor_char_boundary(bytes + MAX_SECRET_TEXT)]);
        let split = secrets.iter().filter(|secret| secret.contains(&bytes));
        porthole_text::clip(text, split.map(|secret| secret.start).min().unwrap_or(bytes)).into()
    }

    pub fn hide_in<T: Serialize + DeserializeOwned>(&self, value: T) -> serde_json::Result<T> {
        self.masks().iter().try_fold(value, |value, mask| mask.apply_to_all(value))
    }

    pub fn password_mask(&self) -> Arc<Mask> {
        let [_, passwords] = self.masks();
        passwords
    }

    pub fn hide_passwords_in<T: Serialize + DeserializeOwned>(
        &self,
        value: T,
    ) -> serde_json::Result<T> {
        self.password_mask().apply_to_all(value)
    }

    /// Where passwords and secrets stand in a text.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        self.masks().iter().flat_map(|mask| mask.ranges(text)).collect()
    }

    /// The files' mask comes first, since a password may be a part of one of their secrets.
    fn masks(&self) -> [Arc<Mask>; 2] {
        let Known { passwords, password_mask, files, .. } = &mut *self.0.lock();
        let make = || Arc::new(Mask::with_label(passwords.clone(), HIDDEN));
        [files.clone(), password_mask.get_or_insert_with(make).clone()]
    }
}

impl Known {
    /// Tells whether the password is new. A known one stays secret, even if the page now shows it.
    fn add(&mut self, password: Secret) -> bool {
        self.password_mask = None;
        if password.value.is_empty() || self.passwords.iter().any(|it| it.value == password.value) {
            return false;
        }
        if self.passwords.len() == MAX_KEPT {
            self.passwords.remove(0);
        }
        self.passwords.push(password);
        true
    }
}

fn password(field: &str, value: &str, is_in_text: bool) -> Secret {
    Secret::password(if field.is_empty() { "password" } else { field }, value, is_in_text)
}

fn letters_of(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The start of a password can be an ordinary word, which has to stay readable.
fn is_distinctive(draft: &str) -> bool {
    draft.len() >= MIN_DRAFT_LENGTH && !draft.trim().chars().all(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(password: &str, is_in_text: bool) -> SecretFilter {
        let secrets = SecretFilter::default();
        for end in 1..=password.len() {
            let (value, field) = (password[..end].to_owned(), "pw".to_owned());
            secrets.note_users_password(
                "",
                PasswordInput { value, field, is_in_text, continues: end > 1 },
            );
        }
        secrets
    }

    #[test]
    fn hides_a_typed_password_in_each_spelling_and_not_its_first_word() {
        let password = "pass \"w&rd!";
        let secrets = typed(password, false);
        let spelled = [
            password,
            r#"pass \"w&rd!"#,
            "pass &quot;w&amp;rd!",
            "pass+%22w%26rd%21",
            "pass%20%22w%26rd!",
            "cGFzcyAidyZyZCE",
            "pass \"w&rd",
        ];
        for text in spelled {
            assert_eq!(secrets.hide(&format!("pass on {text};")), "pass on [hidden];");
        }
        assert_eq!(typed("tea42", false).hide("Basic YW5uOnRlYTQy"), "Basic [hidden]");
        assert_eq!(typed("orange", false).hide("orange oranges"), "[hidden] oranges");
    }

    #[test]
    fn a_cut_shows_no_part_of_a_password() {
        let secrets = SecretFilter::default();
        secrets.remember("k3t/tle&lid", false);
        for spelled in ["k3t/tle&lid", "k3t%2Ftle%26lid"] {
            let text = format!("key {spelled} ends");
            for length in 0..spelled.len() {
                assert_eq!(secrets.hide(&secrets.clip(&text, 4 + length)), "key …");
            }
            // Chromium and the scripts in a page cut texts too, and know no password.
            for length in 4..spelled.len() {
                assert_eq!(secrets.hide(&format!("key {}…", &spelled[..length])), "key [hidden]…");
            }
        }
        assert_eq!(secrets.hide("…e&lid ends"), "…[hidden] ends");
    }

    #[test]
    fn hides_a_common_word_only_where_it_is_given_as_a_password() {
        for (word, is_in_text) in [("admin", false), ("password", false), ("susan", true)] {
            let secrets = typed(word, is_in_text);
            let page = format!("link \"Change {word}\" at /{word}/?user={word}");
            assert_eq!(secrets.hide(&page), page);
            for given in ["?pw=@", "user%5Bpassword%5D=@", r#"{"password":"@"}"#] {
                assert_eq!(secrets.hide(&given.replace('@', word)), given.replace('@', HIDDEN));
            }
        }
    }
}
