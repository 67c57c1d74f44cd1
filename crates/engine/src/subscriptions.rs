//! Each subscription is a stream that begins with the present state. Dropping it ends it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_stream::stream;
use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_protocol::request::{ListRoutines, ListSessions};
use porthole_protocol::{Event, Record, Seq, SessionId, Topic, Update};
use porthole_workspace::Workspace;
use tokio_util::task::AbortOnDropHandle;

use crate::feed::News;
use crate::folders::resolved;
use crate::project::project_root;
use crate::{Engine, Result};

/// Some of what is shown changes with time alone, such as a routine's next runs.
const REFRESH: Duration = Duration::from_secs(30);
/// A connection to another machine tells nobody of its state.
const LINK_POLL: Duration = Duration::from_secs(2);
const SHOWN_POSTS: u32 = 500;
/// Enough records to fill a window.
const END_RECORDS: Seq = 200;

type Updates = BoxStream<'static, Update>;

impl Engine {
    /// A session's records are given from after `after_seq`.
    pub async fn subscribe(&self, topic: Topic, after_seq: Seq) -> Result<Updates> {
        let engine = self.clone();
        Ok(match topic {
            Topic::Voice => engine.follow_voice()?,
            Topic::Desktop => engine.follow_desktop(),
            Topic::Board { project } => in_whole_steps(engine.follow_boards(project).await?),
            Topic::Inbox => engine.follow_inbox(),
            Topic::Channels { project } => engine.follow_posts(resolved(&project)),
            Topic::Routines { project } => engine.follow_routines(project),
            Topic::Project { path } => engine.follow_project(path).await?,
            Topic::Jobs { session } => engine.follow_jobs(move |engine| {
                let session = session.clone();
                async move { engine.workspace_for(&session).await }
            }),
            Topic::Session { id } => {
                in_whole_steps(engine.follow_session(id, after_seq, Vec::new()).await?)
            }
            Topic::SessionEnd { id } => in_whole_steps(engine.follow_end(id, after_seq).await?),
            Topic::Browser => {
                self.browser.updates().map(|update| Update::Browser { update }).boxed()
            }
        })
    }

    fn follow_inbox(self) -> Updates {
        self.on_change(REFRESH, |engine| async move {
            let blockers = engine.store.open_posts().await?;
            Ok(Update::Inbox { items: engine.inbox().await, blockers })
        })
    }

    fn follow_posts(self, project: PathBuf) -> Updates {
        let read = async |engine: Self, project: PathBuf| {
            Ok(Update::Posts { posts: engine.store.posts(&project, None, SHOWN_POSTS).await? })
        };
        self.on_change(REFRESH, move |engine| read(engine, project.clone()))
    }

    fn follow_routines(self, project: PathBuf) -> Updates {
        let read = async |engine: Self, project| {
            Ok(Update::Routines { routines: engine.call(ListRoutines { project }).await? })
        };
        self.on_change(REFRESH, move |engine| read(engine, project.clone()))
    }

    async fn follow_project(self, path: PathBuf) -> Result<Updates> {
        let project = project_root(&path)?;
        let root = project.clone();
        let jobs = self.clone().follow_jobs(move |engine| {
            let root = root.clone();
            async move { engine.workspace(&root).await }
        });
        let read = async |engine: Self, project| {
            Ok(Update::Sessions { sessions: engine.call(ListSessions { project }).await? })
        };
        let links = self.clone().follow_links(project.clone());
        let sessions = self.on_change(REFRESH, move |engine| read(engine, project.clone()));
        Ok(futures::stream::select_all([sessions, jobs, links]).boxed())
    }

    /// The config is read only where a connection was made, or a workspace is on another machine.
    fn follow_links(self, project: PathBuf) -> Updates {
        let read = async |engine: Self, project: PathBuf| {
            let is_all_here =
                engine.remotes.all().is_empty() && engine.workspaces.roots_elsewhere().is_empty();
            let project = if is_all_here { None } else { engine.load_project(&project).await.ok() };
            Ok(Update::Links { links: project.map(|it| engine.links(&it)).unwrap_or_default() })
        };
        self.on_change(LINK_POLL, move |engine| read(engine, project.clone()))
    }

