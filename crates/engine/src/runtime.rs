//! The async runtime and the allocator, tuned so that a process that stays up holds little memory.

use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

/// Idle threads take calls in turn, so with tokio's ten seconds the few calls of an idle engine keep
/// a dozen alive. Each holds on to blocks that it has freed, and to their pages, until it ends.
const IDLE_THREAD_LIFE: Duration = Duration::from_millis(500);

/// The runtime for an engine to run in.
pub fn runtime() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().thread_keep_alive(IDLE_THREAD_LIFE).build()
}

/// Left alone, glibc keeps for each thread the most that it ever needed.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub async fn trim_memory(closing: CancellationToken) {
    const LARGE_BYTES: libc::c_int = 128 << 10;
    const PAUSE: Duration = Duration::from_secs(5);

    // glibc raises this size to that of the largest block that was freed, and then keeps twice as
    // much at the end of each thread's heap. Setting it, to the value that it starts at, stops that.
    // SAFETY: it takes no pointer, and writes only limits that `free` itself moves from any thread.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES) };

    while closing.run_until_cancelled(tokio::time::sleep(PAUSE)).await.is_some() {
        // Free pages between blocks that are in use go back only on request.
        // SAFETY: it takes no pointer, and locks each heap while it works on it.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub async fn trim_memory(_closing: CancellationToken) {}
