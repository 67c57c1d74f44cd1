//! The tour: the main job on a copy of the example. Only the model's replies are played from a
//! file. The tools, the approvals, the browser and the edit are real.

mod player;

use std::sync::Arc;

use player::Player;
use porthole_protocol::request::{CopyExample, StartTour};
use porthole_protocol::{
    ErrorCode, Handle, Prompt, SessionId, SessionSummary, TurnOptions, failure,
};
use porthole_turns::Worker;

use crate::{App, Result};

impl Handle<App> for StartTour {
    async fn handle(self, app: &App) -> Result<SessionSummary> {
        let player = Player::load().map_err(failure(ErrorCode::Internal))?;
        let prompt = Prompt::text(player.prompt());
        let copy = CopyExample {}.handle(app).await?;
        let project = app.projects.load(&copy.path).await?;

        let id = SessionId::generate();
        let choices = TurnOptions { agent: Some("build".to_owned()), ..TurnOptions::default() };
        let setup =
            app.turns.set_up(&project, &id, &choices, Worker::Model(Arc::new(player))).await?;
        app.store.create_session(&id, &project.root, "Tour: fix the cart total", true).await?;
        app.turns.start(&id, prompt, setup).await?;
        app.sessions.summary(&id).await
    }
}
