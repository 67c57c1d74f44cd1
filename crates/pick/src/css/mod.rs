//! The CSS rules that win on an element, and where each was written.

mod cascade;
mod rule_headers;

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use porthole_cdp::Element;
use porthole_cdp::domains::dom::{BackendNodeId, DescribeNodeParams};
use porthole_protocol::{SourcePlace, WinningRule};
use regex::Regex;
use serde::Deserialize;
use url::Url;

pub use self::cascade::Matched;
use self::cascade::Range;
use self::rule_headers::{RuleHeader, rule_headers};
use super::inspector::{Inspector, Sheet};
use super::source::{LoadedMap, SourceFile, SourceResolver, name_in, only, page_file};
use crate::Result;

const MAX_IMPORTS: usize = 30;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"@import\s+(?:url\()?["']([^"':]+)["']"#).expect("a valid pattern")
});

pub async fn winning_rules(
    element: &Element,
    inspector: &Inspector,
    resolver: Option<&SourceResolver>,
) -> Result<Vec<WinningRule>> {
    let (matched, sheets) = inspector.matched_styles(element).await?;
    let mut sheet_sources = HashMap::new();
    let mut rules = Vec::new();
    for winner in cascade::winners(&matched) {
        let id = winner.style.style_sheet_id.as_deref().unwrap_or_default();
        let sheet = sheets.iter().find(|sheet| sheet.header.style_sheet_id == id);
        let mut source = None;
        if let (Some(resolver), Some(sheet), Some(body)) = (resolver, sheet, winner.style.range) {
            if !sheet_sources.contains_key(id) {
                sheet_sources.insert(id, SheetSource::of(sheet, element, resolver).await);
            }
            source = sheet_sources[id].place(body, resolver).await;
        }
        let (selector, declarations) = (winner.selector, winner.declarations);
        rules.push(WinningRule { selector, declarations, source });
    }
    Ok(rules)
}

/// What leads from one served sheet back to the project.
#[derive(Default)]
struct SheetSource {
    served: Vec<RuleHeader>,
    /// Where the sheet begins in the text that `served` was read from.
    start: (u32, u32),
    map: Option<LoadedMap>,
    /// The file that the sheet came from, and those that it imports.
    files: Vec<SourceFile>,
}

impl SheetSource {
    async fn of(
        Sheet { header, text }: &Sheet,
        element: &Element,
        resolver: &SourceResolver,
    ) -> Self {
        if header.is_inline
            && let Some((file, page)) = page_file(resolver).await
        {
            let start = (header.start_line as u32, header.start_column as u32);
            return Self { served: rule_headers(&page), start, map: None, files: vec![file] };
        }
        let url = &header.url;
        let map = match header.map_url.as_str() {
            "" => None,
            map_url => resolver.resources.map(url, map_url).await,
        };
        let file = match Url::parse(url).ok().as_ref().and_then(name_in) {
            Some(name) => resolver.project.original_of(&name, text).await,
            None => None,
        };
        let file = match (file, header.owner_node) {
            (None, Some(owner)) => file_named_by_vite(owner, element, resolver).await,
            (file, _) => file,
        };
        Self {
            served: rule_headers(text),
            map,
            files: with_imports(file, resolver).await,
            ..Self::default()
        }
    }

    async fn place(&self, body: Range, resolver: &SourceResolver) -> Option<SourcePlace> {
        let indent = if body.start_line == 0 { self.start.1 } else { 0 };
        let body = (self.start.0 + body.start_line, indent + body.start_column);
        let header = self.served.iter().find(|header| header.body == body)?;
        match &self.map {
            Some(map) => self.place_by_map(header, map, resolver).await,
            None => self.place_by_rank(header, &self.files),
        }
    }

    async fn place_by_map(
        &self,
        header: &RuleHeader,
        map: &LoadedMap,
        resolver: &SourceResolver,
    ) -> Option<SourcePlace> {
        let original = map.original(header.body.0, header.body.1.saturating_sub(1))?;
        if let Some((file, Some(line))) = resolver.follow(&original).await
            && original.text.as_ref().is_some_and(|text| file.is_same_as(text))
        {
            return Some(file.place(Some(line)));
        }
        // Behind Tailwind or PostCSS a map leads to their output, which Turbopack names
        // `a.css.css`.
        let name = original.name.replace(".css.css", ".css");
        let file = only(resolver.project.candidates(&name).await);
        self.place_by_rank(header, &with_imports(file, resolver).await)
    }

    /// Of several rules that begin alike, the second in the sheet is the second in the file.
    fn place_by_rank(&self, header: &RuleHeader, files: &[SourceFile]) -> Option<SourcePlace> {
        let served: Vec<&RuleHeader> =
            self.served.iter().filter(|other| other.key == header.key).collect();
        let rank = served.iter().position(|other| other.body == header.body)?;
        let lines_in = |file: &SourceFile| -> Vec<u32> {
            let alike =
                rule_headers(&file.text).into_iter().filter(|other| other.key == header.key);
            alike.map(|header| header.line).collect()
        };
        let mut holders: Vec<_> = files.iter().map(|file| (file, lines_in(file))).collect();
        holders.retain(|(_, lines)| !lines.is_empty());
        if holders.is_empty() {
            // A preprocessor joins nested selectors. In plain CSS, a tool made the rule.
            let built = ["scss", "sass", "less", "vue", "svelte"];
            return only(files).filter(|file| file.has_extension(&built)).map(|f| f.place(None));
        }
        let (file, lines) = only(holders)?;
        Some(file.place((lines.len() == served.len()).then(|| lines[rank])))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DescribedNode {
    node: Node,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    /// The attributes' names and values alternate.
    attributes: Vec<String>,
}

/// Vite puts each file's CSS in a `<style>` that carries the file's path.
async fn file_named_by_vite(
    owner: BackendNodeId,
    near: &Element,
    resolver: &SourceResolver,
) -> Option<SourceFile> {
    let command = DescribeNodeParams { backend_node_id: Some(owner), ..Default::default() };
    let DescribedNode { node } = near.frame.session.call(command).await.ok()?;
    let id = &node.attributes.chunks_exact(2).find(|pair| pair[0] == "data-vite-dev-id")?[1];
    resolver.project.read(Path::new(id.split('?').next()?)).await
}

async fn with_imports(file: Option<SourceFile>, resolver: &SourceResolver) -> Vec<SourceFile> {
    let mut files: Vec<SourceFile> = file.into_iter().collect();
    let mut next = 0;
    while let Some(file) = files.get(next).filter(|_| files.len() < MAX_IMPORTS) {
        let imports = IMPORT.captures_iter(&file.text).take(MAX_IMPORTS);
        let folder = Path::new(&file.path).parent().unwrap_or(Path::new(""));
        let paths: Vec<_> = imports.map(|found| folder.join(&found[1])).collect();
        for path in paths {
            let imported = resolver.project.read(&path).await;
            let unseen = imported.filter(|new| files.iter().all(|known| known.path != new.path));
            files.extend(unseen);
        }
        next += 1;
    }
    files
}
