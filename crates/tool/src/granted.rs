//! The workspace as a running tool sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_policy::Grant;
use porthole_protocol::{Access, GateRun, Job, JobId, JobOutput};
use porthole_text::Mask;
use porthole_workspace::{
    CheckpointId, Command, CommandPolicy, Entry, FileWrite, Finished, GitChange, GitFile, GitQuery,
    Grep, GrepResults, Listing, SandboxLimits, Stat, Watch, Workspace, display_path,
};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{PermissionCheck, ProjectFiles, Result, ToolError};

/// Does what a grant's accesses name, and refuses everything else.
///
/// A path or a command line must equal the granted one. Searches leave out the files that the rules
/// hide, and commands get their folder and their sandbox from the grant.
pub struct GrantedWorkspace {
    pub(crate) workspace: Arc<dyn Workspace>,
    pub(crate) grant: Grant,
    pub(crate) permissions: Arc<dyn PermissionCheck>,
    pub(crate) secret_variables: Vec<String>,
    pub(crate) checkpoint: Option<CheckpointId>,
}

/// The files that a git change touches.
pub struct ChangedFiles {
    pub shown: Vec<GitFile>,
    /// How many more the rules hide.
    pub withheld: usize,
}

impl GrantedWorkspace {
    pub async fn mask(&self) -> Arc<Mask> {
        self.workspace.mask().await
    }

