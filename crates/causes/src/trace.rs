//! Replays a proof under the browser's tracer.

use std::path::Path;

use porthole_project::LoadedProject;
use porthole_proofs::{Prover, ReplayOptions};
use porthole_protocol::{ErrorCode, Proof, SourcePlace, Trace, bad_request, failure};
use porthole_tool::ProjectFiles;
use porthole_workspace::display_path;

use crate::Result;

const MAX_LOGPOINTS: usize = 20;

/// `files` are those whose code may be shown.
pub(crate) async fn trace(
    project: &LoadedProject,
    proof: &Proof,
    options: ReplayOptions,
    files: ProjectFiles,
    logpoints: Vec<SourcePlace>,
) -> Result<Trace> {
    let tracer = project.projects.browser.tracer(files, logpoints);
    let options = ReplayOptions { tracer: Some(tracer.clone()), ..options };
    let prover = Prover(project);
    let replay = || Box::pin(prover.try_out(proof, options.clone()));
    let run = replay().await;
    if tracer.needs_second_replay().await {
        replay().await;
    }
    project.mask(tracer.finish(run).await.map_err(failure(ErrorCode::Browser))?).await
}

pub(crate) fn parse_logpoints(root: &Path, written: &[String]) -> Result<Vec<SourcePlace>> {
    if written.len() > MAX_LOGPOINTS {
        return Err(bad_request(format!("Give at most {MAX_LOGPOINTS} logpoints")));
    }
    let parse = |text: &str| {
        let (path, line) = text.trim().rsplit_once(':')?;
        let line = line.trim().parse().ok().filter(|line| *line > 0 && !path.is_empty())?;
        let path: std::path::PathBuf = root.join(path.trim()).components().collect();
        Some(SourcePlace { path: display_path(root, &path), line: Some(line) })
    };
    let refusal = |text| {
        bad_request(format!(
            "{text:?} is no logpoint. Give a file and a line, as in src/cart.ts:12"
        ))
    };
    written.iter().map(|text| parse(text).ok_or_else(|| refusal(text))).collect()
}
