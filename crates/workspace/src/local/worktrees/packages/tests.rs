use std::path::PathBuf;
use std::time::Duration;

use super::tree::{Source, Unchanged};
use super::*;
use crate::local::testing::Project;
use crate::{Copies, Repository, Worktree};

const MONOREPO: &str = r#"git init -qb main; echo node_modules >.gitignore; mkdir web
    echo '{"dependencies":{"a":"1"},"workspaces":["web"]}' >package.json; echo {} >web/package.json
    echo '{"packages":{"":{"dependencies":{"a":"1"},"workspaces":["web"]},
        "node_modules/a":{"version":"1"},"node_modules/mac":{"optional":true}}}' >package-lock.json
    git add .; git commit -qm Start"#;

/// What a package manager leaves, with a script that holds the checkout's path, as pnpm's do.
const INSTALL: &str = r#"mkdir -p node_modules/a node_modules/.bin web/node_modules/b
    echo a >node_modules/a/index.js; echo b >web/node_modules/b/index.js
    echo "echo $(pwd -P)/node_modules $(pwd -P)-other" >node_modules/.bin/where
    chmod 555 node_modules/.bin/where; ln -s ../web node_modules/web
    echo '{"packages":{"node_modules/a":{"version":"1"}}}' >node_modules/.package-lock.json"#;

const SHOW: &str = "cat node_modules/a/index.js node_modules/web/node_modules/b/index.js";

fn npm_ci() -> PackageInstall {
    PackageInstall { command: "npm ci".into(), cwd: String::new(), toolchain: "v22".into() }
}

struct Cards(Project);

impl Cards {
    fn new() -> Self {
        let project = Project::new();
        project.shell(MONOREPO);
        Self(project)
    }

    fn all_worktrees(&self) -> PathBuf {
        self.0.root.with_file_name("worktrees")
    }

    async fn start(&self, name: &str) -> LocalWorktree {
        let repository = Repository::around(&self.0.root).await.unwrap().unwrap();
        let card = repository.worktree(self.all_worktrees().join("shop").join(name), None);
        card.ensure("main", Copies::default()).await.unwrap();
        card
    }

    fn run(&self, card: &LocalWorktree, script: &str) -> String {
        self.0.shell(&format!("cd '{}'; {script}", card.root().display()))
    }