    pub async fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        self.check_read("read", path)?;
        Ok(self.workspace.stat(path).await?)
    }

    pub async fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        self.check_read("read", path)?;
        Ok(self.workspace.read(path, limit).await?)
    }

    pub async fn read_after(&self, path: &Path, skip: usize, limit: u64) -> Result<Vec<u8>> {
        self.check_read("read", path)?;
        Ok(self.workspace.read_after(path, skip, limit).await?)
    }

    /// Relative paths that resemble the name of `path`, for a granted file that does not exist.
    pub async fn similar_paths(&self, path: &Path, limit: usize) -> Result<Vec<String>> {
        self.check_read("read", path)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut similar = self.workspace.find(&stem, limit).await?;
        similar.retain(|name| name.to_lowercase().contains(&stem));
        similar.retain(|name| self.permissions.may_show(&self.workspace.root().join(name)));
        Ok(similar)
    }

    pub async fn list(&self, folder: &Path) -> Result<Listing<Entry>> {
        self.check_read("list", folder).or_else(|_| self.check_read("read", folder))?;
        let mut entries = self.workspace.list(folder).await?;
        entries.items.retain(|entry| self.permissions.may_show(&folder.join(&entry.name)));
        Ok(entries)
    }

    pub async fn glob(&self, folder: &Path, pattern: &str) -> Result<Listing<PathBuf>> {
        self.check_read("glob", folder)?;
        let mut found = self.workspace.glob(folder, pattern).await?;
        found.items.retain(|path| self.permissions.may_show(path));
        Ok(found)
    }

    pub async fn grep(&self, grep: Grep) -> Result<GrepResults> {
        self.check_read("grep", &grep.path)?;
        let mut found = self.workspace.grep(grep).await?;
        found.files.items.retain(|file| self.may_show(&file.path));
        Ok(found)
    }

    pub async fn git_files(&self, change: GitChange, path: &Path) -> Result<ChangedFiles> {
        self.check_read("read", path)?;
        let files = self.workspace.git_files(change, path).await?;
        let (shown, withheld): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| self.may_show(&file.path));
        Ok(ChangedFiles { shown, withheld: withheld.len() })
    }

    pub async fn git(&self, mut query: GitQuery, path: &Path) -> Result<String> {
        self.check_read("read", path)?;
        if let GitQuery::Patch { change, without } = &mut query {
            let files = self.workspace.git_files(change.clone(), path).await?;
            let paths = files.into_iter().map(|file| file.path);
            without.extend(paths.filter(|path| !self.may_show(path)));
        }
        Ok(self.workspace.git(query, path).await?)
    }

    /// Makes all of the writes or none.
    pub async fn write(&self, writes: Vec<FileWrite>) -> Result<()> {
        for write in &writes {
            for path in std::iter::once(&write.path).chain(&write.moved_from) {
                if !self.has(&Access::Write { path: path.clone() }) {
                    return Err(undeclared(&format!("write {}", self.display(path))));
                }
            }
        }
        Ok(self.workspace.write(writes).await?)
    }

    /// For tracing a page back to its source. They can be read only under a grant for an origin.
    pub fn project_files(&self) -> ProjectFiles {
        let mut accesses = self.grant.accesses().iter();
        let has_origin = accesses.any(|access| matches!(access, Access::Origin { .. }));
        let deny_rules = has_origin.then(|| self.permissions.deny_rules());
        ProjectFiles::with_rules(Arc::clone(&self.workspace), deny_rules)
    }

    pub async fn is_sandboxed(&self, line: &str) -> Result<bool> {
        let (_, unsandboxed) = self.command_terms(line)?;
        Ok(!unsandboxed && self.workspace.sandbox().await.is_ok())
    }

    pub async fn run(&self, line: &str, watch: Watch<'_>) -> Result<Finished> {
        Ok(self.workspace.run(self.command(line, false).await?, watch).await?)
    }

    pub async fn run_gate(
        &self,
        line: &str,
        cancel: &CancellationToken,
        output: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<GateRun> {
        let command = self.command(line, false).await?;
        Ok(porthole_workspace::run_gate(self.workspace.as_ref(), command, cancel, output).await?)
    }

    pub async fn start_job(&self, line: &str) -> Result<Job> {
        Ok(self.workspace.start_job(self.command(line, true).await?).await?)
    }

    pub fn jobs(&self) -> Result<watch::Receiver<Vec<Job>>> {
        self.check_jobs()?;
        Ok(self.workspace.jobs())
    }

    pub async fn job_output(&self, job: &JobId, from: u64) -> Result<JobOutput> {
        self.check_jobs()?;
        Ok(self.workspace.job_output(job, from).await?)
    }

    pub async fn kill_job(&self, job: &JobId) -> Result<()> {
        self.check_jobs()?;
        Ok(self.workspace.kill_job(job).await?)
    }

    async fn command(&self, line: &str, is_job: bool) -> Result<Command> {
        let (workdir, _) = self.command_terms(line)?;
        let limits = self.is_sandboxed(line).await?.then(|| {
            let policy = self.permissions.network_policy(line, &self.grant, is_job);
            SandboxLimits { checkpoint: self.checkpoint, ..sandbox_limits(&self.grant, policy) }
        });
        Ok(Command {
            line: line.to_owned(),
            workdir: workdir.to_owned(),
            limits,
            secret_variables: self.secret_variables.clone(),
        })
    }

    /// The folder that `line` was granted for, and whether it may leave the sandbox.
    fn command_terms(&self, line: &str) -> Result<(&Path, bool)> {
        let terms = self.grant.accesses().iter().find_map(|access| match access {
            Access::Command { command, workdir, unsandboxed, .. } if command == line => {
                Some((workdir.as_path(), *unsandboxed))
            }
            _ => None,
        });
        terms.ok_or_else(|| undeclared(&format!("run `{}`", porthole_text::clip(line, 200))))
    }

    fn check_read(&self, key: &'static str, path: &Path) -> Result<()> {
        if self.has(&Access::Read { key, path: path.to_owned() }) {
            return Ok(());
        }
        Err(undeclared(&format!("{key} {}", self.display(path))))
    }

    fn check_jobs(&self) -> Result<()> {
        if self.has(&Access::Jobs) { Ok(()) } else { Err(undeclared("use background jobs")) }
    }

    /// A file that was granted by name is shown even where searches hide it.
    fn may_show(&self, path: &Path) -> bool {
        self.has(&Access::Read { key: "read", path: path.to_owned() })
            || self.permissions.may_show(path)
    }

    fn has(&self, access: &Access) -> bool {
        self.grant.accesses().contains(access)
    }

    fn display(&self, path: &Path) -> String {
        display_path(self.workspace.root(), path)
    }
}

fn undeclared(action: &str) -> ToolError {
    ToolError::Refused(format!(
        "The tool tried to {action}, which its plan did not declare. That is a bug in the tool. \
         Use another, and tell the user."
    ))
}

/// What the sandbox lets a command do under this grant.
pub fn sandbox_limits(grant: &Grant, policy: CommandPolicy) -> SandboxLimits {
    SandboxLimits {
        network: grant.network,
        denies_hosts: grant.denies_hosts,
        falls_back_to_network: grant.is_projects_own,
        policy,
        env_files: grant.env_files,
        credentials: grant.credentials,
        env_file_access: grant.env_file_access.clone(),
        writable: grant.writable.clone(),
        readable: grant.readable.clone(),
        protected: grant.protected.clone(),
        ..SandboxLimits::default()
    }
}
