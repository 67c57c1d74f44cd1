//! Finds out where the value at a proof's last step came from, in two replays.
//!
//! The first, the `survey`, only counts which functions run in which step, and notes who wrote to
//! the element. A `plan` of breakpoints follows from that. The second replay stops at them and
//! reads the variables, and `report` ranks what was seen. No source is edited.

mod debugger;
mod element;
mod plan;
mod probes;
mod relevance;
mod report;
mod responses;
mod shown;
mod survey;

use std::sync::Arc;

use porthole_protocol::{ProofRun, ProofStep, SourcePlace, Trace};
use porthole_tool::ProjectFiles;
use tokio::sync::Mutex;

use self::plan::Plan;
use self::probes::Probes;
use self::survey::Survey;
use crate::state::SecretFilter;
use crate::{Browser, BrowserContext, Result};

/// Watches the replays that it is given to.
pub struct Tracer {
    project: ProjectFiles,
    logpoints: Vec<SourcePlace>,
    secrets: Arc<SecretFilter>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    survey: Survey,
    /// Set when the first replay has ended.
    plan: Option<Plan>,
    probes: Probes,
    notes: Vec<String>,
}

impl Browser {
    pub fn tracer(&self, project: ProjectFiles, logpoints: Vec<SourcePlace>) -> Arc<Tracer> {
        let secrets = self.secrets.clone();
        Arc::new(Tracer { project, logpoints, secrets, state: Mutex::default() })
    }
}

impl Tracer {
    /// Whether the first replay found code whose values a second can read.
    pub async fn needs_second_replay(&self) -> bool {
        self.state.lock().await.plan.as_ref().is_some_and(|plan| !plan.probes.is_empty())
    }

    /// `run` is the first replay.
    pub async fn finish(&self, run: ProofRun) -> Result<Trace> {
        let State { plan, probes, mut notes, .. } = std::mem::take(&mut *self.state.lock().await);
        let mut trace = match plan {
            Some(plan) => report::report(plan, probes.into_readings(), &self.secrets)?,
            None => Trace::default(),
        };
        trace.notes.append(&mut notes);
        Ok(self.secrets.hide_in(Trace { run, ..trace })?)
    }

    pub(crate) async fn before_step(
        &self,
        context: &BrowserContext,
        number: usize,
        step: &ProofStep,
    ) {
        let state = &mut *self.state.lock().await;
        let preparing = async {
            // The debugger has to be there before the first script.
            if context.active_page().is_err() {
                context.open_tab(None, None).await?;
            }
            let page = context.active_page()?;
            match &state.plan {
                None => state.survey.before_step(&page, number, step).await,
                Some(plan) => state.probes.before_step(&page, plan, number).await,
            }
        };
        if let Err(error) = Box::pin(preparing).await {
            state.notes.push(format!("Step {number} could not be watched. {error}"));
        }
    }

    /// `step` is the one at which the replay has ended.
    pub(crate) async fn at_end(&self, context: &BrowserContext, number: usize, step: &ProofStep) {
        let state = &mut *self.state.lock().await;
        let ending = async {
            let page = context.active_page()?;
            if state.plan.is_some() {
                return state.probes.at_end(&page, number, step).await;
            }
            let survey = std::mem::take(&mut state.survey);
            state.plan = Some(Plan::make(self, context, &page, survey, number, step).await?);
            Ok(())
        };
        if let Err(error) = Box::pin(ending).await {
            state.notes.push(format!("The page could not be inspected. {error}"));
        }
    }
}
