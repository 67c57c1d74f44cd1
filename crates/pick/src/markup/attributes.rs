//! Reads a tag's attributes, and gives each framework's spelling the DOM's name.

use super::holes::Effect;
use super::tags::{Parser, Syntax};
use super::{Attribute, HOLE, Mentions, Node};
use crate::words::is_one_of;

const CONDITIONS: &str = "v-if v-else v-else-if v-for ng-if ng-repeat th:if th:unless th:each :if \
    :for x-for x-if";
const CONTENT: &str = "v-text v-html v-t x-text x-html innerhtml innertext textcontent set:html \
    set:text dangerouslysetinnerhtml th:text th:utext ng-bind translate data-i18n children";
const BINDERS: [&str; 8] = ["v-bind:", "x-bind:", "bind:", "th:", "[attr.", "[", ":", "."];
const OWN_PROPS: &str = "props rest others other attrs attributes delegated forwarded";

impl Parser<'_> {
    /// Reads to the end of a start tag, and tells whether that closes itself.
    pub fn attributes(&mut self, node: usize, syntax: Syntax) -> bool {
        let mut blocks = 0_u32;
        loop {
            self.take_while(char::is_whitespace);
            let start = self.at;
            if let Some(hole) = self.hole(syntax, Some(node)) {
                match hole.effect {
                    Effect::Opens => blocks += 1,
                    Effect::Closes => blocks = blocks.saturating_sub(1),
                    Effect::None if hole.prints => {
                        self.nodes[node].add_unnamed(&self.text[start..self.at], hole.mentions);
                    }
                    Effect::None => {}
                }
                continue;
            }
            let rest = self.rest();
            if rest.is_empty() || rest.starts_with('<') || self.is_at_string_end(syntax) {
                return false;
            } else if rest.starts_with('>') || rest.starts_with("/>") {
                self.skip_past(">");
                return rest.starts_with('/');
            } else if syntax == Syntax::Jsx && rest.starts_with("//") {
                self.skip_past("\n");
                continue;
            } else if syntax == Syntax::Jsx && rest.starts_with("/*") {
                self.skip_past("*/");
                continue;
            }
            let name = self.take_while(|c| !c.is_whitespace() && !"=<>/{\"'`\\".contains(c));
            if name.is_empty() {
                self.step();
                continue;
            }
            let mut attribute = Attribute { is_optional: blocks > 0, ..Attribute::default() };
            if self.rest().trim_start().starts_with('=') {
                self.skip_past("=");
                self.take_while(char::is_whitespace);
                self.value(&mut attribute, node, syntax);
            }
            self.nodes[node].add_attribute(name, attribute);
        }
    }

    fn value(&mut self, attribute: &mut Attribute, node: usize, syntax: Syntax) {
        let quotes = ["\"", "'", "\\\"", "\\'"];
        let is_at_quote = |quote: &&str| {
            self.rest().starts_with(quote) && syntax != Syntax::String(quote.as_bytes()[0])
        };
        let quote = quotes.into_iter().find(is_at_quote);
        self.at += quote.map_or(0, str::len);
        let has_holes = syntax != Syntax::Jsx || quote.is_none();
        let mut blocks = 0_u32;
        let mut optional = String::new();
        while let Some(c) = self.rest().chars().next() {
            let may_be_hole = has_holes && "{<$@\"'`".contains(c);
            if may_be_hole && let Some(hole) = self.hole(syntax, Some(node)) {
                match hole.effect {
                    Effect::Opens => blocks += 1,
                    Effect::Closes => blocks = blocks.saturating_sub(1),
                    Effect::None => {}
                }
                let code = attribute.code.get_or_insert_default();
                code.add_string(&std::mem::take(&mut optional));
                if hole.prints {
                    code.extend(hole.mentions);
                }
                attribute.value.push(HOLE);
                continue;
            }
            let has_ended = match quote {
                Some(quote) => self.rest().starts_with(quote),
                None => c.is_whitespace() || c == '>' || self.rest().starts_with("/>"),
            };
            if has_ended {
                self.at += quote.map_or(0, str::len);
                return;
            } else if self.is_at_string_end(syntax) {
                return;
            }
            if blocks > 0 {
                optional.push(c)
            } else {
                attribute.value.push(c)
            }
            self.step();
        }
    }
}

impl Node {
    /// Takes in a spread, or the shorthand `{href}` of Svelte and Astro.
    fn add_unnamed(&mut self, written: &str, mentions: Mentions) {
        let name = written.trim_matches(['{', '}']);
        if written.len() == name.len() + 2 && name.chars().all(char::is_alphanumeric) {
            let value = HOLE.to_string();
            self.add_attribute(
                name,
                Attribute { value, code: Some(mentions), ..Default::default() },
            );
            return;
        }
        self.add_spread(mentions);
    }

    /// The strings of a spread may be classes, as in Blade's `$attributes->merge([…])`.
    fn add_spread(&mut self, mentions: Mentions) {
        self.has_spread = true;
        self.passes_props |= mentions.words.iter().take(2).any(|word| is_one_of(word, OWN_PROPS));
        if !mentions.strings.is_empty() {
            self.add_attribute("class", Attribute { code: Some(mentions), ..Default::default() });
        }
    }

    pub(super) fn add_attribute(&mut self, written: &str, mut attribute: Attribute) {
        let written = written.to_lowercase();
        let bound = BINDERS.iter().find_map(|binder| written.strip_prefix(binder));
        let name = bound.unwrap_or(&written).trim_end_matches(']');
        let is_content = is_one_of(&written, CONTENT) || is_one_of(name, CONTENT);
        if bound.is_some() || name.starts_with("v-") || is_content {
            let code = Mentions::of(&std::mem::replace(&mut attribute.value, HOLE.to_string()));
            attribute.code.get_or_insert_default().extend(code);
        }
        if is_one_of(&written, CONDITIONS) || written.starts_with('*') {
            self.is_optional = true;
            return;
        } else if is_content {
            return self.add_code(attribute.code.unwrap_or_default());
        } else if name == "v-bind" {
            return self.add_spread(attribute.code.unwrap_or_default());
        } else if name.starts_with(['@', '(', '#']) || name.starts_with("on") || name == "key" {
            return;
        }
        let toggled = name.strip_prefix("class.").or(name.strip_prefix("class:"));
        if let Some(class) = toggled.filter(|class| *class != "list") {
            attribute.value = HOLE.to_string();
            attribute.code.get_or_insert_default().add_string(class);
        }
        attribute.name = match name {
            "classname" | "ngclass" | "ng-class" | "classlist" | "classappend" => "class",
            _ if toggled.is_some() => "class",
            "htmlfor" => "for",
            "routerlink" | "to" => "href",
            name => name,
        }
        .to_owned();
        attribute.value = html_escape::decode_html_entities(&attribute.value).into_owned();
        match self.attributes.iter_mut().find(|known| known.name == attribute.name) {
            Some(known) => known.merge(attribute),
            None => self.attributes.push(attribute),
        }
    }
}

impl Attribute {
    /// A tag can have both `class` and `:class`, or a value in each branch of a condition.
    fn merge(&mut self, other: Self) {
        let code = self.code.get_or_insert_default();
        code.extend(other.code.unwrap_or_default());
        if self.name == "class" && !other.is_optional {
            self.value = format!("{} {}", self.value, other.value);
        } else {
            code.add_string(&std::mem::replace(&mut self.value, HOLE.to_string()));
            code.add_string(&other.value);
        }
    }
}
