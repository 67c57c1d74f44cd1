//! An element as it is in the page, with what is around it. All text here is folded.

use serde::Deserialize;

use crate::words::{fold, is_one_of, words};

/// The attributes that a person reads or hears.
pub const LABELS: &str = "placeholder aria-label alt title";
const NAMES: &str = "id name for type";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    /// The element, and then its ancestors. There is at least one.
    pub levels: Vec<Level>,
    pub children: Vec<Shape>,
    /// The template that a server's comment names.
    pub annotated_file: Option<String>,
    pub language: String,
    #[serde(deserialize_with = "folded")]
    pub page_text: String,
    pub is_page_cut: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Level {
    pub shape: Shape,
    /// The previous and the next element.
    pub neighbours: [Option<Shape>; 2],
    pub rank: usize,
    pub sibling_count: usize,
}

#[derive(Deserialize)]
#[serde(from = "RawShape")]
pub struct Shape {
    /// The folded tag name.
    pub key: String,
    pub attributes: Vec<(String, String)>,
    pub classes: Vec<String>,
    /// The text that is in no child.
    pub own_text: String,
    pub text: String,
    /// The text as the page has it.
    pub raw_text: String,
    pub is_cut: bool,
    pub child_count: usize,
    /// The values of its [`LABELS`].
    pub labels: Vec<String>,
    /// The words of its id, name and type, and of its text if that is short.
    pub words: Vec<String>,
    /// The keys under which the project's files keep its text or one of its labels.
    pub phrase_keys: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawShape {
    tag: String,
    attributes: Vec<(String, String)>,
    own_text: String,
    text: String,
    is_cut: bool,
    child_count: usize,
}

fn folded<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(fold(&String::deserialize(deserializer)?))
}

impl From<RawShape> for Shape {
    fn from(raw: RawShape) -> Self {
        let values = |names: &'static str| {
            let named = raw.attributes.iter().filter(move |(name, _)| is_one_of(name, names));
            named.map(|(_, value)| value.as_str())
        };
        let short_text = Some(raw.text.as_str()).filter(|text| text.len() < 40);
        Self {
            key: fold(&raw.tag),
            classes: values("class").flat_map(str::split_whitespace).map(str::to_owned).collect(),
            own_text: fold(&raw.own_text),
            text: fold(&raw.text),
            labels: values(LABELS).map(fold).filter(|label| !label.is_empty()).collect(),
            words: values(NAMES).chain(short_text).flat_map(words).collect(),
            phrase_keys: Vec::new(),
            is_cut: raw.is_cut,
            child_count: raw.child_count,
            attributes: raw.attributes,
            raw_text: raw.text,
        }
    }
}

impl Surroundings {
    pub fn element(&self) -> &Shape {
        &self.levels[0].shape
    }
}

impl Shape {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.classes.iter().any(|other| other == class)
    }

    /// Whether a string in the source is the key of the element's text. A key may leave out its
    /// namespace, or name a file that the phrase's own key does not.
    pub fn has_phrase_key(&self, written: &str) -> bool {
        self.phrase_keys.iter().any(|key| is_same_key(key, written))
    }
}

pub fn is_same_key(key: &str, written: &str) -> bool {
    let ends_with = |whole: &str, end: &str| {
        whole.strip_suffix(end).is_some_and(|start| start.ends_with(['.', ':']))
    };
    let written = written.trim_start_matches('.');
    !key.is_empty() && (key == written || ends_with(key, written) || ends_with(written, key))
}
