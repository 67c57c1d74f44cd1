//! A frame, as a place to run scripts.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::domains::dom::{BackendNodeId, GetFrameOwnerParams, ResolveNodeParams};
use crate::domains::page::{CreateIsolatedWorldParams, FrameId};
use crate::domains::runtime::{EvaluateParams, ExecutionContextId};
use crate::{CdpError, Element, Evaluation, FrameTree, RemoteObject, Result, Session, injected};

#[derive(Clone)]
pub struct Frame {
    pub id: String,
    pub session: Session,
    pub(crate) tree: FrameTree,
}

/// Where the content of an `<iframe>` begins in its parent, and how a transform has scaled it.
#[derive(Deserialize)]
pub struct ContentCorner {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameOwner {
    backend_node_id: BackendNodeId,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct IsolatedWorld {
    execution_context_id: ExecutionContextId,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResolvedNode {
    object: RemoteObject,
}

impl Frame {
    pub(crate) fn new(tree: &FrameTree, id: &str, session: &Session) -> Self {
        Self { id: id.to_owned(), session: session.clone(), tree: tree.clone() }
    }

    pub fn is_main(&self) -> bool {
        self.tree.is_main(&self.id)
    }

    /// Whether this is `outer`, or a frame at any depth in it.
    pub fn lies_in(&self, outer: &Self) -> bool {
        self.id == outer.id || self.parent().is_some_and(|parent| parent.lies_in(outer))
    }

    /// The URL is empty once the frame has gone.
    pub fn url(&self) -> String {
        self.tree.read(&self.id, |frame| frame.url.clone()).unwrap_or_default()
    }

    /// The frame's `<iframe>` element, in its parent.
    pub async fn owner(&self) -> Result<Option<Element>> {
        let Some(parent) = self.parent() else { return Ok(None) };
        let command = GetFrameOwnerParams::new(FrameId::new(&self.id));
        let owner: FrameOwner = parent.session.call(command).await?;
        parent.element(owner.backend_node_id).await.map(Some)
    }

    /// The corner of the frame's viewport, in the tab's.
    pub async fn offset(&self) -> Result<(f64, f64)> {
        let (mut x, mut y) = (0.0, 0.0);
        let mut frame = self.clone();
        while let Some(owner) = frame.owner().await? {
            let corner = owner.content_corner().await?;
            x = corner.x + x * corner.scale;
            y = corner.y + y * corner.scale;
            frame = owner.frame;
        }
        Ok((x, y))
    }

    /// Evaluates in the isolated world, and waits for a promise.
    pub async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        self.evaluate_as(expression, true).await?.into_value()
    }

    /// The element that an expression gives, in the isolated world.
    pub async fn find(&self, expression: &str) -> Result<Option<Element>> {
        Ok(self.wrap(self.evaluate_as(expression, false).await?))
    }

    pub async fn element(&self, node: BackendNodeId) -> Result<Element> {
        self.resolve(node, Some(self.world().await?)).await
    }

    /// The isolated world, if Chromium has announced it.
    pub fn known_world(&self) -> Option<ExecutionContextId> {
        self.tree.read(&self.id, |frame| frame.world)?
    }

    pub async fn world(&self) -> Result<ExecutionContextId> {
        if let Some(world) = self.known_world() {
            return Ok(world);
        }
        // Asking by its name gives the world that our scripts ran in.
        let command = CreateIsolatedWorldParams {
            world_name: Some(injected::WORLD.to_owned()),
            ..CreateIsolatedWorldParams::new(FrameId::new(&self.id))
        };
        Ok(self.session.call::<IsolatedWorld>(command).await?.execution_context_id)
    }

    /// With no world given, the node is resolved in the page's own.
    pub(crate) async fn resolve(
        &self,
        node: BackendNodeId,
        world: Option<ExecutionContextId>,
    ) -> Result<Element> {
        let command = ResolveNodeParams {
            backend_node_id: Some(node),
            execution_context_id: world,
            ..ResolveNodeParams::default()
        };
        let resolved: ResolvedNode = self.session.call(command).await?;
        self.wrap(resolved.object).ok_or(CdpError::Gone)
    }

    pub(crate) fn wrap(&self, object: RemoteObject) -> Option<Element> {
        Some(Element { frame: self.clone(), object: object.object_id? })
    }

    fn parent(&self) -> Option<Self> {
        self.tree.get(&self.tree.read(&self.id, |frame| frame.parent.clone())??)
    }

    async fn evaluate_as(&self, expression: &str, by_value: bool) -> Result<RemoteObject> {
        let command = EvaluateParams {
            context_id: Some(self.world().await?),
            await_promise: Some(true),
            return_by_value: Some(by_value),
            ..EvaluateParams::new(expression)
        };
        self.session.call::<Evaluation>(command).await?.into_result()
    }
}
