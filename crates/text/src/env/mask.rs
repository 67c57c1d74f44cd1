//! Puts a label such as `[secret:STRIPE_KEY]` in place of each secret in a text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::classify::{is_secret_name, is_well_known, key_prefix};
use super::encodings::{basic_logins, encodings};

const LABEL_START: &str = "[secret:";
/// A secret that was cut short is known by this many bytes.
const FRAGMENT: usize = 12;
/// Masking anything shorter everywhere would garble a text, and give it away by the gaps.
const MIN_PASSWORD: usize = 4;
/// So much of the text before a value is searched for its name.
const MAX_LEAD: usize = 200;
const ELLIPSES: [&str; 2] = ["…", "..."];
/// Fields that name something, and would no longer find it.
const IDENTIFYING_FIELDS: [&str; 9] =
    ["always", "blob", "call", "changes", "hash", "id", "model", "path", "type"];

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret {
    pub name: String,
    pub value: String,
    /// The value also occurs in ordinary text, so it is masked only where it is given as a secret.
    pub is_common: bool,
}

impl Secret {
    pub fn new(name: &str, value: &str) -> Self {
        let is_common = value.len() < 6 || value.len() <= 8 && is_one_word(value);
        Self { name: name.to_owned(), value: value.to_owned(), is_common }
    }

    /// A password that was entered in the field `name`. Even a plain word is masked everywhere,
    /// unless everybody knows it or it is known to stand in ordinary text too.
    pub fn password(name: &str, value: &str, is_in_text: bool) -> Self {
        let is_short = value.chars().count() < MIN_PASSWORD;
        let is_common = is_short || is_well_known(value) || is_in_text && is_one_word(value);
        Self { name: name.to_owned(), value: value.to_owned(), is_common }
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{LABEL_START}{}]", self.name)
    }
}

#[derive(Default)]
pub struct Mask {
    secrets: Vec<Secret>,
    /// For each secret, its name, and a number where others have the same.
    titles: Vec<String>,
    patterns: Vec<Pattern>,
    searcher: Option<AhoCorasick>,
    /// One label for every secret, where their names mean nothing to a reader.
    only_label: Option<&'static str>,
}

struct Pattern {
    text: String,
    secret: usize,
    kind: Kind,
    /// The spelling of the secret that a head or a tail is a part of.
    whole: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    Encoded,
    Head,
    Tail,
}

pub(super) struct Found {
    pub range: Range<usize>,
    pub label: String,
}

