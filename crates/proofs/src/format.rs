//! A proof's file: JSON as people type it, and every mistake in it named with its step.

use porthole_protocol::{Proof, ProofAuthor, ProofStep};
use serde_json::{Map, Value, json};
use url::Url;

use crate::validation::{misspelt_key, mistake_in};

const MOST_STEPS: usize = 200;
/// The keys that are not all in lower case.
const MIXED_CASE_KEYS: [&str; 4] = ["colorScheme", "noConsoleErrors", "hasText", "signIn"];

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("It is not JSON: {0}.")]
    Syntax(String),
    #[error("It needs \"url\", and 1 to {MOST_STEPS} \"steps\".")]
    Incomplete,
    #[error(
        "It has the key {0:?}, where only url, author, viewport, colorScheme, signIn, reset and \
         steps belong."
    )]
    UnknownKey(String),
    #[error("Its viewport needs a width and a height in pixels: {0}.")]
    Viewport(String),
    #[error("Its colorScheme has to be \"light\" or \"dark\".")]
    ColorScheme,
    #[error("Its {0} has to be a text that is not empty.")]
    NoText(&'static str),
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
        match (normal_key(key).as_str(), value) {
            ("url", Value::String(url)) => url.trim().clone_into(&mut proof.url),
            ("author", Value::String(author)) if author.eq_ignore_ascii_case("agent") => {
                proof.author = ProofAuthor::Agent;
            }
            ("author" | "$schema", _) => {}
            ("viewport" | "colorScheme" | "signIn" | "reset", Value::Null) => {}
            ("viewport", _) => {
                let viewport = serde_json::from_value(normalize((key, value)).1);
                proof.viewport = viewport.map_err(|it| FormatError::Viewport(it.to_string()))?;
            }
            ("colorScheme", _) => {
                let word = json!(value.as_str().map(|word| word.trim().to_lowercase()));
                let scheme = serde_json::from_value(word).map_err(|_| FormatError::ColorScheme)?;
                proof.color_scheme = Some(scheme);
            }
            ("signIn", _) => proof.sign_in = Some(text_of("signIn", value)?),
            ("reset", _) => proof.reset = Some(text_of("reset", value)?),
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
    if !proof.steps.iter().any(ProofStep::is_expectation) {
        return Err(FormatError::NoExpectation);
    }
    Ok(proof)
}

/// A step to a line, so that it reads and compares well.
pub fn write(proof: &Proof) -> String {
    let Proof { url, author, viewport, color_scheme, sign_in, reset, steps } = proof;
    let one_line = |value: Value| {
        let pretty = format!("{value:#}");
        pretty.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    };
    let settings = [
        ("url", json!(url)),
        ("author", json!(author)),
        ("viewport", json!(viewport)),
        ("colorScheme", json!(color_scheme)),
        ("signIn", json!(sign_in)),
        ("reset", json!(reset)),
    ];
    let given = settings.into_iter().filter(|(_, value)| !value.is_null());
    let settings: Vec<String> =
        given.map(|(key, it)| format!("  \"{key}\": {},\n", one_line(it))).collect();
    let steps: Vec<String> =
        steps.iter().map(|it| format!("    {}", one_line(json!(it)))).collect();
    format!("{{\n{}  \"steps\": [\n{}\n  ]\n}}\n", settings.concat(), steps.join(",\n"))
}

fn text_of(key: &'static str, value: &Value) -> Result<String, FormatError> {
    let text = value.as_str().map(str::trim).filter(|text| !text.is_empty());
    text.map(str::to_owned).ok_or(FormatError::NoText(key))
}

pub(super) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
}

fn read_step((written, number): (&Value, usize)) -> Result<ProofStep, FormatError> {
    let fields: Map<String, Value> =
        written.as_object().into_iter().flatten().map(normalize).collect();
    if let Some(mistake) = misspelt_key(&fields) {
        return Err(FormatError::Step(number, mistake));
    }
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
    step.no_console_errors.take_if(|expected| !*expected);
    match mistake_in(&step) {
        Some(mistake) => Err(FormatError::Step(number, mistake)),
        None => Ok(step),
    }
}

/// Letter case does not matter in a key, an action or a role, and a number stands for its text.
fn normalize((key, value): (&String, &Value)) -> (String, Value) {
    let as_text = |value: &Value| match value {
        Value::Number(number) => number.to_string().into(),
        other => other.clone(),
    };
    let key = normal_key(key);
    let value = match (key.as_str(), value) {
        ("action" | "role" | "button", Value::String(word)) => word.trim().to_lowercase().into(),
        ("style", Value::Object(style)) => {
            style.iter().map(|(property, value)| (property.clone(), as_text(value))).collect()
        }
        ("to" | "viewport", Value::Object(inner)) => inner.iter().map(normalize).collect(),
        ("count" | "status" | "tab" | "width" | "height", _) => value.clone(),
        _ => as_text(value),
    };
    (key, value)
}

fn normal_key(key: &str) -> String {
    let plain = key.to_lowercase().replace('_', "");
    let mixed = MIXED_CASE_KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(&plain));
    mixed.map_or(plain, str::to_owned)
}
