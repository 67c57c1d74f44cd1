//! Hides the pages while nobody uses them, which stops their animations and slows their timers.

use std::time::Duration;

use porthole_cdp::domains::browser::{Bounds, SetWindowBoundsParams, WindowState};
use tokio::time::sleep;

use crate::BrowserContext;
use crate::state::State;

/// Pages stay awake this long after the agent's last action, since the next one is likely near.
const IDLE_DELAY: Duration = Duration::from_secs(60);

impl BrowserContext {
    pub(crate) fn restore_windows(&self) {
        if self.store.read(|state| state.is_minimized) {
            self.store.update(|state| {
                set_minimized(state, false);
                state.activate(state.active.clone());
            });
        }
    }

    pub(crate) fn minimize_if_idle(&self) {
        let is_watched = || self.screencast.is_running();
        self.store.update(|state| {
            let agent_is_near = state.agent.doing.is_some()
                || state.agent.last_acted.is_some_and(|at| at.elapsed() < IDLE_DELAY);
            if !(state.is_minimized || state.real_window || agent_is_near || is_watched()) {
                set_minimized(state, true);
            }
        });
    }

    pub(crate) fn minimize_later(&self) {
        let context = self.downgrade();
        tokio::spawn(async move {
            sleep(IDLE_DELAY).await;
            if let Some(context) = context.upgrade() {
                context.minimize_if_idle();
            }
        });
    }
}

fn set_minimized(state: &mut State, is_minimized: bool) {
    let Some(running) = &state.running else { return };
    let window_state =
        Some(if is_minimized { WindowState::Minimized } else { WindowState::Normal });
    let bounds = Bounds { window_state, ..Bounds::default() };
    for window in state.tabs.iter().filter_map(|tab| tab.window) {
        running.root.send(SetWindowBoundsParams::new(window, bounds.clone()));
    }
    state.is_minimized = is_minimized;
}
