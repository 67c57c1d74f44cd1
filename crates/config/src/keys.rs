//! Providers' API keys: in the system keyring, or else in a file that only the user can read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use keyring::Entry;
use porthole_protocol::KeySource;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::node::line_number;
use crate::{ConfigError, Dirs, file};

const SERVICE: &str = "porthole";
/// A keyring whose daemon is gone never answers.
const KEYRING_TIMEOUT: Duration = Duration::from_secs(3);
/// A locked keyring waits for the user's password.
const UNLOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// The file also notes which keys the keyring holds, so that it is asked for no others.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Saved {
    Keyring,
    Key(String),
}

/// The store of API keys. Its methods block.
#[derive(Clone, Debug)]
pub struct Keys {
    file: PathBuf,
    system_keyring: bool,
}

impl Keys {
    pub fn new(dirs: &Dirs) -> Self {
        Self { file: dirs.keys_file(), system_keyring: dirs.system_keyring }
    }

    pub fn get(&self, provider: &str) -> Option<(String, KeySource)> {
        let mut saved = self.saved().inspect_err(|error| tracing::warn!("{error}")).ok()?;
        match saved.remove(provider)? {
            Saved::Key(key) => Some((key, KeySource::File)),
            Saved::Keyring => {
                let key = self.in_keyring(provider, UNLOCK_TIMEOUT, Entry::get_password)?;
                Some((key, KeySource::Keyring))
            }
        }
    }

    pub fn set(&self, provider: &str, key: &str) -> Result<KeySource, ConfigError> {
        let _lock = file::lock_folder_of(&self.file)?;
        let mut saved = self.saved()?;
        let key = key.trim().to_owned();
        let copy = key.clone();
        let stored =
            self.in_keyring(provider, KEYRING_TIMEOUT, move |entry| entry.set_password(&copy));
        let (place, source) = match stored {
            Some(()) => (Saved::Keyring, KeySource::Keyring),
            None => (Saved::Key(key), KeySource::File),
        };
        saved.insert(provider.to_owned(), place);
        write_map(&self.file, &saved)?;
        Ok(source)
    }

    /// The origin of the server that the provider's key was given for. A key of 0.1.0 has none.
    pub fn server(&self, provider: &str) -> Result<Option<String>, ConfigError> {
        Ok(read_map(&self.servers_file())?.remove(provider))
    }

    pub fn set_server(&self, provider: &str, origin: &str) -> Result<(), ConfigError> {
        let _lock = file::lock_folder_of(&self.file)?;
        let mut servers = read_map(&self.servers_file())?;
        servers.insert(provider.to_owned(), origin.to_owned());
        write_map(&self.servers_file(), &servers)
    }

    pub fn remove(&self, provider: &str) -> Result<(), ConfigError> {
        let _lock = file::lock_folder_of(&self.file)?;
        let mut saved = self.saved()?;
        match saved.remove(provider) {
            None => return Ok(()),
            Some(Saved::Keyring) => {
                self.in_keyring(provider, KEYRING_TIMEOUT, Entry::delete_credential);
            }
            Some(Saved::Key(_)) => {}
        }
        write_map(&self.file, &saved)
    }

    fn saved(&self) -> Result<BTreeMap<String, Saved>, ConfigError> {
        read_map(&self.file)
    }

    fn servers_file(&self) -> PathBuf {
        self.file.with_file_name("servers.json")
    }

    /// Runs `work` on its own thread, which is abandoned if the keyring does not answer in time.
    fn in_keyring<T: Send + 'static>(
        &self,
        provider: &str,
        patience: Duration,
        call: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Option<T> {
        if !self.system_keyring {
            return None;
        }
        let (sender, receiver) = mpsc::channel();
        let provider = provider.to_owned();
        std::thread::spawn(move || {
            sender.send(Entry::new(SERVICE, &provider).and_then(|entry| call(&entry))).ok();
        });
        let answer = receiver.recv_timeout(patience).map_err(|error| error.to_string());
        let answer = answer.and_then(|answer| answer.map_err(|error| error.to_string()));
        answer.inspect_err(|error| tracing::warn!("The keyring did not help: {error}")).ok()
    }
}

fn read_map<T: DeserializeOwned>(path: &Path) -> Result<BTreeMap<String, T>, ConfigError> {
    let Some(text) = file::read(path)? else { return Ok(BTreeMap::new()) };
    // The parser's own message could quote a key.
    serde_json::from_str(&text.content).map_err(|error| ConfigError {
        line: Some(line_number(error.line())),
        ..ConfigError::of_file(path, "It is damaged. Delete it, and enter your keys again.")
    })
}

fn write_map(path: &Path, map: &BTreeMap<String, impl Serialize>) -> Result<(), ConfigError> {
    file::write(path, &format!("{:#}\n", serde_json::json!(map)))
}
