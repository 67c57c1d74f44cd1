//! Workers, which get Porthole's scripts just before their own first statement.
//!
//! A worker that waits for its debugger does not have its APIs yet, so it is paused once more.

use porthole_cdp::domains::inspector::EventTargetReloadedAfterCrash;
use porthole_cdp::domains::{debugger, network, runtime};
use porthole_cdp::{Event, Session};
use serde_json::json;

use super::auto_attach;
use crate::page::script;
use crate::state::{State, Worker, WorkerKind};
use crate::{BrowserContext, address};

pub(super) fn add(state: &mut State, worker: Worker) {
    set_up(state, &worker);
    state.workers.push(worker);
}

pub(super) fn on_event(context: &BrowserContext, event: &Event) {
    context.store.read(|state| {
        let Some(worker) = state.worker_with_session(&event.session) else { return };
        match event.method.as_str() {
            debugger::EventPaused::IDENTIFIER => inject(worker),
            // A shared worker or a service worker that starts again keeps its session.
            EventTargetReloadedAfterCrash::IDENTIFIER => {
                set_up(state, worker);
                worker.session.send(runtime::RunIfWaitingForDebuggerParams {});
            }
            _ => {}
        }
    });
}

fn set_up(state: &State, Worker { session, kind, .. }: &Worker) {
    // No body of a worker's request is ever read.
    session.send(network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        ..network::EnableParams::default()
    });
    session.send(network::SetCacheDisabledParams::new(true));
    if *kind != WorkerKind::Dedicated {
        state.condition_new_worker(session);
    }
    session.send(auto_attach(&["worker"]));
    session.send(runtime::AddBindingParams::new(script::CONNECTION_BINDING));
    pause_at_first_statement(session);
}

fn pause_at_first_statement(session: &Session) {
    session.send(debugger::EnableParams::default());
    let breakpoint = json!({ "eventName": "scriptFirstStatement" });
    session.send_raw("EventBreakpoints.setInstrumentationBreakpoint", breakpoint);
}

fn inject(Worker { session, kind, url, .. }: &Worker) {
    session.send_raw("EventBreakpoints.disable", json!({}));
    session.send(runtime::EvaluateParams::new(script::hold_connections()));
    if *kind == WorkerKind::Service && address::is_local(url) {
        session.send(runtime::EvaluateParams::new(script::revalidate_caches()));
    }
    // This also lets the worker go on.
    session.send(debugger::DisableParams {});
}
