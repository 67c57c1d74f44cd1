//! Continue with ChatGPT, as OpenAI documents it for open-source apps: developers.openai.com/siwc.

mod account;
mod callback;
mod error;
mod id_token;
mod issuer;
mod sign_in;

use std::sync::Arc;

pub(crate) use account::Account;
use parking_lot::Mutex;
use porthole_llm::KNOWN_PROVIDERS;
use porthole_protocol::request::{CancelSignIn, PasteSignIn, StartSignIn};
use porthole_protocol::{Handle, bad_request};
use sign_in::Attempt;

use crate::{Models, Result, origin};

pub const CHATGPT: &str = "chatgpt";
const ISSUER: &str = "https://auth.openai.com";

pub(crate) struct ChatGpt {
    pub account: Account,
    attempt: Mutex<Option<Arc<Attempt>>>,
}

impl ChatGpt {
    pub fn new(account: Account) -> Self {
        Self { account, attempt: Mutex::default() }
    }

    pub async fn shut_down(&self) {
        self.replace_attempt(None);
        self.account.finish_writing().await;
    }

    fn replace_attempt(&self, attempt: Option<Arc<Attempt>>) {
        if let Some(earlier) = std::mem::replace(&mut *self.attempt.lock(), attempt) {
            earlier.cancel();
        }
    }
}

impl Models {
    /// Waits for the attempt that is under way. Gives false if it was cancelled.
    pub async fn finish_sign_in(&self) -> Result<bool> {
        let attempt = self.chatgpt.attempt.lock().clone();
        match attempt {
            Some(attempt) => attempt.outcome().await,
            None => Ok(false),
        }
    }

    pub async fn sign_out(&self) -> Result<()> {
        self.chatgpt.replace_attempt(None);
        Ok(self.chatgpt.account.sign_out().await?)
    }
}

impl Handle<Models> for StartSignIn {
    async fn handle(self, models: &Models) -> Result<String> {
        // No project has a say in where the user signs in, or where the tokens go.
        let mut config = models.user_config().await?;
        let options = config.provider.shift_remove(CHATGPT).unwrap_or_default().options;
        let known = KNOWN_PROVIDERS.iter().find(|known| known.id == CHATGPT);
        let base_url = options.base_url.as_deref().or(known.map(|known| known.base_url));
        let (attempt, url) = Attempt::start(
            models.chatgpt.account.clone(),
            options.issuer.as_deref().unwrap_or(ISSUER),
            origin(base_url.unwrap_or_default()),
            self.other_account.unwrap_or_default(),
        )
        .await?;
        models.chatgpt.replace_attempt(Some(attempt));
        Ok(url)
    }
}

impl Handle<Models> for PasteSignIn {
    async fn handle(self, models: &Models) -> Result<()> {
        let attempt = models.chatgpt.attempt.lock().clone();
        let url = url::Url::parse(self.url.trim()).ok();
        match attempt.zip(url) {
            Some((attempt, url)) if attempt.accept(url.query().unwrap_or_default()) => Ok(()),
            _ => Err(bad_request(
                "That is not where this sign-in ended. Paste the whole address, which begins with \
                 http://127.0.0.1",
            )),
        }
    }
}

impl Handle<Models> for CancelSignIn {
    async fn handle(self, models: &Models) -> Result<()> {
        models.chatgpt.replace_attempt(None);
        Ok(())
    }
}
