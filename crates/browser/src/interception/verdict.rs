//! What the rules say of a request that a page or a worker makes.

use std::sync::Arc;

use super::{EVENT_DELAY, Initiator, OutgoingRequest};
use crate::address;
use crate::guard::AccessGuard;
use crate::state::{Notice, State, TabState};

pub(super) enum Verdict {
    Allow,
    Deny(String),
    /// The request may be the agent's doing.
    Ask(Arc<AccessGuard>),
    /// Like `Ask`, unless the request comes from the document that replaced the script's.
    AskIfUnloaded(Option<Arc<AccessGuard>>),
}

impl Initiator {
    pub(super) fn verdict(&self, request: &OutgoingRequest) -> Verdict {
        self.context
            .store
            .read(|state| verdict(state, self.tab.as_ref().and_then(|id| state.tab(id)), request))
    }

    /// Checks a request, which may ask the user. The error is the reason for a refusal.
    pub(super) async fn permit(&self, request: &OutgoingRequest) -> Result<(), String> {
        let guard = match self.verdict(request) {
            Verdict::Allow => return Ok(()),
            Verdict::Deny(refusal) => return Err(refusal),
            Verdict::Ask(guard) => guard,
            Verdict::AskIfUnloaded(_) if self.is_of_present_document(request).await => {
                return Ok(());
            }
            Verdict::AskIfUnloaded(guard) => guard.ok_or("A script of the agent's sent it.")?,
        };
        self.context.store.update(|state| state.pending_checks += 1);
        let verdict = guard.permit(&request.url).await;
        self.context.store.update(|state| state.pending_checks -= 1);
        verdict.map_err(|refusal| refusal.to_string())
    }

    async fn is_of_present_document(&self, request: &OutgoingRequest) -> bool {
        let has_sent = |tab: &TabState| {
            let mut sent = tab.network.requests().filter(|it| it.loader == tab.loader);
            sent.any(|it| Some(&it.key) == request.network_id.as_ref())
        };
        self.context.store.within(EVENT_DELAY, |state| state.tabs.iter().any(has_sent)).await
    }
}

/// Whether all of the initiators may send the request. The agent is told of a refusal.
pub(super) async fn permitted(initiators: &[Initiator], request: &OutgoingRequest) -> bool {
    for initiator in initiators {
        if let Err(refusal) = initiator.permit(request).await {
            let text =
                format!("A request to {} was blocked. {refusal}", address::origin(&request.url));
            initiator.context.store.update(|state| {
                // The agent may have no right to know what the user's tab does.
                let tab = initiator.tab.as_ref().and_then(|id| state.tab(id));
                if tab.is_none_or(|tab| tab.guard.is_some()) {
                    state.notify(Notice::plain(text));
                }
            });
            return false;
        }
    }
    true
}

fn verdict(state: &State, tab: Option<&TabState>, request: &OutgoingRequest) -> Verdict {
    let possible_tabs = || state.tabs.iter().filter(|it| tab.is_none_or(|tab| tab.id == it.id));
    let guard = possible_tabs().find_map(|tab| tab.guard.clone());
    let rules = guard.iter().map(|guard| guard.deny_rules()).chain(state.deny_rules.clone());
    let rules: Vec<_> = rules.collect();
    let denial = |url: &str| {
        let accesses = address::accesses(url).ok()?;
        accesses.iter().find_map(|access| rules.iter().find_map(|rules| rules(access)))
    };
    if let Some(refusal) = denial(&request.url) {
        // Only the user can have opened a denied site, and it has to work for them.
        let is_users = tab.is_none_or(|tab| tab.guard.is_none());
        let mut initiators = tab.map(TabState::url).into_iter().chain([request.referrer.clone()]);
        if !(is_users && initiators.any(|url| denial(&url).is_some())) {
            return Verdict::Deny(refusal);
        }
    }
    // A page from a file can load any other file, so the rules for reading hold for each.
    if let Some(guard) = guard.as_ref().filter(|_| request.url.starts_with("file:")) {
        return Verdict::Ask(guard.clone());
    }
    for tab in possible_tabs() {
        if let Some(evaluated) =
            tab.evaluated.as_ref().filter(|it| it.origins.is_exceeded_by(request))
        {
            return Verdict::Ask(tab.guard.clone().unwrap_or_else(|| evaluated.guard.clone()));
        }
    }
    // The inner frames of a document that has gone are no longer known.
    if tab.is_some_and(|tab| tab.id.as_str() != request.frame) {
        return Verdict::Allow;
    }
    match state.unloaded_documents.iter().find(|unloaded| unloaded.may_have_sent(request)) {
        Some(unloaded) => Verdict::AskIfUnloaded(guard.or(unloaded.guard.upgrade())),
        None => Verdict::Allow,
    }
}