impl Mask {
    /// A mask that knows these secrets too, or none if this one does. Old secrets are kept, since
    /// a server or a log can hold a value long after the file changed.
    pub fn with<'a>(&self, more: impl IntoIterator<Item = &'a Secret>) -> Option<Self> {
        let mut secrets = self.secrets.clone();
        for secret in more {
            if !secret.value.is_empty() && !secrets.iter().any(|it| it.value == secret.value) {
                secrets.push(secret.clone());
            }
        }
        (secrets.len() > self.secrets.len()).then(|| Self::new(secrets))
    }

    /// A mask for passwords. It writes one label for all, and knows shorter parts of them.
    pub fn with_label(secrets: Vec<Secret>, label: &'static str) -> Self {
        Self { only_label: Some(label), ..Self::build(secrets, MIN_PASSWORD) }
    }

    fn new(secrets: Vec<Secret>) -> Self {
        Self::build(secrets, FRAGMENT)
    }

    /// A secret that was cut short is known by `fragment` bytes.
    fn build(secrets: Vec<Secret>, fragment: usize) -> Self {
        let (mut titles, mut patterns) = (Vec::new(), Vec::new());
        for (secret, Secret { name, value, is_common }) in secrets.iter().enumerate() {
            titles.push(match secrets[..secret].iter().filter(|it| it.name == *name).count() {
                0 => name.clone(),
                namesakes => format!("{name}#{}", namesakes + 1),
            });
            let mut add = |text: &str, kind, whole: &str| {
                let (text, whole) = (text.to_owned(), whole.to_owned());
                patterns.push(Pattern { text, secret, kind, whole });
            };
            let encoded = encodings(value);
            add(value, Kind::Plain, "");
            encoded.iter().for_each(|text| add(text, Kind::Encoded, ""));
            let head = key_prefix(value).len() + fragment;
            for whole in encoded.iter().chain([value]).filter(|it| !is_common && it.len() > head) {
                add(&whole[..whole.ceil_char_boundary(head)], Kind::Head, whole);
                add(&whole[whole.floor_char_boundary(whole.len() - fragment)..], Kind::Tail, whole);
            }
        }
        // Building fails only past two billion states.
        let searcher = AhoCorasick::new(patterns.iter().map(|pattern| &pattern.text)).ok();
        Self { secrets, titles, patterns, searcher, only_label: None }
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.find(text) {
            found if found.is_empty() => Cow::Borrowed(text),
            found => Cow::Owned(labelled(text, 0..text.len(), &found)),
        }
    }

    /// Where the secrets stand in a text.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        self.find(text).into_iter().map(|found| found.range).collect()
    }

    /// Masks every text in a value, whatever its type.
    pub fn apply_to_all<T: Serialize + DeserializeOwned>(&self, value: T) -> serde_json::Result<T> {
        if self.secrets.is_empty() {
            return Ok(value);
        }
        let mut tree = serde_json::to_value(&value)?;
        if self.apply_to_tree(&mut tree) { serde_json::from_value(tree) } else { Ok(value) }
    }

    /// Masks every string in the tree. Returns whether anything changed.
    fn apply_to_tree(&self, tree: &mut Value) -> bool {
        let children: Vec<&mut Value> = match tree {
            Value::String(text) => {
                let Cow::Owned(masked) = self.apply(text) else { return false };
                *text = masked;
                return true;
            }
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => {
                let is_text = |name: &str| !IDENTIFYING_FIELDS.contains(&name);
                fields.iter_mut().filter(|(name, _)| is_text(name)).map(|(_, it)| it).collect()
            }
            _ => Vec::new(),
        };
        children.into_iter().map(|child| self.apply_to_tree(child)).filter(|it| *it).count() > 0
    }

    /// Whether this mask writes that label.
    pub fn has_label(&self, label: &str) -> bool {
        let title = label.strip_prefix(LABEL_START).and_then(|rest| rest.split([':', ']']).next());
        self.titles.iter().any(|known| Some(known.as_str()) == title)
    }

    /// What the labels stand for that a reader of this text was shown.
    pub fn originals(&self, text: &str) -> Originals {
        let mut meanings: BTreeMap<String, Option<String>> = BTreeMap::new();
        for Found { range, label } in self.find(text) {
            let original = &text[range];
            let meaning = meanings.entry(label).or_insert_with(|| Some(original.to_owned()));
            meaning.take_if(|earlier| earlier != original);
        }
        let clear = meanings.into_iter().filter_map(|(label, meaning)| Some((label, meaning?)));
        Originals(clear.filter(|(label, _)| !text.contains(label)).collect())
    }

    /// The secrets in the text, in order. Secrets that overlap count as one.
    pub(super) fn find(&self, text: &str) -> Vec<Found> {
        let matches = self.searcher.iter().flat_map(|it| it.find_overlapping_iter(text));
        let mut hits: Vec<(Range<usize>, &Pattern)> = Vec::new();
        for found in matches {
            let pattern = &self.patterns[found.pattern()];
            hits.extend(self.confirm(text, found.range(), pattern).map(|range| (range, pattern)));
        }
        let logins = self.basic_logins_in(text);
        hits.extend(logins.iter().map(|(range, pattern)| (range.clone(), pattern)));
        hits.sort_by_key(|(range, it)| (range.start, usize::MAX - range.end, it.kind as u8));
        let mut all: Vec<Found> = Vec::new();
        for (range, pattern) in hits {
            match all.last_mut().filter(|last| range.start < last.range.end) {
                Some(last) => last.range.end = last.range.end.max(range.end),
                None => all.push(Found { range, label: self.label(pattern) }),
            }
        }
        all
    }

    /// A short password has no Base64 that could be searched for, so these are decoded.
    fn basic_logins_in(&self, text: &str) -> Vec<(Range<usize>, Pattern)> {
        let known = |(range, password): (Range<usize>, String)| {
            let secret = self.secrets.iter().position(|it| it.value == password)?;
            Some((
                range,
                Pattern { text: String::new(), secret, kind: Kind::Encoded, whole: String::new() },
            ))
        };
        basic_logins(text).filter_map(known).collect()
    }

    /// Where the end of a text may be the start of a secret, or else its length.
    pub(super) fn undecided_from(&self, text: &str) -> usize {
        let longest = self.patterns.iter().map(|it| it.text.len()).max().unwrap_or_default();
        let window = text.ceil_char_boundary(text.len().saturating_sub(longest));
        let line = text[window..].rfind('\n').map_or(window, |at| window + at + 1);
        let mut starts = text[line..].char_indices().map(|(at, _)| line + at);
        let may_begin =
            |at: &usize| self.patterns.iter().any(|it| it.text.starts_with(&text[*at..]));
        starts.find(may_begin).unwrap_or(text.len())
    }

    fn confirm(&self, text: &str, range: Range<usize>, pattern: &Pattern) -> Option<Range<usize>> {
        let Secret { name, is_common, .. } = &self.secrets[pattern.secret];
        let value = &pattern.whole;
        let (before, after) = (&text[..range.start], &text[range.end..]);
        match pattern.kind {
            Kind::Head => {
                let end = range.start + shared(text[range.start..].chars(), value.chars());
                let is_cut = ELLIPSES.iter().any(|mark| text[end..].starts_with(mark));
                is_cut.then_some(range.start..end)
            }
            Kind::Tail => {
                let start =
                    range.end - shared(text[..range.end].chars().rev(), value.chars().rev());
                let is_cut = ELLIPSES.iter().any(|mark| text[..start].ends_with(mark));
                is_cut.then_some(start..range.end)
            }
            Kind::Plain | Kind::Encoded => {
                let is_inside_word = before.ends_with(char::is_alphanumeric)
                    || after.starts_with(char::is_alphanumeric);
                let is_wordlike =
                    *is_common || pattern.text.len() < 16 && is_one_word(&pattern.text);
                let is_meant = !is_common || is_given_as_secret(name, before, after);
                (is_meant && !(is_wordlike && is_inside_word)).then_some(range)
            }
        }
    }

    fn label(&self, pattern: &Pattern) -> String {
        if let Some(label) = self.only_label {
            return label.to_owned();
        }
        let form = match pattern.kind {
            Kind::Plain => "",
            Kind::Encoded => ":encoded",
            Kind::Head | Kind::Tail => ":part",
        };
        format!("{LABEL_START}{}{form}]", self.titles[pattern.secret])
    }
}

