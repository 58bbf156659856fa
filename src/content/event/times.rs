//! Reads time zones, and the times at which something starts and ends.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};
use chrono_tz::{TZ_VARIANTS, Tz};
use toml::value::{Datetime, Offset};

use super::schedule::{Schedule, unix_ms};
use crate::content::document::Node;
use crate::content::report::{Located, Report, suggestion};

const FORMS: &str = r#"written like 2027-12-24T18:00:00Z, "Friday 18:00" or "18:00""#;

/// The admin page shows a problem that is worded like this beside the key that is missing.
const NO_ZONE: &str = r#"this entry has no time_zone; its times need one, such as "Europe/Berlin", unless the world has one"#;

/// A start or an end, as it was written.
#[derive(Clone, Copy)]
enum Moment {
    Exact {
        unix_ms: i64,
    },
    Local(NaiveDateTime),
    /// A time within each day or week.
    Repeating {
        period: TimeDelta,
        at: TimeDelta,
    },
}

/// Reads a zone's name, in any letter case. After an error it returns UTC, so that the times in
/// that zone are not reported too.
pub(crate) fn read_zone(node: Node<'_>, report: &mut Report) -> Tz {
    let Some(name) = node.string(report) else { return Tz::UTC };
    let wanted = name.trim().replace(' ', "_");
    let zone = TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(&wanted));
    zone.unwrap_or_else(|| {
        let city = format!("/{}", wanted.to_lowercase());
        let names = TZ_VARIANTS.map(Tz::name);
        let of_city = names.into_iter().find(|name| name.to_lowercase().ends_with(&city));
        let hint = suggestion(of_city.unwrap_or(name), names);
        let hint = hint.unwrap_or(r#"; write a name like "Europe/Berlin", or "UTC""#.into());
        report.error(node, format!("there is no time zone named {name:?}{hint}"));
        Tz::UTC
    })
}

/// Reads a time of day, such as `18:00` or `6:30 pm`, as the time since midnight.
fn time_of_day(text: &str) -> Option<TimeDelta> {
    let text = text.trim();
    let parse = |form| NaiveTime::parse_from_str(text, form).ok();
    match ["%H:%M", "%H:%M:%S", "%I:%M %p"].into_iter().find_map(parse) {
        Some(time) => Some(time - NaiveTime::MIN),
        None => matches!(text, "24:00" | "24:00:00").then_some(TimeDelta::days(1)),
    }
}

fn parse_moment(text: &str) -> Option<Moment> {
    if let Some(at) = time_of_day(text) {
        return Some(Moment::Repeating { period: TimeDelta::days(1), at });
    }
    if let Some((day, time)) = text.split_once(' ')
        && let Ok(day) = day.trim_end_matches(',').parse::<Weekday>()
    {
        let at = TimeDelta::days(day.num_days_from_monday().into()) + time_of_day(time)?;
        return Some(Moment::Repeating { period: TimeDelta::weeks(1), at });
    }
    let Datetime { date, time, offset } = text.parse().ok()?;
    let (date, time) = (date?, time?);
    let day = NaiveDate::from_ymd_opt(date.year.into(), date.month.into(), date.day.into())?;
    let second = time.second.unwrap_or(0).min(59);
    let local = day.and_hms_opt(time.hour.into(), time.minute.into(), second.into())?;
    let minutes = match offset {
        None => return Some(Moment::Local(local)),
        Some(Offset::Z) => 0,
        Some(Offset::Custom { minutes }) => i64::from(minutes),
    };
    Some(Moment::Exact { unix_ms: local.and_utc().timestamp_millis() - minutes * 60_000 })
}

/// Reads a date, with or without a time of day. With no offset, it is in UTC.
pub(crate) fn dated_ms(text: &str) -> Option<i64> {
    match parse_moment(text).or_else(|| parse_moment(&format!("{text} 00:00")))? {
        Moment::Exact { unix_ms } => Some(unix_ms),
        Moment::Local(local) => Some(unix_ms(local, Tz::UTC)),
        Moment::Repeating { .. } => None,
    }
}

