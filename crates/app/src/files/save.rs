//! Writes the user's text in the file's own encoding, and only over the version that they saw.

use porthole_protocol::request::SaveFile;
use porthole_protocol::{Handle, SaveOutcome, TextFormat, bad_request};
use porthole_text::{Document, Splice, content_hash, diff, is_binary, merge, sample_of};
use porthole_workspace::{FileError, FileWrite};

use super::{Checkout, MAX_FILE_BYTES, file_failure};
use crate::{App, Result};

impl Handle<App> for SaveFile {
    async fn handle(self, app: &App) -> Result<SaveOutcome> {
        if self.text.len() as u64 > MAX_FILE_BYTES {
            let megabytes = MAX_FILE_BYTES >> 20;
            return Err(bad_request(format!("The text is over {megabytes} MB. Use your editor")));
        }
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        let checkout = checkout.require(&self.copy)?;
        let file = checkout.resolve(&self.path).await?;
        let path = checkout.display(&file);
        let on_disk = match checkout.workspace.read(&file, MAX_FILE_BYTES).await {
            Err(FileError::NotFound(_)) => None,
            other => Some(other.map_err(file_failure)?),
        };
        let bytes = encode(&self.text, on_disk.as_deref(), self.format.unwrap_or_default())?;
        let (version, saved_version) = (on_disk.as_deref().map(content_hash), content_hash(&bytes));
        if version.as_ref() == Some(&saved_version) {
            return Ok(SaveOutcome::Saved { version: saved_version });
        }
        if version != self.version {
            let diff = diff(&path, on_disk.as_deref(), Some(&bytes));
            let sides = self.base.zip(on_disk);
            let merged = sides.and_then(|(base, on_disk)| merged(&base, &self.text, &on_disk));
            return Ok(SaveOutcome::Conflict { version, diff, merged });
        }

        let write =
            FileWrite { path: file, content: Some(bytes), expected: version, moved_from: None };
        checkout.workspace.write(vec![write]).await.map_err(|error| match error {
            FileError::Changed(_) => {
                bad_request(format!("{path} changed on disk just now. Save again to see how"))
            }
            error => file_failure(error),
        })?;
        if let Some(card) = &checkout.card
            && !path.starts_with('/')
            && let Err(failure) = Box::pin(app.cards.note_user_edit(card, path)).await
        {
            tracing::warn!(card = card.number, "its evidence was not checked: {failure}");
        }
        Ok(SaveOutcome::Saved { version: saved_version })
    }
}

fn merged(base: &str, edited: &str, on_disk: &[u8]) -> Option<String> {
    let on_disk = Document::new(on_disk);
    String::from_utf8(merge(base.as_bytes(), edited.as_bytes(), on_disk.text().as_bytes())?).ok()
}

fn encode(text: &str, on_disk: Option<&[u8]>, format: TextFormat) -> Result<Vec<u8>> {
    let sample = sample_of(format);
    let bytes = on_disk.unwrap_or(&sample);
    let document = Document::new(bytes);
    if is_binary(bytes) || document.is_malformed() {
        return Err(bad_request(
            "The file on disk is not UTF-8 or UTF-16 text, so saving could damage it. Use your editor",
        ));
    }
    let whole = Splice { range: 0..document.text().len(), text: text.to_owned() };
    document.splice(vec![whole]).map_err(bad_request)
}
