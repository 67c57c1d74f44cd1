//! Reads tags and the text between them.

use super::holes::{Effect, Hole};
use super::{Kind, Language, Mentions, Node};
use crate::words::is_one_of;

/// Code and markup nest by recursion, which this keeps within the stack.
const MAX_NESTING: usize = 60;
const MAX_OPEN_TAGS: usize = 200;

const VOID: &str = "area base br col embed hr img input link meta source track wbr";
/// These tags leave no element in the page.
const TRANSPARENT: &str = "template ng-container ng-template Fragment React.Fragment Suspense \
    transition Transition svelte:fragment keep-alive KeepAlive Show For Index Switch Match slot \
    ng-content";

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Reading stops here, which inside a `<script>` is before the end of the text.
    pub end: usize,
    pub nodes: Vec<Node>,
    pub nesting: usize,
}

/// What begins an expression in a run of markup, and what ends the run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Template,
    Braces,
    /// The run ends with its first tag.
    Jsx,
    /// The run is a script's string, which ends at this quote.
    String(u8),
}

#[derive(Clone, Copy)]
struct Open<'a> {
    name: &'a str,
    /// The node that gets the content, which for a transparent tag is the one around it.
    node: Option<usize>,
    /// How many conditions and loops are open in the content.
    blocks: u32,
}

