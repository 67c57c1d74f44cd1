//! Which changes count as a sandboxed command's, with the user at work beside it.

use porthole_protocol::{Author, Changes, SessionId};

use crate::local::testing::{Project, eventually};
use crate::{Checkpoint, CheckpointId, Command, Ending, SandboxLimits, Scope};

/// In a command, this hands over to the user and waits for them.
const PAUSE: &str = "touch $TMPDIR/paused; until [ -e $TMPDIR/go ]; do sleep 0.02; done";

impl Project {
    async fn tracked(&self, session: &SessionId, line: &str) -> (Checkpoint, Command) {
        let id = CheckpointId::generate();
        let scope = Scope::Project { also: Vec::new(), id, session: session.clone() };
        let limits = SandboxLimits { checkpoint: Some(id), ..SandboxLimits::default() };
        (self.workspace.checkpoint(scope).await.unwrap(), self.command(line, Some(limits)))
    }

    async fn in_the_pause(&self, persons: &str) {
        eventually("the command paused", || self.root.join("../tmp/paused").exists()).await;
        self.shell(&format!("{persons}\ntouch $TMPDIR/go"));
    }

    async fn runs_beside(&self, before: &str, persons: &str, after: &str) -> Changes {
        let line = format!("set -e\n{before}\n{PAUSE}\n{after}");
        let (checkpoint, command) = self.tracked(&SessionId::generate(), &line).await;
        let (finished, ()) = tokio::join!(self.run(command), self.in_the_pause(persons));
        assert_eq!(finished.ending, Ending::Exited(0), "{}", finished.output);
        self.workspace.changes_since(checkpoint).await.unwrap()
    }
}

#[tokio::test]
async fn every_way_of_writing_is_seen_and_the_persons_files_are_not() {
    let project = Project::new();
    project.shell(
        "mkdir -p d/e sub; for f in a b c d/e/f mode cut sub/g real mine inner left right; do echo $f >$f; done
         ln -s real link; ln -s sub via; ln -s new dangling",
    );
    let mut expected = project.state();
    let agents = r#"sed -i s/a/A/ a; rm b; mv c c2; mv d moved; chmod +x mode; echo x >link
        (cd sub; echo x >>../via/g; ln g hard; ln -s g soft); echo x >dangling
        mkdir $TMPDIR/made node_modules; echo x >$TMPDIR/made/h; mv $TMPDIR/made .; echo x >node_modules/i
        mv inner sub
        python3 -c "
import ctypes, os, struct
os.truncate('cut', 1)
assert ctypes.CDLL(None).renameat2(-100, b'left', -100, b'right', 2) == 0
how = struct.pack('QQQ', os.O_WRONLY | os.O_CREAT, 0o644, 0)
assert ctypes.CDLL(None).syscall(437, os.open('sub', 0), b'at2', how, ctypes.c_size_t(24)) > 0""#;
    let changes =
        project.runs_beside(agents, "echo saved >mine; echo x >sub/note", "cat mine").await;

    assert!(changes.files.iter().all(|file| file.author == Author::Chat), "{changes:?}");
    assert_eq!(project.skipped(&changes), ["node_modules: it is ignored"]);
    let now = project.state();
    for kept in ["mine", "sub/note", "node_modules/i"].map(|name| project.root.join(name)) {
        expected.insert(kept.clone(), now[&kept].clone());
    }
    project.take_back(&[&changes]).await;
    assert_eq!(project.state(), expected);
}

#[tokio::test]
async fn the_persons_lines_stay_in_a_file_that_the_command_writes_too() {
    let project = Project::new();
    project.shell("seq 9 >first; seq 9 >last; seq 9 >both; seq 9 >wiped; seq 9 >$TMPDIR/old");
    let persons =
        "sed -i s/5/mine/ last both wiped; sed s/5/mine/ first >$TMPDIR/t; cat $TMPDIR/t >first";
    let after = "sed -i s/9/nine/ last both; cp $TMPDIR/old wiped";
    let changes = project.runs_beside("sed -i s/1/one/ first both", persons, after).await;

    assert_eq!(project.skipped(&project.take_back(&[&changes]).await), [""; 0]);
    assert_eq!(
        project.shell("cat first last both wiped"),
        "1\n2\n3\n4\nmine\n6\n7\n8\n9\n".repeat(4)
    );
}

