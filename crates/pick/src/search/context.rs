//! How well the tags around a node fit the elements around the picked one.

use super::evidence::{of_call_site, of_descendants, of_tag};
use super::live::{Level, Shape, Surroundings};
use crate::markup::{Kind, Node};

/// Each level further out counts this much of the one before.
const DECAY: f32 = 0.88;
/// How many elements a component may put between its parent and its children.
const MAX_GAP: usize = 9;
const MAX_COMPARED_CHILDREN: usize = 6;

pub struct Context<'a> {
    pub nodes: &'a [Node],
    pub live: &'a Surroundings,
    /// The folded name of the custom element whose template the nodes are.
    pub host: Option<String>,
}

impl Context<'_> {
    /// The points of a node's ancestors and of their siblings, if the node made the element that
    /// is `depth` levels above the picked one.
    pub fn of_ancestors(&self, node: usize, depth: usize) -> f32 {
        let (mut points, mut weight) = (0.0, 1.0);
        let (mut current, mut level) = (node, depth);
        // After a component, it is not known which element the current node made.
        let mut is_aligned = true;
        for _ in 0..self.live.levels.len() {
            let inner = &self.nodes[current];
            if is_aligned {
                points += weight * self.of_siblings(inner, &self.live.levels[level]);
            }
            let Some(parent) = inner.parent else {
                return points + self.of_host(level, is_aligned);
            };
            let outer = &self.nodes[parent];
            let above = &self.live.levels[level + 1..];
            let above = &above[..above.len().min(MAX_GAP)];
            let gap_cost = match (is_aligned, inner.is_optional) {
                (false, _) => 0.1,
                (true, true) => 1.2,
                (true, false) => 2.5,
            };
            let fitting = above.iter().enumerate().filter(|(_, it)| it.shape.key == outer.key);
            let scored = fitting.map(|(gap, it)| {
                let is_implied = gap == 1 && above[0].shape.key == "tbody";
                let cost = if is_implied { 0.0 } else { gap_cost * gap.min(2) as f32 };
                (gap, 1.0 + 0.6 * of_tag(outer, &it.shape).clamp(-7.0, 7.0) - cost)
            });
            match scored.rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((gap, fit)) => {
                    points += weight * if is_aligned { fit } else { fit.max(-1.5) };
                    (level, is_aligned) = (level + gap + 1, true);
                }
                None if outer.kind != Kind::Element => {
                    let fits = above.iter().take(4).map(|it| of_call_site(outer, &[&it.shape]));
                    points += weight * 0.4 * fits.reduce(f32::max).unwrap_or(0.0).clamp(-4.0, 6.0);
                    is_aligned = false;
                }
                None if above.is_empty() => break,
                // A component may show its children elsewhere, as a dialog does.
                None => return points - weight * if is_aligned { 4.0 } else { 1.0 },
            }
            current = parent;
            weight *= DECAY;
        }
        points
    }

    fn of_host(&self, level: usize, is_aligned: bool) -> f32 {
        let mut above = self.live.levels.iter().skip(level + 1);
        let is_host = |it: &Level| Some(&it.shape.key) == self.host.as_ref();
        match &self.host {
            None => 0.0,
            Some(_) if is_aligned && above.clone().next().is_some_and(is_host) => 4.0,
            Some(_) if above.any(is_host) => 1.5,
            Some(_) => -1.5,
        }
    }

    fn of_siblings(&self, node: &Node, level: &Level) -> f32 {
        let mut points = self.of_rank(node, level);
        for (written, live) in node.neighbours.iter().zip(&level.neighbours) {
            let Some(written) = written.map(|index| &self.nodes[index]) else { continue };
            let is_required = node.parent.is_some() && !node.is_optional && !written.is_optional;
            let floor = if is_required { -4.0 } else { 0.0 };
            points += match live.as_ref().and_then(|live| self.of_relative(written, live)) {
                Some(fit) => 0.4 * (fit + 0.7).clamp(floor, 8.0),
                None if is_required && written.kind == Kind::Element => -1.0,
                None => 0.0,
            };
        }
        points
    }

    /// Like tags in a row differ in nothing but their place.
    fn of_rank(&self, node: &Node, level: &Level) -> f32 {
        let parent = node.parent.filter(|_| node.kind != Kind::Helper);
        let Some(parent) = parent.map(|index| &self.nodes[index]) else { return 0.0 };
        let count = parent.children.len();
        let from_end = count - 1 - node.rank;
        let live_from_end = level.sibling_count.saturating_sub(level.rank + 1);
        let (first, last) = parent.fixed_ends;
        let is_tag = parent.kind == Kind::Element;
        let is_same_count = count == level.sibling_count;
        let agrees = if is_tag && node.rank < first {
            node.rank == level.rank || (from_end < last && from_end == live_from_end)
        } else if is_tag && from_end < last {
            from_end == live_from_end
        } else if is_same_count && !node.is_optional {
            node.rank == level.rank
        } else {
            return 0.0;
        };
        match agrees {
            true if is_same_count && count > 1 => 1.5,
            true => 0.5,
            false => -1.5,
        }
    }

    /// The points of a sibling or a child. A tag of another name has none.
    fn of_relative(&self, node: &Node, shape: &Shape) -> Option<f32> {
        let own = match node.kind {
            _ if node.key == shape.key => of_tag(node, shape),
            Kind::Component | Kind::Dynamic => of_call_site(node, &[shape]),
            _ => return None,
        };
        Some(own + of_descendants(self.nodes, node, shape))
    }

    /// The points of a node's content, if the node made the picked element.
    pub fn of_children(&self, node: &Node) -> f32 {
        let element = self.live.element();
        let mut points = 0.0_f32;
        for child in node.children.iter().take(MAX_COMPARED_CHILDREN) {
            let child = &self.nodes[*child];
            let fits = self.live.children.iter().filter_map(|it| self.of_relative(child, it));
            // The browser puts a table's rows into a `tbody` that need not be written.
            let is_required =
                !child.is_optional && child.kind == Kind::Element && node.key != "table";
            let floor = if is_required { -4.0 } else { 0.0 };
            points += match fits.reduce(f32::max) {
                Some(fit) => 0.5 * (fit + 1.0).clamp(floor, 8.0),
                None if is_required && element.child_count <= self.live.children.len() => -2.0,
                None => 0.0,
            };
        }
        let is_empty = node.children.is_empty() && node.code.is_none() && !node.has_spread;
        if is_empty && element.child_count > 0 {
            points -= 1.5;
        }
        points.clamp(-6.0, 8.0)
    }
}
