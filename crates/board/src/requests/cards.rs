//! Writing, moving, finding and deleting cards.

use std::path::Path;

use porthole_card::dependencies;
use porthole_card::lifecycle::{self, Event};
use porthole_project::{known_name, project_root};
use porthole_protocol::request::{
    AddCard, CommentOnCard, DeleteCard, MoveCard, SearchCards, UpdateCard,
};
use porthole_protocol::{
    Board, Card, CardFields, CardId, Column, ColumnId, ColumnRole, CommentAuthor, ErrorCode,
    Failure, Handle, LaneId, bad_request,
};
use porthole_store::BoardWrite;

use super::boards::index_of;
use crate::fields::{add_comment, apply_fields};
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
        let mut card = write.card(&self.card).await?;
        let came_after = card.after.clone();
        apply_fields(&mut card, self.fields)?;
        let mut effects = Vec::new();
        if card.after != came_after {
            check_dependencies(&mut write, &card).await?;
            effects = lifecycle::apply(&mut card, Event::DependenciesChanged { is_blocked })?;
        }
        write.put_card(&mut card).await?;
        write.commit().await?;
        boards.runs.perform(card, effects).await
    }
}

impl Handle<Boards> for MoveCard {
    async fn handle(self, boards: &Boards) -> Result<Card> {
        let card = boards.store.card(&self.card).await?;
        boards.runs.recover_card(&card).await?;
        let is_blocked = boards.runs.is_blocked(&card.project, &card.after).await?;

        let mut write = boards.store.write_boards().await?;
        let mut card = write.card(&self.card).await?;
        let all = write.boards(&card.project).await?;
        let (board, column) = destination(&all, Some(&self.column), self.lane.as_ref())?;
        let effects = lifecycle::apply(&mut card, Event::Moved { to: column.role, is_blocked })?;
        card.board = board.id.clone();
        card.lane = self.lane;
        // A neighbour that has left meanwhile is no reason to refuse: the card then goes last.
        write.place(&mut card, column, self.before.as_ref()).await?;
        write.put_card(&mut card).await?;
        write.commit().await?;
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
        let card = trial.card(&self.card).await?;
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
        self.store.try_update_card(card, |card| add_comment(card, author, text, None)).await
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

/// Refused while a card waits for it, which would otherwise start without what it needs.
pub(super) async fn remove_card(write: &mut BoardWrite<'_>, card: &Card) -> Result<()> {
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
