//! The actions that may change the page. Each gives the first line of its result.

use std::path::{Path, PathBuf};
use std::time::Duration;

use porthole_protocol::TabId;
use porthole_text::clip;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::args::{Act, Until};
use super::call::Call;
use super::locate::{FOR_INPUT, POLL};
use super::report::Report;
use crate::page::{Navigation, Page, Target, file_input_of, set_files};
use crate::state::{Chooser, TabState};
use crate::{BrowserError, Result, address};

/// The size limit for a file that has to come from another machine.
const MAX_UPLOAD: u64 = 100_000_000;
const CHOOSER_WAIT: Duration = Duration::from_secs(5);

impl Call<'_> {
    pub async fn act(&self, act: Act) -> Result<String> {
        let guard = Some(self.guard.clone());
        match act {
            Act::Go(navigation) => self.go(navigation).await?,
            Act::Click(place, click) => return Box::pin(self.click(&place, click)).await,
            Act::Hover(place) => Box::pin(self.hover_at(&place)).await?,
            Act::Fill(fields, entry) => return Box::pin(self.fill(&fields, entry)).await,
            Act::TypeAtFocus(text) => return self.type_at_focus(&text).await,
            Act::Press(target, key, times) => return self.press(target, key, times).await,
            Act::Scroll(target, way) => return self.scroll(target, way).await,
            Act::Drag(from, route, held) => return Box::pin(self.drag(&from, &route, held)).await,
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
        if self.could_reach_password(&origin).await {
            return Err(BrowserError::Forbidden(
                "The user typed a password into a field of this site, so no script of yours runs \
                 here until that field is empty or gone. The other actions work."
                    .to_owned(),
            ));
        }
        self.context.store.update(|state| state.note_script(&origin, &self.guard));
        let outcome = page.evaluate(expression).await;
        // The page's own variables may still hold the password.
        if let Ok(text) | Err(BrowserError::Script(text)) = &outcome
            && page.secrets().spells_password(text)
        {
            return Err(BrowserError::Forbidden(
                "The script ran, but its result is withheld: it spells out the user's password."
                    .to_owned(),
            ));
        }
        Ok(Some(outcome?).filter(|text| !text.is_empty()).unwrap_or("\"\"".to_owned()))
    }

    /// Whether a tab of this origin still has the password that the user typed in a field.
    async fn could_reach_password(&self, origin: &str) -> bool {
        let store = &self.context.store;
        let pages: Vec<Page> = store.read(|state| {
            let is_suspect =
                |tab: &&TabState| tab.holds_password && address::origin(&tab.url()) == origin;
            state.tabs.iter().filter(is_suspect).map(|tab| Page::new(store, tab)).collect()
        });
        for frame in pages.iter().flat_map(Page::frames) {
            if frame.evaluate("porthole.holdsPassword()").await.unwrap_or(true) {
                return true;
            }
        }
        false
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