    /// Gives what `read` gives, whenever that has changed. It reads at least once a `period`.
    fn on_change<Reading>(
        self,
        period: Duration,
        read: impl Fn(Self) -> Reading + Send + 'static,
    ) -> Updates
    where
        Reading: Future<Output = Result<Update>> + Send,
    {
        let (mut changes, mut stored) = (self.feed.changes(), self.store.changes());
        without_repeats(in_whole_steps(Box::pin(stream! {
            loop {
                let reading = read(self.clone());
                // What cannot be read now is given when it can.
                if let Ok(update) = reading.await {
                    yield update;
                }
                tokio::select! {
                    _ = changes.changed() => {}
                    _ = stored.changed() => {}
                    () = tokio::time::sleep(period) => {}
                }
            }
        })))
    }

    fn follow_jobs<Finding>(self, find: impl Fn(Self) -> Finding + Send + 'static) -> Updates
    where
        Finding: Future<Output = Result<Arc<dyn Workspace>>> + Send,
    {
        without_repeats(in_whole_steps(Box::pin(stream! {
            // A workspace is replaced when its settings change, and its jobs' channel ends with it.
            loop {
                let finding = find(self.clone());
                let Ok(workspace) = finding.await else { break };
                let (mut jobs, supervisor) = (workspace.jobs(), self.workspaces.supervisor_of(&workspace));
                drop(workspace);
                loop {
                    let changed = supervisor.changed();
                    let current = jobs.borrow_and_update().clone();
                    yield Update::Jobs { services: supervisor.statuses(&current), jobs: current };
                    tokio::select! {
                        () = changed => {}
                        change = jobs.changed() => if change.is_err() { break },
                    }
                }
            }
        })))
    }

    async fn follow_end(self, id: SessionId, after: Seq) -> Result<Updates> {
        if after > 0 {
            return self.follow_session(id, after, Vec::new()).await;
        }
        let skipped = self.store.last_seq(&id).await?.saturating_sub(END_RECORDS);
        let start_of_turn = match self.store.turn_of(&id, skipped).await? {
            Some(turn) => self.store.records_until(&id, turn - 1, turn).await?,
            None => Vec::new(),
        };
        self.follow_session(id, skipped, start_of_turn).await
    }

    /// The first update holds `records`, and then all that is stored after `last`.
    async fn follow_session(
        self,
        id: SessionId,
        mut last: Seq,
        mut records: Vec<Record>,
    ) -> Result<Updates> {
        self.store.session(&id).await?;
        let (mut notices, streaming) = self.feed.follow(&id);
        let mut stored = self.store.changes();
        records.extend(self.store.records(&id, last).await?);
        if has_open_turn(&records) {
            self.close_crashed_turn(&id).await;
        }
        Ok(Box::pin(stream! {
            last = last_seq(&records, last);
            yield Update::Records { records };
            if streaming.after == last {
                for live in streaming.so_far {
                    yield Update::Live { live };
                }
            }
            loop {
                let notice = tokio::select! {
                    biased;
                    notice = notices.recv() => notice.ok(),
                    _ = stored.changed() => None,
                };
                if notice.as_ref().is_some_and(|notice| notice.session != id) {
                    continue;
                }
                let records = match notice.as_ref().map(|notice| &notice.news) {
                    Some(News::Live { after, live }) if *after == last => {
                        yield Update::Live { live: live.clone() };
                        continue;
                    }
                    Some(News::Live { .. }) => continue,
                    Some(News::Record(record)) if record.seq == last + 1 => vec![record.clone()],
                    _ => self.store.records(&id, last).await.unwrap_or_default(),
                };
                if !records.is_empty() {
                    last = last_seq(&records, last);
                    yield Update::Records { records };
                }
            }
        }))
    }
}

fn last_seq(records: &[Record], otherwise: Seq) -> Seq {
    records.last().map_or(otherwise, |record| record.seq)
}

fn has_open_turn(records: &[Record]) -> bool {
    let last_boundary = records.iter().rev().find_map(|record| match record.event {
        Event::TurnStarted { .. } => Some(true),
        Event::TurnEnded { .. } => Some(false),
        _ => None,
    });
    last_boundary.unwrap_or(!records.is_empty())
}

/// Works out each update in a task of its own. A reader of several streams leaves one unpolled
/// while it deals with another, and one that was left in mid-query would keep the store from all.
fn in_whole_steps(updates: Updates) -> Updates {
    let step = |updates: Updates| async {
        let (next, rest) =
            AbortOnDropHandle::new(tokio::spawn(updates.into_future())).await.ok()?;
        Some((next?, rest))
    };
    futures::stream::unfold(updates, step).boxed()
}

fn without_repeats(updates: Updates) -> Updates {
    let mut last = None;
    let is_new = move |update: &Update| {
        std::future::ready(last.replace(update.clone()).as_ref() != Some(update))
    };
    updates.filter(is_new).boxed()
}
