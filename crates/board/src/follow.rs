//! A project's boards as they stand, and as they change.

use std::path::{Path, PathBuf};
use std::time::Duration;

use async_stream::stream;
use futures::stream::BoxStream;
use porthole_card::evidence;
use porthole_config::KanbanConfig;
use porthole_project::project_root;
use porthole_protocol::{Board, BoardUpdate, Card, Outdated, Update};
use tokio::time::Instant;

use crate::{Boards, Result};

/// Reading the config is most of what an idle window would cost.
const CONFIG_POLL: Duration = Duration::from_secs(5);
/// The user may edit a card's worktree, and only git can tell that its evidence is then out of date.
const EVIDENCE_POLL: Duration = Duration::from_secs(30);
const FIRST_BOARD: &str = "Main";

pub(crate) fn first_board(root: &Path) -> Board {
    Board::new(root.to_owned(), FIRST_BOARD.to_owned())
}

/// What the project's config says of its boards.
#[derive(Clone, PartialEq)]
pub(crate) struct BoardSettings {
    parallel: u32,
    /// The project's gate, empty for none. None where the config cannot be read.
    gate: Option<String>,
}

impl BoardSettings {
    /// The gate can change in a file that nobody watches, so this is worked out at each read.
    pub(crate) fn mark_outdated(&self, card: &mut Card) {
        let Some(gate) = &self.gate else { return };
        let outdated = evidence::outdated(card, Some(gate));
        if let Some(evidence) = &mut card.run.evidence {
            evidence.outdated = outdated;
        }
    }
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

    pub(crate) async fn whole_boards(&self, root: &Path) -> Result<BoardUpdate> {
        self.recover(root).await;
        Ok(self.boards_since(root, 0, &self.board_settings(root).await).await?.0)
    }

    pub async fn follow_boards(self, path: PathBuf) -> Result<BoxStream<'static, Update>> {
        let root = project_root(&path)?;
        let (mut changes, mut stored) = (self.store.card_changes(), self.store.changes());
        self.recover(&root).await;
        let mut shown = self.board_settings(&root).await;
        let (update, mut revision) = self.boards_since(&root, 0, &shown).await?;
        let mut boards = update.boards.clone();
        Ok(Box::pin(stream! {
            yield Update::Board { update };
            let (mut settings, mut config_read) = (shown.clone(), Instant::now());
            let mut evidence_read = Instant::now();
            loop {
                tokio::select! {
                    _ = changes.changed() => {}
                    _ = stored.changed() => {}
                    () = tokio::time::sleep(CONFIG_POLL) => {}
                }
                if config_read.elapsed() >= CONFIG_POLL {
                    settings = self.board_settings(&root).await;
                    config_read = Instant::now();
                }
                if evidence_read.elapsed() >= EVIDENCE_POLL {
                    for card in self.store.cards_and_attempts(&root).await.unwrap_or_default() {
                        self.runs.refresh_evidence(&card).await;
                    }
                    evidence_read = Instant::now();
                }
                let since = if settings == shown { revision } else { 0 };
                // What cannot be read now is given when it can.
                let Ok((mut update, newest)) = self.boards_since(&root, since, &settings).await
                else {
                    continue;
                };
                update.whole = settings != shown;
                let has_cards = update.whole || !update.cards.is_empty();
                if !has_cards && newest == revision && update.boards == boards {
                    continue;
                }
                revision = newest;
                boards.clone_from(&update.boards);
                shown.clone_from(&settings);
                let changed = update.cards.iter().chain(&update.attempts);
                let rewound: Vec<Card> = changed.filter(has_other_files).cloned().collect();
                yield Update::Board { update };
                // An undo marks the evidence, and cannot tell whether a redo has restored its files.
                for card in rewound {
                    self.runs.refresh_evidence(&card).await;
                }
            }
        }))
    }

    /// A broken config is reported when a card runs, and must not hide the board.
    pub(crate) async fn board_settings(&self, root: &Path) -> BoardSettings {
        match self.projects.settings(Some(root)).await {
            Ok(settings) => BoardSettings {
                parallel: settings.config.kanban.parallel,
                gate: Some(settings.config.gate.clone().unwrap_or_default()),
            },
            Err(_) => BoardSettings { parallel: KanbanConfig::default().parallel, gate: None },
        }
    }

    async fn recover(&self, root: &Path) {
        if let Err(failure) = self.runs.recover(root).await {
            tracing::warn!("cards that were interrupted are not marked yet: {failure}");
        }
    }

    /// Also gives the revision that the update shows. Since revision 0, it holds everything.
    async fn boards_since(
        &self,
        root: &Path,
        revision: i64,
        settings: &BoardSettings,
    ) -> Result<(BoardUpdate, i64)> {
        // Cards first, so that none is in a column that is newer than the boards.
        let changes = self.store.cards_since(root, revision).await?;
        let boards = self.boards_of(root).await?;
        let mut cards = changes.changed;
        for unstored in self.runs.unstored(root) {
            cards.retain(|card| card.id != unstored.id);
            cards.push(unstored);
        }
        cards.iter_mut().for_each(|card| settings.mark_outdated(card));
        let (cards, attempts) = cards.into_iter().partition(|card| card.attempt.is_none());
        let whole = revision == 0;
        let removed = if whole { Vec::new() } else { changes.removed };
        let update =
            BoardUpdate { whole, boards, cards, attempts, removed, parallel: settings.parallel };
        Ok((update, changes.revision))
    }
}

fn has_other_files(card: &&Card) -> bool {
    card.run.evidence.as_ref().is_some_and(|it| it.outdated == Some(Outdated::FilesChanged))
}
