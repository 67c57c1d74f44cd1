//! Wayland lets no program see or drive another. The desktop's portals do both over D-Bus, once the
//! user agrees.

mod activity;
mod compositor;
mod input;
mod monitor;
mod portal;
mod remote_desktop;
mod screenshot;
mod stop_key;

pub use compositor::monitors;
pub use input::open_input;
pub use screenshot::screenshot;
