//! Calls that run while the model goes on. They belong to the turn, which waits for them.

use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Event, Failure};
use porthole_session::Session;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Clone, Default)]
pub struct Background {
    tasks: TaskTracker,
    reports: Arc<Reports>,
}

#[derive(Default)]
struct Reports {
    state: Mutex<State>,
    arrived: Notify,
}

#[derive(Default)]
struct State {
    running: usize,
    undelivered: Vec<String>,
}

impl Background {
    /// `work` gives what the model is to be told.
    pub fn spawn(&self, work: impl Future<Output = String> + Send + 'static) {
        let reports = Arc::clone(&self.reports);
        reports.state.lock().running += 1;
        self.tasks.spawn(async move {
            let report = work.await;
            let mut state = reports.state.lock();
            state.running -= 1;
            state.undelivered.push(report);
            reports.arrived.notify_one();
        });
    }

    /// Spawns work that reports nothing, and that the turn must still outlive.
    pub fn track<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.tasks.spawn(work)
    }

    /// Nothing runs, and all is reported.
    pub fn is_idle(&self) -> bool {
        let state = self.reports.state.lock();
        state.running == 0 && state.undelivered.is_empty()
    }

    /// Waits for the tasks, which the caller has cancelled.
    pub async fn end(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub async fn deliver_reports(&self, session: &Session) -> Result<(), Failure> {
        let undelivered = std::mem::take(&mut self.reports.state.lock().undelivered);
        for text in undelivered {
            session.record(Event::Reported { text }).await?;
        }
        Ok(())
    }

    /// Waits for a report, a prompt or a stop. Gives false at once when nothing is left to report.
    pub async fn wait(&self, session: &Session, cancel: &CancellationToken) -> bool {
        let Reports { state, arrived } = self.reports.as_ref();
        loop {
            let (running, has_report) = {
                let state = state.lock();
                (state.running, !state.undelivered.is_empty())
            };
            let has_prompt = !session.conversation().queued.is_empty();
            if has_report || running == 0 || has_prompt {
                return has_report || running > 0;
            }
            tokio::select! {
                () = arrived.notified() => {}
                () = session.steered() => {}
                () = cancel.cancelled() => return true,
            }
        }
    }
}
