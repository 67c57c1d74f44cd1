//! What all editing tools share: the rule that a file is read before it is changed, the preview,
//! and the write.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use porthole_protocol::{Access, Effect, FileDiff, Label, View};
use porthole_text::{Document, Originals, clip, content_hash, diff, is_binary};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, ToolError};
use porthole_workspace::{FileError, FileKind, FileWrite};

use crate::masked::{new_labels, refuse_labels};

/// A larger file can be read in pages, but not edited.
pub const MAX_TEXT_BYTES: u64 = 32_000_000;

const ECHOED_LINES: usize = 40;
const ECHOED_LINE_BYTES: usize = 200;

/// A text file that the model has read, as it is now.
pub struct Original {
    pub path: PathBuf,
    pub shown: String,
    pub bytes: Vec<u8>,
    pub hash: String,
    /// Something else changed the file after the model read it.
    pub stale: bool,
    /// The secrets in the file, which the model knows by their labels.
    pub secrets: Originals,
}

impl Original {
    /// Returns `None` where there is no file.
    pub async fn find(path: &Path, cx: &PrepareContext) -> Result<Option<Self>> {
        let (path, shown) = (path.to_owned(), cx.display(path));
        let Some(stat) = cx.stat(&path).await? else { return Ok(None) };
        let seen = cx.session().seen(&path);
        match stat.kind {
            FileKind::Folder => return Err(FileError::IsFolder(shown.into()).into()),
            FileKind::Special => return Err(FileError::Special(shown.into()).into()),
            FileKind::File if stat.size > MAX_TEXT_BYTES => {
                return Err(
                    FileError::TooLarge { path: shown.into(), limit: MAX_TEXT_BYTES }.into()
                );
            }
            // An empty file has nothing to lose.
            FileKind::File if seen.is_none() && stat.size > 0 => {
                let message = format!("{shown} exists and you have not read it. Read it first.");
                return Err(ToolError::invalid(message));
            }
            FileKind::File => {}
        }
        let bytes = cx.read(&path, MAX_TEXT_BYTES).await?;
        if is_binary(&bytes) {
            return Err(ToolError::invalid(format!("{shown} is binary. Use a command on it.")));
        }
        let hash = content_hash(&bytes);
        let stale = !bytes.is_empty() && seen.as_ref() != Some(&hash);
        let secrets = cx.mask().await.originals(&String::from_utf8_lossy(&bytes));
        Ok(Some(Self { path, shown, bytes, hash, stale, secrets }))
    }

    pub async fn load(path: &Path, cx: &PrepareContext) -> Result<Self> {
        Self::find(path, cx).await?.ok_or_else(|| {
            let shown = cx.display(path);
            ToolError::invalid(format!("{shown} does not exist. Check the path, or create it."))
        })
    }

    pub fn document(&self) -> Document<'_> {
        Document::new(&self.bytes)
    }

    /// Refuses a stale file. A change that does not quote what it replaces could lose what the
    /// model has not seen.
    pub fn require_unchanged(&self) -> Result<()> {
        if self.stale {
            return Err(self.error("it has changed since you read it. Read it again first"));
        }
        Ok(())
    }

    pub fn error(&self, cause: impl Display) -> ToolError {
        ToolError::invalid(format!("{} was not changed: {cause}", self.shown))
    }
}

/// Writes that were worked out and shown, and are made all together or not at all.
#[derive(Default)]
pub struct Change {
    writes: Vec<FileWrite>,
    diffs: Vec<FileDiff>,
    effects: Vec<Effect>,
    report: Vec<String>,
    /// Labels of secrets that the writes would bring into a file.
    labels: Vec<String>,
}

impl Change {
    pub fn create(&mut self, path: PathBuf, content: Vec<u8>, cx: &PrepareContext) {
        self.labels.extend(new_labels(&content, &[]));
        self.diffs.push(diff(&cx.display(&path), None, Some(&content)));
        self.effects.push(Effect::Seen { path: path.clone(), hash: content_hash(&content) });
        let content = Some(content);
        self.writes.push(FileWrite { path, content, expected: None, moved_from: None });
    }

    pub fn update(&mut self, original: &Original, content: Vec<u8>) {
        let content = original.secrets.restore_bytes(content);
        self.labels.extend(new_labels(&content, &original.bytes));
        self.diffs.push(diff(&original.shown, Some(&original.bytes), Some(&content)));
        if original.stale {
            // The file does not count as seen, or a later overwrite would lose the other change.
            let shown = &original.shown;
            self.say(format!("{shown} was also changed by someone else since you read it."));
        } else {
            let (path, hash) = (original.path.clone(), content_hash(&content));
            self.effects.push(Effect::Seen { path, hash });
        }
        self.overwrite(original, Some(content));
    }

    pub fn delete(&mut self, original: &Original) {
        self.diffs.push(diff(&original.shown, Some(&original.bytes), None));
        self.overwrite(original, None);
    }

    pub fn rename(
        &mut self,
        original: &Original,
        to: PathBuf,
        content: Vec<u8>,
        cx: &PrepareContext,
    ) {
        self.create(to, original.secrets.restore_bytes(content), cx);
        if let Some(created) = self.writes.last_mut() {
            created.moved_from = Some(original.path.clone());
        }
        self.delete(original);
    }

    fn overwrite(&mut self, original: &Original, content: Option<Vec<u8>>) {
        let (path, expected) = (original.path.clone(), Some(original.hash.clone()));
        self.writes.push(FileWrite { path, content, expected, moved_from: None });
    }

    /// Adds a line to what the model is told afterwards.
    pub fn say(&mut self, line: impl Into<String>) {
        self.report.push(line.into());
    }

    /// Shows the model the changed lines, where it cannot be sure how they came out.
    pub fn echo(&mut self) {
        let lines = self.diffs.iter().flat_map(|diff| &diff.hunks).flat_map(|hunk| &hunk.lines);
        let numbered = lines.filter_map(|line| {
            Some(format!("{}\t{}", line.new?, clip(&line.text, ECHOED_LINE_BYTES)))
        });
        self.report.extend(numbered.take(ECHOED_LINES));
    }

    pub fn plan(mut self, label: Label) -> Plan<Self> {
        let preview = View::Diff { files: std::mem::take(&mut self.diffs) };
        let paths: Vec<PathBuf> = self.writes.iter().map(|write| write.path.clone()).collect();
        let plan = Plan::new(self, label).preview(preview);
        paths.into_iter().fold(plan, |plan, path| plan.needs(Access::Write { path }))
    }

    pub async fn apply(self, cx: &RunContext) -> Result<Output> {
        if !self.labels.is_empty() {
            refuse_labels(&self.labels, &*cx.workspace().mask().await)?;
        }
        cx.workspace().write(self.writes).await?;
        Ok(Output { effects: self.effects, ..Output::text(self.report.join("\n")) })
    }
}

pub fn editing(subject: impl Into<String>) -> Label {
    Label::new("Editing", "Edited", subject)
}
