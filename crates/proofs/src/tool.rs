//! The `proof` tool.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use porthole_policy::PROOF_KEY;
use porthole_project::LoadedProject;
use porthole_protocol::{
    Access, Effect, Label, Proof, ProofAuthor, ProofEnding, ProofReport, ProofStep, ProofViewport,
    Tone, View,
};
use porthole_text::content_hash;
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind, ToolRisk,
};
use porthole_workspace::FileWrite;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::ProofFile;
use crate::passwords::{SavedPasswords, name_passwords};
use crate::prover::{Prover, describe_proofs, report_on};
use crate::replay::origins;

pub struct ProofTool(pub LoadedProject);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    action: Action,
    /// Without one, run replays all
    name: Option<String>,
    /// Where the steps start, with no cookies or storage
    url: Option<String>,
    steps: Option<Vec<ProofStep>>,
    viewport: Option<ProofViewport>,
    /// To start from a sign-in that list shows
    #[serde(rename = "signIn")]
    sign_in: Option<String>,
    /// A command that puts back the data that the steps write
    reset: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Save,
    Run,
    List,
    Delete,
}

pub enum Job {
    Save { file: Box<ProofFile>, path: PathBuf, old: Option<Vec<u8>>, proof: Box<Proof> },
    Delete { file: Box<ProofFile>, path: PathBuf, old: Vec<u8> },
    Run(Vec<String>),
    List,
}

impl Tool for ProofTool {
    type Args = Args;
    type Prepared = Job;

    const SPEC: Spec<'static> = Spec::new(
        PROOF_KEY,
        "A proof is browser steps that end in an expect, replayed with no model. \
         Save one before you fix a bug in a page, and see it fail. Your work is done only when \
         it passes.",
    )
    .kind(ToolKind::Proof)
    .risk(ToolRisk::Internal)
    .not_for_subagents()
    .exercises_app();

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Job>> {
        let name = args.name.unwrap_or_default();
        let plan = match args.action {
            Action::List => Plan::new(Job::List, Label::new("Listing", "Listed", "the proofs")),
            Action::Run => self.plan_run(&name).await?,
            Action::Save => {
                let (url, steps) = (args.url.unwrap_or_default(), args.steps.unwrap_or_default());
                let Args { viewport, sign_in, reset, .. } = args;
                let author = ProofAuthor::Agent;
                let proof =
                    Proof { url, author, viewport, color_scheme: None, sign_in, reset, steps };
                self.plan_save(&name, proof, cx).await?
            }
            Action::Delete => self.plan_delete(&name, cx).await?,
        };
        Ok(plan.needs(Self::SPEC.access(name)))
    }

    async fn run(&self, job: Job, cx: &RunContext) -> Result<Output> {
        match job {
            Job::List => self.list().await.map_err(ToolError::failed),
            Job::Run(names) => self.replay(&names, cx).await,
            Job::Delete { file, path, old } => {
                let expected = Some(content_hash(&old));
                let removal = FileWrite { path, content: None, expected, moved_from: None };
                cx.workspace().write(vec![removal]).await?;
                file.accept().await.map_err(ToolError::failed)?;
                Ok(Output::text(format!("Deleted the proof {}.", file.name)))
            }
            Job::Save { file, path, old, proof } => {
                let names = std::slice::from_ref(&file.name);
                let first = self.save(&file, &path, old.as_deref(), &proof, cx).await?;
                let mut output = self.replay(names, cx).await;
                // Only the page knows that a field with a plain name takes a password.
                if self.save(&file, &path, Some(first.as_bytes()), &proof, cx).await? != first {
                    output = self.replay(names, cx).await;
                }
                let output = output?;
                Ok(output.effect(Effect::ProofSaved { name: file.name }))
            }
        }
    }
}

impl ProofTool {
    /// Writes the proof to `path`, the file's real path, and returns its text.
    async fn save(
        &self,
        file: &ProofFile,
        path: &Path,
        old: Option<&[u8]>,
        proof: &Proof,
        cx: &RunContext,
    ) -> Result<String> {
        let (named, passwords) = name_passwords(&file.name, proof, &self.0.projects.browser);
        SavedPasswords::of(&self.0, ProofAuthor::Agent)
            .write(&passwords, &proof.url)
            .await
            .map_err(ToolError::failed)?;
        let text = file.text_for(&named).map_err(ToolError::failed)?;
        let write = FileWrite {
            path: path.to_owned(),
            content: Some(text.clone().into_bytes()),
            expected: old.map(content_hash),
            moved_from: None,
        };
        cx.workspace().write(vec![write]).await?;
        // Otherwise the write would be taken for the edit of a command that runs meanwhile.
        file.accept().await.map_err(ToolError::failed)?;
        Ok(text)
    }

