//! Changes as they are typed or as a model writes them, made into requests.

use porthole_protocol::request::{AddBoard, DeleteBoard, EditBoard};
use porthole_protocol::{
    BoardEdit, Card, CardFields, CardScope, ColumnRole, Handle, TurnOptions, bad_request,
};
use porthole_text::non_blank;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::overview::{BoardPosition, Overview, called, card_number, role_called};
use crate::requests::boards::Named;
use crate::{Boards, Result};

/// What is left out stays as it is. An empty text or list, or a zero, clears its field.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardEdit {
    pub title: Option<String>,
    /// Markdown: all that the card's agent needs to know
    pub body: Option<String>,
    pub labels: Option<Vec<String>>,
    /// Cards that must be done first
    pub after: Option<Vec<String>>,
    pub agent: Option<String>,
    pub model: Option<String>,
    /// The loop that works it
    pub r#loop: Option<String>,
    /// A command that must pass before the card is done
    pub gate: Option<String>,
    /// Go back to the project's gate
    pub project_gate: Option<bool>,
    pub max_steps: Option<u32>,
    /// In US dollars
    pub max_cost: Option<f64>,
    /// The only paths or patterns that it may edit
    pub files: Option<Vec<String>>,
    /// Paths to read first
    pub context: Option<Vec<String>>,
    pub read_only: Option<Vec<String>>,
}

/// A change to the board, column or lane that a [`BoardPosition`] names.
#[derive(Clone, Debug)]
pub enum LayoutEdit {
    Add { name: String, role: Option<String> },
    Rename { name: String },
    Move,
    Delete,
    Spread { workspaces: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutPart {
    Board,
    Column,
    Lane,
}

pub enum LayoutRequest {
    Add(AddBoard),
    Edit(EditBoard),
    Delete(DeleteBoard),
}

impl LayoutRequest {
    pub async fn apply(self, boards: &Boards) -> Result<()> {
        match self {
            Self::Add(request) => request.handle(boards).await.map(drop),
            Self::Edit(request) => request.handle(boards).await.map(drop),
            Self::Delete(request) => request.handle(boards).await,
        }
    }
}

impl CardEdit {
    /// Options and scope are left out where they stay as the card has them.
    pub fn fields(self, card: Option<&Card>) -> Result<CardFields> {
        let old_choices = card.map(|card| card.choices.clone()).unwrap_or_default();
        let old_scope = card.map(|card| card.scope.clone()).unwrap_or_default();
        let choices = self.choices(old_choices.clone())?;
        let scope = CardScope {
            files: self.files.unwrap_or_else(|| old_scope.files.clone()),
            context: self.context.unwrap_or_else(|| old_scope.context.clone()),
            read_only: self.read_only.unwrap_or_else(|| old_scope.read_only.clone()),
        };
        let numbers = |written: Vec<String>| {
            let written = written.iter().filter(|number| !number.trim().is_empty());
            written.map(|number| card_number(number)).collect::<Result<Vec<_>>>()
        };
        Ok(CardFields {
            title: self.title,
            body: self.body,
            labels: self.labels,
            attachments: None,
            workspace: None,
            after: self.after.map(numbers).transpose()?,
            choices: (choices != old_choices).then_some(choices),
            scope: (scope != old_scope).then_some(scope),
        })
    }

    fn choices(&self, mut choices: TurnOptions) -> Result<TurnOptions> {
        if self.agent.is_some() {
            choices.agent = non_blank(&self.agent).map(str::to_owned);
        }
        if self.r#loop.is_some() {
            choices.r#loop = non_blank(&self.r#loop).map(str::to_owned);
        }
        if self.model.is_some() {
            choices.model =
                non_blank(&self.model).map(str::parse).transpose().map_err(bad_request)?;
        }
        if self.gate.is_some() || self.project_gate == Some(true) {
            choices.gate.clone_from(&self.gate);
        }
        if let Some(steps) = self.max_steps {
            choices.max_steps = (steps != 0).then_some(steps);
        }
        if let Some(cost) = self.max_cost {
            choices.max_cost = (cost != 0.0).then_some(cost);
        }
        Ok(choices)
    }
}

impl Overview {
    pub fn editing(
        &self,
        part: LayoutPart,
        edit: LayoutEdit,
        place: &BoardPosition,
    ) -> Result<LayoutRequest> {
        let board = self.board(place, None)?;
        let column = || named(&board.columns, &place.column);
        let lane = || named(&board.lanes, &place.lane);
        let before_column = || id_of(&board.columns, &place.before);
        let before_lane = || id_of(&board.lanes, &place.before);
        let edit = match (part, edit) {
            (LayoutPart::Board, LayoutEdit::Add { name, .. }) => {
                return Ok(LayoutRequest::Add(AddBoard { project: self.project.clone(), name }));
            }
            (LayoutPart::Board, LayoutEdit::Delete) => {
                return Ok(LayoutRequest::Delete(DeleteBoard {
                    board: named(&self.boards, &place.board)?,
                }));
            }
            (LayoutPart::Board, LayoutEdit::Move) => {
                return Err(bad_request("Boards stay in the order in which they were added"));
            }
            (LayoutPart::Board, LayoutEdit::Rename { name }) => BoardEdit::Rename { name },
            (_, LayoutEdit::Spread { workspaces }) => BoardEdit::Spread { workspaces },
            (LayoutPart::Column, LayoutEdit::Add { name, role }) => {
                let role = non_blank(&role).map_or(Ok(ColumnRole::Backlog), role_called)?;
                BoardEdit::AddColumn { name, role, before: before_column()? }
            }
            (LayoutPart::Column, LayoutEdit::Rename { name }) => {
                BoardEdit::RenameColumn { column: column()?, name }
            }
            (LayoutPart::Column, LayoutEdit::Move) => {
                BoardEdit::MoveColumn { column: column()?, before: before_column()? }
            }
            (LayoutPart::Column, LayoutEdit::Delete) => {
                BoardEdit::DeleteColumn { column: column()? }
            }
            (LayoutPart::Lane, LayoutEdit::Add { role, .. }) if non_blank(&role).is_some() => {
                return Err(bad_request("Only a column has a role. Leave it out for a lane"));
            }
            (LayoutPart::Lane, LayoutEdit::Add { name, .. }) => {
                BoardEdit::AddLane { name, before: before_lane()? }
            }
            (LayoutPart::Lane, LayoutEdit::Rename { name }) => {
                BoardEdit::RenameLane { lane: lane()?, name }
            }
            (LayoutPart::Lane, LayoutEdit::Move) => {
                BoardEdit::MoveLane { lane: lane()?, before: before_lane()? }
            }
            (LayoutPart::Lane, LayoutEdit::Delete) => BoardEdit::DeleteLane { lane: lane()? },
        };
        Ok(LayoutRequest::Edit(EditBoard { board: board.id.clone(), edit }))
    }
}

fn id_of<T: Named<Id: Clone>>(all: &[T], name: &Option<String>) -> Result<Option<T::Id>> {
    non_blank(name).map(|name| Ok(called(all, name)?.id().clone())).transpose()
}

fn named<T: Named<Id: Clone>>(all: &[T], name: &Option<String>) -> Result<T::Id> {
    id_of(all, name)?.ok_or_else(|| bad_request(format!("Say which {}, by its name", T::KIND)))
}
