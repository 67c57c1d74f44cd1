//! The `kanban` tool. It makes the requests that the window makes, once the rules have had their say.

mod attempts;
mod cards;
mod loosening;
mod runs;

use futures::future::BoxFuture;
use porthole_policy::{CARD_DECISION, CARD_RUN};
use porthole_project::LoadedProject;
use porthole_protocol::{Access, Failure, Label, bad_request};
use porthole_text::non_blank;
use porthole_tool::{Output, Plan, PrepareContext, RunContext, Spec, Tool, ToolError, ToolRisk};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::{CardEdit, LayoutEdit, LayoutPart};
use crate::overview::{BoardPosition, Overview};
use crate::{Boards, Result, describe_board};

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[Kanban::SPEC];

pub(crate) struct Kanban {
    pub boards: Boards,
    pub project: LoadedProject,
    pub deferred: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    action: Action,
    /// The card's number, or an attempt such as 12b
    id: Option<String>,
    #[serde(flatten)]
    edit: CardEdit,
    #[serde(flatten)]
    place: BoardPosition,
    /// For comment and send_back
    text: Option<String>,
    /// For list: words to look for
    query: Option<String>,
    /// The new name of a board, column or lane
    name: Option<String>,
    /// For add_column: backlog, running, review or done
    role: Option<String>,
    /// For start_attempts: 2 to 4 of PROVIDER/MODEL, AGENT, AGENT@PROVIDER/MODEL or default
    attempts: Option<Vec<String>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Show,
    Add,
    Update,
    Move,
    Comment,
    Delete,
    Run,
    Stop,
    SendBack,
    Diff,
    Preview,
    Merge,
    Resolve,
    PullRequest,
    Discard,
    StartAttempts,
    KeepAttempt,
    Rehearse,
    AddBoard,
    RenameBoard,
    DeleteBoard,
    AddColumn,
    RenameColumn,
    MoveColumn,
    DeleteColumn,
    AddLane,
    RenameLane,
    MoveLane,
    DeleteLane,
}

/// A call's work, which does nothing until it is awaited, and then gives the result's text.
type Work = BoxFuture<'static, Result<String>>;

/// One call, with the boards as they stood when it was judged.
struct KanbanCall<'a> {
    boards: Boards,
    project: &'a LoadedProject,
    overview: Overview,
    args: Args,
}

impl Tool for Kanban {
    type Args = Args;
    type Prepared = Work;

    const SPEC: Spec<'static> = Spec::new(
        "kanban",
        "The project's board of cards. A card is a task that its own agent \
         works in its own git worktree, once it is run. It then waits in Review with its \
         evidence, and is Done when it is merged. Lists that you give replace the card's. The \
         user is asked before a card runs, merges or is deleted, and before its gate, budget \
         or scope is loosened.",
    )
    .risk(ToolRisk::Internal);

    fn spec(&self) -> Spec<'_> {
        Spec { deferred: self.deferred, ..Self::SPEC }
    }

    async fn prepare(&self, args: Args, _: &PrepareContext) -> porthole_tool::Result<Plan<Work>> {
        let overview =
            self.boards.stored_overview(&self.project.root).await.map_err(ToolError::failed)?;
        let first = overview.boards.first().cloned();
        let call =
            KanbanCall { boards: self.boards.clone(), project: &self.project, overview, args };
        let mut plan = call.plan().await.map_err(|failure| ToolError::invalid(failure.message))?;
        let (boards, work) = (self.boards.clone(), plan.prepared);
        plan.prepared = Box::pin(async move {
            if let Some(first) = first {
                boards.boards_or(&first).await?;
            }
            work.await
        });
        let subject = plan.label.subject.clone();
        Ok(plan.needs(Self::SPEC.access(subject)))
    }

    async fn run(&self, work: Work, _: &RunContext) -> porthole_tool::Result<Output> {
        // In a task of its own, so that stopping the turn leaves no merge half done.
        let done = tokio::spawn(work).await.map_err(ToolError::failed)?;
        done.map(Output::text).map_err(ToolError::failed)
    }
}

