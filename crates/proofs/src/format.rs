//! A proof's file: JSON as people type it, and every mistake in it named with its step.

use porthole_protocol::{Proof, ProofAction, ProofAuthor, ProofStep};
use serde_json::{Map, Value, json};
use url::Url;

const MOST_STEPS: usize = 200;
const VARIABLE_PREFIX: &str = "PROOF_";

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("It is not JSON: {0}.")]
    Syntax(String),
    #[error("It needs \"url\", and 1 to {MOST_STEPS} \"steps\".")]
    Incomplete,
    #[error("It has the key {0:?}, where only url, author and steps belong.")]
    UnknownKey(String),
    #[error("{0:?} is no http or https address.")]
    BadUrl(String),
    #[error("Step {0}: {1}.")]
    Step(usize, String),
    #[error("It expects nothing, so it could never fail. Add a step with the action \"expect\".")]
    NoExpectation,
}

pub fn parse(text: &str) -> Result<Proof, FormatError> {
    let value: Value = jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| FormatError::Syntax(error.to_string()))?;
    let mut proof = Proof::default();
    for (key, value) in value.as_object().ok_or(FormatError::Incomplete)? {
        match (key.to_lowercase().as_str(), value) {
            ("url", Value::String(url)) => url.trim().clone_into(&mut proof.url),
            ("author", Value::String(author)) if author.eq_ignore_ascii_case("agent") => {
                proof.author = ProofAuthor::Agent;
            }
            ("author" | "$schema", _) => {}
            ("steps", Value::Array(steps)) => {
                proof.steps = steps.iter().zip(1..).map(read_step).collect::<Result<_, _>>()?;
            }
            ("url" | "steps", _) => return Err(FormatError::Incomplete),
            _ => return Err(FormatError::UnknownKey(key.clone())),
        }
    }
    if proof.url.is_empty() || !(1..=MOST_STEPS).contains(&proof.steps.len()) {
        return Err(FormatError::Incomplete);
    }
    if let Some(url) = proof.urls().find(|url| web_address(url).is_none()) {
        return Err(FormatError::BadUrl(url.clone()));
    }
    if proof.steps.iter().all(|step| step.action != ProofAction::Expect) {
        return Err(FormatError::NoExpectation);
    }
    Ok(proof)
}

/// A step to a line, so that it reads and compares well.
pub fn write(Proof { url, author, steps }: &Proof) -> String {
    let line = |step: &ProofStep| {
        let pretty = format!("{:#}", json!(step));
        format!("    {}", pretty.lines().map(str::trim).collect::<Vec<_>>().join(" "))
    };
    let steps: Vec<String> = steps.iter().map(line).collect();
    let (url, author, steps) = (json!(url), json!(author), steps.join(",\n"));
    format!("{{\n  \"url\": {url},\n  \"author\": {author},\n  \"steps\": [\n{steps}\n  ]\n}}\n")
}

pub(super) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
}

fn read_step((written, number): (&Value, usize)) -> Result<ProofStep, FormatError> {
    let fields: Map<String, Value> =
        written.as_object().into_iter().flatten().map(normalize).collect();
    let mut step: ProofStep = serde_json::from_value(fields.into())
        .map_err(|error| FormatError::Step(number, error.to_string()))?;
    // Each of these two is the other's opposite.
    if step.visible.take_if(|visible| !*visible).is_some() {
        step.absent = Some(true);
    }
    if step.absent.take_if(|absent| !*absent).is_some() {
        step.visible = Some(true);
    }
    step.style.take_if(|style| style.is_empty());
    match validation_error(&step) {
        Some(fault) => Err(FormatError::Step(number, fault.to_owned())),
        None => Ok(step),
    }
}

/// Letter case does not matter in a key, an action or a role, and a number stands for its text.
fn normalize((key, value): (&String, &Value)) -> (String, Value) {
    let as_text = |value: &Value| match value {
        Value::Number(number) => number.to_string().into(),
        other => other.clone(),
    };
    let key = key.to_lowercase().replace('_', "").replace("noconsoleerrors", "noConsoleErrors");
    let value = match (key.as_str(), value) {
        ("action" | "role", Value::String(word)) => word.trim().to_lowercase().into(),
        ("style", Value::Object(style)) => {
            style.iter().map(|(property, value)| (property.clone(), as_text(value))).collect()
        }
        _ => as_text(value),
    };
    (key, value)
}

fn validation_error(step: &ProofStep) -> Option<&'static str> {
    use ProofAction::{Click, Dialog, Expect, Fill, Hover, Open, Press, Select};
    let ProofStep { action, role, name, selector, .. } = step;
    let has_target = step.target().is_some();
    let expectations = step.expectations().len();
    let is_entering = matches!(action, Fill | Select);
    let takes_value = is_entering || *action == Dialog;
    let about_console = step.no_console_errors == Some(true);
    let faults = [
        (role.is_some() && selector.is_some(), "give a role or a selector, and not both"),
        (name.is_some() && role.is_none(), "a name needs a role"),
        (
            matches!(action, Click | Hover | Fill | Select) && !has_target,
            "name its target with role and name, or with selector",
        ),
        (is_entering && step.value.is_none(), "it needs a value"),
        ((*action == Press) != step.key.is_some(), "a key belongs to press, which needs one"),
        (
            (*action == Dialog) != step.accept.is_some(),
            "accept belongs to dialog, which needs it as true or false",
        ),
        (*action == Dialog && has_target, "a dialog has no target"),
        (step.dismisses() && step.value.is_some(), "a dialog that is dismissed takes no value"),
        ((*action == Open) != step.url.is_some(), "a url belongs to open, which needs one"),
        (
            *action != Expect && (about_console || expectations > usize::from(takes_value)),
            "what it expects belongs in a step of its own, with the action expect",
        ),
        (
            *action == Expect && (has_target == about_console || has_target != (expectations > 0)),
            "expect either text, contains, value, visible, absent or style of a target, or \
             noConsoleErrors",
        ),
        (step.expects_absence() && expectations > 1, "what is absent has nothing else to expect"),
        (
            step.variable().is_some_and(|name| !name.starts_with(VARIABLE_PREFIX)),
            "a variable's name has to start with PROOF_",
        ),
    ];
    faults.into_iter().find(|(is_there, _)| *is_there).map(|(_, fault)| fault)
}
