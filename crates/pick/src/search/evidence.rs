//! How well one node fits one element, in points.
//!
//! What agrees adds points, by how seldom it would agree by chance. What differs takes some away,
//! and never rules a node out, since scripts change classes and text after a page is made.

use super::live::{LABELS, Shape};
use crate::index::shown_length;
use crate::markup::{Attribute, HOLE, Kind, Mentions, Node, Text};
use crate::words::{fold, is_one_of, runs, words};

const IDENTIFYING: &str = "id name for href action placeholder aria-label alt title data-testid";
/// Build steps and scripts rewrite these.
const REWRITTEN: &str = "src srcset style value width height checked selected disabled hidden open";
/// A framework reads these, and leaves them out of the page.
const DIRECTIVES: &str = "ref is slot i18n this";
const FRAMEWORK_CLASSES: [&str; 5] = ["ng-", "svelte-", "astro-", "s-", "jsx-"];
pub const TRANSLATORS: &str = "t trans translate gettext lang";
const MAX_DESCENDANTS: usize = 24;

/// The words that a component's or a helper's name has for a tag.
const TAG_WORDS: [(&str, &str); 9] = [
    ("a", "link anchor mail"),
    ("button", "btn submit trigger"),
    ("input", "field box"),
    ("textarea", "area field"),
    ("select", "field"),
    ("img", "image avatar picture gravatar"),
    ("svg", "icon"),
    ("i", "icon"),
    ("li", "item"),
];

/// The points of a tag, for an element of the same name.
pub fn of_tag(node: &Node, shape: &Shape) -> f32 {
    if node.kind == Kind::Call {
        return node.code.as_ref().map_or(0.0, |code| of_arguments(code, shape));
    }
    let written: f32 = node.attributes.iter().map(|it| of_attribute(it, shape)).sum();
    written + of_unwritten(node, shape) + of_text(node, shape)
}

fn of_attribute(attribute: &Attribute, shape: &Shape) -> f32 {
    let Attribute { name, value, code, is_optional } = attribute;
    if name == "class" {
        return of_classes(attribute, shape, 1.0);
    }
    let is_identifying = is_one_of(name, IDENTIFYING);
    let Some(live) = shape.attribute(name) else {
        let may_be_absent = *is_optional
            || value.is_empty()
            || is_one_of(name, REWRITTEN)
            || !(is_identifying || is_one_of(name, "type role") || name.starts_with("data-"));
        return match code {
            _ if may_be_absent => 0.0,
            Some(_) => -0.7,
            None => -3.0,
        };
    };
    let worth = if is_identifying { 4.0 } else { 1.2 };
    let is_rewritten = is_one_of(name, REWRITTEN) || is_one_of(name, DIRECTIVES) || *is_optional;
    let mismatch = if is_rewritten { -0.5 } else { -4.0 };
    let Some(code) = code else {
        let is_prefixed = name == "href" && value.len() > 1 && live.ends_with(value.as_str());
        return match value.split_whitespace().eq(live.split_whitespace()) {
            true if value.is_empty() => 0.7,
            true => worth,
            false if is_prefixed => worth - 1.0,
            false => mismatch,
        };
    };
    let pieces = || value.split(HOLE).map(str::trim);
    let should_print = is_identifying && !code.strings.is_empty();
    if !pieces().all(|piece| live.contains(piece)) || (should_print && live.is_empty()) {
        return mismatch * 0.7;
    }
    let fixed: usize = pieces().map(str::len).sum();
    let live_words = words(live);
    let folded = fold(live);
    let of_string = |string: &String| {
        let is_label = is_one_of(name, LABELS) && shape.has_phrase_key(string);
        if is_label || fold(string) == folded {
            return worth;
        }
        // A route's name, such as `auth.login`, tends to share its words with its URL.
        let shared = words(string).iter().filter(|word| live_words.contains(word)).count();
        (shared as f32).min(2.0) * worth / 4.0
    };
    let mentioned = code.strings.iter().map(of_string).fold(0.0, f32::max);
    let is_named = code.words.iter().any(|word| word.len() > 2 && live_words.contains(word));
    0.7 + (fixed as f32 * 0.4).min(worth * 0.7) + mentioned + if is_named { 0.7 } else { 0.0 }
}

