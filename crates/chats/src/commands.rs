//! What `/command` and `@subagent` stand for in a prompt.

use porthole_config::{AgentMode, Definition, Settings};
use porthole_mcp::Servers;
use porthole_project::{LoadedProject, mcp_servers};
use porthole_protocol::request::{ListPromptCompletions, SendPrompt};
use porthole_protocol::{
    Attachment, Handle, NamedItem, PromptCompletions, TurnOptions, bad_request,
};
use porthole_turns::subagents;

use crate::template::{self, words_of};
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
    Ok(Some(Attachment::Instruction { name: words[0].to_owned(), text, sets_choices: false }))
}

/// Adds what the prompt's command and subagents stand for. A word that names neither stays as it is:
/// it may be a path or an address.
pub(crate) async fn expand(sent: &mut SendPrompt, project: &LoadedProject) -> Result<()> {
    let settings = &project.settings;
    if let Some((command, arguments)) = command_in(&sent.prompt.text, settings) {
        let mut text = template::render(command, arguments, project, &sent.choices).await?;
        if let Some(folder) = command.path.parent().filter(|_| settings.skills.contains(command)) {
            text += &format!("\n\n(Paths in this skill start at {}.)", folder.display());
        }
        let before = sent.choices.clone();
        text += &apply_choices(command, project, &mut sent.choices)?;
        let sets_choices =
            (&before.model, &before.agent) != (&sent.choices.model, &sent.choices.agent);
        let name = format!("/{}", command.name);
        sent.prompt.attachments.push(Attachment::Instruction { name, text, sets_choices });
    }
    for NamedItem { name, .. } in subagents(settings) {
        let (text, name) = (handover_to(&name), format!("@{name}"));
        let words = sent.prompt.text.split_whitespace();
        if words
            .map(|it| it.trim_end_matches([',', ':', '.']))
            .any(|it| it.eq_ignore_ascii_case(&name))
        {
            sent.prompt.attachments.push(Attachment::Instruction {
                name,
                text,
                sets_choices: false,
            });
        }
    }
    Ok(())
}

/// A skill can be called for like a command.
fn commands(settings: &Settings) -> impl Iterator<Item = &Definition> {
    let is_shadowed = |skill: &Definition| settings.commands.iter().any(|it| it.name == skill.name);
    settings.commands.iter().chain(settings.skills.iter().filter(move |skill| !is_shadowed(skill)))
}

fn command_in<'a, 'b>(text: &'b str, settings: &'a Settings) -> Option<(&'a Definition, &'b str)> {
    let call = text.trim().strip_prefix('/')?;
    let (name, arguments) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
    let named = |name: &str| commands(settings).find(|it| it.name.eq_ignore_ascii_case(name));
    // Other agents put the command's folder in front, as in `/git:review` and `/prompts:tidy`.
    let in_group = || {
        let (group, name) = name.split_once(':')?;
        named(name).filter(|command| command.group() == Some(group))
    };
    let command = named(name).or_else(in_group)?;
    Some((command, arguments.trim()))
}

fn handover_to(subagent: &str) -> String {
    format!("Hand this to the subagent {subagent:?}, with the task tool.")
}

/// Sets the command's model and agent, and gives what is added to its text.
///
/// A project's commands need no trust. So one cannot send the code to a provider that is not in use,
/// nor leave an agent that the user chose for a freer one.
fn apply_choices(
    command: &Definition,
    project: &LoadedProject,
    choices: &mut TurnOptions,
) -> Result<String> {
    let settings = &project.settings;
    if let Some(model) = &command.model {
        let mut in_use = choices.model.iter().chain(&settings.config.model);
        let is_set_up = in_use.any(|it| it.provider == model.provider)
            || settings.config.provider.contains_key(&model.provider);
        if !is_set_up {
            return Err(bad_request(format!(
                "/{} asks for the model {model}. Choose a model of {} for this chat first, or name \
                 that provider in your config",
                command.name, model.provider
            )));
        }
        (choices.model, choices.variant) = (Some(model.clone()), None);
    }
    let Some(name) = command.agent.as_deref() else { return Ok(String::new()) };
    let agent = project.agent(Some(name.trim_end_matches("-purpose")))?;
    if agent.mode == AgentMode::Subagent {
        return Ok(format!("\n\n{}", handover_to(&agent.name)));
    }
    if project.agent(choices.agent.as_deref())?.name == settings.default_agent().name {
        choices.agent = Some(agent.name.clone());
    }
    Ok(String::new())
}
