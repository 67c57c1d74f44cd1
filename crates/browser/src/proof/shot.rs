//! What the page shows at one step of a replay.

use porthole_protocol::{ProofAction, ProofStep, Sight, Still};

use super::step::StepResult;
use crate::BrowserContext;

#[derive(Default)]
pub(super) struct Shot {
    /// It has no image until the JPEG is stored.
    pub still: Still,
    pub jpeg: Option<Vec<u8>>,
}

impl BrowserContext {
    /// `unique` differs in each replay, so it is left out of what replays are compared by.
    pub(super) async fn shoot(
        &self,
        result: Option<&StepResult>,
        step: &ProofStep,
        unique: &str,
    ) -> Shot {
        let page = self.active_page().ok();
        let Some(page) =
            page.filter(|page| page.read(|tab| tab.error().is_none()).unwrap_or(false))
        else {
            return Shot::default();
        };
        let mut still = Still::default();
        let element = result.and_then(|result| result.element.as_ref());
        if let Some(element) = element.filter(|_| step.action != ProofAction::Scroll) {
            still.target = page.reveal(element).await.ok();
        }
        let frame = element.map_or_else(|| page.main(), |element| element.frame.clone());
        let reading = async {
            match result.filter(|_| step.is_expectation()) {
                Some(result) => result.text().await,
                None => frame.evaluate("porthole.pageSight()").await.ok(),
            }
        };
        let (text, jpeg): (Option<String>, _) = tokio::join!(reading, page.screenshot(None));
        let [url, text] = [page.url(), text.unwrap_or_default()].map(|it| it.replace(unique, ""));
        still.sight = Some(Sight { url, text });
        Shot { still, jpeg: jpeg.ok() }
    }
}
