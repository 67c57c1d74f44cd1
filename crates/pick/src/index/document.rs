//! One source file: its words at once, and its tags and phrases when they are first needed.

use std::sync::{LazyLock, OnceLock};

use porthole_protocol::SourcePlace;
use regex::Regex;

use super::phrases::{Phrase, phrases};
use crate::markup::{self, Language, Node};
use crate::source::SourceFile;
use crate::words::{hash, is_one_of, runs};

/// A script whose lines are this long on average is a build's output.
const MINIFIED_LINE: usize = 400;

const FORMATS: [(Format, &str); 9] = [
    (
        Format::Markup(Language::Template),
        "html htm xhtml vue jinja jinja2 j2 djhtml njk nunjucks twig liquid erb ejs eta hbs \
         handlebars mustache php phtml tpl tmpl gohtml gotmpl tera cshtml razor jsp ftlh eex edge gjs gts",
    ),
    (Format::Markup(Language::Braces), "svelte astro heex templ"),
    (Format::Markup(Language::Jsx), "js jsx mjs cjs tsx"),
    (Format::Markup(Language::Script), "ts mts"),
    (Format::Markup(Language::Markdown), "md mdx markdown svx"),
    (Format::Markup(Language::Indented), "pug jade haml slim"),
    (Format::Style, "css less pcss postcss sass scss styl"),
    (Format::Data, "json json5 yml yaml toml po properties arb ftl"),
    (Format::Server, "py rb go ex java kt cs rs"),
];
const LIBRARY_FOLDERS: &str = "node_modules bower_components site-packages .venv .git .next .nuxt \
    .svelte-kit .astro .contentlayer .angular .vite .porthole @vite @react-refresh";
const SIDE_FOLDERS: &str = "dist build out target _site coverage vendor test tests __tests__ spec \
    e2e cypress fixtures __mocks__ stories";

/// A declaration at the start of a line, or a template's macro.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let script = r"^(?:export )?(?:default )?(?:async )?(?:function|const|let|var|class) +([\w$]+)";
    Regex::new(&format!(r"(?m){script}|\{{%-? *macro +(\w+)")).expect("a valid pattern")
});
static CUSTOM_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:selector: *|tag: *|customElement\(|\.define\()["']([a-z]\w*-[\w-]+)"#;
    Regex::new(pattern).expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Markup(Language),
    Style,
    Data,
    /// A server's code, whose strings may hold text and HTML.
    Server,
}

pub struct Document {
    pub file: SourceFile,
    pub format: Format,
    /// The file may write elements.
    pub has_tags: bool,
    /// The file is a test, a build's output or a copy of a library, which is seldom the one to edit.
    pub is_secondary: bool,
    /// The sorted hashes of its words.
    words: Vec<u32>,
    nodes: OnceLock<Vec<Node>>,
    phrases: OnceLock<Vec<Phrase>>,
    line_starts: OnceLock<Vec<usize>>,
    declarations: OnceLock<Vec<(usize, String)>>,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1.to_lowercase();
        FORMATS.iter().find(|(_, list)| is_one_of(&extension, list)).map(|(format, _)| *format)
    }

    /// A glob for the files with markup, and one for the rest.
    pub(super) fn patterns() -> [String; 2] {
        [true, false].map(|is_markup| {
            let formats = FORMATS.iter().filter(|it| matches!(it.0, Self::Markup(_)) == is_markup);
            let extensions: Vec<&str> = formats.flat_map(|(_, list)| list.split(' ')).collect();
            format!("*.{{{}}}", extensions.join(","))
        })
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::Markup(Language::Jsx | Language::Script))
    }
}

/// Whether a path or a URL names a dependency, or what a framework generates.
pub fn is_library(name: &str) -> bool {
    name.contains("node_modules") || name.split('/').any(|part| is_one_of(part, LIBRARY_FOLDERS))
}

fn is_secondary(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    folders.split('/').any(|folder| is_one_of(folder, SIDE_FOLDERS))
        || [".test.", ".spec.", ".stories.", ".min."].iter().any(|part| name.contains(part))
        || ["readme", "changelog", "test_"].iter().any(|it| name.to_lowercase().starts_with(it))
}

