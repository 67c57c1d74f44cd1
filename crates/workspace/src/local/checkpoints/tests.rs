//! Undo and redo on real folders, with changes made by a real shell.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use porthole_protocol::{Changes, FileChange, SessionId};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::store::DAY;
use super::{Store, prune};
use crate::local::testing::Project;
use crate::{CheckpointError, CheckpointId, Checkpoints, LocalWorkspace, Scope};

fn whole_project(also: Vec<PathBuf>) -> Scope {
    Scope::Project { also, id: CheckpointId::generate(), session: SessionId::generate() }
}

impl Project {
    async fn agent_runs(&self, script: &str) -> Changes {
        self.agent_runs_in(whole_project(Vec::new()), script).await
    }

    async fn agent_runs_in(&self, scope: Scope, script: &str) -> Changes {
        let checkpoint = self.workspace.checkpoint(scope).await.unwrap();
        self.shell(script);
        self.workspace.changes_since(checkpoint).await.unwrap()
    }

    pub(super) async fn take_back(&self, calls: &[&Changes]) -> Changes {
        let changes = calls.iter().flat_map(|call| &call.files).rev();
        self.workspace
            .restore(&changes.map(FileChange::reversed).collect::<Vec<_>>())
            .await
            .unwrap()
    }

    fn name(&self, path: &Path) -> String {
        crate::display_path(&self.root, path)
    }

    pub(super) fn changed(&self, changes: &Changes) -> Vec<String> {
        changes.files.iter().map(|change| self.name(&change.path)).collect()
    }

    pub(super) fn skipped(&self, changes: &Changes) -> Vec<String> {
        let skips = changes.skipped.iter();
        skips.map(|skip| format!("{}: {}", self.name(&skip.path), skip.reason)).collect()
    }

    /// Every file and link, git's too, with its mode and content.
    pub(super) fn state(&self) -> BTreeMap<PathBuf, (u32, String)> {
        let mut state = BTreeMap::new();
        for entry in ignore::WalkBuilder::new(&self.root).standard_filters(false).build() {
            let path = entry.unwrap().into_path();
            let content = match path.read_link() {
                Ok(target) => target.display().to_string(),
                Err(_) if path.is_dir() => continue,
                Err(_) => fs::read(&path).unwrap().escape_ascii().to_string(),
            };
            state.insert(path.clone(), (path.symlink_metadata().unwrap().mode(), content));
        }
        state
    }

    fn store(&self) -> Store {
        Store::new(&self.options.checkpoint_folder)
    }
}

#[tokio::test]
async fn takes_back_a_command_and_can_be_taken_back_with_no_git() {
    let project = Project::new();
    project.shell(
        "mkdir d empty; echo 1 >a; echo 2 >d/b; printf '\\0\\377' >bin; echo x >run; ln -s a link
         echo s >secret; chmod 400 secret; echo f >swap",
    );
    let before = project.state();
    let changes = project
        .agent_runs(
            "echo 3 >a; rm -r d; rm -f bin secret swap; chmod +x run; ln -sfn run link
             mkdir -p new/deep swap; echo n >new/deep/n; echo s >swap/s; touch d empty/e",
        )
        .await;
    let after = project.state();

    let undone = project.take_back(&[&changes]).await;
    assert_eq!((project.state(), project.skipped(&undone)), (before, vec![]));
    assert!(!project.root.join("new").exists() && project.root.join("empty").is_dir());
    project.take_back(&[&undone]).await;
    assert_eq!(project.state(), after);
}

#[tokio::test]
async fn keeps_what_the_person_edited_between_and_after_the_calls() {
    let project = Project::new();
    project.shell("printf '%s\\r\\n' 1 2 3 4 5 6 7 >a; echo draft >mine");
    let first = project.agent_runs("perl -pi -e s/1/agent/ a").await;
    project.shell("perl -pi -e s/3/person/ a; echo better >mine; echo new >theirs");
    let second = project.agent_runs("perl -pi -e s/5/agent/ a").await;
    project.shell("perl -pi -e s/7/person/ a; chmod +x a");
    let edited = project.state();

    let undone = project.take_back(&[&first, &second]).await;
    assert_eq!(project.changed(&undone), ["a"]);
    assert_eq!(
        project.shell("test -x a && cat a mine theirs"),
        "1\r\n2\r\nperson\r\n4\r\n5\r\n6\r\nperson\r\nbetter\nnew\n"
    );
    project.take_back(&[&undone]).await;
    assert_eq!(project.state(), edited);
}

