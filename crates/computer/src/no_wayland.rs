//! Only Linux has Wayland.

use global_hotkey::hotkey::HotKey;
use image::RgbaImage;
use tokio_util::sync::CancellationToken;

use crate::frame::Area;
use crate::input::Backend;
use crate::{DesktopError, Result};

pub fn monitors() -> Result<Vec<Area>> {
    Err(DesktopError::NoDisplay)
}

pub async fn screenshot() -> Result<RgbaImage> {
    Err(DesktopError::NoDisplay)
}

pub fn open_input(_: HotKey, _: &CancellationToken) -> Result<Box<dyn Backend>> {
    Err(DesktopError::NoDisplay)
}
