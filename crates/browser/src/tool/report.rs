//! What the model is told after an action: what changed, what went wrong, and how it looks.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::{DialogKind, Image, Note, PagePrompt, StackFrame, Tone, View};
use porthole_text::clip;
use porthole_tool::Output;
use tokio::time::{Instant, timeout_at};

use super::call::Call;
use super::query::{DIFF_SNAPSHOT, PageText};
use super::{changes, overrides};
use crate::interception::Challenge;
use crate::page::Page;
use crate::state::{Chooser, Problem, TabState};
use crate::{BrowserError, Result, address};

/// How much of a new page an action's result shows.
const MAX_NEW_PAGE: usize = 5000;
const MAX_PROBLEMS: usize = 1900;
const MAX_PROBLEM: usize = 500;
/// How long the source lines of a result's errors are looked for.
const SOURCE_TIMEOUT: Duration = Duration::from_secs(2);
/// A page may go elsewhere just as it is being read.
const READ_ATTEMPTS: usize = 3;

#[derive(Default)]
pub(super) struct Report {
    paragraphs: Vec<String>,
    pub images: Vec<Image>,
    pub view: Option<View>,
    pub failed: bool,
    /// The text tells too little. A picture costs more than most pages' whole text, so the model
    /// gets one only then.
    pub needs_picture: bool,
}

impl Report {
    pub fn new(first: impl Into<String>) -> Self {
        Self { paragraphs: vec![first.into()], ..Self::default() }
    }

    pub fn say(&mut self, paragraph: impl Into<String>) {
        self.paragraphs.push(paragraph.into());
    }

    fn note_challenge(&mut self, challenge: &Challenge) {
        let demand = challenge.describe();
        if !self.paragraphs.contains(&demand) {
            self.say(demand);
        }
        self.say(
            "Ask the user to sign in with take_over, or open it as http://USER:PASSWORD@host.",
        );
        self.failed |= challenge.is_for_page;
    }
}

