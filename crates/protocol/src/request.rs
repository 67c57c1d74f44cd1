//! Every request that the engine handles. On the wire one is `{"method": …, "params": {…}}`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::archive::{ExportSession, ForkSession, SaveSession, SearchSessions};
pub use crate::board::requests::*;
pub use crate::channel::{DismissBlocker, ReplyToPost, SendPost};
pub use crate::desktop::{ListScreenSources, TakeScreenshot};
pub use crate::disk::{CleanDisk, MeasureDisk};
pub use crate::mcp::{
    AddMcpServer, ListMcpServers, RemoveMcpServer, RestartMcpServer, SignInToMcpServer,
};
pub use crate::offline::{GetOfflineModels, PausePull, PullModel};
pub use crate::proof::{
    AddProof, DeleteProof, ExportProof, GetRecording, ListProofs, ReadProof, RewriteProof, RunProof,
};
pub use crate::routine::{DeleteRoutine, ListRoutines, PreviewSchedule, RunRoutine, SaveRoutine};
pub use crate::setup::{ChangeSetup, ListSetup, SyncWorkspace};
pub use crate::workspace::LocateSession;
use crate::{
    Action, Answer, AskId, BlobId, BrowserCommand, Choices, JobId, ModelRef, Preset, Prompt,
    Remembered, Seq, SessionId, UndoScope,
};

/// Hands the table of methods to a macro: the name on the wire, the parameters, the reply.
#[macro_export]
macro_rules! for_each_method {
    ($callback:ident) => {
        $callback! {
            "app.info" GetAppInfo -> $crate::AppInfo,
            "app.doctor" Doctor -> Vec<$crate::Check>,
            "disk.measure" MeasureDisk -> Vec<$crate::DiskUse>,
            "disk.clean" CleanDisk -> (),
            "editor.open" OpenInEditor -> (),
            "blob.put" PutImage -> $crate::Image,
            "blob.get" GetBlob -> String,
            "project.list" ListProjects -> Vec<$crate::RecentProject>,
            "project.open" OpenProject -> $crate::Project,
            "project.get" GetProject -> $crate::Project,
            "project.close" CloseProject -> (),
            "project.example" CopyExample -> $crate::Project,
            "project.trust" TrustProject -> $crate::Project,
            "project.folders" ListFolders -> $crate::FolderListing,
            "project.files" FindFiles -> Vec<String>,
            "project.shortcuts" ListShortcuts -> $crate::Shortcuts,
            "project.source" ReadSource -> String,
            "session.list" ListSessions -> Vec<$crate::SessionSummary>,
            "session.records" GetRecords -> Vec<$crate::Record>,
            "session.page" GetPage -> Vec<$crate::Record>,
            "session.send" SendPrompt -> $crate::SessionSummary,
            "session.stop" StopTurn -> (),
            "session.answer" AnswerAsk -> (),
            "session.rename" RenameSession -> (),
            "session.delete" DeleteSession -> (),
            "session.search" SearchSessions -> Vec<$crate::SessionMatch>,
            "session.fork" ForkSession -> $crate::SessionSummary,
            "session.export" ExportSession -> String,
            "session.save" SaveSession -> String,
            "session.locate" LocateSession -> Option<String>,
            "session.tour" StartTour -> $crate::SessionSummary,
            "changes.list" ListChanges -> Vec<$crate::FileDiff>,
            "changes.undo" Undo -> $crate::Changes,
            "changes.redo" Redo -> $crate::Changes,
            "changes.revert" RevertFile -> $crate::Changes,
            "board.list" ListBoards -> $crate::BoardUpdate,
            "board.add" AddBoard -> $crate::Board,
            "board.edit" EditBoard -> $crate::Board,
            "board.delete" DeleteBoard -> (),
            "card.add" AddCard -> $crate::Card,
            "card.update" UpdateCard -> $crate::Card,
            "card.move" MoveCard -> $crate::Card,
            "card.comment" CommentOnCard -> $crate::Card,
            "card.delete" DeleteCard -> (),
            "card.search" SearchCards -> Vec<$crate::CardId>,
            "card.run" RunCard -> $crate::Card,
            "card.stop" StopCard -> $crate::Card,
            "card.sendBack" SendCardBack -> $crate::Card,
            "card.diff" GetCardDiff -> Vec<$crate::FileDiff>,
            "card.merge" MergeCard -> $crate::MergeResult,
            "card.resolve" ResolveCardConflict -> $crate::Card,
            "card.pullRequest" OpenPullRequest -> String,
            "card.preview" PreviewCard -> String,
            "card.discard" DiscardCardWork -> $crate::Card,
            "board.rehearse" Rehearse -> $crate::Rehearsal,
            "channel.send" SendPost -> $crate::Post,
            "channel.reply" ReplyToPost -> $crate::Post,
            "channel.dismiss" DismissBlocker -> (),
            "proof.list" ListProofs -> Vec<$crate::ProofReport>,
            "proof.recording" GetRecording -> $crate::Recording,
            "proof.run" RunProof -> $crate::ProofReport,
            "proof.add" AddProof -> $crate::ProofReport,
            "proof.read" ReadProof -> String,
            "proof.rewrite" RewriteProof -> $crate::ProofReport,
            "proof.delete" DeleteProof -> (),
            "proof.export" ExportProof -> String,
            "routine.list" ListRoutines -> Vec<$crate::RoutineSummary>,
            "routine.preview" PreviewSchedule -> $crate::Timetable,
            "routine.save" SaveRoutine -> (),
            "routine.delete" DeleteRoutine -> (),
            "routine.run" RunRoutine -> $crate::RoutineRun,
            "setup.list" ListSetup -> Vec<$crate::SetupEntry>,
            "setup.change" ChangeSetup -> $crate::FileDiff,
            "setup.sync" SyncWorkspace -> $crate::Synced,
            "provider.list" ListProviders -> Vec<$crate::Provider>,
            "provider.connect" ConnectProvider -> $crate::Provider,
            "provider.disconnect" DisconnectProvider -> (),
            "model.offline" GetOfflineModels -> $crate::OfflineModels,
            "model.pull" PullModel -> Option<$crate::ModelRef>,
            "model.pause" PausePull -> (),
            "settings.defaults" SetDefaults -> (),
            "rules.list" ListRules -> $crate::RuleBook,
            "rules.explain" Explain -> $crate::Explanation,
            "rules.set" SetRule -> (),
            "rules.forget" ForgetAnswer -> (),
            "mcp.list" ListMcpServers -> Vec<$crate::McpServer>,
            "mcp.add" AddMcpServer -> (),
            "mcp.remove" RemoveMcpServer -> (),
            "mcp.restart" RestartMcpServer -> (),
            "mcp.signIn" SignInToMcpServer -> String,
            "job.dev" StartDevServer -> $crate::Job,
            "job.output" GetJobOutput -> $crate::JobOutput,
            "job.kill" KillJob -> (),
            "browser.command" CommandBrowser -> (),
            "screen.list" ListScreenSources -> $crate::ScreenSources,
            "screen.capture" TakeScreenshot -> $crate::Image,
            "voice.enter" EnterVoice -> (),
            "voice.act" ActOnVoice -> (),
            "voice.devices" ListVoiceDevices -> $crate::VoiceDevices,
            "voice.transcribe" Transcribe -> String,
            "voice.say" Say -> (),
        }
    };
}

