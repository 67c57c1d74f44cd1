use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Starting a thread costs more than this many items of work do.
const MIN_ITEMS_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 8;

/// Does the work on several threads, and gives the results in no particular order.
pub(super) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 * MIN_ITEMS_PER_THREAD {
        return items.iter().map(work).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MAX_THREADS).min(items.len() / MIN_ITEMS_PER_THREAD);
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let taken = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(&work).collect::<Vec<R>>()
    };
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(take_turns)).collect();
        let mut results = take_turns();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
