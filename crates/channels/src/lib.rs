//! A project's feed, where agents post and the person replies.

mod tools;

use std::path::{Path, PathBuf};

use porthole_chats::Chats;
use porthole_project::project_root;
use porthole_protocol::request::{DismissBlocker, ReplyToPost, SendPost, SendPrompt};
use porthole_protocol::{
    Effect, Event, Failure, Handle, InsightKind, Post, Prompt, Record, SessionId, TurnOptions,
    Update, bad_request,
};
use porthole_session::{REFRESH, Sessions, Timeline, Updates};
use porthole_store::Store;
use porthole_text::one_line;
use porthole_workspace::real_path;
pub use tools::SPECS;

type Result<T> = std::result::Result<T, Failure>;

const SHOWN_POSTS: u32 = 500;
const DEFAULT_CHANNEL: &str = "general";
const LONGEST_NAME: usize = 40;
const LONGEST_POST: usize = 20_000;
const QUOTED_BYTES: usize = 500;

#[derive(Clone)]
pub struct Channels {
    pub store: Store,
    pub sessions: Sessions,
    pub chats: Chats,
}

impl Handle<Channels> for SendPost {
    async fn handle(self, channels: &Channels) -> Result<Post> {
        channels.publish(draft(&project_root(&self.project)?, &self.channel, &self.text)?).await
    }
}

impl Handle<Channels> for ReplyToPost {
    async fn handle(self, channels: &Channels) -> Result<Post> {
        let post = channels.store.post(self.post).await?;
        let reply =
            Post { reply_to: Some(post.id), ..draft(&post.project, &post.channel, &self.text)? };
        if let Some(author) = &post.author {
            channels.send_reply(&author.session, &post, &reply.text).await?;
        }
        channels.store.close_post(post.id).await?;
        channels.publish(reply).await
    }
}

impl Handle<Channels> for DismissBlocker {
    async fn handle(self, channels: &Channels) -> Result<()> {
        channels.store.close_post(self.post).await?;
        channels.sessions.feed.notify_change();
        Ok(())
    }
}

impl Channels {
    pub fn follow(&self, project: &Path) -> Updates {
        let read = async |store: Store, project: PathBuf| {
            Ok(Update::Posts { posts: store.posts(&project, None, SHOWN_POSTS).await? })
        };
        let (store, project) = (self.store.clone(), real_path(project));
        self.sessions.on_change(REFRESH, move || read(store.clone(), project.clone()))
    }

    async fn publish(&self, post: Post) -> Result<Post> {
        let open = post.kind == Some(InsightKind::Blocker);
        let post = self.store.add_post(Post { open, at: porthole_store::now(), ..post }).await?;
        self.sessions.feed.notify_change();
        Ok(post)
    }

    /// The reply steers the session's turn, or starts one like its last. A deleted session is told nothing.
    async fn send_reply(&self, session: &SessionId, post: &Post, reply: &str) -> Result<()> {
        let records = self.store.records(session, 0).await?;
        if records.is_empty() {
            return Ok(());
        }
        let quoted = porthole_text::clip(&post.text, QUOTED_BYTES).replace('\n', "\n> ");
        let sending = SendPrompt {
            project: post.project.clone(),
            session: Some(session.clone()),
            prompt: Prompt::text(format!(
                "On your post in #{}:\n> {quoted}\n\n{reply}",
                post.channel
            )),
            files: Vec::new(),
            choices: last_options(&records),
        };
        sending.handle(&self.chats).await.map(drop)
    }
}

fn last_options(records: &[Record]) -> TurnOptions {
    let mut choices = TurnOptions::default();
    for record in Timeline::new(records).conversation() {
        match &record.event {
            Event::TurnStarted { agent, model, preset, variant, mode, .. } => {
                (choices.agent, choices.model) = (Some(agent.clone()), Some(model.clone()));
                (choices.preset, choices.mode) = (Some(*preset), Some(*mode));
                choices.variant.clone_from(variant);
            }
            Event::CallFinished { result, .. } => {
                for effect in &result.effects {
                    if let Effect::ModeChanged { mode } = effect {
                        choices.mode = Some(*mode);
                    }
                }
            }
            _ => {}
        }
    }
    choices
}

fn channel_name(written: &str) -> Result<String> {
    match written.trim().trim_start_matches('#') {
        "" => Ok(DEFAULT_CHANNEL.to_owned()),
        name => {
            Ok(one_line("channel's name", name, LONGEST_NAME)?.to_lowercase().replace(' ', "-"))
        }
    }
}

/// A plain message of the person's.
fn draft(project: &Path, channel: &str, text: &str) -> Result<Post> {
    let text = text.trim().replace("\r\n", "\n");
    if text.is_empty() || text.chars().nth(LONGEST_POST).is_some() {
        return Err(bad_request(format!("Write 1 to {LONGEST_POST} characters")));
    }
    Ok(Post {
        id: 0,
        project: project.to_owned(),
        channel: channel_name(channel)?,
        kind: None,
        author: None,
        text,
        reply_to: None,
        open: false,
        at: 0,
    })
}
