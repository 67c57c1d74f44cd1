//! Changes to a project's agents, skills, loops and config, by the person or by a tool.

use std::path::Path;

use porthole_config::{ConfigChangeError, Manager, Proposal};
use porthole_project::LoadedProject;
use porthole_protocol::request::{ChangeConfig, ListConfigEntries};
use porthole_protocol::{
    ConfigChange, ConfigEntry, ErrorCode, FileDiff, Handle, Trust, bad_request, failure,
};
use porthole_workspace::{FileWrite, blocking, display_path};

use crate::{Result, SettingsEditor};

impl Handle<SettingsEditor> for ListConfigEntries {
    async fn handle(self, editor: &SettingsEditor) -> Result<Vec<ConfigEntry>> {
        let project = editor.projects.load(&self.project).await?;
        editor.manage(&project, move |manager| manager.entries(self.kind)).await
    }
}

impl Handle<SettingsEditor> for ChangeConfig {
    async fn handle(self, editor: &SettingsEditor) -> Result<FileDiff> {
        let project = editor.projects.load(&self.project).await?;
        let proposal = editor.propose(&project, self.change).await?;
        let diff = diff_of(&project.root, &proposal);
        editor.apply(&project, proposal).await?;
        Ok(diff)
    }
}

impl SettingsEditor {
    pub(crate) async fn manage<T: Send + 'static>(
        &self,
        project: &LoadedProject,
        work: impl FnOnce(Manager<'_>) -> std::result::Result<T, ConfigChangeError> + Send + 'static,
    ) -> Result<T> {
        let (dirs, LoadedProject { root, settings, .. }) =
            (self.projects.folders.dirs.clone(), project.clone());
        let work = move || work(Manager { dirs: &dirs, root: &root, settings: &settings });
        blocking(work).await.map_err(bad_request)
    }

    pub(crate) async fn propose(
        &self,
        project: &LoadedProject,
        change: ConfigChange,
    ) -> Result<Proposal> {
        let proposal = self.manage(project, move |manager| manager.propose(&change)).await?;
        let path = project.local.resolve(&proposal.path).await;
        Ok(Proposal { path: path.map_err(failure(ErrorCode::Files))?, ..proposal })
    }

    /// The person has agreed to this change, so a project that was trusted stays so with it. Gives
    /// false where some of the project's settings wait for trust all the same.
    pub(crate) async fn apply(&self, project: &LoadedProject, proposal: Proposal) -> Result<bool> {
        let Proposal { path, before, after, mut needs_trust } = proposal;
        let expected = before.map(|bytes| porthole_text::content_hash(&bytes));
        let write = FileWrite { path, content: after.map(Vec::from), expected, moved_from: None };
        project.local.write(vec![write]).await.map_err(failure(ErrorCode::Files))?;

        let now = self.projects.load(&project.root).await?.settings.trust;
        let Trust::Untrusted { mut settings, fingerprint } = now else { return Ok(true) };
        settings.sort();
        needs_trust.sort();
        let was_trusted = !matches!(project.settings.trust, Trust::Untrusted { .. });
        let is_agreed = was_trusted && settings == needs_trust;
        if is_agreed {
            self.projects.store.set_trust(&project.root, Some(&fingerprint)).await?;
        }
        Ok(is_agreed)
    }
}

pub(crate) fn diff_of(root: &Path, Proposal { path, before, after, .. }: &Proposal) -> FileDiff {
    let after = after.as_deref().map(str::as_bytes);
    porthole_text::diff(&display_path(root, path), before.as_deref(), after)
}