pub(super) fn next_time(text: &str, zone: Tz, now_ms: i64) -> Result<i64, String> {
    Ok(match parse_moment(text).ok_or(format!("{text:?} is not a time {FORMS}"))? {
        Moment::Exact { unix_ms } => unix_ms,
        Moment::Local(local) => unix_ms(local, zone),
        Moment::Repeating { period, at } => {
            let until = at + TimeDelta::hours(2);
            let schedule = Schedule::Repeating { zone, period, from: at, until };
            let before = schedule.span_at(now_ms - 1);
            if before.is_on { schedule.span_at(before.until_ms).until_ms } else { before.until_ms }
        }
    })
}

fn read_moment(node: Node<'_>, report: &mut Report) -> Option<Moment> {
    let text = node.as_str().unwrap_or(node.source()).trim();
    parse_moment(text).or_else(|| match parse_moment(&format!("{text} 00:00")) {
        // A day alone does not say whether the day itself is included.
        Some(_) => {
            let cause = format!(r#"needs a time of day as well, as in "{text} 18:00""#);
            node.fail(report, format!("{} {cause}", node.key))
        }
        None => node.expected(report, FORMS),
    })
}

fn schedule(from: Moment, until: Moment, zone: Option<Tz>) -> Result<Schedule, &'static str> {
    const MIXED: &str = "from and until must both have a date, both a day of the week, or neither";
    let zone = zone.ok_or(NO_ZONE);
    let exact = |moment| match moment {
        Moment::Exact { unix_ms } => Ok(unix_ms),
        Moment::Local(local) => Ok(unix_ms(local, zone?)),
        Moment::Repeating { .. } => Err(MIXED),
    };
    match (from, until) {
        (Moment::Repeating { period, at: from }, Moment::Repeating { period: other, at }) => {
            let length = (at - from).num_seconds().rem_euclid(period.num_seconds());
            if period != other {
                Err(MIXED)
            } else if length == 0 {
                Err("this starts and ends at the same time")
            } else {
                let until = from + TimeDelta::seconds(length);
                Ok(Schedule::Repeating { zone: zone?, period, from, until })
            }
        }
        _ => match (exact(from)?, exact(until)?) {
            (from_ms, until_ms) if from_ms < until_ms => Ok(Schedule::Once { from_ms, until_ms }),
            _ => Err("until must be later than from"),
        },
    }
}

/// Reports why a schedule failed: at its `entry` if that lacks a zone, and otherwise at `node`.
fn reported(
    schedule: Result<Schedule, &str>,
    entry: Node<'_>,
    node: Node<'_>,
    report: &mut Report,
) -> Option<Schedule> {
    let place = if schedule == Err(NO_ZONE) { entry.place() } else { node.place() };
    schedule.map_err(|cause| report.error(place, cause)).ok()
}

pub(super) fn read_from_until(
    entry: Node<'_>,
    [from, until]: [Option<Node<'_>>; 2],
    zone: Option<Tz>,
    report: &mut Report,
) -> Option<Schedule> {
    let [start, end] = [from, until].map(|node| read_moment(node?, report));
    if let (Moment::Repeating { period, at: start }, Moment::Repeating { at: end, .. }) =
        (start?, end?)
        && period == TimeDelta::weeks(1)
        && start.num_days() == end.num_days()
        && end < start
    {
        report
            .warn(until?, "until is earlier on the same day as from, so this lasts over six days");
    }
    reported(schedule(start?, end?, zone), entry, until?, report)
}

/// Reads the hours of each day, written as `"20:00-06:00"`.
pub(super) fn read_hours(
    entry: Node<'_>,
    node: Node<'_>,
    zone: Option<Tz>,
    report: &mut Report,
) -> Option<Schedule> {
    let daily =
        |text| Some(Moment::Repeating { period: TimeDelta::days(1), at: time_of_day(text)? });
    let ends = node.as_str().and_then(|text| text.split_once(['-', '–']).or(text.split_once("to")));
    let Some((from, until)) = ends.and_then(|(from, until)| daily(from).zip(daily(until))) else {
        return node.expected(report, r#"written like "20:00-06:00""#);
    };
    reported(schedule(from, until, zone), entry, node, report)
}
