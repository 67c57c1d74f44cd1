//! Replays a proof, with a picture of each step.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_protocol::{
    Image, Proof, ProofAction, ProofAuthor, ProofEnding, ProofNeed, ProofRun, ProofStep, Sight,
    UNIQUE,
};
use porthole_tool::{PermissionCheck, ProjectFiles};
use porthole_workspace::{NetworkPolicy, Workspace};
use tempfile::TempDir;
use tokio::task::JoinHandle;

use super::SharedSignIn;
use super::conclusion::{Held, Observation, Stop};
use super::dialogs::Dialogs;
use super::requests::writes_among;
use super::shot::Shot;
use super::stale_data::StaleData;
use super::step::StepResult;
use crate::guard::AccessGuard;
use crate::launch::OUTGOING;
use crate::page::Navigation;
use crate::{Browser, BrowserContext, BrowserError, Result, address};

const SIGNED_OUT: &str =
    "The proof's sign-in has expired. Sign in in the browser, and renew it in the Proofs view.";

pub struct Replay {
    /// The proof, with the addresses that are really to be opened.
    pub proof: Proof,
    /// Where the proof was recorded, and its password typed.
    pub recorded_at: String,
    /// The values that are kept for the proof's variables.
    pub saved_secrets: HashMap<String, String>,
    pub permissions: Arc<dyn PermissionCheck>,
    pub workspace: Arc<dyn Workspace>,
    /// The policy that starts services, for a workspace whose loopback is not the real localhost.
    pub network: Option<Arc<dyn NetworkPolicy>>,
    /// The last step of a replay that failed, and its picture.
    pub before: Option<(usize, Vec<u8>)>,
    pub inputs: ReplayInputs,
}

/// What a proof names, and its file does not hold.
#[derive(Clone, Default)]
pub struct ReplayInputs {
    pub sign_in: Option<SharedSignIn>,
    /// The content of the files to upload, by their paths in the proof.
    pub uploads: HashMap<String, Vec<u8>>,
    pub tracer: Option<Arc<crate::Tracer>>,
}

struct ReplayRunner {
    context: BrowserContext,
    guard: Arc<AccessGuard>,
    replay: Replay,
    run: ProofRun,
    /// For each of the run's stills, the task that stores its picture.
    images: Vec<JoinHandle<Option<Image>>>,
    /// What `{unique}` stands for in this replay.
    unique: String,
    /// The store's clock when the last action began.
    acted_at: u64,
    /// The expectations that have held since then.
    held: Vec<Held>,
    /// How those after the last action stood before it, by their numbers.
    observed: HashMap<usize, Observation>,
    stale_data: StaleData,
    /// The steps being played are those of the sign-in.
    is_signing_in: bool,
    /// Chromium reads an upload only when the page sends it.
    upload_folders: Vec<TempDir>,
}

/// Closes the context, also for a replay that is cancelled.
impl Drop for ReplayRunner {
    fn drop(&mut self) {
        let context = self.context.clone();
        tokio::spawn(async move { context.close().await });
    }
}

