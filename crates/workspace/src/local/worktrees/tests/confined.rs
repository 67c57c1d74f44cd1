//! A worktree's git in the sandbox, where the project and the data folder lie in the hidden home.

use super::*;
use crate::{Ending, SandboxLimits};

/// The project is `~/shop`, a clone that borrows the objects of `~/mirror`. `script` runs in it.
async fn in_home(script: &str) -> Bench {
    let mut project = Project::new();
    project.shell(&format!(
        "git init -qb main ~/mirror; cd ~/mirror; echo one > f.txt; git add .; git commit -qm Start
         git clone -q --shared ~/mirror ~/shop; cd ~/shop; {script}"
    ));
    project.root = project.home.join("shop");
    let repository = Repository::around(&project.root).await.unwrap().unwrap();
    let folder = project.home.join(".local/share/porthole/worktrees/shop/card");
    let worktree = repository.worktree(folder.clone(), Some("card".to_owned()));
    let mut bench = Bench { project, repository, worktree, folder };
    bench.ensure().await;
    bench.project.options.root = bench.worktree.root();
    Bench { project: bench.project.reopen(), ..bench }
}

impl Bench {
    async fn confined(&self, line: &str, readable: &[PathBuf]) -> (bool, String) {
        assert_eq!(self.project.workspace.sandbox().await, Ok("bubblewrap"));
        let limits = SandboxLimits { readable: readable.to_vec(), ..SandboxLimits::default() };
        let finished = self.project.run(self.project.command(line, Some(limits))).await;
        (finished.ending == Ending::Exited(0), finished.output)
    }
}

#[tokio::test]
async fn its_git_works_and_reaches_no_ref_and_no_stash_of_the_person() {
    let bench = in_home("git branch side; git tag v1; echo mine > f.txt; git stash -q").await;
    let state = "git for-each-ref; git stash list; git status -s";
    let before = bench.project.shell(state);

    let line = "set -e; echo two > f.txt; git commit -qam Two; git branch -f main; git tag -d v1
        git branch -D side; echo three > f.txt; git stash; git stash clear; git gc -q --prune=now";
    let (passed, said) = bench.confined(line, &[]).await;
    assert!(passed, "{said}");
    let (passed, said) = bench.confined("git -C ~/shop branch -D side", &[]).await;
    assert!(!passed && said.contains("Read-only"), "{said}");
    assert_eq!(bench.project.shell(state), before);

    bench.merge().await.unwrap();
    assert_eq!(bench.project.shell("cat f.txt; git fsck --no-dangling"), "two\n");
}

#[tokio::test]
async fn a_hook_that_links_into_the_home_checks_the_work() {
    let hook =
        "mkdir ~/dotfiles; printf '#!/bin/sh\\n! git diff --cached | grep ^+bad' > ~/dotfiles/check
        chmod +x ~/dotfiles/check; ln -s ~/dotfiles/check .git/hooks/pre-commit";
    let bench = in_home(hook).await;
    for (content, verdict) in [("good", (true, "")), ("bad", (false, "+bad\n"))] {
        bench.work(&format!("echo {content} > f.txt"));
        let work = bench.worktree.commit("Card").await.unwrap();
        let run = bench.repository.hooks_for(&work, false).await.unwrap().unwrap();
        bench.worktree.stage_for_hooks(run.stage).await.unwrap();
        let (passed, said) = bench.confined(&run.hooks[0].1, &run.readable).await;
        assert_eq!((passed, said.as_str()), verdict);
        bench.worktree.unstage().await.unwrap();
    }
}

#[tokio::test]
async fn its_own_commits_are_signed_with_a_key_that_it_cannot_read() {
    let bench = in_home(
        "mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id; git config gpg.format ssh
         git config user.signingkey ~/.ssh/id; git config commit.gpgsign true",
    )
    .await;
    let line = "echo two > f.txt && git commit -qam Two && test ! -e ~/.ssh/id";
    let (passed, said) = bench.confined(line, &[]).await;
    assert!(passed, "{said}");
    assert!(bench.work("git cat-file commit HEAD").contains("SSH SIGNATURE"));
}
