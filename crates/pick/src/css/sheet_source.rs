//! Leads from a rule or a variable of a served sheet to its line in the project.

use std::collections::HashMap;

use porthole_cdp::Element;
use porthole_protocol::SourcePlace;

use super::matched::Range;
use super::outline::{Outline, Position, RuleHeader, VariableDeclaration};
use super::sheet_files;
use crate::inspector::Sheet;
use crate::source::{LoadedMap, SourceFile, SourceResolver, only, page_file};

/// The selectors that Tailwind's reset has a rule for, which comes before the project's own.
const PREFLIGHT_SELECTORS: [&str; 14] = [
    "a", "body", "dialog", "fieldset", "hr", "html", "legend", "progress", "small", "sub",
    "summary", "sup", "table", "textarea",
];

pub struct SheetSource {
    served: Outline,
    /// Where the sheet begins in the text that `served` was read from.
    start: Position,
    origins: Origins,
}

struct Origins {
    map: Option<LoadedMap>,
    /// The files behind the whole sheet.
    files: Vec<OutlinedFile>,
    /// The files behind each source that the map has named so far.
    mapped_files: HashMap<String, Vec<OutlinedFile>>,
}

enum Origin<'a> {
    Line(SourcePlace),
    OneOf(&'a [OutlinedFile]),
}

struct OutlinedFile {
    file: SourceFile,
    outline: Outline,
}

impl SheetSource {
    pub async fn of(sheet: &Sheet, element: &Element, resolver: &SourceResolver) -> Self {
        let header = &sheet.header;
        if header.is_inline
            && let Some((file, page)) = page_file(resolver).await
        {
            let start = (header.start_line as u32, header.start_column as u32);
            return Self::new(&page, start, None, vec![file]);
        }
        let map = match header.map_url.as_str() {
            "" => None,
            map_url => resolver.resources.map(&header.url, map_url).await,
        };
        let files = sheet_files::of_sheet(sheet, element, resolver).await;
        Self::new(&sheet.text, (0, 0), map, files)
    }

    fn new(served: &str, start: Position, map: Option<LoadedMap>, files: Vec<SourceFile>) -> Self {
        let origins = Origins { map, files: outlined(files), mapped_files: HashMap::new() };
        Self { served: Outline::of(served), start, origins }
    }

    pub async fn of_rule(&mut self, body: Range, resolver: &SourceResolver) -> Option<SourcePlace> {
        let body = self.position(body);
        // The body of a nested `@media` begins at its first declaration.
        let mut rules = self.served.rules.iter();
        let rule = rules.rfind(|rule| rule.body == body || rule.first_statement == Some(body))?;
        let brace = (rule.body.0, rule.body.1.saturating_sub(1));
        match self.origins.at(brace, "", resolver).await {
            Origin::Line(place) => Some(place),
            Origin::OneOf(files) => find_rule(rule, &self.served, files),
        }
    }

    pub async fn of_variable(
        &mut self,
        declaration: Range,
        resolver: &SourceResolver,
    ) -> Option<SourcePlace> {
        let start = self.position(declaration);
        let variable = self.served.variables.iter().find(|variable| variable.start == start)?;
        match self.origins.at(start, &variable.name, resolver).await {
            Origin::Line(place) => Some(place),
            Origin::OneOf(files) => find_variable(variable, &self.served, files),
        }
    }

    fn position(&self, range: Range) -> Position {
        let indent = if range.start_line == 0 { self.start.1 } else { 0 };
        (self.start.0 + range.start_line, indent + range.start_column)
    }
}

impl Origins {
    /// The map's line counts only if it contains `expected`.
    async fn at(&mut self, at: Position, expected: &str, resolver: &SourceResolver) -> Origin<'_> {
        let Some(original) = self.map.as_ref().and_then(|map| map.original(at.0, at.1)) else {
            return Origin::OneOf(&self.files);
        };
        if !self.mapped_files.contains_key(&original.name) {
            let files = match resolver.follow(&original).await {
                Some((file, _)) => sheet_files::with_imports(vec![file], resolver).await,
                None => sheet_files::named(&original.name, resolver).await,
            };
            self.mapped_files.insert(original.name.clone(), outlined(files));
        }
        let files = &self.mapped_files[&original.name];
        // Behind Tailwind or PostCSS a map may lead to their output, or to the directive that
        // stands for all of it.
        let is_directive =
            |line: &str| line.starts_with("@tailwind") || line.starts_with("@import");
        if let (Some(OutlinedFile { file, .. }), Some(text)) = (files.first(), &original.text)
            && file.is_same_as(text)
            && let Some(line) = text.lines().nth(original.line as usize - 1)
            && line.contains(expected)
            && !is_directive(line.trim_start())
        {
            return Origin::Line(file.place(Some(original.line)));
        }
        Origin::OneOf(files)
    }
}

