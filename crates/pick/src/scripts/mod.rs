//! Calls the functions that the page scripts in this folder export.

use std::sync::LazyLock;

use porthole_cdp::Element;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Result;

pub const STYLES: Script = Script(include_str!("styles.js"));
pub const DESCRIBE: Script = Script(include_str!("describe.js"));
pub const FRAMEWORKS: Script = Script(include_str!("frameworks.js"));
pub const POINTER: Script = Script(include_str!("pointer.js"));
pub const SURROUNDINGS: Script = Script(include_str!("surroundings.js"));
/// This script is no module: it runs as it is.
pub const REACT_STACKS: &str = include_str!("react-stacks.js");

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^import (\{[^}]*\}) from [^;]*;").expect("a valid pattern"));

#[derive(Clone, Copy)]
pub struct Script(&'static str);

impl Script {
    /// Calls a function with the element as `this`.
    pub async fn call<T: DeserializeOwned>(
        self,
        element: &Element,
        function: &str,
        args: &[Value],
    ) -> Result<T> {
        Ok(element.call(&self.declaration(function), args).await?)
    }

    /// Calls a function that gives another element.
    pub async fn find(
        self,
        element: &Element,
        function: &str,
        args: &[Value],
    ) -> Result<Option<Element>> {
        Ok(element.find(&self.declaration(function), args).await?)
    }

    /// Calls a function that gives an array of elements.
    pub async fn find_all(
        self,
        element: &Element,
        function: &str,
        args: &[Value],
    ) -> Result<Vec<Element>> {
        let list = element.find(&self.declaration(function), args).await?;
        let mut found = Vec::new();
        while let Some(list) = &list
            && let Some(next) = list.find("function () { return this.shift(); }", &[]).await?
        {
            found.push(next);
        }
        Ok(found)
    }

    /// The module becomes the body of one function, so that it leaves nothing in the page. What
    /// it imports is already in the isolated world, as members of `porthole`.
    fn declaration(self, function: &str) -> String {
        let body = IMPORT
            .replace_all(self.0, "const $1 = porthole;")
            .replace("\nexport function ", "\nfunction ");
        format!("function (...args) {{\n{body}\nreturn {function}.apply(this, args);\n}}")
    }
}
