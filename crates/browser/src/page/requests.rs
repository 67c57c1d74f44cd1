//! One request in detail.

use porthole_cdp::domains::network::GetResponseBodyParams;
use porthole_protocol::RequestDetail;
use porthole_text::clip;
use serde::Deserialize;

use super::Page;
use crate::state::Request;
use crate::{BrowserError, Result};

pub(crate) const MAX_BODY: usize = 8000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseBody {
    body: String,
    base64_encoded: bool,
}

impl Page {
    pub async fn request_detail(&self, id: u64) -> Result<RequestDetail> {
        let request =
            self.read(|tab| tab.network.requests().find(|it| it.entry.id == id).cloned())?;
        let request = request.ok_or_else(|| {
            BrowserError::invalid(format!(
                "Request {id} is no longer kept. List the requests again."
            ))
        })?;
        let response_body = response_body(&request).await;
        let Request { entry, request_headers, request_body, response_headers, .. } = request;
        let secrets = self.secrets();
        // A secret that the cut splits would not be known afterwards.
        let response_body =
            response_body.map(|body| clip(&secrets.hide(&body), MAX_BODY).into_owned());
        let detail =
            RequestDetail { entry, request_headers, request_body, response_headers, response_body };
        Ok(secrets.hide_in(detail)?)
    }
}

/// Chromium keeps no body that is too large, is still on its way, or was never read.
pub(crate) async fn response_body(request: &Request) -> Option<String> {
    if matches!(request.entry.kind.as_str(), "websocket" | "eventsource") {
        return request.messages.transcript(MAX_BODY);
    }
    if request.entry.status.is_none_or(|status| (300..400).contains(&status) && status != 304) {
        return None;
    }
    let command = GetResponseBodyParams::new(request.key.clone());
    let ResponseBody { body, base64_encoded } = request.session.call(command).await.ok()?;
    Some(if base64_encoded { "(binary data)".to_owned() } else { body })
}