/// `strictness` scales what a missing class costs.
fn of_classes(attribute: &Attribute, shape: &Shape, strictness: f32) -> f32 {
    let (mut present, mut missing) = (0.0_f32, 0.0_f32);
    for class in attribute.value.split_whitespace() {
        let start = class.split(HOLE).next().unwrap_or_default();
        if shape.has_class(class) {
            present += 1.0;
        } else if class.contains(HOLE) {
            let fits = !start.is_empty() && shape.classes.iter().any(|it| it.starts_with(start));
            present += if fits { 0.7 } else { 0.0 };
        } else if !attribute.is_optional {
            missing += 1.0;
        }
    }
    if let Some(code) = &attribute.code {
        present += 0.85 * mentioned_classes(code, shape) as f32;
        // CSS modules turn `styles.title` into `Card_title__x1`.
        let is_named = |word: &&String| {
            word.len() > 2 && shape.classes.iter().any(|class| runs(class).any(|run| run == *word))
        };
        present += 0.6 * code.words.iter().filter(is_named).take(3).count() as f32;
        let has_list = code.strings.iter().any(|string| string.trim().contains(' '));
        if present == 0.0 && has_list && !shape.classes.is_empty() {
            missing += 1.0;
        }
    }
    2.0 * present.powf(0.6) - strictness * 2.2 * missing.powf(0.6)
}

/// Long lists of utility classes overlap by chance, so a list counts only if most of it is worn.
fn mentioned_classes(code: &Mentions, shape: &Shape) -> usize {
    let mut worn: Vec<&str> = Vec::new();
    for list in &code.strings {
        let shared: Vec<&str> = list.split_whitespace().filter(|it| shape.has_class(it)).collect();
        if !shared.is_empty() && shared.len() * 10 >= list.split_whitespace().count() * 7 {
            worn.extend(shared);
        }
    }
    worn.sort_unstable();
    worn.dedup();
    worn.len()
}

/// What the element has and the tag does not write.
fn of_unwritten(node: &Node, shape: &Shape) -> f32 {
    if node.has_spread {
        return 0.0;
    }
    let is_unwritten = |(name, _): &&(String, String)| {
        (is_one_of(name, IDENTIFYING) || name == "type") && node.attribute(name).is_none()
    };
    let attributes = shape.attributes.iter().filter(is_unwritten).count();
    let written = node.attribute("class");
    let is_extra = |class: &&String| {
        !FRAMEWORK_CLASSES.iter().any(|prefix| class.starts_with(prefix))
            && written.is_none_or(|it| !it.value.split_whitespace().any(|other| other == *class))
    };
    let is_computed = written.is_some_and(|attribute| attribute.code.is_some());
    let classes = if is_computed { 0 } else { shape.classes.iter().filter(is_extra).count() };
    -1.5 * attributes.min(3) as f32 - 1.2 * (classes as f32).powf(0.6)
}

fn of_text(node: &Node, shape: &Shape) -> f32 {
    let is_missing =
        |text: &&Text| !text.is_optional && !shape.is_cut && !shape.text.contains(&text.folded);
    let missing = node.texts.iter().filter(is_missing).count().min(2) as f32;
    let shown = if shape.own_text.is_empty() { &shape.text } else { &shape.own_text };
    let written = written_length(node, shape, shown);
    let can_have_any = node.code.is_some() || node.passes_props;
    let points = if written > 0 {
        text_points(written, shown.len())
    } else if shape.own_text.is_empty() {
        let prints_nothing = node.code.is_some() && shape.text.is_empty() && shape.child_count == 0;
        if prints_nothing { -0.5 } else { 0.0 }
    } else if node.code.as_ref().is_some_and(is_message) {
        -1.5
    } else if can_have_any {
        0.7 + node.code.as_ref().map_or(0.0, |code| 0.5 * of_names(code, shape).min(2.0))
    } else if node.texts.is_empty() && node.children.is_empty() {
        // A script may fill an empty tag.
        -1.5
    } else if missing == 0.0 {
        -2.5
    } else {
        0.0
    };
    // An app replaces the placeholder in the element that it is mounted on.
    let is_replaced = node.children.is_empty() && shape.child_count > 0;
    points - missing * if is_replaced { 1.5 } else { 4.5 }
}

/// Whether an expression prints nothing but a message to translate.
fn is_message(code: &Mentions) -> bool {
    !code.strings.is_empty() && code.words.iter().all(|word| is_one_of(word, TRANSLATORS))
}

