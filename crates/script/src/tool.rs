//! `script`: several steps of work in one call, whose in-between results cost no tokens.

use porthole_protocol::{Label, View};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolKind, ToolRisk,
};
use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Object, Promise, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::sandbox::{Finished, Sandbox, ScriptError, TIME_LIMIT};

pub struct Script;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    pub(crate) code: String,
}

impl Tool for Script {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new(
        "script",
        "Run JavaScript that calls tools: `await tools.read({filePath})` gives \
         the result's text, or throws. You get its return value or last expression. It has no \
         files, network or imports of its own. At most 60 s, 50 calls and 64 MB.",
    )
    .kind(ToolKind::Script)
    .risk(ToolRisk::Internal);

    async fn prepare(&self, Args { code }: Args, _: &PrepareContext) -> Result<Plan<String>> {
        let preview = View::Code { language: "javascript".to_owned(), code: code.clone() };
        Ok(Plan::new(code, Label::new("Running a script", "Ran a script", "")).preview(preview))
    }

    async fn run(&self, code: String, cx: &RunContext) -> Result<Output> {
        output_of(sandbox(cx, Category::System).run(move |ctx| evaluate(ctx, &code)).await)
    }
}

pub(crate) fn sandbox(cx: &RunContext, category: Category) -> Sandbox {
    let (calls, cancel) = (Some(cx.ports().calls.clone()), cx.cancelled().clone());
    Sandbox { calls, category, time_limit: TIME_LIMIT, cancel }
}

pub(crate) fn output_of(Finished { printed, value }: Finished) -> Result<Output> {
    match value {
        Ok(text) if text.is_empty() && printed.is_empty() => Ok(Output::text("It gave no value.")),
        Ok(text) => Ok(Output::text(printed + &text)),
        Err(stopped @ ScriptError::Cancelled) => Err(stopped.into()),
        Err(error) => Ok(Output { failed: true, ..Output::text(format!("{printed}{error}")) }),
    }
}

/// Only a program has a last expression, and only a function can return. Code that does not
/// compile as the first is taken for the second.
pub(crate) fn evaluate<'js>(ctx: &Ctx<'js>, code: &str) -> rquickjs::Result<Value<'js>> {
    let options = |promise| {
        let mut options = EvalOptions::default();
        (options.strict, options.promise) = (false, promise);
        options.filename = Some("script".to_owned());
        options
    };
    match ctx.eval_with_options::<Promise, _>(code, options(true)) {
        Ok(program) => program.finish::<Object>()?.get("value"),
        Err(_) => {
            ctx.catch();
            ctx.eval_with_options(format!("(async () => {{{code}\n}})()"), options(false))
        }
    }
}
