//! A call can change what its turn's set-up follows from: the mode, the step of a loop, the folder
//! or the settings. The turn then goes on with a new set-up.

use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::{CallId, Failure, Finish, LoopRun, Mode, Part, Reply, ToolCall};

use super::{Turn, TurnSetup};

/// The part of a session's log that a set-up follows from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage {
    pub mode: Mode,
    /// The loop that runs.
    pub run: Option<LoopRun>,
}

#[async_trait]
pub trait Course: Send + Sync {
    /// The session now works in another folder.
    fn has_moved(&self) -> bool;

    fn has_new_settings(&self) -> bool;

    async fn set_up(&self, stage: Stage) -> Result<TurnSetup, Failure>;
}

impl Turn {
    /// Calls that were written before this would run in the wrong place, or under the wrong rules.
    pub(crate) fn has_left_its_stage(&self) -> bool {
        let Some(course) = &self.setup.course else { return false };
        course.has_moved() || self.session.conversation().stage != self.setup.stage
    }

    /// The same turn with a new set-up and what is left of its budget, if it needs one.
    pub(super) async fn restaged(&self) -> Result<Option<Arc<Self>>, Failure> {
        let course = self.setup.course.as_ref();
        let Some(course) = course.filter(|it| it.has_new_settings() || self.has_left_its_stage())
        else {
            return Ok(None);
        };
        let stage = self.session.conversation().stage.clone();
        let Some(setup) = self.cancel.run_until_cancelled(course.set_up(stage)).await else {
            return Ok(None);
        };
        let setup = TurnSetup { budget: self.setup.budget.clone(), ..setup? };
        let session = Arc::clone(&self.session);
        Ok(Some(Self::new(session, setup, self.background.clone(), self.cancel.clone())))
    }

    /// In a loop, a reply that would end the turn stands for the call that ends its step.
    pub(super) fn add_implied_call(&self, reply: &mut Reply) {
        let Some(name) = &self.setup.implied_call else { return };
        let is_last_word = reply.finish == Finish::Complete && reply.calls().next().is_none();
        if is_last_word
            && self.background.is_idle()
            && self.session.conversation().queued.is_empty()
        {
            let (id, name, arguments) = (CallId::generate(), name.clone(), "{}".to_owned());
            reply.parts.push(Part::Call { call: ToolCall { id, name, arguments, extra: None } });
        }
    }
}
