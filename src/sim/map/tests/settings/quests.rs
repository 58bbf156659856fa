//! The case for quests.

use super::Case;
use crate::testing::kit::{GOLD, TestWorld};

pub(super) const CASES: [Case; 1] = [("rules.quest_dialect", "'eoserv'", gold_from_done, 0, 1)];

fn gold_from_done(setup: TestWorld) -> i64 {
    let script = "main {} state A { action ResetDaily() } state Done { action GiveItem(1) }";
    let (game, ann) =
        setup.set("quest", format!("[{{ id = 0, script = '{script}' }}]")).with_ann(&[]);
    game.holds(ann, [GOLD])[0].into()
}
