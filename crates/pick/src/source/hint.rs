//! What a framework says about where something was written, and how far the file confirms it.

use porthole_protocol::SourcePlace;
use serde::Deserialize;

use super::SourceResolver;
use super::markup::{Tag, tags};
use super::project::{SourceFile, is_library, only};
use super::signature::Signature;
use super::template::line_in_template;

#[derive(Deserialize)]
pub struct FrameworkReport {
    pub element: SourceHint,
    /// A hint for each component about where it is used, the innermost first.
    pub components: Vec<SourceHint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceHint {
    origin: Option<Origin>,
    pub signature: Signature,
    #[serde(default)]
    ancestors: Vec<Signature>,
    /// The origin may be that of an element which stood in the same place before.
    #[serde(default)]
    doubtful: bool,
    first_child: Option<Origin>,
}

/// Lines and columns count from 1.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Origin {
    Script { url: String, line: u32, column: u32 },
    File { path: String, line: Option<u32>, column: Option<u32> },
    Library,
}

pub enum Resolution {
    Project(SourcePlace),
    Library,
    Unknown,
}

impl Resolution {
    pub fn place(self) -> Option<SourcePlace> {
        match self {
            Self::Project(place) => Some(place),
            Self::Library | Self::Unknown => None,
        }
    }
}

impl SourceHint {
    pub async fn check(&self, resolver: &SourceResolver) -> Resolution {
        let resolution = match &self.origin {
            Some(Origin::Script { url: name, .. } | Origin::File { path: name, .. })
                if is_library(name) =>
            {
                Some(Resolution::Library)
            }
            Some(Origin::Script { url, line, column }) => {
                self.check_script(resolver, url, *line, *column).await
            }
            Some(Origin::File { path, line, column }) => {
                self.check_file(resolver, path, *line, *column).await.map(Resolution::Project)
            }
            Some(Origin::Library) => Some(Resolution::Library),
            None => None,
        };
        resolution.unwrap_or(Resolution::Unknown)
    }

    async fn check_script(
        &self,
        resolver: &SourceResolver,
        url: &str,
        line: u32,
        column: u32,
    ) -> Option<Resolution> {
        let original = resolver.resources.original(url, line, column).await?;
        if is_library(&original.name) {
            return Some(Resolution::Library);
        }
        let (file, hinted) = resolver.follow(&original).await?;
        let tags = tags(&file.text);
        let is_on_markup = hinted.is_some_and(|line| {
            let text = file.text.lines().nth(line as usize - 1).unwrap_or_default();
            text.contains('<') || text.contains("createElement")
        });
        let line = if is_on_markup && !self.doubtful {
            hinted
        } else {
            let child = self.first_child_line(resolver, &file).await;
            self.only_fitting_line(&tags).or_else(|| self.line_above(&tags, child?, hinted))
        };
        Some(Resolution::Project(file.place(line)))
    }

    /// Nothing says which version of the file is meant, so the tag has to be right where the hint
    /// says.
    async fn check_file(
        &self,
        resolver: &SourceResolver,
        path: &str,
        line: Option<u32>,
        column: Option<u32>,
    ) -> Option<SourcePlace> {
        let files = resolver.project.candidates(path).await;
        let is_hinted = |tag: &Tag| {
            Some(tag.line) == line
                && column.is_none_or(|c| c == tag.column)
                && self.signature.fits(tag)
        };
        let confirming = files.iter().filter(|file| tags(&file.text).iter().any(is_hinted));
        if let Some(file) = only(confirming) {
            return Some(file.place(line));
        }
        let file = only(files)?;
        if file.has_extension(&["vue"]) {
            return Some(file.place(line_in_template(
                &file.text,
                &self.signature,
                &self.ancestors,
            )));
        }
        Some(file.place(self.only_fitting_line(&tags(&file.text))))
    }

    fn only_fitting_line(&self, tags: &[Tag]) -> Option<u32> {
        only(tags.iter().filter(|tag| self.signature.fits(tag))).map(|tag| tag.line)
    }

    async fn first_child_line(&self, resolver: &SourceResolver, file: &SourceFile) -> Option<u32> {
        let Some(Origin::Script { url, line, column }) = &self.first_child else { return None };
        let original = resolver.resources.original(url, *line, *column).await?;
        let (childs_file, line) = resolver.follow(&original).await?;
        line.filter(|_| childs_file.path == file.path)
    }

    /// The last tag that fits before its first child's, if the two touch or the hint agrees.
    fn line_above(&self, tags: &[Tag], child_line: u32, hinted: Option<u32>) -> Option<u32> {
        let index =
            tags.iter().rposition(|tag| tag.line < child_line && self.signature.fits(tag))?;
        let may_share_a_line = tags.iter().any(|tag| {
            tag.line == child_line && self.signature.fits(tag) && Some(tags[index].line) != hinted
        });
        let touches = tags.get(index + 1).is_some_and(|next| next.line == child_line);
        let line = tags[index].line;
        (Some(line) == hinted || (touches && !may_share_a_line)).then_some(line)
    }
}
