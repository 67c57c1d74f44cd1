//! Ranks texts by the words of a query that they hold. Rare words count more, and so do words
//! that share a line.

use std::collections::BTreeSet;

use porthole_tool::HistoryEntry;

const MAX_WORDS: usize = 16;
const LINES_PER_EXCERPT: usize = 4;
/// A longer line is searched and shown in pieces of about this size.
const PIECE_BYTES: usize = 300;

pub(super) struct Search<'a> {
    /// Each passage, with its source and text in lower case.
    passages: Vec<(&'a HistoryEntry, String)>,
    /// The query's words and the query as a whole, each with its weight.
    terms: Vec<(String, f64)>,
}

impl<'a> Search<'a> {
    pub fn new(passages: &'a [HistoryEntry], query: &str) -> Self {
        let lowered =
            |it: &'a HistoryEntry| (it, format!("{}\n{}", it.source, it.text).to_lowercase());
        let passages: Vec<_> = passages.iter().map(lowered).collect();
        let query = query.trim().to_lowercase();
        let words = query.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut terms: BTreeSet<&str> = words.filter(|it| !it.is_empty()).take(MAX_WORDS).collect();
        terms.insert(&query);
        let weighed = |term: &str| {
            let holders = passages.iter().filter(|(_, text)| text.contains(term)).count();
            (term.to_owned(), (1.0 + passages.len() as f64 / holders.max(1) as f64).ln())
        };
        let terms = terms.into_iter().map(weighed).collect();
        Self { passages, terms }
    }

    /// The matching passages, best first. Of two that match equally, the newer comes first.
    pub fn best_first(&self) -> Vec<&'a HistoryEntry> {
        let scored = self.passages.iter().rev().filter_map(|(passage, text)| {
            let whole = Some(self.score(text)).filter(|score| *score > 0.0)?;
            let best_line = pieces(text).map(|piece| self.score(piece)).fold(0.0, f64::max);
            Some((whole + best_line, *passage))
        });
        best_first(scored.collect())
    }

    /// The lines that match best, each with its neighbours, in their own order.
    pub fn excerpt(&self, text: &str) -> String {
        let pieces: Vec<&str> = pieces(text).collect();
        let scores = pieces.iter().map(|piece| self.score(&piece.to_lowercase()));
        let best = best_first(scores.zip(0..).filter(|(score, _)| *score > 0.0).collect());
        // Where only its source matched, a passage shows its start.
        let best = if best.is_empty() { vec![1] } else { best };
        let around = |place: &usize| place.saturating_sub(1)..pieces.len().min(place + 2);
        let shown: BTreeSet<usize> = best.iter().take(LINES_PER_EXCERPT).flat_map(around).collect();
        let mut excerpt = String::new();
        for &place in &shown {
            if place > 0 && !shown.contains(&(place - 1)) {
                excerpt += "…\n";
            }
            excerpt += pieces[place];
        }
        excerpt
    }

    fn score(&self, lowered: &str) -> f64 {
        let held = self.terms.iter().filter(|(term, _)| lowered.contains(term.as_str()));
        held.map(|(_, weight)| weight).sum()
    }
}

fn best_first<T>(mut scored: Vec<(f64, T)>) -> Vec<T> {
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    scored.into_iter().map(|(_, item)| item).collect()
}

/// Splits text into lines, keeping their endings. A long line is split between words where
/// possible.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let window = &text[..text.floor_char_boundary(PIECE_BYTES)];
        let between_words = || window.rfind([' ', ',']).filter(|_| window.len() < text.len());
        let end = window.find('\n').or_else(between_words).map_or(window.len(), |last| last + 1);
        let (piece, rest) = text.split_at(end);
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passages(texts: &[&str]) -> Vec<HistoryEntry> {
        let passage = |(text, number): (&&str, u64)| HistoryEntry {
            number,
            source: String::new(),
            tool: None,
            text: (*text).to_owned(),
        };
        texts.iter().zip(0..).map(passage).collect()
    }

    #[test]
    fn words_on_one_line_beat_words_apart_and_rare_words_beat_common_ones() {
        let all = passages(&["code of the VAULT", "vault\ncode", "a vault", "code", "code", "no"]);
        let found = Search::new(&all, "Vault code").best_first();
        assert_eq!(found.iter().map(|it| it.number).collect::<Vec<_>>(), [0, 1, 2, 4, 3]);
    }

    #[test]
    fn a_match_in_the_middle_of_a_huge_line_is_shown() {
        let line = format!("{0}héron=7, {0}", "filler é, ".repeat(5000));
        let all = passages(&[&line]);
        let excerpt = Search::new(&all, "HÉRON").excerpt(&line);
        assert!(excerpt.contains("héron=7") && excerpt.len() < 1000, "{excerpt}");
    }
}
