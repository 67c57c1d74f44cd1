//! `webfetch`: the readable text of a public page.

use std::net::IpAddr;

use porthole_protocol::{Access, Label};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::error::WebError;
use crate::http::{self, Body, MAX_REDIRECTS, TIMEOUT};
use crate::readable::{self, Format};
use crate::{address, untrusted};

const MAX_BYTES: usize = 750_000;

pub struct WebFetch;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    url: String,
    #[serde(default)]
    format: Format,
}

impl Tool for WebFetch {
    type Args = Args;
    type Prepared = (Url, Format);

    const SPEC: Spec<'static> = Spec::new(
        "webfetch",
        "Get the text of a public web page. Use the browser for local pages, \
         and for those that need scripts.",
    )
    .always_loaded()
    .modes(Spec::ALL_MODES)
    .category(Category::Network);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<(Url, Format)>> {
        let url = web_url(args.url.trim())?;
        let (label, access) = (Label::new("Fetching", "Fetched", url.as_str()), access_to(&url));
        Ok(Plan::new((url, args.format), label).needs(access).overlapping())
    }

    async fn run(&self, (url, format): (Url, Format), cx: &RunContext) -> Result<Output> {
        let gate = cx.ports().permissions.as_ref();
        let fetching = fetch(url, address::is_public, |access| gate.require(access));
        let fetched = cx.cancelled().run_until_cancelled(fetching).await;
        let (url, body) = fetched.ok_or(ToolError::Cancelled)??;
        let text = tokio::task::spawn_blocking(move || describe(&url, body, format));
        Ok(Output::text(text.await.map_err(ToolError::failed)?))
    }
}

/// Each redirect is checked as the first address was, and `consent` is asked of each new origin.
pub(crate) async fn fetch<Consenting: Future<Output = Result<()>>>(
    mut url: Url,
    is_allowed: fn(IpAddr) -> bool,
    consent: impl Fn(Access) -> Consenting,
) -> Result<(Url, Body)> {
    let too_slow = |_| WebError::TooSlow(TIMEOUT.as_secs());
    let mut deadline = Instant::now() + TIMEOUT;
    for _ in 0..=MAX_REDIRECTS {
        let response =
            timeout_at(deadline, http::get_checked(&url, is_allowed)).await.map_err(too_slow)??;
        let Some(next) = http::redirect_of(&url, &response) else {
            let body = timeout_at(deadline, http::read(&url, response, MAX_BYTES)).await;
            return Ok((url, body.map_err(too_slow)??));
        };
        let next = web_url(next.as_str())?;
        if next.origin() != url.origin() {
            // The user's time does not count.
            let asked = Instant::now();
            consent(access_to(&next)).await?;
            deadline += asked.elapsed();
        }
        url = next;
    }
    Err(WebError::Redirects(MAX_REDIRECTS).into())
}

pub(crate) fn describe(url: &Url, body: Body, format: Format) -> String {
    let is_html = body.media_type.contains("html");
    let text = if is_html { readable::convert(&body.text, url, format) } else { body.text };
    let mut told = untrusted(url.as_str(), &text);
    if body.is_cut {
        told += "\nThis is only from its first 750 KB.";
    }
    told
}

fn web_url(text: &str) -> std::result::Result<Url, WebError> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
    let is_web = |url: &Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty();
    Url::parse(&whole).ok().filter(is_web).ok_or_else(|| WebError::BadUrl(text.to_owned()))
}

fn access_to(url: &Url) -> Access {
    WebFetch::SPEC.access(url.origin().ascii_serialization())
}
