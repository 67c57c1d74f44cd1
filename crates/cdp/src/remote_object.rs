//! The values and exceptions of a page's scripts, as the `Runtime` domain describes them.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::domains::runtime::RemoteObjectId;
use crate::{CdpError, Result};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    r#type: String,
    subtype: String,
    /// None for `undefined`, and for an object that stays in the page.
    #[serde(deserialize_with = "keep_null")]
    pub value: Option<Value>,
    description: Option<String>,
    pub object_id: Option<RemoteObjectId>,
    preview: Option<Preview>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preview {
    properties: Vec<PropertyPreview>,
    overflow: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PropertyPreview {
    name: String,
    value: String,
}

/// The reply of `Runtime.evaluate` and `Runtime.callFunctionOn`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Evaluation {
    result: RemoteObject,
    exception_details: Option<ExceptionDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExceptionDetails {
    pub text: String,
    pub exception: Option<RemoteObject>,
    pub stack_trace: StackTrace,
    #[serde(flatten)]
    pub location: StackLocation,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<StackLocation>,
}

/// A place in a script. Lines and columns count from 0.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StackLocation {
    pub function_name: String,
    pub url: String,
    pub line_number: Option<i64>,
    pub column_number: i64,
}

fn keep_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Evaluation {
    /// What the script gave, or as an error what it threw.
    pub fn into_result(self) -> Result<RemoteObject> {
        match self.exception_details {
            None => Ok(self.result),
            Some(ExceptionDetails { exception: Some(thrown), .. }) => {
                Err(CdpError::Script(thrown.describe()))
            }
            Some(ExceptionDetails { text, .. }) => Err(CdpError::Script(text)),
        }
    }
}

impl RemoteObject {
    /// Reads an object that was returned by value. `undefined` reads as `null`.
    pub fn into_value<T: for<'de> Deserialize<'de>>(self) -> Result<T> {
        Ok(serde_json::from_value(self.value.unwrap_or_default())?)
    }

    /// The object in a line or so, as a console shows it.
    pub fn describe(&self) -> String {
        match &self.value {
            Some(Value::String(text)) => return text.clone(),
            Some(value) => return value.to_string(),
            None => {}
        }
        let description = self.description.as_ref().unwrap_or(&self.r#type);
        match (self.subtype.as_str(), &self.preview) {
            ("error", _) => description.split("\n    at ").next().unwrap_or_default().to_owned(),
            ("array", Some(preview)) => format!("[{}]", preview.list(|item| item.value.clone())),
            ("", Some(preview)) => {
                format!("{{{}}}", preview.list(|field| format!("{}: {}", field.name, field.value)))
            }
            _ => description.clone(),
        }
    }
}

impl Preview {
    fn list(&self, describe: impl Fn(&PropertyPreview) -> String) -> String {
        let listed: Vec<String> = self.properties.iter().map(describe).collect();
        listed.join(", ") + if self.overflow { ", …" } else { "" }
    }
}
