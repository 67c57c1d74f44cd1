use std::path::{Path, PathBuf};

use porthole_protocol::{BlobId, OldCodeResult, ProofEnding, ProofRun};
use serde::{Deserialize, Serialize};

use crate::json::{decode, encode};
use crate::{Result, Store};

const SELECT: &str = "SELECT replays FROM proof_replays WHERE (project, name, hash) = (?, ?, ?)";

/// One version of one proof.
pub struct ProofKey<'a> {
    pub project: &'a Path,
    pub name: &'a str,
    pub hash: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Replays {
    /// The replay with which the proof last began to fail.
    pub before: Option<ProofRun>,
    pub last: Option<ProofRun>,
    /// The proof has passed since `before`.
    #[serde(rename = "mended")]
    has_passed: bool,
    /// The code on which `before` ran.
    pub failed_on: Option<CodeVersion>,
    pub old_code: Option<OldCodeResult>,
}

/// A commit, and the files that differed from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct CodeVersion {
    pub head: String,
    /// None is a deleted file.
    pub changed: Vec<(PathBuf, Option<StoredFile>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredFile {
    pub mode: u32,
    pub blob: BlobId,
}

impl Store {
    pub async fn replays(
        &self,
        ProofKey { project, name, hash }: &ProofKey<'_>,
    ) -> Result<Replays> {
        let query = sqlx::query_scalar::<_, String>(SELECT);
        let query = query.bind(project.to_string_lossy()).bind(name).bind(hash);
        decode(query.fetch_optional(&self.pool).await?.as_deref().unwrap_or("{}"))
    }

    /// The pictures and files that the change displaces go too, unless something else has them.
    pub async fn update_replays(
        &self,
        key: &ProofKey<'_>,
        change: impl FnOnce(&mut Replays) + Send,
    ) -> Result<Replays> {
        let (project, ProofKey { name, hash, .. }) = (key.project.to_string_lossy(), key);
        let mut transaction = self.begin_write().await?;
        let query = sqlx::query_scalar::<_, String>(SELECT).bind(&project).bind(name).bind(hash);
        let old = query.fetch_optional(&mut *transaction).await?.unwrap_or("{}".to_owned());
        let mut replays: Replays = decode(&old)?;
        change(&mut replays);

        let insert = sqlx::query("INSERT OR REPLACE INTO proof_replays VALUES (?, ?, ?, ?)");
        let insert = insert.bind(&project).bind(name).bind(hash).bind(encode(&replays)?);
        insert.execute(&mut *transaction).await?;
        let unused = sqlx::query_scalar::<_, String>(
            "SELECT value FROM json_tree(?) WHERE key = 'blob' AND type = 'text'
             EXCEPT SELECT blob FROM proof_blobs
             EXCEPT SELECT blob FROM card_blobs
             EXCEPT SELECT blob FROM blob_uses",
        );
        let unused = unused.bind(old).fetch_all(&mut *transaction).await?;
        transaction.commit().await?;
        for file in unused.into_iter().flat_map(|blob| self.blob_path(&BlobId::new(blob))) {
            // A file that stays behind costs only disk space.
            let _ = tokio::fs::remove_file(file).await;
        }
        Ok(replays)
    }
}

impl Replays {
    /// Whether a failure would now be the first since the proof last passed.
    pub fn awaits_failure(&self) -> bool {
        self.before.is_none() || self.has_passed
    }

    /// `code` is what a replay that failed ran on.
    pub fn add(&mut self, run: ProofRun, code: Option<CodeVersion>) {
        match run.ending {
            ProofEnding::Failed if self.awaits_failure() => {
                *self = Self { before: Some(run.clone()), failed_on: code, ..Self::default() };
            }
            ProofEnding::Passed => self.has_passed = true,
            _ => {}
        }
        self.last = Some(run);
    }
}
