use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::request::{Doctor, GetAppInfo, GetBlob, PutImage};
use porthole_protocol::{AppInfo, Check, Handle, Image, bad_request};
use porthole_session::keep_image;
use porthole_workspace::real_path;

use crate::{App, Result};

impl Handle<App> for GetAppInfo {
    async fn handle(self, app: &App) -> Result<AppInfo> {
        Ok(AppInfo {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            start_project: app.start_project.as_deref().map(real_path),
            config_file: app.projects.folders.dirs.config_file.clone(),
            data_folder: app.projects.folders.dirs.data.clone(),
            tray: app.projects.settings(None).await.is_ok_and(|settings| settings.config.tray),
        })
    }
}

impl Handle<App> for Doctor {
    async fn handle(self, app: &App) -> Result<Vec<Check>> {
        Ok(app.doctor(self.project.as_deref()).await)
    }
}

impl Handle<App> for PutImage {
    async fn handle(self, app: &App) -> Result<Image> {
        let decoded = BASE64_STANDARD.decode(self.base64);
        let bytes = decoded.map_err(|error| bad_request(format!("That is not base64: {error}")))?;
        keep_image(&app.store, bytes).await
    }
}

impl Handle<App> for GetBlob {
    async fn handle(self, app: &App) -> Result<String> {
        Ok(BASE64_STANDARD.encode(app.store.blob(&self.blob).await?))
    }
}
