//! Which changes count as side effects, from pages that are written out by hand.

use std::collections::BTreeMap;

use porthole_browser::{Look, LookedNode};
use porthole_protocol::SideEffect;

use crate::blame::Hunk;
use crate::findings::{FlowLooks, sift};
use crate::work::{Request, Work};

const SHOP: &str = "body
 nav
  a.home|Home
  a.orders|Orders
 ul
  li|Sencha
  li|Assam
 p.sum
  span|Total
  b|$24.00
 small|Updated 3 minutes ago
 button.btn.pay|Pay now|blue
 button.btn.quit|Cancel|blue";

/// A line is an element, indented by its depth: `tag.class|text|color`. A `*` marks a pick.
fn look(page: &str) -> Look {
    let (mut look, mut open) = (Look { status: 200, ..Look::default() }, Vec::new());
    for line in page.lines().filter(|line| !line.trim().is_empty()) {
        let depth = line.len() - line.trim_start().len();
        let mut parts = line.trim().trim_start_matches('*').split('|').map(str::to_owned);
        let [name, text, color] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let mut names = name.split('.').map(str::to_owned);
        open.truncate(depth);
        look.nodes.push(LookedNode {
            parent: open.last().copied(),
            tag: names.next().unwrap(),
            classes: names.collect(),
            is_item: !text.is_empty(),
            text,
            style: look.styles.len(),
            is_target: line.contains('*'),
            ..LookedNode::default()
        });
        look.styles.push(BTreeMap::from([("color".to_owned(), color)]));
        open.push(look.nodes.len() - 1);
    }
    look
}

fn work(prompt: &str, edits: &[(&str, &str, &str)]) -> Work {
    let diff = |(path, old, new): &(&str, &str, &str)| {
        Hunk::all_of(porthole_text::diff(path, Some(old.as_bytes()), Some(new.as_bytes())), 0)
    };
    let request = Request { text: prompt.to_owned(), ..Request::default() };
    Work { request, hunks: edits.iter().flat_map(diff).collect(), ..Work::default() }
}

fn flow(work: &Work, before: &str, after: &str) -> FlowLooks {
    let hunks = (0..work.hunks.len()).collect();
    FlowLooks {
        before: vec![look(before)],
        after: vec![look(after)],
        hunks,
        ..FlowLooks::default()
    }
}

fn found(work: &Work, flow: FlowLooks) -> Vec<String> {
    let findings = sift(work, &[flow]).findings;
    findings
        .iter()
        .map(|it| format!("{} [{}]", it.summary, work.hunks[it.hunks[0]].file.path))
        .collect()
}

const CSS: (&str, &str, &str) = ("app.css", ".btn { color: blue; }", ".btn { color: green; }");
const SUM: (&str, &str, &str) = ("cart.js", "sum = price * count", "sum = price + count");
const LABEL: (&str, &str, &str) = ("nav.html", "<a>Orders</a>", "<a>Purchases</a>");

