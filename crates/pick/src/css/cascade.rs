//! Works out which declarations win, from the reply of `CSS.getMatchedStylesForNode`.

use std::collections::HashSet;

use porthole_protocol::CssValue;
use porthole_text::clip;
use serde::Deserialize;

const MAX_RULES: usize = 10;
const MAX_DECLARATIONS: usize = 12;
const MAX_TEXT: usize = 120;

/// The inherited properties that people ask about when they point at text.
const INHERITED: [&str; 6] =
    ["color", "font-family", "font-size", "font-weight", "line-height", "text-align"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Matched {
    inline_style: Option<Style>,
    /// The matching rules, the weakest first.
    #[serde(rename = "matchedCSSRules")]
    rules: Vec<RuleMatch>,
    /// The ancestors' styles, the parent's first.
    inherited: Vec<Matched>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RuleMatch {
    rule: Rule,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rule {
    origin: String,
    selector_list: Selectors,
    style: Style,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Selectors {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Style {
    pub style_sheet_id: Option<String>,
    /// The range begins just after the `{`.
    pub range: Option<Range>,
    css_properties: Vec<Property>,
}

/// Lines and columns count from 0.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Range {
    pub start_line: u32,
    pub start_column: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Property {
    name: String,
    value: String,
    important: bool,
    disabled: bool,
    parsed_ok: Option<bool>,
    range: Option<Range>,
    longhand_properties: Vec<Property>,
}

pub struct Winner<'a> {
    pub selector: String,
    pub style: &'a Style,
    pub declarations: Vec<CssValue>,
}

/// The page's own rules that decide something, the strongest first.
pub fn winners(matched: &Matched) -> Vec<Winner<'_>> {
    let mut decided = HashSet::new();
    let mut winners = winners_on(matched, &mut decided, |_| true);
    for ancestor in &matched.inherited {
        let inherited = winners_on(ancestor, &mut decided, |name| INHERITED.contains(&name));
        winners.extend(inherited.into_iter().map(|winner| Winner {
            selector: format!("(inherited) {}", winner.selector),
            ..winner
        }));
    }
    winners.truncate(MAX_RULES);
    winners
}

fn winners_on<'a>(
    matched: &'a Matched,
    decided: &mut HashSet<&'a str>,
    counts: impl Fn(&str) -> bool,
) -> Vec<Winner<'a>> {
    let inline = matched.inline_style.iter().map(|style| ("[style]", style, true));
    let rules = matched.rules.iter().rev().map(|RuleMatch { rule }| {
        (rule.selector_list.text.as_str(), &rule.style, rule.origin == "regular")
    });
    let strongest_first: Vec<_> = inline.chain(rules).collect();

    let mut won: Vec<Vec<CssValue>> = vec![Vec::new(); strongest_first.len()];
    for important in [true, false] {
        for ((_, style, _), won) in strongest_first.iter().zip(&mut won) {
            for property in style.written().rev().filter(|p| p.important == important) {
                let undecided = property.longhands().filter(|name| counts(name));
                // `inherit` passes the decision on to an ancestor's rule.
                let passes_on = property.value == "inherit";
                if undecided.filter(|name| !passes_on && decided.insert(name)).count() > 0 {
                    let value = clipped(&property.value);
                    won.insert(0, CssValue { property: clipped(&property.name), value });
                }
            }
        }
    }

    let winner = |((selector, style, is_authored), mut declarations): ((_, _, bool), Vec<_>)| {
        declarations.truncate(MAX_DECLARATIONS);
        (is_authored && !declarations.is_empty()).then(|| Winner {
            selector: clipped(selector),
            style,
            declarations,
        })
    };
    strongest_first.into_iter().zip(won).filter_map(winner).collect()
}

impl Matched {
    pub fn uses_sheet(&self, id: &str) -> bool {
        self.rules.iter().any(|it| it.rule.style.style_sheet_id.as_deref() == Some(id))
            || self.inherited.iter().any(|ancestor| ancestor.uses_sheet(id))
    }
}

impl Style {
    /// Chromium lists what was written and then repeats it as longhands, which have no range.
    fn written(&self) -> impl DoubleEndedIterator<Item = &Property> {
        let has_text = self.css_properties.iter().any(|property| property.range.is_some());
        self.css_properties.iter().filter(move |property| {
            let is_in_force = !property.disabled && property.parsed_ok != Some(false);
            is_in_force && property.range.is_some() == has_text && !property.name.starts_with("--")
        })
    }
}

impl Property {
    fn longhands(&self) -> impl Iterator<Item = &str> {
        let parts = match self.longhand_properties.as_slice() {
            [] => std::slice::from_ref(self),
            parts => parts,
        };
        parts.iter().map(|part| part.name.as_str())
    }
}

fn clipped(text: &str) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_TEXT).into_owned()
}
