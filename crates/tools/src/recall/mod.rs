//! Searches all of the session, also what has left the model's context.

mod search;

use std::sync::Arc;

use porthole_protocol::{Label, Seq, Tone};
use porthole_tool::{
    Category, History, HistoryEntry, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool,
    ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::pluralize;

const MAX_SHOWN: usize = 8;

pub struct Recall(pub Arc<dyn History>);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Words to look for, in any order
    #[serde(default)]
    query: String,
    /// The number of a match, to get all of it
    entry: Option<Seq>,
}

impl Tool for Recall {
    type Args = Args;
    type Prepared = Args;

    const SPEC: Spec<'static> = Spec::new(
        "recall",
        "Search this session's earlier messages and tool outputs, also those \
         that were removed or summarised to save room.",
    )
    .kind(ToolKind::History)
    .risk(ToolRisk::Internal)
    .modes(Spec::ALL_MODES)
    .category(Category::Readonly);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<Args>> {
        let subject = match args.entry {
            Some(entry) => format!("entry {entry}"),
            None if args.query.trim().is_empty() => {
                return Err(ToolError::invalid("Give a query, or the number of an entry."));
            }
            None => args.query.clone(),
        };
        let access = Self::SPEC.access("*");
        let label = Label::new("Recalling", "Recalled", subject);
        Ok(Plan::new(args, label).needs(access).overlapping())
    }

    async fn run(&self, Args { query, entry }: Args, _: &RunContext) -> Result<Output> {
        let mut passages = self.0.passages().await?;
        // Earlier searches would match their own query, and crowd out what it is after.
        passages.retain(|passage| passage.tool.as_deref() != Some(Self::SPEC.name));
        if let Some(entry) = entry {
            return whole(&passages, entry);
        }
        let searching = tokio::task::spawn_blocking(move || matches(&passages, &query));
        searching.await.map_err(ToolError::failed)
    }
}

fn whole(passages: &[HistoryEntry], entry: Seq) -> Result<Output> {
    let own = passages.iter().filter(|passage| passage.number == entry);
    let texts: Vec<String> = own.map(|passage| section(passage, &passage.text)).collect();
    if texts.is_empty() {
        return Err(ToolError::invalid(format!("There is no entry {entry}. Search with a query.")));
    }
    Ok(Output::text(texts.join("\n\n")))
}

fn matches(passages: &[HistoryEntry], query: &str) -> Output {
    let search = search::Search::new(passages, query);
    let found = search.best_first();
    if found.is_empty() {
        return Output::text("Nothing in this session has those words. Try others, or fewer.");
    }
    let shown = found.iter().take(MAX_SHOWN).map(|it| section(it, &search.excerpt(&it.text)));
    let mut text = shown.collect::<Vec<_>>().join("\n\n");
    if found.len() > MAX_SHOWN {
        text += &format!("\n\n{} more match less well, or are older.", found.len() - MAX_SHOWN);
    }
    Output::text(text).note(Tone::Plain, pluralize(found.len(), "match"))
}

fn section(passage: &HistoryEntry, text: &str) -> String {
    format!("## Entry {}: {}\n{}", passage.number, passage.source, text.trim_end())
}
