//! Routines, with a clock that the test sets.

use porthole_engine::{Clock, Engine, Options};
use porthole_protocol::request::{ListRoutines, SaveRoutine};
use porthole_protocol::*;
use porthole_testkit::Step;

use crate::desk::*;

struct Office {
    desk: Desk,
    clock: Clock,
}

impl Office {
    async fn new(schedule: &str, now: &str) -> Self {
        let mut office = Self { desk: Desk::new([]).await, clock: Clock::default() };
        office.clock.set(berlin(now));
        office.desk.engine.shutdown().await;
        office.desk.engine = office.engine().await;
        office.save(None, routine(schedule)).await.unwrap();
        office
    }

    async fn engine(&self) -> Engine {
        let (home, clock) = (Some(self.desk.fixture.home().to_owned()), self.clock.clone());
        Engine::start(Options { attended: true, home, clock, ..Options::default() }).await.unwrap()
    }

    async fn save(&self, replaces: Option<&str>, routine: Routine) -> Result<(), Failure> {
        let (project, replaces) =
            (self.desk.fixture.project().to_owned(), replaces.map(Into::into));
        self.desk.engine.call(SaveRoutine { project, replaces, routine }).await
    }

    async fn history(&self) -> Vec<RoutineRun> {
        let project = self.desk.fixture.project().to_owned();
        self.desk.engine.call(ListRoutines { project }).await.unwrap().remove(0).history
    }

    async fn wake_at(&self, now: &str) -> Vec<RoutineRun> {
        self.clock.set(berlin(now));
        self.desk.engine.routines.fire_due_routines().await.unwrap();
        self.history().await
    }

    /// Looks every quarter of an hour, and gives the times at which the routine fired.
    async fn pass_hours(&self, hours: i64) -> Vec<String> {
        let mut fired = Vec::new();
        for _ in 0..hours * 4 {
            let now = self.clock.now() + jiff::SignedDuration::from_mins(15);
            self.clock.set(now.clone());
            self.desk.engine.routines.fire_due_routines().await.unwrap();
            if self.history().await.len() > fired.len() {
                fired.push(now.strftime("%d %H:%M %z").to_string());
            }
        }
        fired
    }
}

fn berlin(time: &str) -> jiff::ZonedDateTime {
    format!("{time}[Europe/Berlin]").parse().unwrap()
}

fn routine(schedule: &str) -> Routine {
    let (name, prompt) = ("Nightly".to_owned(), "Check the shop".to_owned());
    Routine { name, schedule: schedule.to_owned(), prompt, ..Routine::default() }
}

#[tokio::test]
async fn a_time_that_the_clocks_skip_fires_once() {
    let office = Office::new("30 2 * * *", "2026-03-29T00:00").await;
    assert_eq!(office.pass_hours(27).await, ["29 03:00 +0200", "30 02:30 +0200"]);
}

#[tokio::test]
async fn a_time_that_the_clocks_repeat_fires_once() {
    let office = Office::new("30 2 * * *", "2026-10-25T00:00").await;
    assert_eq!(office.pass_hours(29).await, ["25 02:30 +0200", "26 02:30 +0100"]);
}

#[tokio::test]
async fn after_a_long_sleep_it_fires_once_and_not_for_the_time_that_it_was_paused() {
    let office = Office::new("0 * * * *", "2026-06-01T08:30").await;
    assert_eq!(office.wake_at("2026-06-04T08:30").await.len(), 1);
    assert_eq!(office.wake_at("2026-06-04T08:59").await.len(), 1);
    assert_eq!(office.desk.model.request(0).await.user_texts(), ["Check the shop"]);

    office.save(Some("nightly"), Routine { paused: true, ..routine("0 * * * *") }).await.unwrap();
    assert_eq!(office.wake_at("2026-06-05T08:30").await.len(), 1);
    office.save(Some("nightly"), routine("0 * * * *")).await.unwrap();
    assert_eq!(office.wake_at("2026-06-05T08:31").await.len(), 1);
}

/// Runs as the second process of the test below, which names the folder that they share.
#[tokio::test]
#[ignore = "another test starts it"]
async fn rival() {
    let (home, clock) = (std::env::var_os("RIVAL_HOME").map(Into::into), Clock::default());
    assert!(home.is_some(), "RIVAL_HOME is not set");
    let options = Options { home, clock: clock.clone(), ..Options::default() };
    let engine = Engine::start(options).await.unwrap();
    println!("\nready");
    for time in std::io::stdin().lines() {
        clock.set(berlin(&time.unwrap()));
        engine.routines.fire_due_routines().await.unwrap();
        println!("ready");
    }
    engine.shutdown().await;
}

