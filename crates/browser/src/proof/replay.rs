//! Replays a proof, with a picture of each step.

use std::collections::HashMap;
use std::sync::Arc;

use porthole_protocol::{Proof, ProofAction, ProofAuthor, ProofEnding, ProofRun, ProofStep, Still};
use porthole_tool::{PermissionCheck, ProjectFiles};
use porthole_workspace::{NetworkPolicy, Workspace};

use super::dialogs::Dialogs;
use super::step::{self, Finding};
use crate::judge::Judge;
use crate::page::Navigation;
use crate::{Browser, BrowserError, Result, address};

pub struct Replay {
    /// With the addresses that are really to be opened.
    pub proof: Proof,
    /// Where the proof was recorded, and its password typed.
    pub recorded_at: String,
    /// By variable, what the agent gave when it saved the proof.
    pub saved_secrets: HashMap<String, String>,
    pub gate: Arc<dyn PermissionCheck>,
    pub workspace: Arc<dyn Workspace>,
    /// For a workspace whose loopback is not the real localhost: what starts its services.
    pub network: Option<Arc<dyn NetworkPolicy>>,
    /// The last step of a replay that failed, and its picture.
    pub before: Option<(usize, Vec<u8>)>,
}

struct Player {
    browser: Browser,
    judge: Arc<Judge>,
    replay: Replay,
    run: ProofRun,
}

/// Closes the context, also for a replay that is cancelled.
impl Drop for Player {
    fn drop(&mut self) {
        let browser = self.browser.clone();
        tokio::spawn(async move { browser.close().await });
    }
}

impl Browser {
    /// It starts with no cookies and no storage, as it would on any other machine.
    pub async fn replay(&self, replay: Replay) -> ProofRun {
        let judge =
            Arc::new(Judge::with(replay.gate.clone(), ProjectFiles::new(replay.workspace.clone())));
        let opening =
            ProofStep { url: Some(replay.proof.url.clone()), ..ProofStep::of(ProofAction::Open) };
        let steps: Vec<ProofStep> =
            [opening].into_iter().chain(replay.proof.steps.clone()).collect();
        let browser = self.scratch();
        browser.follow(judge.deny_rules(), &*replay.workspace.mask().await);
        // What it types into a password field is not the person's.
        browser.store.update(|state| state.agent.typing = true);
        let mut player = Player { browser, judge, replay, run: ProofRun::default() };
        let (ending, message) = match player.route() {
            Ok(()) => player.play(&steps).await,
            Err(error) => (ProofEnding::CouldNotRun, error.to_string()),
        };
        let message = self.host.secrets.hide(&message);
        ProofRun { ending, message, ..std::mem::take(&mut player.run) }
    }
}

impl Player {
    fn route(&self) -> Result<()> {
        let Replay { workspace, network, .. } = &self.replay;
        network.clone().map_or(Ok(()), |policy| self.browser.route_to(workspace, policy))
    }

    async fn play(&mut self, steps: &[ProofStep]) -> (ProofEnding, String) {
        let browser = self.browser.clone();
        let dialogs = Dialogs::new(!self.replay.proof.answers_dialogs());
        let mut answering = std::pin::pin!(dialogs.answer_all(&browser));
        for (number, step) in steps.iter().enumerate() {
            let following = steps[number + 1..].iter().take_while(|step| step.is_dialog());
            let taking = async {
                if step.is_dialog() {
                    return self.take_dialog(&dialogs, following.count()).await;
                }
                dialogs.expect(following.map(|it| self.with_secret(it)).collect::<Result<_>>()?);
                self.take(number, step).await
            };
            let outcome = tokio::select! {
                outcome = taking => outcome,
                unexpected = &mut answering => Err(unexpected),
            };
            let (ending, cause) = match outcome {
                Ok(None) => continue,
                Ok(Some(mismatch)) => (ProofEnding::Failed, mismatch),
                Err(error) => (ProofEnding::CouldNotRun, error.to_string()),
            };
            if self.run.stills.len() == number {
                self.photograph(None).await;
            }
            let place = if number == 0 { String::new() } else { format!("Step {number}: ") };
            return (ending, format!("{place}{step}. {cause}"));
        }
        (ProofEnding::Passed, String::new())
    }