impl KanbanCall<'_> {
    async fn plan(self) -> Result<Plan<Work>> {
        use LayoutPart::{Board, Column, Lane};
        let name = self.args.name.clone().or(self.args.edit.title.clone()).unwrap_or_default();
        let add = LayoutEdit::Add { name: name.clone(), role: self.args.role.clone() };
        let rename = LayoutEdit::Rename { name };
        match self.args.action {
            Action::List => Ok(self.list()),
            Action::Show => self.show(),
            Action::Add => self.add(),
            Action::Update => self.update(),
            Action::Move => self.move_card(),
            Action::Comment => self.comment(),
            Action::Delete => self.delete(),
            Action::Run => self.run(),
            Action::Stop => self.stop(),
            Action::SendBack => self.send_back(),
            Action::Diff => self.diff(),
            Action::Preview => self.preview(),
            Action::Merge => self.merge(),
            Action::Resolve => self.resolve(),
            Action::PullRequest => self.pull_request(),
            Action::Discard => self.discard(),
            Action::StartAttempts => self.start_attempts(),
            Action::KeepAttempt => self.keep_attempt(),
            Action::Rehearse => self.rehearse().await,
            Action::AddBoard => self.edit_layout(Board, add),
            Action::RenameBoard => self.edit_layout(Board, rename),
            Action::DeleteBoard => self.edit_layout(Board, LayoutEdit::Delete).map(is_decision),
            Action::AddColumn => self.edit_layout(Column, add),
            Action::RenameColumn => self.edit_layout(Column, rename),
            Action::MoveColumn => self.edit_layout(Column, LayoutEdit::Move),
            Action::DeleteColumn => self.edit_layout(Column, LayoutEdit::Delete),
            Action::AddLane => self.edit_layout(Lane, add),
            Action::RenameLane => self.edit_layout(Lane, rename),
            Action::MoveLane => self.edit_layout(Lane, LayoutEdit::Move),
            Action::DeleteLane => self.edit_layout(Lane, LayoutEdit::Delete),
        }
    }

    fn edit_layout(self, part: LayoutPart, edit: LayoutEdit) -> Result<Plan<Work>> {
        let Self { boards, overview, args, .. } = self;
        let board = &overview.board(&args.place, None)?.name;
        let label = match (part, &edit) {
            (LayoutPart::Board, LayoutEdit::Add { name, .. }) => {
                Label::new("Adding the board", "Added the board", name)
            }
            (LayoutPart::Board, LayoutEdit::Delete) => {
                Label::new("Deleting the board", "Deleted the board", board)
            }
            _ => Label::new("Arranging the board", "Arranged the board", board),
        };
        let request = overview.editing(part, edit, &args.place)?;
        Ok(plan(label, async move {
            request.apply(&boards).await?;
            let all = boards.boards_of(&overview.project).await?;
            Ok(all.iter().map(describe_board).collect::<Vec<_>>().join("\n"))
        }))
    }

    fn card(&self) -> Result<porthole_protocol::Card> {
        let missing = || bad_request("Give the card's number as `id`");
        self.overview.card(non_blank(&self.args.id).ok_or_else(missing)?).cloned()
    }
}

fn plan(
    label: Label,
    work: impl Future<Output = std::result::Result<String, Failure>> + Send + 'static,
) -> Plan<Work> {
    Plan::new(Box::pin(work), label)
}

fn card_label(doing: &str, done: &str, card: &porthole_protocol::Card) -> Label {
    Label::new(doing, done, format!("#{} {}", card.reference(), card.title))
}

/// The plan sets a card's agent to work.
fn runs_a_card(plan: Plan<Work>) -> Plan<Work> {
    let subject = plan.label.subject.clone();
    plan.needs(Access::Named { key: CARD_RUN.to_owned(), subject })
}

/// Only the person may agree to the plan.
fn is_decision(plan: Plan<Work>) -> Plan<Work> {
    let subject = format!("{} {}", plan.label.doing, plan.label.subject);
    plan.needs(decision(subject))
}

fn decision(subject: String) -> Access {
    Access::Named { key: CARD_DECISION.to_owned(), subject }
}
