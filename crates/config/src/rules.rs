//! Reads `permission` and `tools`, in the order that they were written.

use porthole_protocol::{Action, Rule, RuleSource};

use crate::error::{Diagnostic, did_you_mean};
use crate::node::{Kind, Node};
use crate::source::Source;

/// A key that is one slip away from these is more likely a slip than some other tool's name.
const COMMON_KEYS: &[&str] = &[
    "bash",
    "edit",
    "read",
    "grep",
    "glob",
    "write",
    "browser",
    "network",
    "webfetch",
    "external_directory",
    "doom_loop",
];

/// One entry of a `tools` section.
#[derive(Clone, Debug)]
pub struct Switch {
    pub agent: Option<String>,
    pub name: String,
    pub on: bool,
}

/// Our name for a permission that opencode 2 calls otherwise.
pub fn canonical_key(key: &str) -> &str {
    match key.trim() {
        key if key.eq_ignore_ascii_case("shell") => "bash",
        key if key.eq_ignore_ascii_case("subagent") => "task",
        key => key,
    }
}

/// The top level, and then each agent with its name.
fn holders(root: &Node) -> impl Iterator<Item = (Option<String>, &Node)> {
    let agents = root.all("agent").flat_map(Node::entries);
    [(None, root)].into_iter().chain(agents.map(|(name, agent)| (Some(name.clone()), agent)))
}

pub fn switches(root: &Node) -> Vec<Switch> {
    let mut switches = Vec::new();
    for (agent, holder) in holders(root) {
        for (name, on) in holder.all("tools").flat_map(Node::entries) {
            switches.push(Switch { agent: agent.clone(), name: name.clone(), on: on.is(true) });
        }
    }
    switches
}

pub fn rules(source: &Source) -> Result<Vec<Rule>, Diagnostic> {
    let mut rules = Vec::new();
    for (agent, holder) in holders(&source.root) {
        // The settings page writes to the object, which must therefore outrank the list.
        let mut sections: Vec<&Node> = holder.all("permission").collect();
        sections.sort_by_key(|section| !matches!(section.kind, Kind::List(_)));
        for section in sections {
            for Written { key, pattern, action } in written_rules(section)? {
                rules.push(Rule {
                    key: canonical_key(key).to_owned(),
                    pattern: pattern.trim().to_owned(),
                    action: parse_action(action)?,
                    source: RuleSource {
                        layer: source.layer,
                        file: Some(source.file.clone()),
                        line: Some(action.line),
                        agent: agent.clone(),
                        tighten_only: false,
                    },
                });
            }
        }
    }
    Ok(rules)
}

pub fn misspelling(rule: &Rule) -> Option<Diagnostic> {
    let key = rule.key.to_ascii_lowercase();
    if key.contains(['*', '?']) || COMMON_KEYS.contains(&key.as_str()) {
        return None;
    }
    let hint = did_you_mean(&key, COMMON_KEYS.iter().copied());
    let message = format!("No built-in tool has the permission `{}`.{hint}", rule.key);
    (!hint.is_empty()).then(|| Diagnostic::new(rule.source.line.unwrap_or(1), message))
}

struct Written<'a> {
    key: &'a str,
    pattern: &'a str,
    action: &'a Node,
}

fn written_rules(section: &Node) -> Result<Vec<Written<'_>>, Diagnostic> {
    let entries = match &section.kind {
        Kind::Scalar(_) => return Ok(vec![Written { key: "*", pattern: "*", action: section }]),
        Kind::List(items) => return items.iter().map(listed_rule).collect(),
        Kind::Map(entries) => entries,
    };
    let mut rules = Vec::new();
    for (key, value) in entries {
        match &value.kind {
            Kind::Map(patterns) => {
                rules.extend(patterns.iter().map(|(pattern, action)| Written {
                    key,
                    pattern,
                    action,
                }));
            }
            _ => rules.push(Written { key, pattern: "*", action: value }),
        }
    }
    match rules.iter().find(|rule| rule.key.trim().is_empty() || rule.pattern.trim().is_empty()) {
        Some(empty) => Err(not_understood(empty.action.line, "An empty name matches nothing")),
        None => Ok(rules),
    }
}

/// opencode 2's `{ "action": "shell", "resource": "git *", "effect": "allow" }`.
fn listed_rule(item: &Node) -> Result<Written<'_>, Diagnostic> {
    let field = |name| item.all(name).next_back();
    let pattern = field("resource").map_or(Some("*"), Node::as_str);
    let is_known =
        |(name, _): &(String, Node)| ["action", "resource", "effect"].contains(&name.as_str());
    match (field("action").and_then(Node::as_str), pattern, field("effect")) {
        (Some(key), Some(pattern), Some(action)) if item.entries().iter().all(is_known) => {
            Ok(Written { key, pattern, action })
        }
        _ => Err(Diagnostic::new(
            item.line,
            "This permission rule is not understood. In a list, write each as { \"action\": \
             \"bash\", \"resource\": \"git push *\", \"effect\": \"deny\" }.",
        )),
    }
}

fn parse_action(node: &Node) -> Result<Action, Diagnostic> {
    let written = node.as_str().unwrap_or_default().trim();
    [Action::Allow, Action::Ask, Action::Deny]
        .into_iter()
        .find(|action| written.eq_ignore_ascii_case(&action.to_string()))
        .ok_or_else(|| {
            let shown: String = node.to_json().to_string().chars().take(60).collect();
            not_understood(node.line, &format!("{shown} is no permission"))
        })
}

fn not_understood(line: u32, cause: &str) -> Diagnostic {
    let remedy = "Write \"allow\", \"ask\" or \"deny\", or an object from patterns to those, such \
                  as \"bash\": { \"git push *\": \"deny\" }.";
    Diagnostic::new(line, format!("{cause}. {remedy}"))
}
