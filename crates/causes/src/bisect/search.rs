//! Chooses the next version to try. Versions are numbered from the newest, which fails.

use std::collections::BTreeMap;

/// How many versions are tried in the hope of one that passes.
const MAX_WITHOUT_PASS: usize = 24;
/// How many are tried between one that fails and one that passes, where none of them can run.
const MAX_SKIPPED_BETWEEN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Passes,
    Fails,
    /// The version cannot run, or fails in another way.
    Skipped,
}

pub(super) struct Search {
    count: usize,
    verdicts: BTreeMap<usize, Verdict>,
}

impl Search {
    pub fn new(count: usize) -> Self {
        Self { count, verdicts: BTreeMap::from([(0, Verdict::Fails)]) }
    }

    pub fn note(&mut self, version: usize, verdict: Verdict) {
        self.verdicts.insert(version, verdict);
    }

    /// The newest version that passes, after the oldest newer one that fails.
    pub fn boundary(&self) -> Option<(usize, usize)> {
        let (&good, _) = self.verdicts.iter().find(|(_, it)| **it == Verdict::Passes)?;
        let (&bad, _) = self.verdicts.range(..good).rfind(|(_, it)| **it == Verdict::Fails)?;
        Some((bad, good))
    }

    pub fn next(&self) -> Option<usize> {
        let Some((bad, good)) = self.boundary() else { return self.next_without_pass() };
        if self.verdicts.range(bad + 1..good).count() >= MAX_SKIPPED_BETWEEN {
            return None;
        }
        widest_middle(self.gaps().filter(|(newer, older)| *newer >= bad && *older <= good))
    }

    /// Most breaks are recent, so the steps back start small and double.
    fn next_without_pass(&self) -> Option<usize> {
        if self.verdicts.len() > MAX_WITHOUT_PASS {
            return None;
        }
        // A version that cannot run may be from before the feature, so what passes is newer.
        let is_first_edge = |(newer, older): &(usize, usize)| {
            self.verdicts[newer] == Verdict::Fails && self.verdicts[older] == Verdict::Skipped
        };
        let oldest = self.verdicts.keys().next_back().copied().unwrap_or_default();
        let further = Some((oldest * 2).clamp(1, self.count.max(2) - 1));
        let further = further.filter(|it| *it > oldest && *it < self.count);
        widest_middle(self.gaps().filter(is_first_edge).take(1))
            .or(further)
            .or_else(|| widest_middle(self.gaps()))
    }

    /// The pairs of tried versions that have only untried ones between them, and some.
    fn gaps(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let tried: Vec<usize> = self.verdicts.keys().copied().collect();
        let pairs: Vec<_> = tried.windows(2).map(|pair| (pair[0], pair[1])).collect();
        pairs.into_iter().filter(|(newer, older)| older - newer > 1)
    }
}

/// A gap's width is measured against its age, since recent versions are likelier to pass.
fn widest_middle(gaps: impl Iterator<Item = (usize, usize)>) -> Option<usize> {
    let width = |(newer, older): &(usize, usize)| (older - newer) * 1000 / (newer + 8);
    gaps.max_by_key(width).map(|(newer, older)| newer.midpoint(older))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A history is written from the newest: `f` fails, `p` passes, `s` cannot run.
    fn search(history: &str) -> (Option<(usize, usize)>, usize) {
        let (mut search, mut tries) = (Search::new(history.len()), 0);
        while let Some(version) = search.next() {
            let verdict = match history.as_bytes()[version] {
                b'f' => Verdict::Fails,
                b'p' => Verdict::Passes,
                _ => Verdict::Skipped,
            };
            search.note(version, verdict);
            tries += 1;
        }
        (search.boundary(), tries)
    }

    #[test]
    fn the_newest_break_is_found_in_few_tries() {
        let long = |parts: &[(&str, usize)]| -> String {
            parts.iter().map(|(letter, count)| letter.repeat(*count)).collect()
        };
        let cases = [
            ("f".to_owned(), None, 0),
            ("fp".to_owned(), Some((0, 1)), 1),
            ("ffsfppp".to_owned(), Some((3, 4)), 4),
            ("ffsspp".to_owned(), Some((1, 4)), 4),
            ("fpffffp".to_owned(), Some((0, 1)), 1),
            // The feature is younger than the project, and the steps back jump over it.
            (long(&[("f", 18), ("p", 3), ("s", 500)]), Some((17, 18)), 11),
            (long(&[("f", 5), ("p", 2), ("f", 40)]), Some((4, 5)), 20),
            (long(&[("f", 700), ("p", 300)]), Some((699, 700)), 20),
            (long(&[("f", 1000)]), None, 24),
        ];
        for (history, boundary, most) in cases {
            let (found, tries) = search(&history);
            assert_eq!(found, boundary, "{history}");
            assert!(tries <= most, "{tries} tries for {history}");
        }
    }
}
