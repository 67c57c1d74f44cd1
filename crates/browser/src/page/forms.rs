//! Filling fields, choosing options and giving files.

use std::path::PathBuf;

use porthole_cdp::Element;
use porthole_cdp::domains::dom::SetFileInputFilesParams;
use serde::Deserialize;
use serde_json::json;

use super::{Page, keys};
use crate::state::Chooser;
use crate::{BrowserError, Result};

/// What `readyToFill` and `findOptions` in `forms.js` give.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PreparedField {
    problem: Option<String>,
    next: String,
    indexes: Vec<u32>,
}

/// Names an element, as in `button "Save"`.
pub(crate) async fn describe(element: &Element) -> Result<String> {
    Ok(element.run("describe", &[]).await?)
}

pub(crate) async fn file_input_of(element: &Element) -> Result<Option<Element>> {
    Ok(element.find("function () { return porthole.fileInputOf(this) }", &[]).await?)
}

pub(crate) async fn set_files(input: &Element, files: &[PathBuf]) -> Result<()> {
    let takes_many: bool = input.call("function () { return !!this.multiple }", &[]).await?;
    if files.len() > 1 && !takes_many {
        return Err(BrowserError::invalid("That field takes only one file. Give one."));
    }
    let files = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
    let command = SetFileInputFilesParams {
        object_id: Some(input.object.clone()),
        ..SetFileInputFilesParams::new(files)
    };
    Ok(input.frame.session.execute(command).await?)
}

async fn prepare(field: &Element, function: &str, value: &str) -> Result<PreparedField> {
    let prepared: PreparedField = field.run(function, &[json!(value)]).await?;
    match &prepared.problem {
        Some(problem) => {
            Err(BrowserError::invalid(format!("{} {problem}.", describe(field).await?)))
        }
        None => Ok(prepared),
    }
}

impl Page {
    pub async fn fill(&self, field: &Element, value: &str) -> Result<()> {
        match prepare(field, "readyToFill", value).await?.next.as_str() {
            "type" => self.type_text(value).await,
            "select" => self.select(field, value).await,
            _ => Ok(()),
        }
    }

    /// Selects an option by its label or value.
    pub async fn select(&self, select: &Element, value: &str) -> Result<()> {
        self.choose(select, &prepare(select, "findOptions", value).await?.indexes).await
    }

    async fn choose(&self, select: &Element, indexes: &[u32]) -> Result<()> {
        // On macOS an arrow key opens the list, where elsewhere it chooses.
        if !cfg!(target_os = "macos")
            && let Some(first) = indexes.first()
            && select.run("readyToChoose", &[json!(first)]).await?
        {
            return self.press(keys::plain("ArrowDown")).await;
        }
        Ok(select.run("choose", &[json!(indexes)]).await?)
    }

    /// Chooses from the list that is open, or dismisses it.
    pub async fn answer_select(&self, index: Option<u32>) -> Result<()> {
        let (Some(Chooser::Select { frame, .. }), Some(index)) = (self.take_chooser(), index)
        else {
            return Ok(());
        };
        let frame = self.frames.get(&frame).ok_or(BrowserError::Gone)?;
        let select = frame.find("porthole.openSelect()").await?.ok_or(BrowserError::Gone)?;
        self.choose(&select, &[index]).await
    }

    /// The input whose file chooser is open. This closes the chooser.
    pub async fn take_file_input(&self) -> Result<Element> {
        let Some(Chooser::Files { frame, backend_node, .. }) = self.take_chooser() else {
            return Err(BrowserError::invalid(
                "No file chooser is open. Name a file field, or the button that opens one.",
            ));
        };
        Ok(self.frames.get(&frame).ok_or(BrowserError::Gone)?.element(backend_node).await?)
    }

    pub fn take_chooser(&self) -> Option<Chooser> {
        self.take(|tab, _| tab.chooser.take())
    }

    /// The text that is selected in the focused frame. A cut also deletes it.
    pub async fn copy(&self, cut: bool) -> Result<String> {
        for frame in self.frames() {
            let selected: String =
                frame.evaluate("porthole.selectedText()").await.unwrap_or_default();
            if !selected.is_empty() {
                if cut {
                    self.press(keys::plain("Delete")).await?;
                }
                return Ok(selected);
            }
        }
        Ok(String::new())
    }
}
