//! A whole script's map to the project's lines, in both directions, for a debugger.

use std::collections::HashMap;
use std::path::Path;

use url::Url;

use super::SourceResolver;
use super::project::{SourceFile, only};
use super::resources::{LoadedMap, page_name};
use crate::index::is_library;

/// Following a line through an edit takes a pass over the file.
const MAX_FOLLOWED_LINES: usize = 3000;

/// A script that a page has run.
pub struct PageScript<'a> {
    pub url: &'a str,
    /// Empty where the script has no map.
    pub map_url: &'a str,
    /// Where the script begins in its resource, which for an inline script is the HTML.
    pub start: ScriptPosition,
    /// The length in UTF-16 units.
    pub length: u64,
    /// None once the script's document has gone.
    pub text: Option<&'a str>,
}

/// A place in the resource that holds a script, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScriptPosition {
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub struct ScriptMap {
    files: Vec<SourceFile>,
    /// Sorted by position. A segment ends where the next begins, or with its line.
    segments: Vec<Segment>,
}

struct Segment {
    start: ScriptPosition,
    /// An index into `files`, and a line from 1. None for code that is not the project's.
    origin: Option<(usize, u32)>,
}

/// A line of the project.
#[derive(Clone, Copy)]
pub struct SourceLine<'a> {
    pub path: &'a str,
    /// From 1.
    pub number: u32,
    file: &'a str,
}

impl<'a> SourceLine<'a> {
    pub fn above(&self) -> Option<&'a str> {
        self.file.lines().nth(self.number.checked_sub(2)? as usize).map(str::trim)
    }

    /// This line's text, and that of the lines after it.
    pub fn onwards(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.file.lines().skip(self.number.saturating_sub(1) as usize).map(str::trim)
    }
}

impl ScriptMap {
    pub fn line_at(&self, at: ScriptPosition) -> Option<SourceLine<'_>> {
        let index = self.segments.partition_point(|it| it.start <= at).checked_sub(1)?;
        self.line_of(self.segments.get(index).filter(|it| it.start.line == at.line)?)
    }

    /// The line of a function's start. Its first word may have been added by a compiler.
    pub fn line_in(&self, start: ScriptPosition, end: ScriptPosition) -> Option<SourceLine<'_>> {
        let next = self.segments.get(self.segments.partition_point(|it| it.start < start));
        let next = next.filter(|it| it.start < end);
        let on_same_line = next.filter(|it| it.start.line == start.line);
        let found = on_same_line.and_then(|it| self.line_of(it)).or_else(|| self.line_at(start));
        found.or_else(|| self.line_of(next?))
    }

    /// Where the code of a line begins, or that of the next line that has some.
    pub fn position_of(&self, path: &str, line: u32) -> Option<ScriptPosition> {
        let file = self.files.iter().position(|file| file.path == path)?;
        let later = self.segments.iter().filter_map(|segment| {
            let (_, number) = segment.origin.filter(|it| it.0 == file && it.1 >= line)?;
            Some((number, segment.start))
        });
        later.min().map(|(_, start)| start)
    }

    fn line_of(&self, segment: &Segment) -> Option<SourceLine<'_>> {
        let (file, number) = segment.origin?;
        let file = self.files.get(file)?;
        Some(SourceLine { path: &file.path, number, file: &file.text })
    }

    /// The map of a script that is a file's own text, from the line after `lines_before` on.
    fn of_plain(file: SourceFile, start: ScriptPosition, lines_before: u32, lines: u32) -> Self {
        let segment = |index: u32| Segment {
            start: ScriptPosition {
                line: start.line.saturating_add(index),
                column: if index == 0 { start.column } else { 0 },
            },
            origin: Some((0, lines_before + index + 1)),
        };
        Self { files: vec![file], segments: (0..lines).map(segment).collect() }
    }
}

/// Maps the scripts of one frame's origin.
pub struct ScriptMapper(pub(crate) SourceResolver);

impl ScriptMapper {
    /// Whether a script with this address can hold some of the project's code.
    pub fn may_map(url: &str) -> bool {
        !url.is_empty() && !is_library(url)
    }

