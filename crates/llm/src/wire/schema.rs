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

/// No provider takes these at the top of a schema.
const CHOICES: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// References that refer to each other would grow a schema without end.
const MAX_INLINED: usize = 200;
const MAX_NESTED_REFERENCES: usize = 4;

pub(super) fn for_provider(schema: &Value, quirks: Quirks) -> Value {
    let mut root = Value::Object(schema.as_object().cloned().unwrap_or_default());
    let has_choices = CHOICES.iter().chain(&["$ref"]).any(|keyword| root.get(keyword).is_some());
    if quirks.plain_schemas || has_choices {
        inline_references(&mut root, schema, 0, &mut 0);
    }
    let mut root = root.as_object_mut().map(std::mem::take).unwrap_or_default();
    fold_choices(&mut root);
    // OpenAI and LM Studio want both, even of a tool with no arguments.
    root.entry("type").or_insert_with(|| json!("object"));
    root.entry("properties").or_insert_with(|| json!({}));
    let mut root = Value::Object(root);
    add_missing_items(&mut root, quirks);
    if quirks.plain_schemas {
        simplify(&mut root);
    }
    root
}

/// The schemas directly inside one.
fn subschemas(schema: &mut Value) -> Vec<&mut Value> {
    let mut inner = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                inner.extend(named.values_mut());
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(list)) => inner.extend(list),
            ("items" | "additionalProperties", one) => inner.push(one),
            _ => {}
        }
    }
    inner
}

fn inline_references(schema: &mut Value, whole: &Value, mut depth: usize, inlined: &mut usize) {
    let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
    let target = pointer.and_then(|pointer| whole.pointer(pointer)?.as_object());
    if let Some(target) = target.filter(|_| depth < MAX_NESTED_REFERENCES && *inlined < MAX_INLINED)
        && let Some(keywords) = schema.as_object_mut()
    {
        keywords.shift_remove("$ref");
        for (keyword, value) in target {
            keywords.entry(keyword).or_insert_with(|| value.clone());
        }
        depth += 1;
        *inlined += 1;
    }
    for inner in subschemas(schema) {
        inline_references(inner, whole, depth, inlined);
    }
}

/// Offers the arguments of every choice. The tool's own server still checks what it gets.
fn fold_choices(root: &mut Map<String, Value>) {
    let mut properties =
        root.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let mut has_folded = false;
    for keyword in CHOICES {
        let Some(Value::Array(choices)) = root.shift_remove(keyword) else { continue };
        has_folded = true;
        let named = choices.iter().filter_map(|choice| choice["properties"].as_object());
        for (name, schema) in named.flatten() {
            match properties.get_mut(name) {
                Some(known) if known == schema => {}
                Some(known) => *known = either(known.take(), schema.clone()),
                None => drop(properties.insert(name.clone(), schema.clone())),
            }
        }
    }
    if has_folded {
        root.insert("properties".into(), properties.into());
    }
}

fn either(mut one: Value, other: Value) -> Value {
    match one.get_mut("anyOf").and_then(Value::as_array_mut) {
        Some(choices) => {
            choices.push(other);
            one
        }
        None => json!({ "anyOf": [one, other] }),
    }
}

/// OpenAI and Gemini refuse an array that does not say what it holds, and Gemini wants a type.
fn add_missing_items(schema: &mut Value, quirks: Quirks) {
    let kind = &schema["type"];
    let is_array =
        kind == "array" || kind.as_array().is_some_and(|it| it.contains(&"array".into()));
    if is_array && schema.get("items").is_none() {
        schema["items"] =
            if quirks.plain_schemas { json!({ "type": "string" }) } else { json!({}) };
    }
    subschemas(schema).into_iter().for_each(|inner| add_missing_items(inner, quirks));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_at_the_top_become_arguments_and_an_array_gets_its_items() {
        let by_id =
            json!({ "properties": { "kind": { "const": "id" }, "ids": { "type": "array" } } });
        let schema = json!({
            "oneOf": [{ "$ref": "#/$defs/ById" }, { "properties": { "kind": { "const": "all" } } }],
            "$defs": { "ById": by_id },
        });
        let sent = for_provider(&schema, Quirks::USUAL);
        let kinds = json!({ "anyOf": [{ "const": "id" }, { "const": "all" }] });
        let ids = json!({ "type": "array", "items": {} });
        assert_eq!(sent["properties"], json!({ "kind": kinds, "ids": ids }));
        assert_eq!(sent.get("oneOf"), None);
    }

    #[test]
    fn a_reference_keeps_its_shape_for_gemini_even_if_it_refers_to_itself() {
        let tree = json!({ "$ref": "#/$defs/Tree" });
        let parts = json!({ "name": { "type": "string" }, "left": tree, "right": tree });
        let schema =
            json!({ "properties": { "tree": tree }, "$defs": { "Tree": { "properties": parts } } });
        let sent = for_provider(&schema, Quirks { plain_schemas: true, ..Quirks::USUAL });
        let name = sent.pointer("/properties/tree/properties/left/properties/name/type");
        assert_eq!(name, Some(&json!("string")));
        assert!(!sent.to_string().contains('$'));
    }
}
