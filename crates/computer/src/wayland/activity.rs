//! Notices the user's hand on GNOME. No portal tells where the pointer is, but GNOME tells when the
//! last input came. Input that comes while the agent sends none is the user's.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use ashpd::zbus::{self, Connection};

/// The agent's own input passes two processes on its way.
pub const LATENCY: Duration = Duration::from_millis(40);
/// A moving mouse sends input all the time. A knock on the desk, or a late event of the agent's, is
/// seen once or twice.
const SIGHTINGS: u8 = 3;
/// GNOME counts whole milliseconds.
const PRECISION: Duration = Duration::from_millis(1);

/// When the last input came, at the earliest and at the latest.
pub type LastInput = RangeInclusive<Instant>;

pub async fn last_input(connection: &Connection) -> zbus::Result<LastInput> {
    let name = Some("org.gnome.Mutter.IdleMonitor");
    let path = "/org/gnome/Mutter/IdleMonitor/Core";
    let asked = Instant::now();
    let reply = connection.call_method(name, path, name, "GetIdletime", &()).await?;
    let idle = Duration::from_millis(reply.body().deserialize()?);
    let ends = asked.checked_sub(idle + PRECISION).zip(Instant::now().checked_sub(idle));
    let (earliest, latest) = ends.ok_or_else(|| zbus::Error::Failure("no idle time".to_owned()))?;
    Ok(earliest..=latest)
}

pub struct Activity {
    /// Input up to this time was the agent's, or has been counted.
    known_until: Instant,
    sightings: u8,
}

impl Activity {
    pub fn new(now: Instant) -> Self {
        Self { known_until: now, sightings: 0 }
    }

    pub fn note_own_input(&mut self, now: Instant) {
        *self = Self::new(now + LATENCY);
    }

    pub fn is_new(&mut self, input: LastInput) -> bool {
        let is_new = *input.start() > self.known_until;
        if is_new {
            self.known_until = *input.end();
        }
        is_new
    }

    pub fn is_users(&mut self, input: LastInput) -> bool {
        let seen = u8::from(self.is_new(input));
        self.sightings = self.sightings.saturating_add(seen);
        self.sightings >= SIGHTINGS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_input_that_goes_on_after_the_agents_is_the_users() {
        // Each poll's last input, in milliseconds after the agent's own.
        for (polls, is_users) in [
            (&[5, 15, 25, 35][..], false),
            (&[200, 200, 201, 200, 201], false),
            (&[30, 90, 150, 150], false),
            (&[50, 60, 70], true),
        ] {
            let start = Instant::now();
            let mut activity = Activity::new(start);
            activity.note_own_input(start);
            let at = |time| start + Duration::from_millis(time);
            let found = polls.iter().any(|time| activity.is_users(at(*time)..=at(time + 2)));
            assert_eq!(found, is_users, "{polls:?}");
        }
    }
}