#[tokio::test]
async fn of_two_processes_one_fires_it() {
    use std::process::Stdio;

    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    let office = Office::new("0 9 * * *", "2026-06-01T10:00").await;
    let mut rival = tokio::process::Command::new(std::env::current_exe().unwrap());
    rival.args(["--exact", "routines::rival", "--ignored", "--nocapture"]);
    rival.env("RIVAL_HOME", office.desk.fixture.home()).kill_on_drop(true);
    let mut rival = rival.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut times = rival.stdin.take().unwrap();
    let mut lines = BufReader::new(rival.stdout.take().unwrap()).lines();
    let mut until_ready =
        async || while lines.next_line().await.unwrap().expect("the rival ended") != "ready" {};
    until_ready().await;

    for (day, expected) in (2..12).zip(1..) {
        let now = format!("2026-06-{day:02}T09:00");
        times.write_all(format!("{now}\n").as_bytes()).await.unwrap();
        // It is first in even rounds, so that both orders are tried beside the race.
        if day % 2 == 0 {
            until_ready().await;
            office.wake_at(&now).await;
        } else {
            tokio::join!(office.wake_at(&now), until_ready());
        }
        assert_eq!(office.history().await.len(), expected);
    }
}

#[tokio::test]
async fn what_would_ask_waits_in_the_inbox_and_the_next_run_is_skipped() {
    let office = Office::new("0 9 * * *", "2026-06-01T10:00").await;
    office
        .desk
        .model
        .push(Step::call("bash", serde_json::json!({ "command": "ls", "network": true })));
    let session = office.wake_at("2026-06-02T09:00").await.remove(0).session;
    let mut inbox = office.desk.engine.subscribe(Topic::Inbox, 0).await.unwrap();
    loop {
        let Update::Inbox { items, .. } = next_of(&mut inbox).await else { panic!() };
        if items.iter().any(|item| item.session == session) {
            break;
        }
    }
    let skipped = office.wake_at("2026-06-03T09:00").await.remove(0);
    assert_has(&skipped.fault.unwrap(), "skipped");
}

#[tokio::test]
async fn a_bad_schedule_is_refused_with_its_cause() {
    let office = Office::new("0 9 * * *", "2026-06-01T10:00").await;
    for schedule in ["every day", "61 9 * * *", "0 9 30 2 *", "* * * * * *", ""] {
        let refusal = office.save(Some("Nightly"), routine(schedule)).await.unwrap_err();
        assert_has(&refusal.message, "is no schedule: ");
    }
    assert_has(&office.save(None, routine("0 8 * * *")).await.unwrap_err().message, "already");
    assert_eq!(office.wake_at("2026-06-02T08:30").await, []);
}

#[tokio::test]
async fn it_rests_while_its_project_is_closed() {
    let office = Office::new("0 * * * *", "2026-06-01T08:30").await;
    let path = office.desk.fixture.project().to_owned();
    office.desk.engine.call(request::CloseProject { path: path.clone() }).await.unwrap();
    assert!(office.wake_at("2026-06-01T09:00").await.is_empty());
    office.desk.engine.call(request::OpenProject { path }).await.unwrap();
    assert!(office.wake_at("2026-06-01T09:30").await.is_empty());
    assert_eq!(office.wake_at("2026-06-01T10:00").await.len(), 1);
}

#[tokio::test]
async fn its_history_says_that_its_card_failed() {
    let office = Office::new("0 9 * * *", "2026-06-01T08:30").await;
    office.desk.shell("git init -qb main");
    office.save(Some("Nightly"), Routine { as_card: true, ..routine("0 9 * * *") }).await.unwrap();
    office.wake_at("2026-06-01T09:00").await;
    let board = Topic::Board { project: office.desk.fixture.project().to_owned() };
    let mut updates = office.desk.engine.subscribe(board, 0).await.unwrap();
    let has_failed = |card: &Card| matches!(card.run.status, CardStatus::Failed { .. });
    while !matches!(next_of(&mut updates).await, Update::Board { update } if update.cards.iter().any(has_failed))
    {
    }
    assert_has(
        &office.history().await[0].to_string(),
        "card #1, failed: The project is not committed",
    );
}
