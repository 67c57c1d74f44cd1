//! One frame as text.

use porthole_cdp::domains::dom::BackendNodeId;
use porthole_cdp::domains::runtime::{
    EvaluateParams, SerializationOptions, SerializationOptionsSerialization,
};
use porthole_cdp::{Element, Frame};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Page;
use crate::{BrowserError, Result};

/// Each level of closed shadow roots takes another walk.
const MAX_CLOSED_DEPTH: usize = 3;

/// Where a snapshot is cut.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SnapshotLimits {
    pub max_lines: usize,
    pub max_chars: usize,
    pub max_ms: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    pub lines: Vec<String>,
    pub frames: Vec<InnerFrame>,
    pub cut: bool,
    last_ref: u64,
    /// Some elements may have a closed shadow root.
    has_possible_hosts: bool,
}

#[derive(Deserialize)]
pub(crate) struct InnerFrame {
    /// The number of lines that come before its content.
    pub line: usize,
    #[serde(rename = "ref")]
    pub reference: String,
}

/// The argument of `snapshot` in `snapshot.js`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SnapshotOptions {
    #[serde(flatten)]
    limits: SnapshotLimits,
    last_ref: u64,
}

/// The reply of `Runtime.evaluate` for a list of elements that is serialized deeply.
#[derive(Default, Deserialize)]
#[serde(default)]
struct DeepReply {
    result: DeepResult,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DeepResult {
    deep_serialized_value: Deep<Vec<Deep<DeepNode>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Deep<T: Default> {
    value: T,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DeepNode {
    backend_node_id: BackendNodeId,
    shadow_root: Option<Box<Deep<DeepNode>>>,
}

impl Page {
    /// Reads a frame's whole document, or the part under `root`.
    pub async fn snapshot(
        &self,
        frame: &Frame,
        limits: SnapshotLimits,
        root: Option<&Element>,
    ) -> Result<Snapshot> {
        // The text is worth having without them, but a page that hangs is not waited for twice.
        if let Err(BrowserError::Unresponsive) = self.find_listeners(frame).await {
            return Err(BrowserError::Unresponsive);
        }
        for _ in 0..MAX_CLOSED_DEPTH {
            let snapshot = self.walk(frame, limits, root).await?;
            if !snapshot.has_possible_hosts || !open_closed_roots(frame).await? {
                return Ok(snapshot);
            }
        }
        self.walk(frame, limits, root).await
    }

    async fn walk(
        &self,
        frame: &Frame,
        limits: SnapshotLimits,
        root: Option<&Element>,
    ) -> Result<Snapshot> {
        // If the answer is lost, the refs that the page gave out must still never come again.
        let reserved = (limits.max_lines + 1) as u64;
        let last_ref = self.store.update(|state| {
            state.agent.last_ref += reserved;
            state.agent.last_ref - reserved
        });
        let options = json!(SnapshotOptions { limits, last_ref });
        let snapshot: Snapshot = match root {
            Some(root) => {
                let function = "function (options) { return porthole.snapshot(options, this) }";
                root.call(function, &[options]).await?
            }
            None => frame.evaluate(&format!("porthole.snapshot({options})")).await?,
        };
        self.store.update(|state| state.agent.last_ref = snapshot.last_ref);
        Ok(snapshot)
    }
}

/// Hands the injected scripts the closed shadow roots of possible hosts, and tells if there were
/// any.
async fn open_closed_roots(frame: &Frame) -> Result<bool> {
    let options = SerializationOptions {
        serialization: SerializationOptionsSerialization::Deep,
        max_depth: None,
        additional_parameters: Some(json!({ "includeShadowTree": "all", "maxNodeDepth": 0 })),
    };
    let command = EvaluateParams {
        context_id: Some(frame.world().await?),
        serialization_options: Some(options),
        ..EvaluateParams::new("porthole.takePossibleHosts()")
    };
    let reply: DeepReply = frame.session.call(command).await?;
    let hosts = reply.result.deep_serialized_value.value;
    let roots: Vec<_> = hosts.into_iter().filter_map(|host| host.value.shadow_root).collect();
    for root in &roots {
        frame.element(root.value.backend_node_id).await?.run::<()>("adoptRoot", &[]).await?;
    }
    Ok(!roots.is_empty())
}
