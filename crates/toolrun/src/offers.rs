//! Which tools the model is told of.

use std::sync::Arc;

use porthole_protocol::ToolOffer;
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

    /// Loaded tools come last, so that loading one leaves the start of the list as it was.
    pub fn offers(&self) -> Vec<ToolOffer> {
        let deferred = self.deferred_tools();
        let names: Vec<&str> = deferred.iter().map(|tool| tool.spec().name).collect();
        let mut always = self.allowed_tools();
        always.retain(|tool| !names.contains(&tool.spec().name));
        let mut offers = Vec::new();
        for tool in &always {
            let mut offer = tool.offer();
            if tool.spec().loads_tools {
                offer.description += &listing(&names, &self.setup.tools.starting());
            }
            offers.push(offer);
        }
        let loaded = self.session.conversation().loaded_tools.clone();
        let find = |name: &String| deferred.iter().find(|tool| tool.spec().name == name);
        offers.extend(loaded.iter().filter_map(find).map(|tool| tool.offer()));
        offers
    }
}

fn listing(names: &[&str], starting: &[String]) -> String {
    let (named, others) = names.split_at(names.len().min(MAX_NAMED));
    let mut text = format!(" Available: {}.", named.join(", "));
    if !others.is_empty() {
        text += &format!(" Keywords find {} more.", others.len());
    }
    if !starting.is_empty() {
        text += &format!(" Also the tools of: {}.", starting.join(", "));
    }
    text
}
