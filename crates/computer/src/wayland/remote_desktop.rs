//! A session of the RemoteDesktop portal, which sends input.

use ashpd::desktop::remote_desktop::{
    self, DeviceType, KeyState, RemoteDesktop, SelectDevicesOptions, SelectedDevices,
};
use ashpd::desktop::screencast::{Screencast, SelectSourcesOptions, SourceType};
use ashpd::desktop::{PersistMode, ResponseError, Session};
use ashpd::enumflags2::BitFlags;
use ashpd::zbus::message::Type;
use ashpd::zbus::{Connection, MatchRule, MessageStream};
use enigo::{Axis, Button};
use futures::StreamExt;
use futures::stream::BoxStream;
use xkbcommon::xkb::Keysym;

use super::monitor::SharedMonitor;

/// The codes of linux/input-event-codes.h.
const BTN_LEFT: i32 = 0x110;
const BTN_RIGHT: i32 = 0x111;
const BTN_MIDDLE: i32 = 0x112;

pub struct RemoteSession {
    portal: RemoteDesktop,
    pub session: Session<RemoteDesktop>,
}

impl RemoteSession {
    pub async fn create(connection: &Connection) -> ashpd::Result<Self> {
        let portal = RemoteDesktop::with_connection(connection.clone()).await?;
        let session = portal.create_session(Default::default()).await?;
        Ok(Self { portal, session })
    }

    /// Yields when the desktop ends a session of this connection, as its own stop button does.
    pub async fn closed(&self) -> ashpd::Result<BoxStream<'static, ()>> {
        // The stream of `Session::receive_closed` borrows the session, so it cannot be kept.
        let rule = MatchRule::builder()
            .msg_type(Type::Signal)
            .interface("org.freedesktop.portal.Session")?
            .member("Closed")?
            .build();
        let signals = MessageStream::for_match_rule(rule, self.portal.connection(), None).await?;
        Ok(signals.map(drop).boxed())
    }

    /// Asks the user, unless `restore_token` holds their earlier answer.
    pub async fn start(&self, restore_token: Option<&str>) -> ashpd::Result<SelectedDevices> {
        let Self { portal, session } = self;
        let devices = DeviceType::Keyboard | DeviceType::Pointer;
        // The answer lasts until Porthole ends, so no token on disk can give another program input.
        let options = SelectDevicesOptions::default()
            .set_devices(devices)
            .set_persist_mode(PersistMode::Application)
            .set_restore_token(restore_token);
        portal.select_devices(session, options).await?.response()?;

        // A pointer's place is given within a monitor's stream. Nothing reads the stream itself.
        let screencast = Screencast::with_connection(portal.connection().clone()).await?;
        let monitors = BitFlags::from(SourceType::Monitor);
        let options = SelectSourcesOptions::default().set_sources(monitors).set_multiple(true);
        screencast.select_sources(session, options).await?.response()?;

        let granted = portal.start(session, None, Default::default()).await?.response()?;
        if !granted.devices().contains(devices) {
            return Err(ResponseError::Cancelled.into());
        }
        Ok(granted)
    }

    pub async fn move_to(&self, monitor: &SharedMonitor, place: (f64, f64)) -> ashpd::Result<()> {
        let ((x, y), rest) = monitor.route_to(place);
        let (portal, options) = (&self.portal, Default::default());
        portal.notify_pointer_motion_absolute(&self.session, monitor.stream, x, y, options).await?;
        match rest {
            Some(distance) => self.move_by(distance).await,
            None => Ok(()),
        }
    }

    pub async fn move_by(&self, (across, down): (f64, f64)) -> ashpd::Result<()> {
        self.portal.notify_pointer_motion(&self.session, across, down, Default::default()).await
    }

    pub async fn button(&self, button: Button, state: KeyState) -> ashpd::Result<()> {
        let code = match button {
            Button::Right => BTN_RIGHT,
            Button::Middle => BTN_MIDDLE,
            _ => BTN_LEFT,
        };
        self.portal.notify_pointer_button(&self.session, code, state, Default::default()).await
    }

    pub async fn scroll(&self, axis: Axis, notches: i32) -> ashpd::Result<()> {
        let Self { portal, session } = self;
        let axis = match axis {
            Axis::Vertical => remote_desktop::Axis::Vertical,
            Axis::Horizontal => remote_desktop::Axis::Horizontal,
        };
        portal.notify_pointer_axis_discrete(session, axis, notches, Default::default()).await
    }

    pub async fn key(&self, keysym: Keysym, state: KeyState) -> ashpd::Result<()> {
        let keysym = keysym.raw().cast_signed();
        self.portal.notify_keyboard_keysym(&self.session, keysym, state, Default::default()).await
    }
}
