//! Puts the agent's approvals and questions to the user at the terminal.

use porthole_engine::Engine;
use porthole_protocol::request::AnswerAsk;
use porthole_protocol::{
    Answer, Approval, Ask, AskId, Confinement, FileDiff, InboxItem, Question, View,
};

use crate::error::Result;
use crate::output::{note, read_answer};

/// Asks about each inbox item that is not in `answered` yet.
pub async fn answer_inbox(
    engine: &Engine,
    items: Vec<InboxItem>,
    answered: &mut Vec<AskId>,
) -> Result<()> {
    for InboxItem { id, ask: asked, session, title, .. } in items {
        if answered.contains(&id) {
            continue;
        }
        answered.push(id.clone());
        note(format!("\n{title} asks:"));
        let answer = ask(&asked).await?;
        // The asker may have been stopped while the user typed. That does not end the other asks.
        if let Err(failure) = engine.call(AnswerAsk { session, id, answer }).await {
            note(failure);
        }
    }
    Ok(())
}

pub async fn ask(ask: &Ask) -> Result<Answer> {
    match ask {
        Ask::Approval { approval } => approve(approval).await,
        Ask::Questions { questions } => choose(questions).await,
        Ask::Plan { text, .. } => accept(text).await,
        Ask::Terminal { .. } => {
            let reason = "There is no window, and so no terminal. Say what the user should run.";
            Ok(Answer::Refuse { reason: Some(reason.to_owned()) })
        }
        Ask::Pick { .. } | Ask::TakeOver { .. } => {
            let reason = "There is no window, so the user cannot see or use the browser.";
            Ok(Answer::Refuse { reason: Some(reason.to_owned()) })
        }
    }
}

async fn approve(approval: &Approval) -> Result<Answer> {
    note(format!("\n{}", approval.question));
    show_preview(approval);
    note(&approval.reason);
    match approval.confinement {
        Some(Confinement::Sandboxed) => note("It runs in the sandbox."),
        Some(Confinement::SandboxedWithNetwork) => {
            note("It runs in the sandbox, with the network.")
        }
        Some(Confinement::Unsandboxed) => note("It runs with no sandbox."),
        None => {}
    }
    if approval.is_always_kept() {
        let typed = read_answer("[y]es, for this project, [n]o, or say why not: ").await?;
        return Ok(approval_answer(&typed.unwrap_or_default(), true));
    }
    for saved in &approval.always {
        note(format!("Always would allow {} \"{}\" in this project.", saved.key, saved.pattern));
    }
    let can_remember = !approval.always.is_empty();
    let always = if can_remember { "[a]lways, " } else { "" };
    let typed = read_answer(&format!("[y]es, {always}[n]o, or say why not: ")).await?;
    Ok(approval_answer(&typed.unwrap_or_default(), can_remember))
}

async fn accept(plan: &str) -> Result<Answer> {
    note(format!("\n{plan}"));
    let typed = read_answer("Carry it out? [y]es, as [c]ards, [n]o, or say what to change: ");
    let typed = typed.await?.unwrap_or_default();
    Ok(match typed.to_lowercase().as_str() {
        "y" | "yes" => Answer::Plan { text: plan.to_owned(), as_cards: false },
        "c" | "cards" => Answer::Plan { text: plan.to_owned(), as_cards: true },
        "" | "n" | "no" => Answer::Refuse { reason: None },
        _ => Answer::Refuse { reason: Some(typed) },
    })
}

fn approval_answer(typed: &str, can_remember: bool) -> Answer {
    match typed.to_lowercase().as_str() {
        "a" | "always" if can_remember => Answer::Always,
        "y" | "yes" | "a" | "always" => Answer::Allow,
        "" | "n" | "no" => Answer::Refuse { reason: None },
        _ => Answer::Refuse { reason: Some(typed.to_owned()) },
    }
}

fn show_preview(approval: &Approval) {
    match &approval.preview {
        Some(View::Terminal { command, .. }) => note(format!("  $ {command}")),
        Some(View::Code { code, .. }) => {
            note(format!("  {}\n  {}", approval.label.subject, code.replace('\n', "\n  ")));
        }
        Some(View::Diff { files }) => files.iter().for_each(show_diff),
        _ => note(format!("  {} {}", approval.label.doing, approval.label.subject)),
    }
}

fn show_diff(file: &FileDiff) {
    note(format!("  {} (+{} -{})", file.path, file.added, file.removed));
    for line in file.hunks.iter().flat_map(|hunk| &hunk.lines) {
        note(format!("  {line}"));
    }
    if let Some(omitted) = &file.omitted {
        note(format!("  ({omitted})"));
    }
}

async fn choose(questions: &[Question]) -> Result<Answer> {
    let mut choices = Vec::new();
    for question in questions {
        note(format!("\n{}", question.question));
        for (index, option) in question.options.iter().enumerate() {
            let detail = option.description.as_ref().map(|text| format!(": {text}"));
            note(format!("  {}. {}{}", index + 1, option.label, detail.unwrap_or_default()));
        }
        match read_answer("A number, or your own words: ").await? {
            Some(typed) if !typed.is_empty() => choices.push(chosen(question, typed)),
            _ => return Ok(Answer::Refuse { reason: None }),
        }
    }
    Ok(Answer::Choices { choices })
}

/// The options that `typed` numbers, or else the words themselves.
fn chosen(question: &Question, typed: String) -> Vec<String> {
    let label = |number: &str| {
        let index = number.parse::<usize>().ok()?.checked_sub(1)?;
        Some(question.options.get(index)?.label.clone())
    };
    let numbers = typed.split([',', ' ']).filter(|number| !number.is_empty());
    let labels: Option<Vec<String>> = numbers.map(label).collect();
    labels.filter(|labels| question.multiple || labels.len() == 1).unwrap_or_else(|| vec![typed])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_yes_allows() {
        assert_eq!(approval_answer("Y", true), Answer::Allow);
        assert_eq!(approval_answer("a", true), Answer::Always);
        assert_eq!(approval_answer("a", false), Answer::Allow);
        assert_eq!(approval_answer("", true), Answer::Refuse { reason: None });
        let reason = Some("yes, but use pnpm".to_owned());
        assert_eq!(approval_answer("yes, but use pnpm", true), Answer::Refuse { reason });
    }

    #[test]
    fn numbers_choose_options_and_all_else_is_words() {
        let options = serde_json::json!([{"label": "Red"}, {"label": "Blue"}]);
        let question = serde_json::json!({"question": "?", "options": options, "multiple": true});
        let question = serde_json::from_value(question).unwrap();
        assert_eq!(chosen(&question, "2, 1".to_owned()), ["Blue", "Red"]);
        assert_eq!(chosen(&question, "3".to_owned()), ["3"]);
        assert_eq!(chosen(&question, "2 of each".to_owned()), ["2 of each"]);
    }
}
