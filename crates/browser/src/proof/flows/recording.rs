//! Keeps the flows of a context as its tabs are used.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_cdp::domains::storage::GetCookiesParams;
use porthole_cdp::domains::{network, page};
use porthole_cdp::{Event, Session};
use porthole_protocol::{Millis, ProofAction, TabId};
use serde::Deserialize;
use serde_json::Value;

use super::seal::may_write;
use super::tape::{Body, Exchange, Tape, address_on};
use super::{Flow, Seal, now};
use crate::page::Page;
use crate::proof::ReportedStep;
use crate::proof::recording::Recorded;
use crate::{Browser, BrowserContext, address};

const MAX_FLOWS: usize = 40;
const MAX_STEPS: usize = 40;
const MAX_EXCHANGES: usize = 4000;
const MAX_FLOW_BYTES: usize = 48 << 20;
const MAX_BYTES: usize = 96 << 20;
/// The body is kept as it was decoded, and a replay has its own cookies.
const DROPPED_HEADERS: [&str; 4] =
    ["content-encoding", "content-length", "transfer-encoding", "set-cookie"];

static LAST_ID: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
pub(crate) struct Flows {
    /// The shared context's holds for all.
    is_on: bool,
    /// The oldest is first.
    kept: Vec<Kept>,
    /// By Chromium's id.
    pending: HashMap<String, Pending>,
    /// By address and ETag, so that a reload does not copy every module again.
    bodies: HashMap<(String, String), Weak<OnceLock<Vec<u8>>>>,
    last_write: Millis,
    /// Set in the context of a flow's replay.
    pub seal: Option<Arc<Seal>>,
}

struct Kept {
    flow: Flow,
    tab: TabId,
    /// Chromium's id for the load of the document. None once the flow takes no more.
    loader: Option<String>,
    /// It merges keystrokes and double clicks as a proof's recording does.
    recorded: Recorded,
    bytes: usize,
}

struct Pending {
    at: Millis,
    request: RequestData,
    /// Set by the response, until it has ended.
    body: Option<Body>,
}

