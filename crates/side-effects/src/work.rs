//! What the turns of a round were asked for and what they edited, as their logs tell it.

use std::path::Path;
use std::sync::LazyLock;

use porthole_project::{LoadedProject, rules_for};
use porthole_protocol::{
    Attachment, Event, FileChange, FileDiff, FileVersion, Millis, Outcome, Prompt, ProofReport,
    ProofTarget, Record, SessionId, SideEffect, TurnOptions,
};
use porthole_session::{Timeline, net_changes};
use porthole_tool::ProjectFiles;
use porthole_workspace::display_path;
use regex::Regex;
use url::Url;

use crate::Result;
use crate::blame::Hunk;

const MAX_FILES: usize = 200;

#[derive(Default)]
pub(crate) struct Work {
    pub sessions: Vec<SessionId>,
    /// The last turn did not come to its end.
    pub was_stopped: bool,
    pub first_edit: Millis,
    /// The edited files that a page may be made of, relative to the workspace.
    pub files: Vec<String>,
    pub hunks: Vec<Hunk>,
    /// A command may have changed what is in the app's database.
    pub may_have_written_data: bool,
    pub request: Request,
    /// What earlier checks found, and no turn has taken back.
    pub earlier: Vec<SideEffect>,
}

#[derive(Default)]
pub(crate) struct Request {
    /// The user's words.
    pub text: String,
    /// The agent's last words, from which the user knows of a change.
    pub reply: String,
    /// What was picked, each with the path of its page.
    pub targets: Vec<(String, ProofTarget)>,
}

impl Work {
    /// Each turn is its session and the time just before it began.
    pub async fn read(project: &LoadedProject, turns: &[(SessionId, Millis)]) -> Result<Self> {
        let mut work = Self { first_edit: Millis::MAX, ..Self::default() };
        let rules = rules_for(project, &TurnOptions::default(), None).await?;
        let readable =
            ProjectFiles::with_rules(project.workspace.clone(), Some(rules.deny_rules("read")));
        for (session, since) in turns {
            if work.sessions.contains(session) {
                continue;
            }
            let records = project.projects.store.records(session, 0).await?;
            let is_start = |it: &Record| it.at >= *since && is_turn_start(it);
            let Some(start) = records.iter().position(is_start) else { continue };
            let timeline = Timeline::new(&records);
            work.note_events(&records[start..], turns.last().is_some_and(|it| it.0 == *session));
            for prompt in prompts_for(&timeline, records[start].seq) {
                work.request.add(prompt);
            }
            let changes = net_changes(&timeline.applied_changes(records[start].seq));
            for change in changes.iter().take(MAX_FILES) {
                work.add_change(project, &readable, change).await;
            }
            work.earlier.extend(standing_in(&records));
            work.sessions.push(session.clone());
        }
        Ok(work)
    }

