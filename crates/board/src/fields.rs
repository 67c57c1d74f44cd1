//! Tidies what is written on a card, and refuses what is past a limit.

use std::collections::HashSet;
use std::path::{Component, Path};

use porthole_protocol::{
    Attachment, Card, CardComment, CardFields, CardScope, CardStatus, CommentAuthor, DiffPlace,
    TurnOptions, bad_request,
};
use porthole_text::{bounded_text, one_line};

use crate::Result;

const LONGEST_TITLE: usize = 200;
const LONGEST_LABEL: usize = 40;
const LONGEST_BODY: usize = 100_000;
const LONGEST_COMMENT: usize = 20_000;
const LONGEST_GATE_OR_PATH: usize = 4_000;
const MOST_LABELS: usize = 20;
const MOST_ATTACHMENTS: usize = 50;
const MOST_ATTACHED_BYTES: usize = 2_000_000;
const MOST_COMMENTS: usize = 500;
const MOST_DEPENDENCIES: usize = 100;
const MOST_PATHS: usize = 100;

pub(crate) fn apply_fields(card: &mut Card, fields: CardFields) -> Result<()> {
    let CardFields { title, body, labels, attachments, after, choices, scope, workspace } = fields;
    card.title = one_line("title", title.as_ref().unwrap_or(&card.title), LONGEST_TITLE)?;
    if let Some(body) = body {
        card.body = bounded_text("body", &body, LONGEST_BODY)?;
    }
    if let Some(labels) = labels {
        card.labels = tidy_labels(&labels)?;
    }
    if let Some(attachments) = attachments {
        check_attachments(&attachments)?;
        card.attachments = attachments;
    }
    if let Some(mut after) = after {
        at_most(MOST_DEPENDENCIES, after.len(), "dependencies")?;
        after.sort_unstable();
        after.dedup();
        card.after = after;
    }
    if let Some(choices) = choices {
        card.choices = tidy_choices(choices)?;
    }
    if let Some(name) = workspace {
        let name = Some(name).filter(|name| !name.trim().is_empty());
        let has_begun = card.run.branch.is_some() || card.run.status == CardStatus::Attempts;
        if name != card.workspace && has_begun {
            let fault = "has begun, so it stays where it is. Discard its work to move it";
            return Err(bad_request(format!("Card #{} {fault}", card.number)));
        }
        card.workspace = name;
    }
    if let Some(CardScope { files, context, read_only }) = scope {
        card.scope = CardScope {
            files: tidy_paths(&files, &card.project)?,
            context: tidy_paths(&context, &card.project)?,
            read_only: tidy_paths(&read_only, &card.project)?,
        };
    }
    Ok(())
}

pub(crate) fn add_comment(
    card: &mut Card,
    author: CommentAuthor,
    text: &str,
    place: Option<DiffPlace>,
) -> Result<()> {
    let text = bounded_text("comment", text, LONGEST_COMMENT)?;
    if text.is_empty() {
        return Err(bad_request("The comment is empty. Write something in it"));
    }
    at_most(MOST_COMMENTS, card.comments.len() + 1, "comments")?;
    let at = porthole_store::now();
    card.comments.push(CardComment { author, text, place, at, outdated: false });
    Ok(())
}

fn at_most(most: usize, count: usize, what: &str) -> Result<()> {
    if count > most {
        return Err(bad_request(format!("A card takes {most} {what} at most. Split it in two")));
    }
    Ok(())
}

fn tidy_labels(labels: &[String]) -> Result<Vec<String>> {
    at_most(MOST_LABELS, labels.len(), "labels")?;
    let written = labels.iter().filter(|label| !label.trim().is_empty());
    let mut labels: Vec<String> =
        written.map(|label| one_line("label", label, LONGEST_LABEL)).collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    labels.retain(|label| seen.insert(label.to_lowercase()));
    Ok(labels)
}

fn check_attachments(attachments: &[Attachment]) -> Result<()> {
    at_most(MOST_ATTACHMENTS, attachments.len(), "attachments")?;
    let bytes = serde_json::to_vec(attachments).map_err(bad_request)?.len();
    at_most(MOST_ATTACHED_BYTES, bytes, "bytes of attached text")
}

fn tidy_choices(choices: TurnOptions) -> Result<TurnOptions> {
    let is_amount = |cost: f64| cost.is_finite() && cost > 0.0;
    if choices.max_steps == Some(0) || !choices.max_cost.is_none_or(is_amount) {
        return Err(bad_request("A budget has to be above zero. For no limit, leave it out"));
    }
    let gate = choices.gate.map(|gate| bounded_text("gate", gate.trim(), LONGEST_GATE_OR_PATH));
    Ok(TurnOptions { gate: gate.transpose()?, ..choices })
}

/// Paths are kept relative, since a card works in a copy of the project.
fn tidy_paths(paths: &[String], project: &Path) -> Result<Vec<String>> {
    at_most(MOST_PATHS, paths.len(), "paths in each part of its scope")?;
    let relative = |written: &str| {
        let path = Path::new(written);
        let path = path.strip_prefix(project).unwrap_or(path);
        let mut names = Vec::new();
        for part in path.components().filter(|part| *part != Component::CurDir) {
            let Component::Normal(name) = part else {
                return Err(bad_request(format!(
                    "{written} is not in the project. Give a path from its top folder, without .."
                )));
            };
            names.push(name.to_string_lossy());
        }
        let path = if names.is_empty() { ".".to_owned() } else { names.join("/") };
        bounded_text("path", &path, LONGEST_GATE_OR_PATH)
    };
    paths.iter().map(|path| path.trim()).filter(|path| !path.is_empty()).map(relative).collect()
}
