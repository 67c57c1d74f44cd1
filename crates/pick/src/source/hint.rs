//! What the page says about where an element was written, followed to the project's files.

use std::sync::Arc;

use porthole_cdp::Element;
use serde::Deserialize;

use super::SourceResolver;
use crate::index::{Document, is_library};
use crate::scripts::FRAMEWORKS;
use crate::search::Caller;

const MAX_HINTS: usize = 30;
const MAX_FRAMES: usize = 60;
const MAX_CALLERS: usize = 8;
const MAX_NAME: usize = 80;

#[derive(Deserialize)]
struct ReportedHint {
    origin: Option<Origin>,
    name: String,
    #[serde(default)]
    doubtful: bool,
}

/// Lines and columns count from 1.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Origin {
    Script { url: String, line: u32, column: u32 },
    File { path: String, line: Option<u32>, column: Option<u32> },
    Library,
}

/// Where a framework says that a tag is written.
pub struct Hint {
    /// The name of the tag, or of the component.
    pub name: String,
    pub lead: Lead,
    /// The position may be that of an element which stood in the same place before.
    pub is_doubtful: bool,
}

pub enum Lead {
    /// One of these files. Several apps of a repository can have a file of one name.
    Files(Vec<Arc<Document>>, Option<Position>),
    Library,
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub column: Option<u32>,
    /// The line is known to be the same in the file as in the code that the page runs.
    pub is_verified: bool,
}

impl SourceResolver {
    /// A hint for the element, and then one for the call site of each component around it.
    pub(super) async fn hints(&self, element: &Element) -> Vec<Hint> {
        let report = async {
            let element = element.in_main_world().await?;
            FRAMEWORKS.call::<Vec<ReportedHint>>(&element, "report", &[]).await
        };
        let reported = report.await.unwrap_or_else(|error| {
            tracing::debug!(%error, "the page's framework gave no usable report");
            Vec::new()
        });
        let mut hints = Vec::new();
        for ReportedHint { origin, name, doubtful } in reported.into_iter().take(MAX_HINTS) {
            let is_plain = |c: &char| c.is_alphanumeric() || "_$.-()".contains(*c);
            let name = name.chars().filter(is_plain).take(MAX_NAME).collect();
            let lead = match origin {
                Some(origin) => self.lead(origin).await.unwrap_or(Lead::Unknown),
                None => Lead::Unknown,
            };
            hints.push(Hint { name, lead, is_doubtful: doubtful });
        }
        hints
    }

    async fn lead(&self, origin: Origin) -> Option<Lead> {
        match origin {
            Origin::Library => Some(Lead::Library),
            Origin::Script { url: name, .. } | Origin::File { path: name, .. }
                if is_library(&name) =>
            {
                Some(Lead::Library)
            }
            Origin::Script { url, line, column } => {
                let original = self.resources.original(&url, line, column).await?;
                if is_library(&original.name) {
                    return Some(Lead::Library);
                }
                let (document, line) = self.document_of(&original).await?;
                let column = Some(original.column);
                let position = line.map(|line| Position { line, column, is_verified: true });
                Some(Lead::Files(vec![document], position))
            }
            Origin::File { path, line, column } => {
                let documents = self.project.documents_named(&path).await;
                let position = line.map(|line| Position { line, column, is_verified: false });
                (!documents.is_empty()).then_some(Lead::Files(documents, position))
            }
        }
    }

    /// The project's lines in the stack that Chromium kept when a script made the element.
    pub(super) async fn callers(&self, element: &Element) -> Vec<Caller> {
        let stack = self.inspector.creation_stack(element).await.unwrap_or_default();
        let mut callers = Vec::new();
        for call in stack.iter().filter(|call| !is_library(&call.url)).take(MAX_FRAMES) {
            let from_one = |index: i64| u32::try_from(index + 1).unwrap_or(0);
            let (line, column) =
                (call.line_number.map_or(0, from_one), from_one(call.column_number));
            if callers.len() < MAX_CALLERS
                && let Some(original) = self.resources.original(&call.url, line, column).await
                && let Some((document, line)) = self.document_of(&original).await
                && !document.is_secondary
            {
                callers.push(Caller { document, line });
            }
        }
        callers
    }
}
