//! Works out which declarations win on an element.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::matched::{Block, Matched, Property};
use super::properties::{Longhands, Relevance, is_inherited, relevance};

pub struct Winner<'a> {
    pub block: Block<'a>,
    /// 0 for the element itself, 1 for its parent, and so on.
    pub level: usize,
    /// In the order in which they were written.
    pub declarations: Vec<(&'a Property, Relevance)>,
}

/// The page's own rules that decide something: the element's, the strongest first, and then those
/// that it inherits from.
pub fn winners<'a>(matched: &'a Matched, longhands: &Longhands) -> Vec<Winner<'a>> {
    let mut decided_below = HashSet::new();
    let mut winners = Vec::new();
    for (level, styles) in matched.levels().enumerate() {
        let mut decided = decided_below.clone();
        let mut won = HashMap::new();
        for (_, property) in styles.declarations() {
            let mut newly_decided: Vec<_> = longhands.get(&property.name).collect();
            newly_decided
                .retain(|name| (level == 0 || is_inherited(name)) && decided.insert(*name));
            // `inherit` beats this element's weaker rules, and leaves the value to an ancestor.
            if property.bare_value() == "inherit" {
                continue;
            }
            if let Some(best) = newly_decided.iter().map(|name| relevance(name)).min() {
                won.insert(ptr::from_ref(property), best);
            }
            decided_below.extend(newly_decided);
        }
        for block in styles.blocks().filter(|block| block.is_authored()) {
            let written = block.style.written();
            let declarations: Vec<_> =
                written.filter_map(|it| Some((it, *won.get(&ptr::from_ref(it))?))).collect();
            if !declarations.is_empty() {
                winners.push(Winner { block, level, declarations });
            }
        }
    }
    winners
}

impl Winner<'_> {
    pub fn relevance(&self) -> Relevance {
        self.declarations.iter().map(|(_, relevance)| *relevance).min().unwrap_or(Relevance::Other)
    }

    /// Drops the least relevant declarations beyond `limit`, and keeps the order of the rest.
    pub fn truncate(&mut self, limit: usize) {
        let mut numbered: Vec<_> = self.declarations.drain(..).enumerate().collect();
        numbered.sort_by_key(|(_, (_, relevance))| *relevance);
        numbered.truncate(limit);
        numbered.sort_by_key(|(number, _)| *number);
        self.declarations = numbered.into_iter().map(|(_, declaration)| declaration).collect();
    }
}
