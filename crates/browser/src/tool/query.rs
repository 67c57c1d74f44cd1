//! The actions that only look, and the page as text with its frames in place.

use futures::future::BoxFuture;
use porthole_cdp::{Element, Frame};

use super::args::Query;
use super::call::Call;
use super::report::{Report, describe_dialog, heading};
use crate::page::{Page, SnapshotLimits, Target};
use crate::{BrowserError, Result, address, state};

/// What is over a result's limit goes to a file that the model can search.
const FULL_SNAPSHOT: SnapshotLimits =
    SnapshotLimits { max_lines: 50_000, max_chars: 2_000_000, max_ms: 5000 };
/// The part of a page in which changes are looked for after each action.
pub(super) const DIFF_SNAPSHOT: SnapshotLimits =
    SnapshotLimits { max_lines: 4000, max_chars: 400_000, max_ms: 2000 };
const MAX_FRAMES: usize = 25;

#[derive(Default)]
pub(super) struct PageText {
    pub lines: Vec<String>,
    pub cut: bool,
    frames: usize,
}

impl Call<'_> {
    pub async fn query(&self, query: Query) -> Result<Report> {
        let since = self.context.store.read(|state| state.clock);
        tokio::select! {
            report = self.run_query(query) => report,
            () = self.new_dialog(since) => {
                let dialog = self.permitted_page().await?.read(|tab| tab.dialog.clone())?;
                Ok(Report::new(dialog.iter().map(describe_dialog).collect::<String>()))
            }
        }
    }

    async fn run_query(&self, query: Query) -> Result<Report> {
        match query {
            Query::Snapshot(target) => self.snapshot(target).await,
            Query::Screenshot(target) => self.screenshot(target).await,
            Query::Tabs => Ok(Report::new(self.list_tabs())),
            Query::Console => self.console().await.map(Report::new),
            Query::Network { filter } => self.network(filter.as_deref()).await.map(Report::new),
            Query::Diagnostics => self.diagnostics().await.map(Report::new),
            Query::Pick(target) => self.pick(&target).await,
        }
    }

    async fn snapshot(&self, target: Option<Target>) -> Result<Report> {
        let (page, root) = match &target {
            Some(target) => self.find(target).await.map(|(page, root)| (page, Some(root)))?,
            None => (self.page().await?, None),
        };
        let text = self.read_page(&page, FULL_SNAPSHOT, root.as_ref()).await?;
        let mut report = Report::new(page.read(heading)?);
        report.say(if text.lines.is_empty() { "(No text.)".into() } else { text.lines.join("\n") });
        if text.cut {
            report.say("(The page is too large to read whole. Give a selector to read a part.)");
        }
        if root.is_none() {
            let is_cut = text.cut || text.lines.len() > DIFF_SNAPSHOT.max_lines;
            let lines = text.lines.into_iter().take(DIFF_SNAPSHOT.max_lines).collect();
            self.remember(&page, lines, is_cut);
        }
        Ok(report)
    }

    /// Keeps a snapshot, and gives the previous one if that was of this document.
    pub fn remember(
        &self,
        page: &Page,
        lines: Vec<String>,
        is_cut: bool,
    ) -> Option<state::SeenSnapshot> {
        let seen = state::SeenSnapshot { url: page.url(), lines, is_cut };
        let was_in_front = self.context.store.update(|state| {
            state.agent.last_tab.replace(page.id().clone()).as_ref() == Some(page.id())
        });
        page.take(|tab, _| tab.last_snapshot.replace(seen)).filter(|_| was_in_front)
    }

    pub async fn read_page(
        &self,
        page: &Page,
        limits: SnapshotLimits,
        root: Option<&Element>,
    ) -> Result<PageText> {
        let mut text = PageText::default();
        let frame = root.map_or(page.main(), |root| root.frame.clone());
        text.lines = self.read_frame(page, &frame, root, limits, &mut text).await?;
        // The page may have gone elsewhere since it was checked.
        self.guard.permit(&page.url()).await?;
        Ok(text)
    }

    fn read_frame<'a>(
        &'a self,
        page: &'a Page,
        frame: &'a Frame,
        root: Option<&'a Element>,
        limits: SnapshotLimits,
        text: &'a mut PageText,
    ) -> BoxFuture<'a, Result<Vec<String>>> {
        Box::pin(async move {
            let snapshot = page.snapshot(frame, limits, root).await?;
            text.cut |= snapshot.cut;
            let mut inner_frames = snapshot.frames.into_iter().peekable();
            let mut lines = Vec::new();
            for (index, line) in snapshot.lines.into_iter().enumerate() {
                let indent = line.len() - line.trim_start_matches([' ', '-']).len() + 2;
                lines.push(line);
                let Some(inner) = inner_frames.next_if(|inner| inner.line == index + 1) else {
                    continue;
                };
                let owner = Target::Ref(inner.reference);
                let content = self.read_inner(page, frame, &owner, limits, text).await;
                let content = content.unwrap_or_else(|_| vec!["(It cannot be read now.)".into()]);
                lines.extend(content.iter().map(|line| format!("{:indent$}{line}", "")));
            }
            Ok(lines)
        })
    }

    async fn read_inner(
        &self,
        page: &Page,
        outer: &Frame,
        owner: &Target,
        limits: SnapshotLimits,
        text: &mut PageText,
    ) -> Result<Vec<String>> {
        text.frames += 1;
        if text.frames > MAX_FRAMES {
            return Ok(vec!["(Left out: the page has too many frames.)".to_owned()]);
        }
        let owner = owner.find_in(outer).await?.ok_or(BrowserError::Gone)?;
        let frame = owner.content_frame().await?.ok_or(BrowserError::Gone)?;
        if !self.may_read(page, &frame).await {
            let origin = address::origin(&frame.url());
            return Ok(vec![format!("(You have no permission for {origin}.)")]);
        }
        self.read_frame(page, &frame, None, limits, text).await
    }

    async fn screenshot(&self, target: Option<Target>) -> Result<Report> {
        let (page, part) = match &target {
            Some(target) => {
                let (page, element) = self.find(target).await?;
                let part = page.scroll_into_view(&element).await?;
                (page, Some(part))
            }
            None => (self.page().await?, None),
        };
        let mut report = Report::new(page.read(heading)?);
        let image = self.keep(page.screenshot(part).await?).await?;
        self.attach(&page, &mut report, image).await;
        if !self.cx.turn_context().vision {
            report.say("The user was shown a screenshot. You cannot see images, so use snapshot.");
        }
        let scale = self.context.store.read(|state| state.emulated().map_or(1.0, |it| it.scale));
        if !report.images.is_empty() && scale != 1.0 {
            report.say(format!("For x and y, divide the picture's pixels by {scale}."));
        }
        Ok(report)
    }

    async fn pick(&self, target: &Target) -> Result<Report> {
        let (page, element) = self.find(target).await?;
        page.scroll_into_view(&element).await.ok();
        let pick = self.context.pick(&page, &element, &self.cx.workspace().project_files()).await?;
        let mut report = Report::new(pick.to_string());
        if let Some(image) = pick.picture {
            self.attach(&page, &mut report, image).await;
        }
        Ok(report)
    }
}
