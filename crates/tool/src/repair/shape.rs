//! Coerces a value to the shape that its schema asks for. What cannot be coerced is left as it is,
//! for the deserializer to report.

use serde_json::{Map, Value, json};

use crate::{aliases, schema};

/// Some models put the arguments inside one more object, under one of these keys.
const ENVELOPES: [&str; 4] = ["arguments", "parameters", "input", "args"];

/// The names of the arguments that are dropped, since the schema lacks them, go to `unknown`.
pub(crate) fn conform(value: Value, schema: &Value, unknown: &mut Vec<String>) -> Value {
    match (schema["type"].as_str(), value) {
        (Some("object"), value) => conform_object(value, schema, unknown),
        (Some("array"), value) => conform_array(value, &schema["items"], unknown),
        (Some("string"), Value::String(text)) => spelled_as_in_enum(text, schema),
        (Some("string"), Value::Number(number)) => Value::String(number.to_string()),
        (Some("string"), Value::Bool(flag)) => Value::String(flag.to_string()),
        (Some("integer" | "number" | "boolean"), Value::String(text)) => {
            let scalar = text.trim().to_ascii_lowercase().parse();
            scalar.map_or(Value::String(text), as_integer_if_whole)
        }
        (Some("integer"), number) => as_integer_if_whole(number),
        (_, value) => value,
    }
}

fn conform_object(value: Value, schema: &Value, unknown: &mut Vec<String>) -> Value {
    let Some(properties) = schema["properties"].as_object() else {
        return value;
    };
    let fields = match unquoted(value) {
        Value::Object(fields) => without_envelope(fields, properties),
        bare => match only_required(schema) {
            Some(name) => Map::from_iter([(name.to_owned(), bare)]),
            None => return bare,
        },
    };
    let mut fields = with_our_names(fields, properties);
    if let Some(list) = as_single_item_of_list(&fields, schema, unknown) {
        return list;
    }
    let mut conformed = Map::new();
    for (name, property) in properties {
        if let Some(value) = fields.remove(name) {
            let value = if name == "content" { as_file_text(value, property) } else { value };
            conformed.insert(name.clone(), conform(value, property, unknown));
        }
    }
    // A schema from outside may allow arguments that it does not name.
    if schema.get("additionalProperties").is_some_and(|more| more != false) {
        conformed.extend(fields);
    } else {
        unknown.extend(fields.into_iter().map(|(name, _)| name));
    }
    Value::Object(conformed)
}

/// Some servers parse the text of a JSON file along with the arguments around it.
fn as_file_text(value: Value, schema: &Value) -> Value {
    let is_parsed = schema["type"] == "string" && (value.is_object() || value.is_array());
    if is_parsed { format!("{value:#}\n").into() } else { value }
}

fn conform_array(value: Value, item: &Value, unknown: &mut Vec<String>) -> Value {
    match unquoted(value) {
        Value::Array(items) => {
            items.into_iter().map(|value| conform(value, item, unknown)).collect()
        }
        single => json!([conform(single, item, unknown)]),
    }
}

/// An object or a list that was sent as a string of JSON.
fn unquoted(value: Value) -> Value {
    let json = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    json.and_then(|text| super::parse(text).ok()).unwrap_or(value)
}

fn without_envelope(
    mut fields: Map<String, Value>,
    ours: &Map<String, Value>,
) -> Map<String, Value> {
    if fields.keys().any(|name| ours.contains_key(name)) {
        return fields;
    }
    let envelope = ENVELOPES.iter().find(|name| fields.get(**name).is_some_and(Value::is_object));
    if let Some(Value::Object(inner)) = envelope.and_then(|name| fields.remove(*name)) {
        fields.extend(inner);
    }
    fields
}

/// A name that is ours is never overwritten by an alias, and `null` counts as absent.
fn with_our_names(mut fields: Map<String, Value>, ours: &Map<String, Value>) -> Map<String, Value> {
    fields.retain(|_, value| !value.is_null());
    for matches in [aliases::same_word, aliases::names_argument] {
        for name in ours.keys() {
            if fields.contains_key(name) {
                continue;
            }
            let is_alias = |key: &&String| !ours.contains_key(*key) && matches(key, name);
            let alias = fields.keys().find(is_alias).cloned();
            if let Some(value) = alias.and_then(|alias| fields.remove(&alias)) {
                fields.insert(name.clone(), value);
            }
        }
    }
    fields
}

