//! The boards as the command line and the model know them: cards by number, and the rest by name.

use std::path::{Path, PathBuf};

use porthole_protocol::request::{AddCard, ListBoards, MoveCard, SearchCards};
use porthole_protocol::{
    Board, Card, CardFields, CardNumber, Column, ColumnRole, ErrorCode, Failure, Handle, LaneId,
    bad_request,
};
use porthole_text::non_blank;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::follow::first_board;
use crate::requests::boards::Named;
use crate::{Boards, Result};

pub struct Overview {
    pub project: PathBuf,
    pub boards: Vec<Board>,
    /// By position.
    pub cards: Vec<Card>,
    /// In the order of their letters.
    pub attempts: Vec<Card>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct BoardPosition {
    /// Default: the card's own, or the first
    pub board: Option<String>,
    pub column: Option<String>,
    /// Empty for none
    pub lane: Option<String>,
    /// The card, column or lane to go before. Default: last
    pub before: Option<String>,
}

impl Boards {
    /// Makes the first board if there is none, and takes up the queue.
    pub async fn overview(&self, project: &Path) -> Result<Overview> {
        let project = project.to_owned();
        let whole = ListBoards { project: project.clone() }.handle(self).await?;
        Ok(Overview { project, boards: whole.boards, cards: whole.cards, attempts: whole.attempts })
    }

    /// Changes nothing. A project with no board yet is shown with the one that it will get.
    pub(crate) async fn stored_overview(&self, root: &Path) -> Result<Overview> {
        let mut cards = self.store.cards_and_attempts(root).await?;
        let settings = self.board_settings(root).await;
        cards.iter_mut().for_each(|card| settings.mark_outdated(card));
        let mut boards = self.store.boards(root).await?;
        if boards.is_empty() {
            boards.push(first_board(root));
        }
        let (cards, attempts) = cards.into_iter().partition(|card| card.attempt.is_none());
        Ok(Overview { project: root.to_owned(), boards, cards, attempts })
    }

    /// Only what lies in the place and holds the query's words, in the order that a board is read.
    pub async fn narrow(
        &self,
        overview: &mut Overview,
        to: &BoardPosition,
        query: &str,
    ) -> Result<()> {
        if let Some(name) = non_blank(&to.board) {
            overview.boards = vec![called(&overview.boards, name)?.clone()];
        }
        let mut columns: Vec<_> =
            overview.boards.iter().flat_map(|it| it.columns.clone()).collect();
        if let Some(name) = non_blank(&to.column) {
            called(&columns, name)?;
            columns.retain(|column| column.is_called(name));
        }
        let mut cards = std::mem::take(&mut overview.cards);
        if let Some(name) = non_blank(&to.lane) {
            let lanes: Vec<_> = overview.boards.iter().flat_map(|it| it.lanes.clone()).collect();
            called(&lanes, name)?;
            cards.retain(|card| overview.lane_of(card).is_some_and(|lane| lane.is_called(name)));
        }
        if !query.trim().is_empty() {
            let search = SearchCards { project: overview.project.clone(), query: query.into() };
            let found: std::collections::HashSet<_> =
                search.handle(self).await?.into_iter().collect();
            cards.retain(|card| found.contains(&card.id));
        }
        let rank = |card: &Card| columns.iter().position(|column| column.id == card.column);
        cards.retain(|card| rank(card).is_some());
        cards.sort_by_cached_key(rank);
        overview.cards = cards;
        Ok(())
    }
}

impl Overview {
    /// A card by its number, or one of its attempts as in `12b`.
    pub fn card(&self, written: &str) -> Result<&Card> {
        let reference = written.trim().trim_start_matches('#').to_lowercase();
        let Some(number) = reference.strip_suffix(['a', 'b', 'c', 'd']) else {
            return self.numbered(card_number(written)?);
        };
        let card = self.numbered(card_number(number).or_else(|_| card_number(written))?)?;
        self.attempts_of(card).into_iter().find(|it| it.reference() == reference).ok_or_else(|| {
            let message =
                format!("There is no attempt {reference}. Show card #{number} to see what it has");
            Failure::new(ErrorCode::NotFound, message)
        })
    }

    /// Without those that are dropped.
    pub fn attempts_of(&self, card: &Card) -> Vec<&Card> {
        let is_its = |it: &&Card| it.attempt.as_ref().is_some_and(|attempt| attempt.of == card.id);
        self.attempts.iter().filter(is_its).filter(|it| !it.is_dropped()).collect()
    }

