//! Takes a request or a subscription to the feature that owns it.
//!
//! An `async fn` is compiled in each crate that awaits it, with all that it awaits in turn. So the
//! futures here are boxed by plain functions, or each program would compile every feature again.

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use porthole_app::{App, follow_project, follow_session_jobs};
use porthole_board::Boards;
use porthole_causes::Causes;
use porthole_changes::SessionChanges;
use porthole_channels::Channels;
use porthole_chats::Chats;
use porthole_devices::Devices;
use porthole_git::Repositories;
use porthole_models::Models;
use porthole_proofs::Proofs;
use porthole_protocol::request::*;
use porthole_protocol::{ErrorCode, Seq, Topic, Update, failure, for_each_method};
use porthole_routines::Routines;
use porthole_session::{Sessions, Updates, poll_on_task};
use porthole_settings::SettingsEditor;
use porthole_terminal::Terminals;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use tokio::task::JoinHandle;

use crate::{Engine, Result};

/// A request that the engine knows the owner of.
pub trait Route: Method {
    fn route(self, engine: &Engine) -> BoxFuture<'_, Result<Self::Reply>>;
}

macro_rules! routes {
    ($($field:ident: $owner:ty => [$($request:ty),* $(,)?],)*) => {$($(
        impl Route for $request {
            fn route(self, engine: &Engine) -> BoxFuture<'_, Result<Self::Reply>> {
                Handle::<$owner>::handle(self, &engine.$field).boxed()
            }
        }
    )*)*};
}

routes! {
    app: App => [
        InspectElement, PreviewDesign, ProveDesign, TakeBackdrop,
        CleanDisk, CloseProject, CommandBrowser, CopyExample, Doctor, FindFiles, GetAppInfo,
        GetBlob, GetJobOutput, GetProject, KillJob, ListFolders, ListProjects, MeasureDisk,
        MoveProject, OpenInEditor, OpenProject, PutImage, ReadSource, RestartService, StartDevServer, StartTour,
        TrustProject,
    ],
    app: App => [
        AttachExcerpt, AttachUpload, GetWorkingCopy, ListFolder, OpenFile, ResolveFiles, SaveFile,
        SearchText,
    ],
    boards: Boards => [
        AddBoard, AddCard, CommentOnCard, DeleteBoard, DeleteCard, DiscardCardWork, EditBoard,
        GetCardDiff, ListBoards, MergeCard, MoveCard, OpenPullRequest, PreviewCard, Rehearse,
        ResolveCardConflict, RunCard, SearchCards, SendCardBack, StopCard, UpdateCard,
        CommandCardPage, KeepAttempt, OpenCardPage, StartAttempts,
    ],
    causes: Causes => [BisectProof, ConfirmFix, RevertHunks, StopBisect, TraceProof, TraceSteps],
    changes: SessionChanges => [
        ListChanges, ListDisplaced, ListUncertainChanges, Redo, RestoreDisplaced, RevertFile, Undo,
        UndoChosen,
    ],
    channels: Channels => [DismissBlocker, ReplyToPost, SendPost],
    chats: Chats => [
        DeleteSession, ExportSession, ForkSession, ListPromptCompletions, LocateSession, SaveSession,
        SearchSessions, SendPrompt,
    ],
    devices: Devices => [
        ActOnVoice, EnterVoice, ListScreenSources, ListVoiceDevices, Say, TakeScreenshot,
        Transcribe,
    ],
    git: Repositories => [
        DraftPullRequest, GetCheckLog, GetGitProgress, GetGitState, GetPullRequest, GetReviewDiff,
        ListBranches, ListChangedFiles, ProposeCommitMessage, RevertChange, RunGitTask,
        StageChanges, StopGitTask, UndoRevert, UnstageChanges,
    ],
    models: Models => [
        CancelSignIn, GetOfflineModels, PasteSignIn, PausePull, PullModel, StartSignIn,
        SyncWorkspace,
    ],
    proofs: Proofs => [
        AcceptProof, AddProof, DeleteProof, ExportProof, ExportSignIn, ForgetProofSecrets, GetRecording, ListProofs, ProvideForProof, ReadProof,
        RestoreProof, RewriteProof, RunProof, StopProof,
    ],
    routines: Routines => [DeleteRoutine, ListRoutines, PreviewSchedule, RunRoutine, SaveRoutine],
    sessions: Sessions => [
        GetPage, GetRecords, ListSessions, RenameSession, StopTurn, TightenPreset, WithdrawPrompt,
    ],
    settings: SettingsEditor => [
        AddMcpServer, ChangeConfig, ConnectProvider, DisconnectProvider, Explain, ForgetAnswer,
        ListMcpServers, ListProviders, ListRules, ListConfigEntries, RemoveMcpServer, RestartMcpServer,
        SetDefaults, SetRule, SignInToMcpServer,
        ListImports, SetImport, FinishSignIn, SetModelAbilities,
        InstallAdapter, ListMissingAdapters, GetDefaults,
    ],
    terminals: Terminals => [
        AcknowledgeOutput, CloseTerminal, FindTerminalFiles, MaskTerminalText, OpenTerminal,
        OpenTerminalUrl, ResizeTerminal, WriteToTerminal,
    ],
}

