use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use porthole_text::content_hash;

use super::testing::Project;
use crate::{FileError, FileWrite, LocalWorkspace, Workspace};

/// A project as a shell script leaves it.
fn project(script: &str) -> Project {
    let project = Project::new();
    project.shell(script);
    project
}

/// A write that expects the file as it is now.
fn write(path: PathBuf, content: Option<&str>) -> FileWrite {
    let expected = fs::read(&path).ok().map(|bytes| content_hash(&bytes));
    FileWrite { path, content: content.map(Into::into), expected, moved_from: None }
}

async fn names(workspace: &dyn Workspace) -> Vec<String> {
    let entries = workspace.list(workspace.root()).await.unwrap().items;
    entries.into_iter().map(|entry| entry.name).collect()
}

#[tokio::test]
async fn a_name_is_found_as_it_looks_and_brackets_as_they_stand() {
    let on_disk = "cafe\u{301}/9\u{202f}AM.txt";
    let project = project(&format!("mkdir cafe\u{301} '[id]' i; touch {on_disk} '[id]/a' i/a"));
    let resolved = project.workspace.resolve(Path::new("caf\u{e9}/9 AM.txt")).await.unwrap();
    assert_eq!(resolved, project.root.join(on_disk));
    assert_eq!(project.workspace.glob(&project.root, "[id]/*").await.unwrap().items.len(), 2);
}

#[test]
fn a_folder_that_is_gone_is_not_found() {
    let Project { options, .. } = &project("rmdir ../project");
    assert!(matches!(LocalWorkspace::open(options.clone()), Err(FileError::NotFound(_))));
}

#[tokio::test]
async fn links_are_followed_also_to_what_does_not_exist() {
    let Project { workspace, .. } =
        &project("mkdir -p a/b && ln -s a/b deep && ln -s deep/../x dangling");
    for (path, resolved) in
        [("deep/new/f", "a/b/new/f"), ("dangling", "a/x"), ("no/../deep/./f", "a/b/f"), ("", "")]
    {
        let expected = workspace.root().join(resolved);
        assert_eq!(workspace.resolve(Path::new(path)).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_write_keeps_the_mode_and_hard_links() {
    let Project { workspace, .. } =
        &project("echo old | tee run > one && chmod 750 run && ln one twin");
    let path = |name| workspace.root().join(name);
    let writes = vec![write(path("run"), Some("new")), write(path("one"), Some("n"))];
    workspace.write(writes).await.unwrap();
    assert_eq!(path("run").metadata().unwrap().mode() & 0o777, 0o750);
    assert_eq!(fs::read(path("twin")).unwrap(), b"n");
    assert_eq!(names(workspace.as_ref()).await, ["one", "run", "twin"]);
}

#[tokio::test]
async fn a_write_that_fails_late_puts_everything_back() {
    let Project { workspace, .. } =
        &project("echo a > edited && echo b > deleted && chmod 700 deleted");
    let path = |name| workspace.root().join(name);
    let writes = vec![
        write(path("edited"), Some("something longer")),
        write(path("deleted"), None),
        write(path("new/deep/f"), Some("c")),
        // Only when this is moved into place does it find the file that the last write made.
        write(path("new/deep/f"), Some("d")),
    ];
    assert!(matches!(workspace.write(writes).await, Err(FileError::Write { .. })));
    assert_eq!(names(workspace.as_ref()).await, ["deleted", "edited"]);
    assert_eq!(
        [fs::read(path("edited")).unwrap(), fs::read(path("deleted")).unwrap()],
        [b"a\n", b"b\n"]
    );
    assert_eq!(path("deleted").metadata().unwrap().mode() & 0o777, 0o700);
}

#[tokio::test]
async fn a_write_of_more_files_than_may_be_open_is_whole_or_leaves_nothing() {
    let Project { workspace, root, .. } = &project("");
    let many = || (0..150).map(|number| write(root.join(number.to_string()), Some("tea")));
    let one_of_them_twice = many().chain(many().take(1)).collect();
    assert!(matches!(workspace.write(one_of_them_twice).await, Err(FileError::Write { .. })));
    assert_eq!(root.read_dir().unwrap().count(), 0);

    workspace.write(many().collect()).await.unwrap();
    assert_eq!(root.read_dir().unwrap().count(), 150);
    assert_eq!(fs::read(root.join("149")).unwrap(), b"tea");
}

#[tokio::test]
async fn a_write_is_refused_if_its_file_or_its_way_changed_since_it_was_planned() {
    let Project { workspace, .. } = &project("echo a > f && mkdir elsewhere");
    let path = |name| workspace.root().join(name);
    let planned = [write(path("f"), Some("b")), write(path("folder/f"), Some("b"))];
    fs::write(path("f"), "saved by the person").unwrap();
    symlink("elsewhere", path("folder")).unwrap();
    for write in planned {
        assert!(matches!(workspace.write(vec![write]).await, Err(FileError::Changed(_))));
    }
}

#[tokio::test]
async fn hidden_paths_stay_closed() {
    let script = "cd ../data && mkdir keys && touch keys/k open && ln -s keys/k link";
    let Project { workspace, root, .. } = &project(script);
    let data = root.with_file_name("data");
    assert!(matches!(workspace.read(&data.join("link"), 9).await, Err(FileError::Hidden(_))));
    let overwrite = workspace.write(vec![write(data.join("keys/k"), Some("x"))]).await;
    assert!(matches!(overwrite, Err(FileError::Hidden(_))));
    let found = workspace.glob(&data, "*").await.unwrap().items;
    assert_eq!(found, [data.join("link"), data.join("open")]);
}

#[tokio::test]
async fn a_few_letters_find_a_file() {
    let Project { workspace, .. } =
        &project("mkdir src && touch src/Cart.tsx src/chart.ts README.md");
    assert_eq!(workspace.find("cart", 5).await.unwrap(), ["src/Cart.tsx", "src/chart.ts"]);
    assert_eq!(workspace.find("", 1).await.unwrap(), ["README.md"]);
}

#[tokio::test]
async fn ignore_files_above_a_repository_do_not_count() {
    let script = "echo '*' > ../.gitignore && git init -q -b tea/x && touch f";
    let Project { workspace, .. } = &project(script);
    assert_eq!(workspace.find("", 5).await.unwrap(), ["f"]);
    assert_eq!(workspace.branch().await.unwrap(), "tea/x");
}

/// Runs itself again under bubblewrap, which can give it a real disk that is tiny.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_leaves_every_file_whole() {
    const ON_TINY_DISK: &str = "PORTHOLE_TEST_ON_TINY_DISK";
    if std::env::var_os(ON_TINY_DISK).is_none() {
        let output = std::process::Command::new("bwrap")
            .args(["--dev-bind", "/", "/", "--size", "262144", "--tmpfs", "/var/tmp"])
            .arg(std::env::current_exe().unwrap())
            .arg("a_full_disk_leaves_every_file_whole")
            .env(ON_TINY_DISK, "1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
        return;
    }
    let Project { workspace, root, .. } = &project("echo old | tee a b > linked && ln linked twin");
    let large = "x".repeat(1 << 20);
    for name in ["b", "linked", "new/f"] {
        let writes = vec![write(root.join("a"), Some("new")), write(root.join(name), Some(&large))];
        let error = workspace.write(writes).await.unwrap_err().to_string();
        assert!(error.contains("No space left"), "{error}");
        assert_eq!(names(workspace.as_ref()).await, ["a", "b", "linked", "twin"]);
        assert_eq!(
            ["a", "b", "linked"].map(|name| fs::read(root.join(name)).unwrap()),
            [b"old\n"; 3]
        );
    }
}
