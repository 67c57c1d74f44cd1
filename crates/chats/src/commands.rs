//! What `/command` and `@subagent` stand for in a prompt.

use porthole_config::{Definition, Settings};
use porthole_mcp::Servers;
use porthole_project::mcp_servers;
use porthole_protocol::request::ListPromptCompletions;
use porthole_protocol::{Attachment, Handle, NamedItem, PromptCompletions};
use porthole_turns::subagents;

use crate::{Chats, Result};

impl Handle<Chats> for ListPromptCompletions {
    async fn handle(self, chats: &Chats) -> Result<PromptCompletions> {
        let project = chats.projects.load(&self.project).await?;
        let (servers, settings) = (mcp_servers(&project), project.settings);
        servers.0.iter().for_each(porthole_mcp::Server::start);
        let prompts = servers.0.iter().flat_map(|server| server.prompts());
        let listed = |command: &Definition| NamedItem {
            name: command.name.clone(),
            description: command.description.clone(),
        };
        let mut subagents = subagents(&settings);
        subagents.retain(|it| settings.agent(&it.name).is_some_and(|agent| !agent.hidden));
        Ok(PromptCompletions {
            commands: commands(&settings).map(listed).chain(prompts).collect(),
            subagents,
        })
    }
}

/// `/server:prompt` is filled in by an MCP server.
pub(crate) async fn expand_mcp_prompt(text: &str, servers: &Servers) -> Result<Option<Attachment>> {
    let words = words_of(text);
    let named = words.first().and_then(|word| word.strip_prefix('/')?.split_once(':'));
    let found = named.and_then(|(server, prompt)| Some((servers.named(server).ok()?, prompt)));
    let Some((server, prompt)) = found else {
        return Ok(None);
    };
    let text = server.prompt(prompt, &words[1..]).await?;
    Ok(Some(Attachment::Instruction { name: words[0].to_owned(), text }))
}

/// A word that names neither stays as it is: it may be a path or an address.
pub(crate) fn expand(text: &str, settings: &Settings) -> Vec<Attachment> {
    let mut attachments = Vec::from_iter(expand_command(text, settings));
    for NamedItem { name, .. } in subagents(settings) {
        let name = format!("@{name}");
        let mut words = text.split_whitespace().map(|word| word.trim_end_matches([',', ':', '.']));
        if words.any(|word| word.eq_ignore_ascii_case(&name)) {
            let text = format!("Hand this to the subagent {:?}, with the task tool.", &name[1..]);
            attachments.push(Attachment::Instruction { name, text });
        }
    }
    attachments
}

/// A skill can be called for like a command.
fn commands(settings: &Settings) -> impl Iterator<Item = &Definition> {
    let is_shadowed = |skill: &Definition| settings.commands.iter().any(|it| it.name == skill.name);
    settings.commands.iter().chain(settings.skills.iter().filter(move |skill| !is_shadowed(skill)))
}

fn expand_command(text: &str, settings: &Settings) -> Option<Attachment> {
    let call = text.trim().strip_prefix('/')?;
    let (name, arguments) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
    let command = commands(settings).find(|command| command.name.eq_ignore_ascii_case(name))?;
    let text = fill(&command.body, arguments.trim(), first_number(command));
    Some(Attachment::Instruction { name: format!("/{}", command.name), text })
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
    let words = words_of(arguments);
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
fn words_of(arguments: &str) -> Vec<&str> {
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
            };
            assert_eq!(fill(body, "a b", first_number(&command)), expected);
        }
    }
}
