//! The network policies that Porthole lends to the worker's commands.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::Endpoint;
use tokio::sync::{mpsc, oneshot};

use crate::wire::{self, PolicyAnswer, PolicyId, PolicyQuery, Stream};
use crate::{Command, CommandPolicy, NetworkPolicy};

/// The network policies that wait for their command.
#[derive(Default)]
pub(super) struct Policies {
    last_id: AtomicU64,
    lent: Mutex<HashMap<PolicyId, Arc<dyn NetworkPolicy>>>,
}

struct RemotePolicy(mpsc::UnboundedSender<(PolicyQuery, oneshot::Sender<PolicyAnswer>)>);

impl Policies {
    /// Returns when the policy's command has ended.
    pub async fn borrow(&self, mut stream: Stream) -> io::Result<()> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (sender, mut queries) = mpsc::unbounded_channel();
        self.lent.lock().insert(id, Arc::new(RemotePolicy(sender)));
        let waiting = Mutex::new(HashMap::new());
        let told = wire::send(&mut stream, &id).await;
        let (mut from_porthole, mut to_porthole) = tokio::io::split(stream);
        let asking = async {
            told?;
            for number in 0u64.. {
                let Some((query, answer)) = queries.recv().await else { break };
                waiting.lock().insert(number, answer);
                wire::send(&mut to_porthole, &(number, query)).await?;
            }
            Ok(())
        };
        let hearing = async {
            loop {
                let (number, answer): (u64, PolicyAnswer) =
                    wire::receive(&mut from_porthole).await?;
                if let Some(asker) = waiting.lock().remove(&number) {
                    // The connection's process may have ended.
                    let _ = oneshot::Sender::send(asker, answer);
                }
            }
        };
        let ended = tokio::select! {
            ended = asking => ended,
            ended = hearing => ended,
        };
        self.lent.lock().remove(&id);
        ended
    }

    pub fn give_to(&self, mut command: Command, id: Option<PolicyId>) -> Command {
        let policy = self.take(id);
        if let Some(limits) = &mut command.limits {
            limits.policy = policy;
        }
        command
    }

    pub fn take(&self, id: Option<PolicyId>) -> CommandPolicy {
        CommandPolicy(id.and_then(|id| self.lent.lock().remove(&id)))
    }
}

impl RemotePolicy {
    async fn ask(&self, query: PolicyQuery) -> PolicyAnswer {
        let (asker, answer) = oneshot::channel();
        // Where it fails, so does waiting for the answer.
        let _ = self.0.send((query, asker));
        answer.await.unwrap_or_else(|_| Some(Err("The connection to Porthole was lost.".into())))
    }
}

#[async_trait]
impl NetworkPolicy for RemotePolicy {
    async fn start_service(&self, port: u16) -> Option<Result<(), String>> {
        self.ask(PolicyQuery::StartService(port)).await
    }

    async fn permit(&self, endpoint: &Endpoint) -> Result<(), String> {
        let answer = self.ask(PolicyQuery::Permit(endpoint.clone())).await;
        answer.unwrap_or_else(|| Err("Porthole gave no answer.".to_owned()))
    }
}
