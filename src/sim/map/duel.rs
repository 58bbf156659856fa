//! Fights one character against one NPC in an empty room, many times over.

use std::sync::Arc;

use super::{Action, Input, Live, MapSim};
use crate::content::map::Map;
use crate::content::npc::NpcKind;
use crate::content::{Content, Spot};
use crate::protocol::geometry::{ahead, at, towards};
use crate::protocol::{STEP_MS, SWING_MS, TIMESTAMPS_PER_DAY};
use crate::records::{CharacterRecord, MapRecord};
use crate::sim::SessionId;
use crate::sim::character::{Character, Stats, recovered};
use crate::sim::scene::{Arrival, Traveller, shift_ms};

/// A fight that lasts this long is a draw.
pub const MAX_FIGHT_MS: i64 = 300_000;

/// The room's size. It leaves space for an archer to retreat, and has walls to corner the archer
/// against.
const ROOM_TILES: i32 = 21;
const STARTING_GAP: i32 = 4;

/// A fight that is shown has a frame this often at most, and this many bodies in all its frames.
const FRAME_MS: i64 = 200;
const MAX_SHOWN_BODIES: usize = 10_000;

const PLAYER: SessionId = SessionId(1);

pub struct Duel {
    content: Arc<Content>,
    pub room: Arc<Map>,
    pub character: Character,
}

#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    pub fights: u32,
    /// How long each win took.
    pub wins_ms: Vec<i64>,
    pub deaths: usize,
    pub draws: usize,
    /// The HP lost in all the wins together.
    pub hp_lost: i64,
    /// The time that all the fights took.
    pub fighting_ms: i64,
    /// The time spent sitting to regain full HP between fights, or `None` if sitting does not heal.
    pub resting_ms: Option<f64>,
}

impl Duel {
    pub fn new(
        content: Arc<Content>,
        kind: &NpcKind,
        map: i32,
        speed: i32,
        record: CharacterRecord,
    ) -> Self {
        let mut character = Character::load(record, &content);
        character.standing.spot =
            Spot { map, tile: at(ROOM_TILES / 2, ROOM_TILES / 2 + STARTING_GAP) };
        character.standing.sitting = false;
        Self { content, room: Arc::new(Map::room(map, ROOM_TILES, kind.id, speed)), character }
    }

    pub fn run(&self, fights: u32, seed: u64) -> Tally {
        self.run_while(seed, |fought| fought < fights)
    }

    /// Fights until `goes_on`, which is given the number of fights so far, returns false.
    pub fn run_while(&self, seed: u64, mut goes_on: impl FnMut(u32) -> bool) -> Tally {
        let (mut tally, mut hp_to_regain) = (Tally::default(), 0);
        let (rules, Stats { max_hp, .. }) = (&self.content.rules, self.character.stats);
        while goes_on(tally.fights) {
            let (took_ms, hp, has_won) =
                self.fight(seed ^ u64::from(tally.fights) << 32, |_, _| {});
            tally.fights += 1;
            tally.fighting_ms += took_ms;
            let left = if hp > 0 { hp } else { self.character.revived_hp(&self.content) };
            hp_to_regain += i64::from(max_hp - left);
            tally.wins_ms.extend(has_won.then_some(took_ms));
            tally.hp_lost += i64::from(has_won) * i64::from(max_hp - hp);
            tally.deaths += usize::from(hp == 0);
            tally.draws += usize::from(hp > 0 && !has_won);
        }
        let per_turn = recovered(0, max_hp, rules.sitting_recover_share, 1, rules);
        let turns = hp_to_regain as f64 / f64::from(per_turn.max(1));
        tally.resting_ms =
            (per_turn > 0 || hp_to_regain == 0).then_some(turns * rules.recover_ms as f64);
        tally
    }

    /// Returns each change in the first fight of a seed, with its time. The frames of a long fight
    /// with many minions stop early.
    pub fn frames(&self, seed: u64) -> Vec<(i64, Live)> {
        let (mut frames, mut bodies) = (Vec::<(i64, Live)>::new(), 0);
        self.fight(seed, |sim, took_ms| {
            if bodies >= MAX_SHOWN_BODIES {
                return;
            }
            // The duel's NPC has the first index.
            let (at_ms, live) =
                ((took_ms + FRAME_MS - 1) / FRAME_MS * FRAME_MS, sim.inspect(Some(1)));
            if let Some((_, replaced)) = frames.pop_if(|(last_ms, _)| *last_ms == at_ms) {
                bodies -= replaced.size();
            }
            if frames.last().is_none_or(|(_, last)| *last != live) {
                bodies += live.size();
                frames.push((at_ms, live));
            }
        });
        frames
    }

