//! Which of a project's files are worth a close look, and which the page favours.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use url::Url;

use super::live::{Shape, Surroundings};
use crate::index::{Document, Format, shown_length};
use crate::markup::{Kind, Language};
use crate::source::{name_in, page_name};
use crate::words::{hash, runs, words};

const MAX_FILES: usize = 40;
const MAX_QUERY: usize = 90;
const MAX_SAMPLED_TEXTS: usize = 60;

/// What the page as a whole says about the files that it is made of.
#[derive(Default)]
pub struct PageClues {
    route_words: Vec<String>,
    /// The paths of the page and of its scripts, by their last part.
    served: HashMap<String, Vec<String>>,
}

impl PageClues {
    pub fn new<'a>(page: &Url, scripts: impl IntoIterator<Item = &'a str>) -> Self {
        let scripts = scripts.into_iter().filter_map(|url| name_in(&Url::parse(url).ok()?));
        let mut served: HashMap<String, Vec<String>> = HashMap::new();
        for path in scripts.chain(page_name(page)) {
            served.entry(last_part(&path).to_owned()).or_default().push(path);
        }
        Self { route_words: words(page.path()), served }
    }

    /// The points of every node in a file.
    pub(super) fn of_file(&self, document: &Document, live: &Surroundings) -> f32 {
        let path = &document.file.path;
        let is_named = |name: &String| is_same_file(path, name);
        let mut points = if document.is_secondary { -4.0 } else { 0.0 };
        if self.served.get(last_part(path)).is_some_and(|paths| paths.iter().any(is_named)) {
            points += 1.5;
        }
        if live.annotated_file.as_ref().is_some_and(is_named) {
            points += 5.0;
        }
        let path_words = words(path);
        let shared = self.route_words.iter().filter(|word| path_words.contains(word)).count();
        let is_route = words(document.stem()).iter().all(|word| self.route_words.contains(word));
        points + 0.6 * shared.min(3) as f32 + if is_route { 1.0 } else { 0.0 }
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A server names a file from a folder of its own choice.
fn is_same_file(path: &str, name: &str) -> bool {
    let name = name.trim_start_matches('/');
    let ends_with = |whole: &str, end: &str| {
        whole.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    };
    ends_with(path, name) || ends_with(name, path)
}

/// The points for how much of a file's text the page shows. They tell apart pages that share a part.
pub(super) fn of_shown_text(document: &Document, live: &Surroundings) -> f32 {
    let nodes = document.nodes();
    let (mut shown, mut missing) = (0_usize, 0_usize);
    let mut is_required: Vec<bool> = Vec::new();
    for node in nodes {
        // A component may keep its children out of sight, and a script has many components.
        let is_in_sight = node.parent.map_or(!document.format.is_script(), |it| is_required[it]);
        let is_always_shown = is_in_sight && !node.is_optional && node.kind == Kind::Element;
        is_required.push(is_always_shown);
        let literals = node.texts.iter().map(|text| (&text.folded, !text.is_optional));
        let strings = node.code.iter().filter(|_| node.kind != Kind::Helper);
        let strings =
            strings.flat_map(|code| code.strings.iter().map(|it| (it, code.strings.len() == 1)));
        let messages = strings.filter(|(string, _)| string.starts_with(char::is_uppercase));
        for (text, is_unconditional) in literals.chain(messages).filter(|it| it.0.len() > 3) {
            if shown_length(text, &live.page_text) > 0 {
                shown += 1;
            } else if is_always_shown && is_unconditional && !live.is_page_cut {
                missing += 1;
            }
        }
        if shown + missing > MAX_SAMPLED_TEXTS {
            break;
        }
    }
    let limit = if document.format == Format::Markup(Language::Markdown) { 8 } else { 4 };
    let share = shown as f32 / (shown + 2 * missing).max(1) as f32;
    (share - 0.6) * (shown + missing).min(limit) as f32
}

/// The files that share the rarest words with the element and its surroundings.
pub(super) fn shortlist<'a>(
    documents: impl Iterator<Item = &'a Arc<Document>>,
    live: &Surroundings,
    clues: &PageClues,
) -> Vec<&'a Arc<Document>> {
    let documents: Vec<_> = documents.filter(|document| document.has_tags).collect();
    if documents.len() <= MAX_FILES {
        return documents;
    }
    let query = query(live, clues);
    let mut counts = vec![0_u32; query.len()];
    let mut held = Vec::new();
    for document in &documents {
        let mut bits = 0_u128;
        for (index, _) in query.iter().enumerate().filter(|(_, it)| document.has_word(it.0)) {
            bits |= 1 << index;
            counts[index] += 1;
        }
        held.push(bits);
    }
    let rarity = |count: &u32| (1.0 + documents.len() as f32 / (*count).max(1) as f32).ln();
    let worth: Vec<f32> = query.iter().zip(&counts).map(|(it, n)| it.1 * rarity(n)).collect();
    let mut ranked = Vec::new();
    for (document, bits) in documents.iter().zip(held) {
        let shared = worth.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
        // A long file shares many words by chance.
        let length = (1.0 + document.word_count() as f32 / 1000.0).sqrt();
        let discount = if document.is_secondary { 2.0 } else { 1.0 };
        ranked.push((shared.map(|(_, worth)| worth).sum::<f32>() / length / discount, *document));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(MAX_FILES).map(|(_, document)| document).collect()
}

/// Hashed words with their weights, the element's own first.
fn query(live: &Surroundings, clues: &PageClues) -> Vec<(u32, f32)> {
    let own = words_of(live.element(), 12).map(|word| (word, 3.0));
    let route = clues.route_words.iter().take(3).map(|word| (word.as_str(), 0.5));
    let children = live.children.iter().take(2);
    let near = live
        .levels
        .iter()
        .take(4)
        .flat_map(|level| [&level.shape].into_iter().chain(level.neighbours.iter().flatten()));
    let around = children.chain(near).flat_map(|shape| words_of(shape, 3)).map(|word| (word, 1.0));
    let mut seen = HashSet::new();
    let hashed = own.chain(route).chain(around).map(|(word, weight)| (hash(word), weight));
    hashed.filter(|(hash, _)| seen.insert(*hash)).take(MAX_QUERY).collect()
}

fn words_of(shape: &Shape, limit: usize) -> impl Iterator<Item = &str> {
    let keys = shape.phrase_keys.iter().flat_map(|key| runs(key)).take(limit);
    let values = shape.attributes.iter().filter(|(name, _)| name != "style");
    let values = values.flat_map(move |(_, value)| runs(value).take(limit)).take(2 * limit);
    let text = runs(&shape.raw_text).take(limit);
    [shape.key.as_str()].into_iter().chain(keys).chain(text).chain(values)
}
