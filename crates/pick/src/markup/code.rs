//! Reads JavaScript for the markup in it: JSX, strings of HTML, and calls that make an element.

use super::tags::{Parser, Syntax};
use super::{Kind, Mentions, Node, is_html_tag};
use crate::words::is_one_of;

/// How far a string is searched for a tag.
const LOOKAHEAD: usize = 2000;
/// The statements within this many bytes of `createElement` are taken to set the element up.
const SET_UP: usize = 400;
const FACTORIES: &str = "h m e el elt elem tag node dom tagName";

impl Parser<'_> {
    /// Reads up to and past the `closer` that has no opener, or else to the end.
    pub fn code(&mut self, closer: Option<u8>, parent: Option<usize>, has_jsx: bool) -> Mentions {
        self.nested(|parser| parser.read_code(closer, parent, has_jsx))
    }

    fn read_code(&mut self, closer: Option<u8>, parent: Option<usize>, has_jsx: bool) -> Mentions {
        let mut mentions = Mentions::default();
        let mut depth = 0_usize;
        // A `<` or a `/` is an operator after a value, and begins a value anywhere else.
        let mut follows_value = false;
        loop {
            self.take_while(char::is_whitespace);
            let (rest, start) = (self.rest(), self.at);
            let Some(byte) = self.peek() else { return mentions };
            let name = self.take_while(|c| c.is_alphanumeric() || c == '_' || c == '$');
            if !name.is_empty() {
                mentions.add_name(name);
                self.element_call(name, start, parent, has_jsx);
                follows_value = !is_one_of(name, "return default yield await else case");
                continue;
            }
            match byte {
                b'/' if rest.starts_with("//") => self.skip_past("\n"),
                b'/' if rest.starts_with("/*") => self.skip_past("*/"),
                b'/' if !follows_value => self.skip_regex(),
                b'"' | b'\'' | b'`' => self.string(byte, parent, &mut mentions),
                b'<' if has_jsx && !follows_value && begins_jsx(rest) => {
                    self.markup(Syntax::Jsx, parent);
                }
                _ if Some(byte) == closer && depth == 0 => {
                    self.step();
                    return mentions;
                }
                _ => {
                    depth += usize::from(b"({[".contains(&byte));
                    depth = depth.saturating_sub(usize::from(b")}]".contains(&byte)));
                    self.step();
                }
            }
            if !rest.starts_with("//") && !rest.starts_with("/*") {
                follows_value = b")]\"'`".contains(&byte);
            }
        }
    }

    fn skip_regex(&mut self) {
        self.step();
        let rest = self.rest().as_bytes();
        let line = rest.iter().take(LOOKAHEAD).take_while(|byte| **byte != b'\n');
        let is_end = |(at, byte): (usize, &u8)| *byte == b'/' && (at == 0 || rest[at - 1] != b'\\');
        if let Some(end) = line.enumerate().position(is_end) {
            self.at += end + 1;
        }
    }

    fn string(&mut self, quote: u8, parent: Option<usize>, mentions: &mut Mentions) {
        self.step();
        let syntax = Syntax::String(quote);
        if holds_tag(self.rest(), quote) {
            let first = self.nodes.len();
            self.markup(syntax, parent);
            self.step();
            // In `$("<li>").addClass("done")`, the string is only the element's name.
            if let [node] = &self.nodes[first..]
                && node.attributes.is_empty()
                && self.text[..node.start].ends_with(['"', '\''])
                && self.text[..node.start - 1].ends_with("$(")
            {
                self.nodes[first].kind = Kind::Call;
                self.add_set_up(first);
            }
            return;
        }
        let mut text = String::new();
        while !self.is_at_string_end(syntax) {
            if quote == b'`' && self.rest().starts_with("${") {
                mentions.add_string(&std::mem::take(&mut text));
                self.at += 2;
                mentions.extend(self.code(Some(b'}'), parent, false));
                continue;
            }
            self.at += usize::from(self.peek() == Some(b'\\'));
            text.extend(self.rest().chars().next());
            self.step();
        }
        self.step();
        mentions.add_string(&text);
    }

    /// Reads the arguments of `h("li", …)`, `createElement("li")` and their like.
    fn element_call(&mut self, callee: &str, start: usize, parent: Option<usize>, has_jsx: bool) {
        // Backbone's views name their element in a property.
        let opener = if callee == "tagName" { ':' } else { '(' };
        let Some(arguments) = self.rest().strip_prefix(opener) else { return };
        let Some(quoted) = arguments.trim_start().strip_prefix(['"', '\'']) else { return };
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let tag = &quoted[..quoted.find(|c| !is_in_name(c)).unwrap_or(0)];
        let is_factory = is_one_of(callee, FACTORIES)
            || ["create", "make", "build"].iter().any(|verb| callee.starts_with(verb));
        let is_custom = callee == "createElement" && tag.contains('-');
        if !is_factory || !(is_html_tag(tag) || is_custom) {
            return;
        }
        let index = self.nodes.len();
        let node = Node::new(tag, start, parent);
        self.nodes.push(Node { kind: Kind::Call, is_optional: true, ..node });
        if opener == ':' {
            return self.add_set_up(index);
        }
        self.step();
        let mentions = self.code(Some(b')'), Some(index), has_jsx);
        let has_only_name = mentions.strings.len() == 1 && mentions.words.is_empty();
        self.nodes[index].code = Some(mentions);
        if has_only_name {
            self.add_set_up(index);
        }
    }

    fn add_set_up(&mut self, node: usize) {
        let rest = self.rest();
        let near = &rest[..rest.floor_char_boundary(SET_UP)];
        let ends = ["createElement", "$(\"<", "$('<"].into_iter().filter_map(|it| near.find(it));
        let strings = Mentions::of(&near[..ends.min().unwrap_or(near.len())]).strings;
        self.nodes[node].add_code(Mentions { strings, words: Vec::new() });
    }
}

/// Tells a tag from the type parameters in `<T,>(value: T) => …`.
fn begins_jsx(text: &str) -> bool {
    let after = &text[1..];
    let name_end = after.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(after.len());
    let (name, rest) = after.split_at(name_end);
    let is_type = rest.starts_with(',')
        || rest.starts_with(" extends ")
        || (rest.starts_with(">(") && name.starts_with(char::is_uppercase));
    after.starts_with('>') || (name.starts_with(char::is_alphabetic) && !is_type)
}

fn holds_tag(string: &str, quote: u8) -> bool {
    let pairs = string.as_bytes().windows(2).take(LOOKAHEAD);
    let mut inside =
        pairs.take_while(|pair| pair[0] != quote && (quote == b'`' || pair[0] != b'\n'));
    inside.any(|pair| pair[0] == b'<' && (pair[1].is_ascii_alphabetic() || pair[1] == b'/'))
}
