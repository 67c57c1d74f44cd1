//! What a turn may spend, together with its subagents.

use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{ErrorCode, Failure};

/// Its clones spend from the same account.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    steps: Option<u32>,
    /// In US dollars.
    cost: Option<f64>,
    spent: Arc<Mutex<Spent>>,
    parent: Option<Box<Self>>,
}

#[derive(Debug, Default)]
struct Spent {
    steps: u32,
    cost: f64,
}

impl Budget {
    pub fn new(steps: Option<u32>, cost: Option<f64>) -> Self {
        Self { steps, cost, ..Self::default() }
    }

    /// A subagent's, whose spending counts against `parent` too.
    pub fn within(self, parent: &Self) -> Self {
        Self { parent: Some(Box::new(parent.clone())), ..self }
    }

    pub fn check(&self) -> Result<(), Failure> {
        self.check_against(&self.spent.lock())?;
        self.parent.as_deref().map_or(Ok(()), Self::check)
    }

    /// Counted before the model is asked, so that two subagents cannot both take the last step.
    pub fn take_step(&self) -> Result<(), Failure> {
        let mut spent = self.spent.lock();
        self.check_against(&spent)?;
        self.parent.as_deref().map_or(Ok(()), Self::take_step)?;
        spent.steps += 1;
        Ok(())
    }

    pub(crate) fn charge(&self, cost: f64) {
        self.spent.lock().cost += cost;
        if let Some(parent) = &self.parent {
            parent.charge(cost);
        }
    }

    fn check_against(&self, spent: &Spent) -> Result<(), Failure> {
        let limit = match (self.steps, self.cost) {
            (Some(most), _) if spent.steps >= most => format!("{most} steps"),
            (_, Some(most)) if spent.cost >= most => format!("${most:.2}"),
            _ => return Ok(()),
        };
        let message = format!("The turn reached its limit of {limit}. Send a prompt to go on");
        Err(Failure::new(ErrorCode::Limit, message))
    }
}