    fn numbered(&self, number: CardNumber) -> Result<&Card> {
        self.cards.iter().find(|card| card.number == number).ok_or_else(|| {
            let message =
                format!("There is no card #{number}. List the cards to see their numbers");
            Failure::new(ErrorCode::NotFound, message)
        })
    }

    /// The board that is named, or else the card's own, or else the first.
    pub fn board(&self, place: &BoardPosition, card: Option<&Card>) -> Result<&Board> {
        match (non_blank(&place.board), card.and_then(|card| self.board_of(card))) {
            (Some(name), _) => called(&self.boards, name),
            (None, own) => own.or(self.boards.first()).ok_or_else(|| bad_request("Add a board")),
        }
    }

    pub fn board_of(&self, card: &Card) -> Option<&Board> {
        self.boards.iter().find(|board| board.id == card.board)
    }

    pub fn column_name(&self, card: &Card) -> &str {
        let column = self.board_of(card).and_then(|board| board.column(&card.column));
        column.map_or(card.role.name(), |column| &column.name)
    }

    pub fn lane_of(&self, card: &Card) -> Option<&porthole_protocol::Lane> {
        self.board_of(card)?.lane(card.lane.as_ref()?)
    }

    /// Also gives the role of the column that the card is added to.
    pub fn adding(
        &self,
        place: &BoardPosition,
        fields: CardFields,
    ) -> Result<(AddCard, ColumnRole)> {
        let (column, lane) = self.destination(place, None)?;
        let project = self.project.clone();
        Ok((AddCard { project, column: Some(column.id.clone()), lane, fields }, column.role))
    }

    /// Also gives the role of the column that the card is moved to.
    pub fn moving(&self, card: &Card, place: &BoardPosition) -> Result<(MoveCard, ColumnRole)> {
        let (column, lane) = self.destination(place, Some(card))?;
        let before = non_blank(&place.before).map(|number| self.card(number)).transpose()?;
        if let Some(before) = before.filter(|before| before.column != column.id) {
            let (number, name) = (before.number, &column.name);
            return Err(bad_request(format!("Card #{number} is not in {name}. Name one that is")));
        }
        let (card, before) = (card.id.clone(), before.map(|before| before.id.clone()));
        Ok((MoveCard { card, column: column.id.clone(), lane, before }, column.role))
    }

    /// What the place leaves out stays as the card has it.
    fn destination(
        &self,
        place: &BoardPosition,
        card: Option<&Card>,
    ) -> Result<(&Column, Option<LaneId>)> {
        let board = self.board(place, card)?;
        let own = card.and_then(|card| board.column(&card.column));
        let alike = board.first_column(card.map_or(ColumnRole::Backlog, |card| card.role));
        let column = match non_blank(&place.column) {
            Some(name) => column_called(board, name)?,
            None => own.or(alike).ok_or_else(|| bad_request("Name a column"))?,
        };
        let lane = match (&place.lane, non_blank(&place.lane)) {
            (_, Some(name)) => Some(called(&board.lanes, name)?),
            (Some(_), None) => None,
            (None, None) => card.and_then(|card| board.lane(card.lane.as_ref()?)),
        };
        Ok((column, lane.map(|lane| lane.id.clone())))
    }
}

/// Scripts go on working when a column is renamed, since its role names it too.
fn column_called<'a>(board: &'a Board, name: &str) -> Result<&'a Column> {
    let by_role = || board.first_column(role_called(name).ok()?);
    called(&board.columns, name).or_else(|unknown| by_role().ok_or(unknown))
}

pub(super) fn role_called(name: &str) -> Result<ColumnRole> {
    let role = ColumnRole::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
    role.ok_or_else(|| bad_request("A column's role is backlog, running, review or done"))
}

pub(super) fn called<'a, T: Named>(all: &'a [T], name: &str) -> Result<&'a T> {
    all.iter().find(|part| part.is_called(name)).ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(Named::name).collect();
        let remedy = match names.as_slice() {
            [] => "Add it first".to_owned(),
            names => format!("Choose one of: {}", names.join(", ")),
        };
        Failure::new(ErrorCode::NotFound, format!("There is no {} {name:?}. {remedy}", T::KIND))
    })
}

pub(super) fn card_number(written: &str) -> Result<CardNumber> {
    let number = written.trim().trim_start_matches('#').parse();
    number.map_err(|_| bad_request(format!("{written:?} is not a card's number, such as 12")))
}
