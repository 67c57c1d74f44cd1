//! The requests about proofs.

use std::sync::Arc;

use porthole_project::{Projects, project_root};
use porthole_protocol::request::{
    AcceptProof, AddProof, DeleteProof, ExportProof, ExportSignIn, ForgetProofSecrets,
    GetRecording, ListProofs, ProvideForProof, ReadProof, RestoreProof, RewriteProof, RunProof,
    StopProof,
};
use porthole_protocol::{
    ErrorCode, Failure, Handle, Proof, ProofAuthor, ProofChange, ProofNeed, ProofReport, Recording,
    failure,
};
use porthole_text::{Document, content_hash};
use porthole_workspace::{FileWrite, Workspace};

use crate::Result;
use crate::files::{ProofError, ProofFile};
use crate::passwords::SavedPasswords;
use crate::playwright::playwright_test;
use crate::prover::{Prover, report_on};
use crate::reset::allow_reset;
use crate::sign_ins::SignIns;
use crate::stopping::StopButtons;
use crate::uploads::keep_uploads;

#[derive(Clone)]
pub struct Proofs {
    pub projects: Arc<Projects>,
    pub stops: StopButtons,
}

impl Handle<Proofs> for ListProofs {
    async fn handle(self, proofs: &Proofs) -> Result<Vec<ProofReport>> {
        let (root, mut reports) = (project_root(&self.project)?, Vec::new());
        for file in ProofFile::all(&proofs.projects.workspace(&root).await?).await? {
            reports.push(report_on(&proofs.projects.store, &root, &file).await?);
        }
        Ok(reports)
    }
}

impl Handle<Proofs> for GetRecording {
    async fn handle(self, proofs: &Proofs) -> Result<Recording> {
        Ok(proofs.projects.browser.recording(self.url.zip(self.selector)).await?)
    }
}

impl Handle<Proofs> for ProvideForProof {
    async fn handle(self, proofs: &Proofs) -> Result<()> {
        let project = proofs.projects.load(&self.project).await?;
        let proof = Prover(&project).file(&self.name).await?.read().await?;
        let browser = &proofs.projects.browser;
        match self.need {
            ProofNeed::Reset { command } => allow_reset(&project, &command).await,
            ProofNeed::SignIn { name } => {
                let sign_ins = SignIns::of(&project);
                let mut sign_in = browser.present_sign_in(&name, &proof.url).await?;
                let old = sign_ins.read(&name, &proof.url).await.ok().flatten();
                sign_in.steps = sign_in.steps.or(old.and_then(|old| old.steps));
                sign_ins.write(&name, &proof.url, &sign_in).await
            }
            ProofNeed::Secret { variable } => {
                let value = self.value.unwrap_or_default();
                // Any other variable is one of the sign-in's, whose steps are the user's.
                let is_own = proof.steps.iter().any(|step| step.variable() == Some(&variable));
                let author = if is_own { proof.author } else { ProofAuthor::Person };
                let saved = SavedPasswords::of(&project, author);
                let written = saved.write_one(&variable, &proof.url, &value).await;
                if author == ProofAuthor::Person {
                    browser.note_secret(&proof.url, &variable, value);
                }
                written.map_err(failure(ErrorCode::Files))
            }
        }
    }
}

impl Handle<Proofs> for ForgetProofSecrets {
    async fn handle(self, proofs: &Proofs) -> Result<()> {
        let project = proofs.projects.load(&self.project).await?;
        let proof = Prover(&project).file(&self.name).await?.read().await?;
        if let Some(name) = &proof.sign_in {
            SignIns::of(&project)
                .remove(name, &proof.url)
                .await
                .map_err(failure(ErrorCode::Files))?;
        }
        proofs.projects.browser.forget_secrets(&proof.url);
        let saved = SavedPasswords::of(&project, proof.author);
        saved.remove(&proof, &proof.url).await.map_err(failure(ErrorCode::Files))
    }
}

impl Handle<Proofs> for ExportSignIn {
    async fn handle(self, proofs: &Proofs) -> Result<String> {
        let project = proofs.projects.load(&self.project).await?;
        for url in urls_with_sign_in(&project.workspace, &self.name).await? {
            if let Some(sign_in) = SignIns::of(&project).read(&self.name, &url).await? {
                return serde_json::to_string(&sign_in).map_err(failure(ErrorCode::Internal));
            }
        }
        let message = format!(
            "No proof here starts from a sign-in {:?} that this machine has. Give the name that a \
             proof's file has as signIn",
            self.name
        );
        Err(Failure::new(ErrorCode::NotFound, message))
    }
}

/// Where the proofs that name this sign-in start.
async fn urls_with_sign_in(workspace: &Arc<dyn Workspace>, name: &str) -> Result<Vec<String>> {
    let mut urls = Vec::new();
    for file in ProofFile::all(workspace).await? {
        let Ok(Proof { url, sign_in: Some(own), .. }) = file.read().await else { continue };
        urls.extend(own.eq_ignore_ascii_case(name).then_some(url));
    }
    Ok(urls)
}

impl Handle<Proofs> for RunProof {
    async fn handle(self, proofs: &Proofs) -> Result<ProofReport> {
        let project = proofs.projects.load(&self.project).await?;
        let file = Prover(&project).file(&self.name).await?;
        let prover = Prover(&project);
        let replaying = Box::pin(prover.prove(&file, self.base.as_deref()));
        proofs.stops.run(&project, Some(&self.name), replaying).await
    }
}

