//! Boards, and their columns and lanes.

use porthole_project::{known_names, project_root};
use porthole_protocol::request::{AddBoard, DeleteBoard, EditBoard, ListBoards};
use porthole_protocol::{
    Board, BoardEdit, BoardUpdate, Column, ColumnId, ColumnRole, ErrorCode, Failure, Handle, Lane,
    LaneId, bad_request,
};
use porthole_store::BoardWrite;
use porthole_text::one_line;

use super::cards::remove_card;
use crate::{Boards, Result};

const LONGEST_NAME: usize = 60;
/// The limit of boards in a project, and of columns and of lanes on a board.
const MOST_OF_A_KIND: usize = 50;

impl Handle<Boards> for ListBoards {
    async fn handle(self, boards: &Boards) -> Result<BoardUpdate> {
        boards.whole_boards(&project_root(&self.project)?).await
    }
}

impl Handle<Boards> for AddBoard {
    async fn handle(self, boards: &Boards) -> Result<Board> {
        let root = project_root(&self.project)?;
        boards.boards_of(&root).await?;
        let mut write = boards.store.write_boards().await?;
        let name = free_name(&write.boards(&root).await?, None, &self.name)?;
        let board = Board::new(root, name);
        write.put_board(&board).await?;
        write.commit().await?;
        Ok(board)
    }
}

impl Handle<Boards> for EditBoard {
    async fn handle(mut self, boards: &Boards) -> Result<Board> {
        if let BoardEdit::Spread { workspaces } = &mut self.edit {
            let project = boards.store.board(&self.board).await?.project;
            *workspaces =
                known_names(&boards.projects.settings(Some(&project)).await?, workspaces)?;
        }
        let mut write = boards.store.write_boards().await?;
        let mut board = write.board(&self.board).await?;
        let Board { id, project, columns, lanes, .. } = &mut board;
        match self.edit {
            BoardEdit::Rename { name } => {
                board.name = free_name(&write.boards(project).await?, Some(id), &name)?;
            }
            BoardEdit::AddColumn { name, role, before } => {
                let name = free_name(columns, None, &name)?;
                insert(columns, Column { id: ColumnId::generate(), name, role }, before)?;
            }
            BoardEdit::AddLane { name, before } => {
                let name = free_name(lanes, None, &name)?;
                insert(lanes, Lane { id: LaneId::generate(), name }, before)?;
            }
            BoardEdit::RenameColumn { column, name } => {
                let index = index_of(columns, &column)?;
                columns[index].name = free_name(columns, Some(&column), &name)?;
            }
            BoardEdit::RenameLane { lane, name } => {
                let index = index_of(lanes, &lane)?;
                lanes[index].name = free_name(lanes, Some(&lane), &name)?;
            }
            BoardEdit::MoveColumn { column, before } => reorder(columns, &column, before)?,
            BoardEdit::MoveLane { lane, before } => reorder(lanes, &lane, before)?,
            BoardEdit::DeleteColumn { column } => {
                delete_column(&mut write, &mut board, &column).await?;
            }
            BoardEdit::Spread { workspaces } => board.workspaces = workspaces,
            BoardEdit::DeleteLane { lane } => delete_lane(&mut write, &mut board, &lane).await?,
        }
        write.put_board(&board).await?;
        write.commit().await?;
        Ok(board)
    }
}

impl Handle<Boards> for DeleteBoard {
    async fn handle(self, boards: &Boards) -> Result<()> {
        let mut write = boards.store.write_boards().await?;
        let board = write.board(&self.board).await?;
        if write.boards(&board.project).await?.len() == 1 {
            return Err(bad_request("A project keeps at least one board. Rename it instead"));
        }
        for column in &board.columns {
            for card in write.cards_in(&column.id).await? {
                if column.role != ColumnRole::Done {
                    return Err(bad_request(format!(
                        "Card #{} on {} is not done. Merge it or delete it first",
                        card.number, board.name
                    )));
                }
                remove_card(&mut write, &card).await?;
            }
        }
        write.delete_board(&board.id).await?;
        Ok(write.commit().await?)
    }
}

/// Its cards go to a column with the same role, so that none starts or stops.
async fn delete_column(write: &mut BoardWrite<'_>, board: &mut Board, id: &ColumnId) -> Result<()> {
    let column = board.columns.remove(index_of(&board.columns, id)?);
    let Some(heir) = board.first_column(column.role) else {
        let role = column.role.name().to_lowercase();
        return Err(bad_request(format!(
            "{} is the board's only {role} column, and a board needs one. Rename it instead",
            column.name
        )));
    };
    for mut card in write.cards_in(id).await? {
        write.place(&mut card, heir, None).await?;
        write.put_card(&mut card).await?;
    }
    Ok(())
}

async fn delete_lane(write: &mut BoardWrite<'_>, board: &mut Board, id: &LaneId) -> Result<()> {
    board.lanes.remove(index_of(&board.lanes, id)?);
    for column in &board.columns {
        for mut card in write.cards_in(&column.id).await? {
            if card.lane.take_if(|lane| lane == id).is_some() {
                write.put_card(&mut card).await?;
            }
        }
    }
    Ok(())
}

/// A board, a column or a lane: one of an ordered list, with a name of its own in it.
pub(crate) trait Named {
    type Id: PartialEq;
    const KIND: &str;

    fn id(&self) -> &Self::Id;
    fn name(&self) -> &str;

    fn is_called(&self, name: &str) -> bool {
        self.name().to_lowercase() == name.trim().to_lowercase()
    }
}

macro_rules! named {
    ($($part:ident $id:ty, $kind:literal;)*) => {$(
        impl Named for $part {
            type Id = $id;
            const KIND: &str = $kind;

            fn id(&self) -> &$id {
                &self.id
            }

            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}

named! {
    Board porthole_protocol::BoardId, "board";
    Column ColumnId, "column";
    Lane LaneId, "lane";
}

/// The name as it is kept, for a new part or for the one that is `renamed`.
fn free_name<T: Named>(all: &[T], renamed: Option<&T::Id>, name: &str) -> Result<String> {
    let (name, kind) = (one_line("name", name, LONGEST_NAME)?, T::KIND);
    if all.iter().any(|other| Some(other.id()) != renamed && other.is_called(&name)) {
        return Err(bad_request(format!("There is a {kind} {name} already. Choose another name")));
    }
    if renamed.is_none() && all.len() >= MOST_OF_A_KIND {
        return Err(bad_request(format!(
            "{MOST_OF_A_KIND} {kind}s is the limit. Delete one first"
        )));
    }
    Ok(name)
}

pub(super) fn index_of<T: Named>(all: &[T], id: &T::Id) -> Result<usize> {
    all.iter().position(|part| part.id() == id).ok_or_else(|| {
        let message = format!("That {} is not on this board. Choose another", T::KIND);
        Failure::new(ErrorCode::NotFound, message)
    })
}

fn insert<T: Named>(all: &mut Vec<T>, part: T, before: Option<T::Id>) -> Result<()> {
    let index = before.map_or(Ok(all.len()), |before| index_of(all, &before))?;
    all.insert(index, part);
    Ok(())
}

fn reorder<T: Named>(all: &mut Vec<T>, id: &T::Id, before: Option<T::Id>) -> Result<()> {
    if before.as_ref() == Some(id) {
        return Ok(());
    }
    let part = all.remove(index_of(all, id)?);
    insert(all, part, before)
}
