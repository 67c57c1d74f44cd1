//! Rules out the tags that cannot have made an element. In doubt a tag stays in: one too many
//! costs the line, but dropping the true one could give a wrong line.

use std::collections::HashMap;

use serde::Deserialize;

use super::markup::{Attribute, Tag};

/// Attributes that no build step rewrites.
const KEPT_AS_WRITTEN: [&str; 8] =
    ["id", "name", "type", "alt", "role", "title", "placeholder", "aria-label"];

/// An element or a component as it is in the page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Signature {
    pub tag: String,
    pub attributes: Option<HashMap<String, String>>,
    /// The attributes all come from its tag, so a tag that lacks one is not it.
    pub complete: bool,
    /// The text is absent where it is too long to compare.
    pub text: Option<String>,
}

impl Signature {
    pub fn fits(&self, tag: &Tag) -> bool {
        let is_named_at_run_time = matches!(tag.name, "component" | "svelte:element");
        if is_named_at_run_time {
            return !tag.closes;
        }
        let text_fits = is_empty_element(tag) || self.shows(tag.text);
        tag.opens(&self.tag) && text_fits && self.attributes_fit(tag)
    }

    pub fn shows(&self, written: &str) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let before_entities = written.split('&').next().unwrap_or_default();
        self.text.as_ref().is_none_or(|text| squeezed(text).contains(&squeezed(before_entities)))
    }

    fn attributes_fit(&self, tag: &Tag) -> bool {
        let Some(live) = &self.attributes else { return true };
        if tag.attributes.iter().any(|attribute| matches!(attribute.name, "" | "v-bind")) {
            return true;
        }
        let is_worn = |&Attribute { name, value }: &Attribute| {
            let Some(value) = value.filter(|value| !value.contains('&')) else { return true };
            let worn = live.get(name).map_or("", String::as_str);
            match name {
                "class" | "className" => value
                    .split_whitespace()
                    .all(|class| worn.split_whitespace().any(|other| other == class)),
                "href" if tag.name == "a" => worn == value,
                _ if KEPT_AS_WRITTEN.contains(&name) || name.starts_with("data-") => worn == value,
                _ => true,
            }
        };
        let is_explained = |name: &&str| {
            live.get(*name).is_none_or(String::is_empty)
                || tag.attributes.iter().any(|attribute| attribute.name.ends_with(name))
        };
        let has_no_extras = !self.complete || ["id", "class", "className"].iter().all(is_explained);
        has_no_extras && tag.attributes.iter().all(is_worn)
    }
}

pub fn is_empty_element(tag: &Tag) -> bool {
    const VOID: [&str; 13] = [
        "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source",
        "track", "wbr",
    ];
    tag.self_closing || VOID.contains(&tag.name)
}