impl Call<'_> {
    /// Adds how the tab in front now differs from what the agent last saw.
    pub async fn observe(&self, report: &mut Report, reports_no_change: bool) -> Result<()> {
        let since = self.context.store.read(|state| state.clock);
        for _ in 0..READ_ATTEMPTS {
            let Some(page) = self.page_to_observe(report).await? else { return Ok(()) };
            let needs_picture = report.needs_picture;
            let reading = async {
                tokio::join!(
                    self.read_page(&page, DIFF_SNAPSHOT, None),
                    self.picture_if_wanted(&page, needs_picture)
                )
            };
            let (text, picture) = tokio::select! {
                read = reading => read,
                () = self.new_dialog(since) => continue,
                () = page.until(TabState::is_fetching) => (Err(BrowserError::Gone), None),
            };
            match text {
                Err(BrowserError::Refused { .. } | BrowserError::Gone) => {
                    page.wait_for_navigation().await?
                }
                text => {
                    self.report_changes(&page, text?, report, reports_no_change)?;
                    let mut picture = picture;
                    if picture.is_none() && report.needs_picture && !needs_picture {
                        picture = tokio::select! {
                            picture = self.picture_if_wanted(&page, true) => picture,
                            () = self.new_dialog(since) => None,
                            () = page.until(TabState::is_fetching) => None,
                        };
                    }
                    match picture {
                        Some(image) if report.needs_picture => {
                            self.attach(&page, report, image).await
                        }
                        Some(image) => report.view = Some(View::Image { image }),
                        None => {}
                    }
                    return Ok(());
                }
            }
        }
        report.say("The page keeps going elsewhere. Take a snapshot to see where it ends up.");
        Ok(())
    }

    /// Gives no page where there is nothing to read, which the report then explains.
    async fn page_to_observe(&self, report: &mut Report) -> Result<Option<Page>> {
        let page = match self.permitted_page().await {
            Ok(page) => page,
            Err(BrowserError::NoPage) => {
                report.say("No tab is open now.");
                return Ok(None);
            }
            Err(refusal) => {
                let origin = address::origin(&self.context.active_page()?.url());
                report.say(format!("The tab shows {origin}, which you may not read. {refusal}"));
                return Ok(None);
            }
        };
        if let Some(error) = page.read(TabState::error)? {
            page.take(|tab, _| Some(tab.console.take_problems()));
            *report = Report { failed: true, ..Report::new(error) };
            return Ok(None);
        }
        if let Some(dialog) = page.read(|tab| tab.dialog.as_ref().map(describe_dialog))? {
            report.say(dialog);
            return Ok(None);
        }
        Ok(Some(page))
    }

    fn report_changes(
        &self,
        page: &Page,
        PageText { mut lines, cut, .. }: PageText,
        report: &mut Report,
        reports_no_change: bool,
    ) -> Result<()> {
        let is_cut = cut || lines.len() > DIFF_SNAPSHOT.max_lines;
        lines.truncate(DIFF_SNAPSHOT.max_lines);
        let before = self.remember(page, lines.clone(), is_cut);
        let was_cut = before.as_ref().is_some_and(|before| before.is_cut);
        // Long lines are cut below, so they are masked first.
        let secrets = page.secrets();
        let hide = |lines: &[String]| lines.iter().map(|it| secrets.hide(it)).collect::<Vec<_>>();
        let lines = hide(&lines);
        if before.as_ref().is_none_or(|before| before.url != page.url()) {
            report.say(page.read(heading)?);
        }
        let describe = |before: Vec<String>| {
            let old = if is_cut { changes::as_far_as(&before, &lines) } else { &before };
            let new = if was_cut { changes::as_far_as(&lines, old) } else { &lines };
            changes::describe(old, new)
        };
        let changes = before.map(|before| describe(hide(&before.lines)));
        // The effect may be one that only pixels show, as on a canvas.
        report.needs_picture |= reports_no_change && (lines.is_empty() || changes == Some(None));
        match changes {
            None => {
                report.say(changes::first_lines(&lines, MAX_NEW_PAGE));
                if self.context.store.read(|state| state.tabs.len() > 1) {
                    report.say(self.list_tabs());
                }
            }
            Some(Some(changes)) => report.say(changes),
            Some(None) if !reports_no_change => {}
            Some(None) if is_cut || was_cut => {
                report.say("Nothing changed in the first part of this long page.")
            }
            Some(None) => report.say("The page's text and controls are as before."),
        }
        match page.read(|tab| tab.chooser.as_ref().map(|it| matches!(it, Chooser::Files { .. })))? {
            Some(true) => report.say("A file chooser is open. Answer it with upload."),
            Some(false) => {
                page.take_chooser();
                report.say("That is a native select. Choose with the select action.");
            }
            None => {}
        }
        Ok(())
    }

    /// With no window, nobody but the model would ever see the picture.
    async fn picture_if_wanted(&self, page: &Page, is_for_model: bool) -> Option<Image> {
        let model_sees_it = is_for_model && self.cx.turn_context().vision;
        let has_panel =
            || self.context.browser.shared_context().store.read(|state| state.has_panel);
        if !model_sees_it && !has_panel() {
            return None;
        }
        self.keep(page.screenshot(None).await.ok()?).await.ok()
    }

    pub async fn keep(&self, jpeg: Vec<u8>) -> Result<Image> {
        let kept = self.cx.ports().pictures.keep(jpeg, "image/jpeg").await;
        kept.map_err(|error| BrowserError::Invalid(error.to_string()))
    }

    /// Shows a picture to the user, and to the model if nothing in it is closed to the model.
    pub async fn attach(&self, page: &Page, report: &mut Report, image: Image) {
        report.view = Some(View::Image { image: image.clone() });
        if !self.cx.turn_context().vision {
            return;
        }
        if self.readable_frames(page).await.len() < page.frames().len() {
            return report.say("No screenshot: it would show a frame that you may not read.");
        }
        report.images.push(image);
    }

    /// Adds what happened on the side since the last result.
    pub async fn finish(&self, mut report: Report) -> Output {
        let store = &self.context.store;
        for notice in store.update(|state| mem::take(&mut state.agent.notices)) {
            report.failed |= notice.failed;
            report.say(notice.text);
        }
        let is_ours =
            |tab: &TabState| tab.guard.as_ref().is_some_and(|it| Arc::ptr_eq(it, &self.guard));
        let page =
            self.context.active_page().ok().filter(|page| page.read(is_ours).unwrap_or(false));
        let mut note = None;
        if let Some(page) = page {
            if let Ok(Some(challenge)) = page.read(|tab| tab.challenge.clone()) {
                report.note_challenge(&challenge);
            }
            if page.read(TabState::is_stalled).unwrap_or(false) {
                report.say(
                    "The page is still loading. You can work with what is there; network shows \
                     what is pending.",
                );
            }
            let (problems, more) =
                page.take(|tab, _| Some(tab.console.take_problems())).unwrap_or_default();
            let count = problems.iter().map(|problem| problem.count).sum::<usize>() + more;
            if count > 0 {
                report.say(self.describe_problems(&page, &problems, count).await);
                let noun = if count == 1 { "page error" } else { "page errors" };
                note = Some(Note::new(Tone::Bad, format!("{count} {noun}")));
            }
        }
        report.paragraphs.extend(store.read(overrides::reminders));
        let mut label = self.label.lock().clone();
        label.subject = self.context.browser.secrets.hide(&label.subject);
        let Report { mut paragraphs, images, view, failed, .. } = report;
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        let text = paragraphs.join("\n");
        Output { text, images, failed, view, label: Some(label), note, ..Output::default() }
    }

    async fn describe_problems(&self, page: &Page, problems: &[Problem], count: usize) -> String {
        let deadline = Instant::now() + SOURCE_TIMEOUT;
        let mut text = "New errors:".to_owned();
        let mut told = 0;
        for Problem { text: what, stack, count } in problems {
            let source = timeout_at(deadline, self.context.source_of(page, stack)).await;
            let place = source.ok().flatten().map(|it| it.to_string()).or(served_place(stack));
            let line = describe_entry(&page.secrets().clip(what, MAX_PROBLEM), place, *count);
            if text.len() + line.len() > MAX_PROBLEMS {
                break;
            }
            text += &format!("\n- {line}");
            told += count;
        }
        if told < count {
            text += &format!("\n({} more; see console and network.)", count - told);
        }
        text
    }
}

pub(super) fn describe_entry(text: &str, place: Option<String>, count: usize) -> String {
    let place = place.map(|place| format!(" (at {place})")).unwrap_or_default();
    let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
    format!("{text}{place}{times}")
}

pub(super) fn served_place(stack: &[StackFrame]) -> Option<String> {
    stack.first().map(|frame| format!("{}:{}", clip(&frame.url, 150), frame.line))
}

pub(super) fn heading(tab: &TabState) -> String {
    format!("Page {:?} at {}", tab.title, clip(&tab.url(), 500))
}

pub(super) fn describe_dialog(dialog: &PagePrompt) -> String {
    let PagePrompt::Dialog { kind, message, .. } = dialog else { return String::new() };
    let what = match kind {
        DialogKind::Alert => format!("An alert is open: {message}"),
        DialogKind::Confirm => format!("A confirm dialog is open: {message}"),
        DialogKind::Prompt => format!("A prompt dialog is open: {message}"),
        DialogKind::BeforeUnload => "A dialog asks whether to leave and lose changes.".to_owned(),
    };
    format!("{what}\nThe page waits until you answer it with the dialog action (accept, value).")
}
