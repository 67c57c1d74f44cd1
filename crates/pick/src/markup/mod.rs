//! Reads the tags of any template language into one kind of tree.
//!
//! This is no parser of those languages, and it never fails. It knows where their expressions
//! begin and end, and keeps of each only the strings and names, which may show in the page.

mod attributes;
mod code;
mod holes;
mod indented;
mod markdown;
mod tags;

use std::sync::LazyLock;

use regex::Regex;

use crate::words::{fold, is_one_of, words};

/// Stands for an expression in an attribute's value.
pub const HOLE: char = '\0';
const MAX_MENTIONS: usize = 60;

const HTML_TAGS: &str = "a abbr address area article aside audio b bdi blockquote body br button \
    canvas caption circle cite code col colgroup data datalist dd defs del details dfn dialog div \
    dl dt ellipse em embed fieldset figcaption figure footer form g h1 h2 h3 h4 h5 h6 head header \
    hgroup hr html i iframe img input ins kbd label legend li line link main map mark menu meta \
    meter nav object ol optgroup option output p path picture polygon polyline pre progress q rect \
    s samp search section select small source span strong sub summary sup svg table tbody td text \
    textarea tfoot th thead time tr u ul use var video";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    /// HTML with `{{ }}`, `{% %}`, `<% %>`, `<? ?>` or `@if`: most servers, Vue and Angular.
    Template,
    /// HTML with `{ }`: Svelte, Astro and HEEx.
    Braces,
    Jsx,
    /// TypeScript, in which `<` begins a tag only inside a string.
    Script,
    Markdown,
    /// Pug, Haml and Slim.
    Indented,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Element,
    /// A component, or a custom element.
    Component,
    /// A tag that is named at run time, such as Vue's `<component>`.
    Dynamic,
    /// A call that makes an element, such as `createElement("li")`.
    Call,
    /// A server's expression, which may print tags: `{{ form.submit() }}`, `<%= link_to … %>`.
    Helper,
}

#[derive(Debug, Default)]
pub struct Node {
    pub kind: Kind,
    pub name: String,
    /// The folded name, which `TeaCard` and `tea-card` share.
    pub key: String,
    /// The byte offset of the node's start.
    pub start: usize,
    pub parent: Option<usize>,
    /// Helpers are not among the children.
    pub children: Vec<usize>,
    /// The nodes before and after it that are no helpers, also at the top of a file.
    pub neighbours: [Option<usize>; 2],
    /// The node's index among its parent's children.
    pub rank: usize,
    /// How many of the first and of the last children always give exactly one element each.
    pub fixed_ends: (usize, usize),
    /// A condition or a loop decides how often the node is shown.
    pub is_optional: bool,
    pub attributes: Vec<Attribute>,
    /// The tag gets attributes that it does not name.
    pub has_spread: bool,
    /// Those attributes are the props of the component that the tag is in.
    pub passes_props: bool,
    /// The node shows the children of the component that it is in.
    pub has_slot: bool,
    pub texts: Vec<Text>,
    /// The expressions in the node's content.
    pub code: Option<Mentions>,
}

#[derive(Debug)]
pub struct Text {
    pub folded: String,
    pub is_optional: bool,
}

#[derive(Debug, Default)]
pub struct Attribute {
    /// The name in lower case, as the DOM has it: `class` for `className` and for `:class`.
    pub name: String,
    /// The text that is always there, with [`HOLE`] for each expression.
    pub value: String,
    pub code: Option<Mentions>,
    pub is_optional: bool,
}

/// What expressions mention.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    pub strings: Vec<String>,
    /// The words of their names, in lower case.
    pub words: Vec<String>,
}

/// The nodes of a source. A parent comes before its children.
pub fn parse(text: &str, language: Language) -> Vec<Node> {
    let mut nodes = match language {
        Language::Markdown => markdown::parse(text),
        Language::Indented => indented::parse(text),
        _ => tags::parse(text, language),
    };
    link_children(&mut nodes);
    nodes
}

