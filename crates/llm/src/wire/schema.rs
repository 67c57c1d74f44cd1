//! A tool's JSON Schema, in the dialect that a provider takes.

use serde_json::{Map, Value, json};

use crate::quirks::Quirks;

/// What Gemini's subset of OpenAPI has.
const PLAIN_KEYWORDS: &[&str] = &[
    "anyOf",
    "description",
    "enum",
    "items",
    "maxItems",
    "maximum",
    "minItems",
    "minimum",
    "properties",
    "required",
    "type",
];

pub(super) fn for_provider(schema: &Value, quirks: Quirks) -> Value {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    // OpenAI and LM Studio want both, even of a tool with no arguments.
    root.entry("type").or_insert_with(|| json!("object"));
    root.entry("properties").or_insert_with(|| json!({}));
    let mut root = Value::Object(root);
    if quirks.plain_schemas {
        simplify(&mut root);
    }
    root
}

fn simplify(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        *schema = json!({});
        return;
    };
    rewrite_keywords(keywords);
    keywords.retain(|keyword, _| PLAIN_KEYWORDS.contains(&keyword.as_str()));
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(named)) => named.values_mut().for_each(simplify),
            ("anyOf", Value::Array(choices)) => choices.iter_mut().for_each(simplify),
            ("items", items) => simplify(items),
            _ => {}
        }
    }
}

/// Rewrites keywords into the subset, where it can express them.
fn rewrite_keywords(keywords: &mut Map<String, Value>) {
    if let Some(choices) = keywords.shift_remove("oneOf") {
        keywords.insert("anyOf".into(), choices);
    }
    if let Some(only) = keywords.shift_remove("const") {
        keywords.insert("enum".into(), json!([only]));
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
        if !choices.iter().all(Value::is_string) {
            keywords.shift_remove("enum");
        }
    }
    if let Some(Value::Array(types)) = keywords.get("type")
        && let Some(first) = types.iter().find(|name| *name != "null").cloned()
    {
        keywords.insert("type".into(), first);
    }
}
