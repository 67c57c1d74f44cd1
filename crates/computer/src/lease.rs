//! An agent's lease on the mouse, from an action until it waits, ends or moves on to other work. A
//! dedicated thread performs the actions, and watches for the user between them.

use std::fs::File;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use porthole_protocol::{DesktopHold, SessionId};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::frame::Point;
use crate::input::{Gesture, InputDevice, TICK};
use crate::{Desktop, DesktopError, Result, catch_blocking};

/// After this long without an action, the lease ends.
const LEASE_TIMEOUT: Duration = Duration::from_secs(15);
/// Time for a program to draw what an action did, and for a click on Porthole to arrive and be
/// refused.
const SETTLE_TIME: Duration = Duration::from_millis(600);

/// The turn that uses the desktop.
pub trait Driver: Send + Sync {
    fn session(&self) -> &SessionId;

    fn stop_key(&self) -> &str;

    /// False while the turn waits for the user, and once it is over.
    fn is_working(&self) -> bool;

    fn stop(&self);
}

pub(crate) struct Lease {
    session: SessionId,
    requests: mpsc::Sender<ActionRequest>,
    thread: JoinHandle<()>,
}

struct ActionRequest {
    at: Option<Point>,
    gesture: Gesture,
    cancel: CancellationToken,
    done: oneshot::Sender<Result<()>>,
}

impl Desktop {
    pub(crate) async fn perform(
        &self,
        driver: &Arc<dyn Driver>,
        at: Option<Point>,
        gesture: &Gesture,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let mut current = self.lease.lock().await;
        let request = || {
            let (done, outcome) = oneshot::channel();
            (ActionRequest { at, gesture: gesture.clone(), cancel: cancel.clone(), done }, outcome)
        };
        if let Some(lease) = current.as_ref().filter(|lease| !lease.thread.is_finished()) {
            if lease.session != *driver.session() {
                return Err(DesktopError::Taken);
            }
            let (request, outcome) = request();
            // A lease that expires at this moment drops the request unperformed.
            _ = lease.requests.send(request);
            if let Ok(outcome) = outcome.await {
                return outcome;
            }
        }
        if let Some(lapsed) = current.take() {
            catch_blocking(move || Ok(lapsed.thread.join().is_ok())).await?;
        }
        let (first, outcome) = request();
        *current = Some(self.begin_lease(Arc::clone(driver), first));
        outcome.await.map_err(|error| DesktopError::Input(error.to_string()))?
    }

    fn begin_lease(&self, driver: Arc<dyn Driver>, first: ActionRequest) -> Lease {
        let (requests, received) = mpsc::channel();
        let (desktop, session) = (self.clone(), driver.session().clone());
        let thread = std::thread::spawn(move || {
            let (mut input, _lock) = match desktop.open_input(driver.as_ref(), &first.cancel) {
                Ok(taken) => taken,
                Err(error) => return drop(first.done.send(Err(error))),
            };
            let session = driver.session().clone();
            let how_to_stop = input.how_to_stop();
            desktop.holder.send_replace(Some(DesktopHold { session, how_to_stop }));
            let last_action = serve(&mut input, driver.as_ref(), first, &received);
            drop(input);
            std::thread::sleep(SETTLE_TIME.saturating_sub(last_action.elapsed()));
            desktop.holder.send_replace(None);
        });
        Lease { session, requests, thread }
    }

    fn open_input(
        &self,
        driver: &dyn Driver,
        cancel: &CancellationToken,
    ) -> Result<(InputDevice, File)> {
        if self.is_driven() {
            return Err(DesktopError::Taken);
        }
        let input = InputDevice::take(driver.stop_key(), cancel)?;
        let locked = File::create(self.lock_file.as_ref()).and_then(|it| it.lock().map(|()| it));
        Ok((input, locked.map_err(|error| DesktopError::Input(error.to_string()))?))
    }
}

/// Returns when the lease is over, with the time of its last movement.
fn serve(
    input: &mut InputDevice,
    driver: &dyn Driver,
    first: ActionRequest,
    requests: &mpsc::Receiver<ActionRequest>,
) -> Instant {
    let stop_if_taken_back = |outcome: &Result<()>| {
        if matches!(outcome, Err(DesktopError::TakenBack)) {
            driver.stop();
        }
        outcome.is_err()
    };
    let mut last_action = Instant::now();
    let mut next = Ok(first);
    loop {
        let is_over = match next {
            Ok(ActionRequest { at, gesture, cancel, done }) => {
                let outcome = input.perform(at, &gesture, &cancel);
                last_action = Instant::now();
                let outcome = outcome.and_then(|()| settle(input));
                let failed = stop_if_taken_back(&outcome);
                _ = done.send(outcome);
                failed
            }
            Err(RecvTimeoutError::Timeout) => {
                let has_lapsed = !driver.is_working() || last_action.elapsed() > LEASE_TIMEOUT;
                has_lapsed || stop_if_taken_back(&input.check())
            }
            Err(RecvTimeoutError::Disconnected) => true,
        };
        if is_over {
            return last_action;
        }
        next = requests.recv_timeout(TICK);
    }
}

fn settle(input: &mut InputDevice) -> Result<()> {
    let began = Instant::now();
    while began.elapsed() < SETTLE_TIME {
        std::thread::sleep(TICK);
        input.check()?;
    }
    Ok(())
}
