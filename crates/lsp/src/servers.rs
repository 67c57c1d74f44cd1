//! Which server handles which files, and the pool of running servers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use porthole_protocol::Access;
use porthole_tool::{PrepareContext, Result};
use porthole_workspace::Server;

use crate::client::Client;
use crate::error::LspError;

pub struct Language {
    pub program: &'static str,
    flags: &'static str,
    /// Each file extension, with its LSP language id.
    files: &'static [(&'static str, &'static str)],
}

const LANGUAGES: [Language; 5] = [
    Language { program: "rust-analyzer", flags: "", files: &[("rs", "rust")] },
    Language { program: "pyright-langserver", flags: "--stdio", files: &[("py", "python")] },
    Language { program: "gopls", flags: "", files: &[("go", "go")] },
    Language {
        program: "clangd",
        flags: "--log=error",
        files: &[("c", "c"), ("h", "c"), ("cc", "cpp"), ("cpp", "cpp"), ("hpp", "cpp")],
    },
    Language {
        program: "typescript-language-server",
        flags: "--stdio",
        files: &[
            ("ts", "typescript"),
            ("mts", "typescript"),
            ("tsx", "typescriptreact"),
            ("js", "javascript"),
            ("mjs", "javascript"),
            ("cjs", "javascript"),
            ("jsx", "javascriptreact"),
        ],
    },
];

impl Language {
    pub fn id_for(&self, path: &Path) -> Option<&'static str> {
        let extension = path.extension()?;
        self.files.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|it| it.1)
    }

    fn of(path: &Path) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.id_for(path).is_some())
    }

    /// Prefers the project's own copy of the server to one on the PATH.
    async fn command(&self, launcher: &dyn Launcher) -> Result<String> {
        for name in [&format!("node_modules/.bin/{}", self.program), self.program] {
            if launcher.has_program(name).await? {
                return Ok(format!("{name} {}", self.flags));
            }
        }
        Err(LspError::NotInstalled(self.program).into())
    }
}

/// Starts a server under the project's rules, in its sandbox.
#[async_trait]
pub trait Launcher: Send + Sync {
    async fn is_sandboxed(&self) -> bool;

    async fn has_program(&self, name: &str) -> Result<bool>;

    async fn launch(&self, line: &str) -> Result<Server>;
}

/// The servers of every open folder. They outlive turns.
#[derive(Default)]
pub struct Pool {
    running: Mutex<HashMap<(PathBuf, &'static str), Arc<Client>>>,
    starting: tokio::sync::Mutex<()>,
}

impl Pool {
    pub fn close(&self, should_close: impl Fn(&Path) -> bool) {
        self.running.lock().retain(|(root, _), _| !should_close(root));
    }

    pub(crate) fn running(&self, root: &Path, file: &Path) -> Option<Arc<Client>> {
        let key = (root.to_owned(), Language::of(file)?.program);
        self.running.lock().get(&key).filter(|client| !client.state().borrow().has_ended).cloned()
    }

    pub(crate) async fn client(
        &self,
        file: &Path,
        launcher: &dyn Launcher,
        cx: &PrepareContext,
    ) -> Result<Arc<Client>> {
        let root = cx.root();
        let _starting = self.starting.lock().await;
        if let Some(client) = self.running(root, file) {
            return Ok(client);
        }
        let language =
            Language::of(file).ok_or_else(|| LspError::UnknownLanguage(cx.display(file)))?;
        let line = language.command(launcher).await?;
        // A language server runs the project's own code, such as build scripts and plugins.
        if !launcher.is_sandboxed().await {
            let (command, workdir) = (line.clone(), root.to_owned());
            cx.require(Access::Command { command, workdir, network: false, unsandboxed: false })
                .await?;
        }
        let client = Arc::new(Client::start(language, launcher.launch(&line).await?, root).await?);
        self.running.lock().insert((root.to_owned(), language.program), Arc::clone(&client));
        Ok(client)
    }
}
