use porthole_protocol::{
    CallId, CallResult, CallStatus, Changes, Content, Event, FileChange, FileVersion, Label,
    Message, Outcome, Preset, Prompt, Record, Seq, UndoScope,
};

use super::conversation::Conversation;
use super::timeline::Timeline;

#[derive(Default)]
struct Log(Vec<Record>);

impl Log {
    fn add(&mut self, event: Event) -> Seq {
        let seq = self.0.len() as Seq + 1;
        self.0.push(Record { seq, at: 0, event });
        seq
    }

    /// A turn whose prompt is the name of the one file that it changes.
    fn turn(&mut self, name: &str) -> Seq {
        let start = self.add(Event::TurnStarted {
            prompt: Prompt::text(name),
            agent: "build".to_owned(),
            model: "a/b".parse().unwrap(),
            preset: Preset::AutoEdit,
            context: 1000,
            variant: None,
            mode: Default::default(),
        });
        let result = CallResult {
            tool: "write".to_owned(),
            status: CallStatus::Done,
            label: Label::new("Writing", "Wrote", name),
            content: Vec::new(),
            view: None,
            note: None,
            effects: Vec::new(),
            changes: changed(name),
        };
        self.add(Event::CallFinished { call: CallId::generate(), result: Box::new(result) });
        self.add(Event::TurnEnded { outcome: Outcome::Done });
        start
    }

    fn undo(&mut self, turn: Seq, scope: UndoScope) -> Seq {
        self.add(Event::Undone { turn, scope, changes: changed("undone") })
    }

    fn said(&self) -> Vec<String> {
        let conversation = Conversation::of(&self.0);
        let first_text = |message: &Message| match message {
            Message::User(content) => match &content[0] {
                Content::Text { text } => text.clone(),
                Content::Image { .. } => panic!("no image was sent"),
            },
            other => panic!("unexpected {other:?}"),
        };
        conversation.context.messages.iter().map(first_text).collect()
    }

    fn files(&self) -> Vec<String> {
        let standing = Timeline::new(&self.0).applied_changes(0);
        standing.iter().map(|file| file.path.display().to_string()).collect()
    }
}

fn changed(name: &str) -> Changes {
    let after = Some(FileVersion { hash: name.to_owned(), mode: 0o644 });
    let files =
        vec![FileChange { path: name.into(), before: None, after, author: Default::default() }];
    Changes { files, skipped: Vec::new() }
}

#[test]
fn undos_stack_and_redos_take_them_back_newest_first() {
    let mut log = Log::default();
    let [_, b, c] = ["a", "b", "c"].map(|name| log.turn(name));
    let first = log.undo(c, UndoScope::Both);
    let second = log.undo(b, UndoScope::Both);
    assert_eq!(log.said(), ["a"]);
    assert_eq!(log.files(), ["a"]);
    assert_eq!(Timeline::new(&log.0).redoable().unwrap().0, second);

    log.add(Event::Redone { undo: second, changes: Changes::default() });
    assert_eq!(log.said(), ["a", "b"]);
    assert_eq!(log.files(), ["a", "b"]);
    assert_eq!(Timeline::new(&log.0).redoable().unwrap().0, first);

    log.turn("d");
    assert_eq!(log.said(), ["a", "b", "d"]);
    assert!(Timeline::new(&log.0).redoable().is_none());
}

#[test]
fn the_model_hears_of_an_undo_of_files_alone_until_it_is_redone() {
    let mut log = Log::default();
    let [a, b] = ["a", "b"].map(|name| log.turn(name));
    let undo = log.undo(b, UndoScope::Files);
    assert_eq!(log.said(), ["a", "b", "The user took back your changes to these files:\nundone"]);
    assert_eq!(log.files(), ["a"]);
    assert_eq!(Timeline::new(&log.0).undoable_turns(UndoScope::Files), [a]);
    assert_eq!(Timeline::new(&log.0).undoable_turns(UndoScope::Both), [a, b]);

    log.add(Event::Redone { undo, changes: Changes::default() });
    assert_eq!(log.said(), ["a", "b"]);
}

#[test]
fn an_undo_of_the_conversation_leaves_the_files() {
    let mut log = Log::default();
    let [_, b] = ["a", "b"].map(|name| log.turn(name));
    log.undo(b, UndoScope::Conversation);
    assert_eq!(log.said(), ["a"]);
    assert_eq!(log.files(), ["a", "b"]);
}

#[test]
fn a_reverted_file_counts_again_when_it_is_changed_again() {
    let mut log = Log::default();
    log.turn("a");
    log.turn("b");
    log.add(Event::FileReverted { path: "a".into(), changes: changed("a") });
    assert_eq!(log.files(), ["b"]);
    log.turn("a");
    assert_eq!(log.files(), ["b", "a"]);
}
