//! Asks about one file, and puts the answers in words.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_tool::{PrepareContext, Result};
use serde_json::{Value, json};

use crate::client::Client;
use crate::documents::text_of;
use crate::error::LspError;
use crate::places::{line_of, line_start, occurrences, offset_of, path_of, position_at, uri_of};

const MAX_PLACES: usize = 200;
/// A name's first mentions may be in comments.
const MAX_TRIES: usize = 20;
const DIAGNOSTICS_PATIENCE: Duration = Duration::from_secs(30);

pub struct Query<'a> {
    pub client: &'a Client,
    pub path: &'a Path,
    pub text: &'a str,
    pub cx: &'a PrepareContext,
}

impl Query<'_> {
    /// Asks with these parameters besides the file's name.
    pub async fn ask(&self, method: &str, mut params: Value) -> Result<Value> {
        params["textDocument"] = json!({ "uri": uri_of(self.path) });
        Ok(self.client.request(&format!("textDocument/{method}"), params).await?)
    }

    /// `line` and `column` count from 1.
    pub async fn locate(
        &self,
        symbol: Option<&str>,
        line: Option<usize>,
        column: Option<usize>,
    ) -> Result<Value> {
        let start = line.map(|line| line_start(self.text, line.saturating_sub(1)));
        let offset = match (symbol, start) {
            (Some(symbol), start) => self.find(symbol, start).await?,
            (None, Some(start)) => {
                let mut letters = self.text[start..].char_indices().map(|(at, _)| start + at);
                letters.nth(column.unwrap_or(1).saturating_sub(1)).unwrap_or(start)
            }
            (None, None) => {
                return Err(LspError::Missing("a symbol, or a line and a column").into());
            }
        };
        Ok(position_at(self.text, offset))
    }

    /// Where the file declares it, or else where it first uses it.
    async fn find(&self, symbol: &str, from: Option<usize>) -> Result<usize> {
        let name = symbol.rsplit(['.', ':']).next().unwrap_or(symbol);
        let outline = self.ask("documentSymbol", json!({})).await?;
        let declared = flatten(&outline, 0).into_iter().find(|(_, it)| it["name"] == name);
        let declared = declared.map(|(_, it)| offset_of(self.text, &range_of(it)["start"]));
        let from = from.or(declared).unwrap_or_default();
        for at in occurrences(self.text, name).filter(|at| *at >= from).take(MAX_TRIES) {
            if !self.hover(&position_at(self.text, at)).await?.is_empty() {
                return Ok(at);
            }
        }
        Err(LspError::NoSymbol { symbol: symbol.to_owned(), file: self.cx.display(self.path) }
            .into())
    }

    pub async fn hover(&self, position: &Value) -> Result<String> {
        let answer = self.ask("hover", json!({ "position": position })).await?;
        let words = |part: &Value| part.as_str().or(part["value"].as_str()).map(str::to_owned);
        Ok(listed(&answer["contents"]).filter_map(words).collect::<Vec<_>>().join("\n"))
    }

    pub async fn definition(&self, position: &Value) -> Result<String> {
        Ok(self
            .describe(places(&self.ask("definition", json!({ "position": position })).await?))
            .await)
    }

    pub async fn references(&self, position: &Value) -> Result<String> {
        Ok(self.describe(self.uses(position).await?).await)
    }

    pub async fn impact(&self, position: &Value) -> Result<String> {
        let uses = self.uses(position).await?;
        let line = |(path, lines): (&PathBuf, &Vec<usize>)| {
            let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
            format!("{}:{}\n", self.cx.display(path), numbers.join(", "))
        };
        let files: String = uses.iter().take(MAX_PLACES).map(line).collect();
        Ok(format!("Files that name it: {}\n{files}", uses.len()))
    }

    pub async fn outline(&self) -> Result<String> {
        let (outline, file) =
            (self.ask("documentSymbol", json!({})).await?, self.cx.display(self.path));
        let line = |(depth, symbol): (usize, &Value)| {
            let name = symbol["name"].as_str().unwrap_or_default();
            format!("{file}:{}: {}{name}\n", line_of(range_of(symbol)), "  ".repeat(depth))
        };
        Ok(flatten(&outline, 0).into_iter().map(line).collect())
    }

    pub async fn search(&self, query: &str) -> Result<String> {
        let found = self.client.request("workspace/symbol", json!({ "query": query })).await?;
        let locations: Value = listed(&found).map(|symbol| symbol["location"].clone()).collect();
        Ok(self.describe(places(&locations)).await)
    }

    pub async fn diagnostics(&self) -> Result<String> {
        let found = self.client.diagnostics(self.path, DIAGNOSTICS_PATIENCE).await;
        let found = found.ok_or(LspError::TooSlow(self.client.language.program))?;
        let file = self.cx.display(self.path);
        Ok(found.iter().map(|diagnostic| describe_diagnostic(&file, diagnostic)).collect())
    }

    async fn uses(&self, position: &Value) -> Result<Places> {
        let params = json!({ "position": position, "context": { "includeDeclaration": true } });
        Ok(places(&self.ask("references", params).await?))
    }

    /// A line's text is shown only where a search would show it.
    async fn describe(&self, places: Places) -> String {
        let total: usize = places.values().map(Vec::len).sum();
        let mut described = Vec::new();
        for (path, numbers) in places.iter().take(MAX_PLACES) {
            let text = text_of(path, self.cx).await.unwrap_or_default();
            let lines: Vec<&str> = text.lines().collect();
            for number in numbers {
                let code = porthole_text::clip(lines.get(number - 1).unwrap_or(&"").trim(), 200);
                described.push(format!("{}:{number}: {code}", self.cx.display(path)));
            }
        }
        if total > MAX_PLACES {
            described.truncate(MAX_PLACES);
            described.push(format!("and {} more", total - MAX_PLACES));
        }
        described.join("\n")
    }
}

pub fn describe_diagnostic(file: &str, diagnostic: &Value) -> String {
    let kind = match diagnostic["severity"].as_u64() {
        Some(1) | None => "error",
        Some(2) => "warning",
        Some(_) => "hint",
    };
    let message = porthole_text::clip(diagnostic["message"].as_str().unwrap_or_default(), 500);
    format!("{file}:{}: {kind}: {message}\n", line_of(&diagnostic["range"]))
}

/// Each file with its lines, in order.
type Places = BTreeMap<PathBuf, Vec<usize>>;

fn places(answer: &Value) -> Places {
    let mut places = Places::new();
    for location in listed(answer) {
        if let Some(path) = path_of(&location["uri"]) {
            places.entry(path).or_default().push(line_of(&location["range"]));
        }
    }
    for lines in places.values_mut() {
        lines.sort_unstable();
        lines.dedup();
    }
    places
}

/// The protocol often allows one thing, or a list of them.
pub fn listed(value: &Value) -> impl Iterator<Item = &Value> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter(|item| !item.is_null())
}

fn flatten(symbols: &Value, depth: usize) -> Vec<(usize, &Value)> {
    let mut all = Vec::new();
    for symbol in listed(symbols) {
        all.push((depth, symbol));
        all.extend(flatten(&symbol["children"], depth + 1));
    }
    all
}

fn range_of(symbol: &Value) -> &Value {
    symbol.get("selectionRange").unwrap_or(&symbol["location"]["range"])
}
