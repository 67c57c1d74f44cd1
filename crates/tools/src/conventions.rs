//! The project's guides, fetched by topic so that they need not be in every request.

use porthole_protocol::{Label, NamedItem};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Guide;
use crate::format::listing;

const MAX_GUIDES: usize = 3;

pub struct PullConventions(pub Vec<Guide>);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Without one, the topics are listed
    #[serde(default)]
    topic: String,
}

impl PullConventions {
    /// The guides whose name or description has the topic, or else those whose body has it.
    fn about(&self, topic: &str) -> Vec<&Guide> {
        let topic = topic.to_lowercase();
        let mentions = |text: &str| {
            let text = text.to_lowercase();
            !topic.is_empty() && topic.split_whitespace().all(|word| text.contains(word))
        };
        let is_named = |guide: &&Guide| {
            mentions(&format!("{} {}", guide.listed.name, guide.listed.description))
        };
        let mut found: Vec<&Guide> = self.0.iter().filter(is_named).collect();
        if found.is_empty() {
            found = self.0.iter().filter(|guide| mentions(&guide.body)).collect();
        }
        found.truncate(MAX_GUIDES);
        found
    }

    fn topics(&self) -> String {
        let listed: Vec<NamedItem> = self.0.iter().map(|guide| guide.listed.clone()).collect();
        if listed.is_empty() {
            return "This project has no convention guides. Follow the code around you.".to_owned();
        }
        format!("Name one of these topics:{}", listing(&listed))
    }
}

impl Tool for PullConventions {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new(
        "pull_conventions",
        "Read this project's convention guide on a topic, such as tests or forms.",
    )
    .kind(ToolKind::Guide)
    .risk(ToolRisk::Internal)
    .category(Category::Readonly)
    .aliases(&["conventions"]);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<String>> {
        let topic = args.topic.trim();
        let section = |guide: &Guide| format!("# {}\n\n{}\n\n", guide.listed.name, guide.body);
        let found: String = self.about(topic).into_iter().map(section).collect();
        let text = if found.is_empty() { self.topics() } else { found };
        let label = Label::new("Reading conventions", "Read conventions", topic);
        Ok(Plan::new(text, label).overlapping())
    }

    async fn run(&self, text: String, _: &RunContext) -> Result<Output> {
        Ok(Output::text(text))
    }
}
