//! Pages on loopback. A page tells its server what happened to it with `hit(word)`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::any;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::net::TcpListener;

use super::rig::eventually;

const HEAD: &str = "<!doctype html><meta charset=utf-8><link rel=icon href=data:,><title>Test</title>\
    <script>function hit(word) { const request = new XMLHttpRequest;\
    request.open('GET', '/hit?' + encodeURIComponent(word), false); request.send() }</script>";

/// The user name and the password that `/locked` takes.
pub const LOGIN: (&str, &str) = ("ann", "tea/pot-42");

#[derive(Clone)]
pub struct Site {
    pub origin: String,
    pages: Arc<Mutex<HashMap<String, String>>>,
    hits: Arc<Mutex<Vec<String>>>,
    paths: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub async fn start() -> Self {
        Self::named("127.0.0.1").await
    }

    /// To Chromium this is another site, with a process of its own.
    pub async fn elsewhere() -> Self {
        Self::named("localhost").await
    }

    async fn named(host: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{host}:{}", listener.local_addr().unwrap().port());
        let site =
            Self { origin, pages: Arc::default(), hits: Arc::default(), paths: Arc::default() };
        let app = Router::new()
            .route("/live", any(answer_messages))
            .fallback(serve)
            .with_state(site.clone());
        tokio::spawn(async move { axum::serve(listener, app).await });
        site
    }

    /// Serves a page, and gives its URL.
    pub fn page(&self, path: &str, body: &str) -> String {
        self.pages.lock().insert(path.to_owned(), format!("{HEAD}{body}"));
        self.url(path)
    }

    /// Serves a script, for a path that ends in `.js`.
    pub fn script(&self, path: &str, code: &str) {
        self.pages.lock().insert(path.to_owned(), code.to_owned());
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Waits for these hits, and no others, since it was last asked.
    pub async fn expect_hits(&self, words: &[&str]) {
        eventually(|| self.hits.lock().len() >= words.len()).await;
        assert_eq!(std::mem::take(&mut *self.hits.lock()), words);
    }

    pub fn paths(&self) -> Vec<String> {
        self.paths.lock().clone()
    }
}

async fn answer_messages(upgrade: WebSocketUpgrade) -> Response {
    upgrade.on_upgrade(async |mut socket| {
        while let Some(Ok(Message::Text(text))) = socket.recv().await {
            let _ = socket.send(Message::text(format!("heard {}", text.as_str()))).await;
        }
    })
}

async fn serve(State(site): State<Site>, request: Request) -> Response {
    let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default());
    site.paths.lock().push(path.to_owned());
    let [authorization, agent] = ["authorization", "user-agent"].map(|name| {
        let value = request.headers().get(name).and_then(|value| value.to_str().ok());
        value.unwrap_or_default().to_owned()
    });
    let login = BASE64_STANDARD.encode(format!("{}:{}", LOGIN.0, LOGIN.1));
    if path == "/compiling.js" {
        tokio::time::sleep(Duration::from_secs(4)).await;
    }
    match path {
        "/locked" if !authorization.ends_with(&login) => {
            (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")], "No").into_response()
        }
        "/agent" => agent.into_response(),
        "/hit" => {
            let word = url::form_urlencoded::parse(query.as_bytes()).next().unwrap_or_default().0;
            site.hits.lock().push(word.into_owned());
            ().into_response()
        }
        "/redirect" => Redirect::temporary(query).into_response(),
        "/echo" => {
            let headers = [("set-cookie", "id=cookie-secret"), ("content-type", "text/plain")];
            (headers, request.into_body()).into_response()
        }
        "/late" => {
            tokio::time::sleep(Duration::from_millis(300)).await;
            "late answer".into_response()
        }
        // It takes longer than a step waits for its target.
        "/slow" => {
            tokio::time::sleep(Duration::from_secs(9)).await;
            ().into_response()
        }
        "/report.csv" => ([("content-disposition", "attachment")], "a,b").into_response(),
        "/silent" => pending().await,
        "/endless" => {
            let start = format!("{HEAD}<h1>So far</h1>{}", " ".repeat(4096));
            let body = stream::iter([Ok::<_, Infallible>(start)]).chain(stream::pending());
            Html(Body::from_stream(body)).into_response()
        }
        _ => match site.pages.lock().get(path) {
            Some(code) if path.ends_with(".js") => {
                let headers =
                    [("content-type", "text/javascript"), ("cache-control", "max-age=999")];
                (headers, code.clone()).into_response()
            }
            Some(page) => Html(page.clone()).into_response(),
            None => (StatusCode::NOT_FOUND, "No such page").into_response(),
        },
    }
}
