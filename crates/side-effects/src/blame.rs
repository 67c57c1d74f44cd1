//! Finds the hunk behind a change on a page, by the words that they share.

use std::collections::HashSet;
use std::sync::LazyLock;

use porthole_protocol::FileDiff;
use regex::Regex;

use crate::compare::{Change, Kind, Looks, ancestry};
use crate::words::{word_set, words_beyond};

const MAX_CANDIDATES: usize = 3;
const MAX_SHOWN_LINES: usize = 60;

pub(crate) struct Hunk {
    /// The file, with this hunk alone.
    pub file: FileDiff,
    /// The index of the session that wrote it.
    pub author: usize,
    pub added: String,
    pub removed: String,
    /// The words that are on one side only.
    changed: HashSet<String>,
    in_changed_lines: HashSet<String>,
    /// The words of the lines around it, and of the file's name.
    around: HashSet<String>,
}

impl Hunk {
    pub fn all_of(mut file: FileDiff, author: usize) -> Vec<Self> {
        let hunks = std::mem::take(&mut file.hunks);
        if hunks.is_empty() {
            return vec![Self::new(file, author)];
        }
        let alone =
            |hunk| Self::new(FileDiff { hunks: vec![hunk], omitted: None, ..file.clone() }, author);
        hunks.into_iter().map(alone).collect()
    }

    fn new(mut file: FileDiff, author: usize) -> Self {
        let lines = |sides: (bool, bool)| {
            let all = file.hunks.iter().flat_map(|hunk| &hunk.lines);
            let own = all.filter(|line| (line.old.is_some(), line.new.is_some()) == sides);
            own.map(|line| format!("{}\n", line.text)).collect::<String>()
        };
        let [added, removed, context] = [(false, true), (true, false), (true, true)].map(lines);
        (file.added, file.removed) = (added.lines().count() as u32, removed.lines().count() as u32);
        if let Some(hunk) = file.hunks.first_mut().filter(|it| it.lines.len() > MAX_SHOWN_LINES) {
            file.omitted = Some(format!("{} more lines", hunk.lines.len() - MAX_SHOWN_LINES));
            hunk.lines.truncate(MAX_SHOWN_LINES);
        }
        let changed = [words_beyond(&added, &removed), words_beyond(&removed, &added)].concat();
        let name = file.path.rsplit('/').next().and_then(|name| name.split('.').next());
        Self {
            changed: word_set(&changed.join(" ")),
            in_changed_lines: word_set(&format!("{added}{removed}")),
            around: word_set(&format!("{context}{}", name.unwrap_or_default())),
            file,
            author,
            added,
            removed,
        }
    }

    pub fn may_style(&self) -> bool {
        static SHEET: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)\.(s?css|sass|less)$|theme|tailwind").expect("valid")
        });
        static RULE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\w-]+: *[^;\n]+;|<link\b|\bstyle\b").expect("valid"));
        let sets_class = self.in_changed_lines.contains("class") && !self.removed.is_empty();
        SHEET.is_match(&self.file.path)
            || RULE.is_match(&self.added)
            || RULE.is_match(&self.removed)
            || sets_class
    }

    /// Whether it holds most of the words that changed, which data cannot explain.
    pub fn writes(&self, change: &Change) -> bool {
        let is_style = matches!(change.kind, Kind::Style(_));
        let words = changed_words(change);
        is_style && self.may_style() || words.intersection(&self.changed).count() * 2 > words.len()
    }

    fn score(&self, change: &Change, place: &HashSet<String>) -> usize {
        let values = changed_words(change);
        let shared = |own: &HashSet<String>, others: &HashSet<String>| {
            own.intersection(others).count().min(3)
        };
        let suits = match change.kind {
            Kind::Style(_) => self.may_style(),
            _ => !self.file.path.ends_with("css"),
        };
        4 * usize::from(suits)
            + 4 * shared(&self.changed, &values)
            + shared(&self.in_changed_lines, &values)
            + 2 * shared(&self.in_changed_lines, place)
            + shared(&self.around, place)
    }
}

fn changed_words(Change { kind, before, after, .. }: &Change) -> HashSet<String> {
    let name = match kind {
        Kind::Style(name) | Kind::Attribute(name) => name.as_str(),
        _ => "",
    };
    let values = [words_beyond(before, after), words_beyond(after, before)].concat();
    word_set(&format!("{name} {}", values.join(" ")))
}

/// The indexes of the hunks that fit best. `explained` are those behind changes that were asked for.
pub(crate) fn blame(
    hunks: &[Hunk],
    candidates: &[usize],
    explained: &HashSet<usize>,
    looks: Looks<'_>,
    change: &Change,
) -> Vec<usize> {
    let mut place = format!("{} {}", change.before, change.after);
    for (look, at) in looks.nodes(change).take(4) {
        for node in ancestry(look, at).take(3).map(|outer| &look.nodes[outer]) {
            place = format!("{place} {} {} {}", node.id, node.classes.join(" "), node.text);
        }
    }
    let place = word_set(&place);
    let score = |index: &usize| {
        2 * hunks[*index].score(change, &place) + 3 * usize::from(!explained.contains(index))
    };
    let scored: Vec<(usize, usize)> = candidates.iter().map(|it| (*it, score(it))).collect();
    let best = scored.iter().map(|it| it.1).max().unwrap_or_default();
    let mut near: Vec<_> = scored.into_iter().filter(|it| it.1 + 2 >= best).collect();
    near.sort_by_key(|it| std::cmp::Reverse(it.1));
    near.into_iter().take(MAX_CANDIDATES).map(|it| it.0).collect()
}
