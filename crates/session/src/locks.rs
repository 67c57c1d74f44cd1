//! Keeps two requests from racing to open one session, and holds up no other session.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use porthole_protocol::SessionId;
use tokio::sync::{Mutex, OwnedMutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

#[derive(Default)]
pub struct SessionLocks {
    all: RwLock<()>,
    sessions: parking_lot::Mutex<HashMap<SessionId, Weak<Mutex<()>>>>,
}

impl SessionLocks {
    pub async fn lock(&self, id: &SessionId) -> (OwnedMutexGuard<()>, RwLockReadGuard<'_, ()>) {
        let session = {
            let mut sessions = self.sessions.lock();
            sessions.retain(|_, lock| lock.strong_count() > 0);
            let lock = sessions.get(id).and_then(Weak::upgrade).unwrap_or_default();
            sessions.insert(id.clone(), Arc::downgrade(&lock));
            lock
        };
        (session.lock_owned().await, self.all.read().await)
    }

    /// No session is opened while this is held.
    pub async fn lock_all(&self) -> RwLockWriteGuard<'_, ()> {
        self.all.write().await
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_busy_session_holds_up_only_itself() {
        let (locks, slow) = (SessionLocks::default(), SessionId::generate());
        let held = locks.lock(&slow).await;
        assert!(locks.lock(&SessionId::generate()).now_or_never().is_some());
        assert!(locks.lock(&slow).now_or_never().is_none());
        assert!(locks.lock_all().now_or_never().is_none());
        drop(held);
        assert!(locks.lock(&slow).now_or_never().is_some());
    }
}