    /// The text of one of the project's lines.
    pub async fn code_at(&self, path: &str, line: u32) -> Option<String> {
        let file = self.0.project.read(Path::new(path)).await?;
        Some(file.text.lines().nth(line.checked_sub(1)? as usize)?.trim().to_owned())
    }

    /// None for a script that holds none of the project's code.
    pub async fn map(&self, script: &PageScript<'_>) -> Option<ScriptMap> {
        let mut mapped = None;
        if !script.map_url.is_empty() {
            mapped = self.0.resources.map(script.url, script.map_url).await;
        }
        match mapped {
            Some(map) => Some(self.mapped(&map, script.start).await),
            None => self.plain(script).await,
        }
        .filter(|map| !map.files.is_empty())
    }

    async fn plain(&self, script: &PageScript<'_>) -> Option<ScriptMap> {
        let name = page_name(&Url::parse(script.url).ok()?)?;
        let files = self.0.project.candidates(&name).await;
        let count = |text: &str| text.matches('\n').count() as u32;
        let Some(served) = script.text else {
            let fits = |file: &SourceFile| file.text.encode_utf16().count() as u64 == script.length;
            let file = only(files.into_iter().filter(fits))?;
            let lines = count(&file.text) + 1;
            return Some(ScriptMap::of_plain(file, script.start, 0, lines));
        };
        let served = served.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        files.into_iter().find_map(|file| {
            let text = file.text.replace("\r\n", "\n");
            let before = match text.find(&served) {
                Some(start) => count(&text[..start]),
                None => has_same_lines(&text, &served).then_some(0)?,
            };
            Some(ScriptMap::of_plain(file, script.start, before, count(&served) + 1))
        })
    }

    async fn mapped(&self, map: &LoadedMap, offset: ScriptPosition) -> ScriptMap {
        let mut result = ScriptMap::default();
        let mut sources: HashMap<u32, Option<MappedSource>> = HashMap::new();
        let tokens: Vec<_> = map.tokens().collect();
        for (line, column, origin) in tokens {
            if let Some((id, _)) = origin.filter(|(id, _)| !sources.contains_key(id)) {
                let source = self.source(map, line, column, &mut result.files).await;
                sources.insert(id, source);
            }
            let origin = origin.and_then(|(id, line)| {
                let source = sources.get(&id)?.as_ref()?;
                let line = match &source.moved {
                    Some(moved) => (*moved.get(line as usize)?)?,
                    None => line.checked_add(1)?,
                };
                Some((source.file, line))
            });
            let column = column.saturating_add(if line == 0 { offset.column } else { 0 });
            let start = ScriptPosition { line: line.saturating_add(offset.line), column };
            result.segments.push(Segment { start, origin });
        }
        result
    }

    /// Adds the project's file for the source of the token at this place.
    async fn source(
        &self,
        map: &LoadedMap,
        line: u32,
        column: u32,
        files: &mut Vec<SourceFile>,
    ) -> Option<MappedSource> {
        let original = map.original(line, column)?;
        let (file, _) = self.0.follow(&original).await?;
        let moved = original.text.filter(|text| !file.is_same_as(text)).map(|text| {
            let lines = text.lines().take(MAX_FOLLOWED_LINES).zip(1..);
            lines.map(|(_, number)| file.line_of(&text, number)).collect()
        });
        files.push(file);
        Some(MappedSource { file: files.len() - 1, moved })
    }
}

/// A dev server may rewrite a module's imports in place, and give no map for so small a change.
fn has_same_lines(file: &str, served: &str) -> bool {
    let pairs = || file.lines().zip(served.lines()).filter(|(line, _)| !line.trim().is_empty());
    let same = pairs().filter(|(one, other)| one == other).count();
    file.trim_end().lines().count() == served.trim_end().lines().count()
        && same * 2 > pairs().count()
}

struct MappedSource {
    file: usize,
    /// Where the map's text differs from the file: each of its lines' place in the file.
    moved: Option<Vec<Option<u32>>>,
}
