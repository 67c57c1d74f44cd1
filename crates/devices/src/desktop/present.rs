use std::sync::Arc;

use futures::stream::BoxStream;
use porthole_computer::{ComputerTool, Driver, ScreenshotTool};
use porthole_config::Config;
use porthole_protocol::request::{ListScreenSources, TakeScreenshot};
use porthole_protocol::{Activity, Handle, Image, ScreenSources, SessionId, Update};
use porthole_session::{Sessions, keep_image};
use porthole_tool::Registry;

use crate::{Devices, Result};

impl Handle<Devices> for ListScreenSources {
    async fn handle(self, _: &Devices) -> Result<ScreenSources> {
        Ok(porthole_computer::sources().await?)
    }
}

impl Handle<Devices> for TakeScreenshot {
    async fn handle(self, devices: &Devices) -> Result<Image> {
        keep_image(&devices.projects.store, porthole_computer::capture_png(self.source).await?)
            .await
    }
}

struct DrivingTurn {
    sessions: Sessions,
    session: SessionId,
    stop_key: String,
}

impl Driver for DrivingTurn {
    fn session(&self) -> &SessionId {
        &self.session
    }

    fn stop_key(&self) -> &str {
        &self.stop_key
    }

    fn is_working(&self) -> bool {
        self.sessions.activity(&self.session) == Activity::Working
    }

    fn stop(&self) {
        self.sessions.cancel(&self.session);
    }
}

impl Devices {
    pub fn follow_desktop(self) -> BoxStream<'static, Update> {
        let mut holder = self.desktop.holder();
        Box::pin(async_stream::stream! {
            loop {
                let hold = holder.borrow_and_update().clone();
                yield Update::Desktop { hold };
                if holder.changed().await.is_err() {
                    break;
                }
            }
        })
    }

    pub(crate) fn offer_desktop(&self, session: &SessionId, config: &Config, tools: &mut Registry) {
        let driver = Arc::new(DrivingTurn {
            sessions: self.projects.sessions.clone(),
            session: session.clone(),
            stop_key: config.computer.stop_key.clone(),
        });
        tools.add(ScreenshotTool { desktop: self.desktop.clone(), session: session.clone() });
        tools.add(ComputerTool { desktop: self.desktop.clone(), driver });
    }

    pub(super) fn is_driven(&self) -> bool {
        self.desktop.is_driven()
    }
}
