//! Replays a proof, with a picture of each step.

use std::collections::HashMap;
use std::sync::Arc;

use porthole_protocol::{Proof, ProofAction, ProofAuthor, ProofEnding, ProofRun, ProofStep, Still};
use porthole_tool::{PermissionCheck, ProjectFiles};
use porthole_workspace::{NetworkPolicy, Workspace};

use super::dialogs::Dialogs;
use super::step::{self, StepResult};
use crate::guard::AccessGuard;
use crate::page::Navigation;
use crate::{Browser, BrowserContext, BrowserError, Result, address};

pub struct Replay {
    /// The proof, with the addresses that are really to be opened.
    pub proof: Proof,
    /// Where the proof was recorded, and its password typed.
    pub recorded_at: String,
    /// The values that the agent gave when it saved the proof, by variable.
    pub saved_secrets: HashMap<String, String>,
    pub permissions: Arc<dyn PermissionCheck>,
    pub workspace: Arc<dyn Workspace>,
    /// The policy that starts services, for a workspace whose loopback is not the real localhost.
    pub network: Option<Arc<dyn NetworkPolicy>>,
    /// The last step of a replay that failed, and its picture.
    pub before: Option<(usize, Vec<u8>)>,
}

struct ReplayRunner {
    context: BrowserContext,
    guard: Arc<AccessGuard>,
    replay: Replay,
    run: ProofRun,
}

/// Closes the context, also for a replay that is cancelled.
impl Drop for ReplayRunner {
    fn drop(&mut self) {
        let context = self.context.clone();
        tokio::spawn(async move { context.close().await });
    }
}

impl Browser {
    /// A replay starts with no cookies and no storage, as it would on any other machine.
    pub async fn replay(&self, replay: Replay) -> ProofRun {
        let guard = Arc::new(AccessGuard::with(
            replay.permissions.clone(),
            ProjectFiles::new(replay.workspace.clone()),
        ));
        let opening =
            ProofStep { url: Some(replay.proof.url.clone()), ..ProofStep::of(ProofAction::Open) };
        let steps: Vec<ProofStep> =
            [opening].into_iter().chain(replay.proof.steps.clone()).collect();
        let context = self.new_replay_context();
        context.apply_rules(guard.deny_rules(), &*replay.workspace.mask().await);
        // What a replay types into a password field is not the user's.
        context.store.update(|state| state.agent.typing = true);
        let mut runner = ReplayRunner { context, guard, replay, run: ProofRun::default() };
        let (ending, message) = match runner.route() {
            Ok(()) => runner.play(&steps).await,
            Err(error) => (ProofEnding::CouldNotRun, error.to_string()),
        };
        let message = self.secrets.hide(&message);
        ProofRun { ending, message, ..std::mem::take(&mut runner.run) }
    }
}

impl ReplayRunner {
    fn route(&self) -> Result<()> {
        let Replay { workspace, network, .. } = &self.replay;
        network.clone().map_or(Ok(()), |policy| self.context.route_to(workspace, policy))
    }

    async fn play(&mut self, steps: &[ProofStep]) -> (ProofEnding, String) {
        let context = self.context.clone();
        let dialogs = Dialogs::new(!self.replay.proof.answers_dialogs());
        let mut answering = std::pin::pin!(dialogs.answer_all(&context));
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
                self.take_screenshot(None).await;
            }
            let place = if number == 0 { String::new() } else { format!("Step {number}: ") };
            return (ending, format!("{place}{step}. {cause}"));
        }
        (ProofEnding::Passed, String::new())
    }

    async fn take_dialog(&mut self, dialogs: &Dialogs, later: usize) -> Result<Option<String>> {
        let since = self.context.store.read(|state| state.clock);
        dialogs.await_answered(later).await?;
        self.context.settle(since).await?;
        self.take_screenshot(None).await;
        Ok(None)
    }

    /// Runs a step. If an expectation fails, it gives what was there instead.
    async fn take(&mut self, number: usize, step: &ProofStep) -> Result<Option<String>> {
        let step = &self.with_secret(step)?;
        let since = self.context.store.read(|state| state.clock);
        if let Some(navigation) = navigation_of(step)? {
            self.context.go(navigation, Some(self.guard.clone())).await?;
            self.context.settle(since).await?;
            self.context.loaded_page().await?;
            self.take_screenshot(None).await;
            return Ok(None);
        }
        let mut result = self.context.await_target(step).await?;
        let jpeg = self.take_screenshot(Some(&result)).await;
        if step.action != ProofAction::Expect {
            // The page may have moved on while its picture was taken.
            result = self.context.await_target(step).await?;
            let page = self.context.active_page()?;
            step::perform(&page, step, &result).await?;
            if let Some(element) = result.element.filter(|element| !element.frame.is_main()) {
                page.wait_until_stable(&element.frame).await;
            }
            self.context.settle(since).await?;
        }
        let before = self.replay.before.take_if(|(failed_at, _)| *failed_at == number);
        if let (Some((_, before)), Some(after), None) = (before, jpeg, &result.mismatch) {
            let project = &self.replay.workspace;
            self.run.regions = self.context.changed_regions(before, after, project).await;
        }
        Ok(result.mismatch)
    }

    /// A step counts without its picture.
    async fn take_screenshot(&mut self, result: Option<&StepResult>) -> Option<Vec<u8>> {
        let mut still = Still::default();
        if let Some(element) = result.and_then(|result| result.element.as_ref())
            && let Ok(page) = self.context.active_page()
        {
            still.target = page.scroll_into_view(element).await.ok();
        }
        let jpeg = self.context.picture().await;
        if let Some(jpeg) = &jpeg {
            let pictures = &self.context.browser.options.pictures;
            still.image = pictures.keep(jpeg.clone(), "image/jpeg").await.ok();
        }
        self.run.stills.push(still);
        jpeg
    }

    /// What the user typed at this site stands in for their own proofs alone.
    fn with_secret(&self, step: &ProofStep) -> Result<ProofStep> {
        let Some(variable) = step.variable() else { return Ok(step.clone()) };
        let Replay { proof, recorded_at, saved_secrets, .. } = &self.replay;
        let secrets = &self.context.browser.secrets;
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

impl BrowserContext {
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
