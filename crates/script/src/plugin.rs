//! A JavaScript module that adds a tool, listens to tools, or both.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use porthole_protocol::Label;
use porthole_tool::{
    Calls, Category, HookOutput, Output, Phase, Plan, PrepareContext, Result, RunContext, Spec,
    Tool, ToolError, ToolEvent, ToolHook, ToolRisk,
};
use rquickjs::function::This;
use rquickjs::{Ctx, Function, Object};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use crate::sandbox::{Sandbox, ScriptError, default_export};
use crate::tool::{Script, output_of, sandbox};

/// Loading delays every turn and listening delays every call, so both get less time than a script.
const LOADING_LIMIT: Duration = Duration::from_secs(3);
const LISTENING_LIMIT: Duration = Duration::from_secs(5);

const DESCRIBE: &str = "(plugin = {}) => ({ ...plugin, isTool: typeof plugin.run === 'function', \
    events: Object.keys(plugin.on ?? {}) })";

#[derive(Debug, thiserror::Error)]
#[error("The plugin {file} is left out. {cause}")]
pub struct PluginError {
    file: String,
    cause: LoadError,
}

#[derive(Debug, thiserror::Error)]
enum LoadError {
    #[error(transparent)]
    Script(#[from] ScriptError),
    #[error("Its default export cannot be used: {0}")]
    Declaration(#[from] serde_json::Error),
    #[error("Give it a name of at most 64 letters, digits, dashes and underscores")]
    Name,
    #[error("Give it a function `run`, or listeners under `on`")]
    Idle,
}

#[derive(Clone)]
pub struct Plugin(Arc<Loaded>);

struct Loaded {
    file: String,
    source: String,
    declared: Declaration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Declaration {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Map<String, Value>,
    #[serde(default)]
    category: Category,
    is_tool: bool,
    events: Vec<EventName>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EventName {
    Started,
    Completed,
    Error,
}

impl Plugin {
    pub async fn load(file: String, source: String) -> Result<Self, PluginError> {
        match declaration(file.clone(), source.clone()).await {
            Ok(declared) => Ok(Self(Arc::new(Loaded { file, source, declared }))),
            Err(cause) => Err(PluginError { file, cause }),
        }
    }

    pub fn name(&self) -> &str {
        &self.0.declared.name
    }

    pub fn is_tool(&self) -> bool {
        self.0.declared.is_tool
    }

    /// Each call gets a fresh copy of the module, so none keeps anything from the one before.
    fn invoke<'js>(
        &self,
        ctx: &Ctx<'js>,
        listener: Option<&str>,
        argument: &Value,
    ) -> rquickjs::Result<rquickjs::Value<'js>> {
        let plugin: Object = default_export(ctx, &self.0.file, &self.0.source)?.get()?;
        let function: Function = match listener {
            Some(event) => plugin.get::<_, Object>("on")?.get(event)?,
            None => plugin.get("run")?,
        };
        function.call((This(plugin), ctx.json_parse(argument.to_string())?))
    }
}

async fn declaration(file: String, source: String) -> Result<Declaration, LoadError> {
    let (category, cancel) = (Category::Readonly, CancellationToken::new());
    let sandbox = Sandbox { calls: None, category, time_limit: LOADING_LIMIT, cancel };
    let described = sandbox.run(move |ctx| {
        let plugin = default_export(ctx, &file, &source)?;
        ctx.eval::<Function, _>(DESCRIBE)?.call((plugin,))
    });
    let json: Value = serde_json::from_str(&described.await.value?)?;
    let declared: Declaration = serde_json::from_value(json)?;
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    if !(1..=64).contains(&declared.name.len()) || !declared.name.chars().all(is_plain) {
        return Err(LoadError::Name);
    }
    if !declared.is_tool && declared.events.is_empty() {
        return Err(LoadError::Idle);
    }
    Ok(declared)
}

impl Tool for Plugin {
    type Args = Map<String, Value>;
    type Prepared = Value;

    /// The plugin supplies the name and the description.
    const SPEC: Spec<'static> = Spec::new("", "").risk(ToolRisk::Internal);

    fn spec(&self) -> Spec<'_> {
        let Declaration { name, description, .. } = &self.0.declared;
        Spec { name, key: name, description, ..Self::SPEC }
    }

    /// A whole JSON Schema, or only its `properties`.
    fn parameters(&self) -> Value {
        let declared = &self.0.declared.parameters;
        if declared.get("type").is_some_and(|kind| kind == "object") {
            return declared.clone().into();
        }
        json!({ "type": "object", "properties": declared })
    }

    async fn prepare(&self, arguments: Self::Args, _: &PrepareContext) -> Result<Plan<Value>> {
        let schema = self.parameters();
        let mut required =
            schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if let Some(missing) = required.find(|name| !arguments.contains_key(*name)) {
            let message =
                format!("The argument {missing:?} is missing. The arguments are: {schema}");
            return Err(ToolError::invalid(message));
        }
        // A plugin is a script with a name. What it does is judged call by call.
        let access = Script::SPEC.access(self.name());
        let label = Label::new("Running the plugin", "Ran the plugin", self.name());
        Ok(Plan::new(arguments.into(), label).needs(access))
    }

    async fn run(&self, arguments: Value, cx: &RunContext) -> Result<Output> {
        let plugin = self.clone();
        let sandbox = sandbox(cx, self.0.declared.category);
        output_of(sandbox.run(move |ctx| plugin.invoke(ctx, None, &arguments)).await)
    }
}

#[async_trait]
impl ToolHook for Plugin {
    async fn on_event(
        &self,
        event: &ToolEvent<'_>,
        cx: &PrepareContext,
        calls: &Arc<dyn Calls>,
    ) -> Option<HookOutput> {
        let (wanted, listener) = match event.phase {
            Phase::Started => (EventName::Started, "started"),
            Phase::Completed => (EventName::Completed, "completed"),
            Phase::Failed => (EventName::Error, "error"),
        };
        if !self.0.declared.events.contains(&wanted) {
            return None;
        }
        let ToolEvent { tool, arguments, text, .. } = event;
        let written: Vec<String> = event.written.iter().map(|path| cx.display(path)).collect();
        let event =
            json!({ "tool": tool.name, "arguments": arguments, "written": written, "text": text });

        let (calls, cancel) = (Some(Arc::clone(calls)), CancellationToken::new());
        let category = self.0.declared.category;
        let sandbox = Sandbox { calls, category, time_limit: LISTENING_LIMIT, cancel };
        let plugin = self.clone();
        let finished = sandbox.run(move |ctx| plugin.invoke(ctx, Some(listener), &event)).await;
        match finished.value {
            Ok(text) if text.is_empty() => None,
            Ok(text) => Some(HookOutput::text(format!("[{}] {text}", self.name()))),
            Err(error) => {
                Some(HookOutput::text(format!("[The plugin {} failed] {error}", self.0.file)))
            }
        }
    }
}
