//! What a card's session has come to: a fold over its log, so a kill makes it miss nothing.

use porthole_card::lifecycle::Activity;
use porthole_protocol::{
    CardRun, Effect, Event, GateRun, Outcome, ProofReport, Record, Spending, Todo, TodoStatus,
    Usage,
};

const DOING_BYTES: usize = 200;
const THINKING: &str = "Thinking";

#[derive(Default)]
pub(crate) struct RunProgress {
    steps: u32,
    cost: Option<f64>,
    usage: Usage,
    todos: Option<(u32, u32)>,
    pub activity: Activity,
    doing: String,
    /// These four fields are of the newest turn.
    pub gate: Option<GateRun>,
    pub proofs: Vec<ProofReport>,
    pub final_message: String,
    pub outcome: Option<Outcome>,
}

impl RunProgress {
    pub fn before_turn(earlier: Spending, records: &[Record]) -> Self {
        let Spending { steps, usage, cost } = earlier;
        let mut progress = Self { steps, usage, cost, ..Self::default() };
        records.iter().for_each(|record| progress.add(&record.event));
        Self { outcome: None, ..progress }
    }

    pub fn add(&mut self, event: &Event) {
        if let Some((usage, cost)) = event.spending() {
            self.spend(usage, cost);
        }
        match event {
            Event::TurnStarted { .. } => {
                (self.gate, self.outcome, self.final_message) = (None, None, String::new());
                self.proofs.clear();
                self.set(Activity::Working, THINKING);
            }
            Event::Replied { reply, .. } => {
                self.steps += 1;
                self.final_message = reply.text();
            }
            Event::SubagentEnded { steps, .. } => self.steps += steps.unwrap_or_default(),
            Event::Asked { ask, .. } => self.set(Activity::Waiting, &ask.summary()),
            Event::Answered { .. } => self.set(Activity::Working, THINKING),
            Event::CallStarted { label, .. } => {
                self.set(Activity::Working, &format!("{} {}", label.doing, label.subject));
            }
            Event::CallFinished { result, .. } => {
                self.set(Activity::Working, THINKING);
                for effect in &result.effects {
                    if let Effect::Todos { todos } = effect {
                        self.todos = progress(todos);
                    }
                }
            }
            Event::GateStarted { command, .. } => {
                self.set(Activity::Checking, &format!("Running {command}"));
            }
            Event::GateFinished { run, .. } if !run.is_hook => {
                self.gate = Some(run.as_ref().clone());
                if !run.passed {
                    self.set(Activity::Working, "Fixing failed checks");
                }
            }
            Event::ProofsStarted { .. } => self.set(Activity::Checking, "Replaying its proofs"),
            Event::ProofsFinished { reports } => {
                self.proofs.clone_from(reports);
                self.set(Activity::Working, THINKING);
            }
            Event::TurnEnded { outcome } => self.outcome = Some(outcome.clone()),
            _ => {}
        }
    }

    pub fn spent(&self) -> Spending {
        Spending { steps: self.steps, usage: self.usage, cost: self.cost }
    }

    pub fn show(&self, run: &mut CardRun) {
        run.doing = Some(self.doing.clone());
        run.steps = self.steps;
        run.usage = self.usage;
        run.cost = self.cost;
        run.todos = self.todos;
    }

    fn set(&mut self, activity: Activity, doing: &str) {
        self.activity = activity;
        self.doing = porthole_text::clip(doing.trim(), DOING_BYTES).replace('\n', " ");
    }

    fn spend(&mut self, usage: Usage, cost: Option<f64>) {
        self.usage += usage;
        self.cost = cost.map(|more| more + self.cost.unwrap_or_default()).or(self.cost);
    }
}

fn progress(todos: &[Todo]) -> Option<(u32, u32)> {
    let count = |status| todos.iter().filter(|todo| todo.status == status).count() as u32;
    let all = todos.len() as u32 - count(TodoStatus::Cancelled);
    (all > 0).then(|| (count(TodoStatus::Completed), all))
}
