use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use porthole_protocol::{ChangedFile, Comparison, FileChange};
use porthole_workspace::{LocalOptions, LocalWorkspace};
use tempfile::TempDir;

use crate::message::from_names;
use crate::repo::Repo;

/// A repository whose project is its folder `app`.
struct Fixture {
    folder: TempDir,
    repo: Repo,
}

fn shell(folder: &Path, script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

impl Fixture {
    async fn new(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let start = "git init -qb main top; cd top; git config user.name T; git config user.email t@t; mkdir app; cd app";
        shell(folder.path(), &format!("{start}; {script}"));
        let workspace = LocalWorkspace::open(LocalOptions {
            root: folder.path().join("top/app"),
            checkpoint_folder: folder.path().join("checkpoints"),
            hidden: Vec::new(),
            extra_writable: Vec::new(),
            sandbox: false,
            variables: Default::default(),
        });
        let repo = Repo::open(Arc::new(workspace.unwrap())).await.unwrap().unwrap();
        Self { folder, repo }
    }

    fn run(&self, script: &str) -> String {
        shell(self.repo.workspace.root(), script)
    }

    async fn file(&self, comparison: Comparison) -> ChangedFile {
        let files = self.repo.uncommitted_files().await.unwrap();
        files.into_iter().find(|file| file.comparison == comparison).unwrap()
    }

    async fn last_hunk(&self, comparison: Comparison) -> String {
        let review = self.repo.review(&self.file(comparison).await, None).await.unwrap();
        review.hunk_ids.last().unwrap().clone()
    }

    async fn take_back(&self, reverted: &[FileChange]) {
        let reversed: Vec<_> = reverted.iter().map(FileChange::reversed).collect();
        assert_eq!(self.repo.workspace.restore(&reversed).await.unwrap().skipped, []);
    }
}

#[tokio::test]
async fn one_hunk_is_staged_unstaged_and_reverted_to_the_byte() {
    let cases = [
        ("plain.txt", "\n", "\n", "false"),
        ("crlf.txt", "\r\n", "\r\n", "false"),
        ("converted.txt", "\r\n", "\r\n", "true"),
        ("-no \"end\"\té*\n.txt", "\n", "", "false"),
    ];
    for (name, newline, end, autocrlf) in cases {
        let text = |first: &str, last: &str| {
            let lines: Vec<&str> = [first].into_iter().chain(["same"; 20]).chain([last]).collect();
            lines.join(newline) + end
        };
        let fixture = Fixture::new(&format!("git config core.autocrlf {autocrlf}")).await;
        let (repo, path) = (&fixture.repo, fixture.repo.workspace.root().join(name));
        std::fs::write(&path, text("a", "z")).unwrap();
        fixture.run("chmod +x ./*; git add .; git commit -qm one");
        let grown = format!("A{newline}B");
        std::fs::write(&path, text(&grown, "Z")).unwrap();
        let in_index = || {
            fixture.run(&format!(
                "git cat-file --filters {}",
                shell_words::quote(&format!(":app/{name}"))
            ))
        };

        let hunk = fixture.last_hunk(Comparison::Unstaged).await;
        repo.move_hunk(name, Comparison::Unstaged, &hunk).await.unwrap();
        assert_eq!(in_index(), text("a", "Z"), "{name}");
        let hunk = fixture.last_hunk(Comparison::Staged).await;
        repo.move_hunk(name, Comparison::Staged, &hunk).await.unwrap();
        assert_eq!(in_index(), text("a", "z"), "{name}");

        let (file, hunk) = (
            fixture.file(Comparison::Unstaged).await,
            fixture.last_hunk(Comparison::Unstaged).await,
        );
        let reverted = repo.revert(&file, None, Some(&hunk)).await.unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text(&grown, "z"), "{name}");
        assert_eq!(fixture.run("git diff --summary"), "", "the mode stays");
        fixture.take_back(&reverted).await;
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text(&grown, "Z"), "{name}");

        std::fs::write(&path, text(&grown, "edited since")).unwrap();
        assert!(repo.revert(&file, None, Some(&hunk)).await.is_err());
        assert!(repo.revert(&file, None, None).await.is_err());
        assert!(repo.move_hunk(name, Comparison::Unstaged, &hunk).await.is_err());
        assert_eq!(in_index(), text("a", "z"), "{name}");
    }
}

#[tokio::test]
async fn whole_files_are_staged_and_reverted_also_before_the_first_commit() {
    let fixture = Fixture::new("seq 30 > old; echo x > ../outside").await;
    let repo = &fixture.repo;
    repo.stage(&["old".into()]).await.unwrap();
    assert_eq!(fixture.run("git status -s"), "A  old\n?? ../outside\n");
    repo.unstage(&["old".into()]).await.unwrap();
    let reverted =
        repo.revert(&fixture.file(Comparison::Unstaged).await, None, None).await.unwrap();
    assert_eq!(fixture.run("ls"), "");
    fixture.take_back(&reverted).await;

    fixture.run("git add .; git commit -qm one; git mv old new; chmod +x new; git add ..");
    let renamed = fixture.file(Comparison::Staged).await;
    assert_eq!(repo.review(&renamed, None).await.unwrap().notes, ["Made executable"]);
    assert_eq!(from_names(&[renamed], "fix(ui): a\nfeat: b\nC"), "chore: rename old to new");
    assert_eq!(repo.state().await.unwrap().staged_elsewhere, 1);
    let on_branch = repo.branch_files("HEAD").await.unwrap();
    let reverted = repo.revert(&on_branch[0], Some("HEAD"), None).await.unwrap();
    assert_eq!(fixture.run("ls"), "old\n");
    fixture.take_back(&reverted).await;
    repo.unstage(&["new".into()]).await.unwrap();
    assert_eq!(fixture.run("git status -s"), " D old\nA  ../outside\n?? new\n");
}

#[tokio::test]
async fn what_an_agent_can_write_in_the_git_folder_runs_and_overwrites_nothing() {
    let script = "echo a > f; git add .; git commit -qm one; echo b > f; echo 'f filter=own diff=own' > .gitattributes
        for key in filter.own.clean diff.own.textconv core.fsmonitor core.sshCommand; do git config $key \"touch $PWD/ran\"; done";
    let fixture = Fixture::new(script).await;
    let repo = &fixture.repo;
    for file in repo.uncommitted_files().await.unwrap() {
        repo.review(&file, None).await.unwrap();
    }
    let refused = repo.stage(&["f".into()]).await.unwrap_err();
    assert!(refused.message.contains("needs a filter"), "{refused}");
    let fetch = porthole_workspace::GitRun { network: true, ..crate::repo::reading(&["fetch"]) };
    assert!(repo.run(fetch).await.unwrap_err().message.contains("core.sshcommand"));

    assert!(repo.name_of(".git/config").is_err());
    fixture.run("ln -sf ../../victim ../.git/COMMIT_EDITMSG");
    let commit = crate::repo::writing(&["commit", "--allow-empty", "-m", "x"], Vec::new());
    assert!(repo.run(commit).await.unwrap_err().message.contains("is a symlink"));
    assert!(!fixture.folder.path().join("victim").exists());
    assert_eq!(fixture.run("ls"), "f\n");
}
