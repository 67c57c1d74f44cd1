#[cfg(target_os = "linux")]
mod confined;
mod nested;

use std::path::PathBuf;

use super::*;
use crate::Worktree;
use crate::local::environment::Environment;
use crate::local::testing::Project;

struct Bench {
    project: Project,
    repository: Repository,
    worktree: LocalWorktree,
    folder: PathBuf,
}

impl Bench {
    async fn new() -> Self {
        Self::of(".", "").await
    }

    /// The project lies in `subfolder`, and `script` runs there after the first commit.
    async fn of(subfolder: &str, script: &str) -> Self {
        let project = Project::new();
        project.shell(&format!(
            "git init -qb main; mkdir -p {subfolder}; cd {subfolder}
             echo one > f.txt; echo other > g.txt; git add .; git commit -qm Start; {script}"
        ));
        let root = project.root.join(subfolder).canonicalize().unwrap();
        let repository = Repository::around(&root).await.unwrap().unwrap();
        let folder = project.root.with_file_name("data").join("worktrees/card");
        let worktree = repository.worktree(folder.clone(), Some("card".to_owned()));
        let bench = Self { project, repository, worktree, folder };
        bench.ensure().await;
        bench
    }

    async fn ensure(&self) -> Option<PathBuf> {
        let copies = self.repository.untracked(&[".env*".to_owned()]).await.unwrap();
        self.worktree.ensure(&self.main().await, copies).await.unwrap()
    }

    async fn main(&self) -> String {
        self.repository.tip("main").await.unwrap()
    }

    fn work(&self, script: &str) -> String {
        self.project.shell(&format!("cd '{}'; {script}", self.worktree.root().display()))
    }

    async fn merge(&self) -> Result<()> {
        let (work, main) = (self.worktree.commit("Card").await?, self.main().await);
        let rebased = self.repository.rebase(&work, &main, "Card").await?;
        self.worktree.move_to(&rebased).await?;
        self.repository.fast_forward("main", &main, &rebased).await
    }
}

#[tokio::test]
async fn work_lands_as_one_commit_beside_unrelated_changes() {
    let bench = Bench::new().await;
    bench.work("echo two > f.txt; git commit -qam 'Count on'; echo new > 'né w.txt'");
    bench.project.shell(
        "echo later > h.txt; git add h.txt; git commit -qm Later
         echo staged > s.txt; git add s.txt; echo unsaved > g.txt",
    );
    bench.merge().await.unwrap();

    let log = bench.project.shell("git log --format=%s; git log -1 --format=%b");
    assert_eq!(log, "Card\nLater\nStart\nCount on\n\n");
    assert_eq!(bench.project.shell("git status --porcelain"), " M g.txt\nA  s.txt\n");
    assert_eq!(bench.project.shell("cat f.txt n*.txt g.txt"), "two\nnew\nunsaved\n");
    bench.worktree.remove().await.unwrap();
    bench.repository.delete_branch("card").await.unwrap();
    assert_eq!(bench.project.shell("git branch; git worktree list | wc -l"), "* main\n1\n");
}

#[tokio::test]
async fn what_a_kill_left_of_a_write_does_not_land() {
    let bench = Bench::new().await;
    bench.work("echo new > new.tmp; echo half > .porthole-x7Tq2b.tmp");
    bench.merge().await.unwrap();
    assert_eq!(bench.project.shell("git ls-files"), "f.txt\ng.txt\nnew.tmp\n");
}

#[tokio::test]
async fn work_lands_after_a_killed_git_left_its_lock() {
    let bench = Bench::new().await;
    bench.work("echo two > f.txt; touch -t 202001010000 $(git rev-parse --git-path index.lock)");
    assert!(bench.merge().await.unwrap_err().to_string().contains("index.lock"));
    bench.ensure().await;
    bench.merge().await.unwrap();
    assert_eq!(bench.project.shell("cat f.txt"), "two\n");
}

