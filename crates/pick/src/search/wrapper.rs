//! Tells the tag that decides what an element says from a wrapper that only passes it on.

use super::evidence::{descendants, gives_words, mentioned_length, written_length};
use super::{Match, Search};
use crate::markup::{Kind, Node};
use crate::words::{fold, is_one_of};

/// People think of these by their text, also where a child holds it.
const NAMED_BY_TEXT: &str = "a button label summary option h1 h2 h3 h4 h5 h6";
const NO_TEXT: &str = "class href id key style to type variant";

impl Search<'_> {
    /// Whether the node writes most of the element's text, or one of its labels.
    pub fn writes_words(&self, found: &Match) -> bool {
        let element = self.live.element();
        let node = found.node();
        let written: usize =
            with_descendants(found).map(|it| written_length(it, element, &element.text)).sum();
        // A prop may be the text with a gap for data: ``text={`Hello, ${name}`}``.
        let props = node.attributes.iter().filter(|_| node.kind == Kind::Component);
        let props =
            props.filter(|it| !is_one_of(&it.name, NO_TEXT)).filter_map(|it| it.code.as_ref());
        let in_props = props.map(|code| mentioned_length(code, element, &element.text)).max();
        let written = written.max(in_props.unwrap_or(0));
        let is_in_props = match node.kind {
            Kind::Helper => node
                .code
                .iter()
                .flat_map(|code| &code.strings)
                .any(|string| element.labels.contains(&fold(string))),
            _ => node.attributes.iter().any(|attribute| gives_words(attribute, element)),
        };
        is_in_props || (written > 0 && written * 3 >= element.text.len())
    }

    /// Whether the node writes the placeholder, which people see and a hidden label they do not.
    pub fn writes_placeholder(&self, found: &Match) -> bool {
        let shown = self.live.element().attribute("placeholder").filter(|it| !it.is_empty());
        let mut literals = found.node().attributes.iter().filter(|it| it.code.is_none());
        shown.is_some_and(|shown| literals.any(|attribute| attribute.value == shown))
    }

    /// Whether the element's text stands in the node itself, with no key or variable between.
    pub(super) fn spells_text(&self, found: &Match) -> bool {
        let element = self.live.element();
        let texts = with_descendants(found).flat_map(|node| &node.texts);
        let shown = texts.filter(|text| element.text.contains(&text.folded));
        let written: usize = shown.map(|text| text.folded.len()).sum();
        let mut literals = found.node().attributes.iter().filter(|it| it.code.is_none());
        written * 2 > element.text.len() || literals.any(|it| gives_words(it, element))
    }

    /// Whether the element is what it says, unlike a box around other things.
    pub fn is_named_by_words(&self) -> bool {
        let element = self.live.element();
        let has_only_label = element.text.is_empty() && !element.labels.is_empty();
        !element.own_text.is_empty() || has_only_label || is_one_of(&element.key, NAMED_BY_TEXT)
    }

    /// Whether `inner` leaves the element's content or props to `call_site`.
    pub fn passes_on(&self, inner: &Match, call_site: &Match, uses: impl Fn() -> usize) -> bool {
        let (node, outer) = (inner.node(), call_site.node());
        let has_content =
            !outer.texts.is_empty() || !outer.children.is_empty() || outer.code.is_some();
        let has_slot = with_descendants(inner).any(|node| node.has_slot);
        // A partial that one template includes is a part of that page, and no wrapper.
        let is_page_part = || outer.kind == Kind::Helper && outer.children.is_empty() && uses() < 2;
        if has_slot && has_content && self.is_named_by_words() && !is_page_part() {
            return true;
        }
        if outer.kind == Kind::Helper {
            // A macro for fields is told the field, as in `{{ field(form.email) }}`.
            let is_field = is_one_of(&self.live.element().key, "input select textarea label");
            return is_field && call_site.own_points >= 2.0 && uses() > 1;
        }
        let has_own_text = with_descendants(inner).any(|node| !node.texts.is_empty());
        let has_own_layout = descendants(inner.document.nodes(), node).len() > 4 && !has_slot;
        let is_thin = node.passes_props && !has_own_text && !has_own_layout;
        let is_bare = has_slot || node.children.is_empty();
        is_thin && (is_bare && (has_content || !outer.attributes.is_empty()) || uses() > 1)
    }
}

fn with_descendants(found: &Match) -> impl Iterator<Item = &Node> {
    let inner = descendants(found.document.nodes(), found.node());
    [found.node()].into_iter().chain(inner.into_iter().map(|(node, _)| node))
}
