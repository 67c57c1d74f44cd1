//! The requests about proofs.

use std::sync::Arc;

use porthole_project::{Projects, project_root};
use porthole_protocol::request::{
    AcceptProof, AddProof, DeleteProof, ExportProof, GetRecording, ListProofs, ReadProof,
    RestoreProof, RewriteProof, RunProof,
};
use porthole_protocol::{
    ErrorCode, Handle, Proof, ProofAuthor, ProofChange, ProofReport, Recording, failure,
};
use porthole_text::{Document, content_hash};
use porthole_workspace::{FileWrite, Workspace};

use crate::Result;
use crate::files::{ProofError, ProofFile};
use crate::playwright::playwright_test;
use crate::prover::{Prover, report_on};

#[derive(Clone)]
pub struct Proofs {
    pub projects: Arc<Projects>,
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
        let proof = proofs.projects.browser.recording()?;
        Ok(Recording { words: proof.words().split_off(1), proof })
    }
}

impl Handle<Proofs> for RunProof {
    async fn handle(self, proofs: &Proofs) -> Result<ProofReport> {
        let project = proofs.projects.load(&self.project).await?;
        let file = Prover(&project).file(&self.name).await?;
        Prover(&project).prove(&file, self.base.as_deref()).await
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
        let text = file.text_for(&Proof { author: ProofAuthor::Person, ..proof })?;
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
        Ok(porthole_text::decode(&bytes).text.replace("\r\n", "\n"))
    }
}

impl Handle<Proofs> for RewriteProof {
    async fn handle(self, proofs: &Proofs) -> Result<ProofReport> {
        let workspace = proofs.projects.workspace(&self.project).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        file.check(&self.text)?;
        let old = file.bytes().await?;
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
