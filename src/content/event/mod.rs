//! Events, which change the game for a while. Whether one is on depends only on the time, so
//! nothing of it is saved.

mod schedule;
#[cfg(test)]
mod tests;
mod times;

use chrono_tz::Tz;

pub(crate) use self::schedule::{Schedule, Span};
pub(crate) use self::times::{dated_ms, read_zone};
use super::document::{Node, Table, at_most};
use super::notice::MAX_NOTICE_CHARS;
use super::report::{Located, Place, Report, hint};
use super::settings::{DROP_MULTIPLIERS, EXPERIENCE_MULTIPLIERS, Rules};

/// An [`EventSet`] has a bit for each.
const MAX_EVENTS: usize = 128;
const NAME_CHARS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Event {
    pub name: String,
    pub schedule: Schedule,
    /// The zone in which the event's times are shown.
    pub zone: Tz,
    pub experience_multiplier: f64,
    pub drop_multiplier: f64,
    /// Players read this as the event starts, and when they log in while it is on.
    pub announcement: Option<String>,
    pub end_announcement: Option<String>,
    pub(super) place: Place,
}

/// Some of a world's events, by their positions. Another version of the world has other positions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct EventSet(u128);

impl EventSet {
    pub fn has(self, position: usize) -> bool {
        self.0 >> position & 1 == 1
    }

    pub fn with(self, position: usize) -> Self {
        Self(self.0 | 1 << position)
    }
}

/// The events that are on, and when one next starts or ends.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CurrentEvents {
    pub on: EventSet,
    pub until_ms: i64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Events {
    all: Vec<Event>,
    /// The zone of each time that names none.
    zone: Option<Tz>,
    /// Whether a file or an event was refused, so that a missing name or zone may be in it.
    is_partial: bool,
}

impl Events {
    pub(super) fn read(
        entries: Vec<Table<'_>>,
        zone: Option<Node<'_>>,
        all_parsed: bool,
        report: &mut Report,
    ) -> Self {
        let zone = zone.map(|node| read_zone(node, report));
        let zone = zone.or((!all_parsed).then_some(Tz::UTC));
        let mut events = Self { zone, is_partial: !all_parsed, ..Self::default() };
        for entry in at_most(entries, MAX_EVENTS, report) {
            let event = events.read_one(entry, report);
            events.is_partial |= event.is_none();
            events.all.extend(event);
        }
        events
    }

    /// Returns the first time from `now_ms` on that a text such as `Friday 18:00` names, in the
    /// world's time zone or else in UTC. A date may lie before `now_ms`.
    pub fn next_time(&self, text: &str, now_ms: i64) -> Result<i64, String> {
        times::next_time(text, self.zone.unwrap_or(Tz::UTC), now_ms)
    }

    fn read_one(&self, mut entry: Table<'_>, report: &mut Report) -> Option<Event> {
        let name = entry.require(report, "name").and_then(|node| {
            let name = node.game_text(report, NAME_CHARS)?;
            match self.all.iter().find(|other| other.has_name(&name)) {
                _ if name.trim().is_empty() => node.fail(report, "an event's name cannot be empty"),
                Some(Event { place, .. }) => {
                    node.fail(report, format!("event {name:?} is already defined at {place}"))
                }
                None => Some(name),
            }
        });
        let zone = entry.get("time_zone").map(|node| read_zone(node, report)).or(self.zone);
        let ends = ["from", "until"].map(|key| entry.require(report, key));
        let schedule = times::read_from_until(entry.node, ends, zone, report);
        let [experience_multiplier, drop_multiplier] = [
            ("experience_multiplier", EXPERIENCE_MULTIPLIERS),
            ("drop_multiplier", DROP_MULTIPLIERS),
        ]
        .map(|(key, range)| entry.get(key)?.number(report, range))
        .map(|multiplier| multiplier.unwrap_or(1.0));
        let [announcement, end_announcement] = ["announcement", "end_announcement"]
            .map(|key| entry.text(report, key, MAX_NOTICE_CHARS));
        let place = entry.node.place();
        entry.finish(report);
        Some(Event {
            name: name?,
            schedule: schedule?,
            zone: zone.unwrap_or(Tz::UTC),
            experience_multiplier,
            drop_multiplier,
            announcement,
            end_announcement,
            place,
        })
    }

    pub fn get(&self, position: usize) -> Option<&Event> {
        self.all.get(position)
    }

    /// Returns every event with its position.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Event)> {
        self.all.iter().enumerate()
    }

    pub fn among(&self, set: EventSet) -> impl Iterator<Item = &Event> {
        self.iter().filter(move |(position, _)| set.has(*position)).map(|(_, event)| event)
    }

    /// Returns the position of the event with this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        self.all.iter().position(|event| event.has_name(name)).ok_or_else(|| {
            let hint = hint(name, self.all.iter().map(|event| event.name.as_str()));
            format!("there is no event named {name:?}{hint}")
        })
    }

    /// Reads an event's name, and returns the event's position.
    pub(super) fn require(&self, node: Node<'_>, report: &mut Report) -> Option<usize> {
        let found = self.find(node.string(report)?);
        if self.is_partial { found.ok() } else { report.ok(&node, found) }
    }

    /// Reads an entry's hours of each day, written as `"20:00-06:00"` in `zone` or else the world's.
    pub(super) fn read_hours(
        &self,
        entry: Node<'_>,
        node: Node<'_>,
        zone: Option<Tz>,
        report: &mut Report,
    ) -> Option<Schedule> {
        times::read_hours(entry, node, zone.or(self.zone), report)
    }

    pub fn at(&self, now_ms: i64) -> CurrentEvents {
        let mut current = CurrentEvents { on: EventSet::default(), until_ms: i64::MAX };
        for (position, event) in self.iter() {
            let Span { is_on, until_ms, .. } = event.schedule.span_at(now_ms);
            current.on = if is_on { current.on.with(position) } else { current.on };
            current.until_ms = current.until_ms.min(until_ms);
        }
        current
    }

    pub fn drop_multiplier(&self, rules: &Rules, on: EventSet) -> f64 {
        let events = self.among(on).map(|event| event.drop_multiplier);
        product(rules.drop_multiplier, events).min(*DROP_MULTIPLIERS.end())
    }

    pub fn experience_multiplier(&self, rules: &Rules, on: EventSet) -> f64 {
        let events = self.among(on).map(|event| event.experience_multiplier);
        product(rules.experience_multiplier, events).min(*EXPERIENCE_MULTIPLIERS.end())
    }
}

/// Multiplies without reaching infinity, which a later 0 would turn into no number at all.
fn product(first: f64, others: impl Iterator<Item = f64>) -> f64 {
    others.fold(first, |product, next| (product * next).min(f64::MAX))
}

impl Event {
    pub fn has_name(&self, name: &str) -> bool {
        self.name.trim().to_lowercase() == name.trim().to_lowercase()
    }
}
