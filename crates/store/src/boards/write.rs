use std::path::Path;

use porthole_protocol::{BlobId, Board, BoardId, Card, CardId, CardNumber, Column, ColumnId};
use sqlx::{Sqlite, Transaction};

use super::{decode, read_board, read_boards, read_card};
use crate::json::encode;
use crate::{Result, Store, now};

/// Closer than this, two positions leave no room that is safe from rounding.
const MIN_GAP: f64 = 1e-6;

/// Reads and writes that no other process comes between. Dropped, it writes nothing.
///
/// It holds the store's one connection, so any other call to the store waits for its end.
pub struct BoardWrite<'a> {
    store: &'a Store,
    transaction: Transaction<'static, Sqlite>,
    unused_blobs: Vec<String>,
}

impl Store {
    pub async fn write_boards(&self) -> Result<BoardWrite<'_>> {
        let transaction = self.begin_write().await?;
        Ok(BoardWrite { store: self, transaction, unused_blobs: Vec::new() })
    }
}

impl BoardWrite<'_> {
    pub async fn commit(self) -> Result<()> {
        self.transaction.commit().await?;
        self.store.board_changed.send_replace(());
        // A file that stays behind costs only disk space.
        for blob in self.unused_blobs {
            if let Ok(file) = self.store.blob_path(&BlobId::new(blob)) {
                let _ = tokio::fs::remove_file(file).await;
            }
        }
        Ok(())
    }

    pub async fn board(&mut self, id: &BoardId) -> Result<Board> {
        read_board(&mut *self.transaction, id).await
    }

    pub async fn boards(&mut self, project: &Path) -> Result<Vec<Board>> {
        read_boards(&mut *self.transaction, project).await
    }

    pub async fn put_board(&mut self, board: &Board) -> Result<()> {
        sqlx::query(
            "INSERT INTO boards (id, project, board) VALUES (?1, ?2, ?3)
             ON CONFLICT (id) DO UPDATE SET board = ?3",
        )
        .bind(board.id.as_str())
        .bind(board.project.to_string_lossy())
        .bind(encode(board)?)
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    pub async fn delete_board(&mut self, id: &BoardId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM boards WHERE id = ?").bind(id.as_str());
        delete.execute(&mut *self.transaction).await?;
        Ok(())
    }

    pub async fn card(&mut self, id: &CardId) -> Result<Card> {
        read_card(&mut *self.transaction, id).await
    }

    /// The column's cards, from top to bottom.
    pub async fn cards_in(&mut self, column: &ColumnId) -> Result<Vec<Card>> {
        let query =
            sqlx::query_scalar("SELECT card FROM cards WHERE column_id = ? ORDER BY position");
        let rows: Vec<String> =
            query.bind(column.as_str()).fetch_all(&mut *self.transaction).await?;
        rows.iter().map(|json| decode(json)).collect()
    }

    pub async fn count_cards(&mut self, project: &Path) -> Result<u32> {
        let query = sqlx::query_scalar("SELECT count(column_id) FROM cards WHERE project = ?");
        Ok(query.bind(project.to_string_lossy()).fetch_one(&mut *self.transaction).await?)
    }

    pub async fn next_number(&mut self, project: &Path) -> Result<CardNumber> {
        let query =
            sqlx::query_scalar("SELECT coalesce(max(number), 0) + 1 FROM cards WHERE project = ?");
        Ok(query.bind(project.to_string_lossy()).fetch_one(&mut *self.transaction).await?)
    }

    /// Every card's number, with the numbers of those that it comes after.
    pub async fn dependencies(
        &mut self,
        project: &Path,
    ) -> Result<Vec<(CardNumber, Vec<CardNumber>)>> {
        let rows: Vec<(CardNumber, String)> = sqlx::query_as(
            "SELECT number, card -> 'after' FROM cards WHERE project = ? AND column_id IS NOT NULL",
        )
        .bind(project.to_string_lossy())
        .fetch_all(&mut *self.transaction)
        .await?;
        rows.iter().map(|(number, after)| Ok((*number, decode(after)?))).collect()
    }

    /// The cards that come after this one.
    pub async fn dependents(&mut self, card: &Card) -> Result<Vec<Card>> {
        let rows: Vec<String> = sqlx::query_scalar(
            "SELECT card FROM cards, json_each(card, '$.after')
             WHERE project = ? AND value = ? AND number IS NOT NULL",
        )
        .bind(card.project.to_string_lossy())
        .bind(card.number)
        .fetch_all(&mut *self.transaction)
        .await?;
        rows.iter().map(|json| decode(json)).collect()
    }

    /// The card's attempts in the order of their letters, with those that are dropped.
    pub async fn attempts_of(&mut self, card: &Card) -> Result<Vec<Card>> {
        let rows: Vec<String> = sqlx::query_scalar(
            "SELECT card FROM cards
             WHERE project = ? AND number IS NULL AND card ->> '$.attempt.of' = ? ORDER BY rowid",
        )
        .bind(card.project.to_string_lossy())
        .bind(card.id.as_str())
        .fetch_all(&mut *self.transaction)
        .await?;
        rows.iter().map(|json| decode(json)).collect()
    }

    /// Deletes a card, and gives its number to the attempt that was kept.
    pub async fn replace_card(&mut self, old: &Card, kept: &mut Card) -> Result<()> {
        let release = sqlx::query("UPDATE cards SET number = NULL WHERE id = ?");
        release.bind(old.id.as_str()).execute(&mut *self.transaction).await?;
        self.put_card(kept).await?;
        self.delete_card(old).await
    }

    pub async fn put_card(&mut self, card: &mut Card) -> Result<()> {
        card.updated = now();
        let is_on_board = card.attempt.is_none();
        sqlx::query(
            "INSERT INTO cards (id, project, number, revision, column_id, position, card)
             SELECT ?1, ?2, ?3, coalesce(max(revision), 0) + 1, ?4, ?5, ?6
             FROM cards WHERE project = ?2
             ON CONFLICT (id) DO UPDATE
             SET revision = excluded.revision, number = ?3, column_id = ?4, position = ?5, card = ?6",
        )
        .bind(card.id.as_str())
        .bind(card.project.to_string_lossy())
        .bind(is_on_board.then_some(card.number))
        .bind(is_on_board.then_some(card.column.as_str()))
        .bind(is_on_board.then_some(card.position))
        .bind(encode(card)?)
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// The card's pictures go with it, unless a session or another card has them.
    pub async fn delete_card(&mut self, card: &Card) -> Result<()> {
        let own_blobs = sqlx::query_scalar::<_, String>(
            "SELECT DISTINCT blob FROM card_blobs WHERE card = ?1
             AND blob NOT IN (SELECT blob FROM blob_uses)
             AND blob NOT IN (SELECT blob FROM proof_blobs)
             AND blob NOT IN (SELECT blob FROM card_blobs WHERE card != ?1)",
        );
        let own_blobs = own_blobs.bind(card.id.as_str()).fetch_all(&mut *self.transaction).await?;
        self.unused_blobs.extend(own_blobs);
        sqlx::query(
            "UPDATE cards SET column_id = NULL, position = NULL, card = NULL,
             revision = (SELECT max(revision) + 1 FROM cards WHERE project = ?2) WHERE id = ?1",
        )
        .bind(card.id.as_str())
        .bind(card.project.to_string_lossy())
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// Gives the card a position in a column of its role, above `before` or else last. It is yet to be put.
    pub async fn place(
        &mut self,
        card: &mut Card,
        column: &Column,
        before: Option<&CardId>,
    ) -> Result<()> {
        let mut gap = self.gap(&column.id, before).await?;
        if gap.1 - gap.0 < MIN_GAP {
            self.renumber(&column.id).await?;
            gap = self.gap(&column.id, before).await?;
        }
        card.column = column.id.clone();
        card.position = gap.0.midpoint(gap.1);
        Ok(())
    }

    /// The positions on either side of a place. Placing between them changes no other card.
    async fn gap(&mut self, column: &ColumnId, before: Option<&CardId>) -> Result<(f64, f64)> {
        let neighbours: (Option<f64>, Option<f64>) = sqlx::query_as(
            "WITH next AS (SELECT max(position) AS below FROM cards WHERE id = ?2 AND column_id = ?1)
             SELECT (SELECT max(position) FROM cards
                     WHERE column_id = ?1 AND position < coalesce(below, 1e308)), below
             FROM next",
        )
        .bind(column.as_str())
        .bind(before.map(CardId::as_str))
        .fetch_one(&mut *self.transaction)
        .await?;
        Ok(match neighbours {
            (Some(above), Some(below)) => (above, below),
            (Some(above), None) => (above, above + 2.0),
            (None, Some(below)) => (below - 2.0, below),
            (None, None) => (0.0, 2.0),
        })
    }

    async fn renumber(&mut self, column: &ColumnId) -> Result<()> {
        for (mut card, position) in self.cards_in(column).await?.into_iter().zip(1_u32..) {
            card.position = f64::from(position);
            self.put_card(&mut card).await?;
        }
        Ok(())
    }
}