    async fn take_dialog(&mut self, dialogs: &Dialogs, later: usize) -> Result<Option<String>> {
        let since = self.browser.store.read(|state| state.clock);
        dialogs.await_answered(later).await?;
        self.browser.settle(since).await?;
        self.photograph(None).await;
        Ok(None)
    }

    /// Gives what is there in place of what the step expects.
    async fn take(&mut self, number: usize, step: &ProofStep) -> Result<Option<String>> {
        let step = &self.with_secret(step)?;
        let since = self.browser.store.read(|state| state.clock);
        if let Some(navigation) = navigation_of(step)? {
            self.browser.go(navigation, Some(self.judge.clone())).await?;
            self.browser.settle(since).await?;
            self.browser.sound_page().await?;
            self.photograph(None).await;
            return Ok(None);
        }
        let mut finding = self.browser.await_target(step).await?;
        let jpeg = self.photograph(Some(&finding)).await;
        if step.action != ProofAction::Expect {
            // The page may have moved on while its picture was taken.
            finding = self.browser.await_target(step).await?;
            step::operate(&self.browser.active_page()?, step, &finding).await?;
            if let Some(element) = finding.element.filter(|element| !element.frame.is_main()) {
                element.frame.calm().await;
            }
            self.browser.settle(since).await?;
        }
        let before = self.replay.before.take_if(|(failed_at, _)| *failed_at == number);
        if let (Some((_, before)), Some(after), None) = (before, jpeg, &finding.mismatch) {
            let project = &self.replay.workspace;
            self.run.regions = self.browser.changed_regions(before, after, project).await;
        }
        Ok(finding.mismatch)
    }

    /// A step counts without its picture.
    async fn photograph(&mut self, finding: Option<&Finding>) -> Option<Vec<u8>> {
        let mut still = Still::default();
        if let Some(element) = finding.and_then(|finding| finding.element.as_ref()) {
            still.target = element.reveal().await.ok();
        }
        let jpeg = self.browser.picture().await;
        if let Some(jpeg) = &jpeg {
            let pictures = &self.browser.host.options.pictures;
            still.image = pictures.keep(jpeg.clone(), "image/jpeg").await.ok();
        }
        self.run.stills.push(still);
        jpeg
    }

    /// What the person typed at this site stands in for their own proofs alone.
    fn with_secret(&self, step: &ProofStep) -> Result<ProofStep> {
        let Some(variable) = step.variable() else { return Ok(step.clone()) };
        let Replay { proof, recorded_at, saved_secrets, .. } = &self.replay;
        let secrets = &self.browser.host.secrets;
        let stand_in = match proof.author {
            ProofAuthor::Person => secrets.typed_at(&address::origin(recorded_at), variable),
            ProofAuthor::Agent => saved_secrets.get(variable).cloned(),
        };
        let value = std::env::var(variable).ok().or(stand_in).ok_or_else(|| {
            BrowserError::invalid(format!("Set {variable} in Porthole's environment."))
        })?;
        let is_in_text = proof.steps.iter().any(|other| other.value.as_ref() == Some(&value));
        secrets.remember(&value, is_in_text);
        Ok(ProofStep { value: Some(value), ..step.clone() })
    }
}

impl Browser {
    async fn picture(&self) -> Option<Vec<u8>> {
        let page = self.active_page().ok()?;
        if page.read(|tab| tab.error().is_some()).ok()? {
            return None;
        }
        page.screenshot(None).await.ok()
    }
}

fn navigation_of(step: &ProofStep) -> Result<Option<Navigation>> {
    Ok(match (step.action, &step.url) {
        (ProofAction::Open, Some(url)) => Some(Navigation::To(address::complete(url)?)),
        (ProofAction::Reload, _) => Some(Navigation::Reload),
        (ProofAction::Back, _) => Some(Navigation::Back),
        _ => None,
    })
}
