//! The tour: the main job on a copy of the example. Only the model's replies are played from a
//! file. The tools, the approvals, the browser and the edit are real.

mod player;

use std::sync::Arc;

use porthole_protocol::request::{CopyExample, StartTour};
use porthole_protocol::{ErrorCode, Prompt, SessionId, SessionSummary, TurnOptions};

use crate::{Engine, Handle, Result, failure};
use player::Player;

impl Handle for StartTour {
    async fn handle(self, engine: &Engine) -> Result<SessionSummary> {
        let player = Player::load().map_err(failure(ErrorCode::Internal))?;
        let prompt = Prompt::text(player.prompt());
        let copy = engine.call(CopyExample {}).await?;
        let project = engine.load_project(&copy.path).await?;

        let id = SessionId::generate();
        let choices = TurnOptions { agent: Some("build".to_owned()), ..TurnOptions::default() };
        let setup = engine.set_up_turn(&project, &id, &choices, Arc::new(player)).await?;
        engine.store.create_session(&id, &project.root, "Tour: fix the cart total", true).await?;
        engine.start_turn(&id, prompt, setup).await?;
        engine.summary(&id).await
    }
}
