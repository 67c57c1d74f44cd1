use futures::stream::BoxStream;
use porthole_config::Config;
use porthole_protocol::request::{ListScreenSources, TakeScreenshot};
use porthole_protocol::{ErrorCode, Failure, Handle, Image, ScreenSources, SessionId, Update};
use porthole_tool::Registry;

use crate::{Devices, Result};

const REMEDY: &str = "This build cannot see the screen. Build Porthole with its default features";

impl Handle<Devices> for ListScreenSources {
    async fn handle(self, _: &Devices) -> Result<ScreenSources> {
        Err(Failure::new(ErrorCode::Desktop, REMEDY))
    }
}

impl Handle<Devices> for TakeScreenshot {
    async fn handle(self, _: &Devices) -> Result<Image> {
        Err(Failure::new(ErrorCode::Desktop, REMEDY))
    }
}

impl Devices {
    pub fn follow_desktop(self) -> BoxStream<'static, Update> {
        Box::pin(async_stream::stream! {
            yield Update::Desktop { hold: None };
            std::future::pending::<()>().await;
        })
    }

    pub(crate) fn offer_desktop(&self, _: &SessionId, _: &Config, _: &mut Registry) {}

    pub(super) fn is_driven(&self) -> bool {
        false
    }
}