#[tokio::test]
async fn nothing_lands_over_unsaved_or_ignored_files() {
    for (mine, name) in [("", "f.txt"), ("echo n.txt > .git/info/exclude", "n.txt")] {
        let bench = Bench::new().await;
        bench.work(&format!("echo theirs > {name}; git add ."));
        bench.project.shell(&format!("echo mine > {name}; {mine}"));
        let error = bench.merge().await.unwrap_err();
        assert!(matches!(&error, WorktreeError::DirtyCheckout { said, .. } if said.contains(name)));
        assert_eq!(
            bench.project.shell(&format!("cat {name}; git log --format=%s")),
            "mine\nStart\n"
        );
    }
}

#[tokio::test]
async fn a_target_that_is_elsewhere_or_nowhere_checked_out_moves_too() {
    for (script, file) in
        [("", "git show main:f.txt"), ("git worktree add -q ../w main", "cat ../w/f.txt")]
    {
        let bench = Bench::new().await;
        bench.project.shell(&format!("git switch -qc side; {script}"));
        bench.work("echo two > f.txt");
        bench.merge().await.unwrap();
        assert_eq!(bench.project.shell(&format!("cat f.txt; {file}")), "one\ntwo\n");
    }
}

#[tokio::test]
async fn a_conflict_changes_nothing_and_lands_once_it_is_resolved() {
    let bench = Bench::of("apps/shop", "").await;
    bench.work("echo two > f.txt");
    bench.project.shell("echo three > apps/shop/f.txt; git commit -qam Three");
    assert!(
        matches!(bench.merge().await, Err(WorktreeError::Conflict(files)) if files == ["f.txt"])
    );
    assert_eq!(bench.work("cat f.txt; git status --porcelain"), "two\n");

    let work = bench.repository.tip("card").await.unwrap();
    assert_eq!(bench.worktree.start_merge(&work, &bench.main().await).await.unwrap(), ["f.txt"]);
    assert!(matches!(bench.merge().await, Err(WorktreeError::Markers(_))));
    bench.work("grep -q two f.txt; grep -q three f.txt; echo five > f.txt");
    bench.merge().await.unwrap();
    let landed = bench.project.shell("cat apps/shop/f.txt; git log --format=%s");
    assert_eq!(landed, "five\nCard\nThree\nStart\n");
}

#[tokio::test]
async fn copied_and_installed_files_are_never_committed() {
    let bench = Bench::of(
        ".",
        "echo KEY=1 > .env; echo .env.local > .git/info/exclude; cp .env .env.local",
    )
    .await;
    let start = bench.worktree.begin_set_up().await.unwrap();
    bench.work("mkdir node_modules; touch node_modules/a made.txt edited.txt");
    bench.worktree.end_set_up(start, true).await.unwrap();
    assert_eq!(bench.work("cat .env .env.local"), "KEY=1\nKEY=1\n");
    bench.work("git add .env; git commit -qm Oops; echo work > edited.txt");
    bench.merge().await.unwrap();
    let ever = bench.project.shell("git log --format= --name-only main");
    assert_eq!(ever, "edited.txt\nf.txt\ng.txt\n");
}

#[tokio::test]
async fn unsaved_work_is_never_removed() {
    for (script, name) in
        [("touch new", "new"), ("echo B=2 >> .env", ".env"), ("git init -q in", "in/")]
    {
        let bench = Bench::of(".", "echo A=1 > .env").await;
        bench.work(script);
        let refusal = bench.worktree.remove().await;
        assert!(matches!(refusal, Err(WorktreeError::Unsaved { files, .. }) if files == [name]));
    }
}

#[tokio::test]
async fn what_was_deleted_is_made_again() {
    let bench = Bench::new().await;
    bench.work("echo two > f.txt");
    bench.worktree.commit("Card").await.unwrap();
    std::fs::remove_dir_all(&bench.folder).unwrap();
    assert_eq!(bench.ensure().await, None);
    assert_eq!(bench.work("cat f.txt"), "two\n");

    bench.project.shell("git update-ref -d refs/heads/card");
    bench.ensure().await;
    bench.worktree.commit("Card").await.unwrap();
    assert_eq!(bench.project.shell("git show card:f.txt"), "two\n");

    bench.work("touch unsaved; rm .git");
    assert!(bench.ensure().await.unwrap().join("unsaved").exists());
    assert_eq!(bench.work("cat f.txt"), "two\n");
}

