//! Reads the expressions and statements that template languages put into markup.

use super::Mentions;
use super::tags::{Parser, Syntax};
use crate::words::{is_one_of, runs};

/// A delimiter with no partner within this many bytes is plain text.
const MAX_HOLE: usize = 4000;

/// Each opener comes before those that it begins with.
const DELIMITERS: [(&str, &str); 8] = [
    ("{{!--", "--}}"),
    ("{{--", "--}}"),
    ("{{{", "}}}"),
    ("{{", "}}"),
    ("{%", "%}"),
    ("{!!", "!!}"),
    ("<%", "%>"),
    ("<?", "?>"),
];
const OPENERS: &str = "if unless for foreach forelse while each range with switch case auth guest \
    can cannot isset error defer ifequal";
const CLOSERS: &str = "end endif endunless endfor endforeach endforelse endwhile endwith endswitch \
    endcase endauth endguest endcan endcannot endisset enderror endifequal";
const SILENT: &str = "else elif elsif elseif empty when default break set load extends import from \
    macro block section push php props const let assign blocktrans blocktranslate placeholder loading";

#[derive(Default)]
pub(super) struct Hole {
    pub mentions: Mentions,
    /// The hole puts something into the page.
    pub prints: bool,
    pub effect: Effect,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Effect {
    #[default]
    None,
    /// A condition or a loop begins.
    Opens,
    Closes,
}

impl Parser<'_> {
    /// Reads the hole that begins here, if one does. Tags inside it become children of `parent`.
    pub fn hole(&mut self, syntax: Syntax, parent: Option<usize>) -> Option<Hole> {
        let byte = self.peek()?;
        match syntax {
            Syntax::Jsx | Syntax::Braces if byte == b'{' => Some(self.braces(parent)),
            Syntax::Jsx => None,
            Syntax::Braces => self.delimited(),
            Syntax::String(b'`') if self.rest().starts_with("${") => {
                self.at += 2;
                Some(Hole::printing(self.code(Some(b'}'), parent, false)))
            }
            Syntax::String(quote) if byte == quote => self.concatenation(quote),
            Syntax::String(b'`') | Syntax::Template => {
                self.delimited().or_else(|| self.directive())
            }
            Syntax::String(_) => self.delimited(),
        }
    }

    fn braces(&mut self, parent: Option<usize>) -> Hole {
        self.at += 1;
        let is_comment = self.rest().starts_with("/*") || self.rest().starts_with("//");
        let effect = match self.peek() {
            Some(b'#') => Some(Effect::Opens),
            Some(b':') => Some(Effect::None),
            Some(b'/') if !is_comment => Some(Effect::Closes),
            _ => None,
        };
        self.at += usize::from(effect.is_some());
        let start = self.at;
        let mentions = self.code(Some(b'}'), parent, true);
        // Prettier keeps a space as `{" "}`.
        let is_blank = self.text[start..self.at].trim_matches([' ', '"', '\'', '}']).is_empty();
        let prints = effect.is_none() && !is_comment && !is_blank;
        Hole { mentions, prints, effect: effect.unwrap_or_default() }
    }

    fn delimited(&mut self) -> Option<Hole> {
        let rest = self.rest();
        let rest = &rest[..rest.floor_char_boundary(MAX_HOLE)];
        if rest.starts_with("{#") {
            self.at += rest.find("#}")? + 2;
            return Some(Hole::default());
        }
        let (opener, closer) = DELIMITERS.iter().find(|(opener, _)| rest.starts_with(opener))?;
        let (code, _) = rest[opener.len()..].split_once(closer)?;
        self.at += opener.len() + code.len() + closer.len();
        if opener.ends_with("--") {
            return Some(Hole::default());
        }
        let prints = match *opener {
            "<%" => code.starts_with(['=', '-']),
            "<?" => code.starts_with('=') || code.contains("echo"),
            _ => true,
        };
        Some(Hole::of_statement(code.strip_prefix("php").unwrap_or(code), prints))
    }

