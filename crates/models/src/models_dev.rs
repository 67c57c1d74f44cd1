//! Reads models.dev, the public catalogue of what hosted models can do and cost. Only those facts
//! are taken from it: where a key is sent never depends on it.

use std::io;
use std::time::Duration;

use porthole_llm::{ListedModel, ModelFacts};
use porthole_protocol::{Price, Surcharge};
use serde_json::{Map, Value};

pub(crate) const URL: &str = "https://models.dev/api.json";
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// It has a few megabytes.
const MAX_BYTES: usize = 48 * 1024 * 1024;
/// A smaller window is a gap in the data, and would make a model unusable.
const MIN_WINDOW: u32 = 2048;

pub(crate) async fn download(url: &str) -> io::Result<Vec<u8>> {
    let url = url::Url::parse(url).map_err(io::Error::other)?;
    let client = porthole_llm::client_for(&url).map_err(io::Error::other)?;
    let response = client.get(url).timeout(TIME_LIMIT).send().await;
    let mut response = response.and_then(|it| it.error_for_status()).map_err(io::Error::other)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(io::Error::other)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
    }
    Ok(body)
}

/// Each provider's id, with those of its models that can work as an agent.
pub(crate) fn read(body: &[u8]) -> io::Result<Vec<(String, Vec<ListedModel>)>> {
    let providers: Map<String, Value> = serde_json::from_slice(body)?;
    let providers = providers.iter().filter_map(|(id, provider)| {
        let usable = provider["models"].as_object()?.iter().filter(|(_, model)| is_usable(model));
        Some((id.clone(), usable.map(|(name, model)| (name.clone(), facts(model))).collect()))
    });
    Ok(providers.collect())
}

fn is_usable(model: &Value) -> bool {
    model["tool_call"] == true && model["status"] != "deprecated"
}

fn facts(model: &Value) -> ModelFacts {
    let limit = &model["limit"];
    let window = tokens(&limit["input"]).or(tokens(&limit["context"]));
    let inputs = model["modalities"]["input"].as_array();
    ModelFacts {
        context: window.filter(|window| *window >= MIN_WINDOW),
        output: tokens(&limit["output"]),
        vision: inputs.map(|inputs| inputs.iter().any(|kind| kind == "image")),
        price: price(&model["cost"]),
    }
}

fn price(cost: &Value) -> Option<Price> {
    let (input, output) = (dollars(&cost["input"])?, dollars(&cost["output"])?);
    Some(Price {
        input,
        output,
        cache_read: dollars(&cost["cache_read"]).unwrap_or(input),
        cache_write: dollars(&cost["cache_write"]).unwrap_or(input),
        long_prompt: surcharge(cost, input, output),
    })
}

/// Several tiers count as the dearest from the first on, so that a budget is never overrun.
fn surcharge(cost: &Value, input: f64, output: f64) -> Option<Surcharge> {
    let tier = |above: u32, prices: &Value| {
        let factor = |field: &str, usual: f64| {
            dollars(&prices[field]).filter(|_| usual > 0.0).map_or(1.0, |price| price / usual)
        };
        Surcharge { above, input: factor("input", input), output: factor("output", output) }
    };
    let tiers = cost["tiers"].as_array().into_iter().flatten();
    let tiers = tiers.filter_map(|prices| Some(tier(tokens(&prices["tier"]["size"])?, prices)));
    let dearest = tiers.reduce(|one, other| Surcharge {
        above: one.above.min(other.above),
        input: one.input.max(other.input),
        output: one.output.max(other.output),
    });
    dearest.or_else(|| Some(tier(200_000, cost.get("context_over_200k")?)))
}

fn dollars(value: &Value) -> Option<f64> {
    value.as_f64().filter(|dollars| *dollars >= 0.0)
}

fn tokens(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|count| *count > 0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn limits_and_tiers_are_read_and_an_odd_entry_spoils_no_other() {
        let tier = |size, input| json!({ "tier": { "size": size }, "input": input, "output": 15 });
        let models = json!({
            "tiered": {
                "tool_call": true,
                "limit": { "context": 400_000, "input": 272_000, "output": 128_000 },
                "modalities": { "input": ["text", "image"] },
                "cost": { "input": 2, "output": 10, "tiers": [tier(32_000, 4), tier(128_000, 6)] },
            },
            "gaps": { "tool_call": true, "limit": { "context": 0 }, "cost": "free" },
            "retired": { "tool_call": true, "status": "deprecated" },
            "embedder": { "tool_call": false },
        });
        let body = json!({ "odd": 7, "maker": { "models": models } }).to_string();
        let long_prompt = Some(Surcharge { above: 32_000, input: 3.0, output: 1.5 });
        let tiered = ModelFacts {
            context: Some(272_000),
            output: Some(128_000),
            vision: Some(true),
            price: Some(Price {
                input: 2.0,
                output: 10.0,
                cache_read: 2.0,
                cache_write: 2.0,
                long_prompt,
            }),
        };
        let expected = vec![("tiered".into(), tiered), ("gaps".into(), ModelFacts::default())];
        assert_eq!(read(body.as_bytes()).unwrap(), [("maker".to_owned(), expected)]);
    }
}
