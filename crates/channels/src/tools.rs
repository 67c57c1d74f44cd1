use std::path::PathBuf;

use porthole_config::Perk;
use porthole_protocol::{InsightKind, Label, Post, PostAuthor, PostId, View};
use porthole_tool::{
    Output, Plan, PrepareContext, Registry, Result, RunContext, Spec, Tool, ToolError, ToolKind,
    ToolRisk,
};
use porthole_turns::{ToolProvider, ToolScope};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Channels, channel_name, draft};

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[Insight::SPEC, Channel::SPEC];

const READ_POSTS: u32 = 50;

#[derive(Clone)]
struct Poster {
    channels: Channels,
    project: PathBuf,
    author: PostAuthor,
}

impl ToolProvider for Channels {
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry) {
        let ToolScope { project, session, agent, .. } = *scope;
        let author = PostAuthor { agent: agent.name.clone(), session: session.clone() };
        let poster = Poster { channels: self.clone(), project: project.root.clone(), author };
        if project.settings.has_perk(agent, Perk::Channel) {
            tools.add(Channel(poster.clone()));
        }
        // Nobody watches a card's chat, so its agent needs this at hand.
        tools.add(Insight { poster, deferred: project.card.is_none() });
    }
}

impl Poster {
    fn draft(&self, channel: Option<&str>, text: &str) -> Result<Post> {
        let post = draft(&self.project, channel.unwrap_or_default(), text);
        Ok(Post { author: Some(self.author.clone()), ..post.map_err(ToolError::failed)? })
    }

    fn plan<Job>(spec: Spec<'_>, post: Post, job: impl FnOnce(Post) -> Job) -> Plan<Job> {
        let what = post.kind.map_or("message", InsightKind::name);
        let (doing, done) = (format!("Posting a {what} in"), format!("Posted a {what} in"));
        let label = Label::new(&doing, &done, format!("#{}", post.channel));
        let access = spec.access(&post.channel);
        let preview = View::Code { language: "markdown".to_owned(), code: post.text.clone() };
        Plan::new(job(post), label).needs(access).preview(preview)
    }

    async fn publish(&self, post: Post) -> Result<Output> {
        let post = self.channels.publish(post).await.map_err(ToolError::failed)?;
        let id = post.id;
        Ok(Output::text(format!(
            "Posted as {id}. A reply of the user's comes to you as a message."
        )))
    }
}

struct Insight {
    poster: Poster,
    deferred: bool,
}

#[derive(Deserialize, JsonSchema)]
struct InsightArgs {
    kind: InsightKind,
    text: String,
    channel: Option<String>,
}

impl Tool for Insight {
    type Args = InsightArgs;
    type Prepared = Post;

    const SPEC: Spec<'static> = Spec::new(
        "insight",
        "Post what the user should know to the project's feed, in a few lines. \
         A blocker reaches their inbox.",
    )
    .kind(ToolKind::Channel)
    .risk(ToolRisk::Internal);

    fn spec(&self) -> Spec<'_> {
        Spec { deferred: self.deferred, ..Self::SPEC }
    }

    async fn prepare(&self, args: InsightArgs, _: &PrepareContext) -> Result<Plan<Post>> {
        let post = self.poster.draft(args.channel.as_deref(), &args.text)?;
        Ok(Poster::plan(Self::SPEC, Post { kind: Some(args.kind), ..post }, |post| post))
    }

    async fn run(&self, post: Post, _: &RunContext) -> Result<Output> {
        self.poster.publish(post).await
    }
}

struct Channel(Poster);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ChannelArgs {
    action: Action,
    /// Without one, read gives all, and send goes to general
    channel: Option<String>,
    text: Option<String>,
    /// The number of a post
    reply_to: Option<PostId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    #[serde(alias = "list")]
    Read,
    Send,
}

enum ChannelJob {
    Read(Option<String>),
    Send(Post),
}

impl Tool for Channel {
    type Args = ChannelArgs;
    type Prepared = ChannelJob;

    const SPEC: Spec<'static> = Spec::new(
        "channel",
        "Read the newest posts of the user and of other agents in the project's \
         channels, or send one.",
    )
    .always_loaded()
    .kind(ToolKind::Channel)
    .risk(ToolRisk::Internal);

    async fn prepare(&self, args: ChannelArgs, _: &PrepareContext) -> Result<Plan<ChannelJob>> {
        if let Action::Send = args.action {
            let post = self.0.draft(args.channel.as_deref(), &args.text.unwrap_or_default())?;
            let post = Post { reply_to: args.reply_to, ..post };
            return Ok(Poster::plan(Self::SPEC, post, ChannelJob::Send));
        }
        let channel = args.channel.as_deref().map(channel_name).transpose();
        let channel = channel.map_err(ToolError::failed)?;
        let subject = channel.clone().unwrap_or_default();
        let label = Label::new("Reading the channels", "Read the channels", &subject);
        let access = Self::SPEC.access(subject);
        Ok(Plan::new(ChannelJob::Read(channel), label).needs(access))
    }

    async fn run(&self, job: ChannelJob, _: &RunContext) -> Result<Output> {
        let Poster { channels, project, .. } = &self.0;
        let channel = match job {
            ChannelJob::Send(post) => return self.0.publish(post).await,
            ChannelJob::Read(channel) => channel,
        };
        let posts = channels.store.posts(project, channel.as_deref(), READ_POSTS).await;
        let posts: Vec<String> = posts.map_err(ToolError::failed)?.iter().map(listed).collect();
        Ok(Output::text(if posts.is_empty() {
            "Nothing was posted.".into()
        } else {
            posts.join("\n")
        }))
    }
}

/// Its text is indented, so that no line of it can pass for the head of another post.
fn listed(post: &Post) -> String {
    let author = post.author.as_ref().map(|author| format!("the agent {}", author.agent));
    let author = author.unwrap_or_else(|| "the user".to_owned());
    let mut head = format!("{}. In #{}, by {author}", post.id, post.channel);
    head.extend(post.kind.map(|kind| format!(", a {}", kind.name())));
    head.extend(post.reply_to.map(|id| format!(", in reply to {id}")));
    head.extend(post.open.then_some(", not answered yet"));
    format!("{head}:\n  {}", post.text.replace('\n', "\n  "))
}
