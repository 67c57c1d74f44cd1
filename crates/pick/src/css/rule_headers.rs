//! Recognises a served rule in the file that it was built from, where no source map leads there.

use std::sync::LazyLock;

use regex::Regex;

/// What Vue and Svelte add to scope a selector, and the marks by which authors opt out of that.
static SCOPING: LazyLock<Regex> = LazyLock::new(|| {
    let scoping = r"\[data-v-\w+\]|:where\(\.svelte-\w+\)|\.svelte-\w+";
    Regex::new(&format!(r#"{scoping}|:(?:deep|global)|[\s()"']"#)).expect("a valid pattern")
});

/// A class of a CSS module under Vite, such as `._pay_1x9fk_12`.
static MODULE_CLASS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\._([\w-]+)_[a-z0-9]{5}_\d+").expect("a valid pattern"));

static NOT_RULES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)/\*.*?\*/|(?m:^[ \t]*//[^\n]*)|(?i:<style[^>]*>)").expect("a valid pattern")
});

/// The beginning of a rule.
pub struct RuleHeader {
    /// The selector and the first property, as they are both before and after a build.
    pub key: String,
    /// The selector's line, counted from 1.
    pub line: u32,
    /// The line and the UTF-16 column just after the `{`, from 0.
    pub body: (u32, u32),
}

pub fn rule_headers(source: &str) -> Vec<RuleHeader> {
    let css = blanked(source);
    let mut rule_headers = Vec::new();
    let (mut line, mut column) = (0, 0);
    let mut selector_start = None;
    for (offset, c) in css.char_indices() {
        (line, column) = match c {
            '\n' => (line + 1, 0),
            _ => (line, column + c.len_utf16() as u32),
        };
        if !matches!(c, '{' | '}' | ';') {
            selector_start = selector_start.or((!c.is_whitespace()).then_some((offset, line)));
        } else if let (Some((start, first_line)), '{') = (selector_start.take(), c) {
            let property = css[offset + 1..].split([':', '{', '}']).next().unwrap_or_default();
            let written = format!("{}{{{property}", &css[start..offset]);
            let key = SCOPING.replace_all(&MODULE_CLASS.replace_all(&written, ".$1"), "").into();
            rule_headers.push(RuleHeader { key, line: first_line + 1, body: (line, column) });
        }
    }
    rule_headers
}

/// Turns comments into spaces and a `<style>` tag into the end of a statement, moving nothing.
fn blanked(source: &str) -> String {
    let blank = |found: &regex::Captures| -> String {
        let filler = if found[0].starts_with('<') { ";" } else { " " };
        let blank_char = |c: char| if c == '\n' { c.into() } else { filler.repeat(c.len_utf16()) };
        found[0].chars().map(blank_char).collect()
    };
    NOT_RULES.replace_all(source, blank).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(css: &str) -> Vec<String> {
        rule_headers(css).into_iter().map(|header| header.key).collect()
    }

    #[test]
    fn a_rule_keeps_its_key_through_a_build() {
        let written = ".pay > b, a[rel='x'] {\r\n  color: teal }";
        for built in [
            r#".pay>b[data-v-7a7a37b1], a[rel="x"][data-v-7a7a37b1] { color: teal }"#,
            ".pay.svelte-1n46o8q > b:where(.svelte-1n46o8q), a[rel='x'] {color:teal}",
            "._pay_1x9fk_12 > b, a[rel=x] { /* brand */ color: teal }",
        ] {
            assert_eq!(keys(built), keys(written), "{built}");
        }
    }

    #[test]
    fn lines_are_those_of_the_selectors() {
        let file =
            "<p>a</p>\n<style scoped>\n/* b {\n} */\nh1,\nh2 { top: 0;\n  &:hover { top: 1px } }";
        let seen: Vec<_> =
            rule_headers(file).into_iter().map(|h| (h.key, h.line, h.body)).collect();
        assert_eq!(seen, [("h1,h2{top".into(), 5, (5, 4)), ("&:hover{top".into(), 7, (6, 11))]);
    }
}