/// `{"question": …}` where `{"questions": [{"question": …}]}` was wanted.
fn as_single_item_of_list(
    fields: &Map<String, Value>,
    schema: &Value,
    unknown: &mut Vec<String>,
) -> Option<Value> {
    let list = only_required(schema).filter(|name| !fields.contains_key(*name))?;
    let item = &schema["properties"][list]["items"];
    let is_item = fields.contains_key(only_required(item)?);
    is_item.then(|| json!({ list: [conform(Value::Object(fields.clone()), item, unknown)] }))
}

fn only_required(schema: &Value) -> Option<&str> {
    let mut required = schema::required(schema);
    required.next().filter(|_| required.next().is_none())
}

fn spelled_as_in_enum(text: String, schema: &Value) -> Value {
    let mut words = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match words.find(|word| aliases::same_word(word, &text)) {
        Some(word) => word.into(),
        None => text.into(),
    }
}

/// Turns `5.0` into `5`.
fn as_integer_if_whole(value: Value) -> Value {
    let digits = value.as_f64().map(|number| number.to_string());
    digits.and_then(|digits| digits.parse::<i64>().ok()).map_or(value, Value::from)
}

#[cfg(test)]
mod tests {
    use porthole_protocol::{Question, Todo};
    use schemars::JsonSchema;
    use serde::{Deserialize, Serialize};

    use super::*;

    #[derive(JsonSchema, Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Read {
        file_path: String,
        limit: Option<u32>,
        replace_all: Option<bool>,
        todos: Option<Vec<Todo>>,
    }

    #[derive(JsonSchema, Serialize, Deserialize)]
    struct Ask {
        questions: Vec<Question>,
    }

    #[test]
    fn bends_names_and_types() {
        let cases = [
            (json!({"file_path": "a", "lineCount": "5"}), json!({"filePath": "a", "limit": 5})),
            (json!({"path": 7, "limit": 5.0}), json!({"filePath": "7", "limit": 5})),
            (json!({"path": "b", "filePath": "a", "limit": null}), json!({"filePath": "a"})),
            (json!({"path": "b", "file_path": "a"}), json!({"filePath": "a"})),
            (json!({"replace_all": "True"}), json!({"replaceAll": true})),
            (json!({"arguments": {"file": "a"}}), json!({"filePath": "a"})),
            (json!(r#"{"filePath": "a"}"#), json!({"filePath": "a"})),
            (json!("a"), json!({"filePath": "a"})),
            (json!({"filePath": "[id]"}), json!({"filePath": "[id]"})),
            (json!({"limit": "many"}), json!({"limit": "many"})),
            (json!({"todos": [{"content": [1]}]}), json!({"todos": [{"content": "[\n  1\n]\n"}]})),
            (
                json!({"plan": r#"[{"step": "a", "status": "In-Progress"}]"#}),
                json!({"todos": [{"content": "a", "status": "in_progress"}]}),
            ),
        ];
        for (sloppy, expected) in cases {
            assert_eq!(
                conform(sloppy.clone(), &schema::of::<Read>(), &mut Vec::new()),
                expected,
                "{sloppy}"
            );
        }
    }

    #[test]
    fn names_all_that_it_drops() {
        let todos = json!([{"content": "a", "due": "today"}]);
        let sloppy = json!({"dry": true, "args": {"file": "a", "todos": todos}});
        let mut unknown = Vec::new();
        conform(sloppy, &schema::of::<Read>(), &mut unknown);
        assert_eq!(unknown, ["due", "dry"]);
    }

    #[test]
    fn takes_one_item_for_a_list_of_one() {
        let sloppy = json!({"question": "Which?", "options": ["Red"]});
        let expected =
            json!({"questions": [{"question": "Which?", "options": [{"label": "Red"}]}]});
        assert_eq!(conform(sloppy, &schema::of::<Ask>(), &mut Vec::new()), expected);
    }
}
