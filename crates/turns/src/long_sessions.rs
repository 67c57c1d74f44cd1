//! Turns the settings for long sessions into what a turn takes: other models, compaction, stream
//! rules and variants.

use std::sync::Arc;

use globset::{Glob, GlobSet, GlobSetBuilder};
use porthole_agent::{Compaction, StreamRule};
use porthole_config::{Agent, Config, StreamRuleConfig};
use porthole_models::ProjectModels;
use porthole_project::LoadedProject;
use porthole_protocol::{Effect, ErrorCode, Event, Failure, ModelRef, SessionId};
use porthole_session::{StoredHistory, Timeline};
use porthole_tool::{Registry, Tool};
use porthole_tools::{Escalate, ModelSwap, Recall, Reviewer};
use regex::RegexBuilder;

use crate::Result;

/// Adds the tools that the settings give this agent, and takes the others away.
pub(crate) fn add_model_tools(models: &Arc<ProjectModels>, tools: &mut Registry, agent: &Agent) {
    let Config { reviewer, escalate, model_swap, .. } = &models.config;
    let is_among = |names: &[String]| {
        names.is_empty() || names.iter().any(|it| it.eq_ignore_ascii_case(&agent.name))
    };
    for spec in [Reviewer::SPEC, Escalate::SPEC, ModelSwap::SPEC] {
        tools.remove(spec.name);
    }
    if let Some(model) = reviewer.model.clone().filter(|_| is_among(&reviewer.enabled_for)) {
        tools.add(Reviewer { model, consult: models.clone() });
    }
    if let Some(model) = escalate.model.clone().filter(|_| is_among(&escalate.enabled_for)) {
        tools.add(Escalate { model, consult: models.clone() });
    }
    if !model_swap.models.is_empty() && is_among(&model_swap.enabled_for) {
        let offered = model_swap.models.iter().map(|it| (it.id.clone(), it.instruction.clone()));
        tools.add(ModelSwap::new(offered.collect(), models.clone()));
    }
}

pub(crate) fn recall(project: &LoadedProject, session: &SessionId) -> Recall {
    Recall(Arc::new(StoredHistory {
        store: project.projects.store.clone(),
        session: session.clone(),
    }))
}

/// The model that the agent swapped to, unless the person has chosen another since.
pub(crate) async fn swapped_model(
    project: &LoadedProject,
    session: &SessionId,
) -> Result<Option<ModelRef>> {
    if project.settings.config.model_swap.models.is_empty() {
        return Ok(None);
    }
    let records = project.projects.store.records(session, 0).await?;
    let mut swapped = None;
    for record in Timeline::new(&records).conversation() {
        match &record.event {
            Event::TurnStarted { model, .. } => swapped = swapped.filter(|it| *it == model),
            Event::CallFinished { result, .. } => {
                swapped = result.effects.iter().find_map(lasting_model).or(swapped);
            }
            _ => {}
        }
    }
    Ok(swapped.cloned())
}

fn lasting_model(effect: &Effect) -> Option<&ModelRef> {
    match effect {
        Effect::Switched { model, lasting: true, .. } => Some(model),
        _ => None,
    }
}

pub(crate) fn compaction(config: &Config, in_loop: bool) -> Compaction {
    let porthole_config::CompactionConfig { auto, prune, threshold, model } =
        config.compaction.clone();
    let loops = in_loop.then_some(&config.loops);
    Compaction {
        prune,
        summarise: auto,
        threshold: loops.and_then(|loops| loops.compaction_threshold).unwrap_or(threshold),
        model: loops.and_then(|loops| loops.compaction_model.clone()).or(model),
    }
}

pub(crate) fn stream_rules(config: &Config) -> Result<Vec<StreamRule>> {
    config.stream_rules.iter().map(stream_rule).collect()
}

fn stream_rule(rule: &StreamRuleConfig) -> Result<StreamRule> {
    let name = if rule.name.is_empty() { rule.condition.join(", ") } else { rule.name.clone() };
    let mistake = |error: String| {
        let message =
            format!("The stream rule {name:?} has a mistake: {error}. Correct it in the config");
        Failure::new(ErrorCode::Config, message)
    };
    let pattern = |text: &String| {
        let built = RegexBuilder::new(text).multi_line(true).crlf(true).build();
        built.map_err(|error| mistake(error.to_string()))
    };
    Ok(StreamRule {
        patterns: rule.condition.iter().map(pattern).collect::<Result<_>>()?,
        guidance: rule.guidance.clone(),
        tools: glob_set(&rule.tools).map_err(|error| mistake(error.to_string()))?,
        files: glob_set(&rule.globs).map_err(|error| mistake(error.to_string()))?,
        name,
    })
}

fn glob_set(globs: &[String]) -> std::result::Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        set.add(Glob::new(glob)?);
    }
    set.build()
}
