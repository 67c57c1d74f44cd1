//! `websearch`, through one of four engines.

use dom_query::Document;
use porthole_protocol::{Label, SearchKind};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::error::WebError;
use crate::http::{self, Body};
use crate::untrusted;

const MAX_RESULTS: usize = 8;
const MAX_SNIPPET_CHARS: usize = 400;

#[derive(Clone)]
pub struct SearchEngine {
    pub kind: SearchKind,
    /// Overrides the engine's default URL.
    pub url: Option<String>,
    pub key: Option<String>,
}

pub struct WebSearch(pub SearchEngine);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    query: String,
}

impl Tool for WebSearch {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> =
        Spec::new("websearch", "Search the web; gives titles, URLs and snippets.")
            .modes(Spec::ALL_MODES)
            .category(Category::Network);

    async fn prepare(&self, Args { query }: Args, _: &PrepareContext) -> Result<Plan<String>> {
        let label = Label::new("Searching the web for", "Searched the web for", &query);
        let access = Self::SPEC.access("*");
        Ok(Plan::new(query, label).needs(access).overlapping())
    }

    async fn run(&self, query: String, cx: &RunContext) -> Result<Output> {
        let found = cx.cancelled().run_until_cancelled(self.0.search(&query)).await;
        match found.ok_or(ToolError::Cancelled)??.as_slice() {
            [] => Ok(Output::text("Nothing was found. Try other words.")),
            results => Ok(Output::text(untrusted("a web search", &results.join("\n\n")))),
        }
    }
}

impl SearchEngine {
    /// Each result is its title, URL and snippet, a line each.
    pub(crate) async fn search(&self, query: &str) -> Result<Vec<String>, WebError> {
        use SearchKind::{Brave, Duckduckgo, Exa, Searxng};
        let key = || self.key.as_deref().ok_or(WebError::Unset("apiKey"));
        match self.kind {
            Duckduckgo => {
                let url =
                    self.address(Some("https://html.duckduckgo.com"), "html/", &[("q", query)])?;
                from_duckduckgo(&url, &http::get_service(&url).await?)
            }
            Searxng => {
                let url = self.address(None, "search", &[("q", query), ("format", "json")])?;
                let answer = http::json_of(&url, &http::get_service(&url).await?)?;
                Ok(from_json(&answer["results"], "content"))
            }
            Brave => {
                let usual = Some("https://api.search.brave.com");
                let (url, key) =
                    (self.address(usual, "res/v1/web/search", &[("q", query)])?, key()?);
                let shape = |client: reqwest::Client, url| {
                    client
                        .get(url)
                        .header("accept", "application/json")
                        .header("x-subscription-token", key)
                };
                let answer = http::json_of(&url, &http::request_service(&url, shape).await?)?;
                Ok(from_json(&answer["web"]["results"], "description"))
            }
            Exa => {
                let (url, key) = (self.address(Some("https://api.exa.ai"), "search", &[])?, key()?);
                let contents = json!({ "text": { "maxCharacters": MAX_SNIPPET_CHARS } });
                let body =
                    json!({ "query": query, "numResults": MAX_RESULTS, "contents": contents });
                let shape = |client: reqwest::Client, url| {
                    client.post(url).header("x-api-key", key).json(&body)
                };
                let answer = http::json_of(&url, &http::request_service(&url, shape).await?)?;
                Ok(from_json(&answer["results"], "text"))
            }
        }
    }

    fn address(
        &self,
        usual: Option<&str>,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<Url, WebError> {
        let base = self.url.as_deref().or(usual).ok_or(WebError::Unset("url"))?;
        let whole = format!("{}/{path}", base.trim_end_matches('/'));
        Url::parse_with_params(&whole, query).map_err(|_| WebError::BadUrl(base.to_owned()))
    }
}

fn from_duckduckgo(url: &Url, body: &Body) -> Result<Vec<String>, WebError> {
    let page = Document::from(body.text.as_str());
    if page.select("[class*=anomaly]").exists() {
        return Err(WebError::Challenged);
    }
    let describe = |result: dom_query::Selection<'_>| {
        let link = result.select("a.result__a");
        // Most links lead through a page that counts clicks.
        let target = url.join(&link.attr("href")?).ok()?;
        let real = target.query_pairs().find(|(name, _)| name == "uddg").map(|(_, real)| real);
        let snippet = result.select(".result__snippet").text();
        Some(entry(&link.text(), real.as_deref().unwrap_or(target.as_str()), &snippet))
    };
    let results = page.select(".result:not(.result--ad)");
    Ok(results.iter().filter_map(describe).take(MAX_RESULTS).collect())
}

fn from_json(results: &Value, snippet: &str) -> Vec<String> {
    let describe = |result: &Value| {
        let field = |name: &str| result[name].as_str().unwrap_or_default();
        entry(field("title"), field("url"), field(snippet))
    };
    results.as_array().into_iter().flatten().map(describe).take(MAX_RESULTS).collect()
}

fn entry(title: &str, url: &str, snippet: &str) -> String {
    let on_one_line = |text: &str| -> String {
        let words: Vec<&str> = text.split_whitespace().collect();
        words.join(" ").chars().take(MAX_SNIPPET_CHARS).collect()
    };
    format!("{}\n{url}\n{}", on_one_line(title), on_one_line(snippet))
}