/// How much of a text the node's own content writes, itself or by a phrase's key.
pub fn written_length(node: &Node, shape: &Shape, shown: &str) -> usize {
    let literal = node.texts.iter().filter(|text| shown.contains(&text.folded));
    let literal: usize = literal.map(|text| text.folded.len()).sum();
    let mentioned = node.code.as_ref().map_or(0, |code| mentioned_length(code, shape, shown));
    (literal + mentioned).min(shown.len())
}

pub fn mentioned_length(code: &Mentions, shape: &Shape, shown: &str) -> usize {
    let length = |string: &String| match shape.has_phrase_key(string) {
        true => shown.len(),
        false => shown_length(string, shown),
    };
    let is_telling = |length: &usize| *length >= 8 || (*length >= 2 && length * 4 >= shown.len());
    code.strings.iter().map(length).filter(is_telling).max().unwrap_or(0)
}

fn text_points(written: usize, shown: usize) -> f32 {
    let share = written as f32 / shown.max(written).max(1) as f32;
    (4.5 + written.min(30) as f32 / 6.0) * (0.3 + 0.7 * share)
}

/// The points of the text in a node's descendants.
pub fn of_descendants(nodes: &[Node], node: &Node, shape: &Shape) -> f32 {
    let (mut written, mut missing) = (0, 0);
    for (inner, is_always_shown) in descendants(nodes, node) {
        written += written_length(inner, shape, &shape.text);
        let required = inner.texts.iter().filter(|text| is_always_shown && !text.is_optional);
        missing += required.filter(|text| !shape.text.contains(&text.folded)).count();
    }
    let missing = if shape.is_cut { 0 } else { missing.min(2) };
    let points = if written == 0 { 0.0 } else { 0.7 * text_points(written, shape.text.len()) };
    points - 2.5 * missing as f32
}

/// The nearest descendants, each with whether it is sure to be shown when the node is.
pub fn descendants<'a>(nodes: &'a [Node], node: &'a Node) -> Vec<(&'a Node, bool)> {
    let mut found = vec![(node, true)];
    let mut next = 0;
    while let Some((parent, is_shown)) = found.get(next).copied() {
        for child in parent.children.iter().take(MAX_DESCENDANTS - found.len()) {
            let child = &nodes[*child];
            found.push((child, is_shown && !child.is_optional && child.kind == Kind::Element));
        }
        next += 1;
    }
    found.split_off(1)
}

/// The points of the names in an expression: `form.email` tends to make `<input name="email">`.
fn of_names(code: &Mentions, shape: &Shape) -> f32 {
    let is_shared = |word: &&String| word.len() > 1 && code.words.contains(word);
    let mut shared: Vec<&String> = shape.words.iter().filter(is_shared).collect();
    shared.sort();
    shared.dedup();
    2.5 * (shared.len() as f32).sqrt()
}

/// The points of the strings that a helper or a call is given.
fn of_arguments(code: &Mentions, shape: &Shape) -> f32 {
    let text = mentioned_length(code, shape, &shape.text);
    let is_given = |(name, value): &&(String, String)| {
        is_one_of(name, IDENTIFYING) && code.strings.contains(value)
    };
    let attributes = shape.attributes.iter().filter(is_given).count();
    let classes = mentioned_classes(code, shape) as f32;
    let text = if text == 0 { 0.0 } else { text_points(text, shape.text.len()) };
    text + 3.5 * attributes as f32 + 2.0 * classes.powf(0.6)
}

