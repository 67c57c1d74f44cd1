//! Finds an element's text in translation and data files.

use std::sync::Arc;

use porthole_protocol::SourcePlace;

use super::Match;
use super::evidence::{TRANSLATORS, descendants};
use super::live::{LABELS, Shape, Surroundings, is_same_key};
use crate::index::{Document, Format, Phrase};
use crate::markup::Mentions;
use crate::words::{fold, hash, is_one_of, runs, words};

const MAX_FILES: usize = 30;
const MAX_WORDS: usize = 8;
const MAX_PHRASE: usize = 600;
/// A text of this length is not in a file by chance.
const DISTINCTIVE: usize = 12;

pub struct FoundPhrase<'a> {
    document: &'a Document,
    phrase: &'a Phrase,
}

/// Gives the element and its nearest relatives the keys of their texts, and gives the phrases of
/// the element itself.
pub(super) fn look_up<'a>(
    documents: &'a [Arc<Document>],
    live: &mut Surroundings,
) -> Vec<FoundPhrase<'a>> {
    let Some(level) = live.levels.first_mut() else { return Vec::new() };
    let relatives = level.neighbours.iter_mut().flatten().chain(live.children.iter_mut().take(2));
    for shape in relatives {
        add_keys(documents, shape, |document| !document.has_tags);
    }
    add_keys(documents, &mut level.shape, |_| true)
}

fn add_keys<'a>(
    documents: &'a [Arc<Document>],
    shape: &mut Shape,
    keep: fn(&Document) -> bool,
) -> Vec<FoundPhrase<'a>> {
    let labels = shape.attributes.iter().filter(|(name, _)| is_one_of(name, LABELS));
    let texts = [&shape.raw_text].into_iter().chain(labels.map(|(_, value)| value));
    let found: Vec<_> = texts.flat_map(|text| phrases_that_give(documents, text, keep)).collect();
    shape.phrase_keys = found.iter().map(|it| it.phrase.key.clone()).collect();
    shape.phrase_keys.sort();
    shape.phrase_keys.dedup();
    found
}

fn phrases_that_give<'a>(
    documents: &'a [Arc<Document>],
    text: &str,
    keep: fn(&Document) -> bool,
) -> Vec<FoundPhrase<'a>> {
    let hashes: Vec<u32> = runs(text).take(MAX_WORDS).map(hash).collect();
    if hashes.is_empty() || text.len() > MAX_PHRASE {
        return Vec::new();
    }
    let mut holders = Vec::new();
    for document in documents.iter().filter(|document| !document.is_secondary && keep(document)) {
        let shared = hashes.iter().filter(|hash| document.has_word(**hash)).count();
        // The other words may fill placeholders.
        if shared * 2 >= hashes.len() {
            holders.push((hashes.len() - shared, document.has_tags, document));
        }
    }
    holders.sort_by_key(|(missing, has_tags, _)| (*missing, *has_tags));
    let shown = fold(text);
    let mut found = Vec::new();
    for (.., document) in holders.into_iter().take(MAX_FILES) {
        let phrases = document.phrases().iter().filter(|phrase| phrase.gives(&shown));
        found.extend(phrases.map(|phrase| FoundPhrase { document, phrase }));
    }
    found
}

/// The phrase that the tags in `chain` lead to, if one stands out. With `needs_key`, only a phrase
/// whose key they write counts.
pub(super) fn place_of_text(
    phrases: &[FoundPhrase],
    chain: &[&Match],
    live: &Surroundings,
    needs_key: bool,
) -> Option<SourcePlace> {
    let mut mentions: Vec<&Mentions> = Vec::new();
    for found in chain {
        let nodes = found.document.nodes();
        let inner = descendants(nodes, found.node()).into_iter().map(|it| it.0);
        for node in [found.node()].into_iter().chain(inner) {
            mentions.extend(&node.code);
            mentions.extend(node.attributes.iter().filter_map(|it| it.code.as_ref()));
        }
    }
    let translates = |code: &&Mentions| code.words.iter().any(|it| is_one_of(it, TRANSLATORS));
    let is_unique = phrases.len() == 1;
    let mut scored = Vec::new();
    for FoundPhrase { document, phrase } in phrases {
        let key_words = words(phrase.key.rsplit('.').next().unwrap_or_default());
        let has_key_word = |words: &[String]| key_words.iter().any(|word| words.contains(word));
        let is_key = |written: &String| is_same_key(&phrase.key, written);
        let is_translation = document.file.path.split('/').any(|folder| {
            is_one_of(folder, "i18n locale locales lang langs translations messages")
        });
        let evidence = if mentions.iter().any(|code| code.strings.iter().any(is_key)) {
            4.0
        } else if needs_key || !is_spelled_alike(phrase, live.element()) {
            continue;
        } else if is_translation && mentions.iter().any(translates) {
            3.0
        } else if mentions.iter().any(|code| has_key_word(&code.words)) {
            2.0
        } else if is_translation || (is_unique && phrase.text.len() >= DISTINCTIVE) {
            1.0
        } else if document.format == Format::Server {
            // A form's class names its fields as the page does.
            if has_key_word(&live.element().words) { 1.0 } else { continue }
        } else {
            continue;
        };
        let is_whole = fold(&phrase.text) == live.element().text;
        let of_length = if is_whole { 0.05 } else { 0.0 };
        let points = evidence + of_length + nearness(document, chain, &live.language);
        scored.push((points, document.file.place(Some(phrase.line))));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (best, place) = scored.first()?;
    let is_clear = *best >= 4.0 || scored.get(1).is_none_or(|(second, _)| second < best);
    is_clear.then(|| place.clone())
}

/// Folded, the route `/about` would pass for the text "About".
fn is_spelled_alike(phrase: &Phrase, shape: &Shape) -> bool {
    let is_shown = |part: &str| {
        shape.raw_text.contains(part)
            || shape
                .attributes
                .iter()
                .any(|(name, value)| is_one_of(name, LABELS) && value.contains(part))
    };
    !phrase.text.starts_with(['/', '#', '.']) && runs(&phrase.text).take(2).any(is_shown)
}

/// Less than a point, for a file in the page's language or beside the tags.
fn nearness(document: &Document, chain: &[&Match], language: &str) -> f32 {
    let path = &document.file.path;
    let language = runs(language).next().unwrap_or("en");
    let shared_parts = |found: &&Match| {
        let parts = found.document.file.path.split('/').zip(path.split('/'));
        parts.take_while(|(a, b)| a == b).count()
    };
    let shared = chain.iter().map(shared_parts).max().unwrap_or(0).min(5);
    0.1 * shared as f32 + if runs(path).any(|run| run == language) { 0.4 } else { 0.0 }
}
