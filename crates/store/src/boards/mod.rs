//! Boards and cards. Each is one JSON value, beside the few columns that queries need.

mod write;

use std::path::Path;

use porthole_protocol::{Board, BoardId, Card, CardId, SessionId};
use sqlx::SqliteExecutor;
use tokio::sync::watch;
pub use write::BoardWrite;

use crate::json::decode;
use crate::{Result, Store, StoreError};

/// What happened to a project's cards after some revision.
#[derive(Debug, Default)]
pub struct CardChanges {
    /// The revision to ask from next time.
    pub revision: i64,
    /// The changed attempts, and then the changed cards by position.
    pub changed: Vec<Card>,
    pub removed: Vec<CardId>,
}

impl Store {
    pub async fn board(&self, id: &BoardId) -> Result<Board> {
        read_board(&self.pool, id).await
    }

    /// The project's boards, the oldest first.
    pub async fn boards(&self, project: &Path) -> Result<Vec<Board>> {
        read_boards(&self.pool, project).await
    }

    pub async fn card(&self, id: &CardId) -> Result<Card> {
        read_card(&self.pool, id).await
    }

    pub async fn card_of_session(&self, project: &Path, id: &SessionId) -> Result<Option<Card>> {
        let sql = "SELECT card FROM cards WHERE project = ? AND card ->> '$.run.session' = ?";
        let query = sqlx::query_scalar(sql).bind(project.to_string_lossy()).bind(id.as_str());
        let json: Option<String> = query.fetch_optional(&self.pool).await?;
        json.as_deref().map(decode).transpose()
    }

    /// The cards of all of the project's boards, by position.
    pub async fn cards(&self, project: &Path) -> Result<Vec<Card>> {
        let mut cards = self.cards_and_attempts(project).await?;
        cards.retain(|card| card.attempt.is_none());
        Ok(cards)
    }

    /// All that can have a run of its own.
    pub async fn cards_and_attempts(&self, project: &Path) -> Result<Vec<Card>> {
        Ok(self.cards_since(project, 0).await?.changed)
    }

    pub async fn cards_since(&self, project: &Path, revision: i64) -> Result<CardChanges> {
        let rows: Vec<(String, i64, Option<String>)> = sqlx::query_as(
            "SELECT id, revision, card FROM cards WHERE project = ? AND revision > ?
             ORDER BY position, number, rowid",
        )
        .bind(project.to_string_lossy())
        .bind(revision)
        .fetch_all(&self.pool)
        .await?;
        let mut changes = CardChanges { revision, ..CardChanges::default() };
        for (id, revision, json) in rows {
            changes.revision = changes.revision.max(revision);
            match json {
                Some(json) => changes.changed.push(decode(&json)?),
                None => changes.removed.push(CardId::new(id)),
            }
        }
        Ok(changes)
    }

    /// Fires when this process has changed a board or a card. Another process tells nobody.
    pub fn card_changes(&self) -> watch::Receiver<()> {
        self.board_changed.subscribe()
    }

    /// No process writes between the read and the write. A card whose `role` is changed moves to
    /// the end of the first column with that role.
    pub async fn update_card(&self, id: &CardId, change: impl FnOnce(&mut Card)) -> Result<Card> {
        let change = |card: &mut Card| {
            change(card);
            Ok(())
        };
        self.try_update_card(id, change).await
    }

    /// As [`Self::update_card`]. When `change` fails, nothing is written.
    pub async fn try_update_card<E: From<StoreError>>(
        &self,
        id: &CardId,
        change: impl FnOnce(&mut Card) -> std::result::Result<(), E>,
    ) -> std::result::Result<Card, E> {
        let mut write = self.write_boards().await?;
        let before = write.card(id).await?;
        let mut card = before.clone();
        change(&mut card)?;
        if card == before {
            return Ok(card);
        }
        if card.role != before.role && card.attempt.is_none() {
            let board = write.board(&card.board).await?;
            if let Some(column) = board.first_column(card.role) {
                write.place(&mut card, column, None).await?;
            }
        }
        write.put_card(&mut card).await?;
        write.commit().await?;
        Ok(card)
    }
}

async fn read_board(from: impl SqliteExecutor<'_>, id: &BoardId) -> Result<Board> {
    let query = sqlx::query_scalar("SELECT board FROM boards WHERE id = ?").bind(id.as_str());
    let json: Option<String> = query.fetch_optional(from).await?;
    decode(&json.ok_or(StoreError::Deleted("board"))?)
}

async fn read_boards(from: impl SqliteExecutor<'_>, project: &Path) -> Result<Vec<Board>> {
    let query = sqlx::query_scalar("SELECT board FROM boards WHERE project = ? ORDER BY rowid");
    let rows: Vec<String> = query.bind(project.to_string_lossy()).fetch_all(from).await?;
    rows.iter().map(|json| decode(json)).collect()
}

async fn read_card(from: impl SqliteExecutor<'_>, id: &CardId) -> Result<Card> {
    let query = sqlx::query_scalar("SELECT card FROM cards WHERE id = ? AND card IS NOT NULL");
    let json: Option<String> = query.bind(id.as_str()).fetch_optional(from).await?;
    decode(&json.ok_or(StoreError::Deleted("card"))?)
}
