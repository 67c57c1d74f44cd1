//! Lines up the items of two looks.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use porthole_browser::{Look, blur};
use similar::{Algorithm, DiffTag};

use super::label_of;

const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// All numbers are indexes of nodes, in the look before and in the look after.
#[derive(Default)]
pub(super) struct Alignment {
    pub pairs: Vec<(usize, usize)>,
    pub gaps: Vec<Gap>,
    /// The items that are in another order, as they stood and as they stand.
    pub moved: Option<Gap>,
}

/// Items that went, and those that came in their place.
#[derive(Clone, Default)]
pub(super) struct Gap {
    pub old: Vec<usize>,
    pub new: Vec<usize>,
    pub beside: Option<(usize, usize)>,
}

struct Items {
    nodes: Vec<usize>,
    keys: Vec<String>,
}

impl Items {
    fn of(look: &Look) -> Self {
        let nodes: Vec<usize> =
            (0..look.nodes.len()).filter(|at| look.nodes[*at].is_item).collect();
        Self { keys: nodes.iter().map(|at| key_of(look, *at)).collect(), nodes }
    }
}

fn key_of(look: &Look, at: usize) -> String {
    let node = &look.nodes[at];
    match node.text.as_str() {
        "" => format!("<{}>{}", node.tag, blur(label_of(node))),
        text => blur(text).into_owned(),
    }
}

pub(super) fn align(before: &Look, after: &Look) -> Alignment {
    let (old, new) = (Items::of(before), Items::of(after));
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old.keys, &new.keys, deadline);
    let (mut alignment, mut gaps) = (Alignment::default(), Vec::new());
    for operation in &operations {
        let (tag, olds, news) = operation.as_tag_tuple();
        let is_at_cut = olds.end == old.nodes.len() && (before.is_cut || after.is_cut);
        let (olds, news) = (old.nodes[olds].to_vec(), new.nodes[news].to_vec());
        if tag == DiffTag::Equal {
            alignment.pairs.extend(olds.into_iter().zip(news));
        } else if !is_at_cut {
            gaps.push(Gap { old: olds, new: news, beside: alignment.pairs.last().copied() });
        }
    }
    alignment.moved = take_moved(before, after, &mut gaps, [&old, &new]);
    for gap in gaps {
        alignment.add(before, after, gap);
    }
    alignment
}

/// An item that went from one place and came to another has moved. A number may do so by chance.
fn take_moved(before: &Look, after: &Look, gaps: &mut [Gap], items: [&Items; 2]) -> Option<Gap> {
    let went: HashSet<_> =
        gaps.iter().flat_map(|it| &it.old).map(|at| key_of(before, *at)).collect();
    let came: HashSet<_> =
        gaps.iter().flat_map(|it| &it.new).map(|at| key_of(after, *at)).collect();
    let is_telling = |key: &&String| !key.starts_with('<') && key.chars().any(char::is_alphabetic);
    went.intersection(&came).find(is_telling)?;
    let has_moved = |key: &String| went.contains(key) && came.contains(key);
    let keep_others =
        |look: &Look, nodes: &mut Vec<usize>| nodes.retain(|at| !has_moved(&key_of(look, *at)));
    let only_moves = went == came;
    for gap in gaps {
        keep_others(before, &mut gap.old);
        keep_others(after, &mut gap.new);
    }
    // From the first item that differs to the last, both orders can be read.
    let [old, new] = items;
    let pairs = || old.keys.iter().zip(&new.keys);
    let start = pairs().take_while(|(one, other)| one == other).count();
    let ends = old.keys.iter().rev().zip(new.keys.iter().rev());
    let end = ends.take_while(|(one, other)| one == other).count();
    let [old, new] = items.map(|it| {
        let span = (start..it.nodes.len().saturating_sub(end))
            .filter(|at| only_moves || has_moved(&it.keys[*at]));
        span.map(|at| it.nodes[at]).collect()
    });
    Some(Gap { old, new, beside: None })
}

impl Alignment {
    fn add(&mut self, before: &Look, after: &Look, mut gap: Gap) {
        let letters = |look: &Look, nodes: &[usize]| {
            let keys: String = nodes.iter().map(|at| key_of(look, *at)).collect();
            let mut letters: Vec<char> = keys.chars().filter(|it| !it.is_whitespace()).collect();
            letters.sort_unstable();
            letters
        };
        if gap.old.len() == gap.new.len() {
            return self.pairs.extend(gap.old.into_iter().zip(gap.new));
        }
        // The same text is only divided among other elements.
        if letters(before, &gap.old) == letters(after, &gap.new) {
            return;
        }
        let mut from = 0;
        gap.old.retain(|old| {
            let own = &before.nodes[*old];
            let is_alike = |new: &usize| {
                let other = &after.nodes[*new];
                own.tag == other.tag && own.classes == other.classes && own.id == other.id
            };
            let Some(offset) = gap.new[from..].iter().position(is_alike) else { return true };
            from += offset;
            self.pairs.push((*old, gap.new.remove(from)));
            false
        });
        if !gap.old.is_empty() || !gap.new.is_empty() {
            self.gaps.push(gap);
        }
    }
}
