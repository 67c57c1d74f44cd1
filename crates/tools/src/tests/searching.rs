use porthole_protocol::Action;
use serde_json::json;

use crate::testing::{Project, assert_has};

fn shop() -> Project {
    let project = Project::new();
    project.write(".gitignore", "\u{feff}dist/\r\n");
    for name in ["src/cart.ts", "src/[id]/Page.tsx", "dist/cart.ts", "node_modules/x.ts", ".ci/run"]
    {
        project.write(name, "one\r\ntotal(1)\r\nthree\r\n");
    }
    project
}

#[tokio::test]
async fn glob_takes_the_patterns_that_models_write() {
    let project = shop();
    let absolute = format!("{}/src/*.ts", project.root.display());
    for (pattern, path, found) in [
        ("**/*.ts", "", "src/cart.ts"),
        ("*.{ts,tsx}", "", "src/[id]/Page.tsx\nsrc/cart.ts"),
        ("./src/*", "", "src/cart.ts"),
        ("src/*.ts", "src", "src/cart.ts"),
        ("page", "", "src/[id]/Page.tsx"),
        ("src/[id]/Page.tsx", "", "src/[id]/Page.tsx"),
        ("*.ts", "dist", "dist/cart.ts"),
        ("../.ci/*", "src", ".ci/run"),
        (&absolute, "", "src/cart.ts"),
    ] {
        let arguments = json!({ "pattern": pattern, "path": path });
        assert_eq!(project.text("glob", arguments).await, found, "{pattern}");
    }
    assert_has(&project.error("glob", json!({ "pattern": "*.{ts" })).await, "not valid");
    assert_has(&project.error("glob", json!({ "pattern": "*", "path": "no" })).await, "not exist");
}

#[tokio::test]
async fn grep_gives_places_and_context() {
    let project = shop();
    let anchored = json!({ "pattern": r"^TOTAL.*\)$", "ignoreCase": true, "include": "*.ts, run" });
    assert_eq!(project.text("grep", anchored).await, ".ci/run:2:total(1)\nsrc/cart.ts:2:total(1)");
    let around = json!({ "pattern": "one", "path": "src/cart.ts", "context": 1 });
    assert_eq!(project.text("grep", around).await, "src/cart.ts:1:one\nsrc/cart.ts-2-total(1)");
    let plain = project.text("grep", json!({ "pattern": "total(", "path": ".ci" })).await;
    assert_has(&plain, "unclosed group.)\n.ci/run:2:total(1)");
    assert_has(&project.error("grep", json!({ "pattern": r"one\ntotal" })).await, "line end");
}

#[tokio::test]
async fn grep_stays_bounded_on_odd_files() {
    let project = Project::new();
    project.write("binary", b"\0needle");
    project.write("endless", format!("{0}needle{0}", "é".repeat(200_000)));
    project.write("latin1", b"caf\xe9 needle");
    project.write(
        "wide",
        "\u{feff}needle".encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
    );
    project.shell("mkfifo pipe");
    let found = project.text("grep", json!({ "pattern": "needle" })).await;
    let excerpt = format!("…{}needle{}…", "é".repeat(50), "é".repeat(147));
    assert_eq!(found, format!("endless:1:{excerpt}\nlatin1:1:caf\u{fffd} needle\nwide:1:needle"));
    let pipe = project.error("grep", json!({ "pattern": "x", "path": "pipe" })).await;
    assert_has(&pipe, "not a regular file");

    project.write("flood", "x\n".repeat(50_000));
    let flood = project.text("grep", json!({ "pattern": "x" })).await;
    assert_eq!(flood.lines().count(), 10_001);
}

#[tokio::test]
async fn searches_show_only_what_may_be_read() {
    let project = Project::new();
    project.add_rule("read", "private/*", Action::Deny);
    for name in [".env", ".env.example", "private/key", "../outside"] {
        project.write(name, "TOKEN");
    }
    project.shell("ln -s ../outside link");
    assert_eq!(project.text("grep", json!({ "pattern": "TOKEN" })).await, ".env.example:1:TOKEN");
    assert_eq!(project.text("glob", json!({ "pattern": "*" })).await, ".env.example\nlink");
    for path in [".env", "private/key", "link"] {
        assert!(
            project.call("grep", json!({ "pattern": "T", "path": path })).await.is_err(),
            "{path}"
        );
    }
    assert!(project.call("glob", json!({ "pattern": "../*" })).await.is_err());
}

#[tokio::test]
async fn a_folder_too_deep_to_open_is_said_to_be_skipped() {
    let project = Project::new();
    let nest =
        "name=$(printf %0200d 0); for _ in {1..25}; do mkdir $name; cd $name; done; echo tea >a";
    let mut bash = std::process::Command::new("bash");
    assert!(bash.args(["-c", nest]).current_dir(&project.root).status().unwrap().success());
    for tool in ["grep", "glob"] {
        assert_has(&project.text(tool, json!({ "pattern": "tea" })).await, "was not searched: 000");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_whose_name_is_not_utf_8_is_read_by_the_name_that_a_search_gives() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::new();
    std::fs::write(project.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.txt")), "tea").unwrap();
    let name = project.text("glob", json!({ "pattern": "*.txt" })).await;
    assert_has(&project.text("read", json!({ "filePath": name })).await, "tea");
}