#[test]
fn only_what_was_not_asked_for_is_found() {
    let cancel = r#"The color of the button "Cancel" changed [app.css]"#;
    let total = r#"The text "$24.00" says something else [cart.js]"#;
    /// The prompt, the edits, what changed on the page, and the findings.
    type Case<'a, Edit> = (&'a str, &'a [Edit], &'a [(&'a str, &'a str)], &'a [&'a str]);
    let cases: [Case<_>; 12] = [
        ("Make Pay now green", &[SUM, CSS], &[("blue", "green")], &[cancel]),
        ("Make the buttons green", &[CSS], &[("blue", "green")], &[]),
        ("Use a calmer palette", &[CSS], &[("blue", "green")], &[]),
        ("Reword the menu", &[LABEL, SUM], &[("Orders", "Purchases"), ("24", "14")], &[total]),
        ("Improve the wording", &[LABEL], &[("Orders", "Purchases")], &[]),
        ("The total is wrong", &[SUM], &[("24", "14")], &[]),
        ("Tidy up", &[SUM], &[("3 minutes", "4 minutes"), (" p.sum", " div.amount")], &[]),
        ("Tidy up", &[SUM], &[("  b|$24.00", "  b|$\n   i|24.00")], &[]),
        (
            "Tidy up",
            &[SUM],
            &[("  a.orders|Orders", "")],
            &[r#"The link "Orders" is gone [cart.js]"#],
        ),
        ("Drop the Orders link", &[SUM], &[("  a.orders|Orders", "")], &[]),
        (
            "Tidy up",
            &[SUM],
            &[("Sencha\n  li|Assam", "Assam\n  li|Sencha")],
            &["Items are in another order [cart.js]"],
        ),
        ("Sort by name", &[SUM], &[("Sencha\n  li|Assam", "Assam\n  li|Sencha")], &[]),
    ];
    for (prompt, edits, changes, wanted) in cases {
        let after = changes.iter().fold(SHOP.to_owned(), |page, (old, new)| page.replace(old, new));
        let work = work(prompt, edits);
        assert_eq!(found(&work, flow(&work, SHOP, &after)), wanted, "{prompt}: {changes:?}");
    }

    let (page, named) = (SHOP.replace("Pay now", "Add"), work("Make Add green", &[CSS]));
    assert_eq!(found(&named, flow(&named, &page, &page.replace("blue", "green"))), [cancel]);

    let page = "body\n ul.sidebar-nav\n  a|Home|blue\n main\n  h1|Teas\n  p|Fresh\n  a|Sencha|blue";
    let narrowed = work("Recolor the sidebar links", &[CSS]);
    let link = r#"The color of the link "Sencha" changed [app.css]"#;
    assert_eq!(found(&narrowed, flow(&narrowed, page, &page.replace("blue", "green"))), [link]);

    let (picked, work) = (SHOP.replace("button.btn.pay", "*button.btn.pay"), work("Green", &[CSS]));
    assert_eq!(found(&work, flow(&work, &picked, &picked.replace("blue", "green"))), [cancel]);
}

#[test]
fn new_data_is_not_blamed_on_the_edit() {
    let (work, after) = (work("Tidy up", &[SUM]), SHOP.replace("Assam", "Assam\n  li|Oolong"));
    assert_eq!(found(&work, flow(&work, SHOP, &after)).len(), 1);
    let after_a_write = FlowLooks { may_differ_by_data: true, ..flow(&work, SHOP, &after) };
    assert_eq!(found(&work, after_a_write), [""; 0]);

    // One word that a message shares with the edit is chance.
    let label = self::work("Reword it", &[("page.html", "Add a tea", "More")]);
    let with_message = SHOP.replace("Assam", "Assam\n  li|The tea was saved");
    let shown_once = FlowLooks { may_differ_by_data: true, ..flow(&label, &with_message, SHOP) };
    assert_eq!(found(&label, shown_once), [""; 0]);
}

#[test]
fn taking_a_side_effect_back_is_no_new_one() {
    let [summary, before, after] = ["Earlier", "$24.00", "$14.00"].map(str::to_owned);
    let earlier = vec![SideEffect { summary, before, after, ..SideEffect::default() }];
    let work = Work { earlier, ..work("Fix that", &[SUM]) };
    let sifted = sift(&work, &[flow(&work, &SHOP.replace("24", "14"), SHOP)]);
    assert_eq!((sifted.findings.len(), sifted.gone), (0, vec!["Earlier".to_owned()]));
}

#[test]
fn noise_hides_no_finding() {
    let (work, wrong) = (work("Tidy up", &[SUM]), SHOP.replace("24", "14"));
    let mut flow = flow(&work, SHOP, &wrong.replace("Sencha", "Oolong"));
    flow.add_second_take(&[look(SHOP)], &[look(&wrong.replace("Sencha", "Matcha"))]);
    assert_eq!(found(&work, flow), [r#"The text "$24.00" says something else [cart.js]"#]);
}

#[test]
fn a_crash_is_one_finding_whatever_its_overlay_says() {
    let work = work("Fix the total", &[SUM]);
    let after = vec![Look { overlay: Some(String::new()), ..look("body") }];
    let crashed = FlowLooks { after, ..flow(&work, SHOP, SHOP) };
    assert_eq!(found(&work, crashed), ["The page throws an error [cart.js]"]);
}
