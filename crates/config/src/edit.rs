//! Changes to a config file that keep its comments, its layout and all else in it.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use porthole_protocol::Action;
use serde_json::{Map, Value};

use crate::node::syntax_error;
use crate::rules::canonical_key;
use crate::validate::same_name;
use crate::{ConfigError, file};

/// What a file that does not exist yet starts as.
pub(crate) const EMPTY: &str = "{\n}\n";

/// Sets the value at a path of keys, making the file and the objects on the way. Null removes it.
pub fn set(file: &Path, keys: &[&str], value: Value) -> Result<(), ConfigError> {
    let Some((last, parents)) = keys.split_last() else { return Ok(()) };
    change(file, |root| {
        let object = parents.iter().fold(root.clone(), |object, key| {
            last_named(&object, key)
                .map_or_else(|| object.object_value_or_set(key), |it| it.object_value_or_set())
        });
        match (last_named(&object, last), value) {
            (Some(_), Value::Null) => remove_where(&object, |name| name == *last),
            (Some(property), value) => property.set_value(input(value)),
            (None, Value::Null) => {}
            (None, value) => {
                object.append(last, input(value));
            }
        }
    })
}

/// Puts a rule last under its key, where it outranks the others. Without an action, removes it.
pub fn set_rule(
    file: &Path,
    key: &str,
    pattern: &str,
    action: Option<Action>,
) -> Result<(), ConfigError> {
    let (key, pattern) = (canonical_key(key), pattern.trim());
    if key.is_empty() || pattern.is_empty() {
        return Err(ConfigError::of_file(file, "A rule needs a key and a pattern. Use * for any."));
    }
    change(file, |root| {
        let is_section =
            |name: &str| same_name(name, "permission") || same_name(name, "permissions");
        let sections = properties_where(root, is_section);
        for section in &sections {
            remove_rule(section, key, pattern);
        }
        let Some(action) = action else { return };
        let attached = properties_where(root, is_section);
        let section = attached.into_iter().rfind(|section| section.array_value().is_none());
        let section = section.map_or_else(|| new_section(root), |section| as_object(&section));
        let action = CstInputValue::from(action.to_string());
        match properties_where(&section, |name| same_key(name, key)).last() {
            Some(existing) => as_object(existing).append(pattern, action),
            None if pattern == "*" => section.append(key, action),
            None => section.append(key, vec![(pattern.to_owned(), action)].into()),
        };
    })
}

/// The file's text with `value` merged in: objects key by key, and a null removes its key.
pub(crate) fn merged(path: &Path, keys: &[&str], value: Value) -> Result<String, ConfigError> {
    let nested = keys.iter().rev().fold(value, |value, key| Value::from_iter([(*key, value)]));
    changed(path, |root| merge_into(root, nested))
}

pub(crate) fn has(path: &Path, keys: &[&str]) -> Result<bool, ConfigError> {
    let mut found = None;
    changed(path, |root| {
        let inner = |object: CstObject, key: &&str| written_as(&object, key)?.object_value();
        found = keys.iter().try_fold(root.clone(), inner);
    })?;
    Ok(found.is_some())
}

/// The file's byte order mark, if it has one, and its text.
pub(crate) fn editable_text(path: &Path) -> Result<Option<(&'static str, String)>, ConfigError> {
    let Some(text) = file::read(path)? else { return Ok(None) };
    if text.damaged {
        let message = "It is not UTF-8, and changing it would lose characters. Save it as UTF-8.";
        return Err(ConfigError::of_file(path, message));
    }
    Ok(Some((if text.byte_order_mark { "\u{feff}" } else { "" }, text.content)))
}

fn change(path: &Path, apply: impl FnOnce(&CstObject)) -> Result<(), ConfigError> {
    let _lock = file::lock_folder_of(path)?;
    file::write(path, &changed(path, apply)?)
}

