//! What services, jobs and gates wait on the person for. They belong to no tool call, and so stand
//! in no session's log.

use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Answer, AskId, ErrorCode, Failure, InboxItem};
use tokio::sync::oneshot;

use crate::Result;
use crate::feed::Feed;

pub struct ProjectAsks {
    open: Mutex<Vec<(InboxItem, oneshot::Sender<Answer>)>>,
    feed: Arc<Feed>,
    attended: bool,
}

/// Takes an ask out of the inbox when its asker stops waiting.
struct AskGuard<'a>(&'a ProjectAsks, AskId);

impl Drop for AskGuard<'_> {
    fn drop(&mut self) {
        self.0.open.lock().retain(|(item, _)| item.id != self.1);
        self.0.feed.notify_change();
    }
}

impl ProjectAsks {
    pub fn new(feed: Arc<Feed>, attended: bool) -> Self {
        Self { open: Mutex::default(), feed, attended }
    }

    pub fn items(&self) -> Vec<InboxItem> {
        self.open.lock().iter().map(|(item, _)| item.clone()).collect()
    }

    /// Gives no answer where nobody is there to ask.
    pub async fn ask(&self, item: InboxItem) -> Option<Answer> {
        if !self.attended {
            return None;
        }
        let (answer, answered) = oneshot::channel();
        let _guard = AskGuard(self, item.id.clone());
        self.open.lock().push((item, answer));
        self.feed.notify_change();
        answered.await.ok()
    }

    /// An "Always" also answers the project's other asks that it would have spared.
    pub fn answer(&self, id: &AskId, answer: &Answer) -> Result<()> {
        let mut open = self.open.lock();
        let Some(item) = open.iter().map(|(item, _)| item).find(|item| item.id == *id).cloned()
        else {
            return Err(Failure::new(ErrorCode::NotFound, "That no longer waits for an answer"));
        };
        if !item.ask.accepts(answer) {
            let message = "That answer does not fit what was asked. Choose one that is offered";
            return Err(Failure::new(ErrorCode::BadRequest, message));
        }
        let is_answered = |other: &InboxItem| {
            let is_alike = other.project == item.project && other.ask.always() == item.ask.always();
            other.id == item.id || (*answer == Answer::Always && is_alike)
        };
        for (_, asker) in open.extract_if(.., |(other, _)| is_answered(other)) {
            // The asker may have just stopped waiting.
            let _ = asker.send(answer.clone());
        }
        Ok(())
    }
}
