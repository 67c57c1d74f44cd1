//! Submodules, Git LFS, and databases that lie outside.

use super::*;

const THEME: &str =
    "git init -qb main ../theme; (cd ../theme; echo teal > colour.txt; echo a > size.txt
    git add .; git commit -qm Theme)
    git -c protocol.file.allow=always submodule add -q ../theme vendor/theme; git commit -qm Theme";

const LFS: &str = "git lfs install --local; git lfs track '*.bin'
    echo logo > logo.bin; echo gone > gone.bin; git add .; git commit -qm Pictures";

#[tokio::test]
async fn work_in_a_submodule_shows_as_its_files_and_lands_in_the_persons_checkout() {
    let bench = Bench::of(".", THEME).await;
    bench
        .work("cd vendor/theme; echo red > colour.txt; git commit -qam Red; echo serif > font.txt");
    let snapshot = bench.worktree.snapshot().await.unwrap();
    let diff = bench.repository.diff(&bench.main().await, &snapshot).await.unwrap();
    let shown: Vec<_> = diff.iter().map(|file| (file.path.as_str(), file.hunks.len())).collect();
    assert_eq!(shown, [("vendor/theme/colour.txt", 1), ("vendor/theme/font.txt", 1)]);

    bench.project.shell("echo mine > vendor/theme/colour.txt");
    let start = bench.main().await;
    assert!(matches!(bench.merge().await, Err(WorktreeError::DirtyCheckout { .. })));
    assert_eq!(bench.main().await, start);

    bench.project.shell("git -C vendor/theme checkout -q colour.txt");
    bench.merge().await.unwrap();
    assert_eq!(bench.worktree.report().await.unwrap().committed_submodules, ["vendor/theme"]);
    bench.worktree.remove().await.unwrap();
    let after =
        "git status --porcelain; cd vendor/theme; git fsck --no-dangling; cat colour.txt font.txt";
    assert_eq!(bench.project.shell(after), "red\nserif\n");
}

#[tokio::test]
async fn both_sides_work_in_a_submodule_is_merged_and_a_conflict_there_names_its_file() {
    let bench = Bench::of(".", THEME).await;
    bench.work("echo red > vendor/theme/colour.txt");
    let theirs = "cd vendor/theme; echo blue > colour.txt; echo b > size.txt; git commit -qam Blue
        cd ../..; git commit -qam Blue";
    bench.project.shell(theirs);
    let conflict = bench.merge().await.unwrap_err();
    assert_eq!(conflict.to_string(), "Both sides changed vendor/theme/colour.txt");

    let work = bench.worktree.commit("Card").await.unwrap();
    bench.worktree.start_merge(&work, &bench.main().await).await.unwrap();
    assert!(matches!(bench.merge().await, Err(WorktreeError::Markers(_))));
    bench.work("echo purple > vendor/theme/colour.txt");
    bench.merge().await.unwrap();
    assert_eq!(
        bench.project.shell("git status --porcelain; cat vendor/theme/*.txt"),
        "purple\nb\n"
    );
}

#[tokio::test]
async fn work_in_a_submodule_lands_after_the_project_and_the_worktree_have_moved() {
    let mut bench = Bench::of(".", THEME).await;
    bench.work("echo two > f.txt; git commit -qam Two; echo red > vendor/theme/colour.txt");
    let (root, first) = (bench.project.root.with_file_name("renamed"), bench.folder.clone());
    let worktrees = root.with_file_name("elsewhere");
    assert!(MovedWorktree::find_all(&bench.project.root, first.parent().unwrap()).is_empty());
    std::fs::rename(&bench.project.root, &root).unwrap();
    std::fs::rename(first.parent().unwrap(), &worktrees).unwrap();

    let [moved] = MovedWorktree::find_all(&root, &worktrees).try_into().ok().unwrap();
    moved.repair().unwrap();
    assert!(MovedWorktree::find_all(&root, &worktrees).is_empty());
    assert_eq!(LocalWorktree::first_path(&moved.folder.join("web")), first.join("web"));
    bench.repository = Repository::around(&root).await.unwrap().unwrap();
    bench.worktree = bench.repository.worktree(moved.folder, Some("card".to_owned()));
    bench.project.root = root;

    assert_eq!(bench.work("git -C vendor/theme status --porcelain"), " M colour.txt\n");
    assert_eq!(bench.project.shell("git worktree prune --dry-run --verbose 2>&1"), "");
    bench.merge().await.unwrap();
    assert_eq!(bench.project.shell("cat f.txt vendor/theme/colour.txt"), "two\nred\n");
}

