//! The `Debugger` domain on one tab, for as long as a replay lasts.

use porthole_cdp::Session;
use porthole_cdp::domains::debugger::{self, EventPaused, ResumeParams};
use porthole_cdp::domains::runtime::{CallArgument, RemoteObjectId, UnserializableValue};
use porthole_pick::ScriptPosition;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::JoinHandle;

use crate::Result;

pub(super) struct Debugger {
    pub session: Session,
    resuming: JoinHandle<()>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Pause {
    pub call_frames: Vec<CallFrame>,
    pub hit_breakpoints: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct CallFrame {
    pub location: Location,
    pub scope_chain: Vec<Scope>,
    pub this: Handle,
    pub return_value: Handle,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scope {
    pub r#type: String,
    pub object: Handle,
}

/// A value in the page, in the form in which it is passed to a function there.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Handle {
    pub object_id: Option<RemoteObjectId>,
    pub unserializable_value: Option<UnserializableValue>,
    #[serde(deserialize_with = "keep_null")]
    pub value: Option<Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Location {
    line_number: u32,
    column_number: u32,
    /// Only a possible breakpoint has one, such as `return`.
    pub r#type: String,
}

impl From<&Handle> for CallArgument {
    fn from(Handle { object_id, unserializable_value, value }: &Handle) -> Self {
        Self {
            object_id: object_id.clone(),
            unserializable_value: unserializable_value.clone(),
            value: value.clone(),
        }
    }
}

impl Location {
    pub fn position(&self) -> ScriptPosition {
        ScriptPosition { line: self.line_number, column: self.column_number }
    }
}

fn keep_null<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> std::result::Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

/// The exported function of one of this folder's scripts, as an expression.
pub(super) fn function_in(module: &'static str) -> &'static str {
    module.split_once("\nexport ").map_or(module, |(_, function)| function)
}

impl Debugger {
    /// The page goes on after each pause, also one of its own `debugger` statements.
    pub async fn attach<Handled: Future<Output = ()> + Send>(
        session: &Session,
        on_pause: impl Fn(Pause) -> Handled + Send + 'static,
    ) -> Result<Self> {
        let (mut pauses, paused) = (session.listen::<EventPaused, Pause>(), session.clone());
        let resuming = tokio::spawn(async move {
            while let Some(pause) = pauses.next().await {
                on_pause(pause.unwrap_or_default()).await;
                paused.send(ResumeParams::default());
            }
        });
        let attached = Self { session: session.clone(), resuming };
        session.execute(debugger::EnableParams::default()).await?;
        Ok(attached)
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        self.resuming.abort();
        self.session.send(debugger::DisableParams {});
    }
}
