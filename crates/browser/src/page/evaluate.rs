//! The agent's own expressions, in the page's own world.

use std::time::Duration;

use porthole_cdp::domains::runtime::EvaluateParams;
use porthole_cdp::{Element, Evaluation};
use serde_json::{Value, json};

use super::{Page, script};
use crate::state::MAX_SECRET_TEXT;
use crate::{BrowserError, Result};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RESULT: usize = 200_000;

impl Page {
    /// Takes what a console takes, and also a function, or a body with `return`.
    pub async fn evaluate(&self, expression: &str) -> Result<String> {
        match self.evaluate_to_text(expression).await {
            Err(BrowserError::Script(error)) if error.contains("Illegal return statement") => {
                self.evaluate_to_text(&format!("async () => {{ {expression}\n}}")).await
            }
            Err(BrowserError::Unresponsive) if self.responds().await => Err(BrowserError::invalid(
                "The expression's promise did not settle in time. Give one that ends sooner, or a longer timeout.",
            )),
            result => result,
        }
    }

    async fn evaluate_to_text(&self, expression: &str) -> Result<String> {
        let command = EvaluateParams {
            repl_mode: Some(true),
            await_promise: Some(true),
            user_gesture: Some(true),
            ..EvaluateParams::new(expression)
        };
        let result = self
            .session
            .call_within::<Evaluation>(self.time_left(USUAL_TIMEOUT), command)
            .await?
            .into_result()?;
        let text = match result.object_id {
            None => result.describe(),
            Some(object) => {
                let object = Element { frame: self.main(), object };
                match object
                    .call(script::serializer(), &[json!(MAX_RESULT + MAX_SECRET_TEXT)])
                    .await?
                {
                    Value::String(text) => text,
                    other => other.to_string(),
                }
            }
        };
        Ok(self.secrets().clip(&text, MAX_RESULT))
    }
}
