use std::path::PathBuf;

use porthole_protocol::{Access, Label};
use porthole_tool::{
    Category, ChangedFiles, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool,
    ToolError, ToolKind, ToolRisk,
};
use porthole_workspace::{FileKind, GitChange, GitFile, GitQuery};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::pluralize;

const LOG_COMMITS: usize = 50;

pub struct GitContext;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    action: Action,
    /// Limits it to a file or folder
    #[serde(default)]
    path: String,
    /// A commit or branch, or a..b. Default: HEAD. show also takes commit:path, for a file as it was
    #[serde(rename = "ref")]
    revision: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Diff,
    ChangedFiles,
    Log,
    Blame,
    Show,
}

pub struct GitRequest {
    topic: GitOutput,
    path: PathBuf,
}

enum GitOutput {
    Patch(GitChange),
    Files(GitChange),
    /// The query names no files, or shows only the file that was judged.
    Plain(GitQuery),
}

impl Tool for GitContext {
    type Args = Args;
    type Prepared = GitRequest;

    const SPEC: Spec<'static> = Spec::new(
        "git_context",
        "Look at git history and changes, read-only: the diff or changed files \
         since a commit, the log, a file's blame, or one commit.",
    )
    .kind(ToolKind::Git)
    .risk(ToolRisk::Reading)
    .category(Category::Readonly);

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<GitRequest>> {
        let revision = args.revision.filter(|revision| !revision.is_empty());
        let mut path = cx.resolve(&args.path).await?;
        let subject = [args.action.subject(), revision.as_deref().unwrap_or_default(), &args.path];
        let subject =
            subject.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        let topic = match args.action {
            Action::Diff => GitOutput::Patch(GitChange::Since(revision)),
            Action::ChangedFiles => GitOutput::Files(GitChange::Since(revision)),
            Action::Log => {
                GitOutput::Plain(GitQuery::Log { revisions: revision, count: LOG_COMMITS })
            }
            Action::Blame if cx.stat(&path).await?.is_some_and(|s| s.kind == FileKind::Folder) => {
                return Err(ToolError::invalid("blame needs the path of a file."));
            }
            Action::Blame => GitOutput::Plain(GitQuery::Blame { revision }),
            Action::Show => match revision.as_deref().and_then(|both| both.split_once(':')) {
                Some((revision, file)) => {
                    path = cx.resolve(file).await?;
                    GitOutput::Plain(GitQuery::Content { revision: revision.to_owned() })
                }
                None => GitOutput::Patch(GitChange::Commit(revision.unwrap_or_default())),
            },
        };
        let access = Access::Read { key: "read", path: path.clone() };
        let label = Label::new("Reading", "Read", subject);
        Ok(Plan::new(GitRequest { topic, path }, label).needs(access).overlapping())
    }

    async fn run(&self, GitRequest { topic, path }: GitRequest, cx: &RunContext) -> Result<Output> {
        let change = match &topic {
            GitOutput::Plain(query) => {
                return Ok(output(vec![cx.workspace().git(query.clone(), &path).await?]));
            }
            GitOutput::Patch(change) | GitOutput::Files(change) => change.clone(),
        };
        let ChangedFiles { mut shown, withheld } =
            cx.workspace().git_files(change.clone(), &path).await?;
        let mut parts = Vec::new();
        if let GitOutput::Patch(_) = topic {
            let patch = GitQuery::Patch { change, without: Vec::new() };
            parts.push(cx.workspace().git(patch, &path).await?);
            shown.retain(|file| file.status == '?');
        }
        parts.extend(shown.iter().map(|file| describe(file, cx)));
        if withheld > 0 {
            parts.push(format!("(The rules leave out {}.)", pluralize(withheld, "file")));
        }
        Ok(output(parts))
    }
}

impl Action {
    fn subject(self) -> &'static str {
        match self {
            Self::Diff => "git diff",
            Self::ChangedFiles => "git status",
            Self::Log => "git log",
            Self::Blame => "git blame",
            Self::Show => "git show",
        }
    }
}

fn describe(file: &GitFile, cx: &RunContext) -> String {
    let detail = match (file.status, file.lines) {
        ('?', _) => "untracked".to_owned(),
        (_, Some((added, removed))) => format!("+{added} -{removed}"),
        (_, None) => "binary".to_owned(),
    };
    format!("{} {} ({detail})", file.status, cx.display(&file.path))
}

fn output(parts: Vec<String>) -> Output {
    let filled = parts.iter().map(|part| part.trim_end_matches('\n')).filter(|p| !p.is_empty());
    let text = filled.collect::<Vec<_>>().join("\n");
    Output::text(if text.is_empty() { "No changes.".to_owned() } else { text })
}