#[tokio::test]
async fn leaves_a_file_whose_changes_collide_and_says_why() {
    let project = Project::new();
    project.shell("echo 1 | tee edited gone recreated plain");
    let changes = project.agent_runs("echo 2 | tee edited gone made plain; rm recreated").await;
    project.shell("echo mine | tee edited made recreated; rm gone");

    let undone = project.take_back(&[&changes]).await;
    assert_eq!(project.shell("cat *"), "mine\nmine\n1\nmine\n");
    assert_eq!(
        project.skipped(&undone),
        [
            "edited: it was edited since, and the two changes collide",
            "gone: it was deleted since",
            "made: it would be deleted, but was edited since",
            "recreated: it was edited since, and the two changes collide",
        ]
    );
}

#[tokio::test]
async fn leaves_git_alone_and_covers_nested_repositories() {
    let project = Project::new();
    project.shell(
        "git init -q; echo 1 >a; git add a; git commit -qm one; echo staged >s; git add s
         git init -q inner; echo 1 >inner/b",
    );
    let before = project.state();
    let changes = project.agent_runs("echo 2 | tee a s inner/b").await;
    assert_eq!(project.changed(&changes), ["a", "inner/b", "s"]);
    project.take_back(&[&changes]).await;
    assert_eq!(project.state(), before);

    let committed = project.agent_runs("echo 3 >a; git commit -qam two").await;
    project.take_back(&[&committed]).await;
    assert_eq!(project.shell("git log --format=%s; git status -s a"), "two\none\n M a\n");
}

