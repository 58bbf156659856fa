//! Rolls one blow through the world's formulas.

use rand::RngExt;

use crate::content::Content;
use crate::content::formula::{Figures, Scope, Var};
use crate::protocol::MAX_THREE;
use crate::sim::Dice;

/// Returns the damage done, which is 0 for a miss.
pub fn roll(
    content: &Content,
    attacker: Figures,
    target: &Figures,
    critical: bool,
    dice: &mut Dice,
) -> i32 {
    let [least, most] = [Var::MinDamage, Var::MaxDamage].map(|var| attacker.get(var) as i32);
    let rolled = dice.random_range(least..=most.max(least));
    let aim: f64 = dice.random();
    // As in EOSERV, one roll decides both the hit and the luck.
    let critical = critical || aim < content.rules.fights.critical_chance;
    let formulas = &content.formulas;
    let modifier = match [&attacker, target].map(|fighter| fighter.get(Var::Npc) != 0.0) {
        // The modifier says how much easier NPCs are.
        [true, _] => formulas.modifier.recip(),
        [false, true] => formulas.modifier,
        [false, false] => formulas.pk_modifier,
    };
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