/// The points of a server's expression, for an element that it may have printed.
pub fn of_helper(code: &Mentions, shape: &Shape) -> f32 {
    let has = |word: &str| code.words.iter().any(|other| other == word);
    let is_control = is_one_of(&shape.key, "input select textarea button label");
    let names_tag =
        names_tag(&code.words, shape) && (shape.key != "form" || has("with") || has("for"));
    // `{{ _("Save") }}` prints the text of a tag around it, and no tag.
    if code.words.first().is_none_or(|word| is_one_of(word, TRANSLATORS)) {
        return -10.0;
    }
    let mut points = of_arguments(code, shape);
    if is_control || names_tag {
        points += of_names(code, shape) + if names_tag { 1.5 } else { 0.0 };
    } else {
        points -= 3.0;
    }
    if has("label") != (shape.key == "label") {
        points -= if has("label") && code.strings.is_empty() { 4.0 } else { 2.0 };
    }
    if is_control && code.words.iter().take(3).any(|word| is_one_of(word, "errors error help")) {
        points -= 3.0;
    }
    if has("class") {
        let is_worn = |list: &String| list.split_whitespace().all(|class| shape.has_class(class));
        points += if code.strings.iter().any(is_worn) { 1.5 } else { -3.0 };
    }
    let has_caption = code.strings.iter().any(|it| it.starts_with(char::is_uppercase));
    if has_caption && !shape.text.is_empty() && mentioned_length(code, shape, &shape.text) == 0 {
        points -= 3.0;
    }
    let is_link = shape.key == "a" || shape.key == "form";
    let target = shape.attribute("href").or(shape.attribute("action")).filter(|_| is_link);
    let is_routed = words(target.unwrap_or_default()).iter().any(|word| has(word));
    points + if is_routed { 1.0 } else { 0.0 }
}

fn names_tag(name_words: &[String], shape: &Shape) -> bool {
    let synonyms = TAG_WORDS.iter().find(|(tag, _)| *tag == shape.key).map_or("", |(_, it)| it);
    name_words.iter().any(|word| *word == shape.key || is_one_of(word, synonyms))
}

/// The points of a component's call site. `shapes` go from the picked element up to the
/// component's outermost one, any of which may wear what the component was given.
pub fn of_call_site(node: &Node, shapes: &[&Shape]) -> f32 {
    let Some(root) = shapes.last() else { return 0.0 };
    let mut points = 0.0;
    for attribute in &node.attributes {
        let of_shape = |shape: &&Shape| match attribute.name.as_str() {
            "class" => of_classes(attribute, shape, 0.7),
            _ => of_prop(attribute, shape),
        };
        points += shapes.iter().map(of_shape).fold(f32::MIN, f32::max);
    }
    let written = written_length(node, root, &root.text);
    let is_required = node.texts.iter().any(|text| !text.is_optional);
    if written > 0 && (written * 5 >= root.text.len() || !node.children.is_empty()) {
        points += text_points(written, root.text.len());
    } else if written == 0 && is_required && !root.is_cut {
        points -= 4.0;
    }
    // Libraries name their classes after their components: `v-btn`, `MuiButton-root`.
    let key = node.key.trim_end_matches("icon");
    let is_named = |shape: &Shape| {
        let slot = shape.attribute("data-slot").into_iter();
        let mut names = shape.classes.iter().map(String::as_str).take(6).chain(slot);
        shape.key == node.key || key.len() > 2 && names.any(|it| fold(it).contains(key))
    };
    if is_named(root) {
        points += 2.5;
    } else if names_tag(&words(&node.name), root) {
        points += 1.5;
    }
    points
}

fn of_prop(attribute: &Attribute, shape: &Shape) -> f32 {
    let Attribute { name, value, code, .. } = attribute;
    if gives_words(attribute, shape) {
        return 5.0;
    }
    let is_identifying = is_one_of(name, IDENTIFYING) || is_one_of(name, "type role src");
    if is_identifying && shape.attribute(name).is_some() {
        return of_attribute(attribute, shape);
    }
    let folded = fold(value);
    match code {
        Some(code) => 0.4 * of_names(code, shape),
        None if folded.len() < 3 => 0.0,
        None if shape.text.contains(&folded) => 2.0,
        None if shape.attributes.iter().any(|(_, it)| fold(it).contains(&folded)) => 0.8,
        None if is_one_of(name, "label title text placeholder href") && !shape.is_cut => -1.5,
        None => 0.0,
    }
}

/// Whether an attribute's value is the element's text, or one of its labels.
pub fn gives_words(attribute: &Attribute, shape: &Shape) -> bool {
    let is_shown = |written: &str| {
        let folded = fold(written);
        let is_text = folded == shape.text || folded == shape.own_text;
        !folded.is_empty() && (is_text || shape.labels.contains(&folded))
    };
    match &attribute.code {
        _ if is_one_of(&attribute.name, "class id type href") => false,
        Some(code) => code.strings.iter().any(|it| shape.has_phrase_key(it) || is_shown(it)),
        None => is_shown(&attribute.value),
    }
}