    /// Reads `@if (…)` and its like, of Blade, Angular and Razor, and the `}` that ends one.
    fn directive(&mut self) -> Option<Hole> {
        let rest = self.rest();
        if rest.starts_with('}') {
            self.at += 1;
            return Some(Hole { effect: Effect::Closes, ..Hole::default() });
        }
        let after = rest.strip_prefix('@')?;
        let name = &after[..after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len())];
        let is_keyword = [OPENERS, CLOSERS, SILENT].iter().any(|list| is_one_of(name, list));
        let is_call = !name.is_empty() && after[name.len()..].starts_with('(');
        let is_in_word = self.text[..self.at].ends_with(char::is_alphanumeric);
        let is_event = after[name.len()..].starts_with(['=', '.']);
        if is_in_word || is_event || !(is_keyword || is_call || name.starts_with("end")) {
            return None;
        }
        let start = self.at + 1;
        self.at = start + name.len();
        self.take_while(|c| c == ' ');
        if self.rest().starts_with("if ") {
            self.at += 3;
        }
        if self.peek() == Some(b'(') {
            self.at += 1;
            self.code(Some(b')'), None, false);
        }
        let mut hole = Hole::of_statement(&self.text[start..self.at], true);
        if self.rest().trim_start().starts_with('{') && !self.rest().trim_start().starts_with("{{")
        {
            self.skip_past("{");
            hole.effect = Effect::Opens;
        }
        Some(hole)
    }

    /// Reads from the end of a string to the start of the next, as in `'<b>' + name + '</b>'`.
    fn concatenation(&mut self, quote: u8) -> Option<Hole> {
        let after = self.rest()[1..].trim_start().strip_prefix('+')?;
        let mut depth = 0;
        for (offset, byte) in after.bytes().enumerate().take(MAX_HOLE) {
            match byte {
                b'(' | b'[' => depth += 1,
                b')' | b']' if depth > 0 => depth -= 1,
                b')' | b']' | b';' => return None,
                _ if byte == quote && depth == 0 => {
                    let code = &after[..offset];
                    self.at = self.end - after.len() + offset + 1;
                    let prints = !code.trim().is_empty();
                    return Some(Hole { prints, ..Hole::printing(Mentions::of(code)) });
                }
                _ => {}
            }
        }
        None
    }
}

impl Hole {
    fn printing(mentions: Mentions) -> Self {
        Self { mentions, prints: true, effect: Effect::None }
    }

    fn of_statement(code: &str, may_print: bool) -> Self {
        let code = code.trim_matches(|c: char| c.is_whitespace() || "-=~+_".contains(c));
        let keyword = runs(code).next().unwrap_or_default();
        // `error.message` and `{{ range }}` are values, whatever their first word.
        let after_keyword = code.strip_prefix(keyword).unwrap_or(".");
        let has_operand = after_keyword.starts_with([' ', '(']) && !after_keyword.starts_with(" |");
        let stands_alone = after_keyword.trim_matches([';', ':']).is_empty();
        let is_block = code.ends_with(" do") || (code.ends_with('|') && code.contains(" do |"));
        let (effect, is_statement) = if code.starts_with('}') {
            (if code.ends_with('{') { Effect::None } else { Effect::Closes }, true)
        } else if code.starts_with('/') || (stands_alone && is_one_of(keyword, CLOSERS)) {
            (Effect::Closes, true)
        } else if code.starts_with(['#', '^']) || (has_operand && is_one_of(keyword, OPENERS)) {
            (Effect::Opens, true)
        } else if is_block || code.ends_with('{') {
            (Effect::Opens, false)
        } else {
            let is_silent = is_one_of(keyword, SILENT) || keyword.starts_with("end");
            (Effect::None, (is_silent && (has_operand || stands_alone)) || code.starts_with('!'))
        };
        let mut mentions = Mentions::of(code);
        if code.starts_with('>') {
            mentions.add_name("partial");
        }
        Self { mentions, prints: may_print && !is_statement, effect }
    }
}
