//! The input is a call's arguments, as a model wrote them.

use std::sync::{Arc, LazyLock};

use porthole_protocol::{Question, Todo};
use porthole_tool::{Output, Plan, PrepareContext, Registered, Result, RunContext, Spec, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

static TOOL: LazyLock<Arc<Registered>> = LazyLock::new(|| Registered::new(EveryShape));

struct EveryShape;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
struct Args {
    content: String,
    file_path: Option<String>,
    limit: Option<u32>,
    scale: Option<f64>,
    replace_all: Option<bool>,
    todos: Option<Vec<Todo>>,
    questions: Option<Vec<Question>>,
}

impl Tool for EveryShape {
    type Args = Args;
    type Prepared = ();

    const SPEC: Spec<'static> = Spec::new("every_shape", "");

    async fn prepare(&self, _: Args, _: &PrepareContext) -> Result<Plan<()>> {
        unreachable!("its arguments are only parsed")
    }

    async fn run(&self, (): (), _: &RunContext) -> Result<Output> {
        unreachable!("its arguments are only parsed")
    }
}

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let _ = TOOL.parse(&text);

    let call = json!({ "content": text });
    let written = call.to_string();
    let unclosed = written.strip_suffix('}').unwrap();
    for sloppy in [&written, unclosed, &format!("```json\n{unclosed},}}\n```")] {
        let parsed = TOOL.parse(sloppy).ok().map(|parsed| parsed.arguments);
        assert_eq!(parsed.as_ref(), Some(&call), "repair changed {sloppy}");
    }
    let cut_short = unclosed.strip_suffix('"').unwrap();
    assert!(TOOL.parse(cut_short).is_err(), "half a text was taken for all of it: {cut_short}");
}
