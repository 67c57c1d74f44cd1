//! Fills in a slash command's text: its arguments, and the output of its `` !`command` `` lines.

use std::sync::LazyLock;
use std::time::Duration;

use porthole_config::Definition;
use porthole_project::{LoadedProject, rules_for};
use porthole_protocol::{ErrorCode, Mode, TurnOptions, failure};
use porthole_workspace::{Ending, Watch};
use regex::{Captures, Regex};
use tokio_util::sync::CancellationToken;

use crate::Result;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_COMMANDS: usize = 20;
const MAX_OUTPUT: usize = 30_000;

pub(crate) async fn render(
    command: &Definition,
    arguments: &str,
    project: &LoadedProject,
    choices: &TurnOptions,
) -> Result<String> {
    if command.group() == Some("prompts") {
        return Ok(fill_as_codex(&command.body, arguments));
    }
    let first = first_number(command);
    let (mut text, mut rest) = (String::new(), command.body.as_str());
    for _ in 0..MAX_COMMANDS {
        let Some((before, line, after)) = next_command(rest) else { break };
        text += &fill(before, arguments, first);
        text += &output_of(&fill_command(line, arguments, first), project, choices).await?;
        rest = after;
    }
    Ok(text + &fill(rest, arguments, first))
}

/// The text before the first `` !`command` ``, the command, and the text after it.
fn next_command(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices("!`").find_map(|(at, mark)| {
        // In `` `wow!` and `more` ``, the mark ends other code.
        let begins_word = text[..at].chars().next_back().is_none_or(char::is_whitespace);
        let (line, after) = text[at + mark.len()..].split_once('`')?;
        (begins_word && !line.contains('\n')).then_some((&text[..at], line, after))
    })
}

/// No turn has begun, so nothing can be asked or undone. A command that does more than read is left
/// to the model, whose calls can be.
async fn output_of(line: &str, project: &LoadedProject, choices: &TurnOptions) -> Result<String> {
    let reading = TurnOptions { mode: Some(Mode::Plan), ..choices.clone() };
    let rules = rules_for(project, &reading, None).await?;
    let secrets = porthole_models::secret_variables(&project.settings);
    let left = format!("[The output of `{line}` belongs here. It is missing: run that first.]");
    let Some(command) = rules.reading_command(line, &secrets).await else { return Ok(left) };
    let watch = Watch { timeout: TIMEOUT, cancel: &CancellationToken::new(), output: &|_| {} };
    let finished = project.workspace.run(command, watch).await;
    let finished = project.hide_passwords(finished.map_err(failure(ErrorCode::Files))?)?;
    let output = porthole_text::clip(finished.output.trim_end(), MAX_OUTPUT);
    Ok(if finished.ending == Ending::Exited(0) { output.into_owned() } else { left })
}

/// Claude Code counts arguments from `$0`. Its older commands count from `$1`, as ours do.
fn first_number(command: &Definition) -> usize {
    let is_claudes = command.path.iter().any(|name| name == ".claude");
    let is_price = |rest: &str| rest.trim_start_matches('.').starts_with(char::is_numeric);
    let has_zero = command.body.split("$0").skip(1).any(|rest| !is_price(rest));
    usize::from(!(is_claudes && has_zero))
}

/// `$ARGUMENTS` is all of them, and `$ARGUMENTS[0]` or `$` with a digit is one. An argument is never
/// filled in again.
fn fill(template: &str, arguments: &str, first: usize) -> String {
    fill_with(template, arguments, &words_of(arguments), first)
}

/// Codex also fills `$FILE` from an argument `FILE=a.ts`, and writes a dollar sign as `$$`.
fn fill_as_codex(template: &str, arguments: &str) -> String {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$(\$|[A-Z][A-Z0-9_]*|\d)").expect("a valid pattern"));
    let words = shell_words::split(arguments).unwrap_or_default();
    let filled = |found: &Captures<'_>| {
        let mut named = words.iter().filter_map(|word| word.split_once('='));
        match named.find(|(name, _)| *name == &found[1]) {
            Some((_, value)) => value.to_owned(),
            None if &found[1] == "$" => "$".to_owned(),
            None => fill(&found[0], arguments, 1),
        }
    };
    NAMED.replace_all(template, filled).into_owned()
}

/// In a command line, each argument stays one word.
fn fill_command(template: &str, arguments: &str, first: usize) -> String {
    let quoted: Vec<_> = words_of(arguments).into_iter().map(shell_words::quote).collect();
    let words: Vec<&str> = quoted.iter().map(AsRef::as_ref).collect();
    fill_with(template, &words.join(" "), &words, first)
}

fn fill_with(template: &str, arguments: &str, words: &[&str], first: usize) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match (one_argument(piece, first), piece.strip_prefix("ARGUMENTS")) {
            (Some((index, rest)), _) => {
                text.extend([words.get(index).copied().unwrap_or_default(), rest]);
            }
            (None, Some(rest)) => text.extend([arguments, rest]),
            (None, None) => text.extend(["$", piece]),
        }
    }
    text
}

/// The index that the text after a `$` begins with, and the rest of that text.
fn one_argument(piece: &str, first: usize) -> Option<(usize, &str)> {
    if let Some((index, rest)) = piece.strip_prefix("ARGUMENTS[").and_then(|it| it.split_once(']'))
    {
        return Some((index.parse().ok()?, rest));
    }
    let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
    let number = digits.parse::<usize>().ok().filter(|_| digits.len() == 1)?;
    Some((number.checked_sub(first)?, rest))
}

/// Split at spaces, except between double quotes.
pub(crate) fn words_of(arguments: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, stretch) in arguments.split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted { words.push(stretch) } else { words.extend(stretch.split_whitespace()) }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_each_placeholder_once() {
        let cases = [
            ("Fix $1 as $2; $3.", "#12 \"very soon\"", "Fix #12 as very soon; ."),
            ("All: $ARGUMENTS", "$1 it's", "All: $1 it's"),
            ("$2 costs $10 in $HOME", "it's tea", "tea costs $10 in $HOME"),
        ];
        for (template, arguments, expected) in cases {
            assert_eq!(fill(template, arguments, 1), expected);
        }
    }

    #[test]
    fn a_prompt_of_codexs_has_named_arguments() {
        let filled =
            fill_as_codex("Fix $FILE as $TITLE for $$5, $HOME", "FILE=a.ts TITLE=\"x $1\"");
        assert_eq!(filled, "Fix a.ts as x $1 for $5, $HOME");
    }

    #[test]
    fn a_command_of_claude_codes_may_count_from_zero() {
        let cases = [
            (".claude", "Move $0 to $1.", "Move a to b."),
            (".claude", "Pay $0.50 to $1 or $ARGUMENTS[1]", "Pay $0.50 to a or b"),
            (".porthole", "Run $0 on $1", "Run $0 on a"),
        ];
        for (folder, body, expected) in cases {
            let command = Definition {
                name: "go".to_owned(),
                description: String::new(),
                path: format!("/shop/{folder}/commands/go.md").into(),
                body: body.to_owned(),
                is_manual: false,
                model: None,
                agent: None,
            };
            assert_eq!(fill(body, "a b", first_number(&command)), expected);
        }
    }
}
