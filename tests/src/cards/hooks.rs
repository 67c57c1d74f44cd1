//! A merge is a commit of the person's: their hooks check it, and their key signs it.

use super::*;
use crate::desk::*;

impl Desk {
    pub(super) fn install_hook(&self, path: &str, script: &str) {
        self.fixture.write(path, format!("#!/bin/sh\n{script}\n"));
        self.shell(&format!("chmod +x {path}"));
    }
}

#[tokio::test]
async fn work_cannot_switch_off_the_hook_that_refuses_it_and_its_agent_is_told() {
    let desk = Desk::with_git([write("a.js", "debugger\n")]).await;
    desk.install_hook(".husky/_/pre-commit", r#"exec sh "$(dirname "$0")/../pre-commit""#);
    desk.fixture.write(".husky/_/.gitignore", "*\n");
    desk.fixture.write(".husky/pre-commit", "! git diff --cached | grep ^+debugger\n");
    desk.shell("git add .; git commit -qm Husky; git config core.hooksPath .husky/_");
    let card = desk.work("Add a", plain()).await;
    in_worktree(&card, "echo true > .husky/pre-commit");

    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "+debugger");
    assert!(!desk.fixture.has("a.js"));
    assert_eq!(in_worktree(&card, "cat .husky/pre-commit; git status -s"), "true\n");

    desk.model.push(bash("echo fine > a.js"));
    desk.go_on(&card).await;
    assert_has(&desk.last_prompt(), "pre-commit hook refuses");
    desk.land(&card).await;
    assert_eq!(desk.shell("cat a.js; git ls-files .husky"), "fine\n.husky/pre-commit\n");
}

#[tokio::test]
async fn what_hooks_make_of_the_files_and_the_message_lands() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    desk.install_hook(".git/hooks/pre-commit", "echo A > a.txt; git add a.txt; touch hook.cache");
    desk.install_hook(".git/hooks/commit-msg", r#"printf '\nChecked: yes\n' >> "$1""#);
    desk.land(&card).await;
    let landed = desk.shell("cat a.txt; git show --name-only --format=%B");
    assert_eq!(landed, "A\nAdd a\n\nChecked: yes\n\n\na.txt\n");
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_hook_runs_in_the_sandbox() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    let stray = desk.fixture.project().join("stray");
    desk.install_hook(".git/hooks/pre-commit", &format!("touch '{}'", stray.display()));
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "Read-only");
    assert!(!stray.exists());
}

#[tokio::test]
async fn the_commit_is_signed_or_does_not_land() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    desk.shell(
        "git config commit.gpgsign true; git config gpg.format ssh
         git config user.signingkey $PWD/.git/key; git config gpg.ssh.program ssh-keygen",
    );
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "(gpg.ssh.program)");
    desk.shell("git config --unset gpg.ssh.program");
    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "could not be signed");
    assert!(!desk.fixture.has("a.txt"));

    desk.shell("ssh-keygen -qt ed25519 -N '' -f .git/key");
    desk.land(&card).await;
    assert_has(&desk.shell("git cat-file commit main"), "SSH SIGNATURE");
    assert_eq!(desk.shell("git branch"), "* main\n");
}
