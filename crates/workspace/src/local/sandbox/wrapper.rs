//! Starts a program inside a sandbox, or outside of any.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::{LazyLock, mpsc};

use tokio::process::{Child, Command};
use tokio::runtime::Handle;

use super::seatbelt;

pub(in crate::local) enum Wrapper {
    None,
    Bubblewrap { program: PathBuf, arguments: Vec<OsString> },
    Seatbelt { profile: String },
}

impl Wrapper {
    pub(in crate::local) fn around(&self, [inner, words @ ..]: &[&str; 3]) -> Command {
        let mut command = match self {
            Self::None => Command::new(inner),
            Self::Bubblewrap { program, arguments } => {
                let mut command = Command::new(program);
                command.args(arguments).args(["--", inner]);
                command
            }
            Self::Seatbelt { profile } => {
                let mut command = Command::new(seatbelt::PROGRAM);
                command.args(["-p", profile, inner]);
                command
            }
        };
        command.args(words);
        command
    }

    /// The child leads a process group, which a Ctrl-C at Porthole's terminal does not reach.
    pub(in crate::local) fn spawn(&self, mut command: Command) -> io::Result<Child> {
        if let Self::Bubblewrap { .. } = self {
            command.process_group(0);
            spawn_from_lasting_thread(command)
        } else {
            detach(&mut command);
            command.spawn()
        }
    }
}

/// Takes away the terminal, so that a password prompt fails rather than hangs, and makes the
/// child adopt orphans. Bubblewrap does both by itself.
#[allow(unsafe_code)]
fn detach(command: &mut Command) {
    let in_child = || {
        rustix::process::setsid()?;
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(())
    };
    // SAFETY: between fork and exec it makes only system calls, which neither allocate nor lock.
    unsafe { command.pre_exec(in_child) };
}

type SpawnRequest = (Command, Handle, mpsc::Sender<io::Result<Child>>);

/// Bubblewrap dies with the *thread* that started it, and tokio retires its idle threads.
fn spawn_from_lasting_thread(command: Command) -> io::Result<Child> {
    static REQUESTS: LazyLock<mpsc::Sender<SpawnRequest>> = LazyLock::new(|| {
        let (requests, queue) = mpsc::channel();
        std::thread::spawn(move || serve(queue));
        requests
    });
    let (reply, child) = mpsc::channel();
    REQUESTS.send((command, Handle::current(), reply)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    child.recv().map_err(io::Error::other)?
}

fn serve(queue: mpsc::Receiver<SpawnRequest>) {
    #[cfg(target_os = "linux")]
    if let Err(error) = super::sockets::forbid_abstract_sockets() {
        tracing::warn!(%error, "commands with the network can reach abstract sockets");
    }
    for (mut command, runtime, reply) in queue {
        let _context = runtime.enter();
        // If nobody waits for the child, it is dropped, and that ends it.
        let _ = reply.send(command.spawn());
    }
}