pub(super) fn parse(text: &str, language: Language) -> Vec<Node> {
    let mut parser = Parser::new(text);
    match language {
        Language::Jsx | Language::Script => {
            parser.code(None, None, language == Language::Jsx);
        }
        Language::Braces => {
            parser.skip_front_matter();
            parser.markup(Syntax::Braces, None);
        }
        _ => parser.markup(Syntax::Template, None),
    }
    parser.nodes
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, end: text.len(), nodes: Vec::new(), nesting: 0 }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..self.end).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().bytes().next()
    }

    pub fn step(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub fn skip_past(&mut self, closer: &str) {
        let rest = self.rest();
        self.at += rest.find(closer).map_or(rest.len(), |found| found + closer.len());
    }

    /// Runs `read` one level deeper. Past the limit, the rest of the source is skipped.
    pub fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting == MAX_NESTING {
            self.at = self.end;
            return T::default();
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn skip_front_matter(&mut self) {
        if self.rest().starts_with("---") {
            self.at += 3;
            self.skip_past("\n---");
        }
    }

    pub fn markup(&mut self, syntax: Syntax, parent: Option<usize>) {
        // Markup inside an expression is shown as that expression decides.
        let mut open = vec![Open { name: "", node: parent, blocks: u32::from(parent.is_some()) }];
        let mut text_start = self.at;
        while let Some(byte) = self.peek() {
            if !b"<{}@$\"'`\\\n".contains(&byte) {
                self.step();
                continue;
            }
            let (start, inner) = (self.at, open[open.len() - 1]);
            let text = &self.text[text_start..start];
            if let Some(hole) = self.hole(syntax, inner.node) {
                self.add_text(inner, text);
                self.add_hole(hole, start, syntax, &mut open);
            } else if self.is_at_string_end(syntax) {
                return self.add_text(inner, text);
            } else if self.is_at_tag(syntax) {
                self.add_text(inner, text);
                self.tag(syntax, &mut open);
                if syntax == Syntax::Jsx && open.len() == 1 {
                    return;
                }
            } else if byte == b'\\' && matches!(syntax, Syntax::String(_)) {
                self.add_text(inner, text);
                self.step();
                self.step();
            } else {
                self.step();
                continue;
            }
            text_start = self.at;
        }
        self.add_text(open[open.len() - 1], &self.text[text_start..self.at]);
    }

    pub fn is_at_string_end(&self, syntax: Syntax) -> bool {
        let Syntax::String(quote) = syntax else { return false };
        self.peek().is_none_or(|byte| byte == quote || (byte == b'\n' && quote != b'`'))
    }

    fn is_at_tag(&self, syntax: Syntax) -> bool {
        let Some(after) = self.rest().strip_prefix('<') else { return false };
        let name = after.strip_prefix('/').unwrap_or(after);
        let has_braces = matches!(syntax, Syntax::Jsx | Syntax::Braces);
        name.starts_with(|c: char| c.is_ascii_alphabetic() || (has_braces && ">.".contains(c)))
            || after.starts_with("!--")
    }

    fn add_text(&mut self, inner: Open, text: &str) {
        if let Some(node) = inner.node {
            self.nodes[node].add_text(text, inner.blocks > 0);
        }
    }

    fn add_hole(&mut self, hole: Hole, start: usize, syntax: Syntax, open: &mut [Open]) {
        let Some(inner) = open.last_mut() else { return };
        if hole.prints && syntax == Syntax::Template {
            let helper = Node::helper(start, inner.node, hole.mentions.clone());
            self.nodes.push(Node { is_optional: inner.blocks > 0, ..helper });
        }
        if let Some(node) = inner.node.filter(|_| hole.prints) {
            self.nodes[node].add_code(hole.mentions);
        }
        match hole.effect {
            Effect::Opens => inner.blocks += 1,
            Effect::Closes => inner.blocks = inner.blocks.saturating_sub(1),
            Effect::None => {}
        }
    }

    fn tag(&mut self, syntax: Syntax, open: &mut Vec<Open<'a>>) {
        if self.rest().starts_with("<!--") {
            return self.skip_past("-->");
        }
        let start = self.at;
        let closes = self.rest().starts_with("</");
        self.at += 1 + usize::from(closes);
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c));
        if closes {
            self.take_while(char::is_whitespace);
            self.at += usize::from(self.peek() == Some(b'>'));
            if let Some(depth) = open.iter().rposition(|it| it.name == name).filter(|it| *it > 0) {
                open.truncate(depth);
            }
            return;
        }
        while syntax != Syntax::Jsx && ends_implicitly(open[open.len() - 1].name, name) {
            open.pop();
        }
        let inner = open[open.len() - 1];
        let index = self.nodes.len();
        self.nodes.push(Node::new(name, start, inner.node));
        self.nodes[index].is_optional = inner.blocks > 0;
        let closes_itself = self.attributes(index, syntax);
        let is_empty = closes_itself || is_one_of(name, VOID);
        let mut content = Open { name, node: Some(index), blocks: 0 };

        if name.is_empty() || is_one_of(name, TRANSPARENT) && self.is_transparent(index) {
            let is_slot = matches!(name, "slot" | "ng-content");
            let is_plain = name.is_empty() && inner.blocks == 0;
            content = Open { name, node: inner.node, blocks: u32::from(!is_plain) };
            if let Some(parent) = inner.node.filter(|_| is_slot) {
                self.nodes[parent].add_code(Mentions::of("slot"));
            }
            // Tags in its attributes point at the node, so it stays, as one that nothing fits.
            self.nodes[index] = Node::helper(start, inner.node, Mentions::default());
        } else if matches!(name, "script" | "style") && !is_empty && syntax != Syntax::Jsx {
            if !self.holds_template(index) {
                return self.raw_text(name, syntax);
            }
            content.node = None;
        }
        if !is_empty && open.len() < MAX_OPEN_TAGS {
            open.push(content);
        }
    }

    /// Libraries also have a `Switch` that is a control. Solid's takes a fallback at most.
    fn is_transparent(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        let is_control =
            node.name == "Switch" && node.attributes.iter().any(|it| it.name != "fallback");
        !(is_control || node.kind == Kind::Component && node.passes_props)
    }

    fn holds_template(&self, script: usize) -> bool {
        let kind = self.nodes[script].attribute("type").map_or("", |it| &it.value);
        ["template", "html", "handlebars", "tmpl"].iter().any(|word| kind.contains(word))
    }

    fn raw_text(&mut self, name: &str, syntax: Syntax) {
        if matches!(syntax, Syntax::String(_)) {
            return;
        }
        let rest = self.rest();
        let end = self.at + rest.find(&format!("</{name}")).unwrap_or(rest.len());
        if name == "script" {
            let outer_end = std::mem::replace(&mut self.end, end);
            self.code(None, None, false);
            self.end = outer_end;
        }
        self.at = end;
    }
}

/// HTML lets these end tags be left out.
fn ends_implicitly(open: &str, next: &str) -> bool {
    match open {
        "li" | "option" | "tr" => open == next,
        "td" | "th" => matches!(next, "td" | "th" | "tr"),
        "dt" | "dd" => matches!(next, "dt" | "dd"),
        "p" => is_one_of(next, "p div ul ol table form section h1 h2 h3 h4 h5 h6 pre"),
        _ => false,
    }
}
