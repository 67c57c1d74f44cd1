//! macOS ends a program that reads the keyboard layout off its main thread, and delivers a global
//! shortcut only to that thread's event loop. Other systems take input from any thread.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use parking_lot::Mutex;

use crate::{DesktopError, Result};

/// The event loop stops before the engine does, when the window closes.
const TIMEOUT: Duration = Duration::from_secs(5);

type Job = Box<dyn FnOnce() + Send>;
type Dispatcher = dyn Fn(Job) + Send + Sync;

static MAIN_THREAD: OnceLock<Box<Dispatcher>> = OnceLock::new();

/// `dispatch` queues a job on the main thread's event loop.
pub fn set_main_thread(dispatch: impl Fn(Job) + Send + Sync + 'static) {
    MAIN_THREAD.get_or_init(|| Box::new(dispatch));
}

/// Runs `work` on the thread that this system wants, and waits for it.
pub fn run<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    if !cfg!(target_os = "macos") {
        return work();
    }
    run_through(MAIN_THREAD.get().ok_or(DesktopError::NeedsWindow)?.as_ref(), TIMEOUT, work)
}

fn run_through<T: Send + 'static>(
    dispatch: &Dispatcher,
    timeout: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (done, outcome) = mpsc::channel();
    let pending = Arc::new(Mutex::new(Some(work)));
    let queued = Arc::clone(&pending);
    dispatch(Box::new(move || {
        if let Some(work) = queued.lock().take() {
            _ = done.send(work());
        }
    }));
    outcome.recv_timeout(timeout).unwrap_or_else(|_| {
        // A click must not arrive after the agent has given the mouse back.
        pending.lock().take();
        Err(DesktopError::Input("the window does not respond".to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn work_runs_on_the_event_loop_and_never_after_its_timeout() {
        let (jobs, queue) = mpsc::channel::<Job>();
        let dispatch = move |job| jobs.send(job).unwrap();

        let (ran, late) = mpsc::channel();
        let outcome = run_through(&dispatch, Duration::ZERO, move || Ok(ran.send(()).is_ok()));
        assert!(matches!(outcome, Err(DesktopError::Input(_))));

        let event_loop = thread::spawn(move || queue.into_iter().for_each(|job| job()));
        let ran_on = run_through(&dispatch, Duration::MAX, || Ok(thread::current().id()));
        assert_eq!(ran_on.unwrap(), event_loop.thread().id());
        assert!(late.try_recv().is_err());
    }
}
