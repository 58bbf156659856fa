use chrono::DateTime;
use proptest::prelude::*;

use super::*;
use crate::World;
use crate::content::tests::errors;
use crate::testing::kit::seeded;

fn world(keys: &str) -> Result<World, crate::WorldError> {
    World::inline(&format!("map = [{{ id = 1, grid = '.' }}]\n[[event]]\nname = 'Feast'\n{keys}"))
}

fn schedule(from: &str, until: &str, zone: &str) -> Schedule {
    let world = world(&format!("from = {from}\nuntil = {until}\ntime_zone = '{zone}'")).unwrap();
    world.content.events.get(0).unwrap().schedule
}

/// Reads a time in UTC.
fn ms(time: &str) -> i64 {
    DateTime::parse_from_rfc3339(&format!("{time}:00Z")).unwrap().timestamp_millis()
}

fn on(since: &str, until: &str) -> Span {
    Span { is_on: true, since_ms: ms(since), until_ms: ms(until) }
}

#[test]
fn an_event_is_on_from_its_start_until_just_before_its_end() {
    let once = schedule("2027-12-24T18:00:00Z", "2027-12-27T06:00:00Z", "Asia/Tokyo");
    let (from, until) = (ms("2027-12-24T18:00"), ms("2027-12-27T06:00"));
    assert_eq!(once.span_at(from - 1), Span { is_on: false, since_ms: i64::MIN, until_ms: from });
    assert_eq!(
        [from, until - 1].map(|now| once.span_at(now)),
        [on("2027-12-24T18:00", "2027-12-27T06:00"); 2]
    );
    assert_eq!(once.span_at(until), Span { is_on: false, since_ms: until, until_ms: i64::MAX });
}

#[test]
fn each_spelling_of_a_time_and_a_zone_means_the_same() {
    let once = |from| schedule(from, "2028-01-01T00:00:00Z", "europe/berlin");
    for from in [
        "2027-12-24T18:00:00+01:00",
        "2027-12-24T18:00:00",
        "2027-12-24 18:00",
        "'2027-12-24 18:00'",
        "'2027-12-24T17:00Z'",
    ] {
        assert_eq!(once(from), once("2027-12-24T17:00:00Z"), "{from}");
    }
    let weekly = |from| schedule(from, "'Sunday 24:00'", "America/New York");
    for from in ["'fri 18:00'", "'FRIDAY, 6:00 pm'", "' Friday  18:00:00'"] {
        assert_eq!(weekly(from), weekly("'Friday 18:00'"), "{from}");
    }
    assert_eq!(schedule("18:00:00", "'6:00'", "UTC"), schedule("'18:00'", "'06:00'", "UTC"));
}

#[test]
fn a_weekly_event_keeps_the_local_time_when_the_clocks_change() {
    let weekend = schedule("'Friday 18:00'", "'Monday 06:00'", "Europe/Berlin");
    let at = |time| weekend.span_at(ms(time));
    assert_eq!(at("2027-03-22T04:59"), on("2027-03-19T17:00", "2027-03-22T05:00"));
    assert_eq!(at("2027-03-28T12:00"), on("2027-03-26T17:00", "2027-03-29T04:00"));
    assert_eq!(
        at("2027-03-29T04:00"),
        Span { is_on: false, ..on("2027-03-29T04:00", "2027-04-02T16:00") }
    );
}

