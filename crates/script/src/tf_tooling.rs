//! `tf_tooling`: the script sandbox, with a ToothFairyAI workspace's tools and no others.

use porthole_protocol::{Label, View};
use porthole_tool::{Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool};
use rquickjs::Function;

use crate::sandbox::default_export;
use crate::tool::{Args, evaluate, output_of, sandbox};

/// Holds what `tf.list()` gives, as JSON. Each tool in it is registered as `tf_NAME`.
pub struct TfTooling(pub String);

impl Tool for TfTooling {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new(
        "tf_tooling",
        "Run JavaScript that calls the ToothFairyAI workspace's tools: \
         `tf.list()` describes them, and `await tf.tools.NAME(args)` gives a result or throws. \
         You get its return value or last expression.",
    );

    async fn prepare(&self, Args { code }: Args, _: &PrepareContext) -> Result<Plan<String>> {
        let preview = View::Code { language: "javascript".to_owned(), code: code.clone() };
        let label = Label::new("Running a script on", "Ran a script on", "ToothFairyAI");
        Ok(Plan::new(code, label).preview(preview))
    }

    async fn run(&self, code: String, cx: &RunContext) -> Result<Output> {
        let catalogue = self.0.clone();
        let running = sandbox(cx, Category::System).run(move |ctx| {
            let install = default_export(ctx, "tf-prelude.js", include_str!("tf-prelude.js"))?;
            install.get::<Function>()?.call::<_, ()>((catalogue,))?;
            evaluate(ctx, &code)
        });
        output_of(running.await)
    }
}
