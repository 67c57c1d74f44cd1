//! Which component a node belongs to, and which nodes use that component.

use std::sync::Arc;

use super::Match;
use crate::index::Document;
use crate::markup::{Kind, Node};
use crate::words::{fold, hash, is_one_of, runs, words};

/// A function, a single-file component, a custom element, a macro or a partial.
pub struct Component {
    pub name: String,
    key: String,
    words: Vec<String>,
    is_macro: bool,
}

impl Component {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), key: fold(name), words: words(name), is_macro: false }
    }

    pub fn around(found: &Match, documents: &[Arc<Document>]) -> Self {
        let Match { document, index, .. } = found;
        if let Some(tag) = host_of(document, documents) {
            return Self::named(tag);
        }
        match document.declaration(*index) {
            Some(name) => Self { is_macro: !document.format.is_script(), ..Self::named(name) },
            None => Self::named(document.stem()),
        }
    }

    pub(super) fn may_be_used_in(&self, document: &Document) -> bool {
        let has = |word: &str| document.has_word(hash(word));
        document.has_tags && (runs(&self.name).all(has) || self.words.iter().all(|it| has(it)))
    }

    pub fn is_used_by(&self, node: &Node) -> bool {
        match (node.kind, &node.code) {
            (Kind::Component, _) => {
                // Blade writes `<x-forms.input>`, and a namespace gives `<Card.Title>`.
                let last = node.name.trim_start_matches("x-").rsplit(['.', ':']).next();
                node.key == self.key || last.is_some_and(|last| fold(last) == self.key)
            }
            (Kind::Helper, Some(code)) if !self.words.is_empty() => {
                let is_named =
                    |words: &[String]| words.windows(self.words.len()).any(|it| it == self.words);
                let includes = |word: &String| is_one_of(word, "include render partial template");
                let is_partial = code.words.iter().any(includes);
                let is_in_path = code.strings.first().is_some_and(|path| is_named(&words(path)));
                // Where a string names the partial, the other words are its arguments.
                let is_in_code = self.is_macro || is_partial && code.strings.is_empty();
                is_in_code && is_named(&code.words) || is_partial && is_in_path
            }
            _ => false,
        }
    }

    /// The number of its call sites, tests left out.
    pub fn uses(&self, documents: &[Arc<Document>]) -> usize {
        let users = documents.iter().filter(|it| !it.is_secondary && self.may_be_used_in(it));
        users.flat_map(|it| it.nodes()).filter(|node| self.is_used_by(node)).count()
    }
}

/// The custom element whose template a file is. Angular keeps that in a script of the same name.
pub(super) fn host_of<'a>(
    document: &'a Document,
    documents: &'a [Arc<Document>],
) -> Option<&'a str> {
    let Some(stem) = document.file.path.strip_suffix(".html") else {
        return document.custom_element();
    };
    let script = documents.iter().find(|it| it.file.path.strip_suffix(".ts") == Some(stem))?;
    script.custom_element()
}
