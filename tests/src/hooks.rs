//! Claude Code's hooks, and slash commands with a model or `!` lines of their own.

use porthole_protocol::request::{GetProject, TrustProject, Undo};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::desk::*;

fn hook(matcher: &str, command: &str) -> Value {
    json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] })
}

async fn trust_hooks(desk: &Desk, hooks: Value) {
    desk.fixture.write(".claude/settings.json", json!({ "hooks": hooks }).to_string());
    let path = desk.fixture.project().to_owned();
    let project = desk.engine.call(GetProject { path: path.clone() }).await.unwrap();
    let Trust::Untrusted { fingerprint, .. } = project.trust else { panic!("no trust is asked") };
    desk.engine.call(TrustProject { path, fingerprint: Some(fingerprint) }).await.unwrap();
}

#[tokio::test]
async fn hooks_block_ask_and_format_and_their_changes_are_undone() {
    let steps = [
        bash("touch 'made'; echo $(date) danger"),
        write("asked.txt", "x"),
        write("tea.txt", "sencha\n"),
        read("tea.txt"),
    ];
    let mut desk = Desk::new(steps).await;
    let file = r#"node -p 'JSON.parse(fs.readFileSync(0)).tool_input.file_path'"#;
    desk.fixture.write("upper.sh", format!("sed -i 's/sencha/SENCHA/' \"$({file})\""));
    let ask = json!({ "hookSpecificOutput": { "permissionDecision": "ask" } });
    let mut asking = hook("Write", &format!("echo '{ask}'"));
    asking["hooks"][0]["if"] = json!("Edit(asked.*)");
    let hooks = json!({
        "PreToolUse": [hook("Bash", "grep -q danger && { echo Too risky >&2; exit 2; }"), asking],
        "PostToolUse": [
            hook("Edit|Write", "bash \"$CLAUDE_PROJECT_DIR\"/upper.sh"),
            hook("Read", "no-such-program"),
        ],
    });
    trust_hooks(&desk, hooks).await;
    desk.send("Go").await;
    desk.answer(Answer::Refuse { reason: None }).await;
    assert_eq!(desk.outcome().await, Outcome::Done);

    let told = desk.model.requests()[4].results();
    assert_has(&told[0], "blocked this. Too risky");
    assert!(!desk.fixture.has("made") && !desk.fixture.has("asked.txt"));
    assert_has(&told[2], "A hook has changed tea.txt");
    assert_has(&told[3], "SENCHA");
    assert_eq!(desk.results().await[3].note.as_ref().unwrap().tone, Tone::Bad);
    assert_has(&told[3], "`no-such-program` failed: exit 127");

    let undo = Undo { session: desk.session(), turn: None, scope: UndoScope::Both };
    desk.engine.call(undo).await.unwrap();
    assert!(!desk.fixture.has("tea.txt"));
}

#[tokio::test]
async fn hooks_add_to_a_prompt_refuse_one_and_send_the_agent_back() {
    let mut desk = Desk::new([Step::text("Done."), Step::text("Really done.")]).await;
    let once = r#"grep -q '"stop_hook_active":true' || { echo Write the changelog >&2; exit 2; }"#;
    let hooks = json!({
        "SessionStart": [hook("startup", "echo It is Tuesday"), hook("compact", "echo Not now")],
        "UserPromptSubmit": [hook("", "! grep -q hunter2 || { echo No passwords >&2; exit 2; }")],
        "Stop": [hook("", once)],
    });
    trust_hooks(&desk, hooks).await;
    let refusal = desk.engine.call(desk.request("Use hunter2")).await.unwrap_err();
    assert_has(&refusal.message, "No passwords");

    desk.run("Go").await;
    let requests = desk.model.requests();
    assert_eq!(requests.len(), 2);
    let sent = requests[1].user_texts().concat();
    assert_has(&sent, "It is Tuesday");
    assert_has(&sent, "Write the changelog");
    assert!(!sent.contains("hunter2") && !sent.contains("Not now"));
}

#[tokio::test]
async fn a_command_runs_its_reading_lines_and_leaves_the_others_to_the_model() {
    let mut desk = Desk::new([Step::text("Done.")]).await;
    desk.fixture.write("my notes.txt", "Oolong is out.");
    let body = "Notes: !`cat $1`\nWord: !`echo $2`\nThen: !`touch made`\nSay `hi!` to `$2`.";
    desk.fixture.write(".claude/commands/brief.md", body);
    desk.fixture.write(".claude/commands/far.md", "---\nmodel: openrouter/any\n---\nGo.");
    let refusal = desk.engine.call(desk.request("/far")).await.unwrap_err();
    assert_has(&refusal.message, "asks for the model openrouter/any");

    desk.run("/brief \"my notes.txt\" a;b").await;
    let sent = desk.model.requests()[0].user_texts().concat();
    for wanted in ["Notes: Oolong is out.", "Word: a;b", "`touch made` belongs", "`hi!` to `a;b`"] {
        assert_has(&sent, wanted);
    }
    assert!(!desk.fixture.has("made"));
}