/// An agent that has the mouse must not approve its own call, by whichever transport.
impl Route for AnswerAsk {
    fn route(self, engine: &Engine) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            engine.devices.require_user()?;
            self.handle(&engine.sessions).await
        })
    }
}

impl Engine {
    pub async fn call<M: Route>(&self, params: M) -> Result<M::Reply> {
        params.route(self).await
    }

    /// A subscription begins with the present state, and ends when it is dropped. A session's
    /// records are given from after `after_seq`.
    pub fn subscribe(&self, topic: Topic, after_seq: Seq) -> BoxFuture<'_, Result<Updates>> {
        self.follow(topic, after_seq).boxed()
    }

    async fn follow(&self, topic: Topic, after_seq: Seq) -> Result<Updates> {
        Ok(match topic {
            Topic::Voice => self.devices.as_ref().clone().follow_voice()?,
            Topic::Desktop => self.devices.as_ref().clone().follow_desktop(),
            Topic::Board { project } => {
                poll_on_task(self.boards.as_ref().clone().follow_boards(project).await?)
            }
            Topic::Inbox => self.sessions.clone().follow_inbox(),
            Topic::Channels { project } => self.channels.follow(&project),
            Topic::Routines { project } => self.routines.as_ref().clone().follow(project),
            Topic::Bisect { project } => self.causes.follow(&project)?,
            Topic::Project { path } => follow_project(&self.app, &path)?,
            Topic::Jobs { session } => follow_session_jobs(&self.app, session),
            Topic::Session { id } => self.sessions.clone().follow(id, after_seq).await?,
            Topic::SessionEnd { id } => self.sessions.clone().follow_end(id, after_seq).await?,
            Topic::Terminals { project } => self.terminals.follow_tabs(&project),
            Topic::Terminal { id, viewer } => self.terminals.follow_output(&id, viewer)?,
            Topic::CardPage { card } => self.boards.follow_page(&card)?,
            Topic::Browser => {
                self.projects.browser.updates().map(|update| Update::Browser { update }).boxed()
            }
        })
    }

    pub async fn handle(&self, request: Request) -> Result<Value> {
        let reply = self.answer(request).await?;
        serde_json::from_str(reply.get()).map_err(failure(ErrorCode::Internal))
    }

    /// Gives the reply as JSON text, for a transport. As a [`Value`], a long chat takes ten times
    /// the memory.
    ///
    /// The work is finished even when its caller goes away, so that a closed connection leaves
    /// nothing half done.
    pub async fn answer(&self, request: Request) -> Result<Box<RawValue>> {
        if !request.is_harmless() {
            self.devices.require_user()?;
        }
        self.spawn_reply(request).await.map_err(failure(ErrorCode::Internal))?
    }

    fn spawn_reply(&self, request: Request) -> JoinHandle<Result<Box<RawValue>>> {
        macro_rules! dispatch {
            ($($name:literal $params:ident -> $reply:ty,)*) => {
                match request {
                    $(Request::$params(params) => reply_to(self.clone(), $name, params).boxed(),)*
                }
            };
        }
        tokio::spawn(for_each_method!(dispatch))
    }
}

async fn reply_to<M: Route>(engine: Engine, method: &str, params: M) -> Result<Box<RawValue>> {
    let reply = params.route(&engine).await;
    let reply = reply.inspect_err(|failure| tracing::info!("{method} failed: {failure}"))?;
    to_raw_value(&reply).map_err(failure(ErrorCode::Internal))
}