/// Ties a request's parameters to its reply.
pub trait Method: Into<Request> {
    type Reply: Serialize;
}

macro_rules! declare_requests {
    ($($name:literal $params:ident -> $reply:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(tag = "method", content = "params")]
        pub enum Request {
            $(#[serde(rename = $name)] $params($params),)*
        }

        $(
            impl Method for $params {
                type Reply = $reply;
            }

            impl From<$params> for Request {
                fn from(params: $params) -> Self {
                    Self::$params(params)
                }
            }
        )*
    };
}

for_each_method!(declare_requests);

impl Request {
    /// It only reads or stops something, so it does not matter whose hand made it.
    pub fn is_harmless(&self) -> bool {
        use Request::*;
        matches!(
            self,
            GetAppInfo(_)
                | GetBlob(_)
                | GetCardDiff(_)
                | GetJobOutput(_)
                | GetPage(_)
                | GetProject(_)
                | GetRecords(_)
                | ListBoards(_)
                | ListChanges(_)
                | ListProjects(_)
                | ListProviders(_)
                | ListSessions(_)
                | ListShortcuts(_)
                | OpenProject(_)
                | StopCard(_)
                | StopTurn(_)
        )
    }
}

/// Parameters have no `Debug`, since some carry a key that must reach no log.
macro_rules! parameters {
    ($($item:item)*) => {
        $(
            #[derive(Clone, Serialize, Deserialize, TS)]
            #[serde(rename_all = "camelCase")]
            #[ts(optional_fields = nullable)]
            $item
        )*
    };
}

pub(crate) use parameters;

parameters! {
    pub struct GetAppInfo {}

    pub struct Doctor {
        pub project: Option<PathBuf>,
    }

    /// Starts the person's editor, on the machine that the engine runs on.
    pub struct OpenInEditor {
        pub project: PathBuf,
        /// Relative to the project, or absolute. Without one, the project's folder is opened.
        pub path: Option<String>,
        pub line: Option<u32>,
    }

    pub struct PutImage {
        pub base64: String,
    }

    /// Gives the bytes in base64.
    pub struct GetBlob {
        pub blob: BlobId,
    }

    pub struct ListProjects {}

    /// Reads the project's settings anew, and puts it first among the recent ones.
    pub struct OpenProject {
        pub path: PathBuf,
    }

    /// Reads the project's settings anew. A project that was closed stays closed.
    pub struct GetProject {
        pub path: PathBuf,
    }

    /// Stops its turns and jobs, and takes it off the recent ones. Its sessions are kept.
    pub struct CloseProject {
        pub path: PathBuf,
    }

    /// Opens a fresh copy of the example project.
    pub struct CopyExample {}

    pub struct TrustProject {
        pub path: PathBuf,
        /// Of the settings that the person saw. Without one, trust is withdrawn.
        pub fingerprint: Option<String>,
    }

    /// Without a path, lists the home folder.
    pub struct ListFolders {
        pub path: Option<PathBuf>,
    }

    /// The paths that best match what follows an `@`.
    pub struct FindFiles {
        pub project: PathBuf,
        pub query: String,
    }

    pub struct ListShortcuts {
        pub project: PathBuf,
    }

    /// The text of a file in the project.
    pub struct ReadSource {
        pub project: PathBuf,
        pub path: String,
    }

    pub struct ListSessions {
        pub project: PathBuf,
    }

    pub struct GetRecords {
        pub session: SessionId,
    }

    /// The records from `first` to `last`, both included.
    pub struct GetPage {
        pub session: SessionId,
        pub first: Seq,
        pub last: Seq,
    }

    /// Starts a turn, or steers the one that runs. When it fails, nothing was stored.
    pub struct SendPrompt {
        pub project: PathBuf,
        /// Without one, a session is begun.
        pub session: Option<SessionId>,
        pub prompt: Prompt,
        /// Paths to attach, relative to the project or absolute.
        pub files: Vec<String>,
        pub choices: Choices,
    }

    /// Returns when the turn has ended.
    pub struct StopTurn {
        pub session: SessionId,
    }

    pub struct AnswerAsk {
        pub session: SessionId,
        pub id: AskId,
        pub answer: Answer,
    }

    pub struct RenameSession {
        pub session: SessionId,
        pub title: String,
    }

    pub struct DeleteSession {
        pub session: SessionId,
    }

    /// Copies the example and starts a turn on it whose replies are played from a file.
    pub struct StartTour {}

    /// All that the session has changed and not taken back.
    pub struct ListChanges {
        pub session: SessionId,
    }

    /// Takes back a turn and those after it; without `turn`, the last one.
    pub struct Undo {
        pub session: SessionId,
        pub turn: Option<Seq>,
        pub scope: UndoScope,
    }

    /// Takes back the newest undo. A new turn ends the chance.
    pub struct Redo {
        pub session: SessionId,
    }

    pub struct RevertFile {
        pub session: SessionId,
        /// As in its `FileDiff`.
        pub path: String,
    }

    /// Asks each provider that has a key, and each local server, for its models.
    pub struct ListProviders {
        pub project: Option<PathBuf>,
    }

    /// Tests a key or a base URL, and saves it only if it works. Where no default model is set,
    /// the provider's first becomes it.
    pub struct ConnectProvider {
        /// A known provider's id, or a new name for the server at `base_url`.
        pub id: String,
        pub key: Option<String>,
        pub base_url: Option<String>,
    }

    /// Forgets a saved key.
    pub struct DisconnectProvider {
        pub id: String,
    }

    /// Writes what is given to the user's config.
    pub struct SetDefaults {
        pub model: Option<ModelRef>,
        pub preset: Option<Preset>,
        pub tray: Option<bool>,
    }

    pub struct ListRules {
        pub project: PathBuf,
    }

    pub struct Explain {
        pub project: PathBuf,
        pub key: String,
        pub subject: String,
        pub choices: Choices,
    }

    /// Puts a rule last under its key in the user's config; without an action, removes it.
    pub struct SetRule {
        pub key: String,
        pub pattern: String,
        pub action: Option<Action>,
    }

    pub struct ForgetAnswer {
        pub project: PathBuf,
        pub remembered: Remembered,
    }

    /// Starts the project's dev command, or gives the job that already runs it, and opens its URL
    /// in the browser once it prints one. From then on the agent may start it unasked.
    pub struct StartDevServer {
        pub project: PathBuf,
    }

    pub struct GetJobOutput {
        pub project: PathBuf,
        pub job: JobId,
        pub from: u64,
    }

    /// Turns voice mode on, and is sent again when any of these changes.
    pub struct EnterVoice {
        /// Its names prime the recogniser.
        pub project: PathBuf,
        /// Whose replies and asks are read out, and whose turn "stop" stops.
        pub session: Option<SessionId>,
        pub devices: crate::DeviceChoice,
    }

    pub struct ActOnVoice {
        pub action: crate::VoiceAction,
    }

    pub struct ListVoiceDevices {}

    /// The words in a WAV file.
    pub struct Transcribe {
        pub project: Option<PathBuf>,
        pub file: PathBuf,
    }

    /// Returns when the text has been spoken, or written to the WAV file `out`.
    pub struct Say {
        pub project: Option<PathBuf>,
        pub text: String,
        pub out: Option<PathBuf>,
    }

    pub struct KillJob {
        pub project: PathBuf,
        pub job: JobId,
    }

    pub struct CommandBrowser {
        /// In which the sources of picks and console errors are looked for.
        pub project: Option<PathBuf>,
        pub command: BrowserCommand,
    }
}
