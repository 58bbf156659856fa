//! The tiles that an attack marks, and the warning that it shows on them.

use crate::content::document::{Node, Table};
use crate::content::report::Report;
use crate::protocol::MAX_SAFE_SHORT;

/// The widest area, which has 49 tiles. Clients play an effect's sound once for each tile.
const MAX_RADIUS: f64 = 4.0;

/// The time that a player is given for each step out of an area, and again to notice the warning.
const STEP_ALLOWANCE_MS: i64 = 500;

/// In the stock client's files, this is a small fire.
const WARNING_GRAPHIC: i32 = 1;

/// Clients show each frame of an effect for this long.
const FRAME_MS: i64 = 120;

/// How many frames each stock effect lasts, from graphic 1 on. eoweb and EndlessClient agree.
const STOCK_FRAMES: [u8; 34] = [
    8, 16, 8, 8, 14, 5, 16, 16, 6, 5, 8, 32, 12, 6, 6, 12, 7, 7, 8, 15, 7, 20, 6, 20, 8, 10, 10, 4,
    10, 12, 15, 12, 16, 5,
];

/// How many frames clients give an effect that they know nothing of.
const OTHER_FRAMES: u8 = 8;

/// The keys that only an ability with an area takes.
pub(super) const KEYS: [&str; 2] = ["around", "warning_graphic"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Area {
    /// How far the area reaches from its centre, in a straight line.
    pub radius: f64,
    /// Whether the centre is the NPC's own tile. Otherwise it is the target's.
    pub is_around_self: bool,
    pub warning_graphic: i32,
}

fn stock_frames(graphic: i32) -> Option<u8> {
    STOCK_FRAMES.get(usize::try_from(graphic - 1).ok()?).copied()
}

impl Area {
    /// Reads an ability's `area`, and the keys that go with it.
    pub(super) fn read(node: Node<'_>, table: &mut Table<'_>, report: &mut Report) -> Option<Self> {
        let radius = node.number(report, 1.0..=MAX_RADIUS);
        let centres = [("target", false), ("self", true)];
        let is_around_self =
            table.get("around").map_or(Some(false), |node| node.choice(report, &centres));
        let warning_graphic = table.get("warning_graphic").and_then(|node| {
            let graphic = node.integer(report, 1..=MAX_SAFE_SHORT)?;
            if stock_frames(graphic).is_none() {
                let last = STOCK_FRAMES.len();
                let cause = format!("stock clients have graphics 1 to {last}, and would show no warning for {graphic}");
                report.warn(node, cause);
            }
            Some(graphic)
        });
        Some(Self {
            radius: radius?,
            is_around_self: is_around_self?,
            warning_graphic: warning_graphic.unwrap_or(WARNING_GRAPHIC),
        })
    }

    /// Returns the time that a player needs to notice the warning and to walk out, from the centre
    /// or from beside the NPC that stands there.
    pub fn escape_ms(self) -> i64 {
        let steps = self.radius as i64 + i64::from(!self.is_around_self);
        (steps + 1) * STEP_ALLOWANCE_MS
    }

    /// Returns how long a client shows the warning each time that it is sent.
    pub fn warning_ms(self) -> i64 {
        i64::from(stock_frames(self.warning_graphic).unwrap_or(OTHER_FRAMES)) * FRAME_MS
    }

    /// Reports a wind-up that leaves a player no time to step out.
    pub(super) fn check_windup(self, windup_ms: i64, node: Node<'_>, report: &mut Report) {
        let advice = format!("make it at least {}", self.escape_ms());
        if windup_ms == 0 {
            report.error(node, format!("an area shows no warning at a windup_ms of 0; {advice}"));
        } else if windup_ms < self.escape_ms() {
            let cause = format!("windup_ms {windup_ms} is too short to step out of this area");
            report.warn(node, format!("{cause}; {advice}"));
        }
    }
}
