//! The actions that may change the page. Each gives the first line of its result.

use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::{KeyInput, TabId};
use porthole_text::clip;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::args::{Act, Until};
use super::call::Call;
use super::locate::{FOR_HOVER, FOR_INPUT, Located, POLL};
use super::report::Report;
use crate::page::{
    Click, HitTest, Navigation, Page, Point, Target, file_input_of, hit_test, set_files,
};
use crate::state::Chooser;
use crate::{BrowserError, Result, address};

/// The size limit for a file that has to come from another machine.
const MAX_UPLOAD: u64 = 100_000_000;
const CHOOSER_WAIT: Duration = Duration::from_secs(5);

impl Call<'_> {
    pub async fn act(&self, act: Act) -> Result<String> {
        let guard = Some(self.guard.clone());
        match act {
            Act::Go(navigation) => self.go(navigation).await?,
            Act::Click(target) => {
                let located = self.wait_until_actionable(&target, FOR_INPUT).await?;
                located.page.move_and_click(located.point, Click::default()).await?;
            }
            Act::Hover(target) => drop(self.hover(&target, FOR_HOVER).await?),
            Act::Fill(target, value) => {
                let Located { page, element, point } =
                    self.wait_until_actionable(&target, FOR_INPUT).await?;
                self.context.store.update(|state| state.agent.typing = true);
                // Waiting for the move would cost a frame.
                tokio::try_join!(biased; page.move_to(point), page.fill(&element, &value))?;
            }
            Act::Select(target, value) => {
                let Located { page, element, .. } = self.hover(&target, FOR_INPUT).await?;
                page.select(&element, &value).await?;
            }
            Act::Press(target, key) => self.press(target, key).await?,
            Act::Scroll(target, way) => return self.scroll(target, way).await,
            Act::Drag(source, destination) => self.drag(&source, &destination).await?,
            Act::Upload(target, files) => self.upload(target, &files).await?,
            Act::Dialog { accept, value } => {
                self.context.store.update(|state| state.agent.typing = true);
                self.permitted_page().await?.answer_dialog(accept, value).await?;
                return Ok(
                    if accept { "Accepted the dialog." } else { "Dismissed the dialog." }.into()
                );
            }
            Act::Wait { until, time } => return self.wait(&until, time).await,
            Act::NewTab(url) => {
                self.context.open_tab(Some(&url), guard).await?;
                return Ok("Opened a new tab.".to_owned());
            }
            Act::SwitchTab(number) => {
                self.context.switch_tab(&self.tab_numbered(number)?)?;
                return Ok(format!("Switched to tab {number}."));
            }
            Act::Resize { width, height } => {
                return self.resize_desktop(width, height);
            }
            Act::Override(change) => return self.apply_override(change).await,
            Act::Evaluate(expression) => return self.evaluate(&expression).await,
        }
        Ok(self.what_was_done())
    }

    async fn go(&self, navigation: Navigation) -> Result<()> {
        if let Ok(page) = self.context.active_page() {
            // The problems belong to the page that is being left, which the agent may have no right
            // to.
            page.take(|tab, _| Some(tab.console.take_problems()));
        }
        self.context.go(navigation, Some(self.guard.clone())).await
    }

    async fn press(&self, target: Option<Target>, key: KeyInput) -> Result<()> {
        let label = self.label.lock().clone();
        let page = match target {
            Some(target) => {
                let (page, element) = self.find(&target).await?;
                element.focus().await?;
                page
            }
            None => self.page().await?,
        };
        *self.label.lock() = label;
        self.context.store.update(|state| state.agent.typing = true);
        page.press(key).await
    }

    async fn drag(&self, source: &Target, destination: &Target) -> Result<()> {
        let (_, onto) = self.find(destination).await?;
        let from = self.hover(source, FOR_INPUT).await?;
        from.page.grab(from.point).await?;
        let to = match hit_test(&onto, FOR_HOVER).await? {
            HitTest::Free(spot) => spot.point,
            // What is being dragged often covers the way.
            HitTest::Blocked { .. } => {
                let rect = from.page.scroll_into_view(&onto).await?;
                Point { x: rect.x + rect.width / 2.0, y: rect.y + rect.height / 2.0 }
            }
        };
        from.page.drop_at(from.point, to).await
    }

    async fn upload(&self, target: Option<Target>, files: &[PathBuf]) -> Result<()> {
        let mut files_here = Vec::new();
        for file in files {
            files_here.push(self.on_this_machine(file).await?);
        }
        let mut input = None;
        if let Some(target) = target {
            input = file_input_of(&self.find(&target).await?.1).await?;
            if input.is_none() {
                let button = self.hover(&target, FOR_INPUT).await?;
                button.page.take_chooser();
                button.page.click(button.point).await?;
                let has_chooser =
                    |chooser: &Option<_>| matches!(chooser, Some(Chooser::Files { .. }));
                button.page.within(CHOOSER_WAIT, |tab| has_chooser(&tab.chooser)).await;
            }
        }
        let page = self.page().await?;
        let input = match input {
            Some(input) => input,
            None => page.take_file_input().await?,
        };
        page.take_chooser();
        self.guard.permit(&input.frame.url()).await?;
        page.record_upload(Some(&input), &files_here).await;
        set_files(&input, &files_here).await
    }

    /// Chromium reads the file by itself, and only when the page sends it.
    async fn on_this_machine(&self, file: &Path) -> Result<PathBuf> {
        let workspace = self.cx.workspace();
        if workspace.project_files().location().is_none() {
            return self.guard.refuse_hidden(file).await.map(|()| file.to_owned());
        }
        let refused = |cause: String| BrowserError::Forbidden(format!("No upload: {cause}"));
        let bytes = workspace.read(file, MAX_UPLOAD).await;
        let bytes = bytes.map_err(|error| refused(error.to_string()))?;
        let uploads = self.context.browser.options.downloads.join("uploads");
        let folder = uploads.join(&porthole_text::content_hash(&bytes)[..16]);
        let copy = folder.join(file.file_name().unwrap_or_default());
        let writing = async {
            tokio::fs::create_dir_all(&folder).await?;
            tokio::fs::write(&copy, bytes).await
        };
        writing.await.map_err(|error| refused(error.to_string()))?;
        Ok(copy)
    }

    async fn wait(&self, until: &Until, time: Duration) -> Result<String> {
        let deadline = Instant::now() + time;
        let awaited = match until {
            Until::Text(text) => format!("{:?}", clip(text, 200)),
            Until::Visible(target) => target.to_string(),
            Until::TimeIsUp => {
                sleep(time).await;
                return Ok(format!("Waited {} ms.", time.as_millis()));
            }
        };
        loop {
            if self.shows(&self.page().await?, until).await? {
                return Ok(format!("The page shows {awaited}."));
            }
            if Instant::now() > deadline {
                return Err(BrowserError::invalid(format!(
                    "{awaited} did not appear in {:.0} s. Look at a snapshot and the console, or \
                     wait with a longer timeout.",
                    time.as_secs_f64()
                )));
            }
            sleep(POLL).await;
        }
    }

    async fn shows(&self, page: &Page, until: &Until) -> Result<bool> {
        let looking = async {
            match until {
                Until::Text(text) => {
                    let expression = format!("porthole.showsText({})", json!(text));
                    for frame in self.readable_frames(page).await {
                        if frame.evaluate(&expression).await? {
                            return Ok(true);
                        }
                    }
                    Ok(false)
                }
                Until::Visible(target) => match self.find_now(page, target).await? {
                    Some(element) => Ok(element.run("isVisible", &[]).await?),
                    None => Ok(false),
                },
                Until::TimeIsUp => Ok(false),
            }
        };
        match looking.await {
            // The document went while it was being looked at.
            Err(BrowserError::Refused { .. } | BrowserError::Gone) => Ok(false),
            outcome => outcome,
        }
    }

    async fn evaluate(&self, expression: &str) -> Result<String> {
        let page = self.page().await?;
        let origin = address::origin(&page.url());
        let could_reach_password = self.context.store.read(|state| {
            state.tabs.iter().any(|tab| tab.holds_password && address::origin(&tab.url()) == origin)
        });
        if could_reach_password {
            return Err(BrowserError::Forbidden(
                "The user typed a password into a page of this site, so no script of yours runs \
                 here until that page is reloaded or left. The other actions work."
                    .to_owned(),
            ));
        }
        self.context.store.update(|state| state.note_script(&origin, &self.guard));
        let result = page.evaluate(expression).await?;
        Ok(if result.is_empty() { "\"\"".to_owned() } else { result })
    }

    pub async fn close(&self, tab: Option<usize>) -> Result<Report> {
        let Some(number) = tab else {
            self.context.close_all_tabs().await?;
            return Ok(Report::new("Closed the browser. Sign-ins are kept."));
        };
        self.context.close_tab(&self.tab_numbered(number)?).await?;
        Ok(Report::new(format!("Closed tab {number}.\n{}", self.list_tabs())))
    }

    fn tab_numbered(&self, number: usize) -> Result<TabId> {
        let id = self
            .context
            .store
            .read(|state| state.tabs.get(number.checked_sub(1)?).map(|tab| tab.id.clone()));
        id.ok_or_else(|| {
            BrowserError::invalid(format!("There is no tab {number}.\n{}", self.list_tabs()))
        })
    }
}
