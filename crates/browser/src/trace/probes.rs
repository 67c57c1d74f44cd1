//! The second replay: it stops at the plan's breakpoints, reads the variables, and goes on.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use porthole_cdp::domains::debugger::{
    BreakpointId, RemoveBreakpointParams, SetBreakpointByUrlParams,
};
use porthole_cdp::domains::runtime::{CallArgument, CallFunctionOnParams};
use porthole_cdp::{Evaluation, Session};
use porthole_pick::ScriptPosition;
use porthole_protocol::ProofStep;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::debugger::{CallFrame, Debugger, Handle, Pause, function_in};
use super::element::{Subject, watch_writes};
use super::plan::{Plan, Site};
use super::relevance::{Candidate, Relevance};
use super::shown::Shown;
use super::survey::{Code, Function, Script};
use crate::Result;
use crate::page::Page;

/// How many calls of one function are read.
pub(super) const MAX_RETURNS: u32 = 60;
/// How many runs of one line are read in a step.
const MAX_LINE_HITS: u32 = 300;
/// A page that stands still for longer would miss the step's time limit.
const MAX_PAUSED_IN_STEP: Duration = Duration::from_secs(4);
const MAX_NAMES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Origin,
    /// An index into the plan's candidates.
    Function(usize),
    Logpoint(usize),
}

#[derive(Clone)]
pub(super) struct Probe {
    target: Target,
    script: Arc<Script>,
    at: ScriptPosition,
    from_step: usize,
    /// It is the first to go when time runs short.
    is_minor: bool,
    paths: Vec<String>,
    /// The outer variables to read.
    names: Vec<String>,
}

/// The variables at one stop.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Reading {
    pub returned: Value,
    pub variables: Vec<(String, Value)>,
    #[serde(skip)]
    pub step: usize,
    /// The project's line at which the page really stopped.
    #[serde(skip)]
    pub line: Option<u32>,
}

#[derive(Default)]
pub(super) struct Readings {
    /// In the order of the stops.
    pub all: Vec<(Target, Reading)>,
    /// Some breakpoints were taken away for lack of time.
    pub is_partial: bool,
    /// The step at which the replay ended, and what the element showed then.
    pub end: Option<(usize, Option<Shown>)>,
}

#[derive(Default)]
pub(super) struct Probes {
    debugger: Option<Debugger>,
    /// The breakpoints that are set, by script and position.
    ids: HashMap<(String, ScriptPosition), String>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    /// The probes of each breakpoint.
    armed: HashMap<String, Vec<Probe>>,
    hits: HashMap<Target, u32>,
    step: usize,
    paused: Duration,
    readings: Readings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Breakpoint {
    breakpoint_id: String,
}

impl Probe {
    pub fn at_line(target: Target, site: &Site, at: ScriptPosition, code: &Code) -> Self {
        let around = code.functions.iter().filter(|it| it.holds(&site.script, at));
        let names = around.max_by_key(|it| it.start).map(names_in).unwrap_or_default();
        let (script, paths) = (site.script.clone(), site.paths.clone());
        Self { target, script, at, from_step: 0, is_minor: false, paths, names }
    }

    pub fn at_return(
        target: Target,
        function: &Function,
        at: ScriptPosition,
        candidate: &Candidate,
    ) -> Self {
        let (from_step, is_minor) =
            (candidate.from_step, candidate.relevance > Relevance::Named(1));
        let (script, names) = (function.script.clone(), names_in(function));
        Self { target, script, at, from_step, is_minor, paths: Vec::new(), names }
    }

    fn is_at_return(&self) -> bool {
        matches!(self.target, Target::Function(_))
    }
}

fn names_in(function: &Function) -> Vec<String> {
    function.names.iter().take(MAX_NAMES).cloned().collect()
}

impl Probes {
    pub async fn before_step(&mut self, page: &Page, plan: &Plan, number: usize) -> Result<()> {
        let session = page.session();
        let is_new = self.debugger.as_ref().is_none_or(|it| it.session != *session);
        if is_new {
            let (shared, paused) = (self.shared.clone(), session.clone());
            let on_pause = move |pause| read(paused.clone(), shared.clone(), pause);
            self.debugger = Some(Debugger::attach(session, on_pause).await?);
            watch_writes(session).await?;
            self.ids.clear();
            self.shared.lock().armed.clear();
        }
        {
            let shared = &mut *self.shared.lock();
            (shared.step, shared.paused) = (number, Duration::ZERO);
            shared.hits.retain(|target, _| matches!(target, Target::Function(_)));
        }
        for probe in &plan.probes {
            // A line that ran too often in one step is watched again in the next.
            let is_due = probe.from_step == number || is_new || !probe.is_at_return();
            if is_due && probe.from_step <= number {
                self.arm(session, probe).await?;
            }
        }
        Ok(())
    }

