//! Replays proofs against the server of the folder that is being checked.

use std::path::Path;
use std::time::Instant;

use porthole_project::{LoadedProject, serve};
use porthole_protocol::{
    ErrorCode, Failure, FileDiff, OldCodeResult, PROOFS_FOLDER, Proof, ProofAuthor, ProofEnding,
    ProofReport, ProofRun, bad_request,
};
use porthole_services::{Freshness, loopback_port};
use porthole_store::{CodeVersion, ProofKey, Replays, Store};
use porthole_workspace::WorkingFiles;
use url::{Host, Url};

use crate::code_version::{PresentCode, read_version};
use crate::files::{ProofError, ProofFile};
use crate::replay::{ReplayOptions, replay};
use crate::{Result, format};

/// Proves the code in a project's workspace: its own folder, or a worktree of it.
#[derive(Clone, Copy)]
pub struct Prover<'a>(pub &'a LoadedProject);

impl Prover<'_> {
    /// The person's proofs are those in the project, where no worktree has a say in them.
    pub async fn file(&self, name: &str) -> Result<ProofFile> {
        let kept = ProofFile::find(&self.0.primary, name).await;
        let is_users = match &kept {
            Ok(file) => !file.read().await.is_ok_and(|proof| proof.author == ProofAuthor::Agent),
            Err(error) => !matches!(error, ProofError::Unknown(_)),
        };
        if is_users {
            return Ok(kept?);
        }
        match ProofFile::find(&self.0.workspace, name).await {
            Err(ProofError::Unknown(_)) => Ok(kept?),
            found => Ok(found?),
        }
    }

    pub async fn names(&self) -> Result<Vec<String>> {
        let mut files = ProofFile::all(&self.0.primary).await?;
        files.extend(ProofFile::all(&self.0.workspace).await?);
        let mut names: Vec<String> = files.into_iter().map(|file| file.name).collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// The person's proofs that have another meaning in the worktree, among those that `changed`
    /// names, each with its content there.
    pub async fn rewritten(
        &self,
        changed: &[FileDiff],
    ) -> Result<Vec<(ProofFile, Option<Vec<u8>>)>> {
        let mut rewritten = Vec::new();
        if !changed.iter().any(|file| file.path.starts_with(PROOFS_FOLDER)) {
            return Ok(rewritten);
        }
        let own = ProofFile::all(&self.0.workspace).await?;
        for file in ProofFile::all(&self.0.primary).await? {
            let path = Path::new(PROOFS_FOLDER).join(file.path.file_name().unwrap_or_default());
            let Ok(proof) = file.read().await else { continue };
            if proof.author == ProofAuthor::Agent
                || changed.iter().all(|it| path != Path::new(&it.path))
            {
                continue;
            }
            let content = match own.iter().find(|it| it.path.ends_with(&path)) {
                Some(own) => own.on_disk().await?,
                None => None,
            };
            let text = content.as_deref().map(|bytes| porthole_text::decode(bytes).text);
            if text.and_then(|text| format::parse(&text).ok()) != Some(proof) {
                rewritten.push((file, content));
            }
        }
        Ok(rewritten)
    }

    /// The origin that takes the place of a local one. A worktree, or another machine, is reached
    /// only through its own.
    async fn workspace_origin(&self, proof: &Proof) -> Result<Option<String>> {
        let Some(url) = format::web_address(&proof.url) else { return Ok(None) };
        let is_worktree = self.0.is_in_worktree();
        let Some(port) = loopback_port(&proof.url) else {
            if !is_worktree || !is_development_host(&url) {
                return Ok(None);
            }
            return Ok(Some(serve(self.0, Some(&url), Freshness::Certain).await?.url));
        };
        let freshness = if is_worktree { Freshness::Certain } else { Freshness::IfChanged };
        let serving = async { serve(self.0, Some(&url), freshness).await.map(|it| it.url) };
        if is_worktree || self.0.workspace.location().is_some() {
            return serving.await.map(Some);
        }
        let services = self.0.services();
        let app = services.app().await;
        let is_up =
            services.is_served_by_user(port).await || self.0.workspace.listens_on(port).await;
        match services.at_port(&app, port) {
            None if is_up => {
                services.refresh().await;
                Ok(None)
            }
            Some(_) if !is_up => serving.await.map(Some),
            // Without a server, the replay itself says that nothing listens at the proof's address.
            _ => Ok(serving.await.ok()),
        }
    }

    /// A proof that the user has deleted since is left out.
    pub async fn prove_all(&self, names: &[String]) -> Result<Vec<ProofReport>> {
        let mut reports = Vec::new();
        for name in names {
            match self.file(name).await {
                Ok(file) => reports.push(self.prove(&file, None).await?),
                Err(failure) if failure.code == ErrorCode::NotFound => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(reports)
    }

    /// A replay that does not count as the proof's result, for a trace or an old version.
    pub async fn try_out(&self, proof: &Proof, options: ReplayOptions) -> ProofRun {
        match self.workspace_origin(proof).await {
            Ok(base) => replay(self.0, with_origin(proof, base), &proof.url, None, options).await,
            Err(failure) => ProofRun { message: failure.message, ..ProofRun::default() },
        }
    }

    pub async fn prove(&self, file: &ProofFile, base: Option<&str>) -> Result<ProofReport> {
        if let Some(base) = base.filter(|base| format::web_address(base).is_none()) {
            let message = format!("{base:?} is no base. Give one such as http://localhost:3000");
            return Err(Failure::new(ErrorCode::BadRequest, message));
        }
        let proof = match file.read().await {
            Ok(proof) => proof,
            Err(error) => return Ok(unreadable(file, error)),
        };
        self.0.projects.browser.warm_up();
        let key = key(&self.0.root, file, &proof);
        let earlier = self.0.projects.store.replays(&key).await?;
        let before = earlier.before.clone();
        let runs_own_code = base.is_none() && is_for_own_app(&proof);
        let base = match base {
            Some(base) => Ok(Some(base.to_owned())),
            None => self.workspace_origin(&proof).await,
        };
        let started = Instant::now();
        let run = match base {
            Ok(base) => {
                replay(self.0, with_origin(&proof, base), &proof.url, before, Default::default())
                    .await
            }
            Err(failure) => ProofRun { message: failure.message, ..ProofRun::default() },
        };
        let (at, duration_ms) = (porthole_store::now(), started.elapsed().as_millis() as u64);
        let run = ProofRun { at, duration_ms, ..run };
        let (mut code, mut old_code) = (None, None);
        if runs_own_code {
            code = Box::pin(self.code_that_failed(&earlier, &run)).await?;
            old_code = Box::pin(self.judge_pass(earlier, &proof, &run)).await;
        }
        let add = |replays: &mut Replays| {
            replays.add(run, code);
            replays.old_code = old_code.or(replays.old_code.take());
        };
        Ok(report(file, &proof, self.0.projects.store.update_replays(&key, add).await?))
    }

    async fn code_that_failed(
        &self,
        earlier: &Replays,
        run: &ProofRun,
    ) -> Result<Option<CodeVersion>> {
        if run.ending != ProofEnding::Failed || !earlier.awaits_failure() {
            return Ok(None);
        }
        match PresentCode::of(self.0).await {
            Some(code) => code.keep(&self.0.projects.store).await.map(Some),
            None => Ok(None),
        }
    }

    /// Only the first pass after a failure is judged.
    async fn judge_pass(
        &self,
        earlier: Replays,
        proof: &Proof,
        run: &ProofRun,
    ) -> Option<OldCodeResult> {
        if run.ending != ProofEnding::Passed || earlier.awaits_failure() {
            return None;
        }
        let old = read_version(&self.0.projects.store, earlier.failed_on?).await.ok()?;
        PresentCode::of(self.0).await?.judge_pass(&old, proof, run).await
    }

    pub async fn earlier_failure(&self, file: &ProofFile) -> Result<EarlierFailure> {
        let (store, proof) = (&self.0.projects.store, file.read().await?);
        let replays = store.replays(&key(&self.0.root, file, &proof)).await?;
        let (Some(run), Some(version)) = (replays.before, replays.failed_on) else {
            return Err(bad_request(format!(
                "The code on which {} failed is not known. It is noted when the proof fails in a \
                 git repository on this machine",
                file.name
            )));
        };
        Ok(EarlierFailure { code: read_version(store, version).await?, proof, run })
    }

    /// The result is dropped if the proof has begun to fail anew since.
    pub async fn note_old_code(
        &self,
        file: &ProofFile,
        EarlierFailure { proof, run, .. }: &EarlierFailure,
        result: OldCodeResult,
    ) -> Result<ProofReport> {
        let note = |replays: &mut Replays| {
            if replays.before.as_ref().is_some_and(|before| before.at == run.at) {
                replays.old_code = Some(result);
            }
        };
        let key = key(&self.0.root, file, proof);
        Ok(report(file, proof, self.0.projects.store.update_replays(&key, note).await?))
    }
}

/// The replay with which a proof last began to fail, and the code that it ran on.
pub struct EarlierFailure {
    pub proof: Proof,
    pub run: ProofRun,
    pub code: WorkingFiles,
}

/// The proof's last results, with no new replay.
pub async fn report_on(store: &Store, project: &Path, file: &ProofFile) -> Result<ProofReport> {
    match file.read().await {
        Ok(proof) => Ok(report(file, &proof, store.replays(&key(project, file, &proof)).await?)),
        Err(error) => Ok(unreadable(file, error)),
    }
}

/// Whether a worktree's own servers take the place of the proof's address.
pub fn is_for_own_app(proof: &Proof) -> bool {
    let is_own = |url: Url| loopback_port(url.as_str()).is_some() || is_development_host(&url);
    format::web_address(&proof.url).is_some_and(is_own)
}

/// Whether an address that is not on the loopback is still the person's own copy of the app.
fn is_development_host(url: &Url) -> bool {
    const ENDINGS: [&str; 9] = [
        ".test",
        ".local",
        ".lan",
        ".internal",
        ".home.arpa",
        ".lvh.me",
        ".localtest.me",
        ".nip.io",
        ".ddev.site",
    ];
    match url.host() {
        Some(Host::Domain(name)) => {
            let dotted = format!(".{}", name.trim_end_matches('.'));
            !name.contains('.') || ENDINGS.iter().any(|ending| dotted.ends_with(ending))
        }
        Some(Host::Ipv4(address)) => address.is_private(),
        Some(Host::Ipv6(address)) => address.is_unique_local(),
        None => false,
    }
}

pub fn describe_proofs(reports: &[ProofReport]) -> String {
    reports.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

fn key<'a>(project: &'a Path, file: &'a ProofFile, proof: &Proof) -> ProofKey<'a> {
    let hash = porthole_text::content_hash(format::write(proof).as_bytes());
    ProofKey { project, name: &file.name, hash }
}

fn report(file: &ProofFile, proof: &Proof, replays: Replays) -> ProofReport {
    let Replays { before, last, old_code, .. } = replays;
    ProofReport {
        name: file.name.clone(),
        author: proof.author,
        steps: proof.words(),
        before,
        last,
        change: file.change().cloned(),
        old_code,
    }
}

fn unreadable(file: &ProofFile, error: ProofError) -> ProofReport {
    let last = ProofRun { message: error.to_string(), ..ProofRun::default() };
    ProofReport { name: file.name.clone(), last: Some(last), ..ProofReport::default() }
}

/// Other origins, such as that of a sign-in service, stay.
pub(crate) fn with_origin(proof: &Proof, base: Option<String>) -> Proof {
    let mut moved = proof.clone();
    let (Some(base), Ok(own)) =
        (base.as_deref().and_then(format::web_address), Url::parse(&proof.url))
    else {
        return moved;
    };
    let of_steps = moved.steps.iter_mut().filter_map(|step| step.url.as_mut());
    for text in of_steps.chain([&mut moved.url]) {
        if let Some(url) = Url::parse(text).ok().filter(|url| url.origin() == own.origin()) {
            *text = format!(
                "{}{}",
                &base[..url::Position::BeforePath],
                &url[url::Position::BeforePath..]
            );
        }
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_development_host_is_told_from_a_public_one() {
        let is_own = |host| is_development_host(&Url::parse(&format!("http://{host}/")).unwrap());
        for host in ["shop.test", "192.168.1.5:3000", "laptop:5173", "lvh.me", "[fd00::1]"] {
            assert!(is_own(host), "{host}");
        }
        for host in ["example.com", "test.example.com", "203.0.113.7"] {
            assert!(!is_own(host), "{host}");
        }
    }
}
