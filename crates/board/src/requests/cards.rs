//! Writing, moving, finding and deleting cards.

use std::path::Path;

use porthole_card::attempts::Attempts;
use porthole_card::dependencies;
use porthole_card::lifecycle::{self, Event};
use porthole_project::{known_name, project_root};
use porthole_protocol::request::{
    AddCard, CommentOnCard, DeleteCard, MoveCard, SearchCards, UpdateCard,
};
use porthole_protocol::{
    Board, Card, CardFields, CardId, CardStatus, Column, ColumnId, ColumnRole, CommentAuthor,
    ErrorCode, Failure, Handle, LaneId, bad_request,
};
use porthole_store::BoardWrite;

use super::boards::index_of;
use crate::fields::{add_comment, apply_fields};
use crate::runs::attempts::{read_attempts, store_attempts};
use crate::{Boards, Result};

const MOST_CARDS: u32 = 10_000;

impl Handle<Boards> for AddCard {
    async fn handle(mut self, boards: &Boards) -> Result<Card> {
        let root = project_root(&self.project)?;
        boards.prepare_card_fields(&root, &mut self.fields).await?;
        boards.boards_of(&root).await?;
        let after = self.fields.after.as_deref().unwrap_or_default();
        let is_blocked = boards.runs.is_blocked(&root, after).await?;

        let mut write = boards.store.write_boards().await?;
        if write.count_cards(&root).await? >= MOST_CARDS {
            return Err(bad_request(format!(
                "A project takes {MOST_CARDS} cards at most. Delete some that are done"
            )));
        }
        let all = write.boards(&root).await?;
        let (board, column) = destination(&all, self.column.as_ref(), self.lane.as_ref())?;
        let mut card = blank_card(board, column, write.next_number(&root).await?);
        apply_fields(&mut card, self.fields)?;
        check_dependencies(&mut write, &card).await?;
        let effects = lifecycle::apply(&mut card, Event::Moved { to: column.role, is_blocked })?;
        card.lane = self.lane;
        write.place(&mut card, column, None).await?;
        write.put_card(&mut card).await?;
        write.commit().await?;
        boards.runs.perform(card, effects).await
    }
}

impl Handle<Boards> for UpdateCard {
    async fn handle(mut self, boards: &Boards) -> Result<Card> {
        let project = boards.store.card(&self.card).await?.project;
        boards.prepare_card_fields(&project, &mut self.fields).await?;
        let after = self.fields.after.as_deref().unwrap_or_default();
        let is_blocked = boards.runs.is_blocked(&project, after).await?;

        let mut write = boards.store.write_boards().await?;
        let before = read_on_board(&mut write, &self.card).await?;
        let mut all = before.clone();
        apply_fields(&mut all.card, self.fields)?;
        let mut effects = Vec::new();
        if all.card.after != before.card.after {
            check_dependencies(&mut write, &all.card).await?;
            effects = lifecycle::apply(&mut all.card, Event::DependenciesChanged { is_blocked })?;
        }
        let of_attempts = all.follow_edit(&before.card, is_blocked)?;
        store_attempts(&mut write, &before, &mut all).await?;
        write.commit().await?;
        let card = boards.runs.perform_for_attempts(all, of_attempts).await?;
        boards.runs.perform(card, effects).await
    }
}

impl Handle<Boards> for MoveCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        let card = boards.store.card(&self.card).await?;
        boards.runs.recover_card(&card).await?;
        let is_blocked = boards.runs.is_blocked(&card.project, &card.after).await?;

        let mut write = boards.store.write_boards().await?;
        let before = read_on_board(&mut write, &self.card).await?;
        let mut all = before.clone();
        let layouts = write.boards(&card.project).await?;
        let (board, column) = destination(&layouts, Some(&self.column), self.lane.as_ref())?;
        let moved = Event::Moved { to: column.role, is_blocked };
        let (effects, of_attempts) = match all.card.run.status {
            CardStatus::Attempts => (Vec::new(), all.command(moved)?),
            _ => (lifecycle::apply(&mut all.card, moved)?, Vec::new()),
        };
        all.card.board = board.id.clone();
        all.card.lane = self.lane;
        all.follow_edit(&before.card, is_blocked)?;
        // A neighbour that has left meanwhile is no reason to refuse: the card then goes last.
        write.place(&mut all.card, column, self.before.as_ref()).await?;
        store_attempts(&mut write, &before, &mut all).await?;
        write.commit().await?;
        let card = boards.runs.perform_for_attempts(all, of_attempts).await?;
        boards.runs.perform(card, effects).await
    }
}

impl Handle<Boards> for CommentOnCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        boards.comment_on_card(&self.card, CommentAuthor::Person, &self.text).await
    }
}

impl Handle<Boards> for DeleteCard {
    async fn handle(self, boards: &Boards) -> Result<()> {
        // Tried first and not committed, so that a refusal leaves the card's worktree alone.
        let mut trial = boards.store.write_boards().await?;
        let card = read_on_board(&mut trial, &self.card).await?.card;
        remove_card(&mut trial, &card).await?;
        drop(trial);

        boards.runs.release(&card.id).await?;
        let mut write = boards.store.write_boards().await?;
        remove_card(&mut write, &card).await?;
        Ok(write.commit().await?)
    }
}

