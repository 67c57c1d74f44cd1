//! Runs git in a workspace's checkout. A *name* starts at the checkout's top, a *path* at the project.

use std::path::{Component, Path};
use std::sync::Arc;

use bstr::ByteSlice;
use porthole_protocol::{ErrorCode, Failure, bad_request};
use porthole_workspace::{Checkout, GitOutput, GitRun, Workspace};

use crate::Result;
use crate::explain::explain;

pub(crate) struct Repo {
    pub workspace: Arc<dyn Workspace>,
    pub checkout: Checkout,
}

/// A run that only reads. No file name in it is taken for a pattern.
pub(crate) fn reading(arguments: &[&str]) -> GitRun {
    let arguments = ["--literal-pathspecs"].iter().chain(arguments).map(|it| (*it).to_owned());
    GitRun { arguments: arguments.collect(), ..GitRun::default() }
}

pub(crate) fn writing(arguments: &[&str], input: Vec<u8>) -> GitRun {
    GitRun { input, writes: true, ..reading(arguments) }
}

/// Tells a workspace from all others, on any machine.
pub(crate) fn key_of(workspace: &dyn Workspace) -> String {
    format!("{}:{}", workspace.location().unwrap_or_default(), workspace.root().display())
}

impl Repo {
    pub async fn open(workspace: Arc<dyn Workspace>) -> Result<Option<Self>> {
        let checkout = workspace.checkout().await?;
        Ok(checkout.map(|checkout| Self { workspace, checkout }))
    }

    pub async fn output(&self, run: GitRun) -> Result<GitOutput> {
        Ok(self.workspace.run_git(run).await?)
    }

    pub async fn run(&self, run: GitRun) -> Result<Vec<u8>> {
        let output = self.output(run).await?;
        if output.code != Some(0) {
            let said = output.stderr.trim();
            let message = explain(said).unwrap_or_else(|| format!("Git failed: {said}"));
            return Err(Failure::new(ErrorCode::Files, message));
        }
        if output.is_cut {
            let message = "Git lists too many files. Add what is generated to .gitignore";
            return Err(Failure::new(ErrorCode::Files, message));
        }
        Ok(output.stdout)
    }

    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(self.run(reading(arguments)).await?.trim().to_str_lossy().into_owned())
    }

    /// For a question to which git says no by failing.
    pub async fn answer(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.output(reading(arguments)).await?;
        Ok((output.code == Some(0)).then(|| output.stdout.trim().to_str_lossy().into_owned()))
    }

    pub async fn config(&self, key: &str) -> Result<Option<String>> {
        self.answer(&["config", "--get", key]).await
    }

    pub async fn commit_of(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.answer(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]).await
    }

    /// `HEAD`, or the empty tree before the first commit.
    pub async fn head_or_nothing(&self) -> Result<String> {
        match self.commit_of("HEAD").await? {
            Some(head) => Ok(head),
            None => self.text(&["hash-object", "-t", "tree", "--stdin"]).await,
        }
    }

    /// None outside the project.
    pub fn path_of(&self, name: &[u8]) -> Option<String> {
        let inside = name.strip_prefix(self.checkout.prefix.as_bytes())?;
        Some(inside.to_str_lossy().into_owned())
    }

    pub fn name_of(&self, path: &str) -> Result<String> {
        // An index that an agent wrote can name a file in the git folder.
        let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        let is_inside = Path::new(path).components().all(is_plain);
        if path.is_empty() || !is_inside {
            return Err(bad_request(format!("{path} is not in the project, so git leaves it")));
        }
        Ok(format!("{}{path}", self.checkout.prefix))
    }
}
