//! A server's tools and resources, as tools of Porthole's.

use std::sync::{Arc, Weak};
use std::time::Duration;

use porthole_protocol::{Label, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registered, Result, RunContext, Spec, Tool, ToolError,
};
use serde_json::{Map, Value, json};

use crate::{McpError, Server, content};

const CALL_TIMEOUT: Duration = Duration::from_secs(300);
/// The longest name that providers take.
const MAX_NAME: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 2000;

struct McpTool {
    server: Weak<Server>,
    server_name: String,
    name: String,
    description: String,
    question: String,
    parameters: Value,
    /// The server's own name for the tool. `None` for the tool that reads resources.
    remote: Option<String>,
}

pub(crate) fn of(
    server: &Arc<Server>,
    listed: Vec<rmcp::model::Tool>,
    has_resources: bool,
) -> Vec<Arc<Registered>> {
    let mut tools: Vec<McpTool> = Vec::new();
    let mut add = |name: &str, description: &str, parameters: Value, remote: Option<String>| {
        let question = match remote {
            Some(_) => format!("Use the tool “{name}” of the MCP server “{}”?", server.name),
            None => format!("Read the resources of the MCP server “{}”?", server.name),
        };
        let mut name = full_name(&server.name, name);
        // Two names can become one when they are cut short or lose their punctuation.
        if tools.iter().any(|tool| tool.name == name) {
            name = format!("{}_{}", &name[..name.len().min(MAX_NAME - 6)], tools.len());
        }
        let description = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
        tools.push(McpTool {
            server: Arc::downgrade(server),
            server_name: server.name.clone(),
            name,
            description,
            question,
            parameters,
            remote,
        });
    };
    for tool in listed {
        let mut schema = tool.input_schema.as_ref().clone();
        schema.remove("$schema");
        schema.entry("type").or_insert("object".into());
        let description = tool.description.as_deref().unwrap_or_default();
        add(&tool.name, description, schema.into(), Some(tool.name.to_string()));
    }
    if has_resources {
        let schema = json!({ "type": "object", "properties": { "uri": { "type": "string" } } });
        add("resources", "List this server's resources, or read the one at uri.", schema, None);
    }
    tools.into_iter().map(Registered::new).collect()
}

pub fn full_name(server: &str, tool: &str) -> String {
    let plain =
        |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
    format!("{server}_{tool}").chars().map(plain).take(MAX_NAME).collect()
}

impl Tool for McpTool {
    type Args = Map<String, Value>;
    type Prepared = Map<String, Value>;

    const TAKES_ARGUMENTS_AS_GIVEN: bool = true;

    /// The server supplies the name and the description.
    const SPEC: Spec<'static> = Spec::new("", "");

    fn spec(&self) -> Spec<'_> {
        let (name, server) = (&self.name, Some(self.server_name.as_str()));
        let (description, question) = (&self.description, &self.question);
        Spec { name, key: name, description, question, server, ..Self::SPEC }
    }

    fn parameters(&self) -> Value {
        self.parameters.clone()
    }

    /// A server's claim that a tool is read-only is not trusted, so every call asks and none runs
    /// in parallel.
    async fn prepare(
        &self,
        arguments: Self::Args,
        _: &PrepareContext,
    ) -> Result<Plan<Self::Prepared>> {
        let line = |(name, value): (&String, &Value)| format!("{name}: {value:#}\n");
        let code = match arguments.is_empty() {
            true => "# No arguments".to_owned(),
            false => arguments.iter().map(line).collect(),
        };
        let access = self.spec().access("*");
        let plan = Plan::new(arguments, Label::new("Calling", "Called", &self.name));
        Ok(plan.needs(access).opaque().preview(View::Code { language: "yaml".to_owned(), code }))
    }

    async fn run(&self, arguments: Self::Prepared, cx: &RunContext) -> Result<Output> {
        let server = self.server.upgrade().ok_or_else(|| McpError::Unknown(self.name.clone()))?;
        let calling = cx.cancelled().run_until_cancelled(self.call(&server, arguments));
        content::output_of(&calling.await.ok_or(ToolError::Cancelled)??, cx).await
    }
}

impl McpTool {
    async fn call(
        &self,
        server: &Arc<Server>,
        arguments: Map<String, Value>,
    ) -> Result<Value, McpError> {
        let peer = server.peer().await?;
        match (&self.remote, arguments.get("uri")) {
            (Some(name), _) => {
                let params = server.params(json!({ "name": name, "arguments": arguments }))?;
                server.answer(peer.call_tool(params), CALL_TIMEOUT).await
            }
            (None, Some(uri)) => {
                let params = server.params(json!({ "uri": uri }))?;
                let read = server.answer(peer.read_resource(params), CALL_TIMEOUT).await?;
                Ok(json!({ "content": read["contents"] }))
            }
            (None, None) => {
                let listed = server.answer(peer.list_all_resources(), CALL_TIMEOUT).await?;
                Ok(json!({ "content": listed }))
            }
        }
    }
}