impl Handle<Boards> for SearchCards {
    async fn handle(self, boards: &Boards) -> Result<Vec<CardId>> {
        let query = self.query.to_lowercase();
        let words: Vec<&str> = query.split_whitespace().collect();
        let cards = boards.store.cards(&project_root(&self.project)?).await?;
        Ok(cards
            .into_iter()
            .filter(|card| has_all_words(card, &words))
            .map(|card| card.id)
            .collect())
    }
}

impl Boards {
    pub(crate) async fn comment_on_card(
        &self,
        card: &CardId,
        author: CommentAuthor,
        text: &str,
    ) -> Result<Card> {
        let comment = |all: &mut Attempts| {
            let before = all.card.clone();
            add_comment(&mut all.card, author, text, None)?;
            all.follow_edit(&before, false)
        };
        Ok(self.runs.change_attempts(card, comment).await?.0.card)
    }

    async fn prepare_card_fields(&self, root: &Path, fields: &mut CardFields) -> Result<()> {
        if let Some(name) = fields.workspace.as_mut().filter(|name| !name.trim().is_empty()) {
            *name = known_name(&self.projects.settings(Some(root)).await?, name)?;
        }
        if let Some(choices) = &fields.choices {
            self.projects.load(root).await?.check_options(choices)?;
        }
        // A card can be written while the project's config is broken.
        if let Ok(project) = self.projects.load(root).await {
            let texts = (fields.title.take(), fields.body.take(), fields.attachments.take());
            (fields.title, fields.body, fields.attachments) = project.mask(texts).await?;
        }
        Ok(())
    }
}

/// An attempt is written, moved and deleted only through its card.
async fn read_on_board(write: &mut BoardWrite<'_>, id: &CardId) -> Result<Attempts> {
    let all = read_attempts(write, id).await?;
    if all.card.attempt.is_some() {
        let (attempt, number) = (all.card.reference(), all.card.number);
        return Err(bad_request(format!(
            "#{attempt} is an attempt. Do that to card #{number}, and its attempts follow"
        )));
    }
    Ok(all)
}

/// Refused while a card waits for it, which would otherwise start without what it needs.
pub(super) async fn remove_card(write: &mut BoardWrite<'_>, card: &Card) -> Result<()> {
    if write.card(&card.id).await?.run.status == CardStatus::Attempts {
        let fault = "has attempts that are not merged. Keep one or discard them first";
        return Err(bad_request(format!("Card #{} {fault}", card.number)));
    }
    for mut dependent in write.dependents(card).await? {
        if card.role != ColumnRole::Done && dependent.role != ColumnRole::Done {
            return Err(bad_request(format!(
                "Card #{} comes after #{}. Remove that dependency first",
                dependent.number, card.number
            )));
        }
        dependent.after.retain(|number| *number != card.number);
        write.put_card(&mut dependent).await?;
    }
    Ok(write.delete_card(card).await?)
}

fn destination<'a>(
    boards: &'a [Board],
    column: Option<&ColumnId>,
    lane: Option<&LaneId>,
) -> Result<(&'a Board, &'a Column)> {
    let column_of = |board: &'a Board| match column {
        Some(id) => board.column(id),
        None => board.first_column(ColumnRole::Backlog),
    };
    let found = boards.iter().find_map(|board| Some((board, column_of(board)?)));
    let gone = || Failure::new(ErrorCode::NotFound, "That column was deleted. Choose another");
    let (board, column) = found.ok_or_else(gone)?;
    if let Some(lane) = lane {
        index_of(&board.lanes, lane)?;
    }
    Ok((board, column))
}

async fn check_dependencies(write: &mut BoardWrite<'_>, card: &Card) -> Result<()> {
    if card.after.is_empty() {
        return Ok(());
    }
    let graph = write.dependencies(&card.project).await?.into_iter().collect();
    dependencies::check(graph, card.number, &card.after).map_err(bad_request)
}

/// A new card begins in the backlog, and is moved from there.
fn blank_card(board: &Board, column: &Column, number: u32) -> Card {
    let now = porthole_store::now();
    Card {
        id: CardId::generate(),
        project: board.project.clone(),
        number,
        board: board.id.clone(),
        column: column.id.clone(),
        role: ColumnRole::Backlog,
        lane: None,
        position: 0.0,
        title: String::new(),
        workspace: None,
        body: String::new(),
        labels: Vec::new(),
        attachments: Vec::new(),
        after: Vec::new(),
        choices: Default::default(),
        scope: Default::default(),
        comments: Vec::new(),
        run: Default::default(),
        attempt: None,
        dropped_attempts: Vec::new(),
        created: now,
        updated: now,
    }
}

fn has_all_words(card: &Card, words: &[&str]) -> bool {
    let comments = card.comments.iter().map(|comment| &comment.text);
    let texts = [&card.title, &card.body].into_iter().chain(&card.labels).chain(comments);
    let texts: Vec<String> = texts.map(|text| text.to_lowercase()).collect();
    words.iter().all(|word| {
        word.trim_start_matches('#').parse() == Ok(card.number)
            || texts.iter().any(|text| text.contains(word))
    })
}
