//! The CSS rules that win on an element, the variables that they use, and where each was written.

mod cascade;
mod matched;
mod outline;
mod properties;
mod sheet_files;
mod sheet_source;
mod variables;

use std::collections::HashMap;

use porthole_cdp::Element;
use porthole_protocol::{CssValue, CssVariable, SourcePlace, WinningRule};
use porthole_text::clip;
use serde_json::json;

use self::cascade::Winner;
pub use self::matched::Matched;
use self::matched::Style;
use self::properties::{Longhands, Relevance};
use self::sheet_source::SheetSource;
use self::variables::{Chains, Setter, Variable};
use super::inspector::{Inspector, Sheet};
use super::scripts::STYLES;
use super::source::SourceResolver;
use crate::Result;

const MAX_RULES: usize = 16;
const MAX_DECLARATIONS: usize = 12;
const MAX_VARIABLES: usize = 16;
const MAX_TEXT: usize = 120;

type PlacedRule<'a> = (Winner<'a>, Option<SourcePlace>);

pub async fn styles_of(
    element: &Element,
    inspector: &Inspector,
    resolver: Option<&SourceResolver>,
) -> Result<(Vec<WinningRule>, Vec<CssVariable>)> {
    let (matched, sheets) = inspector.matched_styles(element).await?;
    let longhands = Longhands::of(&matched, element).await?;
    let mut sheets = Sheets { sheets, element, resolver, sources: HashMap::new() };
    let rules = most_relevant(cascade::winners(&matched, &longhands), &mut sheets).await;

    let mut chains = Chains::new(&matched, &sheets.sheets);
    for (winner, _) in &rules {
        for (property, _) in &winner.declarations {
            chains.follow(&property.value, winner.level);
        }
    }
    let variables = describe_variables(chains.variables, &mut sheets).await?;
    Ok((rules.into_iter().map(describe_rule).collect(), variables))
}

async fn most_relevant<'a>(
    winners: Vec<Winner<'a>>,
    sheets: &mut Sheets<'_>,
) -> Vec<PlacedRule<'a>> {
    let mut rules = Vec::new();
    for mut winner in winners {
        let place = sheets.place_of_rule(winner.block.style).await;
        // The class list already tells what such a utility does.
        if place.is_none() && sheets.is_from_tailwind(winner.block.style) {
            winner.declarations.retain(|(_, relevance)| *relevance != Relevance::Other);
        }
        winner.truncate(MAX_DECLARATIONS);
        if !winner.declarations.is_empty() {
            rules.push((winner, place));
        }
    }
    rules.sort_by_cached_key(|(winner, place)| {
        let selector = winner.block.selector();
        let is_specific = selector.contains(['.', '#']) || selector.starts_with('[');
        let is_reset = place.is_none() && !is_specific;
        (is_reset, winner.relevance())
    });
    rules.truncate(MAX_RULES);
    rules
}

fn describe_rule((winner, source): PlacedRule<'_>) -> WinningRule {
    let inherited = if winner.level > 0 { "(inherited) " } else { "" };
    let declarations = winner.declarations.iter().map(|(property, _)| CssValue {
        property: clipped(&property.name),
        value: clipped(&property.value),
    });
    WinningRule {
        selector: format!("{inherited}{}", clipped(&winner.block.selector())),
        declarations: declarations.collect(),
        source,
    }
}

async fn describe_variables(
    variables: Vec<Variable<'_>>,
    sheets: &mut Sheets<'_>,
) -> Result<Vec<CssVariable>> {
    if variables.is_empty() {
        return Ok(Vec::new());
    }
    // What no rule sets may still have a value, from `@property` or an animation.
    let names: Vec<_> = variables.iter().map(|variable| variable.name).collect();
    let computed: Vec<String> = STYLES.call(sheets.element, "values", &[json!(names)]).await?;
    let mut described = Vec::new();
    for (Variable { name, setter }, computed) in variables.into_iter().zip(computed) {
        let name = clipped(name);
        described.push(match setter {
            Some(setter) => CssVariable {
                name,
                value: Some(clipped(&setter.property.value)),
                selector: Some(clipped(&setter.block.selector())),
                source: sheets.place_of_variable(setter).await,
            },
            None => {
                let value = (!computed.is_empty()).then(|| clipped(&computed));
                CssVariable { name, value, selector: None, source: None }
            }
        });
    }
    // The project's own variables, and missing ones, matter more than a library's.
    described.sort_by_key(|variable| variable.source.is_none() && variable.value.is_some());
    described.truncate(MAX_VARIABLES);
    Ok(described)
}

/// The sheets that style an element. The files behind each are read when first needed.
struct Sheets<'a> {
    sheets: Vec<Sheet>,
    element: &'a Element,
    resolver: Option<&'a SourceResolver>,
    sources: HashMap<usize, SheetSource>,
}

impl Sheets<'_> {
    fn is_from_tailwind(&self, style: &Style) -> bool {
        self.index_of(style).is_some_and(|index| self.sheets[index].text.contains("--tw-"))
    }

    async fn place_of_rule(&mut self, style: &Style) -> Option<SourcePlace> {
        let resolver = self.resolver?;
        self.source_of(style).await?.of_rule(style.range?, resolver).await
    }

    async fn place_of_variable(&mut self, setter: Setter<'_>) -> Option<SourcePlace> {
        let resolver = self.resolver?;
        let source = self.source_of(setter.block.style).await?;
        source.of_variable(setter.property.range?, resolver).await
    }

    async fn source_of(&mut self, style: &Style) -> Option<&mut SheetSource> {
        let index = self.index_of(style)?;
        if !self.sources.contains_key(&index) {
            let source = SheetSource::of(&self.sheets[index], self.element, self.resolver?).await;
            self.sources.insert(index, source);
        }
        self.sources.get_mut(&index)
    }

    fn index_of(&self, style: &Style) -> Option<usize> {
        let id = style.style_sheet_id.as_deref()?;
        self.sheets.iter().position(|sheet| sheet.header.style_sheet_id == id)
    }
}

fn clipped(text: &str) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_TEXT).into_owned()
}
