//! Matching a rule's pattern against what a call touches.

use std::borrow::Cow;
use std::path::Path;

use wildmatch::WildMatch;

use crate::path_class::normalize;

/// In a shape, text that is known only when the command runs, such as a variable's value.
pub const ANY_TEXT: char = '\0';
/// In a shape, what a glob fills in: unknown too, but it stays within one name.
pub const ANY_NAME: char = '\u{1}';

/// A path, a command, an origin or a name, in all the ways that a pattern may spell it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// Any rule may match these. The first is the one that is shown.
    pub spellings: Vec<String>,
    /// Only ask and deny rules match these, such as `rm x` for `/tmp/rm x`.
    pub restrictive_spellings: Vec<String>,
    /// Spellings with unknown parts, which an ask or deny rule might turn out to match.
    pub shapes: Vec<String>,
    /// Set for a path, which absolute patterns are matched against.
    pub absolute: Option<Box<Subject>>,
}

impl Subject {
    pub fn named(name: &str) -> Self {
        Self { spellings: vec![name.to_owned()], ..Self::default() }
    }

    pub fn shown(&self) -> &str {
        self.spellings.first().map_or("", String::as_str)
    }

    /// Spells absolute paths relative to a folder, which ends with a slash, where they lie in it.
    fn seen_from(&self, folder: &str) -> Self {
        let relative = |path: &String| path.strip_prefix(folder).unwrap_or(path).to_owned();
        Self {
            spellings: self.spellings.iter().map(relative).collect(),
            shapes: self.shapes.iter().map(relative).collect(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    text: Vec<WildMatch>,
    path: Vec<WildMatch>,
    absolute: bool,
    /// The folder that a relative path starts from, with a slash, where that is not the project.
    base: Option<String>,
}

impl Pattern {
    pub fn new(pattern: &str, root: &Path, home: Option<&Path>) -> Self {
        // Commands are matched with their quotes off and one space between their words.
        let words =
            pattern.split_whitespace().collect::<Vec<_>>().join(" ").replace(['"', '\''], "");
        let mut text = vec![WildMatch::new(pattern), WildMatch::new(&words)];
        text.extend(words.strip_suffix(" *").map(WildMatch::new));

        let path = as_path(pattern, root, home);
        // As in .gitignore, `**/` may stand for no folder at all.
        let shallow = path.replace("**/", "");
        Self {
            text,
            absolute: path.starts_with('/'),
            path: vec![WildMatch::new(&path), WildMatch::new(&shallow)],
            base: None,
        }
    }

    /// Compiles the pattern of a rule from a folder above the project.
    pub fn relative_to(pattern: &str, folder: &Path, home: Option<&Path>) -> Self {
        let base = Some(folder.join("").display().to_string());
        Self { base, ..Self::new(pattern, folder, home) }
    }

    pub fn matches(&self, subject: &Subject) -> bool {
        let (forms, subject) = self.facing(subject);
        any_match(forms, &subject.spellings)
    }

    pub fn matches_restrictive_spelling(&self, subject: &Subject) -> bool {
        let (forms, subject) = self.facing(subject);
        any_match(forms, &subject.restrictive_spellings)
    }

    pub fn might_match(&self, subject: &Subject) -> bool {
        let separator = if subject.absolute.is_some() { '/' } else { ' ' };
        let (forms, subject) = self.facing(subject);
        forms.iter().any(|form| {
            subject.shapes.iter().any(|shape| overlaps(form.pattern_chars(), shape, separator))
        })
    }

    fn facing<'a>(&'a self, subject: &'a Subject) -> (&'a [WildMatch], Cow<'a, Subject>) {
        match (subject.absolute.as_deref(), &self.base) {
            (Some(absolute), _) if self.absolute => (&self.path, Cow::Borrowed(absolute)),
            (Some(absolute), Some(base)) => (&self.path, Cow::Owned(absolute.seen_from(base))),
            (Some(_), None) => (&self.path, Cow::Borrowed(subject)),
            (None, _) => (&self.text, Cow::Borrowed(subject)),
        }
    }
}

/// A pattern for this text and, as nearly as patterns allow, nothing else.
pub fn escape_pattern(text: &str) -> String {
    text.replace('*', "?")
}

fn any_match(forms: &[WildMatch], texts: &[String]) -> bool {
    forms.iter().any(|form| texts.iter().any(|text| form.matches(text)))
}

/// Spells out `~`, `$HOME`, `./` and `../`, and takes `folder/` for all that is in the folder.
fn as_path(pattern: &str, root: &Path, home: Option<&Path>) -> String {
    let pattern = pattern.trim();
    let in_home = pattern.strip_prefix("~/").or_else(|| pattern.strip_prefix("$HOME/"));
    let path = match (in_home, home) {
        (Some(rest), Some(home)) => format!("{}/{rest}", home.display()),
        _ if pattern.starts_with("../") => {
            let slash = if pattern.ends_with('/') { "/" } else { "" };
            format!("{}{slash}", normalize(&root.join(pattern)).display())
        }
        _ if pattern == "./" => "*".to_owned(),
        _ => pattern.strip_prefix("./").unwrap_or(pattern).to_owned(),
    };
    if path.ends_with('/') { path + "*" } else { path }
}

/// Whether some way of filling in the shape's unknown parts matches the pattern.
fn overlaps(pattern: &[char], shape: &str, separator: char) -> bool {
    // `reached[n]`: the shape so far can have used up the first `n` characters of the pattern.
    let mut reached = vec![false; pattern.len() + 1];
    reached[0] = true;
    advance(&mut reached, pattern, |wanted| wanted == '*');
    for found in shape.chars() {
        match found {
            ANY_TEXT => advance(&mut reached, pattern, |_| true),
            ANY_NAME => advance(&mut reached, pattern, |wanted| wanted != separator),
            _ => consume(&mut reached, pattern, found),
        }
        if !reached.contains(&true) {
            return false;
        }
    }
    reached[pattern.len()]
}

fn advance(reached: &mut [bool], pattern: &[char], may_skip: impl Fn(char) -> bool) {
    for (at, &wanted) in pattern.iter().enumerate() {
        reached[at + 1] |= reached[at] && may_skip(wanted);
    }
}

fn consume(reached: &mut [bool], pattern: &[char], found: char) {
    reached[pattern.len()] = false;
    for (at, &wanted) in pattern.iter().enumerate().rev() {
        reached[at + 1] |= reached[at] && (wanted == found || wanted == '?');
        reached[at] &= wanted == '*';
    }
    advance(reached, pattern, |wanted| wanted == '*');
}
