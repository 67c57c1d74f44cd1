//! The agent's own expressions, in the page's own world.

use serde_json::{Value, json};

use super::frame::outcome;
use super::{Element, Page, script};
use crate::clip::clip;
use crate::events::describe_value;
use crate::{BrowserError, Result};

const MAX_RESULT: usize = 200_000;

impl Page {
    /// Takes what a console takes, and also a function, or a body with `return`.
    pub async fn evaluate(&self, expression: &str) -> Result<String> {
        match self.evaluate_to_text(expression).await {
            Err(BrowserError::Script(error)) if error.contains("Illegal return statement") => {
                self.evaluate_to_text(&format!("async () => {{ {expression}\n}}")).await
            }
            Err(BrowserError::Unresponsive) if self.responds().await => Err(BrowserError::invalid(
                "The expression's promise did not settle in time. Give one that ends sooner.",
            )),
            result => result,
        }
    }

    async fn evaluate_to_text(&self, expression: &str) -> Result<String> {
        let params = json!({
            "expression": expression,
            "replMode": true,
            "awaitPromise": true,
            "userGesture": true,
        });
        let result = outcome(self.session.call("Runtime.evaluate", params).await?)?;
        let text = match result["objectId"].as_str() {
            None => describe_value(&result),
            Some(object) => {
                let object = Element { frame: self.main(), object: object.to_owned() };
                match object.call(script::serializer(), &[json!(MAX_RESULT + 1)]).await? {
                    Value::String(text) => text,
                    other => other.to_string(),
                }
            }
        };
        Ok(clip(&text, MAX_RESULT))
    }
}
