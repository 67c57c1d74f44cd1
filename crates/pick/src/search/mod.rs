//! Searches a project's markup for the node that made an element.

mod component;
mod context;
mod evidence;
mod files;
mod live;
mod text;
mod wrapper;

use std::sync::Arc;

use porthole_protocol::SourcePlace;

pub use self::component::Component;
use self::context::Context;
pub use self::files::PageClues;
use self::live::Shape;
pub use self::live::Surroundings;
use self::text::FoundPhrase;
use crate::index::{Document, Format};
use crate::markup::{Kind, Language, Node};
use crate::words::fold;

/// Only this many nodes, the best by themselves, are compared with the element's surroundings.
const MAX_COMPARED: usize = 1200;
/// Nodes that trail the best by more than this cannot catch up.
const MAX_LAG: f32 = 14.0;
const MAX_MATCHES: usize = 16;
/// How far above the element a component's outermost one is looked for.
const MAX_DEPTH: usize = 8;
/// That limit where nothing says that a component made the element.
const MAX_GUESSED_DEPTH: usize = 3;

/// A node, with how well it fits.
#[derive(Clone)]
pub struct Match {
    pub document: Arc<Document>,
    pub index: usize,
    pub points: f32,
    /// The part of the points that the node has by itself.
    pub own_points: f32,
    /// How many levels above the picked element the node's own element is.
    pub depth: usize,
}

/// A line of the project that was running when the element was made.
pub struct Caller {
    pub document: Arc<Document>,
    pub line: Option<u32>,
}

/// What the nodes are searched for.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The element's own tag, or whatever stands for it.
    Element,
    /// The call site of a component that the element is in.
    CallSite,
}

pub struct Search<'a> {
    pub documents: &'a [Arc<Document>],
    live: Surroundings,
    clues: &'a PageClues,
    /// The innermost is first.
    callers: &'a [Caller],
    phrases: Vec<FoundPhrase<'a>>,
}

impl Match {
    pub fn new(document: &Arc<Document>, index: usize) -> Self {
        Self { document: document.clone(), index, points: 0.0, own_points: 0.0, depth: 0 }
    }

    pub fn node(&self) -> &Node {
        &self.document.nodes()[self.index]
    }

    pub fn place(&self) -> SourcePlace {
        self.document.place(self.index)
    }
}

impl<'a> Search<'a> {
    pub fn new(
        documents: &'a [Arc<Document>],
        mut live: Surroundings,
        clues: &'a PageClues,
        callers: &'a [Caller],
    ) -> Self {
        let phrases = text::look_up(documents, &mut live);
        Self { documents, live, clues, callers, phrases }
    }

    pub fn is_elements_tag(&self, node: &Node) -> bool {
        node.key == self.live.element().key
    }

    /// The nodes of the whole project that may have made the element, the best first.
    pub fn anywhere(&self) -> Vec<Match> {
        let mut documents = files::shortlist(self.documents.iter(), &self.live, self.clues);
        for Caller { document, .. } in self.callers {
            if !documents.iter().any(|known| known.file.path == document.file.path) {
                documents.push(document);
            }
        }
        self.among(&documents, Target::Element, |_, _| true)
    }

    /// The nodes of Markdown files that fit the element, the best first.
    pub fn in_markdown(&self) -> Vec<Match> {
        let is_content = |document: &&Arc<Document>| {
            document.format == Format::Markup(Language::Markdown) && !document.is_secondary
        };
        let documents = self.documents.iter().filter(is_content);
        let documents = files::shortlist(documents, &self.live, self.clues);
        self.among(&documents, Target::Element, |_, _| true)
    }

    pub fn call_sites(&self, component: &Component) -> Vec<Match> {
        let users = self.documents.iter().filter(|document| component.may_be_used_in(document));
        let users = files::shortlist(users, &self.live, self.clues);
        self.among(&users, Target::CallSite, |_, node| component.is_used_by(node))
    }

