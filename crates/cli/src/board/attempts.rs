//! Several attempts at one card.

use std::io::{self, IsTerminal};

use porthole_engine::board::attempt_choice;
use porthole_protocol::request::{KeepAttempt, StartAttempts};

use super::Boards;
use super::arguments::{Attempts, Listed};
use crate::error::{CliError, Result};
use crate::output::{note, say, say_json};

impl Boards<'_> {
    pub(super) async fn attempts(&self, command: Attempts) -> Result<()> {
        match command {
            Attempts::Start { id, workers } => {
                let mut attempts = Vec::new();
                for worker in &workers {
                    attempts.push(attempt_choice(worker)?);
                }
                self.see_through([StartAttempts { card: self.id(&id)?, attempts }]).await
            }
            Attempts::List(listed) => self.list_attempts(&listed),
            Attempts::Keep { attempt, yes } => self.keep(&attempt, yes).await,
        }
    }

    fn list_attempts(&self, listed: &Listed) -> Result<()> {
        let card = self.card(&self.card(&listed.id)?.number.to_string())?;
        if listed.format.json {
            let attempts = self.overview.attempts_of(card).into_iter().map(|it| self.as_json(it));
            return say_json(&attempts.collect::<Result<Vec<_>>>()?);
        }
        match self.overview.describe_attempts(card) {
            none if none.is_empty() => say(format!("#{} has no attempts.", card.number)),
            attempts => say(attempts),
        }
    }

    async fn keep(&self, written: &str, is_confirmed: bool) -> Result<()> {
        let attempt = self.card(written)?;
        if attempt.attempt.is_some() {
            note(self.overview.describe_keeping(attempt)?);
            if !is_confirmed {
                confirm()?;
            }
        }
        let card = self.engine.call(KeepAttempt { attempt: attempt.id.clone() }).await?;
        say(format!("#{} {}: {}", card.number, card.title, card.run.status))
    }
}

fn confirm() -> Result<()> {
    if !io::stdin().is_terminal() {
        return Err(CliError::Usage("Nothing was removed. Add --yes to go on".to_owned()));
    }
    note("Go on? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(CliError::Failed("Nothing was removed".to_owned())),
    }
}
