//! Short-lived tokens, which some providers take in place of an API key.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;

use crate::Problem;

#[async_trait]
pub trait TokenSource: Send + Sync {
    /// A token that is valid now. `refused` is one that the server has just turned down.
    async fn token(&self, refused: Option<&str>) -> Result<String, Problem>;

    /// The sentence that tells the user how to sign in again.
    fn remedy(&self) -> &'static str;
}

/// A source, with the tokens that it gave: a server may quote them in an error.
#[derive(Clone)]
pub struct Tokens {
    source: Arc<dyn TokenSource>,
    issued: Arc<Mutex<Vec<String>>>,
}

impl Tokens {
    pub fn new(source: impl TokenSource + 'static) -> Self {
        Self { source: Arc::new(source), issued: Arc::default() }
    }

    pub async fn get(&self, refused: Option<&str>) -> Result<String, Problem> {
        let token = self.source.token(refused).await?;
        let mut issued = self.issued.lock();
        if !issued.contains(&token) {
            issued.push(token.clone());
        }
        Ok(token)
    }

    pub(crate) fn issued(&self) -> Vec<String> {
        self.issued.lock().clone()
    }

    pub(crate) fn remedy(&self) -> &'static str {
        self.source.remedy()
    }
}
