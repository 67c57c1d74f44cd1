//! One picture of all monitors, from the Screenshot portal.

use ashpd::desktop::screenshot::Screenshot;
use image::RgbaImage;
use url::Url;

use super::portal;
use crate::error::Portal;
use crate::{DesktopError, Result, catch_blocking};

pub async fn screenshot() -> Result<RgbaImage> {
    // The portal saves a file among the user's pictures. The task removes it after a stop too.
    let png = tokio::spawn(fetch()).await.map_err(failed)??;
    catch_blocking(move || Ok(image::load_from_memory(&png).map_err(failed)?.into_rgba8())).await
}

async fn fetch() -> Result<Vec<u8>> {
    // A connection that names no app counts as the program that started Porthole. GNOME asks only
    // for the app that has the focus, which may be a terminal.
    let request = async {
        let request = Screenshot::request().connection(Some(portal::connect().await?));
        request.interactive(false).send().await?.response()
    };
    let saved = Portal::Screenshot.ask(request).await?;
    let uri = saved.uri().as_str();
    let file = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok());
    let file = file.ok_or_else(|| failed(format!("{uri} is not a file")))?;
    let png = tokio::fs::read(&file).await.map_err(failed)?;
    if let Err(error) = tokio::fs::remove_file(&file).await {
        tracing::warn!(%error, "a screenshot stays at {}", file.display());
    }
    Ok(png)
}

fn failed(cause: impl ToString) -> DesktopError {
    DesktopError::PortalFailed(Portal::Screenshot, cause.to_string())
}
