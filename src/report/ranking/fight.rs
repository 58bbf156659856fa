//! How a character fares against an NPC.
//!
//! A [`Duel`] for every NPC at every level would take minutes. So where the two only trade plain
//! blows, the formulas are worked out once and the blows are drawn from that table.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::Rng;

use crate::content::Content;
use crate::content::formula::{Figures, Scope, Var};
use crate::content::npc::NpcKind;
use crate::protocol::{MAX_THREE, STEP_MS, SWING_MS};
use crate::records::CharacterRecord;
use crate::sim::duel::{Duel, MAX_FIGHT_MS};
use crate::sim::{Character, Dice, dice, recovered};

/// A table of blows has this many rolls of damage, spread evenly from the least to the most.
const ROLLS: usize = 8;
/// Fights are drawn until they have had this many swings, and there have been this many.
const SWINGS: i64 = 600;
const LEAST_FIGHTS: u32 = 10;
/// A character walks this far to each NPC, as in a duel.
const APPROACH_MS: i64 = 3 * STEP_MS;
/// A death costs this long, for the way back, besides the rest after it.
const DEATH_SECONDS: f64 = 60.0;

/// The means of many fights.
#[derive(Debug, Clone, Copy)]
pub(in crate::report) struct Outcome {
    pub win_rate: f64,
    pub fight_seconds: f64,
    /// The time spent resting, and coming back from death.
    pub pause_seconds: f64,
}

pub(in crate::report) struct Fights<'a> {
    content: &'a Arc<Content>,
    /// For each kind of NPC and speed, the last outcome and the level at which it is out of date.
    known: BTreeMap<(i32, i32), (Outcome, i32)>,
}

impl<'a> Fights<'a> {
    pub fn new(content: &'a Arc<Content>) -> Self {
        Self { content, known: BTreeMap::new() }
    }

    pub fn between(
        &mut self,
        record: &CharacterRecord,
        hunter: &Character,
        kind: &NpcKind,
        map: i32,
        speed: i32,
    ) -> Outcome {
        let (content, level) = (self.content, record.progress.level);
        if let Some((outcome, _)) =
            self.known.get(&(kind.id, speed)).filter(|(_, until)| level < *until)
        {
            return *outcome;
        }
        let known = if kind.phases().any(|phase| phase.tactics().is_some()) {
            let tally =
                Duel::new(content.clone(), kind, map, speed, record.clone()).run(LEAST_FIGHTS, 0);
            let (wins, deaths) = (tally.wins_ms.len() as f64, tally.deaths as f64);
            let sums = [wins, deaths, tally.fighting_ms as f64, tally.resting_ms.unwrap_or(0.0)];
            // Duels are slow, and a level matters less the more a character has.
            (Outcome::of(LEAST_FIGHTS, sums), level + 1 + level / 4)
        } else {
            (trade_blows(content, hunter, kind, map, speed), level + 1)
        };
        self.known.insert((kind.id, speed), known);
        known.0
    }
}

impl Outcome {
    fn of(fights: u32, sums: [f64; 4]) -> Self {
        let [win_rate, deaths, fight_ms, rest_ms] = sums.map(|sum| sum / f64::from(fights));
        let pause_seconds = rest_ms / 1000.0 + deaths * DEATH_SECONDS;
        Self { win_rate, fight_seconds: fight_ms / 1000.0, pause_seconds }
    }
}

/// For each roll of damage, the hit rate and the damage of a plain blow and of a critical one.
struct Blows {
    rolls: [[(f64, i32); 2]; ROLLS],
    critical_chance: f64,
}

impl Blows {
    fn new(content: &Content, attacker: &Figures, target: &Figures, modifier: f64) -> Self {
        let (least, formulas) = (attacker.get(Var::MinDamage), &content.formulas);
        let width = (attacker.get(Var::MaxDamage) - least).max(0.0) + 1.0;
        let rolls = std::array::from_fn(|nth| {
            let share = (nth as f64 + 0.5) / ROLLS as f64;
            [0.0, 1.0].map(|critical| {
                let rolled = least + (share * width).floor();
                let own = attacker.clone().with([
                    (Var::Damage, rolled),
                    (Var::Critical, critical),
                    (Var::Modifier, modifier),
                ]);
                let mut scope = Scope { own: &own, target, random: &mut || share };
                (formulas.hit_rate.value(&mut scope), formulas.damage.whole(&mut scope, MAX_THREE))
            })
        });
        Self { rolls, critical_chance: content.rules.fights.critical_chance }
    }