fn changed(path: &Path, apply: impl FnOnce(&CstObject)) -> Result<String, ConfigError> {
    let (mark, text) = editable_text(path)?.unwrap_or_else(|| ("", EMPTY.to_owned()));
    let root = CstRootNode::parse(&text, &ParseOptions::default())
        .map_err(|error| syntax_error(&error).in_file(path))?;
    let not_an_object =
        || ConfigError::of_file(path, "It must hold one object. Put { } around it.");
    apply(&root.object_value_or_create().ok_or_else(not_an_object)?);
    Ok(format!("{mark}{root}"))
}

fn merge_into(object: &CstObject, changes: Value) {
    let Value::Object(changes) = changes else { return };
    for (key, value) in changes {
        match (written_as(object, &key), value) {
            (Some(property), Value::Null) => property.remove(),
            (Some(property), value @ Value::Object(_)) => {
                merge_into(&property.object_value_or_set(), value);
            }
            (Some(property), value) => property.set_value(input(value)),
            (None, value) if only_removes(&value) => {}
            (None, value @ Value::Object(_)) => {
                merge_into(&object.object_value_or_set(&key), value)
            }
            (None, value) => drop(object.append(&key, input(value))),
        }
    }
}

fn only_removes(value: &Value) -> bool {
    let removes = |entries: &Map<_, _>| !entries.is_empty() && entries.values().all(only_removes);
    value.is_null() || value.as_object().is_some_and(removes)
}

/// A pattern such as `git *` has to match exactly, and a setting's name only by its letters.
fn written_as(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    let is_word = key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    last_named(object, key)
        .or_else(|| properties_where(object, |name| is_word && same_name(name, key)).pop())
}

fn remove_rule(section: &CstObjectProp, key: &str, pattern: &str) {
    if let Some(list) = section.array_value() {
        let is_rule = |item: &CstNode| {
            let item = item.to_serde_value().unwrap_or_default();
            item["action"].as_str().is_some_and(|name| same_key(name, key))
                && item["resource"].as_str().unwrap_or("*").trim() == pattern
        };
        list.elements().into_iter().filter(is_rule).for_each(CstNode::remove);
    } else if let Some(by_key) = section.object_value() {
        for property in properties_where(&by_key, |name| same_key(name, key)) {
            match property.object_value() {
                Some(patterns) => remove_where(&patterns, |name| name.trim() == pattern),
                None if pattern == "*" => property.remove(),
                None => {}
            }
        }
    } else if (key, pattern) == ("*", "*") {
        section.clone().remove();
    }
}

/// Beside a list that is called `permission`, the object takes the other spelling.
fn new_section(root: &CstObject) -> CstObject {
    root.object_value_or_set(if root.get("permission").is_some() {
        "permissions"
    } else {
        "permission"
    })
}

/// `"ask"` becomes `{ "*": "ask" }`, which means the same and has room for more.
fn as_object(property: &CstObjectProp) -> CstObject {
    if let Some(action @ Value::String(_)) = property.value().and_then(|it| it.to_serde_value()) {
        property.set_value(vec![("*".to_owned(), input(action))].into());
    }
    property.object_value_or_set()
}

fn same_key(written: &str, key: &str) -> bool {
    canonical_key(written).eq_ignore_ascii_case(key)
}

/// Where a key is written twice, the last one counts.
fn last_named(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    properties_where(object, |name| name == key).pop()
}

fn properties_where(object: &CstObject, wanted: impl Fn(&str) -> bool) -> Vec<CstObjectProp> {
    let mut properties = object.properties();
    properties.retain(|property| property.decoded_name().is_some_and(|name| wanted(&name)));
    properties
}

fn remove_where(object: &CstObject, wanted: impl Fn(&str) -> bool) {
    properties_where(object, wanted).into_iter().for_each(CstObjectProp::remove);
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(entries) => {
            CstInputValue::Object(entries.into_iter().map(|(key, it)| (key, input(it))).collect())
        }
    }
}
