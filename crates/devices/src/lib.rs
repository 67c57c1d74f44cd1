//! The screen, mouse, keyboard, microphone and speaker, joined to sessions.

mod desktop;
mod voice;

use std::sync::Arc;

#[cfg(feature = "desktop")]
pub use porthole_computer::set_main_thread;
use porthole_project::Projects;
use porthole_protocol::Failure;
use porthole_tool::{Registry, Spec};
use porthole_turns::{ToolProvider, ToolScope};
pub use voice::check_sound;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Devices {
    pub projects: Arc<Projects>,
    #[cfg(feature = "desktop")]
    desktop: porthole_computer::Desktop,
    #[cfg(feature = "voice")]
    voice: porthole_voice::Voice,
}

impl Devices {
    pub fn new(projects: Arc<Projects>) -> Self {
        Self {
            #[cfg(feature = "desktop")]
            desktop: porthole_computer::Desktop::new(projects.folders.store().join("desktop.lock")),
            #[cfg(feature = "voice")]
            voice: porthole_voice::Voice::default(),
            projects,
        }
    }
}

/// The specs of the tools that this build has.
pub fn tool_specs() -> Vec<Spec<'static>> {
    let features: &[&[Spec<'static>]] = &[
        #[cfg(feature = "desktop")]
        porthole_computer::SPECS,
        #[cfg(feature = "voice")]
        porthole_voice::SPECS,
    ];
    features.concat()
}

impl ToolProvider for Devices {
    fn add_tools(&self, scope: &ToolScope<'_>, tools: &mut Registry) {
        if scope.vision {
            self.offer_desktop(scope.session, &scope.project.settings.config, tools);
        }
        self.offer_voice(scope.session, tools);
    }
}
