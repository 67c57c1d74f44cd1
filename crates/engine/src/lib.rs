//! Builds the features, and takes each request of a transport to the feature that owns it.

mod dispatch;
use std::path::PathBuf;
use std::sync::Arc;

use porthole_app::App;
use porthole_board::Boards;
use porthole_causes::Causes;
use porthole_changes::SessionChanges;
use porthole_channels::Channels;
use porthole_chats::Chats;
use porthole_config::Dirs;
use porthole_devices::Devices;
use porthole_git::Repositories;
use porthole_models::Models;
use porthole_project::{Folders, ProjectOptions, Projects};
use porthole_proofs::Proofs;
use porthole_protocol::{ErrorCode, Failure, failure};
use porthole_routines::Routines;
use porthole_session::Sessions;
use porthole_settings::SettingsEditor;
use porthole_store::Store;
use porthole_terminal::Terminals;
use porthole_tool::Spec;
use porthole_turns::{ToolProviders, Turns};
use porthole_worktrees::Worktrees;

pub mod logging;
mod runtime;

pub use dispatch::Route;
pub use porthole_board as board;
pub use porthole_causes as causes;
#[cfg(feature = "desktop")]
pub use porthole_devices::set_main_thread;
pub use porthole_project::data_folder;
pub use porthole_routines::Clock;
pub use runtime::runtime;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Someone is there to answer. Otherwise what would ask is refused.
    pub attended: bool,
    /// The process stays up, so it fires routines, and runs the cards that another process left in the queue.
    pub resident: bool,
    /// The folder that the window or the server was started on.
    pub start_project: Option<PathBuf>,
    /// Takes every project's settings as trusted, without keeping that.
    pub trust_projects: bool,
    /// Holds the user's config and all data, in place of `PORTHOLE_HOME` or the platform's folders.
    pub home: Option<PathBuf>,
    /// The clock that routines go by.
    pub clock: Clock,
}

#[derive(Clone)]
pub struct Engine {
    pub app: Arc<App>,
    pub boards: Arc<Boards>,
    pub routines: Arc<Routines>,
    causes: Arc<Causes>,
    changes: Arc<SessionChanges>,
    channels: Arc<Channels>,
    chats: Arc<Chats>,
    devices: Arc<Devices>,
    git: Arc<Repositories>,
    models: Models,
    projects: Arc<Projects>,
    proofs: Arc<Proofs>,
    sessions: Sessions,
    settings: Arc<SettingsEditor>,
    terminals: Terminals,
    _tool_providers: Arc<ToolProviders>,
}

impl Engine {
    /// Starts no process and opens no connection: each part starts on its first use.
    pub async fn start(options: Options) -> Result<Self> {
        let dirs = match &options.home {
            Some(home) => Dirs::under(home),
            None => Dirs::locate().map_err(failure(ErrorCode::Config))?,
        };
        let folders = Folders { dirs };
        let store = Store::open(&folders.store(), &folders.outputs()).await?;
        folders.create_private().map_err(failure(ErrorCode::Storage))?;
        let resident = options.resident;
        let engine = Self::build(options, folders, store);
        if let Err(failure) = engine.projects.follow_data_folder().await {
            tracing::warn!("a move of the data folder was not followed: {failure}");
        }
        if resident {
            engine.spawn_resident_tasks();
        }
        Ok(engine)
    }

    fn spawn_resident_tasks(&self) {
        tokio::spawn(runtime::trim_memory(self.projects.closing.clone()));
        tokio::spawn(self.routines.as_ref().clone().run_scheduler());
        tokio::spawn(self.app.turns.clone().receive_visits());
    }

    fn build(options: Options, folders: Folders, store: Store) -> Self {
        let Options { attended, resident, trust_projects, start_project, clock, .. } = options;
        let sessions = Sessions::new(store.clone(), attended);
        let options = ProjectOptions { attended, resident, trust_projects };
        let projects = Arc::new(Projects::new(options, folders, sessions.clone()));
        let models = Models::new(projects.folders.dirs.clone(), Arc::clone(&projects.keys));
        let worktrees = Worktrees { projects: projects.clone() };
        let providers = Arc::<ToolProviders>::default();
        let turns = Turns::new(worktrees.clone(), models.clone(), Arc::downgrade(&providers));
        let changes = SessionChanges {
            store: store.clone(),
            sessions: sessions.clone(),
            worktrees: worktrees.clone(),
        };
        let boards = Boards::new(worktrees.clone(), turns.clone(), changes.clone());
        let git = Repositories::new(changes.clone(), models.clone());
        let proofs = Proofs { projects: projects.clone(), stops: Default::default() };
        let causes = Causes::new(worktrees.clone(), proofs.stops.clone());
        let devices = Devices::new(projects.clone());
        let settings = SettingsEditor {
            projects: projects.clone(),
            models: models.clone(),
            tools: built_in_tools().into(),
        };
        let chats = Chats {
            store: store.clone(),
            sessions: sessions.clone(),
            projects: projects.clone(),
            worktrees: worktrees.clone(),
            turns: turns.clone(),
            cards: boards.runs.clone(),
        };
        let channels =
            Channels { store: store.clone(), sessions: sessions.clone(), chats: chats.clone() };
        let routines = Routines {
            store: store.clone(),
            sessions: sessions.clone(),
            projects: projects.clone(),
            boards: boards.clone(),
            chats: chats.clone(),
            clock,
        };
        let terminals = Terminals::new(worktrees.clone());
        let app = App {
            store,
            sessions: sessions.clone(),
            models: models.clone(),
            projects: projects.clone(),
            worktrees,
            turns,
            cards: boards.runs.clone(),
            terminals: terminals.clone(),
            start_project,
        };
        providers.get_or_init(|| {
            vec![
                Box::new(devices.clone()),
                Box::new(boards.clone()),
                Box::new(causes.clone()),
                Box::new(channels.clone()),
                Box::new(routines.clone()),
                Box::new(settings.clone()),
                Box::new(terminals.clone()),
            ]
        });
        Self {
            app: Arc::new(app),
            boards: Arc::new(boards),
            routines: Arc::new(routines),
            causes: Arc::new(causes),
            changes: Arc::new(changes),
            channels: Arc::new(channels),
            chats: Arc::new(chats),
            devices: Arc::new(devices),
            git: Arc::new(git),
            models,
            projects,
            proofs: Arc::new(proofs),
            sessions,
            settings: Arc::new(settings),
            terminals,
            _tool_providers: providers,
        }
    }

    /// Waits for a picture of the browser's page that is newer than frame number `after`.
    pub async fn next_frame(&self, after: u64) -> bytes::Bytes {
        self.projects.browser.next_frame(after).await
    }

    /// Stops every turn, job and browser, and returns when they are gone.
    pub async fn shutdown(&self) {
        self.projects.closing.cancel();
        self.devices.leave_voice();
        self.projects.remotes.all().iter().for_each(porthole_workspace::Remote::fail_fast);
        self.causes.close().await;
        self.boards.runs.close().await;
        self.projects.close_all().await;
        self.models.shut_down().await;
        self.sessions.store.close().await;
    }
}

/// The spec of every built-in tool, whether or not a given turn is offered it.
pub fn built_in_tools() -> Vec<Spec<'static>> {
    [
        &porthole_turns::tool_specs(),
        porthole_board::SPECS,
        porthole_causes::SPECS,
        porthole_channels::SPECS,
        porthole_routines::SPECS,
        porthole_settings::SPECS,
        porthole_terminal::SPECS,
        &porthole_devices::tool_specs(),
    ]
    .concat()
}
