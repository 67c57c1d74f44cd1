//! Carrying a change over to lines that the file indents otherwise than the model did.

use std::collections::BTreeMap;

use similar::DiffTag;

use crate::diff::compare;
use crate::{Document, LineSplice};

const TAB_COLUMNS: usize = 4;
/// Other steps between lines are alignment, not nesting.
const USUAL_STEPS: [usize; 4] = [8, 3, 2, 4];
const SAMPLED_LINES: usize = 500;

/// The splices that turn `old`, which was found at line `at`, into `new`. Lines that are in both
/// are left alone, and the others get the file's indentation.
///
/// Returns `None` where the file nests the lines otherwise than `old` does: in Python or YAML they
/// then mean something else.
pub(crate) fn reindented_splices(
    document: &Document,
    at: usize,
    old: &[&str],
    new: &[&str],
) -> Option<Vec<LineSplice>> {
    let found: Vec<&str> = (at..at + old.len()).map(|index| document.line(index)).collect();
    let new_lines = reindent(document, old, &found, new)?;
    let mut splices = Vec::new();
    for op in compare(old, new).into_iter().filter(|op| op.tag() != DiffTag::Equal) {
        let mut lines = new_lines[op.new_range()].to_vec();
        for (line, index) in lines.iter_mut().zip(op.old_range()) {
            // The model did not see this space, so it did not ask for it to go.
            if trailing_space(old[index]).is_empty() && trailing_space(line).is_empty() {
                line.push_str(trailing_space(found[index]));
            }
        }
        splices
            .push(LineSplice { range: at + op.old_range().start..at + op.old_range().end, lines });
    }
    Some(splices)
}

fn reindent(
    document: &Document,
    old: &[&str],
    found: &[&str],
    new: &[&str],
) -> Option<Vec<String>> {
    let pairs = || old.iter().copied().zip(found.iter().copied());
    if pairs().all(|(given, found)| given.trim().is_empty() || indent(given) == indent(found)) {
        return Some(new.iter().map(|line| (*line).to_owned()).collect());
    }
    let (levels, first_indent) = match levels(pairs()) {
        Some(levels) => (levels, None),
        // Models often begin to copy at a line's first letter.
        None if indent(old[0]).is_empty() => (levels(pairs().skip(1))?, Some(indent(found[0]))),
        None => return None,
    };
    let translation = Translation::new(document, levels, &[old, new].concat());
    let translated = new.iter().enumerate().map(|(index, line)| match first_indent {
        Some(first) if index == 0 && indent(line).is_empty() => format!("{first}{line}"),
        _ => translation.apply(line),
    });
    Some(translated.collect())
}

/// Maps each of the model's indentations, in columns, to the file's.
type Levels<'a> = BTreeMap<usize, &'a str>;

fn levels<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Option<Levels<'a>> {
    let mut levels = Levels::new();
    for (given, found) in pairs.filter(|(given, _)| !given.trim().is_empty()) {
        let known = levels.entry(columns(given)).or_insert(indent(found));
        if columns(known) != columns(found) {
            return None;
        }
    }
    levels.values().is_sorted_by(|a, b| columns(a) < columns(b)).then_some(levels)
}

struct Translation<'a> {
    levels: Levels<'a>,
    given_step: usize,
    file_step: usize,
    tabs: bool,
}

impl<'a> Translation<'a> {
    fn new(document: &Document, levels: Levels<'a>, given: &[&str]) -> Self {
        let sample: Vec<&str> = document.lines().take(SAMPLED_LINES).collect();
        let starting_with = |first| sample.iter().filter(|line| line.starts_with(first)).count();
        let tabs = match levels.values().find(|indent| indent.len() > 1 || **indent == "\t") {
            Some(indent) => indent.starts_with('\t'),
            None => starting_with('\t') > starting_with(' '),
        };
        let file_step = if tabs { Some(TAB_COLUMNS) } else { step(&sample) };
        let given_step = step(given).or(file_step).unwrap_or(TAB_COLUMNS);
        Self { levels, given_step, file_step: file_step.unwrap_or(given_step), tabs }
    }

    fn apply(&self, line: &str) -> String {
        let (width, content) = (columns(line), &line[indent(line).len()..]);
        let below = self.levels.range(..=width).next_back();
        let Some((&known, &found)) = below.or(self.levels.first_key_value()) else {
            return line.to_owned();
        };
        if content.is_empty() {
            return String::new();
        }
        if known == width {
            return format!("{found}{content}");
        }
        let distance = width.abs_diff(known);
        let scaled = distance / self.given_step * self.file_step + distance % self.given_step;
        let width = if width > known {
            columns(found) + scaled
        } else {
            columns(found).saturating_sub(scaled)
        };
        let tabs = if self.tabs { width / TAB_COLUMNS } else { 0 };
        format!("{}{}{content}", "\t".repeat(tabs), " ".repeat(width - tabs * TAB_COLUMNS))
    }
}

/// The most common number of columns by which a line is nested in the one before.
fn step(lines: &[&str]) -> Option<usize> {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let widths: Vec<usize> = filled.map(|line| columns(line)).collect();
    let count = |step: &usize| widths.windows(2).filter(|pair| pair[0] + step == pair[1]).count();
    USUAL_STEPS.into_iter().filter(|step| count(step) > 0).max_by_key(count)
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn trailing_space(line: &str) -> &str {
    let content = line.trim_start();
    &content[content.trim_end().len()..]
}

fn columns(line: &str) -> usize {
    indent(line).chars().map(|space| if space == '\t' { TAB_COLUMNS } else { 1 }).sum()
}
