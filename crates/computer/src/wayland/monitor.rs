//! How the pointer reaches a place on a monitor that the user shared.
//!
//! The portal takes no position beyond the monitor's logical size, and GNOME then divides the
//! position by the monitor's scale. So the pointer goes as far as that allows, and from there by a
//! relative motion.

use ashpd::desktop::screencast::Stream;

use super::compositor::Output;
use crate::frame::Area;

type Pair = (f64, f64);

#[derive(Clone, Copy)]
pub struct SharedMonitor {
    pub stream: u32,
    pub area: Area,
    /// What the desktop divides a position by.
    scale: f64,
}

impl SharedMonitor {
    /// `scaled` holds the outputs on which the desktop divides positions.
    pub fn of(stream: &Stream, scaled: &[Output]) -> Option<Self> {
        let ((x, y), (width, height)) = (stream.position().unwrap_or_default(), stream.size()?);
        let area = Area { x: x.into(), y: y.into(), width: width.into(), height: height.into() };
        let output = scaled.iter().find(|output| output.area.contains(area.centre()));
        Some(Self {
            stream: stream.pipe_wire_node_id(),
            area,
            scale: output.map_or(1.0, Output::scale),
        })
    }

    pub fn is_scaled(&self) -> bool {
        self.scale > 1.0
    }

    /// The position to send, and the relative motion that is left after it.
    pub fn route_to(&self, (x, y): Pair) -> (Pair, Option<Pair>) {
        let wanted = ((x - self.area.x) * self.scale, (y - self.area.y) * self.scale);
        let sent = (wanted.0.min(self.area.width - 1.0), wanted.1.min(self.area.height - 1.0));
        let rest = ((wanted.0 - sent.0) / self.scale, (wanted.1 - sent.1) / self.scale);
        (sent, (sent != wanted).then_some(rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_beyond_the_portals_reach_gets_a_relative_motion() {
        let area = Area { x: 1000.0, y: 0.0, width: 801.0, height: 601.0 };
        for (scale, place, route) in [
            (1.0, (1800.0, 600.0), ((800.0, 600.0), None)),
            (2.0, (1100.0, 50.0), ((200.0, 100.0), None)),
            (2.0, (1700.0, 50.0), ((800.0, 100.0), Some((300.0, 0.0)))),
        ] {
            assert_eq!(SharedMonitor { stream: 1, area, scale }.route_to(place), route);
        }
    }
}
