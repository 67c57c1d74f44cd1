//! A project's boards as they stand, and as they change.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_stream::stream;
use futures::stream::BoxStream;
use porthole_config::KanbanConfig;
use porthole_project::project_root;
use porthole_protocol::{Board, BoardUpdate, Update};
use tokio::time::Instant;

use crate::{Boards, Result};

/// Reading the config is most of what an idle window would cost.
const CONFIG_POLL: Duration = Duration::from_secs(5);
const FIRST_BOARD: &str = "Main";

pub(crate) fn first_board(root: &Path) -> Board {
    Board::new(root.to_owned(), FIRST_BOARD.to_owned())
}

impl Boards {
    /// There is always a board, since the first is made on demand.
    pub(crate) async fn boards_of(&self, root: &Path) -> Result<Vec<Board>> {
        self.boards_or(&first_board(root)).await
    }

    /// The project's boards. Where it has none, `first` is stored.
    pub(crate) async fn boards_or(&self, first: &Board) -> Result<Vec<Board>> {
        let root = first.project.as_path();
        let boards = self.store.boards(root).await?;
        if !boards.is_empty() {
            return Ok(boards);
        }
        let mut write = self.store.write_boards().await?;
        if write.boards(root).await?.is_empty() {
            write.put_board(first).await?;
        }
        let boards = write.boards(root).await?;
        write.commit().await?;
        Ok(boards)
    }

    /// Also gives the revision that it shows.
    pub(crate) async fn whole_boards(&self, root: &Path) -> Result<(BoardUpdate, i64)> {
        if let Err(failure) = self.runs.recover(root).await {
            tracing::warn!("cards that were cut off are not marked yet: {failure}");
        }
        let parallel = self.parallel_cards(root).await;
        let (update, revision) = self.boards_since(root, 0, parallel).await?;
        Ok((BoardUpdate { whole: true, removed: Vec::new(), ..update }, revision))
    }

    pub async fn follow_boards(self, path: PathBuf) -> Result<BoxStream<'static, Update>> {
        let root = project_root(&path)?;
        let (mut changes, mut stored) = (self.store.card_changes(), self.store.changes());
        let (update, mut revision) = self.whole_boards(&root).await?;
        let (mut boards, mut parallel) = (update.boards.clone(), update.parallel);
        Ok(Box::pin(stream! {
            yield Update::Board { update };
            let (mut now_parallel, mut config_read) = (parallel, Instant::now());
            loop {
                tokio::select! {
                    _ = changes.changed() => {}
                    _ = stored.changed() => {}
                    () = tokio::time::sleep(CONFIG_POLL) => {}
                }
                if config_read.elapsed() >= CONFIG_POLL {
                    now_parallel = self.parallel_cards(&root).await;
                    config_read = Instant::now();
                }
                // What cannot be read now is given when it can.
                let Ok((update, newest)) = self.boards_since(&root, revision, now_parallel).await
                else {
                    continue;
                };
                let before = (revision, &boards, parallel);
                if !update.cards.is_empty() || (newest, &update.boards, update.parallel) != before {
                    (revision, boards, parallel) = (newest, update.boards.clone(), update.parallel);
                    yield Update::Board { update };
                }
            }
        }))
    }

    async fn boards_since(
        &self,
        root: &Path,
        revision: i64,
        parallel: u32,
    ) -> Result<(BoardUpdate, i64)> {
        // Cards first, so that none is in a column that is newer than the boards.
        let changes = self.store.cards_since(root, revision).await?;
        let boards = self.boards_of(root).await?;
        let (mut cards, removed) = (changes.changed, changes.removed);
        for unstored in self.runs.unstored(root) {
            cards.retain(|card| card.id != unstored.id);
            cards.push(unstored);
        }
        Ok((BoardUpdate { whole: false, boards, cards, removed, parallel }, changes.revision))
    }

    /// A broken config is reported when a card runs, and must not hide the board.
    async fn parallel_cards(&self, root: &Path) -> u32 {
        let settings = self.projects.settings(Some(root)).await;
        settings.map_or_else(|_| KanbanConfig::default(), |it| it.config.kanban).parallel
    }
}
