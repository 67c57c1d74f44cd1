//! Chooses from a list that the page draws itself, as a user would: open it, search, click.

use std::time::Duration;

use porthole_cdp::Element;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::call::Call;
use super::locate::{FOR_INPUT, POLL};
use crate::page::{Click, HitTest, Page, Point, describe, hit_test};
use crate::{BrowserError, Result};

/// How long a list gets to open.
const OPEN_WAIT: Duration = Duration::from_secs(1);
/// How long a list gets to fetch its options.
const SEARCH_WAIT: Duration = Duration::from_secs(3);

/// What `listState` in `options.js` gives.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListState {
    labels: Vec<String>,
    is_searchable: bool,
}

impl Call<'_> {
    /// Gives the name of the option that was clicked.
    pub async fn choose_from_list(
        &self,
        page: &Page,
        control: &Element,
        point: Point,
        value: &str,
    ) -> Result<String> {
        let name = self.label.lock().subject.clone();
        if !control.run::<bool>("readyToOpen", &[]).await? {
            page.move_and_click(point, Click::default()).await?;
        }
        if let Some(option) = self.click_option(page, control, value, OPEN_WAIT).await? {
            return Ok(option);
        }
        let opened: ListState = control.run("listState", &[]).await?;
        if opened.is_searchable {
            page.select_all().await?;
            page.type_text(value).await?;
        }
        if let Some(option) = self.click_option(page, control, value, SEARCH_WAIT).await? {
            return Ok(option);
        }
        let searched: ListState = control.run("listState", &[]).await?;
        let labels = if searched.labels.is_empty() { opened.labels } else { searched.labels };
        Err(BrowserError::Ineffective(if labels.is_empty() {
            format!("Nothing was chosen: {name} showed no options. If it has some, click one.")
        } else {
            format!("{name} has no option {value:?} to click. It showed {}.", labels.join(" | "))
        }))
    }

    /// Clicks the option with this label once it is shown, and names it.
    pub async fn click_option(
        &self,
        page: &Page,
        control: &Element,
        value: &str,
        wait: Duration,
    ) -> Result<Option<String>> {
        let deadline = Instant::now() + wait;
        let finding = "function (value) { return porthole.shownOption(this, value) }";
        loop {
            page.wait_until_stable(&control.frame).await;
            if let Some(option) = control.find(finding, &[json!(value)]).await?
                && let HitTest::Free(spot) = hit_test(&option, FOR_INPUT).await?
            {
                let name = describe(&option).await?;
                // Some lists choose the option that the mouse has come to rest on.
                page.move_to(spot.point).await?;
                page.click(spot.point).await?;
                return Ok(Some(name));
            }
            if Instant::now() > deadline {
                return Ok(None);
            }
            sleep(POLL).await;
        }
    }
}