impl Document {
    pub fn new(path: String, bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
        Self::of(SourceFile { path, text })
    }

    pub fn of(file: SourceFile) -> Self {
        let SourceFile { path, text } = &file;
        let format = Format::of(path).unwrap_or(Format::Data);
        let is_minified = format.is_script()
            && text.len() > 10 * MINIFIED_LINE
            && text.len() / text.lines().count().max(1) > MINIFIED_LINE;
        let is_searched = format != Format::Style && !is_minified && !path.contains("-lock.");
        let mut words = if is_searched { runs(text).map(hash).collect() } else { Vec::new() };
        words.sort_unstable();
        words.dedup();
        words.shrink_to_fit();
        let marks =
            ["</", "/>", "'<", "\"<", "createElement", "tagName:", "h(\"", "h('", "m(\"", "m('"];
        let has_tags = match format {
            Format::Style | Format::Data => false,
            Format::Server => text.contains("</"),
            _ if format.is_script() => is_searched && marks.iter().any(|it| text.contains(it)),
            Format::Markup(_) => true,
        };
        Self {
            is_secondary: is_minified || is_secondary(path),
            file,
            format,
            has_tags,
            words,
            nodes: OnceLock::new(),
            phrases: OnceLock::new(),
            line_starts: OnceLock::new(),
            declarations: OnceLock::new(),
        }
    }

    pub fn has_word(&self, hash: u32) -> bool {
        self.words.binary_search(&hash).is_ok()
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn nodes(&self) -> &[Node] {
        self.nodes.get_or_init(|| match self.format {
            Format::Markup(language) => markup::parse(&self.file.text, language),
            Format::Server => markup::parse(&self.file.text, Language::Template),
            Format::Style | Format::Data => Vec::new(),
        })
    }

    pub fn phrases(&self) -> &[Phrase] {
        self.phrases.get_or_init(|| phrases(&self.file, self.format))
    }

    /// The line and the column of a node, from 1. The column counts UTF-16 units.
    pub fn position(&self, node: usize) -> (u32, u32) {
        let offset = self.nodes()[node].start;
        let line = self.line(node);
        let before = self.file.text.get(self.line_starts()[line as usize - 1]..offset);
        (line, before.unwrap_or_default().encode_utf16().count() as u32 + 1)
    }

    pub fn line(&self, node: usize) -> u32 {
        let offset = self.nodes()[node].start;
        self.line_starts().partition_point(|start| *start <= offset) as u32
    }

    pub fn place(&self, node: usize) -> SourcePlace {
        self.file.place(Some(self.line(node)))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.file.text.match_indices('\n').map(|(at, _)| at + 1);
            [0].into_iter().chain(after_breaks).collect()
        })
    }

    /// The file's name without its extensions, or its folder's for an index.
    pub fn stem(&self) -> &str {
        let mut parts = self.file.path.rsplit('/');
        let name = parts.next().unwrap_or_default();
        let stem = name.trim_start_matches(['_', '+']).split('.').next().unwrap_or_default();
        if stem == "index" { parts.next().unwrap_or(stem) } else { stem }
    }

    /// The name of the function, class or macro that a node is in.
    pub fn declaration(&self, node: usize) -> Option<&str> {
        let declarations = self.declarations.get_or_init(|| {
            let group = if self.format.is_script() { 1 } else { 2 };
            let names = DECLARATION.captures_iter(&self.file.text).filter_map(|it| it.get(group));
            names.map(|name| (name.start(), name.as_str().to_owned())).collect()
        });
        let start = self.nodes()[node].start;
        declarations.iter().rfind(|(offset, _)| *offset < start).map(|(_, name)| name.as_str())
    }

    /// The tag that the file defines, as an Angular component or a custom element.
    pub fn custom_element(&self) -> Option<&str> {
        let found = CUSTOM_ELEMENT.captures(&self.file.text).filter(|_| self.format.is_script())?;
        Some(found.get(1)?.as_str())
    }
}
