//! Fetching, pulling and pushing.

use std::path::Path;

use porthole_protocol::{Comparison, Failure, GitRefusal};
use porthole_workspace::GitRun;

use crate::tasks::{Halt, Job, Step, printed, refusal, succeeded};

/// Takes a push into a repository that an agent can write, and starts no program of that one's.
const GUARDED_RECEIVER: &str = "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor= \
    -c core.alternateRefsCommand=true -c receive.denyCurrentBranch=refuse -c receive.autogc=false \
    receive-pack";

impl Job {
    pub async fn fetch(&self) -> Step<String> {
        let branch = self.repo.status().await?.branch.unwrap_or_default();
        let remote = self.remote_for(&[format!("branch.{branch}.remote")]).await?;
        self.fetch_from(&remote).await?;
        Ok(format!("Fetched {remote}"))
    }

    /// Merges or rebases, as the user's config says.
    pub async fn pull(&self) -> Step<String> {
        self.check_not_worktree()?;
        let branch = self.branch_at_rest().await?;
        let source = self.fetch_source(&branch).await?;
        if self.repo.answer(&["merge-base", "--is-ancestor", &source, "HEAD"]).await?.is_some() {
            return Ok(format!("{branch} has all of {source}"));
        }
        let rebase = match self.repo.config(&format!("branch.{branch}.rebase")).await? {
            Some(value) => Some(value),
            None => self.repo.config("pull.rebase").await?,
        };
        let rebases = rebase.is_some_and(|it| !["false", "no", "off", "0"].contains(&it.as_str()));
        let is_behind =
            self.repo.answer(&["merge-base", "--is-ancestor", "HEAD", &source]).await?.is_some();
        let is_ff_only = self.repo.config("pull.ff").await?.as_deref() == Some("only");
        let merge = ["merge", "--quiet", "--no-edit", "--no-overwrite-ignore"];
        let arguments = if is_behind || is_ff_only && !rebases {
            [&merge[..], &["--ff-only", &source]].concat()
        } else if rebases {
            vec!["rebase", "--quiet", "--merge", &source]
        } else {
            [&merge[..], &[&source]].concat()
        };
        let run = GitRun { signs: true, ..self.checking_out(&arguments) };
        let output = self.uninterrupted(&format!("Pulling {source}"), run).await?;
        if self.repo.status().await?.has(Comparison::Conflict) {
            let message =
                format!("{source} conflicts with your work. Resolve the files under Conflicts");
            return Err(refusal(message));
        }
        succeeded(output, &format!("Git could not pull {source}"))?;
        let summary = format!("Pulled {source}");
        Ok(if arguments[0] == "merge" {
            self.after("post-merge", &["0"], summary).await
        } else {
            summary
        })
    }

    /// Always to the branch of the same name, so that one which began at `main` does not land there.
    pub async fn push(&self) -> Step<String> {
        let branch = self.branch_at_rest().await?;
        let head = self.repo.commit_of("HEAD").await?;
        let head = head.ok_or_else(|| refusal("There is no commit to push yet. Commit first"))?;
        let remote = self.push_remote(&branch).await?;
        let urls = self.repo.text(&["remote", "get-url", "--push", "--all", "--", &remote]).await?;
        let urls: Vec<&str> = urls.lines().collect();
        let name = format!("refs/heads/{branch}");

        let theirs = self.repo.commit_of(&format!("refs/remotes/{remote}/{branch}")).await?;
        let theirs = theirs.unwrap_or_else(|| "0".repeat(head.len()));
        let update = format!("{name} {head} {name} {theirs}\n");
        let mut needs_guard = false;
        for url in &urls {
            self.run_hook("pre-push", &[&remote, &without_login(url)], &update).await?;
            needs_guard |= self.is_writable_by_agents(url).await?;
        }
        if self.repo.checkout.has_lfs {
            let lfs = self.online(&["lfs", "push", "--", &remote, &branch]);
            succeeded(
                self.stoppable("Pushing Git LFS objects", lfs).await?,
                "Git LFS could not push",
            )?;
        }

        let mut arguments = vec!["push", "--porcelain", "--no-recurse-submodules"];
        // In a fork, a branch can follow one remote and be pushed to another.
        let followed = self.repo.config(&format!("branch.{branch}.remote")).await?;
        let follows_another = followed.is_some_and(|it| it != remote && it != ".");
        arguments.extend((!follows_another).then_some("--set-upstream"));
        arguments.extend(needs_guard.then_some(GUARDED_RECEIVER));
        let refspec = format!("{name}:{name}");
        arguments.extend(["--", &remote, &refspec]);
        let output =
            self.stoppable(&format!("Pushing to {remote}"), self.online(&arguments)).await?;
        let said = printed(&output);
        if said.contains("[rejected]") {
            let message = format!(
                "{remote} has commits on {branch} that you lack. Pull them, then push again"
            );
            return Err(Halt::Refused(GitRefusal::Behind, message, String::new()));
        }
        succeeded(output, &format!("Git could not push to {remote}"))?;
        Ok(format!("Pushed {branch} to {remote}"))
    }

