//! Maps the pixels of a screenshot to mouse coordinates.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{DesktopError, Result};

/// Providers shrink anything larger before the model sees it, and its coordinates would be off.
const MAX_LONG_SIDE: f64 = 1366.0;
const MAX_SHORT_SIDE: f64 = 768.0;

pub type Point = (i32, i32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A picture, and the part of the desktop that it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The area in mouse coordinates, which are negative left of or above the main monitor.
    pub area: Area,
    pub width: u32,
    pub height: u32,
}

impl Area {
    pub fn centre(&self) -> (f64, f64) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The smallest area that holds both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.width).max(other.x + other.width);
        let bottom = (self.y + self.height).max(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }

    pub fn contains(&self, (x, y): (f64, f64)) -> bool {
        (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y)
    }
}

impl Frame {
    /// The frame for a capture of `area` with this many pixels, once it is scaled for a model.
    pub fn fitted(area: Area, (width, height): (u32, u32)) -> Self {
        let (long, short) = (f64::from(width.max(height)), f64::from(width.min(height)));
        let scale = (MAX_LONG_SIDE / long).min(MAX_SHORT_SIDE / short).min(1.0);
        let scaled = |side: u32| (f64::from(side) * scale).round().max(1.0) as u32;
        Self { area, width: scaled(width), height: scaled(height) }
    }

    /// The place that the middle of a pixel shows.
    pub fn point(&self, x: f64, y: f64) -> Result<Point> {
        self.check(x, y)?;
        let (across, down) = self.units_per_pixel();
        let place = |start: f64, pixel: f64, size: f64| start + (pixel.floor() + 0.5) * size;
        let (x, y) = (place(self.area.x, x, across), place(self.area.y, y, down));
        Ok((x.floor() as i32, y.floor() as i32))
    }

    /// The part of the desktop that a part of the picture shows.
    pub fn part(&self, region: Area) -> Result<Area> {
        self.check(region.x, region.y)?;
        let width = region.width.min(f64::from(self.width) - region.x).max(1.0);
        let height = region.height.min(f64::from(self.height) - region.y).max(1.0);
        let (across, down) = self.units_per_pixel();
        Ok(Area {
            x: self.area.x + region.x * across,
            y: self.area.y + region.y * down,
            width: width * across,
            height: height * down,
        })
    }

    fn units_per_pixel(&self) -> (f64, f64) {
        (self.area.width / f64::from(self.width), self.area.height / f64::from(self.height))
    }

    fn check(&self, x: f64, y: f64) -> Result<()> {
        let Self { width, height, .. } = *self;
        let whole = Area { x: 0.0, y: 0.0, width: width.into(), height: height.into() };
        if whole.contains((x, y)) {
            return Ok(());
        }
        Err(DesktopError::OffScreen { x, y, width, height })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retina_monitor_left_of_the_main_one_is_reached_in_its_own_units() {
        let area = Area { x: -1440.0, y: -200.0, width: 1440.0, height: 900.0 };
        let frame = Frame::fitted(area, (2880, 1800));
        assert_eq!((frame.width, frame.height), (1229, 768));
        assert_eq!(frame.point(0.0, 0.0).unwrap(), (-1440, -200));
        assert_eq!(frame.point(615.0, 384.0).unwrap(), (-719, 250));
        assert_eq!(frame.point(1228.0, 767.0).unwrap(), (-1, 699));
    }

    #[test]
    fn a_point_off_the_picture_is_refused() {
        let frame = Frame::fitted(Area { x: 0.0, y: 0.0, width: 800.0, height: 600.0 }, (800, 600));
        for (x, y) in [(800.0, 1.0), (1.0, 600.0), (-1.0, 1.0), (f64::NAN, 1.0), (1e300, 1.0)] {
            assert!(matches!(frame.point(x, y), Err(DesktopError::OffScreen { .. })), "{x}, {y}");
        }
    }

    #[test]
    fn a_region_ends_at_the_edge_of_its_picture() {
        let area = Area { x: 100.0, y: 0.0, width: 2048.0, height: 1536.0 };
        let region = Area { x: 1000.0, y: 10.0, width: 500.0, height: 20.0 };
        let part = Frame::fitted(area, (2048, 1536)).part(region).unwrap();
        assert_eq!(part, Area { x: 2100.0, y: 20.0, width: 48.0, height: 40.0 });
    }
}
