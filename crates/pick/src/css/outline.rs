//! Reads enough of a sheet to recognise a served rule or variable in the file that it was built
//! from, where no source map leads there.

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

/// A line and a UTF-16 column, from 0.
pub type Position = (u32, u32);

/// The rules and the variables of a sheet, in their order.
#[derive(Default)]
pub struct Outline {
    pub rules: Vec<RuleHeader>,
    pub variables: Vec<VariableDeclaration>,
}

/// The beginning of a rule. Its texts are as they are both before and after a build.
pub struct RuleHeader {
    pub selector: String,
    pub first_property: String,
    /// Whether Tailwind's `@apply` writes some of its declarations.
    pub applies_utilities: bool,
    /// The selector's line, counted from 1.
    pub line: u32,
    /// Just after the `{`.
    pub body: Position,
    /// Where the first statement of the body begins.
    pub first_statement: Option<Position>,
}

pub struct VariableDeclaration {
    pub name: String,
    pub value: String,
    pub selector: String,
    pub start: Position,
}

impl RuleHeader {
    pub fn begins_like(&self, other: &Self) -> bool {
        self.selector == other.selector && self.first_property == other.first_property
    }
}

impl Outline {
    pub fn of(source: &str) -> Self {
        let css = blanked(source);
        let mut outline = Self::default();
        let mut position = (0, 0);
        let mut statement_start = None;
        // For each open block, the index of the innermost rule that is no `@media` or the like.
        let mut open: Vec<Option<usize>> = Vec::new();
        for (offset, c) in css.char_indices() {
            let before = position;
            position = match c {
                '\n' => (position.0 + 1, 0),
                _ => (position.0, position.1 + c.len_utf16() as u32),
            };
            if !matches!(c, '{' | '}' | ';') {
                if statement_start.is_none() && !c.is_whitespace() {
                    statement_start = Some((offset, before));
                    if let Some(rule) = outline.rules.last_mut() {
                        rule.first_statement.get_or_insert(before);
                    }
                }
                continue;
            }
            let (start_offset, start) = statement_start.take().unwrap_or((offset, before));
            let statement = &css[start_offset..offset];
            let around = open.last().copied().flatten();
            if let Some(rule) = around {
                outline.add_statement(statement, start, rule);
            }
            if c == '}' {
                open.pop();
            } else if c == '{' {
                let is_condition = statement.starts_with('@') && !statement.starts_with("@theme");
                open.push(if is_condition { around } else { Some(outline.rules.len()) });
                let property = css[offset + 1..].split([':', '{', '}']).next().unwrap_or_default();
                // A nested `@media` is told from its like by the rule that it is in.
                let owner = around.filter(|_| is_condition).map(|it| &*outline.rules[it].selector);
                let selector = owner.unwrap_or_default().to_owned() + &selector_key(statement);
                outline.rules.push(RuleHeader {
                    selector,
                    first_property: property.trim().to_owned(),
                    applies_utilities: false,
                    line: start.0 + 1,
                    body: position,
                    first_statement: None,
                });
            }
        }
        outline
    }

    fn add_statement(&mut self, statement: &str, start: Position, rule: usize) {
        let rule = &mut self.rules[rule];
        rule.applies_utilities |= statement.starts_with("@apply");
        if let Some((name, value)) = statement.split_once(':').filter(|it| it.0.starts_with("--")) {
            self.variables.push(VariableDeclaration {
                name: name.trim_end().to_owned(),
                value: value.replace(|c: char| c.is_whitespace() || matches!(c, '"' | '\''), ""),
                selector: rule.selector.clone(),
                start,
            });
        }
    }
}

fn selector_key(selector: &str) -> String {
    // Tailwind builds its theme into this rule.
    if selector.starts_with("@theme") {
        return ":root,:host".to_owned();
    }
    SCOPING.replace_all(&MODULE_CLASS.replace_all(selector, ".$1"), "").into_owned()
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
        Outline::of(css)
            .rules
            .into_iter()
            .map(|it| it.selector + "{" + &it.first_property)
            .collect()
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
        let rules = Outline::of(file).rules;
        let seen: Vec<_> = rules.iter().map(|it| (&*it.selector, it.line, it.body)).collect();
        assert_eq!(seen, [("h1,h2", 5, (5, 4)), ("&:hover", 7, (6, 11))]);
    }
}
