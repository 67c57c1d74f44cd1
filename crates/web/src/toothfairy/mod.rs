//! A ToothFairyAI workspace, reached as its public SDK does.

mod function;
mod tool;

pub use function::{Function, KEY_PREFIX};
use serde_json::Value;
pub use tool::FunctionTool;
use url::Url;

use crate::error::WebError;
use crate::http::{json_of, request_service};

const PAGE: usize = 100;
const MAX_ITEMS: usize = 5000;

#[derive(Clone)]
pub struct ToothFairy {
    pub api: String,
    pub key: String,
    pub workspace: String,
}

impl ToothFairy {
    pub async fn functions(&self) -> Result<Vec<Function>, WebError> {
        Ok(self.list("function/list").await?.iter().filter_map(Function::read).collect())
    }

    pub async fn agents(&self) -> Result<Vec<Value>, WebError> {
        self.list("agent/list").await
    }

    pub(crate) fn url(&self, path: &str) -> Result<Url, WebError> {
        let address = format!("{}/{path}", self.api.trim_end_matches('/'));
        Url::parse(&address).map_err(|_| WebError::BadUrl(address))
    }

    async fn list(&self, path: &str) -> Result<Vec<Value>, WebError> {
        let mut all: Vec<Value> = Vec::new();
        while all.len() < MAX_ITEMS {
            let mut url = self.url(path)?;
            url.query_pairs_mut()
                .append_pair("limit", &PAGE.to_string())
                .append_pair("offset", &all.len().to_string())
                .append_pair("workspaceid", &self.workspace);
            let body =
                request_service(&url, |client, url| client.get(url).header("x-api-key", &self.key));
            let answer = json_of(&url, &body.await?)?;
            let page = answer.get("items").unwrap_or(&answer).as_array();
            let page = page.ok_or_else(|| WebError::Unreadable(self.api.clone()))?;
            // A server that ignores the offset gives its first page again.
            if page.first() == all.first() {
                break;
            }
            all.extend_from_slice(page);
            if page.len() < PAGE {
                break;
            }
        }
        Ok(all)
    }
}

/// Makes a name that is valid in JavaScript, for a tool and for a file.
pub fn plain_name(written: &str) -> String {
    let words = written.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(56);
    name.to_lowercase()
}
