//! Brief uses of the `Debugger` and `CSS` domains. Left on, they slow a page and can pause it.

use std::sync::Arc;

use porthole_cdp::domains::dom::{BackendNodeId, NodeId, StyleSheetId};
use porthole_cdp::domains::{css, debugger, dom};
use porthole_cdp::{Element, Frame, Session, StackLocation, StackTrace};
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::Result;
use crate::css::Matched;

/// A domain lists what it knows only as it is switched on, so its users take turns.
#[derive(Clone, Default)]
pub struct Inspector {
    lock: Arc<Mutex<()>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ParsedScript {
    pub url: String,
    /// Empty where the script has no map.
    #[serde(rename = "sourceMapURL")]
    pub map_url: String,
    /// The length in UTF-16 units.
    pub length: u64,
    execution_context_aux_data: ContextData,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContextData {
    frame_id: String,
}

pub struct Sheet {
    pub header: SheetHeader,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SheetHeader {
    pub style_sheet_id: String,
    pub is_inline: bool,
    pub start_line: f64,
    pub start_column: f64,
    #[serde(rename = "sourceURL")]
    pub url: String,
    /// Empty where the sheet has no map.
    #[serde(rename = "sourceMapURL")]
    pub map_url: String,
    pub owner_node: Option<BackendNodeId>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SheetAdded {
    header: SheetHeader,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SheetText {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestedNode {
    node_id: NodeId,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeStacks {
    creation: StackTrace,
}

impl Inspector {
    /// The calls that were running when a script made an element, the innermost first.
    pub async fn creation_stack(&self, element: &Element) -> Result<Vec<StackLocation>> {
        let element = element.clone();
        self.exclusively(async move {
            let stack = read_creation_stack(&element).await;
            forget_nodes(&element.frame.session).await?;
            stack
        })
        .await
    }

    /// The scripts of a frame that are alive, the oldest first.
    pub async fn scripts(&self, frame: &Frame) -> Result<Vec<ParsedScript>> {
        let session = frame.session.clone();
        let mut scripts = self.exclusively(async move { list_scripts(&session).await }).await?;
        scripts.retain(|script| script.execution_context_aux_data.frame_id == frame.id);
        Ok(scripts)
    }

    /// The styles that match an element, and the sheets that they come from.
    pub async fn matched_styles(&self, element: &Element) -> Result<(Matched, Vec<Sheet>)> {
        let element = element.clone();
        self.exclusively(async move {
            let styles = read_styles(&element).await;
            element.frame.session.execute(css::DisableParams {}).await?;
            forget_nodes(&element.frame.session).await?;
            styles
        })
        .await
    }

    /// The work is a task of its own, so that a caller who gives up leaves no domain on.
    async fn exclusively<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let lock = self.lock.clone().lock_owned().await;
        let task = tokio::spawn(async move {
            let _lock = lock;
            work.await
        });
        task.await?
    }
}

/// Chromium reports each change to the nodes that it was asked for, until they are asked for anew.
/// Switching `DOM` off would do the same, but would also stop the creation stacks.
async fn forget_nodes(session: &Session) -> Result<()> {
    Ok(session.execute(dom::GetDocumentParams { depth: Some(0), pierce: None }).await?)
}

async fn read_creation_stack(element: &Element) -> Result<Vec<StackLocation>> {
    let session = &element.frame.session;
    forget_nodes(session).await?;
    let node: RequestedNode =
        session.call(dom::RequestNodeParams::new(element.object.clone())).await?;
    let stacks: NodeStacks = session.call(dom::GetNodeStackTracesParams::new(node.node_id)).await?;
    Ok(stacks.creation.call_frames)
}

async fn list_scripts(session: &Session) -> Result<Vec<ParsedScript>> {
    let parsed = session.listen::<debugger::EventScriptParsed, ParsedScript>();
    let enabled = session.execute(debugger::EnableParams::default()).await;
    session.execute(debugger::DisableParams {}).await?;
    enabled?;
    Ok(parsed.drain()?)
}

async fn read_styles(element: &Element) -> Result<(Matched, Vec<Sheet>)> {
    let session = &element.frame.session;
    let added = session.listen::<css::EventStyleSheetAdded, SheetAdded>();
    session.execute(dom::GetDocumentParams { depth: Some(0), pierce: None }).await?;
    session.execute(css::EnableParams {}).await?;
    let node: RequestedNode =
        session.call(dom::RequestNodeParams::new(element.object.clone())).await?;
    let matched: Matched =
        session.call(css::GetMatchedStylesForNodeParams::new(node.node_id)).await?;

    let mut sheets = Vec::new();
    for SheetAdded { header } in added.drain()? {
        if !matched.uses_sheet(&header.style_sheet_id) {
            continue;
        }
        let command = css::GetStyleSheetTextParams::new(StyleSheetId::new(&header.style_sheet_id));
        // A hot update may have removed the sheet meanwhile.
        if let Ok(SheetText { text }) = session.call(command).await {
            sheets.push(Sheet { header, text });
        }
    }
    Ok((matched, sheets))
}
