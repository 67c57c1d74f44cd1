//! The project's guides, fetched by topic so that they need not be in every request.

use porthole_protocol::{Label, Shortcut};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Guide;
use crate::wording::listing;

const MAX_GUIDES: usize = 3;

pub struct PullConventions(pub Vec<Guide>);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Without one, the topics are listed
    #[serde(default)]
    topic: String,
}

impl PullConventions {
    /// Those that are named for the topic, or else those that speak of it.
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
        let listed: Vec<Shortcut> = self.0.iter().map(|guide| guide.listed.clone()).collect();
        if listed.is_empty() {
            return "This project has no convention guides. Follow the code around you.".to_owned();
        }
        format!("Name one of these topics:{}", listing(&listed))
    }
}

impl Tool for PullConventions {
    type Args = Args;
    type Job = String;

    fn spec(&self) -> Spec<'_> {
        let description =
            "Read this project's convention guide on a topic, such as tests or forms.";
        Spec { name: "pull_conventions", key: "pull_conventions", description, deferred: true }
    }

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
