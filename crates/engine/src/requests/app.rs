use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::request::{Doctor, GetAppInfo, GetBlob, PutImage};
use porthole_protocol::{AppInfo, Check, Image};

use super::bad_request;
use crate::{Engine, Handle, Result};

impl Handle for GetAppInfo {
    async fn handle(self, engine: &Engine) -> Result<AppInfo> {
        Ok(AppInfo {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            start_project: engine.options.start_project.as_deref().map(crate::folders::resolved),
            config_file: engine.folders.dirs.config_file.clone(),
            data_folder: engine.folders.dirs.data.clone(),
            tray: engine.settings(None).await.is_ok_and(|settings| settings.config.tray),
        })
    }
}

impl Handle for Doctor {
    async fn handle(self, engine: &Engine) -> Result<Vec<Check>> {
        Ok(engine.doctor(self.project.as_deref()).await)
    }
}

impl Handle for PutImage {
    async fn handle(self, engine: &Engine) -> Result<Image> {
        let decoded = BASE64_STANDARD.decode(self.base64);
        let bytes = decoded.map_err(|error| bad_request(format!("That is not base64: {error}")))?;
        engine.keep_image(bytes).await
    }
}

impl Handle for GetBlob {
    async fn handle(self, engine: &Engine) -> Result<String> {
        Ok(BASE64_STANDARD.encode(engine.store.blob(&self.blob).await?))
    }
}
