//! Loads the tools that are listed by name only.

use porthole_protocol::{Effect, Label};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_FOUND: usize = 5;

pub struct ToolSearch;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Keywords, or select:name1,name2
    query: String,
}

impl Tool for ToolSearch {
    type Args = Args;
    type Prepared = Vec<String>;

    const SPEC: Spec<'static> =
        Spec::new("tool_search", "Load more tools, which you can then call.")
            .always_loaded()
            .risk(ToolRisk::Internal)
            .modes(Spec::ALL_MODES)
            .loads_tools();

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Vec<String>>> {
        let tools = cx.session().deferred_tools();
        let deferred: Vec<Spec> = tools.iter().map(|tool| tool.spec()).collect();
        let found = names(&search(&deferred, &args.query));
        if found.is_empty() {
            let message =
                format!("No tool matches. Select one of: {}.", names(&deferred).join(", "));
            return Err(ToolError::invalid(message));
        }
        let label = Label::new("Loading tools", "Loaded tools", found.join(", "));
        Ok(Plan::new(found, label).overlapping())
    }

    async fn run(&self, names: Vec<String>, _: &RunContext) -> Result<Output> {
        let text = format!("You can now call: {}.", names.join(", "));
        Ok(Output::text(text).effect(Effect::ToolsLoaded { names }))
    }
}

fn names(tools: &[Spec]) -> Vec<String> {
    tools.iter().map(|tool| tool.name.to_owned()).collect()
}

fn search<'a>(tools: &[Spec<'a>], query: &str) -> Vec<Spec<'a>> {
    let query = query.trim().to_lowercase();
    if let Some(selection) = query.strip_prefix("select:") {
        let is_selected =
            |tool: &&Spec| words(selection).any(|name| name.eq_ignore_ascii_case(tool.name));
        return tools.iter().filter(is_selected).copied().collect();
    }
    let mut found: Vec<Spec> = tools.to_vec();
    found.retain(|tool| score(tool, &query) > 0);
    found.sort_by_key(|tool| std::cmp::Reverse(score(tool, &query)));
    found.truncate(MAX_FOUND);
    found
}

/// A word in the name counts for more than one in the description.
fn score(tool: &Spec, query: &str) -> usize {
    let description = tool.description.to_lowercase();
    let score_word = |word: &str| {
        3 * usize::from(tool.name.contains(word)) + usize::from(description.contains(word))
    };
    words(query).filter(|word| word.len() > 2).map(score_word).sum()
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
        assert_eq!(names(&search(&tools, "select:job, nothing")), ["job"]);
        assert_eq!(names(&search(&tools, "background job list")), ["job", "list"]);
        assert_eq!(names(&search(&tools, "a weather report")), [""; 0]);
    }
}