#[tokio::test]
async fn a_new_file_deep_in_an_ignored_folder_is_named_as_not_kept() {
    let project = Project::new();
    project.shell("git init -q; echo uploads >.gitignore; mkdir -p uploads/may");
    let changes = project.runs_beside("echo x >>uploads/may/a; git add .", "true", "true").await;
    assert_eq!(project.skipped(&changes), ["uploads: it is ignored"]);
}

#[tokio::test]
async fn a_file_that_stays_open_or_is_written_often_is_one_change() {
    let project = Project::new();
    let before = "exec 7>log; echo 1 >&7; for i in $(seq 200); do echo $i >>a; echo $i >>b; done";
    let changes = project.runs_beside(before, "true", "echo 2 >&7").await;
    assert_eq!(project.changed(&changes), ["a", "b", "log"]);
    assert!(super::stored_checkpoints(&project.options.checkpoint_folder).len() < 50);
    project.take_back(&[&changes]).await;
    assert_eq!(project.shell("ls"), "");
}

#[tokio::test]
async fn a_file_that_the_person_writes_while_the_command_has_it_open_has_an_unknown_author() {
    let project = Project::new();
    let before = "exec 7>>appended 8>>replaced; echo 1 >&7; echo 1 >&8";
    let persons = "echo mine >>appended; sed -i s/1/mine/ replaced";
    let changes = project.runs_beside(before, persons, "touch $TMPDIR/end").await;
    let authors: Vec<_> = changes.files.iter().map(|file| file.author).collect();
    assert_eq!(authors, [Author::Unknown; 2]);
}

#[tokio::test]
async fn a_command_outside_the_sandbox_has_changes_of_unknown_author() {
    let project = Project::new();
    let (checkpoint, command) = project.tracked(&SessionId::generate(), "echo x >a").await;
    project.run(Command { limits: None, ..command }).await;
    let changes = project.workspace.changes_since(checkpoint).await.unwrap();
    assert_eq!(changes.files[0].author, Author::Unknown);
}

#[tokio::test]
async fn the_writes_of_a_call_that_never_returned_are_found_later() {
    let (project, session) = (Project::new(), SessionId::generate());
    let (checkpoint, command) = project.tracked(&session, "echo x >a; touch $TMPDIR/done").await;
    project.run(command).await;
    drop(checkpoint);
    project.shell("echo x >mine");

    let project = project.reopen();
    let late = project.workspace.late_changes(&session).await.unwrap();
    let files = late.into_iter().map(|late| late.change).collect();
    assert_eq!(project.changed(&Changes { files, skipped: Vec::new() }), ["a"]);
}

#[tokio::test]
async fn late_changes_and_empty_folders_follow_a_renamed_project() {
    let (mut project, session) = (Project::new(), SessionId::generate());
    project.shell("mkdir empty");
    let (checkpoint, command) =
        project.tracked(&session, "echo x >empty/a; touch $TMPDIR/done").await;
    project.run(command).await;
    drop(checkpoint);

    let (old, new) = (project.root.clone(), project.root.with_file_name("renamed"));
    std::fs::rename(&old, &new).unwrap();
    (project.root, project.options.root) = (new.clone(), new.clone());
    let project = project.reopen();
    crate::move_checkpoints(&project.options.checkpoint_folder, &old, &new).unwrap();
    let late = project.workspace.late_changes(&session).await.unwrap();
    let files = late.into_iter().map(|late| late.change).collect();
    project.take_back(&[&Changes { files, skipped: Vec::new() }]).await;
    assert_eq!(project.shell("find ."), ".\n./empty\n");
}

