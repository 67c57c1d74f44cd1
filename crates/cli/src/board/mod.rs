//! `porthole board`: all that the window's board does.

mod arguments;
mod attempts;
mod cards;
mod layout;
mod runs;

use arguments::Board;
pub use arguments::BoardArguments;
use porthole_engine::Engine;
use porthole_engine::board::{BoardPosition, CardEdit, LayoutPart, Overview};
use porthole_protocol::request::{
    CommentOnCard, DeleteCard, DiscardCardWork, OpenPullRequest, ResolveCardConflict, SendCardBack,
    StopCard,
};
use porthole_protocol::{Card, CardId, CardNumber};
use tokio_util::sync::CancellationToken;

use crate::error::Result;
use crate::output::say;

/// One command's view of the boards in the current folder.
struct Boards<'a> {
    engine: &'a Engine,
    overview: Overview,
}

pub async fn run(engine: &Engine, command: Board) -> Result<()> {
    let overview = engine.boards.overview(&std::env::current_dir()?).await?;
    let boards = Boards { engine, overview };
    match command {
        Board::List { words, place, format } => boards.list(&words, place.into(), format).await,
        Board::Show(listed) => boards.show(&listed),
        Board::Add { title, fields, place } => boards.add(title, *fields, place.into()).await,
        Board::Update { id, title, fields, project_gate, detach } => {
            let edit = CardEdit { title, project_gate: Some(project_gate), ..CardEdit::default() };
            boards.update(&id, edit, *fields, detach).await
        }
        Board::Move { id, to, place, before } => {
            let place = BoardPosition::from(place);
            boards
                .move_card(&id, BoardPosition { column: to.or(place.column), before, ..place })
                .await
        }
        Board::Comment { id, text } => {
            boards.ask(CommentOnCard { card: boards.id(&id)?, text }).await
        }
        Board::Delete { id } => boards.ask(DeleteCard { card: boards.id(&id)? }).await,
        Board::Run { ids } => boards.run(&ids).await,
        Board::Stop { id } => boards.ask(StopCard { card: boards.id(&id)? }).await,
        Board::SendBack { id, text, lines } => {
            let text = text.unwrap_or_default();
            boards.see_through([SendCardBack { card: boards.id(&id)?, text, lines }]).await
        }
        Board::Diff(listed) => boards.diff(&listed).await,
        Board::Preview { id } => boards.preview(&id).await,
        Board::Merge { id, override_gate } => boards.merge(&id, override_gate).await,
        Board::Resolve { id } => {
            boards.see_through([ResolveCardConflict { card: boards.id(&id)? }]).await
        }
        Board::PullRequest { id } => {
            say(engine.call(OpenPullRequest { card: boards.id(&id)? }).await?)
        }
        Board::Discard { id } => boards.ask(DiscardCardWork { card: boards.id(&id)? }).await,
        Board::Attempts(command) => boards.attempts(command).await,
        Board::Rehearse { board, format } => boards.rehearse(board, format).await,
        Board::Boards(command) => boards.edit_boards(command).await,
        Board::Columns(layout) => boards.edit_layout(LayoutPart::Column, layout).await,
        Board::Lanes(layout) => boards.edit_layout(LayoutPart::Lane, layout).await,
    }
}

/// Stays until a card that this process has started comes to rest.
pub async fn follow_card(
    engine: &Engine,
    number: CardNumber,
    stop: &CancellationToken,
) -> Result<()> {
    let boards =
        Boards { engine, overview: engine.boards.overview(&std::env::current_dir()?).await? };
    boards.follow(vec![boards.card(&number.to_string())?.clone()], stop).await
}

impl Boards<'_> {
    fn card(&self, written: &str) -> Result<&Card> {
        Ok(self.overview.card(written)?)
    }

    fn id(&self, written: &str) -> Result<CardId> {
        Ok(self.card(written)?.id.clone())
    }

    /// For a request whose success needs no words.
    async fn ask(&self, request: impl Into<porthole_protocol::Request>) -> Result<()> {
        self.engine.handle(request.into()).await?;
        Ok(())
    }
}