#[tokio::test]
async fn a_discard_leaves_a_submodules_work_on_a_branch() {
    let bench = Bench::of(".", THEME).await;
    bench.work("echo serif > vendor/theme/font.txt");
    assert!(matches!(bench.worktree.remove().await, Err(WorktreeError::Unsaved { .. })));
    assert_eq!(bench.worktree.discard().await.unwrap(), None);
    let kept = "git status --porcelain; git -C vendor/theme show card:font.txt";
    assert_eq!(bench.project.shell(kept), "serif\n");
}

#[tokio::test]
async fn a_file_in_a_submodule_that_is_not_checked_out_is_kept() {
    let bench = Bench::of(".", &format!("{THEME}; git submodule deinit -q vendor/theme")).await;
    assert_eq!(bench.worktree.report().await.unwrap().missing_submodules, ["vendor/theme"]);
    bench.work("echo serif > vendor/theme/font.txt; echo two > f.txt");
    assert_eq!(bench.worktree.report().await.unwrap().stranded_submodules, ["vendor/theme"]);
    bench.merge().await.unwrap();
    assert!(matches!(bench.worktree.remove().await, Err(WorktreeError::Unsaved { .. })));
    let kept = bench.worktree.discard().await.unwrap().unwrap();
    assert!(kept.join("vendor/theme/font.txt").exists());
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn git_works_in_a_submodule_from_the_sandbox_but_its_config_stays() {
    let Bench { mut project, worktree, .. } = Bench::of(".", THEME).await;
    project.options.root = worktree.root();
    let project = project.reopen();
    let line = "git submodule update --init && cd vendor/theme && echo red > colour.txt &&
        git commit -qam Red && echo committed; git config core.fsmonitor x || echo refused";
    let said = project.run(project.command(line, Some(Default::default()))).await.output;
    assert!(said.contains("committed") && said.contains("refused"), "{said}");
}

#[tokio::test]
async fn lfs_files_come_from_the_repositorys_objects_and_land_as_pointers() {
    let lose = "rm .git/lfs/objects/*/*/$(git show :gone.bin | sed -n 's/oid sha256://p')";
    let bench = Bench::of(".", &format!("{LFS}; {lose}")).await;
    assert_eq!(bench.worktree.report().await.unwrap().lfs_pointers, ["gone.bin"]);
    assert_eq!(bench.work("cat logo.bin; echo icon > icon.bin"), "logo\n");
    bench.merge().await.unwrap();
    assert_eq!(bench.project.shell("git status --porcelain; cat icon.bin"), "icon\n");
    assert!(bench.project.shell("git show main:icon.bin").contains("oid sha256:"));
}

#[test]
fn settings_that_name_a_database_outside_are_found() {
    let cases = [
        (".env", "\u{feff}DATABASE_URL=\"postgresql+psycopg://a:b@localhost/shop\"\r\n", true),
        (".env", "export POSTGRES_SERVER = localhost", true),
        (".env.local", "DB_CONNECTION=mysql\nDB_HOST=127.0.0.1", true),
        (".env", "DATABASE_URL=sqlite:////home/ada/shop.db", true),
        (".env", "DATABASE_URL=\"file:../shop.db\"", true),
        (".env", "DB_PATH=/var/shop.sqlite", true),
        ("config/database.yml", "development:\n  adapter: postgresql", true),
        ("shop/settings.py", "'ENGINE': 'django.db.backends.mysql',", true),
        ("api/.env", "DATABASE_URL=file:../shop.db", false),
        (".env", "DATABASE_URL=sqlite:///./shop.db", false),
        (".env", "DATABASE_URL=sqlite:///shop.db", false),
        (".env", "DB_CONNECTION=sqlite\nDB_HOST=127.0.0.1", false),
        (".env", "# DATABASE_URL=postgres://localhost/shop\nDB_HOST=", false),
        (".env.example", "DATABASE_URL=postgres://localhost/shop", false),
        (
            "config/database.yml",
            "development:\n  adapter: sqlite3\nproduction:\n  adapter: mysql2",
            false,
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (name, text, is_outside) in cases {
        let file = folder.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
        assert_eq!(!databases::outside(folder.path(), name).is_empty(), is_outside, "{text}");
    }
}