#[tokio::test]
async fn says_what_it_skipped() {
    let project = Project::new();
    project.shell(
        "printf '\\357\\273\\277*.log\\r\\ndist/\\r\\n' >.gitignore; mkdir dist; touch old.log",
    );
    let changes = project
        .agent_runs(
            "touch a.log dist/x kept; mkdir node_modules; mkfifo pipe
             dd if=/dev/null of=big bs=1 seek=20000001",
        )
        .await;
    assert_eq!(project.changed(&changes), ["kept"]);
    assert_eq!(
        project.skipped(&changes),
        [
            "a.log: it is ignored",
            "big: it is larger than 20 MB",
            "dist: it is ignored",
            "node_modules: it is ignored",
        ]
    );
    assert!(project.agent_runs("true").await.is_empty());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn skips_a_name_that_the_log_cannot_hold() {
    let project = Project::new();
    let changes = project.agent_runs("touch $'caf\\351'").await;
    assert_eq!(project.skipped(&changes), ["caf\u{fffd}: its name is not UTF-8"]);
}

#[tokio::test]
async fn a_change_of_the_ignore_rules_neither_adds_nor_deletes_files() {
    let project = Project::new();
    project.shell("mkdir -p private src/deep; echo 1 | tee .env private/a src/deep/b src/c");
    project.shell("printf '.env\\nprivate\\n' >.gitignore");
    let before = project.state();
    let changes = project.agent_runs("echo src >.gitignore; echo 2 >src/deep/b").await;
    assert_eq!(project.changed(&changes), [".gitignore", "src/deep/b"]);
    project.take_back(&[&changes]).await;
    assert_eq!(project.state(), before);
}

#[tokio::test]
async fn covers_named_paths_even_when_ignored_or_outside() {
    let project = Project::new();
    project.shell("echo .env >.gitignore; echo 1 >.env");
    let also = vec![project.root.join(".env"), project.home.join("note")];
    let script = "echo 2 | tee .env ~/note";
    for scope in [Scope::Paths(also.clone()), whole_project(also)] {
        let changes = project.agent_runs_in(scope, script).await;
        assert_eq!((changes.files.len(), changes.skipped.len()), (2, 0));
        project.take_back(&[&changes]).await;
        assert_eq!(project.shell("cat .env; ls ~"), "1\n");
    }
}

#[tokio::test]
async fn sees_changes_that_try_to_go_unseen() {
    let project = Project::new();
    project.shell("mkdir -p a/b; echo 1 | tee a/b/f same ~/twin; mkdir x; ln ~/twin x/hard");
    let disguised = "cp -p same ~/time; echo 2 >same; touch -r ~/time same; echo 2 >~/twin";
    assert_eq!(project.changed(&project.agent_runs(disguised).await), ["same", "x/hard"]);
    let moved = project.agent_runs("mv a old; mkdir -p a/b; echo 2 >a/b/f").await;
    assert_eq!(project.changed(&moved), ["a/b/f", "old/b/f"]);
    assert_eq!(project.changed(&project.agent_runs("echo 3 >old/b/f").await), ["old/b/f"]);
    project.agent_runs("rm -r a; mkdir -p a/b; echo 4 >a/b/f").await;
    assert_eq!(project.changed(&project.agent_runs("echo 5 >a/b/f").await), ["a/b/f"]);
}

#[tokio::test]
async fn never_writes_through_a_folder_that_became_a_link() {
    let project = Project::new();
    project.shell("mkdir d; echo 1 >d/a");
    let changes = project.agent_runs("rm d/a; echo 2 >d/b").await;
    project.shell("rm -r d; ln -s ~ d; echo 2 >~/b");
    let undone = project.take_back(&[&changes]).await;
    assert_eq!(project.skipped(&undone), ["d/a: a folder above it has become a link"]);
    assert_eq!(project.shell("ls ~"), "b\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_workspaces_share_a_store_and_undo_only_once() {
    let project = Project::new();
    let other = LocalWorkspace::open(project.options.clone()).unwrap();
    project.shell("for n in $(seq 200); do echo $n >f$n; done");
    let before = project.state();
    let scope = || whole_project(Vec::new());
    let (mine, theirs) =
        tokio::join!(project.workspace.checkpoint(scope()), other.checkpoint(scope()));
    project.shell("rm f1*");
    let changes = project.workspace.changes_since(mine.unwrap()).await.unwrap();
    assert_eq!(other.changes_since(theirs.unwrap()).await.unwrap(), changes);

    let undo: Vec<_> = changes.files.iter().map(FileChange::reversed).collect();
    let (one, two) = tokio::join!(project.workspace.restore(&undo), other.restore(&undo));
    assert_eq!(one.unwrap().files.len() + two.unwrap().files.len(), undo.len());
    assert_eq!(project.state(), before);
}

fn keep_aged(store: &Store, content: &str, days: u32) {
    let file = File::open(store.keep_as_file(&[], content.as_bytes()).unwrap()).unwrap();
    file.set_modified(SystemTime::now() - DAY * days).unwrap();
}

#[tokio::test]
async fn prunes_by_age_and_size_but_not_under_a_user() {
    let project = Project::new();
    let store = project.store();
    for (content, days) in [("ancient", 31), ("reused", 31), ("old", 9), ("new", 1)] {
        keep_aged(&store, content, days);
    }
    store.keep(b"reused").unwrap();
    let held = || ["ancient", "reused", "old", "new"].map(|it| store.holds(it.as_bytes()));

    let lease = store.lease().unwrap();
    project.workspace.prune().await.unwrap();
    assert_eq!(held(), [true; 4]);
    drop(lease);
    project.workspace.prune().await.unwrap();
    assert_eq!(held(), [false, true, true, true]);
    prune::prune(&store, 10).unwrap();
    assert_eq!(held(), [false, true, false, true]);
}

#[tokio::test]
async fn a_damaged_version_is_never_written() {
    let project = Project::new();
    project.shell("echo 1 >a");
    let changes = project.agent_runs("echo 2 >a").await;
    fs::write(project.store().keep_as_file(&[], b"1\n").unwrap(), "x\n").unwrap();
    let undone = project.take_back(&[&changes]).await;
    assert_eq!(project.skipped(&undone), [format!("a: {}", CheckpointError::Gone)]);
    assert_eq!(project.shell("cat a"), "2\n");
}

/// The pause lets their stamps settle. Until then the next scan would keep each again, by itself.
const MANY_FILES: &str = "mkdir d; for n in $(seq 600); do echo $n >d/$n; done
    : >empty; ln -s d link; seq 20000 >big; sleep 0.1";

#[tokio::test]
async fn a_first_checkpoint_of_many_files_is_bundled_and_undo_needs_no_bundle() {
    let project = Project::new();
    project.shell(MANY_FILES);
    let before = project.state();
    let changes = project.agent_runs("echo x >d/7; rm d/300 empty link big; chmod +x d/600").await;
    let stored = || super::stored_checkpoints(&project.options.checkpoint_folder).len();
    let at_first = stored();
    assert!(at_first < 50, "{at_first}");

    // Another process stores only the bundles that differ.
    let other = LocalWorkspace::open(project.options.clone()).unwrap();
    other.checkpoint(whole_project(Vec::new())).await.unwrap();
    assert!(stored() <= at_first + 4);

    fs::remove_dir_all(project.store().bundles()).unwrap();
    let undone = project.take_back(&[&changes]).await;
    assert_eq!((project.state(), project.skipped(&undone)), (before, vec![]));
}

#[tokio::test]
async fn a_damaged_bundle_is_named_and_then_replaced() {
    let project = Project::new();
    project.shell(MANY_FILES);
    let bundles = project.store().bundles();
    let damage =
        format!("for f in '{}'/*/*; do perl -pi -e tr/0-9/x/ \"$f\"; done", bundles.display());
    let changes = project.agent_runs(&format!("{damage}; rm d/7")).await;
    assert_eq!(project.skipped(&changes), ["d/7: no copy was kept: its copy is damaged"]);

    project.shell("echo 7 >d/7");
    let other = LocalWorkspace::open(project.options.clone()).unwrap();
    let checkpoint = other.checkpoint(whole_project(Vec::new())).await.unwrap();
    project.shell("rm d/7");
    project.take_back(&[&other.changes_since(checkpoint).await.unwrap()]).await;
    assert_eq!(project.shell("cat d/7"), "7\n");
}

/// Few names, so that files, folders and links keep taking each other's places.
fn any_script() -> impl Strategy<Value = String> {
    let path = || prop::sample::select(&["a", "b", "a/c", "a/c/d", "b/é f"][..]);
    let step = (0..8, path(), path(), 0..9).prop_map(|(kind, path, other, n)| match kind {
        0 | 1 => format!("mkdir -p \"$(dirname '{path}')\"; seq {n} 20 >'{path}'"),
        2 => format!("echo {n} >>'{path}'"),
        3 => format!("rm -rf '{path}'"),
        4 => format!("mv '{path}' '{other}'"),
        5 => format!("[ -f '{path}' ] && chmod 7{}0 '{path}'", n % 8),
        6 => format!("rm -rf '{path}'; ln -s '{other}' '{path}'"),
        _ => format!("printf '\\0{n}\\r\\n' >'{path}'"),
    });
    prop::collection::vec(step, 1..6)
        .prop_map(|steps| format!("set +e; {}; true", steps.join("; ")))
}

#[test]
fn undo_then_redo_is_the_identity() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let scripts = [any_script(), any_script(), any_script(), any_script()];
    let outcome = TestRunner::new(config).run(&scripts, |[start, first, second, person]| {
        runtime.block_on(async {
            let project = Project::new();
            project.shell(&start);
            let before = project.state();
            let calls = [&project.agent_runs(&first).await, &project.agent_runs(&second).await];
            let after = project.state();

            let undone = project.take_back(&calls).await;
            prop_assert_eq!(project.state(), before);
            project.take_back(&[&undone]).await;
            prop_assert_eq!(project.state(), after);

            project.shell(&person);
            let edited = project.state();
            let undone = project.take_back(&calls).await;
            project.take_back(&[&undone]).await;
            prop_assert_eq!(project.state(), edited);
            Ok(())
        })
    });
    outcome.unwrap();
}