    /// Fetches the branch that a push goes to, or else the upstream. Gives its name.
    async fn fetch_source(&self, branch: &str) -> Step<String> {
        let remote = self.push_remote(branch).await?;
        self.fetch_from(&remote).await?;
        if self.repo.commit_of(&format!("refs/remotes/{remote}/{branch}")).await?.is_some() {
            return Ok(format!("{remote}/{branch}"));
        }
        let upstream = self.repo.status().await?.upstream;
        let upstream = upstream
            .ok_or_else(|| refusal(format!("{remote} has no branch {branch}. Push it first")))?;
        let followed = self.remote_for(&[format!("branch.{branch}.remote")]).await?;
        if followed != remote {
            self.fetch_from(&followed).await?;
        }
        Ok(upstream)
    }

    async fn fetch_from(&self, remote: &str) -> Step<()> {
        let fetch = self.online(&["fetch", "--quiet", "--no-recurse-submodules", "--", remote]);
        let output = self.stoppable(&format!("Fetching {remote}"), fetch).await?;
        succeeded(output, &format!("Git could not fetch {remote}")).map(drop)
    }

    pub async fn branch_at_rest(&self) -> Step<String> {
        if let Some(operation) = self.repo.checkout.operation {
            let name = operation.command();
            return Err(refusal(format!("A {name} is in progress. Continue or abort it first")));
        }
        let branch = self.repo.status().await?.branch;
        branch.ok_or_else(|| refusal("No branch is checked out. Make one here first"))
    }

    pub async fn push_remote(&self, branch: &str) -> Step<String> {
        let keys = [
            format!("branch.{branch}.pushRemote"),
            "remote.pushDefault".to_owned(),
            format!("branch.{branch}.remote"),
        ];
        self.remote_for(&keys).await
    }

    /// The remote that the first of these settings names, or `origin`, or the first that there is.
    async fn remote_for(&self, keys: &[String]) -> Step<String> {
        let remotes = self.repo.text(&["remote"]).await?;
        let exists = |name: &str| remotes.lines().any(|it| it == name);
        for key in keys {
            if let Some(remote) = self.repo.config(key).await?.filter(|it| exists(it)) {
                return Ok(remote);
            }
        }
        let remote = if exists("origin") { Some("origin") } else { remotes.lines().next() };
        remote.map(str::to_owned).ok_or_else(|| {
            refusal("The repository has no remote. Run `git remote add origin URL` in the terminal")
        })
    }

    /// Whether the remote is a folder in the checkout or among the temporary files.
    async fn is_writable_by_agents(&self, url: &str) -> Step<bool> {
        let path = url.strip_prefix("file://").unwrap_or(url);
        if path.split('/').next().is_some_and(|start| start.contains(':')) {
            return Ok(false);
        }
        let (workspace, top) = (&self.repo.workspace, &self.repo.checkout.top);
        let path = if path.starts_with('~') { Path::new(path).to_owned() } else { top.join(path) };
        let Ok(folder) = workspace.resolve(&path).await else { return Ok(true) };
        let temporary = workspace.machine().await.map_err(Failure::from)?.temp_folders;
        Ok(temporary.iter().chain([top]).any(|it| folder.starts_with(it)))
    }
}

/// A token in a remote's URL must not reach a hook's arguments.
fn without_login(remote: &str) -> String {
    match url::Url::parse(remote) {
        Ok(mut url) if url.scheme().starts_with("http") => {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => remote.to_owned(),
    }
}