#[test]
fn a_time_that_is_skipped_counts_from_the_jump_and_one_that_is_repeated_from_its_first() {
    let night = schedule("'02:30'", "'04:00'", "Europe/Berlin");
    assert_eq!(night.span_at(ms("2027-03-28T01:00")), on("2027-03-28T01:00", "2027-03-28T02:00"));
    assert_eq!(night.span_at(ms("2027-10-31T01:15")), on("2027-10-31T00:30", "2027-10-31T03:00"));
    let skipped = schedule("'Sunday 02:10'", "'Sunday 02:40'", "Europe/Berlin");
    assert_eq!(skipped.span_at(ms("2027-03-22T00:00")).until_ms, ms("2027-04-04T00:10"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn spans_follow_one_another_in_every_zone(
        zone in prop::sample::select(&chrono_tz::TZ_VARIANTS[..]),
        days in prop::sample::select(&[1, 7][..]),
        start in 0.0..1.0,
        length in 0.01..0.9,
        now_ms in 0..4_000_000_000_000_i64,
    ) {
        let part = |share: f64| chrono::TimeDelta::minutes((share * 1440.0 * days as f64) as i64);
        let (period, from, until) = (part(1.0), part(start), part(start + length));
        let schedule = Schedule::Repeating { zone, period, from, until };
        let span = schedule.span_at(now_ms);
        let next = schedule.span_at(span.until_ms);
        prop_assert!((span.since_ms..span.until_ms).contains(&now_ms));
        prop_assert_eq!((next.is_on, next.since_ms), (!span.is_on, span.until_ms));
        // A recording may hold any time.
        prop_assert!([i64::MIN, i64::MAX].iter().all(|ms| !schedule.span_at(*ms).is_on));
    }
}

#[test]
fn the_multipliers_of_the_rules_and_of_all_events_multiply_up_to_a_limit() {
    let times = "from = 2000-01-01T00:00:00Z, until = 2001-01-01T00:00:00Z";
    let content = World::inline(&format!(
        "rules = {{ drop_multiplier = 2, experience_multiplier = 2 }}
        event = [{{ name = 'A', {times}, drop_multiplier = 900, experience_multiplier = 3 }},
                 {{ name = 'B', {times}, experience_multiplier = 1.5 }}]"
    ))
    .unwrap()
    .content;
    let (events, rules) = (&content.events, &content.rules);
    let CurrentEvents { on, until_ms } = events.at(ms("2000-06-01T00:00"));
    assert_eq!(
        (events.drop_multiplier(rules, on), events.experience_multiplier(rules, on)),
        (1000.0, 9.0)
    );
    assert_eq!(until_ms, ms("2001-01-01T00:00"));
}

#[test]
fn a_bad_event_is_named_by_line() {
    for (keys, error) in [
        (
            "from = 2027-12-24T18:00:00Z\nuntil = 2027-12-24T18:00:00Z",
            "5: until must be later than from",
        ),
        (
            "from = 2027-12-24T18:00:00Z\nuntil = 2027-12-27",
            r#"5: until needs a time of day as well, as in "2027-12-27 18:00""#,
        ),
        (
            "from = 'Friday'\nuntil = 'Monday 6:00'",
            r#"4: from needs a time of day as well, as in "Friday 18:00""#,
        ),
        (
            "from = '01/02/2027 18:00'\nuntil = '6:00'",
            "4: from must be written like 2027-12-24T18:00:00Z",
        ),
        ("from = 'Friday 18:00'\nuntil = '6:00'", "5: from and until must both have a date"),
        (
            "from = 'Friday 18:00'\nuntil = 2027-12-24T18:00:00Z",
            "5: from and until must both have a date",
        ),
        ("from = '0:00'\nuntil = '24:00'", "5: this starts and ends at the same time"),
        ("from = 'Friday 18:00'\nuntil = 'Monday 6:00'", "2: this entry has no time_zone;"),
        (
            "from = 2027-12-24T18:00:00\nuntil = 2027-12-25T18:00:00Z",
            "2: this entry has no time_zone;",
        ),
        (
            "from = '1:00'\nuntil = '2:00'\ntime_zone = 'berlin'",
            r#"6: there is no time zone named "berlin"; did you mean "Europe/Berlin"?"#,
        ),
        ("from = 2027-12-24T18:00:00Z", "2: this event entry has no until"),
        (
            "from = 2027-12-24T18:00:00Z\nuntil = 2027-12-25T18:00:00Z\ndrop_multiplier = -1",
            "6: drop_multiplier must be a number from 0 to 1000",
        ),
    ] {
        let errors = errors(world(keys));
        assert!(
            errors.len() == 1 && errors[0].starts_with(&format!("inline world:{error}")),
            "{errors:?}"
        );
    }
}

#[test]
fn a_night_that_ends_on_its_own_day_and_hours_outside_their_event_are_warned_of() {
    let warned = |until: &str, hours: &str| {
        let world = World::inline(&format!(
            "time_zone = 'UTC'
            npc = [{{ id = 1, name = 'Elf' }}]
            event = [{{ name = 'Feast', from = 'Friday 22:00', until = '{until}' }}]
            map = [{{ id = 1, grid = '.', spawns = [{{ npc = 1, at = [0, 0], event = 'Feast', hours = '{hours}' }}] }}]"
        ));
        crate::content::tests::warnings(&world.unwrap()).join("\n")
    };
    assert_eq!(warned("Saturday 02:00", "01:00-09:00"), "");
    assert!(warned("Friday 02:00", "01:00-09:00").contains(":3: until is earlier on the same day"));
    assert!(
        warned("Saturday 02:00", "02:00-09:00")
            .contains(":4: this spawn's event is never on in its hours")
    );
}

#[test]
fn names_are_unique_and_events_are_limited() {
    let events = |names: &mut dyn Iterator<Item = String>| {
        let events =
            names.map(|name| format!("{{ name = '{name}', from = '1:00', until = '2:00' }},\n"));
        errors(World::inline(&format!(
            "time_zone = 'UTC'\nevent = [{}]",
            String::from_iter(events)
        )))
    };
    assert_eq!(
        events(&mut ["A", "a"].into_iter().map(String::from)),
        [r#"inline world:3: event "a" is already defined at inline world:2"#]
    );
    assert_eq!(
        events(&mut (0..129).map(|n| n.to_string())),
        ["inline world:130: a world has at most 128 events"]
    );
}
