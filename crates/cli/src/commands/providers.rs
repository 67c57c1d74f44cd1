//! `porthole models`, `auth` and `sync`.

use std::io::{self, IsTerminal};

use porthole_engine::Engine;
use porthole_protocol::request::{
    ConnectProvider, DisconnectProvider, ListProviders, ProviderAccount, SyncWorkspace,
};
use porthole_protocol::{KeySource, ModelInfo, Provider, ProviderState, Synced};

use crate::arguments::{Auth, AuthCommand, Format, Login, Models, ModelsCommand};
use crate::error::Result;
use crate::output::{note, say, say_json, say_table};

const CHATGPT: &str = "chatgpt";

pub async fn models(engine: &Engine, arguments: Models) -> Result<()> {
    match arguments.command.unwrap_or(ModelsCommand::List(arguments.format)) {
        ModelsCommand::List(format) => list_models(engine, format).await,
        ModelsCommand::Pull { name } => super::pull::run(engine, name).await,
    }
}

async fn list_models(engine: &Engine, format: Format) -> Result<()> {
    let mut models = Vec::new();
    for provider in providers(engine).await? {
        if let ProviderState::Failed { message } = &provider.state {
            note(format!("warning: {message}"));
        }
        models.extend(provider.models);
    }
    if format.json {
        return say_json(&models);
    }
    if models.is_empty() {
        note(
            "No model was found. Start a local server, add a key with `porthole auth login`, or \
             download a model with `porthole models pull`.",
        );
    }
    say_table(&models.iter().map(model_row).collect::<Vec<_>>())
}

pub async fn auth(engine: &Engine, arguments: Auth) -> Result<()> {
    match arguments.command.unwrap_or(AuthCommand::List(arguments.format)) {
        AuthCommand::List(format) if format.json => say_json(&providers(engine).await?),
        AuthCommand::List(_) => {
            say_table(&providers(engine).await?.iter().map(provider_row).collect::<Vec<_>>())
        }
        AuthCommand::Login(login) if login.provider == CHATGPT => {
            super::sign_in::run(engine, login.other_account).await
        }
        AuthCommand::Login(login) => connect(engine, login).await,
        AuthCommand::Logout { provider } => {
            engine.call(DisconnectProvider { id: provider.clone() }).await?;
            match provider.as_str() {
                CHATGPT => say("You are signed out of ChatGPT."),
                _ => say(format!("No key for {provider} is saved now.")),
            }
        }
    }
}

async fn connect(engine: &Engine, login: Login) -> Result<()> {
    let Login { provider: id, url, resource, region, profile, project, workspace, .. } = login;
    let key = match id.as_str() {
        "google-vertex" => None,
        "azure" | "amazon-bedrock" => Some(read_key("to use the sign-in of the cloud's CLI")?),
        _ => Some(read_key("if the server needs none")?),
    };
    let account = Some(ProviderAccount { resource, region, profile, project, workspace });
    let connect = ConnectProvider { id, key, base_url: url, account };
    let Provider { name, models, key, .. } = engine.call(connect).await?;
    say(format!("{name} works ({}). Models: {}.", key_source(&key), models.len()))
}

async fn providers(engine: &Engine) -> Result<Vec<Provider>> {
    Ok(engine.call(ListProviders { project: Some(std::env::current_dir()?) }).await?)
}

/// A key is never a flag, which other users could see in the list of processes.
fn read_key(when_empty: &str) -> io::Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("Key (leave it empty {when_empty}): "));
    }
    io::stdin().lines().next().unwrap_or_else(|| Ok(String::new()))
}

fn model_row(model: &ModelInfo) -> [String; 3] {
    if model.id.is_guest() {
        return [model.id.to_string(), "another agent".to_owned(), String::new()];
    }
    let vision = if model.vision { "images" } else { "" };
    [model.id.to_string(), format!("{} tokens", model.context), vision.to_owned()]
}

fn provider_row(provider: &Provider) -> [String; 3] {
    let state = match &provider.state {
        ProviderState::Ready => "ready".to_owned(),
        ProviderState::NotSetUp if provider.local => {
            format!("not running at {}", provider.base_url)
        }
        ProviderState::NotSetUp => "not set up".to_owned(),
        ProviderState::Failed { message } => message.clone(),
    };
    [provider.id.clone(), key_source(&provider.key), state]
}

fn key_source(source: &KeySource) -> String {
    match source {
        KeySource::None => "no key".to_owned(),
        KeySource::Environment { variable } => format!("key from {variable}"),
        KeySource::Config => "key from the config".to_owned(),
        KeySource::Keyring => "key in the system's keyring".to_owned(),
        KeySource::File => "key in a private file".to_owned(),
        KeySource::Account { email: Some(email) } => format!("signed in as {email}"),
        KeySource::Account { email: None } => "signed in".to_owned(),
        KeySource::Cloud { name } => format!("signed in through {name}"),
    }
}

pub async fn sync(engine: &Engine, format: Format) -> Result<()> {
    let synced = engine.call(SyncWorkspace {}).await?;
    if format.json {
        return say_json(&synced);
    }
    let Synced { tools, agents, skills } = synced;
    say(format!("Synced. Tools: {tools}, agents: {agents}, skills: {skills}."))
}