impl Handle<Proofs> for StopProof {
    async fn handle(self, proofs: &Proofs) -> Result<()> {
        proofs.stops.press(&project_root(&self.project)?, self.name);
        Ok(())
    }
}

impl Handle<Proofs> for AddProof {
    async fn handle(self, proofs: &Proofs) -> Result<ProofReport> {
        let workspace = proofs.projects.workspace(&self.project).await?;
        if let Ok(taken) = ProofFile::find(&workspace, &self.name).await {
            return Err(ProofError::Exists(taken.name).into());
        }
        let file = ProofFile::named(&workspace, &self.name)?;
        let proof = proofs.projects.browser.without_secrets(self.proof)?;
        let proof = Proof { author: ProofAuthor::Person, ..proof };
        let text = file.text_for(&proof)?;

        let project = proofs.projects.load(&self.project).await?;
        let sign_ins = SignIns::of(&project);
        // Other proofs may start from the sign-in that has this name already.
        if let Some(name) = &proof.sign_in
            && (sign_ins.read(name, &proof.url).await?.is_none()
                || urls_with_sign_in(&workspace, name).await?.is_empty())
        {
            let sign_in = proofs.projects.browser.recorded_sign_in(name, &proof.url).await?;
            sign_ins.write(name, &proof.url, &sign_in).await?;
        }
        if let Some(command) = &proof.reset {
            allow_reset(&project, command.trim()).await?;
        }
        keep_uploads(&project, &proof).await?;
        write(workspace.as_ref(), &file, None, Some(text.into_bytes())).await?;
        report_on(&proofs.projects.store, &project_root(&self.project)?, &file).await
    }
}

impl Handle<Proofs> for ReadProof {
    async fn handle(self, proofs: &Proofs) -> Result<String> {
        let bytes = ProofFile::find(&proofs.projects.workspace(&self.project).await?, &self.name)
            .await?
            .bytes()
            .await?;
        Ok(editable(&bytes))
    }
}

fn editable(bytes: &[u8]) -> String {
    porthole_text::decode(bytes).text.replace("\r\n", "\n")
}

impl Handle<Proofs> for RewriteProof {
    async fn handle(self, proofs: &Proofs) -> Result<ProofReport> {
        let workspace = proofs.projects.workspace(&self.project).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        file.check(&self.text)?;
        let old = file.bytes().await?;
        if self.original.is_some_and(|original| original != editable(&old)) {
            return Err(ProofError::ChangedMeanwhile(file.name).into());
        }
        let new = Document::new(&old).rewrite(&self.text).map_err(failure(ErrorCode::Files))?;
        write(workspace.as_ref(), &file, file.on_disk().await?.as_deref(), Some(new)).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        report_on(&proofs.projects.store, &project_root(&self.project)?, &file).await
    }
}

impl Handle<Proofs> for DeleteProof {
    async fn handle(self, proofs: &Proofs) -> Result<()> {
        let workspace = proofs.projects.workspace(&self.project).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        if file.change() == Some(&ProofChange::Deleted) {
            return Ok(file.accept().await?);
        }
        // A file that cannot be read says why.
        file.bytes().await?;
        write(workspace.as_ref(), &file, file.on_disk().await?.as_deref(), None).await
    }
}

impl Handle<Proofs> for AcceptProof {
    async fn handle(self, proofs: &Proofs) -> Result<()> {
        let workspace = proofs.projects.workspace(&self.project).await?;
        Ok(changed_proof(&workspace, &self.name).await?.accept().await?)
    }
}

impl Handle<Proofs> for RestoreProof {
    async fn handle(self, proofs: &Proofs) -> Result<()> {
        let workspace = proofs.projects.workspace(&self.project).await?;
        let file = changed_proof(&workspace, &self.name).await?;
        let (old, accepted) = (file.on_disk().await?, file.bytes().await?);
        write(workspace.as_ref(), &file, old.as_deref(), Some(accepted)).await
    }
}

async fn changed_proof(workspace: &Arc<dyn Workspace>, name: &str) -> Result<ProofFile> {
    let file = ProofFile::find(workspace, name).await?;
    match file.change() {
        Some(_) => Ok(file),
        None => Err(ProofError::Unchanged(file.name).into()),
    }
}

impl Handle<Proofs> for ExportProof {
    async fn handle(self, proofs: &Proofs) -> Result<String> {
        let file =
            ProofFile::find(&proofs.projects.workspace(&self.project).await?, &self.name).await?;
        Ok(playwright_test(&file.name, &file.read().await?))
    }
}

async fn write(
    workspace: &dyn Workspace,
    file: &ProofFile,
    old: Option<&[u8]>,
    content: Option<Vec<u8>>,
) -> Result<()> {
    let path = workspace.resolve(&file.path).await.map_err(failure(ErrorCode::Files))?;
    let write = FileWrite { path, content, expected: old.map(content_hash), moved_from: None };
    workspace.write(vec![write]).await.map_err(failure(ErrorCode::Files))?;
    // Or it would be taken for the edit of a command that runs meanwhile.
    Ok(file.accept().await?)
}