    pub async fn at_end(&mut self, page: &Page, number: usize, step: &ProofStep) -> Result<()> {
        self.debugger = None;
        let shown = Subject::find(page, step).await.map(|subject| subject.shown(step));
        self.shared.lock().readings.end = Some((number, shown));
        Ok(())
    }

    pub fn into_readings(self) -> Readings {
        std::mem::take(&mut self.shared.lock().readings)
    }

    async fn arm(&mut self, session: &Session, probe: &Probe) -> Result<()> {
        let key = (probe.script.hash.clone(), probe.at);
        let known = self.ids.get(&key).filter(|id| self.shared.lock().armed.contains_key(*id));
        let id = match known {
            Some(id) => id.clone(),
            None => {
                let command = SetBreakpointByUrlParams {
                    script_hash: Some(key.0.clone()),
                    column_number: Some(probe.at.column.into()),
                    ..SetBreakpointByUrlParams::new(probe.at.line)
                };
                session.call::<Breakpoint>(command).await?.breakpoint_id
            }
        };
        self.ids.insert(key, id.clone());
        let mut shared = self.shared.lock();
        let probes = shared.armed.entry(id).or_default();
        if probes.iter().all(|it| it.target != probe.target) {
            probes.push(probe.clone());
        }
        Ok(())
    }
}

async fn read(session: Session, shared: Arc<Mutex<Shared>>, pause: Pause) {
    let began = Instant::now();
    let Some(frame) = pause.call_frames.first() else { return };
    let mut probes: Vec<Probe> = Vec::new();
    for id in &pause.hit_breakpoints {
        probes.extend(shared.lock().armed.get(id).into_iter().flatten().cloned());
    }
    probes.dedup_by_key(|probe| probe.target);
    for probe in probes {
        let reading = read_variables(&session, frame, &probe).await;
        let line = probe.script.map.line_at(frame.location.position()).map(|line| line.number);
        let shared = &mut *shared.lock();
        *shared.hits.entry(probe.target).or_default() += 1;
        let step = shared.step;
        shared.readings.all.extend(reading.map(|it| (probe.target, Reading { step, line, ..it })));
    }
    let mut shared = shared.lock();
    shared.paused += began.elapsed();
    shared.remove_spent(&session);
}

impl Shared {
    fn remove_spent(&mut self, session: &Session) {
        let Self { armed, hits, paused, readings, .. } = self;
        armed.retain(|id, probes| {
            probes.retain(|probe| {
                let most = if probe.is_at_return() { MAX_RETURNS } else { MAX_LINE_HITS };
                let time = MAX_PAUSED_IN_STEP / if probe.is_minor { 2 } else { 1 };
                let is_spent = hits.get(&probe.target).is_some_and(|hits| *hits >= most);
                readings.is_partial |= *paused > time || is_spent && !probe.is_at_return();
                !is_spent && *paused <= time
            });
            if probes.is_empty() {
                session.send(RemoveBreakpointParams::new(BreakpointId::new(id)));
            }
            !probes.is_empty()
        });
    }
}

async fn read_variables(session: &Session, frame: &CallFrame, probe: &Probe) -> Option<Reading> {
    let scopes: Vec<_> = frame.scope_chain.iter().filter(|it| it.r#type != "global").collect();
    let own = scopes.iter().position(|scope| scope.r#type == "local").map_or(0, |at| at + 1);
    let wanted = json!({ "paths": probe.paths, "names": probe.names, "own": own });
    let wanted = Handle { value: Some(wanted), ..Handle::default() };
    let handles = [&wanted, &frame.return_value, &frame.this];
    let handles = handles.into_iter().chain(scopes.iter().map(|scope| &scope.object));
    let command = CallFunctionOnParams {
        object_id: frame.scope_chain.last()?.object.object_id.clone(),
        arguments: Some(handles.map(CallArgument::from).collect()),
        return_by_value: Some(true),
        silent: Some(true),
        ..CallFunctionOnParams::new(function_in(include_str!("variables.js")))
    };
    session.call::<Evaluation>(command).await.ok()?.into_result().ok()?.into_value().ok()
}