impl Browser {
    /// A replay starts with no cookies and no storage but those of its sign-in, as it would on any
    /// other machine.
    pub async fn replay(&self, replay: Replay) -> ProofRun {
        let guard = Arc::new(AccessGuard::with(
            replay.permissions.clone(),
            ProjectFiles::new(replay.workspace.clone()),
        ));
        let steps = with_opening(&replay.proof);
        let context = self.new_replay_context();
        context.apply_rules(guard.deny_rules(), &*replay.workspace.mask().await);
        context.store.update(|state| {
            // What a replay types into a password field is not the user's.
            state.agent.typing = true;
            state.proofs.is_replay = true;
        });
        let mut runner = ReplayRunner {
            context,
            guard,
            stale_data: StaleData::of(&replay.proof),
            replay,
            run: ProofRun::default(),
            images: Vec::new(),
            unique: format!("u{:08x}", RandomState::new().hash_one(()) as u32),
            acted_at: 0,
            held: Vec::new(),
            observed: HashMap::new(),
            is_signing_in: false,
            upload_folders: Vec::new(),
        };
        let (ending, message) = match Box::pin(runner.prove(&steps)).await {
            Ok(()) => (ProofEnding::Passed, String::new()),
            Err(stop) => (stop.ending, runner.explain(stop, &steps).await),
        };
        if let Some(tracer) = runner.replay.inputs.tracer.clone() {
            let number = runner.run.stills.len().clamp(1, steps.len()) - 1;
            let step = runner.resolved(&steps[number]).unwrap_or_else(|_| steps[number].clone());
            tracer.at_end(&runner.context, number, &step).await;
        }
        let mut run = ProofRun { ending, message, ..std::mem::take(&mut runner.run) };
        for (still, image) in run.stills.iter_mut().zip(std::mem::take(&mut runner.images)) {
            still.image = image.await.ok().flatten();
        }
        let sights = run.stills.iter_mut().filter_map(|still| still.sight.as_mut());
        let seen = sights.flat_map(|Sight { url, text }| [url, text]);
        for text in seen.chain(run.writes.iter_mut().flatten()).chain([&mut run.message]) {
            *text = self.secrets.hide(text);
        }
        run
    }
}

impl ReplayRunner {
    async fn prove(&mut self, steps: &[ProofStep]) -> Result<(), Stop> {
        self.set_up().await.map_err(|error| Stop::could_not_run(0, error))?;
        let mut began = 0;
        let mut outcome = self.play(steps).await;
        if outcome.is_err() && matches!(self.run.need, Some(ProofNeed::SignIn { .. })) {
            self.renew_sign_in().await?;
            began = self.context.store.read(|state| state.clock);
            outcome = self.play(steps).await;
        }
        let sent = self.context.all_sent_since(began);
        let writes = writes_among(&sent);
        let has_session =
            self.replay.inputs.sign_in.as_ref().is_some_and(|it| it.lock().has_cookies());
        self.run.uses_server_data =
            has_session || sent.iter().any(|it| it.is_to_api() && it.problem.is_none());
        let stale = self.stale_data.stop(&writes);
        self.run.writes =
            Some(writes).filter(|it| !it.is_empty() && !self.replay.proof.isolates_data());
        if let (Some(sign_in), Ok(page), None) =
            (&self.replay.inputs.sign_in, self.context.active_page(), &self.run.need)
            && page.read(|tab| tab.dialog.is_none() && tab.error().is_none()).unwrap_or(false)
        {
            // The old credentials may well last for another replay.
            self.context.refresh_sign_in(&page, sign_in).await.ok();
        }
        outcome.and(stale.map_or(Ok(()), Err))
    }

    async fn set_up(&self) -> Result<()> {
        let Replay { workspace, network, proof, inputs, .. } = &self.replay;
        if let Some(policy) = network {
            self.context.route_to(workspace, policy.clone())?;
        }
        self.context.resize(proof.viewport.map(Into::into).unwrap_or_default())?;
        self.context.store.update(|state| {
            state.change_conditions(|state| state.emulation.scheme = proof.color_scheme);
        });
        if let Some(sign_in) = &inputs.sign_in {
            let sign_in = sign_in.lock().clone();
            self.context.restore_sign_in(&sign_in, true).await?;
        }
        Ok(())
    }

    /// Plays the steps that sign in. No step of the proof has been taken by then.
    async fn renew_sign_in(&mut self) -> Result<(), Stop> {
        let sign_in = self.replay.inputs.sign_in.as_ref().map(|it| it.lock().clone());
        let Some((sign_in, steps)) = sign_in.and_then(|it| Some((it.clone(), it.steps?))) else {
            return Err(Stop::could_not_run(0, SIGNED_OUT));
        };
        let unready = |error| Stop::could_not_run(0, error);
        self.context.restore_sign_in(&sign_in, false).await.map_err(unready)?;
        let steps = with_opening(&steps);
        self.is_signing_in = true;
        let outcome = self.play(&steps).await;
        self.is_signing_in = false;
        if let Err(Stop { number, cause, .. }) = outcome {
            let cause = match self.run.need {
                Some(ProofNeed::Secret { .. }) => format!("Its sign-in has expired. {cause}"),
                _ => format!("{SIGNED_OUT} Signing in again failed: {}. {cause}", steps[number]),
            };
            return Err(Stop::could_not_run(0, cause));
        }
        self.context.await_answers(self.acted_at).await;
        self.run.need = None;
        Ok(())
    }

