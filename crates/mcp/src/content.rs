//! What a server sends, as what a model reads.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{Image, View};
use porthole_tool::{Output, Result, RunContext};
use serde_json::Value;

/// The image types that every provider accepts.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BYTES: usize = 3_700_000;
const MAX_IMAGES: usize = 6;

pub(crate) async fn output_of(result: &Value, cx: &RunContext) -> Result<Output> {
    let mut output = Output { failed: result["isError"] == true, ..Output::default() };
    let mut texts = Vec::new();
    for part in result["content"].as_array().into_iter().flatten() {
        let has_room = output.images.len() < MAX_IMAGES;
        match if has_room { image_of(part, cx).await? } else { None } {
            Some(image) => output.images.push(image),
            None => texts.push(text_of(part)),
        }
    }
    if texts.is_empty() {
        texts.extend(result.get("structuredContent").map(Value::to_string));
    }
    output.text = if texts.is_empty() { "It gave no text.".to_owned() } else { texts.join("\n") };
    output.view = output.images.first().cloned().map(|image| View::Image { image });
    Ok(output)
}

pub(crate) fn text_of(part: &Value) -> String {
    let part = part.get("resource").unwrap_or(part);
    let field = |name: &str| part[name].as_str();
    let is_binary = field("data").or(field("blob")).is_some();
    match (field("text"), field("uri")) {
        (Some(text), _) => text.to_owned(),
        (None, Some(uri)) if !is_binary => {
            format!("{uri}: {}", field("description").or(field("name")).unwrap_or_default())
        }
        _ => format!("[Left out: {}]", field("mimeType").unwrap_or("binary data")),
    }
}

async fn image_of(part: &Value, cx: &RunContext) -> Result<Option<Image>> {
    let media_type = part["mimeType"].as_str().filter(|name| IMAGE_TYPES.contains(name));
    let encoded = part["data"].as_str().or(part["blob"].as_str());
    let bytes = encoded.and_then(|text| BASE64_STANDARD.decode(text).ok());
    match media_type.zip(bytes.filter(|bytes| bytes.len() <= MAX_IMAGE_BYTES)) {
        Some((media_type, bytes)) => cx.ports().pictures.keep(bytes, media_type).await.map(Some),
        None => Ok(None),
    }
}
