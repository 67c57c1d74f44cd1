//! The proofs in a project's folder.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use porthole_protocol::{ErrorCode, Failure, PROOFS_FOLDER, Proof, ProofChange};
use porthole_workspace::{
    CheckpointError, Entry, FileError, FileKind, MAX_PROOF_BYTES, ProofEdit, ProofEditsUpdate,
    RemoteError, Workspace,
};

use crate::accepted::AcceptedVersion;
use crate::format::FormatError;
use crate::{accepted, format};

const LONGEST_NAME: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum ProofError {
    #[error(
        "{0:?} cannot name a proof. Use 1 to {LONGEST_NAME} letters, digits, dashes and spaces"
    )]
    BadName(String),
    #[error("There is no proof {0:?} in {PROOFS_FOLDER}/. `porthole proof list` shows their names")]
    Unknown(String),
    #[error("There is a proof {0} already. Choose another name")]
    Exists(String),
    #[error("A proof's file has at most 1 MB. Split it into several")]
    TooLarge,
    #[error("{PROOFS_FOLDER}/{0}.json cannot be read: {1}")]
    Unreadable(String, String),
    #[error("{PROOFS_FOLDER}/{0}.json is no proof. {1}")]
    Malformed(String, FormatError),
    #[error("No command has changed the proof {0}, so it holds as its file reads")]
    Unchanged(String),
    #[error("The proof {0} has changed on disk since you opened it, so nothing was written")]
    ChangedMeanwhile(String),
    #[error(transparent)]
    Edits(#[from] CheckpointError),
    #[error(transparent)]
    Remote(#[from] RemoteError),
}

impl From<ProofError> for Failure {
    fn from(error: ProofError) -> Self {
        match error {
            ProofError::Remote(error) => error.into(),
            ProofError::Unknown(_) => Self::new(ErrorCode::NotFound, error),
            _ => Self::new(ErrorCode::BadRequest, error),
        }
    }
}

pub struct ProofFile {
    pub name: String,
    pub path: PathBuf,
    workspace: Arc<dyn Workspace>,
    /// A link could lead to a secret, which a message about its syntax would quote.
    is_plain_file: bool,
    accepted: Option<AcceptedVersion>,
}

impl ProofFile {
    /// The project's proofs, also those that a command has deleted.
    pub async fn all(workspace: &Arc<dyn Workspace>) -> Result<Vec<Self>, ProofError> {
        workspace.machine().await?;
        let folder = workspace.root().join(PROOFS_FOLDER);
        let entries = match workspace.list(&folder).await {
            Ok(listing) => listing.items,
            Err(FileError::Remote(error)) => return Err(error.into()),
            Err(_) => Vec::new(),
        };
        let edits = workspace.proof_edits().await?;
        let mut files: BTreeMap<String, Option<Entry>> =
            edits.keys().map(|name| (name.clone(), None)).collect();
        files.extend(entries.into_iter().map(|entry| (entry.name.clone(), Some(entry))));

        let mut all = Vec::new();
        for (file_name, entry) in files {
            let path = folder.join(&file_name);
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
            if !is_json || name.starts_with('.') {
                continue;
            }
            let is_plain_file =
                entry.as_ref().is_none_or(|it| it.link.is_none() && it.stat.kind == FileKind::File);
            let workspace = Arc::clone(workspace);
            let mut file = Self { name, path, workspace, is_plain_file, accepted: None };
            if let Some(edits) = edits.get(&file_name) {
                file.accepted = accepted::accepted_version(edits, file.on_disk().await?.as_deref());
            }
            if entry.is_some() || file.accepted.is_some() {
                all.push(file);
            }
        }
        // A new `total.JSON` must not take the place of `total.json`.
        all.sort_by_key(|file| (file.name.clone(), file.path.extension() != Some("json".as_ref())));
        Ok(all)
    }

    /// Finds a proof by its name in any letter case, with or without `.json`.
    pub async fn find(workspace: &Arc<dyn Workspace>, written: &str) -> Result<Self, ProofError> {
        let name = without_extension(written);
        let mut all = Self::all(workspace).await?;
        all.sort_by_key(|file| file.name != name);
        let found = all.into_iter().find(|file| file.name.to_lowercase() == name.to_lowercase());
        found.ok_or_else(|| ProofError::Unknown(name.to_owned()))
    }

    /// The file that a new proof goes to.
    pub fn named(workspace: &Arc<dyn Workspace>, written: &str) -> Result<Self, ProofError> {
        let name = without_extension(written).to_owned();
        let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | ' ');
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || !name.chars().all(is_plain) {
            return Err(ProofError::BadName(name));
        }
        let path = workspace.root().join(PROOFS_FOLDER).join(format!("{name}.json"));
        Ok(Self {
            name,
            path,
            workspace: Arc::clone(workspace),
            is_plain_file: true,
            accepted: None,
        })
    }

    /// What a command made of the file, where that does not hold yet.
    pub fn change(&self) -> Option<&ProofChange> {
        self.accepted.as_ref().map(|version| &version.change)
    }

    /// The file as it is now holds from here on.
    pub async fn accept(&self) -> Result<(), ProofError> {
        Ok(self.workspace.update_proof_edits(ProofEditsUpdate::Accept(self.file_name())).await?)
    }

    /// Keeps the present version in force against a change that the user has yet to accept.
    pub async fn keep_accepted_version(&self, content: Option<Vec<u8>>) -> Result<(), ProofError> {
        let edit = ProofEdit::new(self.on_disk().await?, content);
        Ok(self.workspace.update_proof_edits(ProofEditsUpdate::Add(self.file_name(), edit)).await?)
    }

    fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The version that holds.
    pub async fn bytes(&self) -> Result<Vec<u8>, ProofError> {
        match &self.accepted {
            Some(version) => Ok(version.bytes.clone()),
            None => self.read_file().await,
        }
    }

    /// None where there is no plain file that can be read.
    pub async fn on_disk(&self) -> Result<Option<Vec<u8>>, ProofError> {
        match self.read_file().await {
            Err(error @ ProofError::Remote(_)) => Err(error),
            read => Ok(read.ok()),
        }
    }

    async fn read_file(&self) -> Result<Vec<u8>, ProofError> {
        let unreadable = |cause: String| ProofError::Unreadable(self.name.clone(), cause);
        if !self.is_plain_file {
            return Err(unreadable("it is no plain file".to_owned()));
        }
        self.workspace.read(&self.path, MAX_PROOF_BYTES as u64).await.map_err(|error| match error {
            FileError::TooLarge { .. } => ProofError::TooLarge,
            FileError::Remote(error) => error.into(),
            error => unreadable(error.to_string()),
        })
    }

    pub async fn read(&self) -> Result<Proof, ProofError> {
        self.check(&porthole_text::decode(&self.bytes().await?).text)
    }

    /// Parses a text as this proof.
    pub fn check(&self, text: &str) -> Result<Proof, ProofError> {
        if text.len() > MAX_PROOF_BYTES {
            return Err(ProofError::TooLarge);
        }
        format::parse(text).map_err(|error| ProofError::Malformed(self.name.clone(), error))
    }

    /// The file's text for this proof, if the proof is valid.
    pub fn text_for(&self, proof: &Proof) -> Result<String, ProofError> {
        Ok(format::write(&self.check(&format::write(proof))?))
    }
}

fn without_extension(written: &str) -> &str {
    written.trim().trim_end_matches(".json")
}
