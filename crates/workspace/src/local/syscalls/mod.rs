//! Follows a sandboxed command's system calls on Linux.
//!
//! A process tree can have only one seccomp listener, so one filter serves two jobs: socket calls go
//! to the private network, and calls on files go to [`FileCalls`].

mod file_calls;
mod files;
mod filter;
mod seccomp;

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::sync::Arc;

use tokio::sync::mpsc;

pub(super) use self::file_calls::FileCalls;
pub(super) use self::filter::{Filter, HeldFiles};
pub(super) use self::seccomp::{HeldCall, Reply, SocketCall, check_access_to};
use self::seccomp::{Listener, Next};

/// Dropping it ends the thread that receives the calls.
pub(super) struct Receiving {
    _stop: PipeWriter,
}

/// Answers file calls on a thread of its own, since a build makes many and waits for each. Gives
/// the socket calls, which the caller has to answer.
pub(super) fn receive(
    listener: OwnedFd,
    files: FileCalls,
) -> io::Result<(Receiving, mpsc::UnboundedReceiver<(SocketCall, HeldCall)>)> {
    let (stopped, stop) = io::pipe()?;
    let (sockets, socket_calls) = mpsc::unbounded_channel();
    let listener = Listener::new(listener);
    let thread = std::thread::Builder::new().name("syscalls".to_owned());
    thread.spawn(move || dispatch(&listener, &stopped, files, &sockets))?;
    Ok((Receiving { _stop: stop }, socket_calls))
}

fn dispatch(
    listener: &Arc<Listener>,
    stopped: &PipeReader,
    mut files: FileCalls,
    sockets: &mpsc::UnboundedSender<(SocketCall, HeldCall)>,
) {
    loop {
        let call = match listener.next(stopped, files.tick()) {
            Next::Call(call) => call,
            Next::Nothing => continue,
            Next::Ended => break,
        };
        if let Some(socket_call) = call.socket_call() {
            // The send fails only where the command has ended.
            let _ = sockets.send((socket_call, call));
            continue;
        }
        let reply = files.reply_to(&call);
        call.answer(reply);
    }
    files.finish();
}
