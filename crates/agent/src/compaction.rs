//! Keeps the context inside the model's window: old outputs go first, and when that is not enough
//! a summary takes the place of the older steps. Each makes much room at once, since it costs the
//! provider's cache.

use porthole_llm::Model;
use porthole_protocol::{ErrorCode, Event, Failure, Live, ModelRef, ToolOffer};
use porthole_session::{BYTES_PER_TOKEN, Context, is_reply, tokens_of};

use crate::agent_loop::Turn;
use crate::summary::summarise;
use crate::token_budget::{MIN_BUDGET, TokenBudget};

/// A compaction that frees less is not worth its request.
const LEAST_GAIN: usize = 1000;
const SUMMARY_TOKENS: std::ops::RangeInclusive<usize> = 200..=4000;

#[derive(Clone, Debug)]
pub struct Compaction {
    pub prune: bool,
    pub summarise: bool,
    /// The share of the window at which the context is pruned or compacted.
    pub threshold: f64,
    /// Writes the summaries, in place of the turn's own model.
    pub model: Option<ModelRef>,
}

/// One attempt to make room for one request.
pub(crate) struct Compactor<'a> {
    turn: &'a Turn,
    model: &'a dyn Model,
    budget: TokenBudget,
}

impl<'a> Compactor<'a> {
    /// `refused` is the smallest request that the server has refused as too large in this turn.
    pub fn new(
        turn: &'a Turn,
        model: &'a dyn Model,
        tools: &[ToolOffer],
        refused: Option<usize>,
    ) -> Self {
        let budget = TokenBudget::new(turn, model.info(), tools, refused);
        Self { turn, model, budget }
    }

    /// Our estimate of the request as it stands.
    pub fn request_tokens(&self) -> usize {
        self.budget.preamble + self.tokens()
    }

    pub async fn compact_if_needed(&self) -> Result<(), Failure> {
        if self.tokens() <= self.budget.soft_limit {
            return Ok(());
        }
        self.check_prompt()?;
        self.shrink(false).await?;
        // Some servers would cut the request without a word.
        if self.tokens() > self.budget.window && !self.turn.cancel.is_cancelled() {
            return Err(self.too_large("The conversation", self.tokens()));
        }
        Ok(())
    }

    /// Gives false when nothing is left to drop.
    pub async fn compact_after_overflow(&self) -> Result<bool, Failure> {
        self.shrink(true).await
    }

    /// Providers limit a request's images, whatever room the window has.
    pub async fn prune_images(&self, kept: u32) -> Result<(), Failure> {
        let mut trial = self.context();
        let before = self.budget.as_counted(trial.tokens());
        trial.prune_images(kept);
        let after = self.budget.as_counted(trial.tokens());
        let pruned = Event::Pruned { kept: 0, kept_images: Some(kept), before, after };
        self.turn.session.record(pruned).await.map(drop)
    }

    async fn shrink(&self, refused: bool) -> Result<bool, Failure> {
        let recent = self.context().replies_within(self.budget.soft_limit / 4);
        // The model has yet to read the results of its last reply.
        let kept = recent.max(1);
        let is_too_large = || self.tokens() > self.budget.hard_limit;
        let shrank =
            self.prune(kept).await? || self.compact(kept, refused || is_too_large()).await?;
        if is_too_large() || (refused && !shrank) {
            return Ok(self.compact(0, true).await? || shrank);
        }
        Ok(shrank)
    }

    /// Prunes only where that alone makes enough room, so that a summary is written from whole outputs.
    async fn prune(&self, kept: u32) -> Result<bool, Failure> {
        let settings = &self.turn.setup.compaction;
        let mut trial = self.context();
        let before = trial.tokens();
        trial.prune(kept);
        let after = trial.tokens();
        let is_enough = after <= self.budget.soft_limit * 2 / 3 || !settings.summarise;
        if !settings.prune || after >= before || !is_enough {
            return Ok(false);
        }
        let (before, after) = (self.budget.as_counted(before), self.budget.as_counted(after));
        self.turn.session.record(Event::Pruned { kept, kept_images: None, before, after }).await?;
        Ok(true)
    }

    /// What it frees is known before the model is asked, and the summary may take back only half
    /// of that. So a compaction that would not shrink the context never starts.
    async fn compact(&self, kept: u32, is_urgent: bool) -> Result<bool, Failure> {
        let Self { turn, budget, .. } = self;
        let context = self.context();
        let todos = turn.session.conversation().todos.clone();
        let pinned_bytes = budget.soft_limit.max(MIN_BUDGET) * 3 / 4 * BYTES_PER_TOKEN;
        let pinned_bytes = u32::try_from(pinned_bytes).unwrap_or(u32::MAX);
        let tokens_with = |summary: &str| {
            let mut trial = context.clone();
            trial.compact(kept, pinned_bytes, summary, &todos);
            trial.tokens()
        };
        let older = context.older_than(kept);
        let gain = context.tokens().saturating_sub(tokens_with(""));
        let is_worthwhile = gain >= LEAST_GAIN.max(budget.soft_limit / 4)
            || (is_urgent && older.iter().any(is_reply));
        if !turn.setup.compaction.summarise || !is_worthwhile || turn.cancel.is_cancelled() {
            return Ok(false);
        }

        turn.session.live(Live::Summarising);
        let longest = (gain / 2).min(budget.soft_limit / 8);
        let longest = longest.clamp(*SUMMARY_TOKENS.start(), *SUMMARY_TOKENS.end());
        let writing = summarise(turn, self.model, older, budget, longest);
        let Some(summary) = turn.cancel.run_until_cancelled(writing).await.transpose()? else {
            return Ok(false);
        };
        let compacted = Event::Compacted {
            kept,
            pinned_bytes,
            before: budget.as_counted(context.tokens()),
            after: budget.as_counted(tokens_with(&summary.text)),
            summary: summary.text,
            usage: summary.usage,
            cost: summary.cost,
        };
        turn.session.record(compacted).await?;
        Ok(true)
    }

    /// Comes first, so that nothing is dropped for a prompt that cannot fit anyway.
    fn check_prompt(&self) -> Result<(), Failure> {
        match tokens_of(self.context().unanswered()) {
            tokens if tokens > self.budget.window => Err(self.too_large("The prompt", tokens)),
            _ => Ok(()),
        }
    }

    fn too_large(&self, subject: &str, tokens: usize) -> Failure {
        let info = self.model.info();
        let remedy = match self.turn.setup.compaction.summarise {
            _ if self.budget.window < MIN_BUDGET => "Start its server with a larger window",
            true => "Send less, or save long text to a file and name the file",
            false => "Turn compaction.auto on, or start a new session",
        };
        let message = format!(
            "{subject} is too large for the context window of {}: about {} tokens with the tools \
             and instructions, where {} fit. {remedy}, or choose a model with a larger window. If this one has more, set its \
             limit.context",
            info.id,
            self.budget.as_counted(tokens),
            info.context
        );
        Failure::new(ErrorCode::ContextOverflow, message)
    }

    fn context(&self) -> Context {
        self.turn.session.conversation().context.clone()
    }

    fn tokens(&self) -> usize {
        self.turn.session.conversation().context.tokens()
    }
}
