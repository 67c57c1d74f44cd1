//! Wires the crates together, and handles the requests of every transport.

pub mod board;
mod cards;
mod channels;
mod course;
mod desktop;
mod dispatch;
mod doctor;
mod example;
mod feed;
mod folders;
pub mod logging;
mod loops;
mod markdown;
mod masking;
mod memory;
mod models;
mod network;
mod offline;
mod opening;
mod plugins;
mod project;
mod project_asks;
mod proofs;
mod remotes;
mod requests;
mod routines;
mod rules;
mod servers;
mod services;
mod setup;
mod steering;
mod subagents;
mod subscriptions;
mod titles;
mod toolbox;
mod toothfairy;
mod tour;
mod turn_setup;
mod turns;
mod variants;
mod voice;
mod work;
mod workspaces;

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use porthole_agent::StoredPictures;
use porthole_browser::Browser;
use porthole_config::{Dirs, Keys};
use porthole_protocol::{ErrorCode, Failure};
use porthole_store::Store;
use porthole_tool::Registry;
use tokio_util::sync::CancellationToken;

pub use dispatch::Handle;
use feed::Feed;
use folders::Folders;
pub use folders::data_folder;
pub use memory::runtime;
pub use porthole_automation::Clock;
use turns::Turns;
use workspaces::Workspaces;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Someone is there to answer. Otherwise what would ask is refused.
    pub attended: bool,
    /// It stays up, so it fires routines, and runs the cards that another process left in the queue.
    pub resident: bool,
    /// The folder that the window or the server was started on.
    pub start_project: Option<PathBuf>,
    /// Takes every project's settings as trusted, without keeping that.
    pub trust_projects: bool,
    /// Holds the user's config and all data, in place of `PORTHOLE_HOME` or the platform's folders.
    pub home: Option<PathBuf>,
    /// What routines go by.
    pub clock: Clock,
}

#[derive(Clone)]
pub struct Engine {
    options: Arc<Options>,
    folders: Arc<Folders>,
    keys: Arc<Keys>,
    store: Store,
    browser: Browser,
    #[cfg(feature = "desktop")]
    desktop: porthole_computer::Desktop,
    #[cfg(feature = "voice")]
    voice: porthole_voice::Voice,
    tools: Registry,
    workspaces: Arc<Workspaces>,
    remotes: Arc<remotes::Remotes>,
    offline: Arc<offline::Offline>,
    servers: Arc<servers::Pools>,
    turns: Arc<Turns>,
    card_runs: Arc<porthole_automation::State>,
    feed: Arc<Feed>,
    asks: Arc<project_asks::ProjectAsks>,
    hosts: Arc<porthole_hosts::Ledger>,
    closing: CancellationToken,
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
        // A broken config is reported where it matters, and must not keep the window shut.
        let user_settings = porthole_config::load(&folders.dirs, None, None).ok();
        let browser = Browser::new(porthole_browser::Options {
            profile: folders.browser_profile(),
            downloads: folders.downloads(),
            executable: user_settings.and_then(|settings| settings.config.browser.executable),
            pictures: Arc::new(StoredPictures(store.clone())),
        });
        let mut tools = Registry::default();
        porthole_tools::register(&mut tools);
        let card_runs = porthole_automation::State::new(folders.worktrees(), options.resident);
        let feed = Arc::<Feed>::default();
        let engine = Self {
            asks: Arc::new(project_asks::ProjectAsks::new(Arc::clone(&feed), options.attended)),
            hosts: Arc::new(porthole_hosts::Ledger::new(folders.store().join("hosts"))),
            options: Arc::new(options),
            keys: Arc::new(Keys::new(&folders.dirs)),
            #[cfg(feature = "desktop")]
            desktop: porthole_computer::Desktop::new(folders.store().join("desktop.lock")),
            folders: Arc::new(folders),
            store,
            browser,
            #[cfg(feature = "voice")]
            voice: porthole_voice::Voice::default(),
            tools,
            workspaces: Arc::default(),
            remotes: Arc::default(),
            offline: Arc::default(),
            servers: Arc::default(),
            turns: Arc::default(),
            card_runs: Arc::new(card_runs),
            feed,
            closing: CancellationToken::new(),
        };
        if engine.options.resident {
            tokio::spawn(memory::give_back_unused_memory(engine.closing.clone()));
            tokio::spawn(engine.clone().keep_schedule());
        }
        Ok(engine)
    }

    /// Waits for a picture of the browser's page that is newer than frame number `after`.
    pub async fn next_frame(&self, after: u64) -> Bytes {
        self.browser.next_frame(after).await
    }

    /// Stops every turn, job and browser, and returns when they are gone.
    pub async fn shutdown(&self) {
        self.closing.cancel();
        self.leave_voice();
        self.remotes.all().iter().for_each(porthole_workspace::Remote::hurry);
        self.card_runs.close().await;
        self.turns.stop_where(|_| true).await;
        self.servers.close(|_| true);
        tokio::join!(self.workspaces.end_jobs(), self.browser.close());
        self.remotes.close().await;
        self.offline.shut_down().await;
        self.store.close().await;
    }
}

/// Runs work that blocks, such as a call to the keyring, off the async threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(failure(ErrorCode::Internal))
}

/// For `map_err`: gives an error its code.
fn failure<E: ToString>(code: ErrorCode) -> impl FnOnce(E) -> Failure {
    move |error| Failure::new(code, error)
}