/// Maps each label to the text that it stands for in one file.
#[derive(Default)]
pub struct Originals(Vec<(String, String)>);

impl Originals {
    pub fn restore(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (label, original)| text.replace(label, original))
    }

    pub fn restore_bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.0.iter().fold(bytes, |bytes, (label, original)| bytes.replace(label, original))
    }
}

/// All in a text that has the form of a label.
pub fn mask_labels(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(LABEL_START).filter_map(|(at, _)| {
        let length = text[at..].find(|letter: char| letter == ']' || letter.is_whitespace())?;
        text.get(at..=at + length).filter(|label| label.ends_with(']'))
    })
}

/// A part of a text, with labels for what was found in that part.
pub(super) fn labelled(text: &str, part: Range<usize>, found: &[Found]) -> String {
    let mut masked = String::new();
    let mut at = part.start;
    let is_inside = |it: &&Found| it.range.end > part.start && it.range.start < part.end;
    for Found { range, label } in found.iter().filter(is_inside) {
        masked.push_str(&text[at..range.start.max(at)]);
        masked.push_str(label);
        at = range.end.min(part.end);
    }
    masked + &text[at..part.end]
}

/// Whether a value is presented as a secret, as in `user:value@host`, `NAME=value` or `"password":
/// "value"`.
fn is_given_as_secret(name: &str, before: &str, after: &str) -> bool {
    if before.ends_with(':') && after.starts_with('@') {
        return true;
    }
    // A form sends `user[password]` with its brackets encoded.
    let lead = &before[before.floor_char_boundary(before.len().saturating_sub(MAX_LEAD))..];
    let before = lead.replace("%5B", "[").replace("%5D", "]");
    let named = before.trim_end_matches([' ', '\t', '"', '\'', '\\', ']', '=', ':', '>']);
    let is_of_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let word = named.rsplit(|letter| !is_of_name(letter)).next().unwrap_or_default();
    let is_assigned = before[named.len()..].contains(['=', ':']);
    word.eq_ignore_ascii_case(name) || is_assigned && is_secret_name(word)
}

fn is_one_word(value: &str) -> bool {
    value.chars().all(char::is_alphabetic) || value.chars().all(char::is_numeric)
}

/// The bytes that two texts have in common, until they first differ.
fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum()
}
