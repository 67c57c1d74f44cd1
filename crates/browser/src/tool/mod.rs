//! The `browser` tool.

mod act;
mod args;
mod ask;
mod call;
mod changes;
mod dropdown;
mod fill;
mod input_args;
mod inspect;
mod locate;
mod network;
mod overrides;
mod pointer;
mod query;
mod report;
mod scroll;

use std::path::PathBuf;
use std::time::Duration;

use args::{Act, Action, Args, Query};
use call::Call;
use porthole_protocol::{Access, Label, View};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use porthole_workspace::FileKind;

use crate::page::Navigation;
use crate::{BrowserContext, BrowserError, address};

const DESCRIPTION: &str = "Drive the browser that the user watches. Target a snapshot's ref, a \
selector, or x, y (in it, or the viewport). Results tell what changed, so snapshot only to reread. \
fill: value, or a form's fields. type: key by key. press: key (Control+a). scroll: value (down, \
top, px). drag: to (ref, x,y). wait: text or target. tabs: tab switches, url opens. network: value \
(URL part) for detail. pick: source line and CSS; with no target the user points. take_over: ask \
the user (text) to sign in. emulate: value (phone, dark, offline…). mock: url, value (500 BODY).";

pub struct BrowserTool {
    context: BrowserContext,
}

pub struct Job {
    action: Action,
    label: Label,
    granted: Vec<Access>,
    timeout: Option<Duration>,
}

impl Job {
    /// Whether the job asks a server for a page, as against working on the one that is open.
    pub fn loads_a_page(&self) -> bool {
        matches!(self.action, Action::Act(Act::Go(_) | Act::NewTab(_)))
    }
}

impl BrowserTool {
    pub fn new(context: BrowserContext) -> Self {
        Self { context }
    }

    /// The page that an action goes to or works on. What it meets later is checked then.
    fn url_for(&self, action: &Action) -> Option<String> {
        match action {
            Action::Act(Act::Go(Navigation::To(url)) | Act::NewTab(url)) => Some(url.to_string()),
            Action::Act(Act::Go(Navigation::Back | Navigation::Forward) | Act::SwitchTab(_))
            | Action::Query(Query::Tabs)
            | Action::AskPick { .. }
            | Action::AskTakeOver { .. }
            | Action::Close { .. } => None,
            _ => self.context.active_page().ok().map(|page| page.url()),
        }
    }

    /// An error can quote the page, so passwords are hidden in it too.
    fn explain(&self, error: BrowserError) -> ToolError {
        let message = self.context.browser.secrets.hide(&error.to_string());
        match error {
            BrowserError::Forbidden(_) => ToolError::Refused(message),
            BrowserError::Invalid(_) | BrowserError::Script(_) => ToolError::Invalid(message),
            _ => ToolError::Failed(message.into()),
        }
    }
}

impl Tool for BrowserTool {
    type Args = Args;
    type Prepared = Job;

    const SPEC: Spec<'static> = Spec::new("browser", DESCRIPTION)
        .always_loaded()
        .kind(ToolKind::Browser)
        .category(Category::Network)
        .exercises_app()
        .action_aliases(&[("web_browse", "open")]);

    async fn prepare(&self, mut args: Args, cx: &PrepareContext) -> Result<Plan<Job>> {
        if let Some(url) = args.url_to_open() {
            resolve_file(url, cx).await;
        }
        let uploads = resolve_uploads(&args, cx).await?;
        let action = args.action(uploads.clone()).map_err(|error| self.explain(error))?;
        let url = self.url_for(&action).unwrap_or_default();
        let mut accesses = address::accesses(&url).map_err(|error| self.explain(error))?;
        accesses.extend(uploads.into_iter().map(|path| Access::Read { key: "read", path }));
        let preview = match &action {
            Action::Act(Act::Evaluate(code)) => {
                Some(View::Code { language: "javascript".to_owned(), code: code.clone() })
            }
            _ => None,
        };
        let timeout = args.timeout();
        let job = Job { action, label: args.label(), granted: accesses.clone(), timeout };
        Ok(Plan { accesses, preview, ..Plan::new(job, args.label()) })
    }

    async fn run(&self, job: Job, cx: &RunContext) -> Result<Output> {
        let mut call = Call::new(&self.context, cx, job.label, job.granted);
        call.timeout = job.timeout;
        let output = tokio::select! {
            output = call.run(job.action) => output.map_err(|error| self.explain(error))?,
            () = cx.cancelled().cancelled() => return Err(ToolError::Cancelled),
        };
        let text = self.context.browser.secrets.hide(&output.text);
        Ok(Output { text, ..output })
    }
}

async fn resolve_uploads(args: &Args, cx: &PrepareContext) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for written in args.uploads() {
        let path = cx.resolve(&written).await?;
        // A folder would take along files that no rule was asked about.
        if !cx.stat(&path).await?.is_some_and(|stat| stat.kind == FileKind::File) {
            return Err(ToolError::invalid(format!("{written} is not a file. Check the path.")));
        }
        paths.push(path);
    }
    Ok(paths)
}

/// Turns the path of a page, such as `site/index.html`, into its address.
async fn resolve_file(url: &mut String, cx: &PrepareContext) {
    let is_page = [".html", ".htm", ".svg"].iter().any(|ending| url.ends_with(ending));
    if is_page
        && !url.contains(':')
        && let Ok(path) = cx.resolve(url).await
        && let Ok(Some(_)) = cx.stat(&path).await
        && let Ok(file) = url::Url::from_file_path(path)
    {
        *url = file.into();
    }
}
