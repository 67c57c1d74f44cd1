//! One request in detail.

use porthole_protocol::RequestDetail;
use serde_json::json;

use super::Page;
use crate::cdp::Fields;
use crate::clip::clip;
use crate::state::Request;
use crate::{BrowserError, Result};

pub(crate) const MAX_BODY: usize = 8000;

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
        let response_body = response_body.map(|body| clip(&secrets.hide(&body), MAX_BODY));
        let detail =
            RequestDetail { entry, request_headers, request_body, response_headers, response_body };
        Ok(secrets.hide_in(detail)?)
    }
}

/// None where Chromium did not keep it: it is too large, still on its way, or was never read.
async fn response_body(request: &Request) -> Option<String> {
    if request.entry.status.is_none_or(|status| (300..400).contains(&status) && status != 304) {
        return None;
    }
    let id = json!({ "requestId": request.key });
    let reply = request.session.call("Network.getResponseBody", id).await.ok()?;
    if reply["base64Encoded"] == true {
        return Some("(binary data)".to_owned());
    }
    Some(reply.text("body").to_owned())
}
