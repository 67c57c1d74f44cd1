use async_trait::async_trait;
use porthole_protocol::{Image, bad_request};
use porthole_store::Store;
use porthole_tool::{Pictures, Result, ToolError};

/// Keeps tools' pictures as blobs.
pub struct StoredPictures(pub Store);

#[async_trait]
impl Pictures for StoredPictures {
    async fn keep(&self, bytes: Vec<u8>, media_type: &str) -> Result<Image> {
        let blob = self.0.put_blob(bytes).await.map_err(ToolError::failed)?;
        Ok(Image { blob, media_type: media_type.to_owned() })
    }
}

/// Keeps an image in a form that every provider takes.
pub async fn keep_image(store: &Store, bytes: Vec<u8>) -> crate::Result<Image> {
    let picture = porthole_decode::fit_picture(bytes).await;
    let picture =
        picture.map_err(|error| bad_request(format!("The picture cannot be used: {error}")))?;
    let blob = store.put_blob(picture.bytes).await?;
    Ok(Image { blob, media_type: picture.media_type })
}