    async fn play(&mut self, steps: &[ProofStep]) -> Result<(), Stop> {
        self.run.stills.clear();
        let context = self.context.clone();
        let dialogs = Dialogs::default();
        let mut answering = std::pin::pin!(dialogs.answer_all(&context));
        let mut last_action = 0;
        for (number, step) in steps.iter().enumerate() {
            if !step.is_expectation() && !step.is_dialog() {
                last_action = number;
            }
            if let Some(tracer) = self.replay.inputs.tracer.as_ref().filter(|_| !self.is_signing_in)
            {
                tracer.before_step(&context, number, step).await;
            }
            let outcome = tokio::select! {
                biased;
                unexpected = &mut answering => Ok(Some(Stop::could_not_run(last_action, unexpected))),
                outcome = Box::pin(self.advance(number, steps, &dialogs)) => outcome,
            };
            match outcome {
                Ok(None) => {}
                Ok(Some(stop)) => return Err(stop),
                Err(error) => return Err(Stop::could_not_run(number, error)),
            }
        }
        Ok(())
    }

    /// Takes the step with this number. An error means that it could not be run.
    async fn advance(
        &mut self,
        number: usize,
        steps: &[ProofStep],
        dialogs: &Dialogs,
    ) -> Result<Option<Stop>> {
        let (step, later) = (&steps[number], &steps[number + 1..]);
        let answers: Vec<&ProofStep> = later.iter().take_while(|it| it.is_dialog()).collect();
        if step.is_dialog() {
            dialogs.await_answered(answers.len()).await?;
            self.context.settle(self.acted_at).await?;
            self.take_screenshot(None, step).await;
            return Ok(None);
        }
        dialogs.expect(answers.iter().map(|it| self.resolved(it)).collect::<Result<_>>()?);
        let step = self.resolved(step)?;
        if !step.is_expectation() {
            let numbered = (number + 1..).zip(later).skip(answers.len());
            let expectations = numbered.take_while(|(_, it)| it.is_expectation()).collect();
            self.act(number, &step, expectations).await?;
            if later.first().is_some_and(|next| !next.is_expectation() && !next.is_dialog()) {
                self.context.await_short_timers(self.acted_at).await?;
            }
            return Ok(None);
        }
        let result = self.context.await_target(&step).await;
        // A target that is missing from a page that crashed is the bug, and no fault of the proof.
        if result.is_err()
            && let Ok(page) = self.context.loaded_page().await
            && let Ok(Some(crash)) = self.context.crash(&page).await
        {
            return Ok(Some(Stop::failed(number, crash)));
        }
        let result = result?;
        if let Some(mismatch) = &result.mismatch {
            self.take_screenshot(Some(&result), &step).await;
            return Ok(Some(Stop::failed(number, mismatch.clone())));
        }
        self.held.push(Held { number, step: step.clone(), before: self.observed.remove(&number) });
        let is_last_of_group = !later.first().is_some_and(ProofStep::is_expectation);
        let held = if is_last_of_group { std::mem::take(&mut self.held) } else { Vec::new() };
        // The picture is taken while the page is watched. A comparison reads the page, so it comes first.
        let comparing = self.replay.before.as_ref().is_some_and(|(at, _)| *at == number);
        let stop = if comparing {
            let jpeg = self.take_screenshot(Some(&result), &step).await;
            self.compare_with_failure(number, jpeg).await;
            self.context.conclude(&held, self.acted_at, later.is_empty()).await?
        } else {
            let (shot, stop) = tokio::join!(
                Box::pin(self.context.shoot(Some(&result), &step, &self.unique)),
                Box::pin(self.context.conclude(&held, self.acted_at, later.is_empty()))
            );
            self.add_still(shot);
            stop?
        };
        if let Some(stop) = &stop {
            // The picture has to show the page as it ended up.
            self.run.stills.truncate(stop.number);
            let step = self.resolved(&steps[stop.number])?;
            let result = self.context.check(&self.context.active_page()?, &step).await.ok();
            self.take_screenshot(result.as_ref(), &step).await;
        }
        Ok(stop)
    }

