//! Checks a tree against the schema, and corrects what has only one possible meaning.

use serde_json::{Map, Value};

use crate::dialects::{ALIASES, IGNORED_KEYS};
use crate::error::{Diagnostic, did_you_mean};
use crate::node::{Kind, Node};
use crate::placeholder;

/// Afterwards every key is spelled as the schema spells it, and unknown keys are gone.
pub fn validate(root: &mut Node, warnings: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
    if !matches!(root.kind, Kind::Map(_)) {
        return Err(Diagnostic::new(
            root.line,
            "The file must hold one object. Put { } around it.",
        ));
    }
    check(root, crate::schema(), "", warnings)
}

fn check(
    node: &mut Node,
    schema: &Value,
    path: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let Some(expected) = expected_type(schema) else { return Ok(()) };
    if node.as_str().is_some_and(placeholder::occurs_in) {
        return Ok(());
    }
    if expected == "array" && node.as_str().is_some() {
        node.kind = Kind::List(vec![node.clone()]);
    }
    let line = node.line;
    let wrong =
        || Diagnostic::new(line, format!("`{path}` must be {}.", describe(expected, schema)));
    match (&mut node.kind, expected) {
        (Kind::Map(entries), "object") => check_entries(entries, schema, path, warnings),
        (Kind::List(items), "array") => {
            items.iter_mut().try_for_each(|item| check(item, &schema["items"], path, warnings))
        }
        (Kind::Scalar(value), _) => {
            *value = coerce(value, expected, schema).ok_or_else(wrong)?;
            check_format(value, schema)
                .map_err(|why| Diagnostic::new(line, format!("`{path}` {why}")))
        }
        _ => Err(wrong()),
    }
}

fn check_format(value: &Value, schema: &Value) -> Result<(), String> {
    let Some(pattern) = value.as_str().filter(|_| schema["format"] == "regex") else {
        return Ok(());
    };
    regex::Regex::new(pattern).map(drop).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("is no regular expression: {cause}. Put \\\\ before a sign that is meant as it is.")
    })
}

fn check_entries(
    entries: &mut Vec<(String, Node)>,
    schema: &Value,
    path: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let within = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    for (written, mut node) in std::mem::take(entries) {
        if node.is(Value::Null) {
            continue;
        }
        let (key, schema) = match schema["properties"].as_object() {
            None => (written.trim(), &schema["additionalProperties"]),
            Some(known) => match property(known, &written) {
                Some(found) => found,
                None if schema["additionalProperties"].is_object() => {
                    (written.trim(), &schema["additionalProperties"])
                }
                None if IGNORED_KEYS.contains(&written.as_str()) => continue,
                None => {
                    let hint = did_you_mean(&written, known.keys().map(String::as_str));
                    let message =
                        format!("`{}` is no setting, and is ignored.{hint}", within(&written));
                    warnings.push(Diagnostic::new(node.line, message));
                    continue;
                }
            },
        };
        check(&mut node, schema, &within(key), warnings)?;
        entries.push((key.to_owned(), node));
    }
    Ok(())
}

fn property<'a>(known: &'a Map<String, Value>, written: &str) -> Option<(&'a str, &'a Value)> {
    let find = |wanted: &str| known.iter().find(|(name, _)| same_name(name, wanted));
    let mut aliases = ALIASES.iter().filter(|(alias, _)| same_name(alias, written));
    let (name, schema) = find(written).or_else(|| aliases.find_map(|(_, name)| find(name)))?;
    Some((name, schema))
}

/// `baseURL`, `baseUrl` and `base_url` are one name.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let kept = name.chars().filter(|it| !it.is_whitespace() && !matches!(it, '_' | '-'));
        kept.map(|letter| letter.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

fn expected_type(schema: &Value) -> Option<&str> {
    match &schema["type"] {
        Value::Array(types) => types.iter().filter_map(Value::as_str).find(|name| *name != "null"),
        single => single.as_str(),
    }
}

fn choices(schema: &Value) -> Option<Vec<&str>> {
    Some(schema["enum"].as_array()?.iter().filter_map(Value::as_str).collect())
}

/// Numbers and switches may be written as text, as they must be when they come from `{env:…}`.
fn coerce(value: &Value, expected: &str, schema: &Value) -> Option<Value> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let minimum = schema["minimum"].as_f64().unwrap_or(f64::MIN);
    let maximum = schema["maximum"].as_f64().unwrap_or(f64::MAX);
    let number = text.parse::<f64>().ok().filter(|it| (minimum..=maximum).contains(it));
    match (expected, choices(schema)) {
        (_, Some(choices)) => choices.into_iter().find(|it| same_name(it, &text)).map(Value::from),
        ("string", _) if !value.is_boolean() => Some(text.into()),
        ("number", _) => number.map(Value::from),
        ("integer", _) => number?.to_string().parse::<u32>().ok().map(Value::from),
        ("boolean", _) => match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true.into()),
            "false" | "no" | "off" => Some(false.into()),
            _ => None,
        },
        _ => None,
    }
}

fn describe(expected: &str, schema: &Value) -> String {
    if let Some(choices) = choices(schema) {
        return format!("one of \"{}\"", choices.join("\", \""));
    }
    let minimum = &schema["minimum"];
    match expected {
        "object" => "an object, in { }".to_owned(),
        "array" => "a list, in [ ]".to_owned(),
        "boolean" => "true or false".to_owned(),
        "integer" => format!("a whole number of at least {minimum}, in digits alone"),
        "number" if schema["maximum"].is_number() => {
            format!("a number from {minimum} to {}", schema["maximum"])
        }
        "number" => format!("a number of at least {minimum}, with a point for decimals"),
        _ => "text, in quotes".to_owned(),
    }
}
