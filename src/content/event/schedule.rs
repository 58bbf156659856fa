//! When something is on: once, every day or every week.

use chrono::{DateTime, Datelike, NaiveDateTime, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::{GapInfo, Tz};

/// The last moment of the year 9999. A recording may hold any time, and later ones have no date.
const LAST_MS: i64 = 253_402_300_799_999;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Schedule {
    Once {
        from_ms: i64,
        until_ms: i64,
    },
    /// Both times count on the zone's clocks from the start of a period, which is a day or a week
    /// that begins on Monday. `until` is after `from`, and may be in the next period.
    Repeating {
        zone: Tz,
        period: TimeDelta,
        from: TimeDelta,
        until: TimeDelta,
    },
}

/// A stretch of time through which a schedule is on, or off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub is_on: bool,
    /// This is `i64::MIN` if it has always been so.
    pub since_ms: i64,
    /// This is `i64::MAX` if it will always be so.
    pub until_ms: i64,
}

impl Schedule {
    /// Returns the span that holds a moment. It looks up a dozen local times, so keep the result
    /// until the span ends.
    pub fn span_at(&self, now_ms: i64) -> Span {
        let mut span = Span { is_on: false, since_ms: i64::MIN, until_ms: i64::MAX };
        for (from_ms, until_ms) in self.times_around(now_ms) {
            if until_ms <= now_ms {
                span.since_ms = until_ms;
            } else if from_ms <= now_ms {
                return Span { is_on: true, since_ms: from_ms, until_ms };
            } else {
                return Span { until_ms: from_ms, ..span };
            }
        }
        span
    }

    /// Returns, in order, the starts and ends of the last time before a moment and the first after.
    fn times_around(&self, now_ms: i64) -> Vec<(i64, i64)> {
        match *self {
            Self::Once { from_ms, until_ms } => vec![(from_ms, until_ms)],
            Self::Repeating { zone, period, from, until } => {
                let now = DateTime::from_timestamp_millis(now_ms.clamp(0, LAST_MS));
                let today = now.unwrap_or_default().with_timezone(&zone).date_naive();
                let days = i64::from(today.weekday().num_days_from_monday()) % period.num_days();
                let start = today.and_time(NaiveTime::MIN) - TimeDelta::days(days);
                let time = |n| [from, until].map(|it| unix_ms(start + period * n + it, zone));
                // A time that lies within the hour that the clocks skip does not take place.
                (-3..=2).map(time).filter(|[from, until]| from < until).map(Into::into).collect()
            }
        }
    }
}

/// Returns when a zone's clocks first show a time, or else when they jump over it.
pub(super) fn unix_ms(local: NaiveDateTime, zone: Tz) -> i64 {
    let first = zone.from_local_datetime(&local).earliest();
    let moment = first.or_else(|| GapInfo::new(&local, &zone)?.end);
    moment.map_or(local.and_utc().timestamp_millis(), |moment| moment.timestamp_millis())
}
