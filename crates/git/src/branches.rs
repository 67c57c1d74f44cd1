//! Listing, making and switching branches.

use std::collections::HashSet;

use porthole_protocol::request::ListBranches;
use porthole_protocol::{GitBranch, Handle};

use crate::repo::{Repo, writing};
use crate::tasks::{Job, Step, refusal, succeeded};
use crate::{Repositories, Result};

const MAIN_BRANCHES: [&str; 6] = [
    "refs/remotes/upstream/HEAD",
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

impl Handle<Repositories> for ListBranches {
    async fn handle(self, git: &Repositories) -> Result<Vec<GitBranch>> {
        let format = "--format=%(refname)%00%(symref)%00%(subject)";
        let list = ["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes"];
        let list = git.repo(&self.place).await?.text(&list).await?;
        let branches = list.lines().filter_map(|line| {
            let [name, "", subject] = line.splitn(3, '\0').collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_remote = name.starts_with("refs/remotes/");
            Some(GitBranch { name: short(name).to_owned(), is_remote, subject: subject.to_owned() })
        });
        Ok(branches.collect())
    }
}

fn short(name: &str) -> &str {
    name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/")).unwrap_or(name)
}

impl Repo {
    /// The first of `wanted` that exists, or else the repository's main branch.
    pub async fn base(&self, wanted: impl Iterator<Item = String>) -> Result<Option<String>> {
        for name in wanted {
            if self.commit_of(&name).await?.is_some() {
                return Ok(Some(name));
            }
        }
        let list =
            [&["for-each-ref", "--format=%(refname) %(symref)"][..], &MAIN_BRANCHES].concat();
        let list = self.text(&list).await?;
        let found = MAIN_BRANCHES.iter().find_map(|main| {
            let mut lines = list.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
            lines.find(|names| names.first() == Some(main))?.pop()
        });
        Ok(found.map(|name| short(name).to_owned()))
    }

    /// A branch's name on its remote: `main` for `origin/main`.
    pub async fn without_remote(&self, name: &str) -> Result<String> {
        let remotes = self.text(&["remote"]).await?;
        let remotes: HashSet<&str> = remotes.lines().collect();
        let on_remote = name.split_once('/').filter(|(remote, _)| remotes.contains(remote));
        Ok(on_remote.map_or(name, |(_, branch)| branch).to_owned())
    }
}

impl Job {
    pub async fn switch(&self, branch: &str, is_remote: bool) -> Step<String> {
        self.check_not_worktree()?;
        self.check_name(branch).await?;
        let local =
            if is_remote { self.repo.without_remote(branch).await? } else { branch.to_owned() };
        let exists = self.repo.commit_of(&format!("refs/heads/{local}")).await?.is_some();
        let how = if is_remote && !exists { ["--track", branch] } else { ["--no-guess", &local] };
        let before = self.repo.head_or_nothing().await?;
        // An ignored file, such as `.env`, is in no commit from which it could come back.
        let switch = [&["switch", "--quiet", "--no-overwrite-ignore"][..], &how].concat();
        let output = self
            .uninterrupted(&format!("Switching to {local}"), self.checking_out(&switch))
            .await?;
        succeeded(output, &format!("Git could not switch to {local}"))?;
        let after = self.repo.head_or_nothing().await?;
        Ok(self
            .after("post-checkout", &[&before, &after, "1"], format!("Switched to {local}"))
            .await)
    }

    pub async fn create_branch(&self, name: &str) -> Step<String> {
        self.check_not_worktree()?;
        self.check_name(name).await?;
        let create = writing(&["switch", "--quiet", "--no-track", "--create", name], Vec::new());
        let output = self.uninterrupted(&format!("Making {name}"), create).await?;
        succeeded(output, &format!("Git could not make {name}"))?;
        let summary = format!("Switched to the new branch {name}");
        Ok(match self.repo.commit_of("HEAD").await? {
            Some(head) => self.after("post-checkout", &[&head, &head, "1"], summary).await,
            None => summary,
        })
    }

    async fn check_name(&self, name: &str) -> Step<()> {
        let is_valid = !name.starts_with('-')
            && !name.contains('\0')
            && self
                .repo
                .answer(&["check-ref-format", &format!("refs/heads/{name}")])
                .await?
                .is_some();
        if !is_valid {
            return Err(refusal(format!(
                "{name:?} cannot be a branch's name. Use letters, digits, dashes and slashes"
            )));
        }
        Ok(())
    }
}