fn link_children(nodes: &mut [Node]) {
    let mut last_root = None;
    for index in 0..nodes.len() {
        let previous = match nodes[index].parent {
            _ if nodes[index].kind == Kind::Helper => continue,
            Some(parent) => {
                let previous = nodes[parent].children.last().copied();
                nodes[index].rank = nodes[parent].children.len();
                nodes[parent].children.push(index);
                previous
            }
            None => last_root.replace(index),
        };
        nodes[index].neighbours[0] = previous;
        if let Some(previous) = previous {
            nodes[previous].neighbours[1] = Some(index);
        }
    }
    for index in 0..nodes.len() {
        let is_fixed =
            |child: &&usize| nodes[**child].kind == Kind::Element && !nodes[**child].is_optional;
        let children = nodes[index].children.iter();
        let first = children.clone().take_while(is_fixed).count();
        let last = children.rev().take_while(is_fixed).count();
        nodes[index].fixed_ends = (first, last);
    }
}

pub fn is_html_tag(name: &str) -> bool {
    is_one_of(name, HTML_TAGS)
}

impl Node {
    fn new(name: &str, start: usize, parent: Option<usize>) -> Self {
        let is_lower_case = name.starts_with(|c: char| c.is_ascii_lowercase());
        let kind = match name {
            "component" | "svelte:element" | "Dynamic" => Kind::Dynamic,
            _ if is_lower_case && !name.contains(['-', '.', ':']) => Kind::Element,
            _ => Kind::Component,
        };
        Self { kind, name: name.to_owned(), key: fold(name), start, parent, ..Self::default() }
    }

    fn helper(start: usize, parent: Option<usize>, mentions: Mentions) -> Self {
        Self { kind: Kind::Helper, start, parent, code: Some(mentions), ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    fn add_text(&mut self, text: &str, is_optional: bool) {
        let folded = fold(&html_escape::decode_html_entities(text));
        if !folded.is_empty() {
            self.texts.push(Text { folded, is_optional });
        }
    }

    fn add_code(&mut self, mentions: Mentions) {
        let is_slot = |word: &String| is_one_of(word, "children slot yield caller");
        self.has_slot |= mentions.words.len() <= 3 && mentions.words.iter().any(is_slot);
        self.code.get_or_insert_default().extend(mentions);
    }
}

/// Ruby may write a translation's key as a symbol: `t(:title)`, or Redmine's `l(:title)`.
static SYMBOL_KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(?:t|l|translate)[( ]:(\w+)").expect("a valid pattern"));

impl Mentions {
    fn add_string(&mut self, text: &str) {
        if self.strings.len() < MAX_MENTIONS && !text.trim().is_empty() {
            self.strings.push(html_escape::decode_html_entities(text).into_owned());
        }
    }

    fn add_name(&mut self, name: &str) {
        if self.words.len() < MAX_MENTIONS {
            self.words.extend(words(name));
        }
    }

    fn extend(&mut self, other: Self) {
        let room = |taken: usize| MAX_MENTIONS.saturating_sub(taken);
        self.strings.extend(other.strings.into_iter().take(room(self.strings.len())));
        self.words.extend(other.words.into_iter().take(room(self.words.len())));
    }

    /// The strings and names of an expression in any language.
    fn of(code: &str) -> Self {
        let mut mentions = Self::default();
        let code = SYMBOL_KEY.replace_all(code, "t '$1'");
        let mut rest = code.as_ref();
        while let Some(start) = rest.find(['"', '\'', '`']) {
            mentions.add_name(&rest[..start]);
            let quote = &rest[start..=start];
            let (string, after) = rest[start + 1..].split_once(quote).unwrap_or_default();
            mentions.add_string(string);
            rest = after;
        }
        mentions.add_name(rest);
        mentions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_is_cut_anywhere_is_read_without_a_panic() {
        let source = "é`<a b=\"${c ? `<i é>` : 'x\\é'}\" {...d} @if(é) {{ f('é') }} <%= g %>>é</a>` \
            '<b class=\\'' + é + '\\'>' /é/ {#if é}<script>h('p', <u/>)</script>{/if}\n  p.é(a=1) é";
        let languages = [
            Language::Template,
            Language::Braces,
            Language::Jsx,
            Language::Script,
            Language::Markdown,
            Language::Indented,
        ];
        for language in languages {
            for (cut, _) in source.char_indices() {
                parse(&source[..cut], language);
                parse(&source[cut..], language);
            }
        }
    }

    #[test]
    fn deep_nesting_stays_within_the_stack() {
        assert!(parse(&"<a>{".repeat(20_000), Language::Jsx).len() < 100);
    }
}
