//! The reply of `CSS.getMatchedStylesForNode`.

use std::collections::BTreeSet;
use std::iter::once;

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Matched {
    inline_style: Option<Style>,
    /// The matching rules, the weakest first.
    #[serde(rename = "matchedCSSRules")]
    rules: Vec<RuleMatch>,
    /// The ancestors' styles, the parent's first.
    inherited: Vec<Matched>,
    css_property_rules: Vec<PropertyRule>,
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
    selector_list: SelectorList,
    /// The selectors of the rules around a nested rule, the innermost first.
    nesting_selectors: Vec<String>,
    layers: Vec<Text>,
    style: Style,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SelectorList {
    text: String,
    /// Declarations that stand directly in a nested `@media` have no selectors of their own.
    selectors: Vec<Text>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
struct Text {
    text: String,
}

/// An `@property` rule.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PropertyRule {
    property_name: Text,
    style: Style,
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
pub struct Property {
    pub name: String,
    pub value: String,
    pub range: Option<Range>,
    important: bool,
    disabled: bool,
    parsed_ok: Option<bool>,
}

/// A rule, or an element's `style` attribute.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    rule: Option<&'a Rule>,
    pub style: &'a Style,
}

impl Matched {
    pub fn uses_sheet(&self, id: &str) -> bool {
        let mut blocks = self.levels().flat_map(Self::blocks);
        blocks.any(|block| block.style.style_sheet_id.as_deref() == Some(id))
    }

    /// The element's own styles, and then each ancestor's.
    pub fn levels(&self) -> impl Iterator<Item = &Self> {
        once(self).chain(&self.inherited)
    }

    /// The names of the standard properties that any level declares.
    pub fn property_names(&self) -> BTreeSet<&str> {
        let blocks = self.levels().flat_map(Self::blocks);
        let properties = blocks.flat_map(|block| block.style.written());
        properties.filter(|it| !it.is_variable()).map(|it| it.name.as_str()).collect()
    }

    /// A variable is inherited unless an `@property` rule says otherwise.
    pub fn inherits(&self, variable: &str) -> bool {
        let rule = self.css_property_rules.iter().rfind(|it| it.property_name.text == variable);
        let stops = |it: &Property| it.name == "inherits" && it.value.trim() == "false";
        !rule.is_some_and(|rule| rule.style.css_properties.iter().any(stops))
    }

    /// This level's blocks, the strongest first.
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        self.inline_block().into_iter().chain(self.rules.iter().rev().map(RuleMatch::block))
    }

    /// This level's declarations, the strongest first.
    pub fn declarations(&self) -> impl Iterator<Item = (Block<'_>, &Property)> {
        fn of(
            block: Block<'_>,
            important: bool,
        ) -> impl Iterator<Item = (Block<'_>, &'_ Property)> {
            let written = block.style.written().rev();
            written.filter(move |it| it.is_important() == important).map(move |it| (block, it))
        }
        // `!important` reverses the order of origins and layers, but not that within a layer.
        let layers = self
            .rules
            .chunk_by(|a, b| a.rule.origin == b.rule.origin && a.rule.layers == b.rule.layers);
        let rules = layers.flat_map(|layer| layer.iter().rev().map(RuleMatch::block));
        let important = self.inline_block().into_iter().chain(rules).flat_map(|it| of(it, true));
        important.chain(self.blocks().flat_map(|it| of(it, false)))
    }

    fn inline_block(&self) -> Option<Block<'_>> {
        self.inline_style.as_ref().map(|style| Block { rule: None, style })
    }
}

impl RuleMatch {
    fn block(&self) -> Block<'_> {
        Block { rule: Some(&self.rule), style: &self.rule.style }
    }
}

impl Block<'_> {
    /// Whether the page wrote it, and not the browser.
    pub fn is_authored(self) -> bool {
        self.rule.is_none_or(|rule| rule.origin == "regular")
    }

    /// A nested rule's selector is joined with those around it.
    pub fn selector(self) -> String {
        let Some(rule) = self.rule else { return "[style]".to_owned() };
        let list = &rule.selector_list;
        let has_own = !list.selectors.is_empty() || rule.nesting_selectors.is_empty();
        let outermost_first =
            rule.nesting_selectors.iter().rev().chain(has_own.then_some(&list.text));
        outermost_first.cloned().reduce(|outer, inner| nest(&outer, &inner)).unwrap_or_default()
    }
}

fn nest(outer: &str, inner: &str) -> String {
    let outer = if outer.contains(", ") { format!(":is({outer})") } else { outer.to_owned() };
    // Only the first `&` is replaced, or deep nesting could make the text grow exponentially.
    if inner.contains('&') { inner.replacen('&', &outer, 1) } else { format!("{outer} {inner}") }
}

impl Style {
    /// Chromium lists what was written and then repeats it as longhands, which have no range.
    pub fn written(&self) -> impl DoubleEndedIterator<Item = &Property> {
        let has_text = self.css_properties.iter().any(|property| property.range.is_some());
        self.css_properties.iter().filter(move |property| {
            // Chromium reports an important variable as one that it could not parse.
            let is_valid = property.parsed_ok != Some(false) || property.is_variable();
            is_valid && !property.disabled && property.range.is_some() == has_text
        })
    }
}

impl Property {
    pub fn is_variable(&self) -> bool {
        self.name.starts_with("--")
    }

    /// The value without `!important`.
    pub fn bare_value(&self) -> &str {
        self.value.trim_end().trim_end_matches("!important").trim()
    }

    fn is_important(&self) -> bool {
        self.important || self.value.trim_end().ends_with("!important")
    }
}