    async fn plan_save(&self, name: &str, proof: Proof, cx: &PrepareContext) -> Result<Plan<Job>> {
        if let Ok(existing) = Prover(&self.0).file(name).await
            && !existing.read().await.is_ok_and(|it| it.author == ProofAuthor::Agent)
        {
            let message = "That proof is the user's, and stays as it is. Choose another name.";
            return Err(ToolError::Refused(message.to_owned()));
        }
        let workspace = &self.0.workspace;
        let (file, old) = match ProofFile::find(workspace, name).await {
            Ok(file) => {
                let old = file.on_disk().await.map_err(ToolError::failed)?;
                (file, old)
            }
            Err(_) => (ProofFile::named(workspace, name).map_err(ToolError::failed)?, None),
        };
        let (named, _) = name_passwords(&file.name, &proof, &self.0.projects.browser);
        let text = file.text_for(&named).map_err(|error| ToolError::invalid(error.to_string()))?;
        let label = Label::new("Saving the proof", "Saved the proof", &file.name);
        let path = cx.resolve(&file.path.to_string_lossy()).await?;
        let write = Access::Write { path: path.clone() };
        let preview = View::Code { language: "json".to_owned(), code: text };
        let origins = origins(&proof);
        let plan =
            Plan::new(Job::Save { file: Box::new(file), path, old, proof: Box::new(proof) }, label)
                .needs(write)
                .preview(preview);
        Ok(origins.into_iter().fold(plan, Plan::needs))
    }

    /// A proof that shows a bug stays, or deleting it would be a way past the gate.
    async fn plan_delete(&self, name: &str, cx: &PrepareContext) -> Result<Plan<Job>> {
        let file = Prover(&self.0).file(name).await.map_err(ToolError::failed)?;
        let report = report_on(&self.0.projects.store, &self.0.root, &file).await;
        let report = report.map_err(ToolError::failed)?;
        if report.author != ProofAuthor::Agent {
            return Err(ToolError::Refused("That proof is the user's, and stays.".to_owned()));
        }
        if report.before.is_some() && !report.passed() {
            let message =
                "That proof has shown a bug. Fix the app, or save it again if it is wrong.";
            return Err(ToolError::Refused(message.to_owned()));
        }
        let old = file.bytes().await.map_err(ToolError::failed)?;
        let label = Label::new("Deleting the proof", "Deleted the proof", &file.name);
        let path = cx.resolve(&file.path.to_string_lossy()).await?;
        let write = Access::Write { path: path.clone() };
        Ok(Plan::new(Job::Delete { file: Box::new(file), path, old }, label).needs(write))
    }

    async fn plan_run(&self, name: &str) -> Result<Plan<Job>> {
        let prover = Prover(&self.0);
        let (names, label) = match name.trim() {
            "" => (
                prover.names().await.map_err(ToolError::failed)?,
                Label::new("Replaying", "Replayed", "the proofs"),
            ),
            name => (
                vec![name.to_owned()],
                Label::new("Replaying the proof", "Replayed the proof", name),
            ),
        };
        let mut plan = Plan::new(Job::Run(names.clone()), label);
        // A proof that came with the project may name any site.
        for name in &names {
            let file = prover.file(name).await.map_err(ToolError::failed)?;
            plan = file.read().await.iter().flat_map(origins).fold(plan, Plan::needs);
        }
        Ok(plan)
    }

    async fn list(&self) -> crate::Result<Output> {
        let (prover, mut reports, mut sign_ins) = (Prover(&self.0), Vec::new(), BTreeSet::new());
        for name in prover.names().await? {
            let file = prover.file(&name).await?;
            reports.push(report_on(&self.0.projects.store, &self.0.root, &file).await?);
            sign_ins.extend(file.read().await.ok().and_then(|proof| proof.sign_in));
        }
        let mut output = as_output(&reports);
        output.text.extend(sign_ins.iter().map(|name| format!("\nThere is a sign-in {name:?}.")));
        Ok(output)
    }

    async fn replay(&self, names: &[String], cx: &RunContext) -> Result<Output> {
        let prover = Prover(&self.0);
        let proving = cx.cancelled().run_until_cancelled(prover.prove_all(names));
        let reports = proving.await.ok_or(ToolError::Cancelled)?.map_err(ToolError::failed)?;
        let notes = [
            (ProofEnding::Failed, Tone::Bad, "fails"),
            (ProofEnding::CouldNotRun, Tone::Plain, "could not run"),
            (ProofEnding::Passed, Tone::Good, "passes"),
        ];
        let has = |ending| reports.iter().any(|report| report.ending() == Some(ending));
        let Some((_, tone, note)) = notes.into_iter().find(|(ending, ..)| has(*ending)) else {
            return Ok(as_output(&reports));
        };
        let output = as_output(&reports).note(tone, note);
        Ok(output.view(View::Proofs { reports }))
    }
}

fn as_output(reports: &[ProofReport]) -> Output {
    if reports.is_empty() {
        return Output::text("There are no proofs.");
    }
    Output::text(describe_proofs(reports))
}
