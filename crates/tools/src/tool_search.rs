//! Loads the tools that are listed by name only.

use porthole_protocol::{Effect, Label};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_LOADED: usize = 5;
const MAX_NAMED: usize = 200;

pub struct ToolSearch;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Keywords, or select:name1,name2
    query: String,
}

pub struct Matches {
    loaded: Vec<String>,
    /// The weaker matches, which are only named.
    others: Vec<String>,
}

impl Tool for ToolSearch {
    type Args = Args;
    type Prepared = Matches;

    const SPEC: Spec<'static> =
        Spec::new("tool_search", "Load more tools, which you can then call.")
            .always_loaded()
            .risk(ToolRisk::Internal)
            .modes(Spec::ALL_MODES)
            .loads_tools();

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Matches>> {
        let tools = cx.session().deferred_tools();
        let deferred: Vec<Spec> = tools.iter().map(|tool| tool.spec()).collect();
        let (loaded, others) = search(&deferred, &args.query);
        if loaded.is_empty() {
            return Err(ToolError::invalid(format!(
                "Nothing was loaded. Call a tool that you have already, or select one of: {}.",
                names(&deferred).join(", ")
            )));
        }
        let matches = Matches { loaded: names(&loaded), others: names(&others) };
        let label = Label::new("Loading tools", "Loaded tools", matches.loaded.join(", "));
        Ok(Plan::new(matches, label).overlapping())
    }

    async fn run(&self, Matches { loaded, others }: Matches, _: &RunContext) -> Result<Output> {
        let mut text = format!("You can now call: {}.", loaded.join(", "));
        if !others.is_empty() {
            text += &format!(" These match too, and load with select: {}.", others.join(", "));
        }
        Ok(Output::text(text).effect(Effect::ToolsLoaded { names: loaded }))
    }
}

fn names(tools: &[Spec]) -> Vec<String> {
    tools.iter().take(MAX_NAMED).map(|tool| tool.name.to_owned()).collect()
}

/// The tools to load, and the weaker matches.
fn search<'a>(tools: &[Spec<'a>], query: &str) -> (Vec<Spec<'a>>, Vec<Spec<'a>>) {
    let query = query.trim().to_lowercase();
    if let Some(selection) = query.strip_prefix("select:") {
        let is_selected =
            |tool: &&Spec| words(selection).any(|name| name.eq_ignore_ascii_case(tool.name));
        return (tools.iter().filter(is_selected).copied().collect(), Vec::new());
    }
    let mut found: Vec<Spec> = tools.to_vec();
    found.retain(|tool| score(tool, &query) > 0);
    found.sort_by_key(|tool| std::cmp::Reverse(score(tool, &query)));
    let others = found.split_off(found.len().min(MAX_LOADED));
    (found, others)
}

/// A word in the name counts for more than one in the description.
fn score(tool: &Spec, query: &str) -> usize {
    let description = tool.description.to_lowercase();
    let score_word = |word: &str| {
        3 * usize::from(tool.name.contains(word)) + usize::from(description.contains(word))
    };
    words(query)
        .filter(|word| word.len() > 2 || tool.name.starts_with(&format!("{word}_")))
        .map(score_word)
        .sum()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ']).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_by_exact_name_or_by_the_best_keywords() {
        let tool = Spec::new;
        let tools = [tool("list", "List a folder."), tool("job", "List or end Background jobs.")];
        assert_eq!(names(&search(&tools, "select:job, nothing").0), ["job"]);
        assert_eq!(names(&search(&tools, "background job list").0), ["job", "list"]);
        assert_eq!(names(&search(&tools, "a weather report").0), [""; 0]);
    }
}
