//! The page on loopback that the browser comes back to.

use std::sync::Arc;

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, REFERRER_POLICY};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::net::TcpListener;

use super::sign_in::Attempt;

pub(super) const PATH: &str = "/auth/callback";

/// Serves until the attempt has ended, and its page is sent.
pub(super) async fn serve(listener: TcpListener, attempt: Arc<Attempt>) {
    let routes = Router::new().route(PATH, get(come_back)).with_state(Arc::clone(&attempt));
    let ended = async move { drop(attempt.outcome().await) };
    if let Err(error) = axum::serve(listener, routes).with_graceful_shutdown(ended).await {
        tracing::warn!(%error, "the sign-in's page stopped");
    }
}

async fn come_back(
    State(attempt): State<Arc<Attempt>>,
    RawQuery(query): RawQuery,
) -> impl IntoResponse {
    let headers = [(CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer")];
    // Any page can send a request here, and one without the state must not end the attempt.
    if !attempt.accept(&query.unwrap_or_default()) {
        let text = "This belongs to another sign-in. Start again in Porthole.".to_owned();
        return (StatusCode::BAD_REQUEST, headers, text);
    }
    let text = match attempt.outcome().await {
        Ok(true) => "You are signed in. Close this tab, and go back to Porthole.".to_owned(),
        Ok(false) => "The sign-in was cancelled in Porthole.".to_owned(),
        Err(failure) => format!("{}.", failure.message),
    };
    (StatusCode::OK, headers, text)
}