    fn draw(&self, is_critical: bool, dice: &mut Dice) -> i32 {
        let bits = dice.next_u64();
        let aim = (bits >> 32) as f64 / (1_u64 << 32) as f64;
        let Some(&[plain, critical]) = self.rolls.get(bits as usize % ROLLS) else { return 0 };
        let (hit_rate, damage) =
            if is_critical || aim < self.critical_chance { critical } else { plain };
        if aim < hit_rate { damage } else { 0 }
    }
}

fn trade_blows(
    content: &Content,
    hunter: &Character,
    kind: &NpcKind,
    map: i32,
    speed: i32,
) -> Outcome {
    let (rules, record, max_hp) = (&content.rules, &kind.record, hunter.stats.max_hp);
    let own = hunter.figures(content).with([(Var::Map, map)]);
    let npc = Figures::NONE.with([
        (Var::Npc, 1),
        (Var::Map, map),
        (Var::Level, record.level),
        (Var::Hp, kind.max_hp()),
        (Var::MaxHp, kind.max_hp()),
        (Var::MinDamage, record.min_damage),
        (Var::MaxDamage, record.max_damage + rules.fights.npc_extra_damage),
        (Var::Accuracy, record.accuracy),
        (Var::Evade, record.evade),
        (Var::Armor, record.armor),
    ]);
    let modifier = content.formulas.modifier;
    let (swings, strikes) = (
        Blows::new(content, &own, &npc, modifier),
        Blows::new(content, &npc, &own, modifier.recip()),
    );
    let act_ms = rules.act_ms.get(speed as usize).map(|ms| kind.act_ms.unwrap_or((*ms).into()));
    let (criticals, dice) = (rules.fights.critical_blows, &mut dice(0, b'r', 0));

    let (mut fights, mut wins, mut deaths, mut fought_ms, mut hp_to_regain) = (0, 0, 0, 0, 0_i64);
    while fights < LEAST_FIGHTS || fought_ms < SWINGS * SWING_MS {
        // An NPC acts at any point of its period. A passive one waits for the first swing, and it
        // faces any way until it strikes.
        let head_start_ms = if kind.is_aggressive() { STEP_MS } else { 0 };
        let phase_ms = |ms: i64| ms * (1 + i64::from(fights) * 7 % 10) / 10 - head_start_ms;
        let mut strike_ms = act_ms.map_or(i64::MAX, phase_ms);
        let mut is_turned_away = !kind.is_aggressive() && fights % 4 != 0;
        let (mut now_ms, mut hp, mut npc_hp) = (0, max_hp, kind.max_hp());
        while hp > 0 && npc_hp > 0 && now_ms < MAX_FIGHT_MS {
            if strike_ms <= now_ms {
                hp -= strikes.draw(false, dice);
                (strike_ms, is_turned_away) = (strike_ms + act_ms.unwrap_or(MAX_FIGHT_MS), false);
            } else {
                let is_unhurt = npc_hp == kind.max_hp();
                let is_critical =
                    criticals.from_behind && is_turned_away || criticals.unhurt_npc && is_unhurt;
                npc_hp -= swings.draw(is_critical, dice);
                now_ms += SWING_MS;
            }
        }
        fights += 1;
        fought_ms += now_ms.max(SWING_MS);
        wins += u32::from(npc_hp <= 0);
        deaths += u32::from(hp <= 0);
        hp_to_regain += i64::from(max_hp - if hp > 0 { hp } else { hunter.revived_hp(content) });
    }
    // Where sitting does not heal, players use potions, which take no time.
    let rest_ms = match recovered(0, max_hp, rules.sitting_recover_share, 1, rules) {
        0 => 0.0,
        per_turn => hp_to_regain as f64 / f64::from(per_turn) * rules.recover_ms as f64,
    };
    let fought_ms = fought_ms + APPROACH_MS * i64::from(fights);
    Outcome::of(fights, [wins.into(), deaths.into(), fought_ms as f64, rest_ms])
}
