//! The mistakes that a step can have, although it parses.

use std::sync::LazyLock;

use porthole_protocol::{ProofAction, ProofStep, ProofTarget};
use schemars::{Schema, schema_for};
use serde_json::{Map, Value, json};

const VARIABLE_PREFIX: &str = "PROOF_";
const TARGET_KEYS: [&str; 5] = ["role", "name", "selector", "within", "hasText"];
const EXPECTING_KEYS: [&str; 13] = [
    "text",
    "contains",
    "value",
    "checked",
    "count",
    "visible",
    "absent",
    "never",
    "style",
    "url",
    "request",
    "status",
    "noConsoleErrors",
];

#[derive(PartialEq)]
enum Targeting {
    Needed,
    Optional,
    None,
}

/// Whether an action has a target, the keys that it needs, and those that it may have.
fn shape(action: ProofAction) -> (Targeting, &'static [&'static str], &'static [&'static str]) {
    use ProofAction as Action;
    match action {
        Action::Open => (Targeting::Optional, &["url"], &[]),
        Action::Reload | Action::Back | Action::Forward => (Targeting::Optional, &[], &[]),
        Action::Click => (Targeting::Needed, &[], &["button", "count", "key", "position"]),
        Action::Hover => (Targeting::Needed, &[], &["position"]),
        Action::Drag => (Targeting::Needed, &["to"], &["key", "position"]),
        Action::Scroll => (Targeting::Optional, &["offset"], &[]),
        Action::Fill | Action::Select => (Targeting::Needed, &["value"], &[]),
        Action::Type => (Targeting::Optional, &["value"], &[]),
        Action::Press => (Targeting::Optional, &["key"], &[]),
        Action::Upload => (Targeting::Optional, &["files"], &[]),
        Action::Dialog => (Targeting::None, &["accept"], &["value"]),
        Action::Tab => (Targeting::None, &["tab"], &[]),
        Action::Resize => (Targeting::None, &["viewport"], &[]),
        Action::Expect => (Targeting::Optional, &[], &EXPECTING_KEYS),
    }
}

/// Names a key that no step has, and those that this step may have.
pub(super) fn misspelt_key(fields: &Map<String, Value>) -> Option<String> {
    let action = fields.get("action")?;
    let (targeting, needed, optional) = shape(serde_json::from_value(action.clone()).ok()?);
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| schema_for!(ProofStep));
    let known = SCHEMA.get("properties")?;
    let key = fields.keys().find(|key| known.get(key).is_none())?;
    let of_target = if targeting == Targeting::None { &[][..] } else { &TARGET_KEYS };
    let keys = [of_target, needed, optional].concat().join(", ");
    Some(format!("unknown field `{key}`. {} takes {keys}", action.as_str()?))
}

pub(super) fn mistake_in(step: &ProofStep) -> Option<String> {
    let written = json!(step);
    let keys: Vec<&str> = written.as_object()?.keys().map(String::as_str).collect();
    let (action, has_target) = (written["action"].as_str()?, step.target().is_some());
    let (targeting, needed, optional) = shape(step.action);
    let belongs = |key: &&&str| {
        **key == "action" || [&TARGET_KEYS[..], needed, optional].iter().any(|it| it.contains(key))
    };
    if let Some(key) = keys.iter().find(|key| !belongs(key)) {
        let is_expecting = EXPECTING_KEYS.contains(key);
        let advice = if is_expecting { ". Expect it in a step with the action expect" } else { "" };
        return Some(format!("{action} takes no {key}{advice}"));
    }
    if let Some(key) = needed.iter().find(|key| !keys.contains(key)) {
        return Some(format!("{action} needs {key:?}"));
    }
    let lacks_target =
        targeting == Targeting::Needed || TARGET_KEYS.iter().any(|it| keys.contains(it));
    let mistakes = [
        (lacks_target && !has_target, "name its target with role and name, or with selector"),
        (targeting == Targeting::None && has_target, "it has no target"),
        (step.dismisses() && step.value.is_some(), "a dialog that is dismissed takes no value"),
        (
            step.action == ProofAction::Click
                && step.count.is_some_and(|it| !(1..=3).contains(&it)),
            "a click's count is 1, 2 or 3",
        ),
        (step.files.as_ref().is_some_and(Vec::is_empty), "it needs a file"),
        (step.never == Some(false), "never can only be true"),
        (
            step.variable().is_some_and(|name| !name.starts_with(VARIABLE_PREFIX)),
            "a variable's name has to start with PROOF_",
        ),
    ];
    let targets = step.target().into_iter().chain(step.to.as_deref().cloned());
    let mistake = first_of(mistakes).or(targets.filter_map(|it| mistake_in_target(&it)).next());
    mistake.or(mistake_in_expectation(step)).map(str::to_owned)
}

fn mistake_in_target(target: &ProofTarget) -> Option<&'static str> {
    let ProofTarget { role, name, selector, position, .. } = target;
    first_of([
        (!target.is_named(), "name where it ends with role and name, or with selector"),
        (role.is_some() && selector.is_some(), "give a role or a selector, and not both"),
        (name.is_some() && role.is_none(), "a name needs a role"),
        (
            position.iter().flatten().any(|share| !(0.0..=1.0).contains(share)),
            "a position is two fractions, each from 0 to 1",
        ),
    ])
}

fn mistake_in_expectation(step: &ProofStep) -> Option<&'static str> {
    if !step.is_expectation() {
        return None;
    }
    let has_target = step.target().is_some();
    let ProofStep { request, url, no_console_errors, count, status, .. } = step;
    let subjects = [has_target, request.is_some(), url.is_some(), *no_console_errors == Some(true)];
    let expectations = step.expectations().len();
    let of_request = [count.is_some(), step.absent.is_some(), status.is_some()];
    let allowed = match request {
        Some(_) => of_request.into_iter().filter(|is_there| *is_there).count(),
        None => 0,
    };
    let is_well_formed =
        if has_target { expectations > 0 && status.is_none() } else { expectations == allowed };
    let is_address = |text: &str| text.starts_with(['/', '*']) || text.starts_with("http");
    let requested = request.as_deref().and_then(|it| it.split_whitespace().next_back());
    first_of([
        (
            subjects.into_iter().filter(|is_there| *is_there).count() != 1 || !is_well_formed,
            "expect either text, contains, value, checked, count, visible, absent, never or style \
             of a target, or a url, a request or noConsoleErrors",
        ),
        (step.expects_absence() && expectations > 1, "what is absent has nothing else to expect"),
        (has_target && count.is_some() && expectations > 1, "a count has a step of its own"),
        (
            request.is_some() && !requested.is_some_and(is_address)
                || url.as_deref().is_some_and(|it| !is_address(it)),
            "an address starts with / or http",
        ),
    ])
}

fn first_of<const N: usize>(mistakes: [(bool, &'static str); N]) -> Option<&'static str> {
    mistakes.into_iter().find(|(is_there, _)| *is_there).map(|(_, mistake)| mistake)
}
