//! The files that a proof uploads. They lie in the project, so that it replays on any machine.

use std::collections::HashMap;
use std::path::Path;

use porthole_project::LoadedProject;
use porthole_protocol::{Access, ErrorCode, Failure, Proof, failure};
use porthole_tool::{DenyRules, ProjectFiles};
use porthole_workspace::FileWrite;

use crate::Result;

const MAX_UPLOAD: u64 = 20_000_000;

fn paths(proof: &Proof) -> impl Iterator<Item = &String> {
    proof.steps.iter().flat_map(|step| step.files.iter().flatten())
}

fn refusal(path: &str) -> Failure {
    let message = format!(
        "{path} cannot be uploaded. It has to be a file of the project that may be read, with at \
         most 20 MB."
    );
    Failure::new(ErrorCode::Files, message)
}

/// A worktree lacks a file that is not committed yet, so the project's own folder comes first.
pub(super) async fn read_uploads(
    project: &LoadedProject,
    proof: &Proof,
    deny_rules: &DenyRules,
) -> Result<HashMap<String, Vec<u8>>> {
    let mut uploads = HashMap::new();
    for path in paths(proof) {
        let mut content = None;
        for workspace in [&project.primary, &project.workspace] {
            let files = ProjectFiles::new(workspace.clone());
            let Some(real) = files.resolve(&workspace.root().join(path)).await else { continue };
            if deny_rules(&Access::Read { key: "read", path: real.clone() }).is_some() {
                return Err(refusal(path));
            }
            if content.is_none() {
                content = files.read(&real, MAX_UPLOAD).await;
            }
        }
        uploads.insert(path.clone(), content.ok_or_else(|| refusal(path))?);
    }
    Ok(uploads)
}

/// Copies the files that were uploaded during a recording into the project.
pub(super) async fn keep_uploads(project: &LoadedProject, proof: &Proof) -> Result<()> {
    let workspace = &project.workspace;
    for path in paths(proof) {
        let Some(source) = project.projects.browser.recorded_upload(path) else { continue };
        let target = workspace.resolve(&workspace.root().join(path)).await;
        let target = target.map_err(failure(ErrorCode::Files))?;
        if workspace.read(&target, MAX_UPLOAD).await.is_ok() {
            continue;
        }
        let content = Some(read_source(&source).await.ok_or_else(|| refusal(path))?);
        let write = FileWrite { path: target, content, expected: None, moved_from: None };
        workspace.write(vec![write]).await.map_err(failure(ErrorCode::Files))?;
    }
    Ok(())
}

async fn read_source(source: &Path) -> Option<Vec<u8>> {
    tokio::fs::metadata(source).await.ok().filter(|it| it.len() <= MAX_UPLOAD)?;
    tokio::fs::read(source).await.ok()
}
