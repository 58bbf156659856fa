//! `events`: when each event is on.

use chrono::DateTime;
use serde_json::json;

use super::Outcome;
use super::output::{print, print_json};
use crate::content::Content;
use crate::content::event::{Event, Span};

/// Returns the span of an event that is on, or else its next one, or else `None`.
fn next_time(event: &Event, now_ms: i64) -> Option<Span> {
    let span = event.schedule.span_at(now_ms);
    let next = || event.schedule.span_at(span.until_ms);
    Some(if span.is_on { span } else { next() }).filter(|span| span.is_on)
}

pub(super) fn list(content: &Content, as_json: bool) -> Outcome {
    let now_ms = super::now_ms();
    let events = content.events.iter().map(|(_, event)| (event, next_time(event, now_ms)));
    if as_json {
        let row = |(event, span): (&Event, Option<Span>)| {
            let (from_ms, until_ms) = span.map(|span| (span.since_ms, span.until_ms)).unzip();
            let is_on = from_ms.is_some_and(|ms| ms <= now_ms);
            json!({ "name": event.name, "on": is_on, "from_ms": from_ms, "until_ms": until_ms })
        };
        return print_json(events.map(row).collect());
    }
    let lines = Vec::from_iter(events.map(|(Event { name, zone, .. }, span)| {
        let time = |ms| {
            let time = DateTime::from_timestamp_millis(ms).unwrap_or_default().with_timezone(zone);
            time.format("%A %Y-%m-%d %H:%M %Z").to_string()
        };
        match span {
            None => format!("{name} is over."),
            Some(span) if span.since_ms <= now_ms => {
                format!("{name} is on, until {}.", time(span.until_ms))
            }
            Some(span) => format!(
                "{name} is next on from {} until {}.",
                time(span.since_ms),
                time(span.until_ms)
            ),
        }
    }));
    print(&if lines.is_empty() { "This world has no events.".into() } else { lines.join("\n") })
}
