//! Follows a sandboxed command's system calls on Linux.
//!
//! A process tree can have only one seccomp listener, so one filter serves two jobs: socket calls go
//! to the private network, and calls that change files go to the command's [`Tracker`].

mod files;
mod filter;
mod seccomp;

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;

pub(super) use self::filter::Filter;
pub(super) use self::seccomp::{HeldCall, Reply, SocketCall, check_access_to};
use self::seccomp::{Listener, Next};
use super::checkpoints::Tracker;

/// Dropping it ends the thread that receives the calls.
pub(super) struct Receiving {
    _stop: PipeWriter,
}

/// Answers file calls on a thread of its own, since a build makes many and waits for each. Gives
/// the socket calls, which the caller has to answer.
pub(super) fn receive(
    listener: OwnedFd,
    tracker: Option<Arc<Mutex<Tracker>>>,
) -> io::Result<(Receiving, mpsc::UnboundedReceiver<(SocketCall, HeldCall)>)> {
    let (stopped, stop) = io::pipe()?;
    let (sockets, socket_calls) = mpsc::unbounded_channel();
    let listener = Listener::new(listener);
    let thread = std::thread::Builder::new().name("syscalls".to_owned());
    thread.spawn(move || dispatch(&listener, &stopped, tracker.as_deref(), &sockets))?;
    Ok((Receiving { _stop: stop }, socket_calls))
}

fn dispatch(
    listener: &Arc<Listener>,
    stopped: &PipeReader,
    tracker: Option<&Mutex<Tracker>>,
    sockets: &mpsc::UnboundedSender<(SocketCall, HeldCall)>,
) {
    loop {
        let timeout = tracker.and_then(|tracker| tracker.lock().tick());
        let call = match listener.next(stopped, timeout) {
            Next::Call(call) => call,
            Next::Nothing => continue,
            Next::Ended => break,
        };
        if let Some(socket_call) = call.socket_call() {
            // The send fails only where the command has ended.
            let _ = sockets.send((socket_call, call));
            continue;
        }
        if let Some(tracker) = tracker {
            match files::write_of(&call) {
                Ok(Some(write)) => tracker.lock().before_write(&write, call.thread()),
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    tracker.lock().note_unreadable_call();
                }
                // The kernel refuses a call with a bad pointer or a missing folder too.
                Ok(None) | Err(_) => {}
            }
        }
        call.answer(Reply::Proceed);
    }
    if let Some(tracker) = tracker {
        tracker.lock().finish();
    }
}