    async fn spare(&self) -> PathBuf {
        for _ in 0..6000 {
            let installs = shared_packages(&self.all_worktrees());
            if let Some(spare) = installs.iter().map(|it| it.join("spare")).find(|it| it.exists()) {
                return spare;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("no spare copy was made");
    }
}

#[tokio::test]
async fn each_card_gets_packages_of_its_own_while_the_inputs_are_the_same() {
    let cards = Cards::new();
    let first = cards.start("first").await;
    assert_eq!(first.copy_packages(npm_ci()).await.unwrap(), PackageCopy::Unavailable);
    cards.run(&first, INSTALL);
    first.share_packages(npm_ci()).await.unwrap();
    cards.run(&first, "mkdir node_modules/.vite");
    cards.spare().await;
    cards.run(&first, "echo edited >>node_modules/a/index.js");

    for (name, has_spare) in [("second", true), ("third", false)] {
        let spare = cards.spare().await;
        if !has_spare {
            std::fs::remove_dir_all(spare).unwrap();
        }
        let card = cards.start(name).await;
        assert_eq!(card.copy_packages(npm_ci()).await.unwrap(), PackageCopy::Complete);
        assert_eq!(cards.run(&card, SHOW), "a\nb\n");
        let paths =
            format!("{}/node_modules {}-other\n", card.root().display(), first.root().display());
        assert_eq!(
            cards.run(&card, "test ! -e node_modules/.vite && node_modules/.bin/where"),
            paths
        );
        cards.run(&card, "echo edited >>node_modules/a/index.js; rm -r web/node_modules/b");
        assert_eq!(card.copy_packages(npm_ci()).await.unwrap(), PackageCopy::Unavailable);
    }

    let edits = [
        "echo >>package-lock.json",
        "echo >>web/package.json",
        "echo x >.npmrc",
        "echo x >a.patch",
    ];
    for (number, edit) in edits.iter().enumerate() {
        let card = cards.start(&number.to_string()).await;
        cards.run(&card, edit);
        assert_eq!(card.copy_packages(npm_ci()).await.unwrap(), PackageCopy::Unavailable, "{edit}");
    }
    let other_node = PackageInstall { toolchain: "v24".into(), ..npm_ci() };
    let card = cards.start("last").await;
    assert_eq!(card.copy_packages(other_node).await.unwrap(), PackageCopy::Unavailable);

    let spare = cards.spare().await;
    std::fs::write(spare.with_file_name("original").join("node_modules/a/index.js"), "").unwrap();
    std::fs::remove_dir_all(spare).unwrap();
    assert_eq!(card.copy_packages(npm_ci()).await.unwrap(), PackageCopy::Unavailable);
}

#[tokio::test]
async fn the_users_packages_are_copied_only_as_npm_left_them() {
    let scripts =
        r#"sed -i.old 's/^{/{"scripts":{"prepare":"x"},/' package.json; git commit -qam Prepare"#;
    let cases = [
        ("mkdir node_modules/.vite", Some(PackageCopy::Complete)),
        (scripts, Some(PackageCopy::NeedsInstall)),
        ("echo edited >>node_modules/a/index.js", None),
        ("rm web/node_modules/b/index.js", None),
        ("rm -r node_modules/a", None),
        ("sed -i.old 's/version\":\"1/version\":\"2/' package-lock.json; git commit -qam Up", None),
        ("sed -i.old 's/\"a\"/\"c\"/' package.json; git commit -qam Swap", None),
    ];
    for (edit, expected) in cases {
        let cards = Cards::new();
        cards.0.shell(&format!("{INSTALL}; sleep 0.05; {edit}"));
        let card = cards.start("card").await;
        let copy = card.copy_packages(npm_ci()).await.ok();
        assert_eq!(copy.filter(|it| *it != PackageCopy::Unavailable), expected, "{edit}");
        if expected.is_some() {
            cards.run(&card, "echo edited >>node_modules/a/index.js");
            assert_eq!(cards.0.shell(SHOW), "a\nb\n");
        } else {
            assert!(!card.root().join("node_modules").exists(), "{edit}");
        }
    }
}

#[tokio::test]
async fn with_no_lock_file_npm_gets_the_users_packages_to_start_from() {
    let cards = Cards::new();
    cards.0.shell(&format!("{INSTALL}; git rm -q package-lock.json; git commit -qm Unlock"));
    let card = cards.start("card").await;
    let install = PackageInstall { command: "npm install --no-package-lock".into(), ..npm_ci() };
    assert_eq!(card.copy_packages(install).await.unwrap(), PackageCopy::NeedsInstall);
    assert_eq!(cards.run(&card, SHOW), "a\nb\n");
}

#[test]
fn a_change_between_the_install_and_its_copy_fails_the_copy() {
    let cases = [
        ("mkdir node_modules/.vite node_modules/later", true),
        ("echo x >node_modules/a/index.js; touch -t 200001010000 node_modules/a/index.js", false),
        ("touch node_modules/a/new.js", false),
        ("rm -r node_modules/a", false),
        ("rm -r node_modules/a; ln -s ../web node_modules/a", false),
        ("mv web old; mkdir -p other/node_modules/b; ln -s other web", false),
    ];
    for (edit, is_copied) in cases {
        let project = Project::new();
        project.shell(&format!("{INSTALL}; sleep 0.05; mkdir copy"));
        let folders = ["node_modules", "web/node_modules"].map(PathBuf::from);
        let source = Source::open(&project.root, &folders).unwrap().unwrap();
        let copy = project.root.join("copy");
        let mark = rustix::fs::stat(&copy).unwrap();
        project.shell(edit);
        assert_eq!(source.copy_to(&copy, Unchanged::Before(mark)).is_ok(), is_copied, "{edit}");
        assert!(!copy.join("node_modules/later").exists());
    }
}
