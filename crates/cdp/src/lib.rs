//! The Chrome DevTools Protocol over a pipe, and the frames and elements of a page.
//!
//! A command is one of chromiumoxide's generated types, from [`domains`]. Its reply and event types
//! are not used, since they fail over one field that another Chromium lacks. Each reader declares
//! the fields that it needs, with `#[serde(default)]`.

mod connection;
mod element;
mod error;
mod frame;
mod frame_tree;
pub mod injected;
mod rate_limiter;
mod remote_object;

pub use connection::{Event, Handler, Listener, Session, connect};
pub use element::Element;
pub use error::CdpError;
pub(crate) use error::Result;
pub use frame::{ContentCorner, Frame};
pub use frame_tree::FrameTree;
pub use remote_object::{Evaluation, ExceptionDetails, RemoteObject, StackLocation, StackTrace};

/// The protocol's types, in a module for each domain that Porthole uses.
pub mod domains {
    pub use chromiumoxide_cdp::cdp::browser_protocol::{
        browser, css, dom, emulation, fetch, input, inspector, io, log, network, page, storage,
        system_info, target,
    };
    pub use chromiumoxide_cdp::cdp::js_protocol::{debugger, profiler, runtime};
}
