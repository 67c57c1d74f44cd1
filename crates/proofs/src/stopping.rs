//! Lets the user stop what they started for a proof: a replay, a trace, or a check of a fix.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_project::LoadedProject;
use porthole_protocol::{Failure, bad_request};
use tokio_util::sync::CancellationToken;

use crate::Result;

/// By project and proof. Steps that are in no file have no name.
type Key = (PathBuf, Option<String>);

#[derive(Clone, Default)]
pub struct StopButtons(Arc<Mutex<HashMap<Key, CancellationToken>>>);

impl StopButtons {
    /// It is also cancelled when the engine closes.
    pub fn token(&self, project: &LoadedProject, name: Option<&str>) -> CancellationToken {
        let key = (project.root.clone(), name.map(str::to_owned));
        let new = || project.projects.closing.child_token();
        self.0.lock().entry(key).or_insert_with(new).child_token()
    }

    /// Drops the work when the user stops it.
    pub async fn run<T>(
        &self,
        project: &LoadedProject,
        name: Option<&str>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let stop = self.token(project, name);
        stop.run_until_cancelled(work).await.ok_or_else(stopped)?
    }

    pub(crate) fn press(&self, project: &Path, name: Option<String>) {
        if let Some(stop) = self.0.lock().remove(&(project.to_owned(), name)) {
            stop.cancel();
        }
    }
}

fn stopped() -> Failure {
    bad_request("The replay was stopped")
}
