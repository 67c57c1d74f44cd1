use unicode_normalization::UnicodeNormalization;

use crate::indent::reindented_splices;
use crate::locate::{LineIndex, MAX_NAMED_MATCHES, ambiguous, not_found, occurrences};
use crate::{Document, EditError, Splice, normalize};

/// The most that a replacement may make of a file, so that "replace all" cannot fill the memory.
const MAX_RESULT_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq, Eq)]
pub struct Replaced {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// The text was found only with its indentation or spacing forgiven.
    pub loosely: bool,
}

/// Replaces `old` where it stands exactly, or else where whole lines look the same.
/// More than one place is an error, unless `all` is set.
pub fn replace(
    document: &Document,
    old: &str,
    new: &str,
    all: bool,
) -> Result<Replaced, EditError> {
    let (old, new) = (normalize(old), normalize(new));
    if old.is_empty() {
        return Err(EditError::NothingToFind);
    }
    if old == new {
        return Err(EditError::NoChange);
    }
    if document.text().contains(old.as_ref()) {
        return replace_exactly(document, &old, &new, all);
    }
    // Some editors save "é" as "e" and an accent, which a model retypes as one character.
    let decomposed: String = old.nfd().collect();
    if document.text().contains(&decomposed) {
        return replace_exactly(document, &decomposed, &new.nfd().collect::<String>(), all);
    }
    replace_loosely(document, &old, &new, all)
}

fn replace_exactly(
    document: &Document,
    old: &str,
    new: &str,
    all: bool,
) -> Result<Replaced, EditError> {
    let text = document.text();
    let places = || occurrences(text, old.into());
    if !all && places().nth(1).is_some() {
        return Err(ambiguous(places().map(|at| document.line_at(at))));
    }
    let count = text.matches(old).count();
    check_growth(count, new)?;
    let splice = |(at, _)| Splice { range: at..at + old.len(), text: new.to_owned() };
    let bytes = document.splice(text.match_indices(old).map(splice).collect())?;
    Ok(Replaced { bytes, count, loosely: false })
}

fn replace_loosely(
    document: &Document,
    old: &str,
    new: &str,
    all: bool,
) -> Result<Replaced, EditError> {
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) =
        match (old.strip_prefix('\n'), new.strip_prefix('\n')) {
            (Some(old), Some(new)) => (old.lines().collect(), new.lines().collect()),
            _ => (old.lines().collect(), new.lines().collect()),
        };
    let missing = || not_found(document, &old_lines);
    if old.trim().is_empty() {
        return Err(missing());
    }
    let index = LineIndex::loose(document);
    let first_places: Vec<usize> = index.places(&old_lines, 0).take(MAX_NAMED_MATCHES).collect();
    if !all && first_places.len() > 1 {
        return Err(ambiguous(first_places));
    }
    let next = |at: &usize| index.places(&old_lines, at + old_lines.len()).next();
    let first = first_places.first().ok_or_else(missing)?;
    let places: Vec<usize> = std::iter::successors(Some(*first), next).collect();
    check_growth(places.len(), new)?;
    let mut splices = Vec::new();
    for at in &places {
        splices
            .extend(reindented_splices(document, *at, &old_lines, &new_lines).ok_or_else(missing)?);
    }
    let bytes = document.splice_lines(splices, None)?;
    Ok(Replaced { bytes, count: places.len(), loosely: true })
}

fn check_growth(count: usize, new: &str) -> Result<(), EditError> {
    if count.saturating_mul(new.len()) > MAX_RESULT_BYTES {
        return Err(EditError::TooMuch { count, megabytes: MAX_RESULT_BYTES >> 20 });
    }
    Ok(())
}
