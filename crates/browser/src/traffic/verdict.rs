//! What the rules say of a request that a page or a worker makes.

use std::sync::Arc;

use super::{NEWS, Outgoing, Sender};
use crate::address;
use crate::judge::Judge;
use crate::state::{Notice, State, TabState};

pub(super) enum Verdict {
    Allow,
    Deny(String),
    /// A script of the agent's may be sending it.
    Ask(Arc<Judge>),
    /// The same, unless it turns out to come from the document that replaced the script's.
    AskIfLeftover(Option<Arc<Judge>>),
}

impl Sender {
    pub(super) fn verdict(&self, request: &Outgoing) -> Verdict {
        self.browser
            .store
            .read(|state| verdict(state, self.tab.as_ref().and_then(|id| state.tab(id)), request))
    }

    /// It may ask the person. The error is the reason for a refusal.
    pub(super) async fn permit(&self, request: &Outgoing) -> Result<(), String> {
        let judge = match self.verdict(request) {
            Verdict::Allow => return Ok(()),
            Verdict::Deny(refusal) => return Err(refusal),
            Verdict::Ask(judge) => judge,
            Verdict::AskIfLeftover(_) if self.is_of_present_document(request).await => {
                return Ok(());
            }
            Verdict::AskIfLeftover(judge) => judge.ok_or("A script of the agent's sent it.")?,
        };
        self.browser.store.update(|state| state.judging += 1);
        let verdict = judge.permit(&request.url).await;
        self.browser.store.update(|state| state.judging -= 1);
        verdict.map_err(|refusal| refusal.to_string())
    }

    async fn is_of_present_document(&self, request: &Outgoing) -> bool {
        let has_sent = |tab: &TabState| {
            let mut sent = tab.network.requests().filter(|it| it.loader == tab.loader);
            sent.any(|it| Some(&it.key) == request.network_id.as_ref())
        };
        self.browser.store.within(NEWS, |state| state.tabs.iter().any(has_sent)).await
    }
}

/// Whether all of the senders may send it. The agent is told of a refusal.
pub(super) async fn permitted(senders: &[Sender], request: &Outgoing) -> bool {
    for sender in senders {
        if let Err(refusal) = sender.permit(request).await {
            let text =
                format!("A request to {} was blocked. {refusal}", address::origin(&request.url));
            sender.browser.store.update(|state| {
                // The agent may have no right to know what the person's tab does.
                let tab = sender.tab.as_ref().and_then(|id| state.tab(id));
                if tab.is_none_or(|tab| tab.judge.is_some()) {
                    state.notify(Notice::plain(text));
                }
            });
            return false;
        }
    }
    true
}

fn verdict(state: &State, tab: Option<&TabState>, request: &Outgoing) -> Verdict {
    let suspects = || state.tabs.iter().filter(|it| tab.is_none_or(|tab| tab.id == it.id));
    let judge = suspects().find_map(|tab| tab.judge.clone());
    let rules = judge.iter().map(|judge| judge.deny_rules()).chain(state.deny_rules.clone());
    let rules: Vec<_> = rules.collect();
    let denial = |url: &str| {
        let accesses = address::accesses(url).ok()?;
        accesses.iter().find_map(|access| rules.iter().find_map(|rules| rules(access)))
    };
    if let Some(refusal) = denial(&request.url) {
        // Only the person can have opened a denied site, and it has to work for them.
        let is_persons = tab.is_none_or(|tab| tab.judge.is_none());
        let mut senders = tab.map(TabState::url).into_iter().chain([request.referrer.as_str()]);
        if !(is_persons && senders.any(|url| denial(url).is_some())) {
            return Verdict::Deny(refusal);
        }
    }
    for tab in suspects() {
        if let Some(scripted) = tab.scripted.as_ref().filter(|it| it.reach.is_exceeded_by(request))
        {
            return Verdict::Ask(tab.judge.clone().unwrap_or_else(|| scripted.judge.clone()));
        }
    }
    // The inner frames of a document that has gone are no longer known.
    if tab.is_some_and(|tab| tab.id.as_str() != request.frame) {
        return Verdict::Allow;
    }
    match state.leftovers.iter().find(|leftover| leftover.may_have_sent(request)) {
        Some(leftover) => Verdict::AskIfLeftover(judge.or(leftover.judge.upgrade())),
        None => Verdict::Allow,
    }
}
