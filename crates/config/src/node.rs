//! A JSON tree that knows the line of each value, and keeps keys in order, repeated ones too.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use crate::error::Diagnostic;

const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug)]
pub struct Node {
    pub line: u32,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn scalar(line: u32, value: impl Into<Value>) -> Self {
        Self { line, kind: Kind::Scalar(value.into()) }
    }

    pub fn map(line: u32, entries: Vec<(String, Self)>) -> Self {
        Self { line, kind: Kind::Map(entries) }
    }

    /// `{key: self}`.
    pub fn under(self, key: &str) -> Self {
        Self::map(self.line, vec![(key.to_owned(), self)])
    }

    /// JSON with comments and trailing commas. A file with no value in it sets nothing.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let parsed =
            jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        match parsed.map_err(|error| syntax_error(&error))?.value {
            Some(value) => Self::from_ast(value, &line_ends, 0),
            None => Ok(Self::map(1, Vec::new())),
        }
    }

    fn from_ast(
        value: ast::Value<'_>,
        line_ends: &[usize],
        depth: usize,
    ) -> Result<Self, Diagnostic> {
        let line = line_number(line_ends.partition_point(|end| *end < value.start()) + 1);
        if depth > MAX_DEPTH {
            let message = format!("It is nested more than {MAX_DEPTH} levels deep. Flatten it.");
            return Err(Diagnostic::new(line, message));
        }
        let child = |value| Self::from_ast(value, line_ends, depth + 1);
        let kind = match value {
            ast::Value::Array(array) => {
                Kind::List(array.elements.into_iter().map(child).collect::<Result<_, _>>()?)
            }
            ast::Value::Object(object) => {
                let entries = object.properties.into_iter();
                let entries =
                    entries.map(|entry| Ok((entry.name.into_string(), child(entry.value)?)));
                Kind::Map(entries.collect::<Result<_, Diagnostic>>()?)
            }
            scalar => Kind::Scalar(scalar.into()),
        };
        Ok(Self { line, kind })
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    pub fn is(&self, expected: impl Into<Value>) -> bool {
        matches!(&self.kind, Kind::Scalar(value) if *value == expected.into())
    }

    /// A map's entries. Any other node has none.
    pub fn entries(&self) -> &[(String, Self)] {
        match &self.kind {
            Kind::Map(entries) => entries,
            _ => &[],
        }
    }

    /// A list's items. Any other node has none.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            Kind::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries_mut(&mut self) -> &mut [(String, Self)] {
        match &mut self.kind {
            Kind::Map(entries) => entries,
            _ => &mut [],
        }
    }

    pub fn all<'a>(&'a self, key: &'a str) -> impl DoubleEndedIterator<Item = &'a Self> {
        self.entries().iter().filter(move |(name, _)| name == key).map(|(_, node)| node)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut Self) -> bool) {
        if let Kind::Map(entries) = &mut self.kind {
            entries.retain_mut(|(key, node)| keep(key, node));
        }
    }

    /// Takes out the last value under `key`, in any letter case, and any earlier ones.
    pub fn take(&mut self, key: &str) -> Option<Self> {
        let mut taken = None;
        self.retain(|name, node| {
            let found = name.eq_ignore_ascii_case(key);
            if found {
                taken = Some(node.clone());
            }
            !found
        });
        taken
    }

    /// Adds an entry that any other under the same key overrides.
    pub fn set_default(&mut self, key: &str, node: Self) {
        if let Kind::Map(entries) = &mut self.kind {
            entries.insert(0, (key.to_owned(), node));
        }
    }

    pub fn set(&mut self, key: &str, node: Self) {
        if let Kind::Map(entries) = &mut self.kind {
            entries.push((key.to_owned(), node));
        }
    }

    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Scalar(value) => value.clone(),
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Map(entries) => {
                let mut object = serde_json::Map::new();
                for (key, node) in entries {
                    merge(object.entry(key).or_insert(Value::Null), node.to_json());
                }
                Value::Object(object)
            }
        }
    }
}

/// Objects are merged key by key. Anything else is replaced.
pub fn merge(weaker: &mut Value, stronger: Value) {
    match (weaker, stronger) {
        (Value::Object(weaker), Value::Object(stronger)) => {
            for (key, value) in stronger {
                merge(weaker.entry(key).or_insert(Value::Null), value);
            }
        }
        (weaker, stronger) => *weaker = stronger,
    }
}

pub fn syntax_error(error: &ParseError) -> Diagnostic {
    let message = format!(
        "This is not valid JSON ({}, at column {}). Look there, and just before it, for a missing \
         or extra quote, colon or bracket.",
        error.kind().to_string().to_lowercase(),
        error.column_display(),
    );
    Diagnostic::new(line_number(error.line_display()), message)
}

pub fn line_number(line: impl TryInto<u32>) -> u32 {
    line.try_into().unwrap_or(u32::MAX)
}
