//! Decides where the agent may go, and what it may read.

use std::path::Path;
use std::sync::Arc;

use porthole_protocol::Access;
use porthole_tool::{DenyRules, PermissionCheck, ProjectFiles, RunContext};
use tokio::sync::Mutex;

use crate::{BrowserError, Result, address};

const UNANSWERED: &str = "The call ended before the user had answered. Try again to ask anew.";

/// One call's permission check, and its answers so far. Nobody is asked the same thing twice.
pub(crate) struct AccessGuard {
    permissions: Arc<dyn PermissionCheck>,
    project: ProjectFiles,
    verdicts: Mutex<Vec<(Access, Result<(), String>)>>,
}

impl AccessGuard {
    pub fn new(cx: &RunContext, granted: Vec<Access>) -> Self {
        let verdicts = granted.into_iter().map(|access| (access, Ok(()))).collect();
        let (permissions, project) =
            (cx.ports().permissions.clone(), cx.workspace().project_files());
        Self { permissions, project, verdicts: Mutex::new(verdicts) }
    }

    pub fn with(permissions: Arc<dyn PermissionCheck>, project: ProjectFiles) -> Self {
        Self { permissions, project, verdicts: Mutex::default() }
    }

    pub fn deny_rules(&self) -> DenyRules {
        self.permissions.deny_rules()
    }

    pub async fn permit(&self, url: &str) -> Result<()> {
        for access in address::accesses(url)? {
            if let Access::Read { path, .. } = &access {
                if let Some(location) = self.project.location() {
                    return Err(BrowserError::Forbidden(format!(
                        "The files are on {location}, and the browser is not. Serve them from a job"
                    )));
                }
                self.refuse_hidden(path).await?;
            }
            self.verdict(access).await.map_err(BrowserError::Forbidden)?;
        }
        Ok(())
    }

    /// Chromium reads files by itself, so the workspace cannot keep Porthole's own secrets from it.
    pub async fn refuse_hidden(&self, path: &Path) -> Result<()> {
        let checked = self.project.check_not_hidden(path).await;
        checked.map_err(|hidden| BrowserError::Forbidden(hidden.to_string()))
    }

    async fn verdict(&self, access: Access) -> Result<(), String> {
        let mut verdicts = self.verdicts.lock().await;
        if let Some((_, verdict)) = verdicts.iter().find(|(checked, _)| *checked == access) {
            return verdict.clone();
        }
        let verdict = self.permissions.require(access.clone()).await.map_err(|no| match no {
            // A page's request can outlast the call that led to it, and the question goes with the call.
            porthole_tool::ToolError::Cancelled => UNANSWERED.to_owned(),
            no => no.to_string(),
        });
        verdicts.push((access, verdict.clone()));
        verdict
    }
}
