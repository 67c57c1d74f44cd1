//! What differs between two looks at a page, as a user would see it.
//!
//! The page's items are lined up by their text, so new wrappers, tags and class names are no change.

mod align;
mod writes;

use std::collections::{BTreeSet, HashSet};

use align::{Alignment, align};
use porthole_browser::{Look, LookedNode, blur};

const UNREAD_OVERLAY: &str = "The dev server shows an error";
const MAX_LISTED_ITEMS: usize = 8;
/// The other properties often follow from these, so these name a change.
const LEADING_STYLES: [&str; 4] = ["font-size", "background-color", "color", "display"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Status,
    Address,
    Error,
    Obstacle,
    Removed,
    /// With the request, such as `POST /items`.
    Write(String),
    Text,
    Attribute(String),
    Added,
    Moved,
    Title,
    Overflow,
    Style(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub kind: Kind,
    pub before: String,
    pub after: String,
    /// The nodes that it is about, in the look before and in the look after.
    pub old: Vec<usize>,
    pub new: Vec<usize>,
    /// A node that is in both looks, at the place of what was added or removed.
    pub beside: Option<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Looks<'a> {
    pub before: &'a Look,
    pub after: &'a Look,
}

impl Change {
    fn of(kind: Kind, before: impl Into<String>, after: impl Into<String>) -> Self {
        let (before, after) = (before.into(), after.into());
        Self { kind, before, after, old: Vec::new(), new: Vec::new(), beside: None }
    }

    fn at(self, (old, new): (usize, usize)) -> Self {
        Self { old: vec![old], new: vec![new], ..self }
    }

    /// What two takes have in common, though their ids and times differ.
    pub fn essence(&self) -> (Kind, String, String) {
        (self.kind.clone(), blur(&self.before).into_owned(), blur(&self.after).into_owned())
    }
}

impl<'a> Looks<'a> {
    /// Each node of a change, with its look. Those from before come first.
    pub fn nodes(self, change: &Change) -> impl Iterator<Item = (&'a Look, usize)> {
        let old = change.old.iter().map(move |index| (self.before, *index));
        old.chain(change.new.iter().map(move |index| (self.after, *index)))
    }

    pub fn changes(self) -> Vec<Change> {
        let Self { before, after } = self;
        // On another page, or a broken one, everything differs.
        if before.status != after.status {
            return vec![Change::of(
                Kind::Status,
                before.status.to_string(),
                after.status.to_string(),
            )];
        }
        if blur(&before.address) != blur(&after.address) {
            return vec![Change::of(Kind::Address, &before.address, &after.address)];
        }
        let mut changes = self.errors();
        let [had, has] = [before, after].map(|it| it.nodes.iter().filter(|it| it.is_item).count());
        let has_overlay = before.overlay.is_some() || after.overlay.is_some();
        if has_overlay || !changes.is_empty() && had.min(has) * 2 <= had.max(has) {
            return changes;
        }
        if blur(&before.title) != blur(&after.title) {
            changes.push(Change::of(Kind::Title, &before.title, &after.title));
        }
        if before.overflows != after.overflows {
            let words = |look: &Look| if look.overflows { "scrolls sideways" } else { "fits" };
            changes.push(Change::of(Kind::Overflow, words(before), words(after)));
        }
        if before.obstacle.is_some() != after.obstacle.is_some() {
            let [was, is] = [before, after].map(|it| it.obstacle.clone().unwrap_or_default());
            changes.push(Change::of(Kind::Obstacle, was, is));
        }
        changes.extend(writes::changes(&before.writes, &after.writes));
        changes.extend(self.item_changes(&align(before, after)));
        changes
    }

    fn errors(self) -> Vec<Change> {
        let beyond = |look: &'a Look, other: &Look| {
            let is_known = |error: &&String| other.errors.iter().any(|it| blur(it) == blur(error));
            let overlay = look.overlay.as_ref().filter(|_| other.overlay.is_none());
            // An overlay in a frame of its own has no text here.
            let overlay =
                overlay.map(|text| if text.is_empty() { UNREAD_OVERLAY } else { text.as_str() });
            look.errors.iter().find(|error| !is_known(error)).map(String::as_str).or(overlay)
        };
        let new = beyond(self.after, self.before).map(|it| Change::of(Kind::Error, "", it));
        let gone = beyond(self.before, self.after).map(|it| Change::of(Kind::Error, it, ""));
        new.into_iter().chain(gone).collect()
    }

    fn item_changes(self, Alignment { pairs, gaps, moved }: &Alignment) -> Vec<Change> {
        let mut changes = Vec::new();
        for gap in gaps {
            let (old, new) = (listed(self.before, &gap.old), listed(self.after, &gap.new));
            let kind = match (&gap.old[..], &gap.new[..]) {
                (_, []) => Kind::Removed,
                ([], _) => Kind::Added,
                _ => Kind::Text,
            };
            let (nodes, beside) = (gap.clone(), gap.beside);
            changes.push(Change {
                old: nodes.old,
                new: nodes.new,
                beside,
                ..Change::of(kind, old, new)
            });
        }
        if let Some(gap) = moved {
            let (old, new) = (listed(self.before, &gap.old), listed(self.after, &gap.new));
            let change = Change::of(Kind::Moved, old, new);
            changes.push(Change { old: gap.old.clone(), new: gap.new.clone(), ..change });
        }
        // Where rows have moved, nothing tells which checkbox is which.
        let is_known =
            |pair: &(usize, usize)| moved.is_none() || !self.before.nodes[pair.0].text.is_empty();
        let pairs: Vec<_> = pairs.iter().copied().filter(is_known).collect();
        for pair in self.with_containers(&pairs) {
            let (old, new) = (&self.before.nodes[pair.0], &self.after.nodes[pair.1]);
            if blur(&old.text) != blur(&new.text) && old.is_item && new.is_item {
                changes.push(Change::of(Kind::Text, &old.text, &new.text).at(pair));
            }
            changes.extend(attribute_changes(old, new).map(|change| change.at(pair)));
            changes.extend(self.style_change(old, new).map(|change| change.at(pair)));
        }
        changes
    }

    /// Adds the containers around the paired items, as far up as they are evidently the same.
    fn with_containers(self, items: &[(usize, usize)]) -> BTreeSet<(usize, usize)> {
        let mut pairs: BTreeSet<_> = items.iter().copied().collect();
        let mut taken: HashSet<usize> = items.iter().map(|pair| pair.0).collect();
        for (old, new) in items {
            let olds: Vec<usize> = ancestry(self.before, *old).skip(1).collect();
            let mut news: Vec<usize> = ancestry(self.after, *new).skip(1).collect();
            let is_as_deep = olds.len() == news.len();
            for old in olds {
                let own = &self.before.nodes[old];
                let is_same = |new: &usize| {
                    let other = &self.after.nodes[*new];
                    let is_named = !own.classes.is_empty() || !["div", "span"].contains(&&*own.tag);
                    is_as_deep || is_named && own.tag == other.tag && own.classes == other.classes
                };
                let Some(place) = news.iter().position(is_same) else { continue };
                let new = news.drain(..=place).next_back();
                if !taken.insert(old) {
                    break;
                }
                pairs.extend(new.map(|new| (old, new)));
            }
        }
        pairs
    }

    fn style_change(self, old: &LookedNode, new: &LookedNode) -> Option<Change> {
        let (before, after) =
            (self.before.styles.get(old.style)?, self.after.styles.get(new.style)?);
        let differs = |name: &&str| match (before.get(*name), after.get(*name)) {
            (Some(was), Some(is)) => was != is && blur(was) != blur(is),
            _ => false,
        };
        let name =
            LEADING_STYLES.into_iter().chain(before.keys().map(String::as_str)).find(differs)?;
        Some(Change::of(Kind::Style(name.to_owned()), &before[name], &after[name]))
    }
}

