//! Reads Pug, Haml and Slim, where a line is a tag and indentation nests.

use std::sync::LazyLock;

use regex::Regex;

use super::{Attribute, HOLE, Mentions, Node, is_html_tag};

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let attributes = r#"\((?:"[^"]*"|'[^']*'|\([^)]*\)|[^)])*\)|\{.*?\}|(?: [\w-]+="[^"]*")+"#;
    let pattern = format!(r"^%?([a-z][\w-]*)?((?:[.#][\w-]+)*)({attributes})?(.*)$");
    Regex::new(&pattern).expect("a valid pattern")
});
static SHORTHAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[.#][\w-]+").expect("a valid pattern"));
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"([\w-]+)\s*(?:=>|=|:)\s*(?:"([^"]*)"|'([^']*)'|([^\s,]+))"#;
    Regex::new(pattern).expect("a valid pattern")
});
static INTERPOLATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[#!]\{[^}]*\}").expect("a valid pattern"));

struct Open {
    indent: usize,
    node: Option<usize>,
    /// The line is a statement, such as `if` or `each`.
    is_statement: bool,
}

pub(super) fn parse(text: &str) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let (start, content) = (end - line.trim_start().len(), line.trim());
        if content.is_empty() {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        while open.pop_if(|it| it.indent >= indent).is_some() {}
        let parent = open.last().and_then(|it| it.node);
        let is_optional = open.last().is_some_and(|it| it.is_statement);
        if let Some(node) = element(content, start, parent) {
            open.push(Open { indent, node: Some(nodes.len()), is_statement: false });
            nodes.push(Node { is_optional, ..node });
            continue;
        }
        open.push(Open { indent, node: parent, is_statement: true });
        if content.starts_with(['=', '+']) {
            nodes.push(Node { is_optional, ..Node::helper(start, parent, Mentions::of(content)) });
        }
        if let Some(parent) = parent {
            add_content(&mut nodes[parent], content, true);
        }
    }
    nodes
}

fn element(line: &str, start: usize, parent: Option<usize>) -> Option<Node> {
    let found = TAG.captures(line)?;
    let part = |group| found.get(group).map_or("", |it| it.as_str());
    let name = if part(1).is_empty() && !part(2).is_empty() { "div" } else { part(1) };
    if !is_html_tag(name) {
        return None;
    }
    let mut node = Node::new(name, start, parent);
    for shorthand in SHORTHAND.find_iter(part(2)) {
        let (sign, value) = shorthand.as_str().split_at(1);
        let attribute = Attribute { value: value.to_owned(), ..Attribute::default() };
        node.add_attribute(if sign == "#" { "id" } else { "class" }, attribute);
    }
    for written in ATTRIBUTE.captures_iter(part(3)) {
        let quoted = written.get(2).or(written.get(3)).map(|it| it.as_str());
        let hole = HOLE.to_string();
        let value = quoted.map_or(hole.clone(), |it| INTERPOLATION.replace_all(it, &hole).into());
        let code = value.contains(HOLE).then(|| Mentions::of(&written[0]));
        node.add_attribute(&written[1], Attribute { value, code, ..Attribute::default() });
    }
    // The attributes go on in the next lines.
    node.has_spread = part(4).starts_with(['(', '{']);
    add_content(&mut node, part(4), false);
    Some(node)
}

fn add_content(node: &mut Node, content: &str, is_optional: bool) {
    if content.trim_start().starts_with(['=', '!', '+']) {
        return node.add_code(Mentions::of(content));
    }
    for text in INTERPOLATION.split(content) {
        node.add_text(text, is_optional || node.has_spread);
    }
    for code in INTERPOLATION.find_iter(content) {
        node.add_code(Mentions::of(code.as_str()));
    }
}
