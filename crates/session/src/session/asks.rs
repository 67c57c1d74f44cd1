//! What a session waits on the person for.

use parking_lot::Mutex;
use porthole_protocol::{Answer, Ask, AskId, CallId, ErrorCode, Event, Failure};
use tokio::sync::oneshot;

use super::Session;

#[derive(Default)]
pub(super) struct OpenAsks(Mutex<Vec<OpenAsk>>);

struct OpenAsk {
    id: AskId,
    ask: Ask,
    answer: oneshot::Sender<Answer>,
}

/// Takes an ask out of the inbox when its asker stops waiting.
struct AskGuard<'a> {
    session: &'a Session,
    id: AskId,
}

impl Drop for AskGuard<'_> {
    fn drop(&mut self) {
        self.session.asks.0.lock().retain(|open| open.id != self.id);
        self.session.feed.notify_change();
    }
}

impl Session {
    pub fn open_asks(&self) -> Vec<(AskId, Ask)> {
        self.asks.0.lock().iter().map(|open| (open.id.clone(), open.ask.clone())).collect()
    }

    pub async fn answer(&self, id: &AskId, answer: Answer) -> Result<(), Failure> {
        let open = self.take_ask(id, &answer)?;
        self.record(Event::Answered { id: open.id, answer: answer.clone() }).await?;
        // The asker may have stopped waiting while the answer was stored.
        let _ = open.answer.send(answer);
        Ok(())
    }

    pub async fn ask(&self, call: &CallId, ask: Ask) -> Result<Answer, Failure> {
        let id = AskId::generate();
        let (answer, answered) = oneshot::channel();
        // Listed before it is published, so that an answer at once finds it.
        self.asks.0.lock().push(OpenAsk { id: id.clone(), ask: ask.clone(), answer });
        let _guard = AskGuard { session: self, id: id.clone() };
        self.record(Event::Asked { id, call: call.clone(), ask }).await?;
        self.feed.notify_change();
        let unstored = "The answer could not be stored. Check that the disk has room";
        answered.await.map_err(|_| Failure::new(ErrorCode::Storage, unstored))
    }

    fn take_ask(&self, id: &AskId, answer: &Answer) -> Result<OpenAsk, Failure> {
        let mut open = self.asks.0.lock();
        let Some(index) = open.iter().position(|open| open.id == *id) else {
            return Err(Failure::new(ErrorCode::NotFound, "That no longer waits for an answer"));
        };
        if !open[index].ask.accepts(answer) {
            let message = "That answer does not fit what was asked. Choose one that is offered";
            return Err(Failure::new(ErrorCode::BadRequest, message));
        }
        Ok(open.remove(index))
    }
}