fn attribute_changes<'a>(old: &'a LookedNode, new: &'a LookedNode) -> impl Iterator<Item = Change> {
    let names: BTreeSet<&String> = old.attributes.keys().chain(new.attributes.keys()).collect();
    names.into_iter().filter_map(move |name| {
        let [was, is] = [old, new].map(|node| node.attributes.get(name).map_or("", String::as_str));
        (blur(was) != blur(is)).then(|| Change::of(Kind::Attribute(name.clone()), was, is))
    })
}

/// A node and all that lie around it, innermost first.
pub(crate) fn ancestry(look: &Look, node: usize) -> impl Iterator<Item = usize> {
    // A parent comes before its children, which also keeps a page from sending a cycle.
    std::iter::successors(Some(node), |at| look.nodes[*at].parent.filter(|parent| parent < at))
}

/// The node and all that lie in it.
pub(crate) fn subtree(look: &Look, node: usize) -> &[LookedNode] {
    let inner = look.nodes[node + 1..].iter().take_while(|it| it.parent >= Some(node));
    &look.nodes[node..=node + inner.count()]
}

/// The words that a user would call an item by.
pub(crate) fn label_of(node: &LookedNode) -> &str {
    let is_button =
        matches!(node.attributes.get("type").map(String::as_str), Some("submit" | "button"));
    let names =
        [if is_button { "value" } else { "aria-label" }, "placeholder", "alt", "title", "name"];
    let stated = names.iter().find_map(|name| node.attributes.get(*name));
    if node.text.is_empty() { stated.map_or("", String::as_str) } else { &node.text }
}

/// Elements with one signature were most likely written by the same markup.
pub(crate) fn signature(look: &Look, node: usize) -> String {
    let parts = ancestry(look, node).take(3).map(|at| &look.nodes[at]);
    parts.map(|node| format!("{}.{} ", node.tag, node.classes.join("."))).collect()
}

fn listed(look: &Look, nodes: &[usize]) -> String {
    let name = |node: &LookedNode| match label_of(node) {
        "" => format!("<{}>", node.tag),
        label => label.to_owned(),
    };
    let mut nodes: Vec<&LookedNode> = nodes.iter().map(|at| &look.nodes[*at]).collect();
    if nodes.iter().any(|node| !node.text.is_empty()) {
        nodes.retain(|node| !node.text.is_empty());
    }
    let shown = nodes.iter().take(MAX_LISTED_ITEMS).map(|node| name(node));
    let rest = (nodes.len() > MAX_LISTED_ITEMS).then(|| "…".to_owned());
    shown.chain(rest).collect::<Vec<_>>().join(" · ")
}
