use std::path::PathBuf;

use porthole_protocol::{Access, Label};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError};
use porthole_workspace::{FileKind, GitChange, GitFile, GitQuery};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::wording::counted;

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

pub struct Inquiry {
    topic: Topic,
    path: PathBuf,
}

enum Topic {
    Patch(GitChange),
    Files(GitChange),
    /// It names no files, or shows only the one that was judged.
    Plain(GitQuery),
}

impl Tool for GitContext {
    type Args = Args;
    type Job = Inquiry;

    fn spec(&self) -> Spec<'_> {
        let description = "Look at git history and changes, read-only: the diff or changed files \
                           since a commit, the log, a file's blame, or one commit.";
        Spec { name: "git_context", key: "git_context", description, deferred: true }
    }

    async fn prepare(&self, args: Args, cx: &PrepareContext) -> Result<Plan<Inquiry>> {
        let revision = args.revision.filter(|revision| !revision.is_empty());
        let mut path = cx.resolve(&args.path).await?;
        let subject = [args.action.subject(), revision.as_deref().unwrap_or_default(), &args.path];
        let subject =
            subject.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        let topic = match args.action {
            Action::Diff => Topic::Patch(GitChange::Since(revision)),
            Action::ChangedFiles => Topic::Files(GitChange::Since(revision)),
            Action::Log => Topic::Plain(GitQuery::Log { revisions: revision, count: LOG_COMMITS }),
            Action::Blame if cx.stat(&path).await?.is_some_and(|s| s.kind == FileKind::Folder) => {
                return Err(ToolError::invalid("blame needs the path of a file."));
            }
            Action::Blame => Topic::Plain(GitQuery::Blame { revision }),
            Action::Show => match revision.as_deref().and_then(|both| both.split_once(':')) {
                Some((revision, file)) => {
                    path = cx.resolve(file).await?;
                    Topic::Plain(GitQuery::Content { revision: revision.to_owned() })
                }
                None => Topic::Patch(GitChange::Commit(revision.unwrap_or_default())),
            },
        };
        let access = Access::Read { key: "read", path: path.clone() };
        let label = Label::new("Reading", "Read", subject);
        Ok(Plan::new(Inquiry { topic, path }, label).needs(access).overlapping())
    }

    async fn run(&self, Inquiry { topic, path }: Inquiry, cx: &RunContext) -> Result<Output> {
        let change = match &topic {
            Topic::Plain(query) => {
                return Ok(output(vec![cx.workspace().git(query.clone(), &path).await?]));
            }
            Topic::Patch(change) | Topic::Files(change) => change.clone(),
        };
        let files = cx.workspace().git_files(change.clone(), &path).await?;
        let may_show =
            |file: &GitFile| file.path == path || cx.ports().permissions.may_show(&file.path);
        let (mut shown, withheld): (Vec<_>, Vec<_>) = files.into_iter().partition(may_show);
        let mut parts = Vec::new();
        if let Topic::Patch(_) = topic {
            let without = withheld.iter().map(|file| file.path.clone()).collect();
            parts.push(cx.workspace().git(GitQuery::Patch { change, without }, &path).await?);
            shown.retain(|file| file.status == '?');
        }
        parts.extend(shown.iter().map(|file| describe(file, cx)));
        if !withheld.is_empty() {
            parts.push(format!("(The rules leave out {}.)", counted(withheld.len(), "file")));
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
