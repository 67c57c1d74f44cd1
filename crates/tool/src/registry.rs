//! Holds tools with their types erased.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use porthole_protocol::{Mode, ToolOffer};
use serde_json::Value;

use crate::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, repair, schema,
};

#[derive(Clone, Default)]
pub struct Registry {
    tools: Vec<Arc<Registered>>,
    sources: Vec<Arc<dyn ToolSource>>,
}

/// Tools that come and go while a turn runs, as those of MCP servers do.
#[async_trait]
pub trait ToolSource: Send + Sync {
    fn tools(&self) -> Vec<Arc<Registered>>;

    fn server_names(&self) -> Vec<String>;

    /// Returns when the server that would have this tool has started or failed. Without a name,
    /// it waits for all of them, but not for long. Gives the reason where that server has failed.
    async fn wait_for(&self, tool: Option<&str>) -> Option<String>;
}

impl Registry {
    /// Adds a tool, replacing any tool of the same name.
    pub fn add<T: Tool>(&mut self, tool: T) {
        let added = Registered::new(tool);
        match self.tools.iter_mut().find(|known| known.spec().name == added.spec().name) {
            Some(known) => *known = added,
            None => self.tools.push(added),
        }
    }

    pub fn add_source(&mut self, source: Arc<dyn ToolSource>) {
        self.sources.push(source);
    }

    pub fn remove(&mut self, name: &str) {
        self.tools.retain(|tool| tool.spec().name != name);
    }

    /// Removes the tools that `mode` does not offer. A source's tools have the default modes.
    pub fn restrict_to_mode(&mut self, mode: Mode) {
        self.tools.retain(|tool| tool.spec().modes.contains(&mode));
        if !Spec::PROJECT_MODES.contains(&mode) {
            self.sources.clear();
        }
    }

    /// The tools that a subagent inherits.
    pub fn for_subagent(&self) -> Self {
        let mut inherited = self.clone();
        inherited.tools.retain(|tool| tool.spec().for_subagents);
        inherited
    }

    /// The tools in the order in which they were added, so that the prompt stays the same. A source
    /// cannot take a name that is in use.
    pub fn all(&self) -> Vec<Arc<Registered>> {
        let mut all = self.tools.clone();
        all.extend(self.sources.iter().flat_map(|source| source.tools()));
        let mut names = HashSet::new();
        all.retain(|tool| names.insert(tool.spec().name.to_owned()));
        all
    }

    /// Finds a tool by its name or by an alias.
    pub fn find(&self, name: &str) -> Option<Arc<Registered>> {
        let all = self.all();
        let exact = all.iter().find(|tool| tool.spec().name == name);
        let aliased = || all.iter().find(|tool| tool.spec().answers_to(name));
        exact.or_else(aliased).cloned()
    }

    pub fn server_names(&self) -> Vec<String> {
        self.sources.iter().flat_map(|source| source.server_names()).collect()
    }

    pub fn is_from_server(&self, name: &str) -> bool {
        !self.tools.iter().any(|tool| tool.spec().name == name)
    }

    pub async fn wait_for(&self, tool: Option<&str>) -> Option<String> {
        let waiting = self.sources.iter().map(|source| source.wait_for(tool));
        futures::future::join_all(waiting).await.into_iter().flatten().next()
    }
}

pub struct Registered {
    parameters: Value,
    takes_arguments_as_given: bool,
    tool: Box<dyn Erased>,
}

pub struct Parsed {
    pub arguments: Value,
    /// Tells the model which of its arguments the tool does not have.
    pub note: Option<String>,
}

impl Registered {
    pub fn new<T: Tool>(tool: T) -> Arc<Self> {
        Arc::new(Self {
            parameters: tool.parameters(),
            takes_arguments_as_given: T::TAKES_ARGUMENTS_AS_GIVEN,
            tool: Box::new(Arc::new(tool)),
        })
    }