#[tokio::test]
async fn the_diff_shows_files_that_are_not_committed_yet() {
    let bench = Bench::of("app", "").await;
    bench.work("echo two > f.txt; rm g.txt; printf 'a\\0' > b.bin; seq 600000 > big.txt");
    let now = bench.worktree.snapshot().await.unwrap();
    let diffs = bench.repository.diff(&bench.main().await, &now).await.unwrap();
    let seen: Vec<_> =
        diffs.iter().map(|it| (it.path.as_str(), it.added, it.removed, it.hunks.len())).collect();
    assert_eq!(
        seen,
        [("b.bin", 0, 0, 0), ("big.txt", 600_000, 0, 0), ("f.txt", 1, 1, 1), ("g.txt", 0, 1, 1)]
    );
    assert_eq!(bench.work("git diff --cached --name-only"), "");
}

#[tokio::test]
async fn no_hook_and_no_program_of_the_repository_runs() {
    let plant = r#"ran="touch $PWD/../ran"
        for hook in post-checkout post-merge pre-commit reference-transaction post-index-change; do
          printf '#!/bin/sh\n%s\n' "$ran" > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done
        for key in core.fsmonitor filter.x.clean filter.x.smudge; do git config $key "$ran"; done"#;
    let bench = Bench::of(".", plant).await;
    bench.work("echo '* filter=x' > .gitattributes; echo two > f.txt");
    bench.merge().await.unwrap();
    assert_eq!(bench.project.shell("cat f.txt"), "two\n");
    assert!(!bench.project.root.with_file_name("ran").exists());
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn git_commits_from_the_sandbox_which_hides_both_env_files() {
    let Bench { mut project, worktree, .. } = Bench::of(".", "echo heron > .env").await;
    project.options.root = worktree.root();
    let project = project.reopen();
    project.workspace.sandbox().await.unwrap();
    let line = "echo two > f.txt && git commit -qam Two; cat .env ../../../project/.env";
    let said = project.run(project.command(line, Some(Default::default()))).await.output;
    let committed = format!("git -C '{}' show HEAD:f.txt", worktree.root().display());
    assert_eq!(project.shell(&committed), "two\n", "{said}");
    assert!(!said.contains("heron") && !said.contains("No such file"), "{said}");
}

#[tokio::test]
async fn a_project_needs_a_commit_and_a_branch() {
    let project = Project::new();
    assert!(Repository::around(&project.root).await.unwrap().is_none());
    project.shell("git init -qb main");
    let repository = Repository::around(&project.root).await.unwrap().unwrap();
    assert!(matches!(repository.current_branch().await, Err(WorktreeError::NotCommitted(_))));
    project.shell("git commit -qm Start --allow-empty");
    assert_eq!(repository.current_branch().await.unwrap(), "main");
    project.shell("git switch -q --detach");
    assert!(matches!(repository.current_branch().await, Err(WorktreeError::Detached)));
}

#[tokio::test]
async fn a_pull_request_follows_a_push() {
    let script = r#"git init -q --bare ../remote; git remote add origin ../remote; mkdir ../bin
        printf '#!/bin/sh\n[ $2 = list ] || { echo "$@" $(cat) > ../asked; echo pull/7; }' > ../bin/gh
        chmod +x ../bin/gh"#;
    let bench = Bench::of(".", script).await;
    bench.work("echo two > f.txt");
    bench.worktree.commit("Card").await.unwrap();
    let bin = bench.project.root.with_file_name("bin");
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let environment = Environment([("PATH".into(), path.into())].into());
    let request = PullRequest {
        branch: "card",
        target: "main",
        title: "T",
        body: "B",
        secret_variables: &[],
    };

    assert_eq!(bench.repository.publish(&request, &environment).await.unwrap(), "pull/7");
    let seen = bench.project.shell("git -C ../remote show card:f.txt; cat ../asked");
    assert_eq!(seen, "two\npr create --title T --body-file - --head card --base main B\n");
}
