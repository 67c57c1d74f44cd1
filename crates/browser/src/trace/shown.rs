//! Tells whether a value in a program is the one that a page shows.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+(?:[.,]\d+)*|[\p{L}_]+").expect("a valid pattern"));

#[derive(Clone, Default)]
pub(super) struct Shown {
    pub text: String,
    /// The words and numbers that were not expected, or else all of them.
    wrong: Vec<String>,
    /// The words around the element, which tell one row of a list from the others.
    surroundings: HashSet<String>,
    /// The expected text, if it has a telling word that the page lacks.
    right: Option<Box<Shown>>,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    WORD.find_iter(text).map(|word| word.as_str().to_owned())
}

impl Shown {
    pub fn new(text: &str, expected: &str, surroundings: &str) -> Self {
        let lacks_word = words(expected).any(|word| words(text).all(|it| it != word));
        let right =
            Some(Self::against(expected, text, "")).filter(|it| lacks_word && it.is_distinctive());
        Self { right: right.map(Box::new), ..Self::against(text, expected, surroundings) }
    }

    fn against(text: &str, expected: &str, surroundings: &str) -> Self {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let expected: HashSet<String> = words(expected).collect();
        let mut wrong: Vec<String> = words(&text).filter(|it| !expected.contains(it)).collect();
        if wrong.is_empty() {
            wrong = words(&text).collect();
        }
        let surroundings = words(surroundings).collect();
        Self { text, wrong, surroundings, right: None }
    }

    /// A `1` turns up all over a program, so finding it says little.
    pub fn is_distinctive(&self) -> bool {
        self.wrong.iter().any(|word| word.len() > 2)
    }

    /// Whether the value is the wrong part of the text, perhaps before it was formatted.
    pub fn is(&self, value: &Value) -> bool {
        match value {
            Value::Number(number) => number.as_f64().is_some_and(|it| self.is_number(it)),
            Value::String(text) => self.is_text(text),
            Value::Object(fields) => fields.get("").is_some_and(|literal| self.is(literal)),
            _ => false,
        }
    }

    /// Whether the value is the wrong part of the text, or has it somewhere inside, or counts to it.
    pub fn is_in(&self, value: &Value) -> bool {
        value.as_array().is_some_and(|items| self.is_number(items.len() as f64))
            || leaves(value).any(|leaf| self.is(leaf) || self.is_in_markup(leaf))
    }

    /// Whether the value has what the page should have shown.
    pub fn is_expected_in(&self, value: &Value) -> bool {
        self.right.as_ref().is_some_and(|right| right.is_in(value))
    }

    /// How well a set of values fits the element, to choose among the runs of a line.
    pub fn fit<'a>(&self, values: impl Iterator<Item = &'a Value> + Clone) -> (bool, bool, usize) {
        let is_around = |leaf: &&Value| {
            let text = leaf.as_str().map_or_else(|| leaf.to_string(), str::to_owned);
            let mut words = words(&text).peekable();
            words.peek().is_some() && words.all(|word| self.surroundings.contains(&word))
        };
        let around: HashSet<String> =
            values.clone().flat_map(leaves).filter(is_around).map(Value::to_string).collect();
        let is_there = values.clone().any(|value| self.is(value));
        (is_there, values.into_iter().any(|value| self.is_in(value)), around.len())
    }

    fn is_text(&self, text: &str) -> bool {
        if let Some(number) = text.parse::<f64>().ok().filter(|it| it.is_finite()) {
            return self.is_number(number);
        }
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        self.text.contains(&text) && words(&text).any(|word| self.wrong.contains(&word))
    }

    fn is_in_markup(&self, value: &Value) -> bool {
        let markup = value.as_str().filter(|it| it.contains('<') && !self.text.is_empty());
        markup.is_some_and(|markup| markup.contains(&self.text))
    }

    /// Separators differ by locale, and money is often kept in cents, so only digits are compared.
    fn is_number(&self, number: f64) -> bool {
        let digits = |text: &str| -> String {
            text.chars().filter(char::is_ascii_digit).skip_while(|it| *it == '0').collect()
        };
        let mut numbers =
            self.wrong.iter().filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        numbers.any(|word| {
            let decimals = word.rsplit_once(['.', ',']).map_or(0, |(_, last)| last.len().min(20));
            let is_whole = number.fract() == 0.0 && digits(&number.to_string()) == digits(word);
            is_whole || digits(&format!("{number:.decimals$}")) == digits(word)
        })
    }
}

fn leaves(value: &Value) -> Box<dyn Iterator<Item = &Value> + '_> {
    match value {
        Value::Array(items) => Box::new(items.iter().flat_map(leaves)),
        Value::Object(fields) => Box::new(fields.values().flat_map(leaves)),
        leaf => Box::new(std::iter::once(leaf)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_known_before_it_is_formatted() {
        let shown = Shown::new("Total (2): $1,226.50", "Total (2): $24.00", "");
        for value in [json!(1226.5), json!(122_650), json!(1226.499), json!("$1,226.50")] {
            assert!(shown.is(&value), "{value}");
        }
        for value in [json!(2), json!(1226), json!("Total"), json!(""), json!([1226.5])] {
            assert!(!shown.is(&value), "{value}");
        }
        assert!(Shown::new("NaN €", "3 €", "").is(&json!({ "": "NaN" })));
    }
}
