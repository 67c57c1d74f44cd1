//! `porthole auth login chatgpt`.

use std::convert::Infallible;

use porthole_engine::Engine;
use porthole_protocol::request::{FinishSignIn, PasteSignIn, StartSignIn};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::arguments::is_at_terminal;
use crate::error::{CliError, Result};
use crate::output::{note, say};
use crate::signals;

pub async fn run(engine: &Engine, other_account: bool) -> Result<()> {
    let stop = signals::on_stop()?;
    let url = engine.call(StartSignIn { other_account: Some(other_account) }).await?;
    note(format!("Continue with ChatGPT in your browser:\n\n{url}\n"));
    note("If the browser is on another machine, paste here the address that it ends at.");
    if is_at_terminal()
        && let Err(error) = open::that_detached(&url)
    {
        tracing::debug!(%error, "no browser was opened");
    }
    let provider = tokio::select! {
        () = stop.cancelled() => None,
        provider = engine.call(FinishSignIn {}) => provider?,
        never = take_pasted(engine) => match never {},
    };
    let provider = provider.ok_or(CliError::Interrupted)?;
    say(format!(
        "You are using your ChatGPT plan, for the models chatgpt/NAME ({}). Manage its usage at \
         https://chatgpt.com/settings/usage.",
        provider.models.len()
    ))
}

async fn take_pasted(engine: &Engine) -> Infallible {
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(url)) = lines.next_line().await {
        if !url.trim().is_empty()
            && let Err(failure) = engine.call(PasteSignIn { url }).await
        {
            note(failure.message);
        }
    }
    std::future::pending().await
}
