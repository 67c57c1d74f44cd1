//! The other agents that can be chosen as a model, and their adapters.

use porthole_acp::Guests;
use porthole_models::secret_variables;
use porthole_protocol::request::{InstallAdapter, ListMissingAdapters};
use porthole_protocol::{Handle, MissingAdapter, ModelRef};

use crate::{Result, SettingsEditor};

impl SettingsEditor {
    pub(crate) fn guests(&self) -> Guests {
        Guests::new(&self.projects.folders.dirs.data)
    }
}

impl Handle<SettingsEditor> for ListMissingAdapters {
    async fn handle(self, editor: &SettingsEditor) -> Result<Vec<MissingAdapter>> {
        Ok(editor.guests().missing_adapters())
    }
}

impl Handle<SettingsEditor> for InstallAdapter {
    async fn handle(self, editor: &SettingsEditor) -> Result<ModelRef> {
        let secrets = secret_variables(&editor.projects.settings(None).await?);
        editor.guests().install(&self.name, &secrets).await
    }
}
