//! A handle on an element, or on another object in a page.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domains::dom::{BackendNodeId, DescribeNodeParams};
use crate::domains::runtime::{CallArgument, CallFunctionOnParams, RemoteObjectId};
use crate::{ContentCorner, Evaluation, Frame, RemoteObject, Result};

#[derive(Clone)]
pub struct Element {
    pub frame: Frame,
    pub object: RemoteObjectId,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DescribedNode {
    node: Node,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    backend_node_id: BackendNodeId,
    frame_id: String,
}

impl Element {
    /// Calls a function with the element as `this`.
    pub async fn call<T: DeserializeOwned>(&self, function: &str, args: &[Value]) -> Result<T> {
        self.call_as(function, args, true).await?.into_value()
    }

    /// Calls a function with the element as `this`, which gives another element.
    pub async fn find(&self, function: &str, args: &[Value]) -> Result<Option<Self>> {
        Ok(self.frame.wrap(self.call_as(function, args, false).await?))
    }

    /// Calls a function of the injected scripts, with the element as its first argument.
    pub async fn run<T: DeserializeOwned>(&self, name: &str, args: &[Value]) -> Result<T> {
        let function = format!("function (...args) {{ return porthole.{name}(this, ...args) }}");
        self.call(&function, args).await
    }

    pub async fn focus(&self) -> Result<()> {
        self.call("function () { this.focus() }", &[]).await
    }

    /// The same element as the page's own scripts see it.
    pub async fn in_main_world(&self) -> Result<Self> {
        self.frame.resolve(self.node().await?.backend_node_id, None).await
    }

    /// The frame in the element, if that is an `<iframe>`.
    pub async fn content_frame(&self) -> Result<Option<Frame>> {
        let frame = self.frame.tree.get(&self.node().await?.frame_id);
        // The root element names the frame that it lies in.
        Ok(frame.filter(|frame| frame.id != self.frame.id))
    }

    pub async fn content_corner(&self) -> Result<ContentCorner> {
        self.run("contentCorner", &[]).await
    }

    async fn node(&self) -> Result<Node> {
        let command = DescribeNodeParams {
            object_id: Some(self.object.clone()),
            depth: Some(0),
            ..DescribeNodeParams::default()
        };
        Ok(self.frame.session.call::<DescribedNode>(command).await?.node)
    }

    async fn call_as(
        &self,
        function: &str,
        args: &[Value],
        by_value: bool,
    ) -> Result<RemoteObject> {
        let argument =
            |value: &Value| CallArgument { value: Some(value.clone()), ..CallArgument::default() };
        let command = CallFunctionOnParams {
            object_id: Some(self.object.clone()),
            arguments: Some(args.iter().map(argument).collect()),
            await_promise: Some(true),
            return_by_value: Some(by_value),
            ..CallFunctionOnParams::new(function)
        };
        self.frame.session.call::<Evaluation>(command).await?.into_result()
    }
}