    /// The best of the nodes that `keep` accepts, in order.
    pub fn among(
        &self,
        documents: &[&Arc<Document>],
        target: Target,
        keep: impl Fn(usize, &Node) -> bool,
    ) -> Vec<Match> {
        let mut found = Vec::new();
        for (file, document) in documents.iter().enumerate() {
            let of_file = self.clues.of_file(document, &self.live);
            for (index, node) in document.nodes().iter().enumerate() {
                let fits = if keep(index, node) { self.fits(node, target) } else { Vec::new() };
                for (depth, own_points) in fits {
                    let points = own_points + of_file + self.of_callers(document, index);
                    let fit = Match { points, own_points, depth, ..Match::new(document, index) };
                    found.push((file, fit));
                }
            }
        }
        found.sort_by(|a, b| b.1.points.total_cmp(&a.1.points));
        let floor = found.first().map_or(0.0, |best| best.1.points - MAX_LAG);
        found.truncate(found.partition_point(|it| it.1.points > floor).min(MAX_COMPARED));

        let mut contexts: Vec<Option<(Context, f32)>> = documents.iter().map(|_| None).collect();
        for (file, fit) in &mut found {
            let document = documents[*file];
            let (context, of_shown_text) = contexts[*file].get_or_insert_with(|| {
                let host = component::host_of(document, self.documents).map(fold);
                let context = Context { nodes: document.nodes(), live: &self.live, host };
                (context, files::of_shown_text(document, &self.live))
            });
            let node = &document.nodes()[fit.index];
            let content = match node.kind {
                Kind::Helper => 0.0,
                _ if target == Target::Element && self.is_elements_tag(node) => {
                    context.of_children(node)
                }
                _ => evidence::of_descendants(
                    context.nodes,
                    node,
                    &self.live.levels[fit.depth].shape,
                ),
            };
            let mut around = context.of_ancestors(fit.index, fit.depth);
            // Whatever stands near the element shares its surroundings, and must not win by them.
            let is_guess = target == Target::Element && !self.is_elements_tag(node);
            if is_guess && around > 0.0 {
                around *= (0.4 + fit.own_points / 10.0).clamp(0.2, 0.9);
            }
            fit.points += if is_guess && fit.depth > 0 { content.min(0.0) } else { content };
            fit.points += *of_shown_text + around;
        }
        found.sort_by(|a, b| b.1.points.total_cmp(&a.1.points));
        let mut best: Vec<Match> = Vec::new();
        for (_, fit) in found {
            if best.len() < MAX_MATCHES && !best.iter().any(|it| it.place() == fit.place()) {
                best.push(fit);
            }
        }
        best
    }

    /// The node's own points, for each level of the page that it may have made.
    fn fits(&self, node: &Node, target: Target) -> Vec<(usize, f32)> {
        let element = self.live.element();
        let (depths, base, step) = match (target, node.kind) {
            (Target::CallSite, _) => (MAX_DEPTH, 0.0, 0.15),
            _ if self.is_elements_tag(node) => {
                // A custom element's name says more than `div` does.
                let of_name = if node.name.contains('-') { 6.0 } else { 1.0 };
                return vec![(0, of_name + evidence::of_tag(node, element))];
            }
            (_, Kind::Element | Kind::Call) => return Vec::new(),
            (_, Kind::Dynamic) => return vec![(0, evidence::of_tag(node, element) - 1.5)],
            (_, Kind::Helper) => (0, -0.5, 0.0),
            // What such a component shows is written in other tags, which are compared too.
            (_, Kind::Component) if node.passes_props || !node.children.is_empty() => {
                (0, -2.5, 0.0)
            }
            (_, Kind::Component) => (MAX_GUESSED_DEPTH, -2.5, 1.0),
        };
        let shapes: Vec<&Shape> =
            self.live.levels.iter().take(depths + 1).map(|level| &level.shape).collect();
        let at_depth = |depth: usize| {
            let points = match &node.code {
                Some(code) if node.kind == Kind::Helper => evidence::of_helper(code, element),
                _ => evidence::of_call_site(node, &shapes[..=depth]),
            };
            (depth, base + points - step * depth as f32)
        };
        let mut fits: Vec<_> = (0..shapes.len()).map(at_depth).collect();
        if target == Target::Element {
            // Any helper or component could have made the element, so it has to show some sign.
            let is_component = node.kind == Kind::Component;
            fits.retain(|(depth, points)| *points > base || (is_component && *depth == 0));
        }
        fits
    }

    /// The points of a node for being at or under a line that was running.
    fn of_callers(&self, document: &Document, index: usize) -> f32 {
        let nodes = document.nodes();
        let mut best = 0.0_f32;
        for (rank, caller) in self.callers.iter().enumerate() {
            if caller.document.file.path != document.file.path {
                continue;
            }
            let mut lineage = std::iter::successors(Some(index), |index| nodes[*index].parent);
            let points = match lineage.position(|it| Some(document.line(it)) == caller.line) {
                // Compilers map the outer calls to lines that are merely near.
                Some(0) if rank == 0 && self.is_elements_tag(&nodes[index]) => 7.0,
                Some(_) => 4.0,
                None => 1.5,
            };
            best = best.max(if rank == 0 { points } else { 0.5 * points });
        }
        best
    }

    /// The place in a translation or data file that the chain's first tag gets its text from.
    pub fn place_of_text(&self, chain: &[&Match]) -> Option<SourcePlace> {
        let first = chain.first()?;
        let is_box = !self.is_named_by_words() && self.live.element().child_count > 1;
        if is_box || self.spells_text(first) {
            return None;
        }
        let needs_key = self.writes_words(first);
        let place = text::place_of_text(&self.phrases, chain, &self.live, needs_key);
        place.filter(|place| *place != first.place())
    }
}
