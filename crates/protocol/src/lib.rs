//! The types that all of Porthole shares: ids, messages, events, requests and error codes.
//!
//! The UI's types are generated from these. Whatever an [`Event`] holds is stored, so it changes
//! only in ways that keep old logs readable.

mod archive;
mod ask;
mod board;
mod browser;
mod cause;
mod change;
mod channel;
mod config_entry;
mod design;
mod desktop;
mod disk;
mod endpoint;
mod env_file;
mod error;
mod event;
mod file;
mod gate;
mod git;
mod guest;
mod hook;
mod id;
mod import;
mod job;
pub mod json;
mod loops;
mod mcp;
mod message;
mod model;
mod offline;
mod pick;
mod project;
mod prompt;
mod proof;
mod proof_step;
pub mod request;
mod routine;
mod rule;
mod service;
mod session;
mod side_effect;
mod terminal;
mod todo;
#[cfg(test)]
mod typescript;
mod update;
mod view;
mod voice;
mod workspace;

pub use archive::*;
pub use ask::*;
pub use board::*;
pub use browser::*;
pub use cause::{
    BisectTrial, Bisection, ChangeSource, HistoryChange, Logpoint, LogpointHit, OriginKind,
    RevertOutcome, Trace, TraceOrigin, TracedFunction, TracedResponse, Variable,
};
pub use change::*;
pub use channel::{InsightKind, Post, PostAuthor, PostId};
pub use config_entry::{ConfigAction, ConfigChange, ConfigEntry, ConfigEntryKind, Synced};
pub use design::{
    Backdrop, DesignToken, InspectedElement, Preview, PreviewEdit, PreviewedElement, TokenKind,
    TokenOrigin,
};
pub use desktop::{DesktopHold, ScreenSource, ScreenSources};
pub use disk::{DiskPart, DiskUse};
pub use endpoint::*;
pub use env_file::{has_env_file_name, is_env_file};
pub use error::*;
pub use event::*;
pub use file::{
    AttachedDocument, Excerpt, FileContent, FolderEntries, LineEnding, OpenedFile, ReadOnlyReason,
    SaveOutcome, TextEncoding, TextFormat, TextMatch, TextMatches, WorkingCopy,
};
pub use gate::*;
pub use git::{
    ChangeScope, ChangedFile, CheckState, Comparison, GitBranch, GitOperation, GitOutcome,
    GitPlace, GitProgress, GitRefusal, GitState, GitTask, ProposedMessage, PullRequestCheck,
    PullRequestComment, PullRequestDraft, PullRequestStatus, ReviewDiff,
};
pub use guest::{GUEST_PROVIDER, GuestSession, MissingAdapter};
pub use hook::{CommandHook, HookEvent};
pub use id::*;
pub use import::Import;
pub use job::*;
pub use loops::*;
pub use mcp::*;
pub use message::*;
pub use model::*;
pub use offline::{ModelDownload, OfflineModel, OfflineModels};
pub use pick::*;
pub use project::*;
pub use prompt::*;
pub use proof::{
    ChangedRegion, OldCodeResult, PROOFS_FOLDER, PickedTarget, Proof, ProofAuthor, ProofChange,
    ProofEnding, ProofNeed, ProofReport, ProofRun, Recording, Sight, Still,
};
pub use proof_step::{ProofAction, ProofButton, ProofStep, ProofTarget, ProofViewport, UNIQUE};
pub use request::{Handle, Method, Request};
pub use routine::{Routine, RoutineRun, RoutineSummary, Timetable};
pub use rule::*;
pub use service::*;
pub use session::*;
pub use side_effect::SideEffect;
pub use terminal::{ShellStatus, TerminalOutput, TerminalSize, TerminalState, TerminalTab};
pub use todo::*;
pub use update::*;
pub use view::*;
pub use voice::*;
pub use workspace::{DEFAULT_WORKSPACE, LOCAL_WORKSPACE, Link, LinkState, NamedWorkspace};