    fn note_events(&mut self, records: &[Record], is_last: bool) {
        static WRITES_DATA: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)migrat|seed|fixture|loaddata|\bdb[: ]|sqlite3|psql|mysql|mongosh|redis-cli|tinker|rails (runner|console)|(manage\.py|flask) shell|curl .*(-X|-d|--data|-F|--json)";
            Regex::new(pattern).expect("valid")
        });
        for Record { at, event, .. } in records {
            match event {
                Event::CallStarted { tool, label, .. } if tool == "bash" => {
                    self.may_have_written_data |= WRITES_DATA.is_match(&label.subject);
                }
                Event::CallFinished { call, result } if !result.changes.files.is_empty() => {
                    let is_its_start = |it: &&Record| matches!(&it.event, Event::CallStarted { call: own, .. } if own == call);
                    let began = || records.iter().find(is_its_start).map_or(*at, |it| it.at);
                    if *at <= self.first_edit {
                        self.first_edit = began();
                    }
                }
                Event::ProofsFinished { reports } => {
                    reports.iter().for_each(|report| self.request.add_proof(report));
                }
                Event::Replied { reply, .. } => self.request.reply = reply.text(),
                Event::TurnEnded { outcome } if is_last => {
                    self.was_stopped = matches!(outcome, Outcome::Stopped | Outcome::Interrupted);
                }
                _ => {}
            }
        }
    }

    async fn add_change(
        &mut self,
        project: &LoadedProject,
        readable: &ProjectFiles,
        change: &FileChange,
    ) {
        static DATABASE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\.(db3?|sqlite3?)(-wal|-shm)?$").expect("valid"));
        static NO_PAGE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"^\.(porthole|github)/|(^|/)(__tests__/|test_[^/]*\.py$)|[._](test|spec)\.\w+$|^(README|CHANGELOG|AGENTS)\.md$";
            Regex::new(pattern).expect("valid")
        });
        let workspace = &project.workspace;
        let path = display_path(workspace.root(), &change.path);
        self.may_have_written_data |= DATABASE.is_match(&path);
        if Path::new(&path).is_absolute() || DATABASE.is_match(&path) || NO_PAGE.is_match(&path) {
            return;
        }
        let read =
            async |version: &Option<FileVersion>| workspace.content(version.as_ref()?).await.ok();
        let diff = match readable.may_read(&change.path) {
            true => {
                let (before, after) = (read(&change.before).await, read(&change.after).await);
                porthole_text::diff(&path, before.as_deref(), after.as_deref())
            }
            false => {
                let omitted = Some("its lines may not be shown".to_owned());
                FileDiff { omitted, ..porthole_text::diff(&path, Some(&[]), Some(&[])) }
            }
        };
        self.hunks.extend(Hunk::all_of(diff, self.sessions.len()));
        self.files.push(path);
    }
}

impl Request {
    fn add(&mut self, prompt: &Prompt) {
        self.text = format!("{}\n{}", self.text, prompt.text);
        for attachment in &prompt.attachments {
            match attachment {
                Attachment::Pick { pick } => {
                    let selector = pick.selector.rsplit(" >>> ").next().map(str::to_owned);
                    let target = ProofTarget { selector, ..ProofTarget::default() };
                    self.targets.push((path_of(&pick.url), target));
                }
                Attachment::Proof { report } => self.add_proof(report),
                Attachment::Instruction { text, .. } => {
                    self.text = format!("{}\n{text}", self.text)
                }
                _ => {}
            }
        }
    }

    /// A proof's expectations name their targets as a prompt would.
    fn add_proof(&mut self, report: &ProofReport) {
        for step in report.steps.iter().filter(|step| step.starts_with("Expect ")) {
            self.text = format!("{}\n{step}", self.text);
        }
    }
}

fn path_of(url: &str) -> String {
    Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default()
}

fn is_turn_start(record: &Record) -> bool {
    matches!(record.event, Event::TurnStarted { .. })
}

/// "Go ahead" asks for what was said before it, so the prompts reach back to the last edit.
fn prompts_for<'a>(timeline: &Timeline<'a>, turn: u64) -> Vec<&'a Prompt> {
    const MAX_EARLIER: usize = 3;
    let (mut prompts, mut earlier) = (Vec::new(), 0);
    for Record { seq, event, .. } in timeline.conversation().rev() {
        match event {
            Event::CallFinished { result, .. } if *seq < turn && !result.changes.is_empty() => {
                break;
            }
            Event::TurnStarted { prompt, .. } | Event::PromptQueued { prompt, .. } => {
                earlier += usize::from(*seq < turn);
                prompts.extend((earlier <= MAX_EARLIER).then_some(prompt));
            }
            _ => {}
        }
    }
    prompts
}

/// The side effects of a session that neither an undo nor a later turn has taken back.
pub(crate) fn standing_in(records: &[Record]) -> Vec<SideEffect> {
    let mut standing: Vec<SideEffect> = Vec::new();
    for record in Timeline::new(records).conversation() {
        if let Event::SideEffectsChecked { found, gone } = &record.event {
            standing.retain(|effect| !gone.contains(&effect.summary));
            standing.extend(found.iter().cloned());
        }
    }
    standing
}
