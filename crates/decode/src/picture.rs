use std::io::Cursor;

use image::{DynamicImage, ImageError, ImageFormat, ImageReader};
use serde::{Deserialize, Serialize};

use crate::DecodeError;
use crate::decoder::Decoder;
use crate::message::{Job, Reply};

/// Providers refuse larger images, and one refused image fails every later request of a session.
const MAX_SIDE: u32 = 2000;
const MAX_BYTES: usize = 3_500_000;
const MAX_MEGAPIXELS: u64 = 70;
const MEMORY_MB: u64 = 768;

#[derive(Serialize, Deserialize)]
pub struct Picture {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub media_type: String,
    /// Of the file, before any scaling.
    pub size: (u32, u32),
    pub is_scaled: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum PictureError {
    #[error(transparent)]
    Image(#[from] ImageError),
    #[error(
        "it has {0}×{1} pixels, and the limit is {MAX_MEGAPIXELS} megapixels. Scale it down first"
    )]
    TooLarge(u32, u32),
}

pub fn is_picture(bytes: &[u8]) -> bool {
    image::guess_format(bytes).is_ok_and(|format| format.reading_enabled())
}

/// Gives an image that every provider takes: the file itself, where it can.
pub async fn fit_picture(file: Vec<u8>) -> Result<Picture, DecodeError> {
    picture_from(Job::FitPicture(file.into())).await
}

/// Keeps its size.
pub async fn to_png(file: Vec<u8>) -> Result<Vec<u8>, DecodeError> {
    Ok(picture_from(Job::ToPng(file.into())).await?.bytes)
}

async fn picture_from(job: Job) -> Result<Picture, DecodeError> {
    let mut decoder = Decoder::start(job, MEMORY_MB).await?;
    let picture = decoder.next().await.and_then(|reply| match reply {
        Reply::Picture(picture) => Ok(picture),
        _ => Err(decoder.crashed()),
    });
    decoder.end().await;
    picture
}

/// Runs in the decoder.
pub(crate) fn fit(file: Vec<u8>) -> Result<Picture, PictureError> {
    let (image, format) = decode(&file)?;
    let size = (image.width(), image.height());
    let is_scaled = size.0.max(size.1) > MAX_SIDE;
    let picture = |bytes, format: ImageFormat| {
        Ok(Picture { bytes, media_type: format.to_mime_type().to_owned(), size, is_scaled })
    };
    // Not all providers take a GIF or a WebP.
    let is_common = matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
    if is_common && !is_scaled && file.len() <= MAX_BYTES {
        return picture(file, format);
    }
    let image = if is_scaled { image.thumbnail(MAX_SIDE, MAX_SIDE) } else { image };
    if format != ImageFormat::Jpeg {
        let bytes = encode(&image, ImageFormat::Png)?;
        if bytes.len() <= MAX_BYTES {
            return picture(bytes, ImageFormat::Png);
        }
    }
    picture(encode(&image.into_rgb8().into(), ImageFormat::Jpeg)?, ImageFormat::Jpeg)
}

/// Runs in the decoder.
pub(crate) fn convert_to_png(file: Vec<u8>) -> Result<Picture, PictureError> {
    let (image, format) = decode(&file)?;
    let bytes = if format == ImageFormat::Png { file } else { encode(&image, ImageFormat::Png)? };
    let size = (image.width(), image.height());
    Ok(Picture { bytes, media_type: "image/png".to_owned(), size, is_scaled: false })
}

/// Decodes the whole image, which shows up damage.
fn decode(file: &[u8]) -> Result<(DynamicImage, ImageFormat), PictureError> {
    let format = image::guess_format(file)?;
    let reader = || ImageReader::with_format(Cursor::new(file), format);
    let (width, height) = reader().into_dimensions()?;
    if u64::from(width) * u64::from(height) > MAX_MEGAPIXELS * 1_000_000 {
        return Err(PictureError::TooLarge(width, height));
    }
    Ok((reader().decode()?, format))
}

fn encode(image: &DynamicImage, format: ImageFormat) -> Result<Vec<u8>, ImageError> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}
