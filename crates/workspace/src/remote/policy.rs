//! Answers the worker's questions about one command's connections.

use std::io;
use std::sync::Arc;

use futures::stream::{StreamExt, TryStreamExt, try_unfold};
use tokio::sync::Mutex;

use crate::NetworkPolicy;
use crate::wire::{self, PolicyQuery, Stream};

/// Returns when the command has ended. A question that is open then goes with it.
pub(super) async fn lend(policy: Arc<dyn NetworkPolicy>, stream: Stream) -> io::Result<()> {
    let (from_worker, to_worker) = tokio::io::split(stream);
    let (policy, to_worker) = (&policy, &Mutex::new(to_worker));
    let queries = try_unfold(from_worker, |mut from_worker| async {
        let query: (u64, PolicyQuery) = wire::receive(&mut from_worker).await?;
        Ok(Some((query, from_worker)))
    });
    let answer = |(number, query)| async move {
        let answer = match query {
            PolicyQuery::StartService(port) => policy.start_service(port).await,
            PolicyQuery::Permit(endpoint) => Some(policy.permit(&endpoint).await),
        };
        wire::send(&mut *to_worker.lock().await, &(number, answer)).await
    };
    queries.boxed().try_for_each_concurrent(None, answer).await
}
