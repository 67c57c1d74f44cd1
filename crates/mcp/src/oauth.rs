//! Signing in to a remote server. Its tokens are kept with the providers' API keys.

use std::fs::File;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::Router;
use axum::http::Uri;
use axum::routing::get;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, CredentialRefreshGuard, CredentialStore,
    OAuthState, StoredCredentials,
};
use tokio::net::TcpListener;
use url::Url;

use crate::{McpError, Server, ServerContext};

const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(600);

/// One server's tokens. They are bound to its URL, so no other server can get them by its name.
#[derive(Clone)]
struct Tokens {
    entry: String,
    context: ServerContext,
}

impl Tokens {
    fn of(url: &Url, context: &ServerContext) -> Self {
        Self { entry: format!("mcp {url}"), context: context.clone() }
    }

    async fn with_keys<T: Send + 'static, E: ToString>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, E> + Send + 'static,
    ) -> Result<T, AuthError> {
        let tokens = self.clone();
        let done = porthole_workspace::blocking(move || work(&tokens).map_err(|it| it.to_string()));
        done.await.map_err(AuthError::InternalError)
    }
}

#[async_trait]
impl CredentialStore for Tokens {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let parse = |(json, _): (String, _)| serde_json::from_str(&json);
        self.with_keys(move |it| it.context.keys.get(&it.entry).map(parse).transpose()).await
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let json = serde_json::json!(credentials).to_string();
        self.with_keys(move |it| it.context.keys.set(&it.entry, &json).map(drop)).await
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.with_keys(|it| it.context.keys.remove(&it.entry)).await
    }

    /// Two processes that refreshed one token at once would sign each other out.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let lock = |it: &Self| {
            let file = File::create(&it.context.refresh_lock)?;
            file.lock().map(|()| file)
        };
        Ok(Some(CredentialRefreshGuard::new(self.with_keys(lock).await?)))
    }
}

/// Returns `None` if the user has not signed in.
pub(crate) async fn signed_in(url: &Url, context: &ServerContext) -> Option<AuthorizationManager> {
    Tokens::of(url, context).load().await.ok()??;
    let mut manager = manager(url, context).await.ok()?;
    manager.initialize_from_store().await.ok()?.then_some(manager)
}

async fn manager(url: &Url, context: &ServerContext) -> Result<AuthorizationManager, McpError> {
    let http = porthole_llm::client_for(url).map_err(McpError::sign_in)?;
    let mut manager = AuthorizationManager::new(url.clone()).await.map_err(McpError::sign_in)?;
    manager.with_client(http).map_err(McpError::sign_in)?;
    manager.set_credential_store(Tokens::of(url, context));
    Ok(manager)
}

impl Server {
    /// Gives the URL for the user's browser, and connects when they come back from it.
    pub async fn sign_in(self: &Arc<Self>) -> Result<String, McpError> {
        let url = self.config.url.as_deref().and_then(|url| Url::parse(url).ok());
        let url = url.ok_or_else(|| McpError::sign_in("only a server with a url has one"))?;
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(McpError::sign_in)?;
        let origin = format!("http://{}", listener.local_addr().map_err(McpError::sign_in)?);

        let mut flow = OAuthState::Unauthorized(manager(&url, &self.context).await?);
        flow.start_authorization(self.request(&origin)).await.map_err(McpError::sign_in)?;
        let page = flow.get_authorization_url().await.map_err(McpError::sign_in)?;

        let (server, flow) = (Arc::downgrade(self), Arc::new(tokio::sync::Mutex::new(flow)));
        let come_back = move |back: Uri| async move {
            match flow.lock().await.handle_callback_url(&format!("{origin}{back}")).await {
                Ok(()) => {
                    server.upgrade().inspect(|server| server.restart());
                    "You are signed in. Go back to Porthole.".to_owned()
                }
                Err(error) => McpError::sign_in(error).to_string(),
            }
        };
        let serving = axum::serve(listener, Router::new().route("/callback", get(come_back)));
        tokio::spawn(tokio::time::timeout(SIGN_IN_TIMEOUT, serving.into_future()));
        Ok(page)
    }

    fn request(&self, origin: &str) -> AuthorizationRequest {
        let setting = |name: &str| self.config.oauth.as_ref()?[name].as_str();
        let mut request = AuthorizationRequest::new(format!("{origin}/callback"));
        request = request.with_client_name("Porthole");
        if let Some(id) = setting("clientId") {
            request = request.with_preregistered_client(id);
        }
        if let Some(secret) = setting("clientSecret") {
            request = request.with_client_secret(secret);
        }
        match setting("scope") {
            Some(scope) => request.with_scopes(scope.split_whitespace()),
            None => request,
        }
    }
}
