//! Which tools the model is told of.

use std::sync::Arc;

use porthole_protocol::ToolOffer;
use porthole_session::LoadedTool;
use porthole_tool::Registered;

use crate::runner::ToolRunner;

/// The rest are found by keywords, so that a server with hundreds of tools costs little.
const MAX_NAMED: usize = 130;

impl ToolRunner {
    pub fn allows(&self, tool: &Registered) -> bool {
        self.setup.rules.offers(tool.spec())
    }

    pub(crate) fn allowed_tools(&self) -> Vec<Arc<Registered>> {
        let mut tools = self.setup.tools.all();
        tools.retain(|tool| self.allows(tool));
        tools
    }

    /// Waits for a server that is still starting, where the call is one to it or a search.
    /// The error is worded for the model.
    pub(crate) async fn find_tool(&self, name: &str) -> Result<Arc<Registered>, String> {
        let tools = &self.setup.tools;
        let awaited = match tools.find(name) {
            Some(found) if !found.spec().loads_tools => return Ok(found),
            Some(_) => None,
            None => Some(name),
        };
        if let Some(Some(fault)) = self.cancel.run_until_cancelled(tools.wait_for(awaited)).await {
            return Err(fault);
        }
        tools.find(name).ok_or_else(|| {
            let allowed = self.allowed_tools();
            let names: Vec<&str> =
                allowed.iter().map(|tool| tool.spec().name).take(MAX_NAMED).collect();
            format!("There is no tool {name:?}. Use one of: {}.", names.join(", "))
        })
    }

    /// Where no tool could load them, none is deferred.
    pub(crate) fn deferred_tools(&self) -> Vec<Arc<Registered>> {
        let mut tools = self.allowed_tools();
        let can_search = tools.iter().any(|tool| tool.spec().loads_tools);
        tools.retain(|tool| can_search && tool.spec().deferred);
        tools
    }

    /// Nothing here but the loaded tools changes within a session, since tools come first in a
    /// provider's cache. So a server, which may start late, is listed by its name alone.
    pub fn offers(&self) -> Vec<ToolOffer> {
        let (registry, deferred) = (&self.setup.tools, self.deferred_tools());
        let mut names: Vec<&str> = deferred.iter().map(|tool| tool.spec().name).collect();
        let mut always = self.allowed_tools();
        always.retain(|tool| !names.contains(&tool.spec().name));
        names.retain(|name| !registry.is_from_server(name));
        let mut offers = Vec::new();
        for tool in &always {
            let mut offer = tool.offer();
            if tool.spec().loads_tools {
                offer.description += &listing(&names, &registry.server_names());
            }
            offers.push(offer);
        }
        let loaded = self.session.conversation().loaded_tools.clone();
        for LoadedTool { name, by } in loaded {
            let tool = deferred.iter().find(|tool| tool.spec().name == name);
            offers.extend(tool.map(|tool| ToolOffer { loaded_by: by, ..tool.offer() }));
        }
        offers
    }
}

fn listing(names: &[&str], servers: &[String]) -> String {
    let (named, others) = names.split_at(names.len().min(MAX_NAMED));
    let mut text = format!(" Available: {}.", named.join(", "));
    if !others.is_empty() {
        text += &format!(" Keywords find {} more.", others.len());
    }
    if !servers.is_empty() {
        text += &format!(
            " Search for these servers' names to see their tools: {}.",
            servers.join(", ")
        );
    }
    text
}
