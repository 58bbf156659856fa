//! Rolls one blow through the world's formulas.

use rand::RngExt;

use crate::content::formula::{Figures, Formulas, Scope, Var};
use crate::protocol::MAX_THREE;
use crate::sim::Dice;

/// Returns the damage done, which is 0 for a miss.
pub fn roll(
    formulas: &Formulas,
    attacker: Figures,
    target: &Figures,
    critical: bool,
    dice: &mut Dice,
) -> i32 {
    let [least, most] = [Var::MinDamage, Var::MaxDamage].map(|var| attacker.get(var) as i32);
    let rolled = dice.random_range(least..=most.max(least));
    let aim: f64 = dice.random();
    // As in EOSERV, the modifier says how much easier NPCs are.
    let is_npc = attacker.get(Var::Npc) != 0.0;
    let modifier = if is_npc { formulas.modifier.recip() } else { formulas.modifier };
    let own = attacker
        .with([(Var::Damage, rolled), (Var::Critical, critical.into())])
        .with([(Var::Modifier, modifier)]);
    let mut scope = Scope { own: &own, target, random: &mut || dice.random() };
    if aim < formulas.hit_rate.value(&mut scope) {
        formulas.damage.whole(&mut scope, MAX_THREE)
    } else {
        0
    }
}
