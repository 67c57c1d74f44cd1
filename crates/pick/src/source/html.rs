//! Finds an element of a plain page in its HTML file.

use porthole_cdp::Element;
use porthole_protocol::SourcePlace;
use serde_json::json;

use super::SourceResolver;
use super::markup::{Tag, tags};
use super::project::SourceFile;
use super::resources::page_name;
use crate::scripts::SERVED;

const NUMBER_ATTRIBUTE: &str = "data-porthole-tag";
const MAX_PAGE: usize = 2_000_000;

pub async fn source_in_html(element: &Element, resolver: &SourceResolver) -> Option<SourcePlace> {
    let (file, served) = page_file(resolver).await?;
    let mut served_tags = tags(&served);
    served_tags.retain(|tag| !tag.closes);
    let args = [json!(numbered(&served, &served_tags)), json!(NUMBER_ATTRIBUTE)];
    let number: Option<usize> = SERVED.call(element, "tagNumber", &args).await.ok()?;
    let tag = served_tags.get(number?)?;

    // Servers add tags and rewrite addresses, so the tag is found by its rank among its like.
    let is_alike = |other: &&Tag| other.opens(tag.name) && signature(other) == signature(tag);
    let own_tags = tags(&file.text);
    let then: Vec<&Tag> = served_tags.iter().filter(is_alike).collect();
    let now: Vec<&Tag> = own_tags.iter().filter(is_alike).collect();
    let rank = then.iter().position(|other| other.start == tag.start)?;
    match now.len() {
        0 => None,
        count => Some(file.place((count == then.len()).then(|| now[rank].line))),
    }
}

/// The HTML file that the frame shows, and the text that was served for it.
pub async fn page_file(resolver: &SourceResolver) -> Option<(SourceFile, String)> {
    let url = &resolver.resources.url;
    let served = resolver.resources.document().await.filter(|t| t.len() <= MAX_PAGE)?;
    let name = page_name(url)?;
    // Servers answer a folder, and any route of a single-page app, with an index.
    let in_folder = format!("{}/index.html", name.trim_end_matches(".html"));
    for name in [&name, &in_folder, "/index.html"] {
        if let Some(file) = resolver.project.original_of(name, &served).await {
            return Some((file, served));
        }
    }
    None
}

fn signature<'a>(tag: &Tag<'a>) -> (Vec<Option<&'a str>>, Vec<&'a str>) {
    let names = tag.attributes.iter().filter(|a| matches!(a.name, "id" | "class" | "name" | "alt"));
    (names.map(|attribute| attribute.value).collect(), tag.text.split_whitespace().collect())
}

/// Chromium's own parser then decides which of these are tags, and how they nest.
fn numbered(html: &str, tags: &[Tag]) -> String {
    let mut marked = String::new();
    let mut copied = 0;
    for (number, tag) in tags.iter().enumerate() {
        let after_name = tag.start + 1 + tag.name.len();
        marked += &html[copied..after_name];
        marked += &format!(" {NUMBER_ATTRIBUTE}={number} ");
        copied = after_name;
    }
    marked + &html[copied..]
}