fn outlined(files: Vec<SourceFile>) -> Vec<OutlinedFile> {
    files.into_iter().map(|file| OutlinedFile { outline: Outline::of(&file.text), file }).collect()
}

fn rules_in(files: &[OutlinedFile]) -> impl Iterator<Item = (&SourceFile, &RuleHeader)> {
    files.iter().flat_map(|it| it.outline.rules.iter().map(move |rule| (&it.file, rule)))
}

/// Of several rules that begin alike, the second in the sheet is the second in the file.
fn find_rule(rule: &RuleHeader, sheet: &Outline, files: &[OutlinedFile]) -> Option<SourcePlace> {
    let written: Vec<_> = rules_in(files).filter(|(_, other)| other.begins_like(rule)).collect();
    let Some((file, _)) = written.first() else {
        // A preprocessor joins nested selectors. In plain CSS, a tool made the rule.
        let built = ["scss", "sass", "less", "vue", "svelte"];
        let is_preprocessed =
            |file: &&SourceFile| file.has_extension(&built) && !file.text.contains("tailwind");
        let file = only(files).map(|it| &it.file).filter(is_preprocessed);
        return find_applying_rule(rule, sheet, files).or(file.map(|file| file.place(None)));
    };
    if written.iter().any(|(other, _)| other.path != file.path) {
        return None;
    }
    let served: Vec<_> = sheet.rules.iter().filter(|other| other.begins_like(rule)).collect();
    let rank = served.iter().position(|other| other.body == rule.body)?;
    Some(file.place((written.len() == served.len()).then(|| written[rank].1.line)))
}

/// A rule that begins with `@apply` keeps only its selector through the build.
fn find_applying_rule(
    rule: &RuleHeader,
    sheet: &Outline,
    files: &[OutlinedFile],
) -> Option<SourcePlace> {
    let first = sheet.rules.iter().find(|other| other.selector == rule.selector)?;
    if first.body == rule.body && PREFLIGHT_SELECTORS.contains(&rule.selector.as_str()) {
        return None;
    }
    let fits = |other: &RuleHeader| other.applies_utilities && other.selector == rule.selector;
    let (file, written) = only(rules_in(files).filter(|(_, other)| fits(other)))?;
    Some(file.place(Some(written.line)))
}

/// A build may rewrite a value or a selector, so each of them is tried without the other.
fn find_variable(
    variable: &VariableDeclaration,
    sheet: &Outline,
    files: &[OutlinedFile],
) -> Option<SourcePlace> {
    let in_file = |it| written_variables(it, &variable.name);
    let written: Vec<_> = files.iter().flat_map(in_file).collect();
    let served: Vec<_> = sheet.variables.iter().filter(|it| it.name == variable.name).collect();
    let same_selector = |it: &VariableDeclaration| it.selector == variable.selector;
    let same_value = |it: &VariableDeclaration| it.value == variable.value;
    let same_both = |it: &VariableDeclaration| same_selector(it) && same_value(it);
    let tests: [&dyn Fn(&VariableDeclaration) -> bool; 3] =
        [&same_both, &same_selector, &same_value];
    tests.into_iter().find_map(|fits| {
        let written: Vec<_> = written.iter().filter(|(_, it)| fits(it)).collect();
        let served: Vec<_> = served.iter().filter(|it| fits(it)).collect();
        let rank = served.iter().position(|it| it.start == variable.start)?;
        // For older browsers a build writes one colour as several, and the newest form comes last.
        if let [(file, declaration)] = written[..]
            && rank + 1 == served.len()
            && served.iter().all(|it| it.value != declaration.value)
        {
            return Some(file.place(Some(declaration.start.0 + 1)));
        }
        let (file, declaration) = written.get(rank)?;
        // The order of the files in the sheet is not known.
        let is_one_file = written.iter().all(|(other, _)| other.path == file.path);
        let is_sure = is_one_file && written.len() == served.len();
        is_sure.then(|| file.place(Some(declaration.start.0 + 1)))
    })
}

fn written_variables<'a>(
    OutlinedFile { file, outline }: &'a OutlinedFile,
    name: &'a str,
) -> impl Iterator<Item = (&'a SourceFile, &'a VariableDeclaration)> {
    outline.variables.iter().filter(move |it| it.name == name).map(move |it| (file, it))
}