    /// `expectations` are those that follow the action, with their numbers.
    async fn act(
        &mut self,
        number: usize,
        step: &ProofStep,
        expectations: Vec<(usize, &ProofStep)>,
    ) -> Result<()> {
        let clock = |context: &BrowserContext| context.store.read(|state| state.clock);
        if let Some(navigation) = navigation_of(step)? {
            self.acted_at = clock(&self.context);
            self.context.go(navigation, Some(self.guard.clone())).await?;
            self.context.settle(self.acted_at).await?;
            self.context.loaded_page().await?;
            self.take_screenshot(None, step).await;
            return if number == 0 { self.require_sign_in().await } else { Ok(()) };
        }
        let found = self.context.await_target(step).await?;
        let jpeg = self.take_screenshot(Some(&found), step).await;
        self.compare_with_failure(number, jpeg).await;
        if !self.is_signing_in {
            self.stale_data.look(&self.context, number).await;
        }
        for (number, expectation) in expectations {
            let expectation = self.resolved(expectation)?;
            self.observed.insert(number, self.context.observe(&expectation).await);
        }
        let files = self.files_of(step).await?;
        // The page may have moved on meanwhile.
        let found = self.context.await_target_from(step, found.point).await?;
        self.acted_at = clock(&self.context);
        self.context.perform(step, &found, &files).await?;
        if let Some(element) = found.element.filter(|element| !element.frame.is_main()) {
            self.context.active_page()?.wait_until_stable(&element.frame).await;
        }
        self.context.settle(self.acted_at).await
    }

    async fn require_sign_in(&mut self) -> Result<()> {
        let Replay { proof, inputs, .. } = &self.replay;
        let (Some(name), Some(sign_in), false) =
            (&proof.sign_in, &inputs.sign_in, self.is_signing_in)
        else {
            return Ok(());
        };
        let sign_in = sign_in.lock().clone();
        self.context.await_answers(self.acted_at).await;
        if !self.context.is_signed_out(&sign_in, &proof.url).await? {
            return Ok(());
        }
        self.run.need = Some(ProofNeed::SignIn { name: name.clone() });
        Err(BrowserError::invalid(SIGNED_OUT))
    }

    async fn compare_with_failure(&mut self, number: usize, now: Option<Vec<u8>>) {
        let is_due = |(failed_at, _): &mut (usize, _)| *failed_at == number && !self.is_signing_in;
        if let (Some((_, before)), Some(after)) = (self.replay.before.take_if(is_due), now) {
            let project = &self.replay.workspace;
            self.run.regions = self.context.changed_regions(before, after, project).await;
        }
    }

    /// The message for a replay that ended early. Its last picture is of the step that it names.
    async fn explain(&mut self, stop: Stop, steps: &[ProofStep]) -> String {
        let Stop { number, mut cause, .. } = stop;
        self.run.regions.clear();
        self.run.stills.truncate(number + 1);
        if self.run.stills.len() == number {
            self.take_screenshot(None, &steps[number]).await;
        }
        let is_told = |cause: &str, more: &str| {
            cause.contains(more.trim_start_matches("The page threw ").trim_end_matches('.'))
        };
        for more in self.context.likely_causes().into_iter().filter(|_| number > 0) {
            if !is_told(&cause, &more) {
                cause = format!("{cause} {more}");
            }
        }
        let place = if number == 0 { String::new() } else { format!("Step {number}: ") };
        format!("{place}{}. {cause}", steps[number])
    }

