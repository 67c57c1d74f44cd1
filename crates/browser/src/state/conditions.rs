//! The device, the network and the colour scheme that a context's pages are given.

use porthole_cdp::Session;
use porthole_cdp::domains::emulation::{
    MediaFeature, SetEmulatedMediaParams, SetTouchEmulationEnabledParams,
    SetUserAgentOverrideParams, UserAgentMetadata,
};
use porthole_protocol::{ColorScheme, Emulation, NetworkCondition, Viewport};
use serde_json::json;

use super::{Notice, State, WorkerKind};

/// Android calls a device a tablet from this many CSS pixels on its shorter side.
const TABLET_SIDE: u32 = 600;
/// The "Slow 4G" of Chromium's own tools.
const SLOW_LATENCY_MS: f64 = 562.5;
const SLOW_DOWNLOAD_BYTES: f64 = 180_000.0;
const SLOW_UPLOAD_BYTES: f64 = 84_375.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Device {
    #[default]
    Desktop,
    Phone,
    Tablet,
}

/// The default is what a new tab has by itself.
#[derive(Clone, Copy, Default)]
struct Conditions {
    device: Device,
    emulation: Emulation,
}

impl State {
    pub fn device(&self) -> Device {
        match self.emulated() {
            Some(Viewport { mobile: true, width, height, .. }) => {
                if width.min(height) < TABLET_SIDE { Device::Phone } else { Device::Tablet }
            }
            _ => Device::Desktop,
        }
    }

    /// Makes a change to the viewport or the emulation, and passes it on to every page and worker.
    pub fn change_conditions(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.conditions();
        change(self);
        for session in self.tabs.iter().flat_map(|tab| &tab.sessions) {
            self.update_page(session, before);
        }
        if self.emulation.network != before.emulation.network {
            // A dedicated worker follows its page.
            let independent = self.workers.iter().filter(|it| it.kind != WorkerKind::Dedicated);
            independent.for_each(|worker| throttle(&worker.session, self.emulation.network));
        }
    }

    pub fn condition_new_page(&self, session: &Session) {
        self.update_page(session, Conditions::default());
    }

    pub fn condition_new_worker(&self, session: &Session) {
        if self.emulation.network != NetworkCondition::Online {
            throttle(session, self.emulation.network);
        }
    }

    /// Ends the mocks and the emulation, and tells the agent why if there were any.
    pub fn end_overrides(&mut self, cause: &str) {
        if self.mocks.is_empty() && self.emulation == Emulation::default() {
            return;
        }
        self.mocks.clear();
        self.change_conditions(|state| state.emulation = Emulation::default());
        self.notify(Notice::plain(format!("All mocks and emulation ended, since {cause}.")));
    }

    fn conditions(&self) -> Conditions {
        Conditions { device: self.device(), emulation: self.emulation }
    }

    fn update_page(&self, session: &Session, before: Conditions) {
        let Conditions { device, emulation } = self.conditions();
        if device != before.device {
            let has_touch = device != Device::Desktop;
            session.send(SetTouchEmulationEnabledParams {
                enabled: has_touch,
                max_touch_points: has_touch.then_some(5),
            });
            let version = self.running.as_ref().map_or("", |running| &running.version);
            session.send(user_agent(device, version));
        }
        if emulation.network != before.emulation.network {
            throttle(session, emulation.network);
        }
        if emulation.scheme != before.emulation.scheme {
            let value = match emulation.scheme {
                Some(ColorScheme::Light) => "light",
                Some(ColorScheme::Dark) => "dark",
                None => "",
            };
            let features = Some(vec![MediaFeature::new("prefers-color-scheme", value)]);
            session.send(SetEmulatedMediaParams { media: None, features });
        }
    }
}

/// The device is an Android one, since the engine stays Chromium's.
fn user_agent(device: Device, version: &str) -> SetUserAgentOverrideParams {
    if device == Device::Desktop {
        return SetUserAgentOverrideParams::new("");
    }
    let mobile = device == Device::Phone;
    let browser = if mobile { "Mobile Safari" } else { "Safari" };
    let metadata = UserAgentMetadata {
        brands: None,
        full_version_list: None,
        platform: "Android".to_owned(),
        platform_version: "14.0.0".to_owned(),
        architecture: String::new(),
        model: String::new(),
        mobile,
        bitness: None,
        wow64: None,
        form_factors: None,
    };
    SetUserAgentOverrideParams {
        platform: Some("Linux armv81".to_owned()),
        user_agent_metadata: Some(metadata),
        ..SetUserAgentOverrideParams::new(format!(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/{version} {browser}/537.36"
        ))
    }
}

fn throttle(session: &Session, network: NetworkCondition) {
    let (latency, download, upload) = match network {
        NetworkCondition::Slow => (SLOW_LATENCY_MS, SLOW_DOWNLOAD_BYTES, SLOW_UPLOAD_BYTES),
        NetworkCondition::Online | NetworkCondition::Offline => (0.0, -1.0, -1.0),
    };
    let conditions = json!({
        "offline": network == NetworkCondition::Offline,
        "latency": latency,
        "downloadThroughput": download,
        "uploadThroughput": upload,
    });
    // The command is deprecated, and older browsers lack the two that replace it.
    session.send_raw("Network.emulateNetworkConditions", conditions);
}
