//! Finds an element in a Vue template. Vue tells the file but no line, so the line is that of the
//! only tag which fits the element, its content and its ancestors.

use super::markup::{Tag, tags};
use super::project::only;
use super::signature::{Signature, is_empty_element};

struct Node<'a> {
    tag: Tag<'a>,
    parent: Option<usize>,
    /// The text in the element that is shown whatever the state.
    fixed_text: Vec<&'a str>,
}

pub fn line_in_template(
    source: &str,
    signature: &Signature,
    ancestors: &[Signature],
) -> Option<u32> {
    let nodes = template_nodes(source);
    let fits = |node: &Node, signature: &Signature| {
        signature.fits(&node.tag) && node.fixed_text.iter().all(|text| signature.shows(text))
    };
    let fits_with_ancestors = |node: &&Node| {
        let parents = std::iter::successors(node.parent, |index| nodes[*index].parent);
        let mut plain_parents = parents
            .map(|index| &nodes[index])
            .filter(|parent| parent.tag.name != "template")
            .take_while(|parent| is_plain(&parent.tag))
            .zip(ancestors);
        fits(node, signature) && plain_parents.all(|(parent, signature)| fits(parent, signature))
    };
    let mut lines: Vec<u32> =
        nodes.iter().filter(fits_with_ancestors).map(|n| n.tag.line).collect();
    lines.dedup();
    only(lines)
}

fn template_nodes(source: &str) -> Vec<Node<'_>> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut read_to = 0;
    for tag in tags(source) {
        let Some(gap) = source.get(read_to..tag.start) else { continue };
        if gap.rfind("<!--") > gap.rfind("-->") {
            continue;
        }
        read_to = tag.end;
        let begins_a_line = tag.column == 1 || gap.trim().is_empty();
        let text = tag.text;
        if open.is_empty() && !(tag.opens("template") && begins_a_line) {
            continue;
        } else if tag.closes {
            let depth = open.iter().rposition(|index| nodes[*index].tag.name == tag.name);
            open.truncate(depth.unwrap_or(open.len()));
        } else {
            let parent = open.last().copied();
            if !is_empty_element(&tag) {
                open.push(nodes.len());
            }
            nodes.push(Node { tag, parent, fixed_text: Vec::new() });
        }
        add_fixed_text(&mut nodes, &open, text);
    }
    nodes
}

/// Gives the text to the open elements, from the innermost out, as far as it is sure to be shown.
fn add_fixed_text<'a>(nodes: &mut [Node<'a>], open: &[usize], text: &'a str) {
    if text.trim().is_empty() {
        return;
    }
    for index in open.iter().rev() {
        let node = &mut nodes[*index];
        if !is_plain(&node.tag) {
            return;
        }
        node.fixed_text.push(text);
        let conditions = ["v-if", "v-else-if", "v-else", "v-for"];
        if node.tag.attributes.iter().any(|attribute| conditions.contains(&attribute.name)) {
            return;
        }
    }
}

/// An element of HTML or SVG, which unlike a component puts its children right inside itself.
fn is_plain(tag: &Tag) -> bool {
    let built_in = ["component", "slot", "suspense", "teleport", "template", "transition"];
    let is_lowercase = tag.name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    is_lowercase && !built_in.contains(&tag.name)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const CART: &str = r#"<script setup lang="ts">
const items = ref<li>([])
</script>

<template>
  <!-- <li>Sencha</li> -->
  <ul id="green">
    <li><img :src="a" class="leaf"> Sencha</li>
    <li><b v-if="sale">Sale</b> Matcha</li>
  </ul>
  <ul id="black">
    <li v-for="tea in teas" :class="{ low: tea.stock > 1 }"><img :src="b" class="leaf"></li>
  </ul>
  <p v-if="a">{{ a }}</p>
  <p v-else>{{ b }}</p>
</template>
"#;

    fn line(chain: Value) -> Option<u32> {
        let chain: Vec<Signature> = serde_json::from_value(chain).unwrap();
        line_in_template(CART, &chain[0], &chain[1..])
    }

    fn signature(tag: &str, attributes: Value, text: &str) -> Value {
        json!({ "tag": tag, "attributes": attributes, "complete": true, "text": text })
    }

    #[test]
    fn text_and_ancestors_tell_like_tags_apart() {
        let green = signature("ul", json!({ "id": "green" }), "Sencha Matcha");
        let black = signature("ul", json!({ "id": "black" }), "");
        let leaf = signature("img", json!({ "class": "leaf" }), "");
        assert_eq!(line(json!([signature("li", json!({}), " Sencha"), green])), Some(8));
        assert_eq!(line(json!([signature("li", json!({}), " Matcha"), green])), Some(9));
        assert_eq!(
            line(json!([leaf, signature("li", json!({ "class": "low" }), ""), black])),
            Some(12)
        );
    }

    #[test]
    fn two_tags_that_fit_give_no_line() {
        assert_eq!(line(json!([signature("p", json!({}), "Oolong")])), None);
    }
}
