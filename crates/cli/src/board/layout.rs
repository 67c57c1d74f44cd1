//! Boards, columns and lanes.

use porthole_engine::board::{BoardPosition, LayoutEdit, LayoutPart, describe_board};

use super::Boards;
use super::arguments::{self, Layout, LayoutCommand};
use crate::error::Result;
use crate::output::{say, say_json};

impl Boards<'_> {
    pub(super) async fn edit_boards(&self, command: arguments::Boards) -> Result<()> {
        use arguments::Boards::{Add, Delete, List, Rename, Spread};
        let (board, edit) = match command {
            List(format) if format.json => return say_json(&self.overview.boards),
            List(_) => return self.overview.boards.iter().map(describe_board).try_for_each(say),
            Add { name } => (None, LayoutEdit::Add { name, role: None }),
            Rename { name, new_name } => (Some(name), LayoutEdit::Rename { name: new_name }),
            Spread { workspaces, board } => (board, LayoutEdit::Spread { workspaces }),
            Delete { name } => (Some(name), LayoutEdit::Delete),
        };
        let place = BoardPosition { board, ..BoardPosition::default() };
        Ok(self
            .overview
            .editing(LayoutPart::Board, edit, &place)?
            .apply(&self.engine.boards)
            .await?)
    }

    pub(super) async fn edit_layout(&self, part: LayoutPart, layout: Layout) -> Result<()> {
        use LayoutCommand::{Add, Delete, Move, Rename};
        let (name, before, edit) = match layout.command {
            Add { name, role, before } => (None, before, LayoutEdit::Add { name, role }),
            Rename { name, new_name } => (Some(name), None, LayoutEdit::Rename { name: new_name }),
            Move { name, before } => (Some(name), before, LayoutEdit::Move),
            Delete { name } => (Some(name), None, LayoutEdit::Delete),
        };
        let place = BoardPosition { board: layout.board, column: name.clone(), lane: name, before };
        Ok(self.overview.editing(part, edit, &place)?.apply(&self.engine.boards).await?)
    }
}
