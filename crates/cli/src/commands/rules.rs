//! `porthole explain` and `porthole trust`.

use std::io::{self, IsTerminal};

use porthole_engine::Engine;
use porthole_protocol::request::{Explain, OpenProject, TrustProject};
use porthole_protocol::{Trust, TurnOptions};

use crate::arguments;
use crate::error::Result;
use crate::output::{read_answer, say, say_json};

pub async fn explain(engine: &Engine, arguments: arguments::Explain) -> Result<()> {
    let arguments::Explain { key, subject, rules, format } = arguments;
    let choices = TurnOptions {
        agent: rules.agent,
        mode: rules.mode,
        preset: rules.approval,
        ..TurnOptions::default()
    };
    let project = std::env::current_dir()?;
    let explanation = engine.call(Explain { project, key, subject, choices }).await?;
    if format.json {
        return say_json(&explanation);
    }
    say(explanation.action)?;
    for part in &explanation.findings {
        say(format!("  {} `{}`: {}. {}", part.key, part.subject, part.action, part.reason))?;
    }
    Ok(())
}

pub async fn trust(engine: &Engine, arguments: arguments::Trust) -> Result<()> {
    let path = arguments.folder.map_or_else(std::env::current_dir, Ok)?;
    if arguments.revoke {
        engine.call(TrustProject { path, fingerprint: None }).await?;
        return say("This project's files are no longer trusted.");
    }
    let project = engine.call(OpenProject { path: path.clone() }).await?;
    if let Some(mistake) = project.broken {
        return Err(mistake.into());
    }
    let (settings, fingerprint) = match project.trust {
        Trust::NotNeeded => return say("This project's files set nothing that needs trust."),
        Trust::Trusted { settings } => return list("These settings are trusted:", &settings),
        Trust::Untrusted { settings, fingerprint } => (settings, Some(fingerprint)),
    };
    list("This project's files ask for:", &settings)?;
    if io::stdin().is_terminal() && !arguments.yes {
        let typed = read_answer("Trust them? [y/N] ").await?.unwrap_or_default();
        if !matches!(typed.to_lowercase().as_str(), "y" | "yes") {
            return say("They stay held back.");
        }
    }
    engine.call(TrustProject { path, fingerprint }).await?;
    say("Trusted, until they change.")
}

fn list(heading: &str, settings: &[String]) -> Result<()> {
    say(heading)?;
    settings.iter().try_for_each(|setting| say(format!("  {setting}")))
}