/// The three events of a request. Each has only some of these fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    r#type: String,
    request: RequestData,
    response: Option<ResponseData>,
    redirect_response: Option<ResponseData>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestData {
    url: String,
    url_fragment: String,
    method: String,
    post_data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseData {
    status: f64,
    mime_type: String,
    headers: HashMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseBody {
    body: String,
    base64_encoded: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cookies {
    cookies: Vec<Value>,
}

impl Browser {
    /// From now on, the local pages that are opened are kept as flows.
    pub fn keep_flows(&self) {
        self.shared_context().store.flows.lock().is_on = true;
    }
}

impl BrowserContext {
    /// The oldest is first.
    pub fn kept_flows(&self) -> Vec<Flow> {
        self.store.flows.lock().kept.iter().map(|kept| kept.flow.clone()).collect()
    }

    /// When one of its pages last sent a local server something that may change data.
    pub fn last_write(&self) -> Millis {
        self.store.flows.lock().last_write
    }

    /// A replay's context keeps what it is served as one flow, redirects and errors too.
    pub(super) fn seal_with(&self, seal: Arc<Seal>, flow: &Flow, url: &str, tab: &TabId) {
        let flow = Flow { url: url.to_owned(), tape: Tape::default(), ..flow.clone() };
        let mut flows = self.store.flows.lock();
        flows.kept = vec![Kept::new(flow, tab, None)];
        flows.seal = Some(seal);
    }
}

impl Page {
    /// A flow ends before an upload, whose files are not kept.
    pub(in crate::proof) fn note_flow_step(&self, reported: &ReportedStep) {
        let Ok(loader) = self.read(|tab| tab.loader.clone()) else { return };
        let mut flows = self.store().flows.lock();
        let Some(kept) = flows.loaded_by(&loader) else { return };
        let Kept { flow, recorded, .. } = kept;
        recorded.add_reported(reported);
        let is_taken = |index: usize| recorded.entries[index].step.action != ProofAction::Upload;
        let count =
            (0..recorded.entries.len().min(MAX_STEPS)).take_while(|it| is_taken(*it)).count();
        let steps = recorded.entries[..count].iter().enumerate().map(|(index, entry)| {
            let same = flow.steps.get(index).filter(|(_, step)| *step == entry.step);
            same.cloned().unwrap_or_else(|| (now(), entry.step.clone()))
        });
        flow.steps = steps.collect();
        if count < recorded.entries.len() {
            kept.loader = None;
        }
    }
}

/// Takes what a flow needs from one of a tab's events.
pub(crate) fn observe(context: &BrowserContext, page: &Page, event: &Event) {
    let is_meant = [
        network::EventRequestWillBeSent::IDENTIFIER,
        network::EventResponseReceived::IDENTIFIER,
        network::EventLoadingFinished::IDENTIFIER,
        network::EventLoadingFailed::IDENTIFIER,
        page::EventDomContentEventFired::IDENTIFIER,
    ];
    if !is_meant.contains(&event.method.as_str()) || !is_recording(context) {
        return;
    }
    let Ok(data) = event.params::<NetworkEvent>() else { return };
    match event.method.as_str() {
        network::EventRequestWillBeSent::IDENTIFIER => sent(context, page, data),
        network::EventResponseReceived::IDENTIFIER => answered(context, page, &data),
        network::EventLoadingFinished::IDENTIFIER => finished(context, &event.session, data),
        network::EventLoadingFailed::IDENTIFIER => {
            context.store.flows.lock().pending.remove(&data.request_id);
        }
        _ => note_storage(context, page),
    }
}

fn is_recording(context: &BrowserContext) -> bool {
    let is_sealed = context.store.flows.lock().seal.is_some();
    let is_on = context.browser.shared_context().store.flows.lock().is_on;
    is_sealed || is_on && !context.store.read(|state| state.proofs.is_replay)
}

fn sent(context: &BrowserContext, page: &Page, event: NetworkEvent) {
    let mut flows = context.store.flows.lock();
    if let Some(redirect) = &event.redirect_response {
        flows.add(&event, redirect);
    }
    let NetworkEvent { request, r#type, .. } = event;
    let is_call = matches!(r#type.as_str(), "Document" | "XHR" | "Fetch");
    let writes = || request.method != "GET" || may_write(&request.url);
    if is_call && address::is_local(&request.url) && writes() {
        flows.last_write = now();
    }
    let is_kept = is_call || matches!(r#type.as_str(), "Script" | "Stylesheet");
    if is_kept && request.url.starts_with("http") && event.frame_id == page.id().as_str() {
        // A request that never ends is not reported when its page goes.
        if flows.pending.len() == MAX_EXCHANGES {
            flows.pending.clear();
        }
        flows.pending.insert(event.request_id, Pending { at: now(), request, body: None });
    }
}

fn answered(context: &BrowserContext, page: &Page, event: &NetworkEvent) {
    let viewport = context.store.read(|state| state.viewport.into());
    let mut flows = context.store.flows.lock();
    let (Some(response), Some(pending)) = (&event.response, flows.pending.get(&event.request_id))
    else {
        return;
    };
    let RequestData { url, url_fragment, method, .. } = pending.request.clone();
    if let Some(seal) = flows.seal.as_ref().filter(|_| event.r#type == "Document") {
        seal.is_open.store(true, Ordering::Relaxed);
    } else if event.r#type == "Document" {
        let is_page = response.status == 200.0 && response.mime_type.contains("html");
        if !is_page || method != "GET" || !address::is_local(&url) || may_write(&url) {
            flows.pending.remove(&event.request_id);
            return;
        }
        let flow = Flow {
            id: LAST_ID.fetch_add(1, Ordering::Relaxed),
            url: url + &url_fragment,
            began: now(),
            files: None,
            steps: Vec::new(),
            selectors: HashMap::new(),
            viewport,
            cookies: Vec::new(),
            storage: Arc::default(),
            tape: Tape::default(),
        };
        tokio::spawn(note_start(context.clone(), flow.id));
        flows.begin(Kept::new(flow, page.id(), Some(event.loader_id.clone())));
    }
    flows.add(event, response);
}

fn finished(context: &BrowserContext, session: &Session, event: NetworkEvent) {
    let pending = context.store.flows.lock().pending.remove(&event.request_id);
    let Some(body) = pending.and_then(|it| it.body).filter(|body| body.get().is_none()) else {
        return;
    };
    let (context, session) = (context.clone(), session.clone());
    tokio::spawn(async move {
        let command = network::GetResponseBodyParams::new(event.request_id);
        let Ok(reply) = session.call::<ResponseBody>(command).await else { return };
        let bytes = match reply.base64_encoded {
            true => BASE64_STANDARD.decode(reply.body).unwrap_or_default(),
            false => reply.body.into_bytes(),
        };
        context.store.flows.lock().fill(&body, bytes);
    });
}

async fn note_start(context: BrowserContext, id: u64) {
    let (running, project) = context.store.read(|state| {
        (state.running.clone(), state.project.as_ref().and_then(|project| project.upgrade()))
    });
    if let Some(running) = running {
        let command = GetCookiesParams { browser_context_id: running.context };
        let Cookies { mut cookies } = running.root.call(command).await.unwrap_or_default();
        let is_local =
            |domain: &str| porthole_protocol::is_loopback_host(domain.trim_start_matches('.'));
        cookies.retain(|cookie| cookie["domain"].as_str().is_some_and(is_local));
        context.store.flows.lock().change(id, |flow| flow.cookies = cookies);
    }
    if let Some(project) = project
        && let Some(fingerprint) = project.fingerprint().await
    {
        let files = Some((project.root().to_owned(), fingerprint));
        context.store.flows.lock().change(id, |flow| flow.files = files);
    }
}

fn note_storage(context: &BrowserContext, page: &Page) {
    let Ok(loader) = page.read(|tab| tab.loader.clone()) else { return };
    let Some(id) = context.store.flows.lock().loaded_by(&loader).map(|it| it.flow.id) else {
        return;
    };
    let (context, page) = (context.clone(), page.clone());
    tokio::spawn(async move {
        if let Ok(storage) = page.main().evaluate("porthole.storageNow()").await {
            context.store.flows.lock().change(id, |flow| flow.storage = Arc::new(storage));
        }
    });
}

impl Kept {
    fn new(flow: Flow, tab: &TabId, loader: Option<String>) -> Self {
        Self { flow, tab: tab.clone(), loader, recorded: Recorded::default(), bytes: 0 }
    }
}

impl Flows {
    fn loaded_by(&mut self, loader: &str) -> Option<&mut Kept> {
        self.kept.iter_mut().rfind(|kept| kept.loader.as_deref() == Some(loader))
    }

    fn change(&mut self, id: u64, change: impl FnOnce(&mut Flow)) {
        if let Some(kept) = self.kept.iter_mut().find(|kept| kept.flow.id == id) {
            change(&mut kept.flow);
        }
    }

    /// A reload adds little, so a flow that a longer or an older one covers makes room first.
    fn begin(&mut self, new: Kept) {
        for kept in self.kept.iter_mut().filter(|kept| kept.tab == new.tab) {
            kept.loader = None;
        }
        while self.kept.len() >= MAX_FLOWS || self.bytes() > MAX_BYTES {
            let is_covered = |index: &usize| {
                let flow = &self.kept[*index].flow;
                self.kept.iter().any(|it| it.flow.id != flow.id && flow.is_part_of(&it.flow))
            };
            let spare = (0..self.kept.len()).rev().find(is_covered);
            self.kept.remove(spare.unwrap_or(0));
        }
        self.bodies.retain(|_, body| body.strong_count() > 0);
        self.kept.push(new);
    }

    fn bytes(&self) -> usize {
        let mut seen = HashSet::new();
        let exchanges = self.kept.iter().flat_map(|kept| &kept.flow.tape.exchanges);
        let distinct = exchanges.filter(|it| seen.insert(Arc::as_ptr(&it.body)));
        distinct.map(|it| it.sent.len() + it.body.get().map_or(0, Vec::len)).sum()
    }

    fn add(&mut self, event: &NetworkEvent, response: &ResponseData) {
        let Some(pending) = self.pending.get_mut(&event.request_id) else { return };
        let is_its = |kept: &&mut Kept| {
            self.seal.is_some() || kept.loader.as_deref() == Some(&event.loader_id)
        };
        let Some(kept) = self.kept.iter_mut().rfind(is_its) else { return };
        let RequestData { url, method, post_data, .. } = &pending.request;
        let headers = response.headers.iter().map(|(name, it)| (name.to_lowercase(), it.clone()));
        let mut exchange = Exchange {
            at: self.seal.as_ref().map_or(pending.at, |seal| seal.recorded_time()),
            method: method.clone(),
            address: address_on(&address::origin(&kept.flow.url), url),
            sent: post_data.clone(),
            is_code: matches!(event.r#type.as_str(), "Document" | "Script" | "Stylesheet"),
            status: response.status as u16,
            headers: headers.filter(|(name, _)| !DROPPED_HEADERS.contains(&&**name)).collect(),
            body: Body::default(),
        };
        let has_content = exchange.status == 200;
        exchange.is_code |=
            has_content && method == "GET" && exchange.is_markup() && !may_write(url);
        // A server may give one ETag to a file and to the module that it makes of it.
        if let Some(tag) = exchange.header("etag").filter(|_| has_content && exchange.is_code) {
            let key = (url.clone(), format!("{tag} {}", response.mime_type));
            match self.bodies.get(&key).and_then(Weak::upgrade) {
                Some(body) if body.get().is_some() => exchange.body = body,
                _ => drop(self.bodies.insert(key, Arc::downgrade(&exchange.body))),
            }
        }
        pending.body = Some(Arc::clone(&exchange.body));
        kept.bytes += exchange.sent.len();
        if kept.flow.tape.exchanges.len() < MAX_EXCHANGES && kept.bytes < MAX_FLOW_BYTES {
            kept.flow.tape.exchanges.push(Arc::new(exchange));
        } else {
            kept.loader = None;
        }
    }

    fn fill(&mut self, body: &Body, bytes: Vec<u8>) {
        let holds_it = |kept: &&mut Kept| {
            kept.flow.tape.exchanges.iter().rev().any(|it| Arc::ptr_eq(&it.body, body))
        };
        if let Some(kept) = self.kept.iter_mut().rfind(holds_it)
            && kept.bytes < MAX_FLOW_BYTES
        {
            kept.bytes += bytes.len();
            body.get_or_init(|| bytes);
        }
    }
}
