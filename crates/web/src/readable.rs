//! A page's readable text, without its menus, styles and scripts.

use dom_query::Document;
use dom_smoothie::Readability;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

const NON_CONTENT: &str = "script, style, template, svg, head";
/// Finding the article and writing Markdown both recurse, and no real page comes near this.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Markdown,
    Text,
    Html,
}

pub fn convert(html: &str, url: &Url, format: Format) -> String {
    if format == Format::Html {
        return html.to_owned();
    }
    let whole = Document::from(html);
    let title = whole.select("head > title").text().trim().to_owned();
    if is_too_deep(&whole) {
        whole.select(NON_CONTENT).remove();
        return whole.text().to_string();
    }
    let page = article(html, url).unwrap_or(whole);
    page.select(NON_CONTENT).remove();
    let text = match format {
        Format::Markdown => page.md(None),
        _ => page.formatted_text(),
    };
    if title.is_empty() { text.to_string() } else { format!("# {title}\n\n{text}") }
}

/// Extracts the main article. An index or a reference page has none, and is returned whole.
fn article(html: &str, url: &Url) -> Option<Document> {
    let mut reader = Readability::new(html, Some(url.as_str()), None).ok()?;
    let article = reader.is_probably_readable().then(|| reader.parse().ok())??;
    Some(Document::from(article.content))
}

fn is_too_deep(page: &Document) -> bool {
    page.root().descendants_it().any(|node| node.ancestors_it(None).nth(MAX_DEPTH).is_some())
}
