//! The two things that the agent asks of the user: to point, and to take over.

use porthole_protocol::{Answer, Ask, View};

use super::call::Call;
use super::report::Report;
use crate::state::{Store, Takeover};
use crate::{BrowserError, Result};

/// Ends the take-over that the agent asked for, also when the call is cancelled.
struct TakeoverGuard<'a>(&'a Store);

impl Drop for TakeoverGuard<'_> {
    fn drop(&mut self) {
        self.0.update(|state| state.takeover = None);
    }
}

impl Call<'_> {
    pub async fn ask_for_pick(&self, reason: String) -> Result<Report> {
        self.context.active_page()?;
        let Answer::Picks { picks } = self.ask(Ask::Pick { reason }).await? else {
            return Err(BrowserError::invalid("The user picked nothing. Ask in words instead."));
        };
        let described: Vec<String> = picks.iter().map(ToString::to_string).collect();
        let mut report = Report::new(format!("The user picked:\n{}", described.join("\n\n")));
        report.images = picks.into_iter().filter_map(|pick| pick.picture).collect();
        report.view = report.images.first().cloned().map(|image| View::Image { image });
        Ok(report)
    }

    pub async fn ask_to_take_over(&self, reason: String) -> Result<Report> {
        self.context.active_page()?;
        let store = &self.context.store;
        store.update(|state| {
            state.takeover = Some(Takeover { reason: Some(reason.clone()) });
            state.agent.waiting = true;
        });
        let asked = TakeoverGuard(store);
        tokio::select! {
            answer = self.ask(Ask::TakeOver { reason }) => drop(answer?),
            () = store.until(|state| state.takeover.is_none()) => {}
        }
        drop(asked);

        let _real = self.context.real_page().await;
        let mut report = Report::new("The user has handed the browser back.");
        self.context.restore_windows();
        if let Ok(page) = self.context.active_page() {
            page.wait_for_navigation().await?;
        }
        report.needs_picture = true;
        self.observe(&mut report, true).await?;
        Ok(report)
    }

    async fn ask(&self, ask: Ask) -> Result<Answer> {
        self.context.show_in_panel();
        let answer = self.cx.ports().prompter.ask(ask).await;
        answer.map_err(|refusal| BrowserError::Forbidden(refusal.to_string()))
    }
}
