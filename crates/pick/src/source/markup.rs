//! Finds the tags in HTML, JSX, Vue and Svelte sources.
//!
//! This is no parser of those languages. It sees every real tag and some that are none, such as a
//! type's `<T>`, which is enough to check a line that a page claims and to rule others out.

use std::sync::LazyLock;

use regex::Regex;

const MAX_TAG: usize = 8000;

static TAG_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?[A-Za-z][A-Za-z0-9_.:-]*").expect("a valid pattern"));

#[derive(Debug)]
pub struct Tag<'a> {
    pub name: &'a str,
    pub closes: bool,
    pub self_closing: bool,
    /// The byte offsets of the tag's `<`, and of what follows its `>`.
    pub start: usize,
    pub end: usize,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1 in UTF-16 units.
    pub column: u32,
    pub attributes: Vec<Attribute<'a>>,
    /// The plain text that follows the tag, up to the next tag or expression.
    pub text: &'a str,
}

#[derive(Debug, PartialEq)]
pub struct Attribute<'a> {
    /// The name is empty for a spread.
    pub name: &'a str,
    /// The value is absent where it is computed.
    pub value: Option<&'a str>,
}

/// The tags in source order. Those in another's attributes count too, as JSX allows them.
pub fn tags(source: &str) -> Vec<Tag<'_>> {
    let (mut line, mut column, mut counted) = (1, 1, 0);
    let read = |found: regex::Match<'_>| {
        for c in source[counted..found.start()].chars() {
            (line, column) = match c {
                '\n' => (line + 1, 1),
                _ => (line, column + c.len_utf16() as u32),
            };
        }
        counted = found.start();
        let limit = source.floor_char_boundary(found.end() + MAX_TAG);
        let (attributes, rest) = read_attributes(&source[found.end()..limit])?;
        let end = limit - rest.len();
        Some(Tag {
            name: source[found.range()].trim_start_matches(['<', '/']),
            closes: found.as_str().starts_with("</"),
            self_closing: source[..end].ends_with("/>"),
            start: found.start(),
            end,
            line,
            column,
            attributes,
            text: rest.split(['<', '{']).next().unwrap_or_default(),
        })
    };
    TAG_START.find_iter(source).filter_map(read).collect()
}

/// Gives the attributes, and what follows the `>`.
fn read_attributes(mut rest: &str) -> Option<(Vec<Attribute<'_>>, &str)> {
    let mut attributes = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '/');
        if let Some(after) = rest.strip_prefix('>') {
            return Some((attributes, after));
        }
        if rest.starts_with('{') {
            attributes.push(Attribute { name: "", value: None });
            rest = after_braces(rest)?;
            continue;
        }
        let name_end = rest.find(|c: char| c.is_whitespace() || "=></".contains(c))?;
        let (name, after) = rest.split_at(name_end);
        if name.is_empty() {
            return None;
        }
        let value;
        (value, rest) = match after.trim_start().strip_prefix('=') {
            Some(assigned) => read_value(assigned.trim_start())?,
            None => (None, after),
        };
        attributes.push(Attribute { name, value });
    }
}

fn read_value(text: &str) -> Option<(Option<&str>, &str)> {
    let (value, rest) = match text.chars().next()? {
        '{' => return Some((None, after_braces(text)?)),
        quote @ ('"' | '\'') => text[1..].split_once(quote)?,
        _ => text.split_at(text.find(|c: char| c.is_whitespace() || c == '>')?),
    };
    Some((Some(value).filter(|value| !value.contains('{')), rest))
}

fn after_braces(text: &str) -> Option<&str> {
    let mut depth = 0;
    let closes_the_first = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    };
    text.find(closes_the_first).map(|end| &text[end + 1..])
}

impl Tag<'_> {
    /// Vue writes one component both as `<TeaCard>` and as `<tea-card>`.
    pub fn opens(&self, name: &str) -> bool {
        let letters = |name: &str| name.replace('-', "").to_lowercase();
        !self.closes && letters(self.name) == letters(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_tags_past_arrows_and_inside_attributes() {
        let source = "if (a <b) x;\r\n  é<Row on={() => { go(1 > 0) }} icon={<Tea/>} id='r' {...p}>Hi {n}</Row>";
        let tags = tags(source);
        let seen: Vec<_> = tags.iter().map(|t| (t.name, t.line, t.column, t.closes)).collect();
        assert_eq!(seen, [("Row", 2, 4, false), ("Tea", 2, 40, false), ("Row", 2, 68, true)]);
        let attributes: Vec<_> = tags[0].attributes.iter().map(|a| (a.name, a.value)).collect();
        assert_eq!(attributes, [("on", None), ("icon", None), ("id", Some("r")), ("", None)]);
        assert_eq!(tags[0].text, "Hi ");
        assert!(tags[1].self_closing);
    }

    #[test]
    fn an_unfinished_tag_is_none() {
        for source in ["<a", "<a b=", "<a b='", "<a {", "<a =>"] {
            assert!(tags(source).is_empty(), "{source}");
        }
    }
}
