//! Every request that the engine handles. On the wire one is `{"method": …, "params": {…}}`.

mod app;
mod panels;
mod projects;
mod sessions;
mod settings;
mod voice;

use serde::{Deserialize, Serialize};

pub use self::app::*;
pub use self::panels::*;
pub use self::projects::*;
pub use self::sessions::*;
pub use self::settings::*;
pub use self::voice::*;
use crate::Failure;
pub use crate::archive::{ExportSession, ForkSession, SaveSession, SearchSessions};
pub use crate::board::requests::*;
pub use crate::cause::{BisectProof, ConfirmFix, RevertHunks, StopBisect, TraceProof, TraceSteps};
pub use crate::channel::{DismissBlocker, ReplyToPost, SendPost};
pub use crate::config_entry::{ChangeConfig, ListConfigEntries, SyncWorkspace};
pub use crate::design::{InspectElement, PreviewDesign, ProveDesign, TakeBackdrop};
pub use crate::desktop::{ListScreenSources, TakeScreenshot};
pub use crate::disk::{CleanDisk, MeasureDisk};
pub use crate::file::{
    AttachExcerpt, AttachUpload, GetWorkingCopy, ListFolder, OpenFile, ResolveFiles, SaveFile,
    SearchText,
};
pub use crate::git::{
    DraftPullRequest, GetCheckLog, GetGitProgress, GetGitState, GetPullRequest, GetReviewDiff,
    ListBranches, ListChangedFiles, ProposeCommitMessage, RevertChange, RunGitTask, StageChanges,
    StopGitTask, UndoRevert, UnstageChanges,
};
pub use crate::guest::{InstallAdapter, ListMissingAdapters};
pub use crate::import::{ListImports, SetImport};
pub use crate::mcp::{
    AddMcpServer, ListMcpServers, RemoveMcpServer, RestartMcpServer, SignInToMcpServer,
};
pub use crate::offline::{GetOfflineModels, PausePull, PullModel};
pub use crate::proof::{
    AcceptProof, AddProof, DeleteProof, ExportProof, ExportSignIn, ForgetProofSecrets,
    GetRecording, ListProofs, ProvideForProof, ReadProof, RestoreProof, RewriteProof, RunProof,
    StopProof,
};
pub use crate::routine::{DeleteRoutine, ListRoutines, PreviewSchedule, RunRoutine, SaveRoutine};
pub use crate::terminal::{
    AcknowledgeOutput, CloseTerminal, FindTerminalFiles, MaskTerminalText, OpenTerminal,
    OpenTerminalUrl, ResizeTerminal, WriteToTerminal,
};
pub use crate::workspace::LocateSession;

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
            "project.move" MoveProject -> (),
            "project.example" CopyExample -> $crate::Project,
            "project.trust" TrustProject -> $crate::Project,
            "project.folders" ListFolders -> $crate::FolderListing,
            "project.files" FindFiles -> Vec<String>,
            "project.shortcuts" ListPromptCompletions -> $crate::PromptCompletions,
            "project.source" ReadSource -> String,
            "file.workingCopy" GetWorkingCopy -> $crate::WorkingCopy,
            "file.open" OpenFile -> Option<$crate::OpenedFile>,
            "file.save" SaveFile -> $crate::SaveOutcome,
            "file.resolve" ResolveFiles -> Vec<Option<String>>,
            "file.list" ListFolder -> $crate::FolderEntries,
            "file.search" SearchText -> $crate::TextMatches,
            "file.attachExcerpt" AttachExcerpt -> $crate::Attachment,
            "file.attachUpload" AttachUpload -> $crate::Attachment,
            "cause.trace" TraceProof -> $crate::Trace,
            "cause.traceSteps" TraceSteps -> $crate::Trace,
            "cause.bisect" BisectProof -> $crate::Bisection,
            "cause.confirmFix" ConfirmFix -> $crate::ProofReport,
            "cause.stop" StopBisect -> (),
            "cause.revert" RevertHunks -> (),
            "session.list" ListSessions -> Vec<$crate::SessionSummary>,
            "session.records" GetRecords -> Vec<$crate::Record>,
            "session.page" GetPage -> Vec<$crate::Record>,
            "session.send" SendPrompt -> $crate::SessionSummary,
            "session.stop" StopTurn -> (),
            "session.withdraw" WithdrawPrompt -> (),
            "session.tighten" TightenPreset -> (),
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
            "changes.uncertain" ListUncertainChanges -> Vec<$crate::FileDiff>,
            "changes.undoChosen" UndoChosen -> $crate::Changes,
            "changes.displaced" ListDisplaced -> Vec<$crate::Displaced>,
            "changes.restore" RestoreDisplaced -> $crate::Changes,
            "changes.redo" Redo -> $crate::Changes,
            "changes.revert" RevertFile -> $crate::Changes,
            "git.state" GetGitState -> Option<$crate::GitState>,
            "git.files" ListChangedFiles -> Vec<$crate::ChangedFile>,
            "git.diff" GetReviewDiff -> $crate::ReviewDiff,
            "git.stage" StageChanges -> (),
            "git.unstage" UnstageChanges -> (),
            "git.revert" RevertChange -> Vec<$crate::FileChange>,
            "git.undoRevert" UndoRevert -> $crate::Changes,
            "git.branches" ListBranches -> Vec<$crate::GitBranch>,
            "git.propose" ProposeCommitMessage -> $crate::ProposedMessage,
            "git.run" RunGitTask -> $crate::GitOutcome,
            "git.progress" GetGitProgress -> Option<$crate::GitProgress>,
            "git.stop" StopGitTask -> (),
            "git.draftPullRequest" DraftPullRequest -> $crate::PullRequestDraft,
            "git.pullRequest" GetPullRequest -> Option<$crate::PullRequestStatus>,
            "git.checkLog" GetCheckLog -> Option<String>,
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
            "card.openPage" OpenCardPage -> (),
            "card.commandPage" CommandCardPage -> (),
            "card.startAttempts" StartAttempts -> $crate::Card,
            "card.keepAttempt" KeepAttempt -> $crate::Card,
            "card.discard" DiscardCardWork -> $crate::Card,
            "board.rehearse" Rehearse -> $crate::Rehearsal,
            "channel.send" SendPost -> $crate::Post,
            "channel.reply" ReplyToPost -> $crate::Post,
            "channel.dismiss" DismissBlocker -> (),
            "proof.list" ListProofs -> Vec<$crate::ProofReport>,
            "proof.recording" GetRecording -> $crate::Recording,
            "proof.provide" ProvideForProof -> (),
            "proof.forget" ForgetProofSecrets -> (),
            "proof.signIn" ExportSignIn -> String,
            "proof.run" RunProof -> $crate::ProofReport,
            "proof.stop" StopProof -> (),
            "proof.add" AddProof -> $crate::ProofReport,
            "proof.read" ReadProof -> String,
            "proof.rewrite" RewriteProof -> $crate::ProofReport,
            "proof.delete" DeleteProof -> (),
            "proof.accept" AcceptProof -> (),
            "proof.restore" RestoreProof -> (),
            "proof.export" ExportProof -> String,
            "routine.list" ListRoutines -> Vec<$crate::RoutineSummary>,
            "routine.preview" PreviewSchedule -> $crate::Timetable,
            "routine.save" SaveRoutine -> (),
            "routine.delete" DeleteRoutine -> (),
            "routine.run" RunRoutine -> $crate::RoutineRun,
            "setup.list" ListConfigEntries -> Vec<$crate::ConfigEntry>,
            "setup.change" ChangeConfig -> $crate::FileDiff,
            "setup.sync" SyncWorkspace -> $crate::Synced,
            "provider.list" ListProviders -> Vec<$crate::Provider>,
            "provider.connect" ConnectProvider -> $crate::Provider,
            "provider.disconnect" DisconnectProvider -> (),
            "provider.startSignIn" StartSignIn -> String,
            "provider.finishSignIn" FinishSignIn -> Option<$crate::Provider>,
            "provider.pasteSignIn" PasteSignIn -> (),
            "provider.cancelSignIn" CancelSignIn -> (),
            "model.abilities" SetModelAbilities -> (),
            "model.offline" GetOfflineModels -> $crate::OfflineModels,
            "model.pull" PullModel -> Option<$crate::ModelRef>,
            "model.pause" PausePull -> (),
            "settings.getDefaults" GetDefaults -> $crate::UserDefaults,
            "settings.defaults" SetDefaults -> (),
            "guest.missing" ListMissingAdapters -> Vec<$crate::MissingAdapter>,
            "guest.install" InstallAdapter -> $crate::ModelRef,
            "rules.list" ListRules -> $crate::RuleBook,
            "rules.explain" Explain -> $crate::Explanation,
            "rules.set" SetRule -> (),
            "rules.forget" ForgetAnswer -> (),
            "import.list" ListImports -> Vec<$crate::Import>,
            "import.set" SetImport -> (),
            "mcp.list" ListMcpServers -> Vec<$crate::McpServer>,
            "mcp.add" AddMcpServer -> (),
            "mcp.remove" RemoveMcpServer -> (),
            "mcp.restart" RestartMcpServer -> (),
            "mcp.signIn" SignInToMcpServer -> String,
            "job.dev" StartDevServer -> (),
            "service.restart" RestartService -> (),
            "job.output" GetJobOutput -> $crate::JobOutput,
            "job.kill" KillJob -> (),
            "terminal.open" OpenTerminal -> $crate::TerminalTab,
            "terminal.write" WriteToTerminal -> (),
            "terminal.resize" ResizeTerminal -> (),
            "terminal.acknowledge" AcknowledgeOutput -> (),
            "terminal.close" CloseTerminal -> (),
            "terminal.mask" MaskTerminalText -> String,
            "terminal.files" FindTerminalFiles -> Vec<Option<String>>,
            "terminal.openUrl" OpenTerminalUrl -> (),
            "browser.command" CommandBrowser -> (),
            "design.inspect" InspectElement -> $crate::InspectedElement,
            "design.preview" PreviewDesign -> $crate::Preview,
            "design.backdrop" TakeBackdrop -> $crate::Backdrop,
            "design.prove" ProveDesign -> $crate::ProofReport,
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

/// Answers a request. `Owner` is the service of the feature that the request belongs to.
pub trait Handle<Owner>: Method {
    fn handle(self, owner: &Owner) -> impl Future<Output = Result<Self::Reply, Failure>> + Send;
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
    /// Whether the request only reads or stops something, so that even an agent may make it.
    pub fn is_harmless(&self) -> bool {
        use Request::*;
        matches!(
            self,
            AcknowledgeOutput(_)
                | GetAppInfo(_)
                | GetBlob(_)
                | GetCardDiff(_)
                | GetGitProgress(_)
                | GetGitState(_)
                | GetJobOutput(_)
                | GetPage(_)
                | GetProject(_)
                | GetRecords(_)
                | ListBoards(_)
                | GetReviewDiff(_)
                | ListChangedFiles(_)
                | ListChanges(_)
                | ListDisplaced(_)
                | ListProjects(_)
                | ListProviders(_)
                | ListSessions(_)
                | ListPromptCompletions(_)
                | ListUncertainChanges(_)
                | OpenProject(_)
                | StopBisect(_)
                | StopCard(_)
                | StopProof(_)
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
