//! A change in words.

use porthole_browser::Look;
use porthole_text::clip;

use crate::compare::{Change, Kind, Looks, label_of};

const MAX_LABEL: usize = 50;
const MAX_VALUE: usize = 300;

pub(crate) fn summary(looks: Looks<'_>, change: &Change) -> String {
    let first = looks.nodes(change).next();
    let element = first.map(|(look, at)| element(look, at)).unwrap_or_default();
    let more = match change.old.len().max(change.new.len()) {
        0 | 1 => String::new(),
        count => format!(", and {} more with it", count - 1),
    };
    match &change.kind {
        Kind::Status => "The server answers the page with an error".to_owned(),
        Kind::Address => "The page is at another address".to_owned(),
        Kind::Error => "The page throws an error".to_owned(),
        Kind::Obstacle => "A control can no longer be used".to_owned(),
        Kind::Overflow => "The page is wider than the window".to_owned(),
        Kind::Title => "The page's title changed".to_owned(),
        Kind::Write(request) if change.before == *request => format!("{request} is no longer sent"),
        Kind::Write(request) if change.after == *request => format!("{request} is now sent"),
        Kind::Write(request) => format!("{request} sends other data"),
        Kind::Removed => format!("The {element} is gone{more}"),
        Kind::Added => format!("The {element} has appeared{more}"),
        Kind::Moved => "Items are in another order".to_owned(),
        Kind::Text => format!("The {element} says something else"),
        Kind::Attribute(name) => format!("The attribute {name} of the {element} changed"),
        Kind::Style(name) => format!("The {name} of the {element} changed"),
    }
}

pub(crate) fn value(text: &str) -> String {
    clip(text, MAX_VALUE).into_owned()
}

/// Such as `button "Save"`, or `element footer.info`.
fn element(look: &Look, at: usize) -> String {
    let node = &look.nodes[at];
    let kind = match (node.tag.as_str(), node.attributes.get("type").map(String::as_str)) {
        ("a", _) => "link",
        ("button", _) | ("input", Some("submit" | "button")) => "button",
        ("input", Some("checkbox")) => "checkbox",
        ("input" | "textarea" | "select", _) => "field",
        ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) => "heading",
        ("img" | "svg", _) => "image",
        _ if node.text.is_empty() => "element",
        _ => "text",
    };
    match (label_of(node), node.id.as_str(), node.classes.first()) {
        ("", "", None) => format!("{kind} <{}>", node.tag),
        ("", "", Some(class)) => format!("{kind} {}.{}", node.tag, clip(class, MAX_LABEL)),
        ("", id, _) => format!("{kind} {}#{}", node.tag, clip(id, MAX_LABEL)),
        (label, ..) => format!("{kind} \"{}\"", clip(label, MAX_LABEL)),
    }
}
