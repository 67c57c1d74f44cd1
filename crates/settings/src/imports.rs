use porthole_config::imports::{self, OtherAgent};
use porthole_protocol::request::{ListImports, SetImport};
use porthole_protocol::{ErrorCode, Handle, Import, bad_request, failure};

use crate::{Result, SettingsEditor};

impl Handle<SettingsEditor> for ListImports {
    async fn handle(self, editor: &SettingsEditor) -> Result<Vec<Import>> {
        let dirs = editor.projects.folders.dirs.clone();
        let listing = tokio::task::spawn_blocking(move || imports::list(&dirs));
        listing.await.map_err(failure(ErrorCode::Internal))?.map_err(failure(ErrorCode::Config))
    }
}

impl Handle<SettingsEditor> for SetImport {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        let ids = OtherAgent::ALL.map(OtherAgent::id);
        if !ids.contains(&self.id.as_str()) {
            return Err(bad_request(format!("Choose one of {}", ids.join(", "))));
        }
        editor.set_config(&["import", &self.id], self.is_used.into())
    }
}