    /// A step counts without its picture.
    async fn take_screenshot(
        &mut self,
        result: Option<&StepResult>,
        step: &ProofStep,
    ) -> Option<Vec<u8>> {
        let shot = self.context.shoot(result, step, &self.unique).await;
        let jpeg = shot.jpeg.clone();
        self.add_still(shot);
        jpeg
    }

    /// The next step does not wait for the disk.
    fn add_still(&mut self, Shot { still, jpeg }: Shot) {
        let pictures = self.context.browser.options.pictures.clone();
        self.images.truncate(self.run.stills.len());
        self.images
            .push(tokio::spawn(async move { pictures.keep(jpeg?, "image/jpeg").await.ok() }));
        self.run.stills.push(still);
    }

    /// The step with the values that its placeholders have in this replay.
    fn resolved(&mut self, step: &ProofStep) -> Result<ProofStep> {
        let mut resolved = step.clone();
        resolved.texts_mut().for_each(|text| *text = text.replace(UNIQUE, &self.unique));
        if let Some(variable) = step.variable() {
            let Some(value) = self.secret(variable) else {
                self.run.need = Some(ProofNeed::Secret { variable: variable.to_owned() });
                return Err(BrowserError::invalid(format!(
                    "Set {variable} in Porthole's environment, or enter it in the Proofs view."
                )));
            };
            let steps = &self.replay.proof.steps;
            let is_in_text = steps.iter().any(|other| other.value.as_ref() == Some(&value));
            self.context.browser.secrets.remember(&value, is_in_text);
            resolved.value = Some(value);
        }
        Ok(resolved)
    }

    /// What the user typed at this site stands in for their own steps alone.
    fn secret(&self, variable: &str) -> Option<String> {
        let Replay { proof, recorded_at, saved_secrets, inputs, .. } = &self.replay;
        let saved = match inputs.sign_in.as_ref().filter(|_| self.is_signing_in) {
            Some(sign_in) => sign_in.lock().secrets.get(variable).cloned(),
            None => saved_secrets.get(variable).cloned(),
        };
        let is_users = self.is_signing_in || proof.author == ProofAuthor::Person;
        let typed = self.context.browser.secrets.typed_at(&address::origin(recorded_at), variable);
        std::env::var(variable).ok().or(typed.filter(|_| is_users)).or(saved)
    }

    /// Puts an upload's files where Chromium can read them.
    async fn files_of(&mut self, step: &ProofStep) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in step.files.iter().flatten() {
            let missing = || BrowserError::invalid(format!("{path} is not in the project."));
            let content = self.replay.inputs.uploads.get(path).ok_or_else(missing)?;
            let running = self.context.store.read(|state| state.running.clone());
            let outgoing = running.ok_or(BrowserError::Gone)?.profile.join(OUTGOING);
            let writing = async {
                tokio::fs::create_dir_all(&outgoing).await?;
                let folder = TempDir::new_in(&outgoing)?;
                let file = folder.path().join(Path::new(path).file_name().unwrap_or_default());
                tokio::fs::write(&file, content).await.map(|()| (folder, file))
            };
            let (folder, file) = writing.await.map_err(BrowserError::folder(&outgoing))?;
            self.upload_folders.push(folder);
            files.push(file);
        }
        Ok(files)
    }
}

/// The proof's steps, so that each has its number as its index.
fn with_opening(proof: &Proof) -> Vec<ProofStep> {
    [ProofStep::open(&proof.url)].into_iter().chain(proof.steps.clone()).collect()
}

fn navigation_of(step: &ProofStep) -> Result<Option<Navigation>> {
    Ok(match (step.action, &step.url) {
        (ProofAction::Open, Some(url)) => Some(Navigation::To(address::complete(url)?)),
        (ProofAction::Reload, _) => Some(Navigation::Reload),
        (ProofAction::Back, _) => Some(Navigation::Back),
        (ProofAction::Forward, _) => Some(Navigation::Forward),
        _ => None,
    })
}
