//! Screenshots, the mouse and the keyboard. A build without the `desktop` feature has none of them.

#[cfg(not(feature = "desktop"))]
mod absent;
#[cfg(feature = "desktop")]
mod present;

use porthole_protocol::{ErrorCode, Failure};

use crate::{Devices, Result};

impl Devices {
    /// An agent that has the mouse could click Allow, or change a rule, in Porthole's own window.
    pub fn require_user(&self) -> Result<()> {
        if !self.is_driven() {
            return Ok(());
        }
        let message = "Input is disabled while an agent has the mouse. Take it back by moving \
                       it or with the stop key, and try again";
        Err(Failure::new(ErrorCode::Desktop, message))
    }
}
