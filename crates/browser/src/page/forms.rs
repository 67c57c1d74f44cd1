//! Filling fields, choosing options and giving files.

use std::path::PathBuf;

use porthole_cdp::Element;
use porthole_cdp::domains::dom::SetFileInputFilesParams;
use serde::Deserialize;
use serde_json::json;

use super::{Page, keys};
use crate::state::Chooser;
use crate::{BrowserError, Result};

/// The most presses of an arrow key that a slider gets.
const MAX_SLIDER_STEPS: usize = 1000;

/// What `fieldKind` in `forms.js` gives.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FieldKind {
    Text,
    /// A text field that offers a list.
    Search,
    /// A list that the page draws itself, and that takes no text.
    List,
    Select,
    Toggle,
    Other,
}

/// What `readyToFill` in `forms.js` and `findOptions` in `options.js` give.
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

/// The field that an element is, labels, or alone holds. Any other element stands for itself.
pub(crate) async fn field_of(element: &Element) -> Result<Element> {
    let field = element.find("function () { return porthole.fieldOf(this) }", &[]).await?;
    field.ok_or(BrowserError::Gone)
}

pub(crate) async fn kind_of(field: &Element) -> Result<FieldKind> {
    Ok(field.run("fieldKind", &[]).await?)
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
    /// Replaces a field's value, in the way that suits the field.
    pub async fn fill(&self, element: &Element, value: &str) -> Result<()> {
        let field = &field_of(element).await?;
        match prepare(field, "readyToFill", value).await?.next.as_str() {
            "text" => {
                self.type_text(value).await?;
                let arguments = [json!(value)];
                if self.unless_leaving(field.run("wantsKeys", &arguments)).await == Some(true) {
                    self.fill_by_keys(field, value).await?;
                }
                Ok(())
            }
            "keys" => self.type_into_boxes(field, value).await,
            "paste" => self.paste_over(field, value).await,
            "slide" => self.slide(field, value).await,
            "select" => self.select(field, value).await,
            _ => Ok(()),
        }
    }

    /// Replaces a field's text key by key.
    pub async fn fill_by_keys(&self, field: &Element, value: &str) -> Result<()> {
        match prepare(field, "readyToFill", value).await?.next.as_str() {
            "done" => return Ok(()),
            "slide" => return self.slide(field, value).await,
            "paste" => self.select_all().await?,
            _ => {}
        }
        // A mask has to see its old text go.
        if field.run("holdsText", &[]).await? {
            self.press(keys::plain("Backspace")).await?;
            self.wait_for_frame().await;
        }
        self.type_into_boxes(field, value).await
    }

    /// Types on where the page moves the focus, as in a code with a box for each digit.
    async fn type_into_boxes(&self, field: &Element, value: &str) -> Result<()> {
        for character in value.replace("\r\n", "\n").chars() {
            if self.unless_leaving(field.run::<()>("followFocus", &[])).await.is_none() {
                return Err(BrowserError::Ineffective(
                    "The page went elsewhere before all of the text was typed.".to_owned(),
                ));
            }
            self.type_keys(&character.to_string()).await?;
        }
        Ok(())
    }

    /// An editor keeps its own selection, which only its own shortcut stretches over all its text.
    async fn paste_over(&self, editor: &Element, value: &str) -> Result<()> {
        self.select_all().await?;
        self.wait_for_frame().await;
        if value.is_empty() || !editor.run::<bool>("offerPaste", &[json!(value)]).await? {
            self.type_text(value).await?;
        }
        Ok(())
    }

    /// Presses an arrow key for as long as that brings a slider nearer to the value.
    async fn slide(&self, slider: &Element, value: &str) -> Result<()> {
        let arguments = [json!(value)];
        let mut distance: f64 = slider.run("distanceTo", &arguments).await?;
        for _ in 0..MAX_SLIDER_STEPS {
            if distance == 0.0 {
                break;
            }
            let key = if distance > 0.0 { "ArrowUp" } else { "ArrowDown" };
            self.press(keys::plain(key)).await?;
            self.wait_for_frame().await;
            let left: f64 = slider.run("distanceTo", &arguments).await?;
            if left.abs() >= distance.abs() {
                break;
            }
            distance = left;
        }
        Ok(())
    }

    /// Selects an option by its label or value.
    pub async fn select(&self, element: &Element, value: &str) -> Result<()> {
        let select = &field_of(element).await?;
        self.choose(select, &prepare(select, "findOptions", value).await?.indexes).await
    }

    async fn choose(&self, select: &Element, indexes: &[u32]) -> Result<()> {
        let arguments = [json!(indexes)];
        // On macOS an arrow key opens the list, where elsewhere it chooses.
        if !cfg!(target_os = "macos")
            && let Some(first) = indexes.first()
            && select.run("readyToChoose", &[json!(first)]).await?
        {
            self.press(keys::plain("ArrowDown")).await?;
            // The page may have kept the key from the list.
            self.unless_leaving(select.run::<()>("choose", &arguments)).await;
            return Ok(());
        }
        Ok(select.run("choose", &arguments).await?)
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