    /// Has the character walk up and swing, at a client's pace. Returns the time taken, the HP
    /// left, and whether it won. `watch` is shown the map after each step.
    fn fight(&self, seed: u64, mut watch: impl FnMut(&MapSim, i64)) -> (i64, i32, bool) {
        // The fight starts on a tick, so that the map's id does not decide who strikes first.
        let start_ms = shift_ms(self.room.id);
        let mut sim = MapSim::new(
            self.content.clone(),
            self.room.clone(),
            MapRecord::default(),
            seed,
            start_ms,
        );
        let (mut character, stats) = (self.character.clone(), self.character.stats);
        character.standing.hp = stats.max_hp;
        let next_recovery_ms = start_ms + self.content.rules.recover_ms;
        let traveller = Traveller::new(1, character, next_recovery_ms);
        drop(sim.handle(start_ms, Input::Arrive(PLAYER, Box::new(traveller), Arrival::Login)));
        if let Some(player) = sim.scene.players.get_mut(&PLAYER) {
            // Arriving recalculates the stats, which would discard any that the caller has set.
            (player.character.stats, player.character.standing.hp) = (stats, stats.max_hp);
        }
        let mut ready_ms = start_ms;
        loop {
            let took_ms = sim.scene.now_ms - start_ms;
            watch(&sim, took_ms);
            let Some((player, tick_ms)) = sim.scene.players.get(&PLAYER).zip(sim.next_tick_ms())
            else {
                return (took_ms, 0, false);
            };
            let (here, hp) = (player.tile(), player.character.standing.hp);
            let npc = sim.npcs.living().next().map(|npc| npc.tile);
            let Some(there) = npc.filter(|_| took_ms < MAX_FIGHT_MS) else {
                return (took_ms, hp, npc.is_none());
            };
            if tick_ms <= ready_ms {
                drop(sim.handle(tick_ms, Input::Tick));
                continue;
            }
            let (direction, timestamp) =
                (towards(here, there), (ready_ms / 10) as i32 % TIMESTAMPS_PER_DAY);
            // A minion that stands in the way is fought first.
            let (action, cost_ms) = match sim.npcs.tiles.is_taken(ahead(here, direction)) {
                true => (Action::Attack { direction, timestamp }, SWING_MS),
                false => (
                    Action::Walk {
                        direction,
                        to: ahead(here, direction),
                        timestamp,
                        through_players: false,
                    },
                    STEP_MS,
                ),
            };
            if let Some(player) = sim.scene.players.get_mut(&PLAYER) {
                // A real player would take the step that `rules.max_swings_in_place` asks for.
                player.pace.note_step();
            }
            drop(sim.handle(ready_ms, Input::Act(PLAYER, action)));
            ready_ms += cost_ms;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::kit::{TestWorld, assert_about};

    fn duel(setup: TestWorld, npc: &str, fights: u32, seed: u64) -> Tally {
        let content = setup.world().content;
        let record = Character::create("ann".into(), Default::default(), &content);
        Duel::new(
            content.clone(),
            content.find_npc(npc).unwrap(),
            1,
            if npc == "Dummy" { 7 } else { 1 },
            record,
        )
        .run(fights, seed)
    }

    fn dummy(hp: i32) -> TestWorld {
        let keys = format!("name = 'Dummy', type = 'passive', hp = {hp}");
        TestWorld::new().npc(&keys)
    }

    #[test]
    fn a_win_takes_the_walk_and_a_swing_for_each_hp() {
        let tally = duel(dummy(5), "Dummy", 3, 0);
        assert_eq!(tally.wins_ms, [3 * 480 + 4 * 600; 3]);
        assert_eq!((tally.hp_lost, tally.resting_ms), (0, Some(0.0)));
    }

    #[test]
    fn a_fight_without_luck_goes_the_same_on_a_map_of_another_shift() {
        let content = TestWorld::new().world().content;
        let record = Character::create("ann".into(), Default::default(), &content);
        let kind = content.find_npc("Reaper").unwrap();
        let on = |map| Duel::new(content.clone(), kind, map, 1, record.clone()).run(1, 0);
        assert_eq!(on(2), on(1));
    }

    #[test]
    fn a_death_and_a_draw_are_told_apart_and_a_death_costs_rest() {
        let lost = duel(TestWorld::new(), "Reaper", 2, 0);
        // The character regains half of its HP twice, at a fifth every 90 s.
        assert_eq!((lost.deaths, lost.draws, lost.resting_ms), (2, 0, Some(450_000.0)));
        let drawn = duel(dummy(9999), "Dummy", 1, 0);
        assert_eq!((drawn.deaths, drawn.draws, drawn.fighting_ms), (0, 1, MAX_FIGHT_MS));
    }

    #[test]
    fn the_character_cuts_through_a_minion_in_its_way_and_dodges_no_area() {
        let king = "name = 'King', type = 'aggressive', hp = 9, brain = 'tactical', leash = 0, \
            act_ms = 200, abilities = [{ summon = 'Post' }, { range = 6, area = 4, damage = 50, cooldown_ms = 60000 }]";
        let post = "name = 'Post', type = 'passive', hp = 2, act_ms = 60000";
        let tally = duel(TestWorld::new().npc(king).npc(post), "King", 1, 0);
        assert_eq!(tally.wins_ms, [3 * 480 + (2 + 8) * 600]);
        assert!(tally.hp_lost >= 50, "{tally:?}");
    }

    #[test]
    fn the_frames_show_the_first_fight_from_its_start_to_its_end() {
        let content = dummy(5).world().content;
        let record = Character::create("ann".into(), Default::default(), &content);
        let duel = Duel::new(content.clone(), content.find_npc("Dummy").unwrap(), 1, 7, record);
        let frames = duel.frames(0);
        let [(first_ms, first), .., (last_ms, last)] = &frames[..] else { panic!("too few") };
        assert_eq!((*first_ms, first.size(), last.size()), (0, 2, 1));
        assert!((0..FRAME_MS).contains(&(last_ms - duel.run(1, 0).wins_ms[0])));
        assert!(frames.windows(2).all(|pair| pair[0].0 < pair[1].0 && pair[0].1 != pair[1].1));
    }

    #[test]
    fn each_fight_has_its_own_dice_and_a_seed_repeats_them() {
        let run = |seed| duel(dummy(1).set("formulas.hit_rate", "'0.25'"), "Dummy", 400, seed);
        assert_about(run(1).wins_ms.iter().filter(|ms| **ms == 3 * 480).count(), 400, 0.25);
        assert!(run(1) == run(1) && run(1) != run(2));
    }
}