    pub fn spec(&self) -> Spec<'_> {
        self.tool.spec()
    }

    pub fn offer(&self) -> ToolOffer {
        let Spec { name, description, .. } = self.spec();
        let (name, description) = (name.to_owned(), description.to_owned());
        ToolOffer { name, description, parameters: self.parameters.clone(), loaded_by: None }
    }

    /// Reads the arguments as the model wrote them, and repairs what it can.
    pub fn parse(&self, arguments: &str) -> Result<Parsed> {
        let written = repair::parse(arguments)
            .map_err(|error| self.malformed(&format!("they are not valid JSON ({error})")))?;
        if self.takes_arguments_as_given && written.is_object() {
            return Ok(Parsed { arguments: written, note: None });
        }
        let mut unknown = Vec::new();
        let arguments = repair::conform(written, &self.parameters, &mut unknown);
        Ok(Parsed { arguments, note: self.note_on(unknown) })
    }

    fn note_on(&self, mut unknown: Vec<String>) -> Option<String> {
        if unknown.is_empty() {
            return None;
        }
        unknown.sort();
        unknown.dedup();
        let (name, signature) = (self.spec().name, schema::signature(&self.parameters));
        Some(format!("[Ignored: {}. {name} takes only {signature}]", unknown.join(", ")))
    }

    /// As [`Self::parse`], for a call that may have used another agent's name for the tool.
    pub fn parse_as(&self, name: &str, arguments: &str) -> Result<Parsed> {
        let mut parsed = self.parse(arguments)?;
        let action = self.spec().implied_action(name);
        if let (Some(fields), Some(action)) = (parsed.arguments.as_object_mut(), action) {
            fields.entry("action").or_insert(action.into());
        }
        Ok(parsed)
    }

    pub async fn prepare(
        &self,
        arguments: Value,
        cx: &PrepareContext,
    ) -> Result<Plan<PreparedCall>> {
        match self.tool.prepare(arguments, cx) {
            Ok(planning) => planning.await,
            Err(error) if error.path().iter().len() == 0 => {
                Err(self.malformed(&error.inner().to_string()))
            }
            Err(error) => Err(self.malformed(&error.to_string())),
        }
    }

    fn malformed(&self, cause: &str) -> ToolError {
        let name = self.spec().name;
        let signature = schema::signature(&self.parameters);
        ToolError::invalid(format!(
            "The arguments cannot be used: {cause}. Call {name} again with one JSON object of \
             this shape (? marks what is optional): {signature}"
        ))
    }
}

/// A prepared call that waits for its grant.
pub struct PreparedCall(Box<dyn FnOnce(RunContext) -> BoxFuture<'static, Result<Output>> + Send>);

impl PreparedCall {
    pub fn run(self, cx: RunContext) -> BoxFuture<'static, Result<Output>> {
        (self.0)(cx)
    }
}

type Planning<'a> = BoxFuture<'a, Result<Plan<PreparedCall>>>;
type BadArguments = serde_path_to_error::Error<serde_json::Error>;

trait Erased: Send + Sync {
    fn spec(&self) -> Spec<'_>;

    fn prepare<'a>(
        &self,
        arguments: Value,
        cx: &'a PrepareContext,
    ) -> Result<Planning<'a>, BadArguments>;
}

impl<T: Tool> Erased for Arc<T> {
    fn spec(&self) -> Spec<'_> {
        T::spec(self)
    }

    fn prepare<'a>(
        &self,
        arguments: Value,
        cx: &'a PrepareContext,
    ) -> Result<Planning<'a>, BadArguments> {
        let args: T::Args = serde_path_to_error::deserialize(arguments)?;
        let tool = Arc::clone(self);
        Ok(Box::pin(async move {
            let plan = T::prepare(&tool, args, cx).await?;
            Ok(plan.map(|prepared| erase_prepared(tool, prepared)))
        }))
    }
}

fn erase_prepared<T: Tool>(tool: Arc<T>, prepared: T::Prepared) -> PreparedCall {
    PreparedCall(Box::new(|cx| Box::pin(async move { tool.run(prepared, &cx).await })))
}
