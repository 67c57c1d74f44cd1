//! The requests about proofs, and their way into a turn's gate and into the browser.

mod passwords;
mod replay;
mod tool;

use std::sync::Arc;

use async_trait::async_trait;
use porthole_agent::Prover;
use porthole_automation::{ProofError, ProofFile, Subject, playwright_test};
use porthole_protocol::request::{
    AcceptProof, AddProof, DeleteProof, ExportProof, GetRecording, ListProofs, ReadProof,
    RestoreProof, RewriteProof, RunProof,
};
use porthole_protocol::{ErrorCode, Proof, ProofAuthor, ProofChange, ProofReport, Recording};
use porthole_text::{Document, content_hash};
use porthole_workspace::{FileWrite, Workspace};
pub(crate) use tool::ProofTool;

use crate::cards::ProjectSite;
use crate::project::project_root;
use crate::{Engine, Handle, Result, failure};

impl Handle for ListProofs {
    async fn handle(self, engine: &Engine) -> Result<Vec<ProofReport>> {
        let (root, mut reports) = (project_root(&self.project)?, Vec::new());
        for file in ProofFile::all(&engine.workspace(&root).await?).await? {
            reports.push(engine.automation().report_on(&root, &file).await?);
        }
        Ok(reports)
    }
}

impl Handle for GetRecording {
    async fn handle(self, engine: &Engine) -> Result<Recording> {
        let proof = engine.browser.recording()?;
        Ok(Recording { words: proof.words().split_off(1), proof })
    }
}

impl Handle for RunProof {
    async fn handle(self, engine: &Engine) -> Result<ProofReport> {
        let project = engine.load_project(&self.project).await?;
        let site = ProjectSite { engine: engine.clone(), project };
        let file = site.subject().file(&self.name).await?;
        engine.automation().prove(site.subject(), &file, self.base.as_deref()).await
    }
}

impl Handle for AddProof {
    async fn handle(self, engine: &Engine) -> Result<ProofReport> {
        let workspace = engine.workspace(&self.project).await?;
        if let Ok(taken) = ProofFile::find(&workspace, &self.name).await {
            return Err(ProofError::Exists(taken.name).into());
        }
        let file = ProofFile::named(&workspace, &self.name)?;
        let proof = engine.browser.without_secrets(self.proof)?;
        let text = file.text_for(&Proof { author: ProofAuthor::Person, ..proof })?;
        write(workspace.as_ref(), &file, None, Some(text.into_bytes())).await?;
        engine.automation().report_on(&project_root(&self.project)?, &file).await
    }
}

impl Handle for ReadProof {
    async fn handle(self, engine: &Engine) -> Result<String> {
        let bytes = ProofFile::find(&engine.workspace(&self.project).await?, &self.name)
            .await?
            .bytes()
            .await?;
        Ok(porthole_text::decode(&bytes).text.replace("\r\n", "\n"))
    }
}

impl Handle for RewriteProof {
    async fn handle(self, engine: &Engine) -> Result<ProofReport> {
        let workspace = engine.workspace(&self.project).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        file.check(&self.text)?;
        let old = file.bytes().await?;
        let new = Document::new(&old).rewrite(&self.text).map_err(failure(ErrorCode::Files))?;
        write(workspace.as_ref(), &file, file.on_disk().await?.as_deref(), Some(new)).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        engine.automation().report_on(&project_root(&self.project)?, &file).await
    }
}

impl Handle for DeleteProof {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let workspace = engine.workspace(&self.project).await?;
        let file = ProofFile::find(&workspace, &self.name).await?;
        if file.change() == Some(&ProofChange::Deleted) {
            return Ok(file.accept().await?);
        }
        // A file that cannot be read says why.
        file.bytes().await?;
        write(workspace.as_ref(), &file, file.on_disk().await?.as_deref(), None).await
    }
}

impl Handle for AcceptProof {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let workspace = engine.workspace(&self.project).await?;
        Ok(changed_proof(&workspace, &self.name).await?.accept().await?)
    }
}

impl Handle for RestoreProof {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let workspace = engine.workspace(&self.project).await?;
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

impl Handle for ExportProof {
    async fn handle(self, engine: &Engine) -> Result<String> {
        let file = ProofFile::find(&engine.workspace(&self.project).await?, &self.name).await?;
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

impl ProjectSite {
    fn subject(&self) -> Subject<'_> {
        Subject { project: &self.project.root, site: self }
    }
}

#[async_trait]
impl Prover for ProjectSite {
    async fn prove(&self, names: &[String]) -> Result<Vec<ProofReport>> {
        self.engine.automation().prove_all(self.subject(), names).await
    }
}
