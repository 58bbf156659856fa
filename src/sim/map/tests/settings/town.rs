//! The cases for inns, barbers, jukeboxes and marriage.

use super::Case;
use crate::sim::town::barber::tests::{cost_of_color_10, cost_of_style_20_at_level_2};
use crate::sim::town::inn::tests::{citizenships_changed, cost_of_a_night, cost_to_a_stranger};
use crate::sim::town::marriage::tests::{lawyers_fee, proposals_at_level_5};
use crate::sim::town::music::tests::spent_in_100_s;

pub(super) const CASES: [Case; 17] = [
    ("rules.citizens_must_leave_first", "true", |setup| citizenships_changed(setup, true), 1, 0),
    ("rules.citizens_leave_anywhere", "true", |setup| citizenships_changed(setup, false), 0, 1),
    ("rules.inn_guests", "'anyone'", cost_to_a_stranger, 0, 32),
    ("rules.sleep_base_price", "7", cost_of_a_night, 30, 37),
    (
        "rules.sleep_tp_price",
        "5",
        |setup| cost_to_a_stranger(setup.set("rules.inn_guests", "'anyone'")),
        32,
        40,
    ),
    ("rules.barber_base_price", "7", cost_of_style_20_at_level_2, 400, 407),
    ("rules.hair_colors", "11", cost_of_color_10, 0, 200),
    ("rules.marriage", "false", |setup| lawyers_fee(setup, false), 500, 0),
    ("rules.sleep_price", "3", cost_of_a_night, 30, 90),
    ("rules.barber_price", "7", cost_of_style_20_at_level_2, 400, 14),
    ("rules.hair_styles", "19", cost_of_style_20_at_level_2, 400, 0),
    ("rules.jukebox_price", "7", spent_in_100_s, 50, 14),
    ("rules.jukebox_tracks", "19", spent_in_100_s, 50, 0),
    ("rules.jukebox_seconds", "20", spent_in_100_s, 50, 125),
    ("rules.engagement_price", "7", |setup| lawyers_fee(setup, false), 500, 7),
    ("rules.divorce_price", "7", |setup| lawyers_fee(setup, true), 10_000, 7),
    ("rules.wedding_level", "6", proposals_at_level_5, 1, 0),
];
