//! A variant says how hard a model thinks. It is a name from the model's config, or an effort.

use porthole_config::{Config, ModelConfig, ModelOptions};
use porthole_llm::Reasoning;
use porthole_protocol::{Effort, ErrorCode, Failure, ModelRef};

use crate::Result;

/// Stands for the model's own options, whatever the agent and the config would choose.
const DEFAULT: &str = "default";

/// The person's choice has to exist. An agent's or the config's may be meant for another model.
pub fn variant_reasoning(
    config: &Config,
    model: &ModelRef,
    chosen: Option<&str>,
    agents: Option<&str>,
) -> Result<Reasoning> {
    let provider = config.provider.get(&model.provider);
    let configured = provider.and_then(|it| it.model(&model.model)).cloned().unwrap_or_default();
    let own = reasoning_of(&configured.options);
    let variant = match chosen {
        Some(name) => find(&configured, name).ok_or_else(|| unknown(&configured, model, name))?,
        None => {
            let mut names = [agents, config.variant.as_deref()].into_iter().flatten();
            names.find_map(|name| find(&configured, name)).unwrap_or(own)
        }
    };
    Ok(if variant == Reasoning::default() { own } else { variant })
}

fn find(configured: &ModelConfig, name: &str) -> Option<Reasoning> {
    let is_meant = |known: &str| known.eq_ignore_ascii_case(name.trim());
    if let Some((_, options)) = configured.variants.iter().find(|(known, _)| is_meant(known)) {
        return Some(reasoning_of(options));
    }
    let effort = Effort::ALL.into_iter().find(|effort| is_meant(effort.name()));
    (effort.is_some() || is_meant(DEFAULT)).then_some(Reasoning { effort, budget: None })
}

fn reasoning_of(options: &ModelOptions) -> Reasoning {
    Reasoning { effort: options.reasoning_effort, budget: options.thinking.budget_tokens }
}

fn unknown(configured: &ModelConfig, model: &ModelRef, name: &str) -> Failure {
    let mut names: Vec<&str> = configured.variants.keys().map(String::as_str).collect();
    names.push(DEFAULT);
    names.extend(Effort::ALL.map(Effort::name));
    let message = format!("{model} has no variant {name:?}. Use one of: {}", names.join(", "));
    Failure::new(ErrorCode::BadRequest, message)
}
