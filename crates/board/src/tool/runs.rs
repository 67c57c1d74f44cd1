//! The actions that run, review and land cards.

use porthole_protocol::request::{
    DiscardCardWork, GetCardDiff, MergeCard, OpenPullRequest, PreviewCard, ResolveCardConflict,
    RunCard, SendCardBack, StopCard,
};
use porthole_protocol::{Card, CardId, ColumnRole, Handle, Label, View};
use porthole_text::non_blank;
use porthole_tool::Plan;
use porthole_worktrees::{InstallConsent, needs_set_up};

use super::{KanbanCall, Work, card_label, decision, is_decision, plan, runs_a_card};
use crate::wording::{describe_diff, describe_merge, describe_rehearsal};
use crate::{Boards, Result};

impl KanbanCall<'_> {
    pub(super) fn run(self) -> Result<Plan<Work>> {
        self.request(["Starting card", "Started card"], |card| RunCard { card }, status)
            .map(runs_a_card)
    }

    pub fn stop(self) -> Result<Plan<Work>> {
        self.request(["Stopping card", "Stopped card"], |card| StopCard { card }, status)
    }

    pub(super) fn send_back(self) -> Result<Plan<Work>> {
        let text = self.args.text.clone().unwrap_or_default();
        let preview = View::Code { language: "markdown".into(), code: text.clone() };
        let request = |card| SendCardBack { card, text, lines: Vec::new() };
        let plan = self.request(["Sending back card", "Sent back card"], request, status)?;
        Ok(runs_a_card(plan.preview(preview)))
    }

    pub fn resolve(self) -> Result<Plan<Work>> {
        let verbs = ["Handing over the conflict of", "Handed over the conflict of"];
        self.request(verbs, |card| ResolveCardConflict { card }, status).map(runs_a_card)
    }

    /// A preview accepts the project's dev command, which only the person may do.
    pub fn preview(self) -> Result<Plan<Work>> {
        let verbs = ["Starting the app of", "Started the app of"];
        self.request(verbs, |card| PreviewCard { card }, |_, url| Ok(url)).map(is_decision)
    }

    pub fn diff(self) -> Result<Plan<Work>> {
        let verbs = ["Reading the diff of", "Read the diff of"];
        self.request(verbs, |card| GetCardDiff { card }, |_, files| Ok(describe_diff(&files)))
    }

    /// A failing gate is overridden only by the person's own hand.
    pub(super) fn merge(self) -> Result<Plan<Work>> {
        let request = |card| MergeCard { card, override_gate: false };
        let describe = |card: &Card, result| describe_merge(card, &result);
        self.request(["Merging card", "Merged card"], request, describe).map(is_decision)
    }

    pub(super) fn pull_request(self) -> Result<Plan<Work>> {
        let verbs = ["Opening a pull request for", "Opened a pull request for"];
        self.request(verbs, |card| OpenPullRequest { card }, |_, url| Ok(url)).map(is_decision)
    }

    pub(super) fn discard(self) -> Result<Plan<Work>> {
        let verbs = ["Discarding the work of", "Discarded the work of"];
        self.request(verbs, |card| DiscardCardWork { card }, status).map(is_decision)
    }

    /// A set-up runs the cards' unreviewed lists of packages with the network, so it is asked about.
    pub(super) async fn rehearse(self) -> Result<Plan<Work>> {
        let Self { boards, project, overview, args } = self;
        let board = non_blank(&args.place.board).map(|_| overview.board(&args.place, None));
        let board = board.transpose()?.map(|board| board.id.clone());
        let installs = overview.cards.iter().any(|card| card.role == ColumnRole::Review)
            && needs_set_up(project).await;
        let consent = if installs { InstallConsent::Given } else { InstallConsent::ByTheRules };
        let plan = plan(Label::new("Rehearsing", "Rehearsed", "the cards in review"), async move {
            let rehearsal =
                boards.runs.rehearse(&overview.project, board.as_ref(), consent).await?;
            Ok(describe_rehearsal(&rehearsal))
        });
        let install =
            decision("Install the packages of the cards in review, to rehearse them".into());
        Ok(if installs { plan.needs(install) } else { plan })
    }

    fn request<M: Handle<Boards> + Send + 'static>(
        self,
        [doing, done]: [&str; 2],
        request: impl FnOnce(CardId) -> M,
        describe: fn(&Card, M::Reply) -> Result<String>,
    ) -> Result<Plan<Work>> {
        let (card, boards) = (self.card()?, self.boards);
        let request = request(card.id.clone());
        Ok(plan(card_label(doing, done, &card), async move {
            let reply = request.handle(&boards).await?;
            describe(&card, reply)
        }))
    }
}

fn status(_: &Card, now: Card) -> Result<String> {
    Ok(format!("Card #{} is now {}.", now.reference(), now.run.status))
}