#[tokio::test]
async fn a_commands_edit_of_a_proof_is_still_known_after_a_rename() {
    let mut project = Project::new();
    let proof = format!("{}/cart.json", porthole_protocol::PROOFS_FOLDER);
    project.shell(&format!("mkdir -p $(dirname {proof}); echo accepted >{proof}"));
    project.run(project.command(&format!("echo edited >{proof}"), None)).await;

    let (old, new) = (project.root.clone(), project.root.with_file_name("renamed"));
    std::fs::rename(&old, &new).unwrap();
    project.options.root = new.clone();
    let project = project.reopen();
    crate::move_checkpoints(&project.options.checkpoint_folder, &old, &new).unwrap();
    assert!(project.workspace.proof_edits().await.unwrap().contains_key("cart.json"));
}

#[tokio::test]
async fn ignored_data_that_a_script_deletes_comes_back_and_build_output_does_not() {
    let project = Project::new();
    project.shell(
        "printf '*.db*\\nuploads/\\ndist/\\n' >.gitignore; mkdir uploads dist
         echo rows >app.db; echo picture >uploads/a.png; echo built >dist/a.js",
    );
    let mut expected = project.state();
    let reset =
        "rm -r app.db uploads dist/a.js; echo empty >app.db; : >app.db-journal; rm app.db-journal";
    let changes = project.runs_beside(reset, "true", "true").await;

    assert_eq!(changes.files.len(), 2, "{changes:?}");
    project.take_back(&[&changes]).await;
    expected.remove(&project.root.join("dist/a.js"));
    assert_eq!(project.state(), expected);
}

#[tokio::test]
async fn ignored_data_and_large_files_that_a_script_overwrites_come_back() {
    let project = Project::new();
    project.shell(
        "printf '*.db\\n*.log\\ndata/\\n' >.gitignore; mkdir data; touch run.log
         echo rows | tee app.db read.db data/a.csv data/b.csv; yes | head -c 21M | tee film tape >/dev/null",
    );
    let mut expected = project.state();
    let script =
        "echo x >app.db; : 3<>read.db; sed -i s/rows/x/ data/a.csv; mv data/a.csv data/b.csv
                  echo x >>film; rm tape; echo ran >run.log";
    let changes = project.runs_beside(script, "true", "true").await;

    assert_eq!(project.changed(&changes), ["app.db", "data/a.csv", "data/b.csv", "film", "tape"]);
    project.take_back(&[&changes]).await;
    let (now, log) = (project.state(), project.root.join("run.log"));
    expected.insert(log.clone(), now[&log].clone());
    assert!(now == expected);
}

#[tokio::test]
async fn a_database_with_a_write_ahead_log_is_left_as_it_is() {
    let project = Project::new();
    project.shell("echo '*.db*' >.gitignore; echo rows | tee open.db open.db-wal later.db");
    let changes = project.runs_beside("echo x | tee open.db later.db", "true", "true").await;
    assert_eq!(project.skipped(&changes), ["open.db: it is ignored"]);

    project.shell("touch later.db-wal");
    let undone = project.take_back(&[&changes]).await;
    assert_eq!(project.skipped(&undone), ["later.db: it is a database that a program has open"]);
}

#[tokio::test]
async fn a_database_is_restored_under_its_server_or_else_beside_itself() {
    let project = Project::new();
    project.shell("echo '*.db' >.gitignore; printf 'SQLite format 3\\0rows' | tee open.db used.db");
    let changes = project.runs_beside("printf '\\0' | tee open.db used.db", "true", "true").await;
    let server = std::fs::File::options().read(true).write(true).open(project.root.join("open.db"));
    project.shell("echo visit >>used.db");

    let undone = project.take_back(&[&changes]).await;
    assert!(std::io::read_to_string(server.unwrap()).unwrap().ends_with("rows"));
    assert!(project.skipped(&undone)[0].contains("The restored database is used.restored-"));
    assert!(project.shell("cat used.restored-*.db").ends_with("rows"));
    assert!(project.shell("cat used.db").ends_with("visit\n"));
}
