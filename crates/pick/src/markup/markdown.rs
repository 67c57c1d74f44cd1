//! Reads Markdown and MDX as the elements that they become.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Attribute, Language, Node, tags};

pub(super) fn parse(text: &str) -> Vec<Node> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut nodes: Vec<Node> = Vec::new();
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut is_in_table_head = false;
    // The tags are read in a second pass, which must not see those in samples of code.
    let mut without_code = text.as_bytes().to_vec();
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let parent = open.iter().rev().find_map(|it| *it);
        match event {
            Event::Start(tag) => {
                is_in_table_head |= tag == Tag::TableHead;
                if matches!(tag, Tag::CodeBlock(_) | Tag::MetadataBlock(_)) {
                    without_code[range.clone()].fill(b' ');
                }
                let node = node_of(&tag, range.start, parent, is_in_table_head);
                open.push(node.is_some().then_some(nodes.len()));
                nodes.extend(node);
            }
            Event::End(tag) => {
                is_in_table_head &= tag != TagEnd::TableHead;
                open.pop();
            }
            Event::Text(shown) => {
                if let Some(parent) = parent {
                    add_text(&mut nodes[parent], &shown);
                }
            }
            Event::Code(shown) => {
                without_code[range.clone()].fill(b' ');
                let mut code = element("code", range.start, parent);
                code.add_text(&shown, false);
                nodes.push(code);
            }
            Event::Rule => nodes.push(element("hr", range.start, parent)),
            _ => {}
        }
    }
    let written = tags::parse(&String::from_utf8_lossy(&without_code), Language::Braces);
    let offset = nodes.len();
    let moved = |node: Node| Node { parent: node.parent.map(|parent| parent + offset), ..node };
    nodes.extend(written.into_iter().map(moved));
    nodes
}

fn add_text(node: &mut Node, text: &str) {
    if node.name == "img" {
        node.add_attribute("alt", Attribute { value: text.to_owned(), ..Attribute::default() });
    } else {
        node.add_text(text, false);
    }
}

/// Plugins and components add ids and classes, so an element has more than is written.
fn element(name: &str, start: usize, parent: Option<usize>) -> Node {
    Node { has_spread: true, ..Node::new(name, start, parent) }
}

fn node_of(tag: &Tag, start: usize, parent: Option<usize>, is_in_head: bool) -> Option<Node> {
    let name = match tag {
        Tag::Paragraph => "p",
        Tag::Heading { level, .. } => &level.to_string(),
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if is_in_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        Tag::Link { .. } => "a",
        Tag::Image { .. } => "img",
        _ => return None,
    };
    let mut node = element(name, start, parent);
    if let Tag::Link { dest_url, .. } = tag {
        let value = dest_url.to_string();
        node.add_attribute("href", Attribute { value, ..Attribute::default() });
    }
    Some(node)
}
