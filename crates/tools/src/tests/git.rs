use porthole_protocol::Action;
use serde_json::{Value, json};

use crate::testing::{Project, assert_has};

fn repository() -> Project {
    let project = Project::new();
    project.shell(
        "git init -q -b main && git config user.name Test && git config user.email t@example.com
         git commit -q --allow-empty -m Start
         echo one > 'café *' && echo same > touched && echo secret1 | tee .env > key
         git add . && git commit -qm 'Add files'
         echo two > 'café *' && echo secret2 | tee .env > key
         touch -t 200001010000 touched && echo new > new",
    );
    project.add_rule("read", "key", Action::Deny);
    project
}

fn ask(action: &str, path: &str, revision: &str) -> Value {
    json!({ "action": action, "path": path, "ref": revision })
}

#[tokio::test]
async fn answers_each_action_without_what_may_not_be_read() {
    let project = repository();
    for (arguments, expected) in [
        (
            ask("changed_files", "", ""),
            "M café * (+1 -1)\n? new (untracked)\n(The rules leave out 2",
        ),
        (ask("changed_files", "", "HEAD~..main"), "A café * (+1 -0)\nA touched (+1 -0)\n("),
        (ask("diff", "", ""), "-one\n+two\n? new (untracked)"),
        (ask("diff", "touched", ""), "No changes."),
        (ask("log", "", ""), "Test: Start"),
        (ask("log", "touched", "main"), "Test: Add files"),
        (ask("blame", "café *", "HEAD"), "1) one"),
        (ask("show", "", ""), "Add files"),
        (ask("show", "", "HEAD"), "+same"),
        (ask("show", "", "HEAD~"), "Start"),
        (ask("show", "", "HEAD:café *"), "one"),
    ] {
        let text = project.text("git_context", arguments).await;
        assert_has(&text, expected);
        assert!(!text.contains("secret"), "{text}");
    }
}

#[tokio::test]
async fn a_ref_cannot_name_a_secret_or_an_option() {
    let project = repository();
    project.shell("git tag blob $(git rev-parse HEAD:key)");
    for arguments in [
        ask("show", "", "HEAD:.env"),
        ask("show", "", "HEAD:key"),
        ask("show", "", "blob"),
        ask("blame", ".env", ""),
        ask("diff", "touched", "HEAD:key"),
        ask("diff", "", "--output=made"),
    ] {
        assert!(project.call("git_context", arguments.clone()).await.is_err(), "{arguments}");
    }
    project.shell("test ! -e made");
}

#[tokio::test]
async fn no_program_from_the_repositorys_config_runs() {
    let project = repository();
    project.write("../program", "#!/bin/sh\ntouch \"$0.ran\"\n");
    project.write(".git/info/attributes", "* diff=x filter=a=b\n");
    project.shell(
        "chmod +x ../program && cp .git/index ../index && git config filter.a=b.required true
         for key in core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv \
                    filter.a=b.clean filter.a=b.process
         do git config $key \"$PWD/../program\"; done",
    );
    for action in ["diff", "changed_files", "log", "blame", "show"] {
        project.text("git_context", ask(action, "café *", "")).await;
    }
    project.shell("test ! -e ../program.ran && cmp .git/index ../index");

    // The control: plain git does run the program, whether or not its diff then succeeds.
    project.shell("git diff || true");
    project.shell("test -e ../program.ran");
}

#[tokio::test]
async fn works_before_the_first_commit_and_says_when_there_is_no_git() {
    let project = Project::new();
    assert_has(&project.error("git_context", ask("log", "", "")).await, "in no repository");
    project.shell("git init -q && echo one > f && git add f");
    assert_has(&project.text("git_context", ask("diff", "", "")).await, "+one");
}
