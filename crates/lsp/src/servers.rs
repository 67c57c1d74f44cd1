//! The pool of running servers.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::Access;
use porthole_tool::{PrepareContext, Result};
use porthole_workspace::Server;

use crate::client::Client;
use crate::error::LspError;
use crate::languages::{Dialect, Installed, Language};
use crate::tsserver;

/// Starts servers under the project's rules, in its sandbox.
#[async_trait]
pub trait Launcher: Send + Sync {
    async fn is_sandboxed(&self) -> bool;

    async fn has_program(&self, name: &str) -> Result<bool>;

    async fn launch(&self, line: &str) -> Result<Server>;
}

/// A project's root, and a language's name.
type Key = (PathBuf, &'static str);

/// The servers of every open folder. They outlive turns.
#[derive(Default)]
pub struct Pool {
    running: Mutex<HashMap<Key, Arc<Client>>>,
    /// These were started unasked. One that fails or ends must not hold up every edit.
    tried: Mutex<HashSet<Key>>,
    starting: tokio::sync::Mutex<()>,
}

impl Pool {
    pub fn close(&self, should_close: impl Fn(&Path) -> bool) {
        self.running.lock().retain(|(root, _), _| !should_close(root));
        self.tried.lock().retain(|(root, _)| !should_close(root));
    }

    pub(crate) fn running(&self, root: &Path, file: &Path) -> Option<Arc<Client>> {
        let key = (root.to_owned(), Language::of(file)?.name());
        self.running.lock().get(&key).filter(|client| !client.state().borrow().has_ended).cloned()
    }

    /// The server for the `lsp` tool: the project's own, or else one on the PATH.
    pub(crate) async fn client(
        &self,
        file: &Path,
        launcher: &dyn Launcher,
        cx: &PrepareContext,
    ) -> Result<Arc<Client>> {
        let root = cx.root();
        let _starting = self.starting.lock().await;
        let running = self.running(root, file);
        if let Some(client) = running.clone().filter(|it| it.program.dialect != Dialect::Tsserver) {
            return Ok(client);
        }
        let language =
            Language::of(file).ok_or_else(|| LspError::UnknownLanguage(cx.display(file)))?;
        let own = language.in_project(file.strip_prefix(root).unwrap_or(Path::new("")), launcher);
        let found = [own.await?, language.on_path(launcher).await?];
        // tsserver gives only diagnostics, so a whole language server is preferred.
        let found = found.into_iter().flatten();
        let installed = found.min_by_key(|it| it.program.dialect == Dialect::Tsserver);
        let installed = installed.ok_or(LspError::NotInstalled(language.name()))?;
        if let Some(client) = running.filter(|_| installed.program.dialect == Dialect::Tsserver) {
            return Ok(client);
        }
        // A language server runs the project's own code, such as build scripts and plugins.
        if !launcher.is_sandboxed().await {
            let (command, workdir) = (installed.line.clone(), root.to_owned());
            cx.require(Access::Command { command, workdir, network: false, unsandboxed: false })
                .await?;
        }
        self.start(language, installed, launcher, root).await
    }

    /// Starts the type checker that the project has installed, if that needs no question.
    pub(crate) async fn start_checker(
        &self,
        root: &Path,
        file: &Path,
        launcher: &dyn Launcher,
    ) -> Option<Arc<Client>> {
        let language = Language::of(file)?;
        // Plain JavaScript has few types to check.
        language.id_for(file).filter(|id| !id.starts_with("javascript"))?;
        let _starting = self.starting.lock().await;
        if let Some(client) = self.running(root, file) {
            return Some(client);
        }
        let installed =
            language.in_project(file.strip_prefix(root).ok()?, launcher).await.ok()??;
        let is_first_try = self.tried.lock().insert((root.to_owned(), language.name()));
        if !is_first_try || !launcher.is_sandboxed().await {
            return None;
        }
        let started = self.start(language, installed, launcher, root).await;
        started.inspect_err(|error| tracing::warn!(%error, "a type checker did not start")).ok()
    }

    async fn start(
        &self,
        language: &'static Language,
        Installed { program, line }: Installed,
        launcher: &dyn Launcher,
        root: &Path,
    ) -> Result<Arc<Client>> {
        let mut server = launcher.launch(&line).await?;
        if program.dialect == Dialect::Tsserver {
            server = tsserver::as_language_server(server);
        }
        let client = Arc::new(Client::start(language, program, server, root).await?);
        self.running.lock().insert((root.to_owned(), language.name()), Arc::clone(&client));
        Ok(client)
    }
}
