//! When a routine is due.

use std::sync::Arc;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use porthole_protocol::{ErrorCode, Failure, Millis, Timetable};

use crate::Result;

const SHOWN_TIMES: usize = 3;

/// The system's time and zone, until it is set.
#[derive(Clone, Debug, Default)]
pub struct Clock(Arc<Mutex<Option<ZonedDateTime>>>);

impl Clock {
    /// The clock stands still from then on.
    pub fn set(&self, now: ZonedDateTime) {
        *self.0.lock() = Some(now);
    }

    pub fn now(&self) -> ZonedDateTime {
        self.0.lock().clone().unwrap_or_else(ZonedDateTime::now)
    }

    pub fn millis(&self) -> Millis {
        self.now().timestamp().as_millisecond()
    }
}

pub struct Schedule(Cron);

impl Schedule {
    pub fn parse(written: &str, clock: &Clock) -> Result<Self> {
        let refusal = |cause: String| {
            let message = format!(
                "{written:?} is no schedule: {cause}. Write minute, hour, day, month and weekday, \
                 such as `0 9 * * 1-5` for nine o'clock on weekdays"
            );
            Failure::new(ErrorCode::BadRequest, message)
        };
        // As in Vixie cron, a time of day that the clocks skip or repeat comes exactly once.
        let parser = CronParser::builder().fixed_time_rule(FixedTimeRule::NoWildcard);
        let parser = parser.seconds(Seconds::Disallowed).year(Year::Disallowed).build();
        let cron = parser.parse(written.trim()).map_err(|error| refusal(error.to_string()))?;
        match cron.find_next_occurrence(&clock.now(), false) {
            Ok(_) => Ok(Self(cron)),
            Err(_) => Err(refusal("that day never comes".to_owned())),
        }
    }

    /// However many times were missed since `settled`, as in a sleep, it is due once.
    pub fn is_due(&self, settled: Millis, now: &ZonedDateTime) -> bool {
        let Ok(settled) = Timestamp::from_millisecond(settled) else { return false };
        let next =
            self.0.find_next_occurrence(&settled.to_zoned_datetime(now.time_zone().clone()), false);
        next.is_ok_and(|next| next <= *now)
    }

    pub fn timetable(&self, clock: &Clock) -> Timetable {
        let times = self.0.iter_after(clock.now()).take(SHOWN_TIMES);
        let next = times.map(|time| time.timestamp().as_millisecond()).collect();
        Timetable { description: self.0.describe(), next }
    }
}
