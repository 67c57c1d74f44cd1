//! Cards at work, with real git.

mod attempts;
mod chat;
mod closing;
mod databases;
#[cfg(target_os = "linux")]
mod elsewhere;
mod evidence;
mod faults;
mod generated;
mod hooks;
mod isolation;
mod merging;
mod moves;
mod pages;
mod proofs;
mod rehearsals;
mod reruns;
mod running;
mod subfolder;

use std::path::Path;
use std::time::Duration;

use porthole_protocol::request::{
    AddCard, ListBoards, MergeCard, RunCard, SendCardBack, UpdateCard,
};
use porthole_protocol::*;

use crate::desk::Desk;

const PATIENCE: Duration = Duration::from_secs(120);

impl Desk {
    /// The project has one commit on `main`, with `f.txt`.
    pub async fn with_git(steps: impl IntoIterator<Item = porthole_testkit::Step>) -> Self {
        let desk = Self::new(steps).await;
        desk.shell("git init -qb main; echo one > f.txt; git add .; git commit -qm Start");
        desk
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        shell_in(self.fixture.project(), script)
    }

    async fn write_card(&self, title: &str, fields: CardFields) -> Card {
        let fields = CardFields { title: Some(title.to_owned()), ..fields };
        let project = self.fixture.project().to_owned();
        self.engine.call(AddCard { project, column: None, lane: None, fields }).await.unwrap()
    }

    async fn start_card(&self, card: &Card) -> Card {
        self.engine.call(RunCard { card: card.id.clone() }).await.unwrap()
    }

    /// Writes a card, and runs it until it stops.
    pub async fn work(&self, title: &str, fields: CardFields) -> Card {
        self.go_on(&self.write_card(title, fields).await).await
    }

    async fn go_on(&self, card: &Card) -> Card {
        self.start_card(card).await;
        self.at_rest(card).await
    }

    async fn at_rest(&self, card: &Card) -> Card {
        self.card_when(card, |run| !run.status.is_busy() && run.status != CardStatus::Queued).await
    }

    async fn card_now(&self, card: &Card) -> Card {
        let project = card.project.clone();
        let board = self.engine.call(ListBoards { project }).await.unwrap();
        board.cards.into_iter().chain(board.attempts).find(|it| it.id == card.id).unwrap()
    }

    async fn card_when(&self, card: &Card, holds: impl Fn(&CardRun) -> bool) -> Card {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let card = self.card_now(card).await;
            if holds(&card.run) {
                return card;
            }
            assert!(tokio::time::Instant::now() < deadline, "it stayed at {:#?}", card.run);
            tokio::time::sleep(Duration::from_millis(30)).await;
        }
    }

    async fn merge_card(&self, card: &Card) -> Result<MergeResult, Failure> {
        self.engine.call(MergeCard { card: card.id.clone(), override_gate: false }).await
    }

    async fn land(&self, card: &Card) {
        let result = self.merge_card(card).await.unwrap();
        assert!(matches!(result, MergeResult::Merged { .. }), "{result:?}");
    }

    async fn send_back(&self, card: &Card, text: &str) {
        let request = SendCardBack { card: card.id.clone(), text: text.into(), lines: Vec::new() };
        self.engine.call(request).await.unwrap();
    }

    async fn edit_card(&self, card: &Card, fields: CardFields) {
        self.engine.call(UpdateCard { card: card.id.clone(), fields }).await.unwrap();
    }

    fn last_prompt(&self) -> String {
        self.model.requests().pop().unwrap().user_texts().pop().unwrap()
    }
}

#[track_caller]
pub fn shell_in(folder: &Path, script: &str) -> String {
    let mut bash = std::process::Command::new("bash");
    bash.args(["-ec", script]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let names = ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "Test"));
    let output = bash.envs(names).env("EMAIL", "test@example.com").output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn in_worktree(card: &Card, script: &str) -> String {
    shell_in(card.run.worktree.as_ref().unwrap(), script)
}

#[track_caller]
fn notes(card: &Card) -> String {
    let evidence = card.run.evidence.as_ref();
    evidence.unwrap_or_else(|| panic!("no evidence: {:#?}", card.run)).notes.join("\n")
}

fn plain() -> CardFields {
    CardFields::default()
}

fn choosing(choices: TurnOptions) -> CardFields {
    CardFields { choices: Some(choices), ..plain() }
}

fn gated(gate: &str) -> CardFields {
    choosing(TurnOptions { gate: Some(gate.to_owned()), ..TurnOptions::default() })
}

#[track_caller]
fn fault_of(card: &Card) -> &str {
    match &card.run.status {
        CardStatus::Failed { message } => message,
        other => panic!("the card is {other}"),
    }
}
