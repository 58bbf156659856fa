//! The rules for blows, and for who gains by a kill.

use std::collections::BTreeSet;
use std::path::Path;

use super::kinds::*;
use super::{MAX_SECONDS, settings};
use crate::content::document::Node;
use crate::content::report::Report;
use crate::protocol::MAX_SHORT;

/// Which of an NPC's opponents gain by its death.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Winners {
    Killer,
    TopDamage,
    ByDamage,
    Evenly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PartyShare {
    Equal,
    ByLevel,
    None,
}

/// The cases in which a player's blow or spell is always critical.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Criticals {
    pub from_behind: bool,
    pub unhurt_npc: bool,
    pub unhurt_player: bool,
}

fn winners(default: Winners) -> Kind<Winners> {
    use Winners::*;
    let mut options = [
        ("killer", Killer),
        ("top_damage", TopDamage),
        ("by_damage", ByDamage),
        ("evenly", Evenly),
    ];
    options.sort_by_key(|(_, winners)| *winners != default);
    choice(options)
}

fn criticals() -> Kind<Criticals> {
    const WORDS: [&str; 3] = ["from_behind", "unhurt_npc", "unhurt_player"];
    fn of(cases: &[usize]) -> Criticals {
        let [from_behind, unhurt_npc, unhurt_player] = [0, 1, 2].map(|it| cases.contains(&it));
        Criticals { from_behind, unhurt_npc, unhurt_player }
    }
    let allowed = format!("any of {}", WORDS.join(", "));
    Kind::new(of(&[0]), r#"["from_behind"]"#, allowed, |node, report| {
        let words = node.list(report).into_iter().filter_map(|it| it.word(report, &WORDS));
        Some(of(&Vec::from_iter(words)))
    })
}

/// The members of a killer's party for whose quests the kill counts too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum QuestCredit {
    Killer,
    InView,
    OnTheMap,
}

fn ids() -> Kind<BTreeSet<i32>> {
    Kind::new(BTreeSet::new(), "[]", "a list of ids", |node, report| {
        let ids = node.short_list(report, MAX_SHORT as usize).into_iter();
        Some(ids.filter_map(|id| id.integer(report, 1..=MAX_SHORT)).collect())
    })
}

settings! {
    folder;

    #[derive(Debug, Clone, PartialEq)]
    struct FightRules {
        topic "Fights"
        /// This is added to a character's least damage.
        "rules.base_min_damage" => base_min_damage: i32 = whole(1, 0..=MAX_SHORT);
        /// This is added to a character's most damage.
        "rules.base_max_damage" => base_max_damage: i32 = whole(1, 0..=MAX_SHORT);
        /// Whether each of those two is added only where stats and gear give no damage.
        "rules.base_damage_only_at_zero" => base_damage_only_at_zero: bool = flag(true);
        /// This is added to the most damage of every NPC's plain blow.
        "rules.npc_extra_damage" => npc_extra_damage: i32 = whole(0, -MAX_SHORT..=MAX_SHORT);
        /// When a player's blow is critical: if the target is not facing them, or is an NPC or a
        /// player with all of its HP. An NPC's blow is critical only from behind.
        "rules.critical_blows" => critical_blows: Criticals = criticals();
        /// The same, for a player's spell.
        "rules.critical_spells" => critical_spells: Criticals = criticals();
        /// The share of all blows and spells, misses included, that are critical by luck.
        "rules.critical_chance" => critical_chance: f64 = percent(0);
        /// Whether an NPC's blow counts as from behind unless the two already faced opposite ways,
        /// before the NPC turned to strike.
        "rules.npcs_strike_before_turning" => npcs_strike_before_turning: bool = flag(false);
        /// Whether the blow that kills an NPC shows only the HP that it had left.
        "rules.limit_damage_shown" => limit_damage_shown: bool = flag(true);
        /// Whether a player who carries too much cannot swing.
        "rules.weight_stops_blows" => weight_stops_blows: bool = flag(true);
        /// How often a player can swing without taking a step. 0 is no limit.
        "rules.max_swings_in_place" => max_swings_in_place: i32 = whole(0, 0..=1_000_000);
        /// For this long after a blow, only the attacker and their party can hurt that NPC. 0 is off.
        "rules.kill_steal_protection_seconds" => kill_steal_protection_ms: i64 = seconds(0, 0..=MAX_SECONDS);
        /// The NPCs that anybody can hurt all the same.
        "rules.kill_steal_except" => kill_steal_except: BTreeSet<i32> = ids();
        /// Whether players can hurt each other on every map. Clients must know, so they and `export`
        /// then get each map with its PK flag set.
        "rules.pk_everywhere" => pk_everywhere: bool = flag(false);
        /// The maps that `rules.pk_everywhere` leaves as they are.
        "rules.pk_except" => pk_except: BTreeSet<i32> = ids();
        /// The share of a blow's damage that another player takes.
        "rules.pk_damage" => pk_damage_share: f64 = percent(75);
        /// Whether the members of a party can hurt each other where strangers can.
        "rules.pk_within_parties" => pk_within_parties: bool = flag(false);
        /// Who gets a kill's experience: the "killer", the player with the "top_damage", or all who
        /// hurt the NPC, "by_damage" or "evenly". Those two kinds of share are rounded up.
        "rules.experience_share" => experience_share: Winners = winners(Winners::Killer);
        /// Who owns a kill's drop. With "by_damage" or "evenly", one of those who hurt the NPC and
        /// can see it is drawn by lot.
        "rules.drop_owner" => drop_owner: Winners = winners(Winners::TopDamage);
        /// Whether the damage of a player whom the NPC has forgotten still counts for those two.
        "rules.forgotten_damage_counts" => forgotten_damage_counts: bool = flag(false);
        /// Whether a party splits what its members earn into "equal" shares, or by "level". With
        /// "none", each keeps their own.
        "rules.party_share" => party_share: PartyShare = choice([("equal", PartyShare::Equal), ("level", PartyShare::ByLevel), ("none", PartyShare::None)]);
        /// Whose quests a kill counts for: the "killer", or also the members of their party who are
        /// "in_view" of the NPC, or anywhere "on_the_map".
        "rules.quest_credit" => quest_credit: QuestCredit = choice([("killer", QuestCredit::Killer), ("in_view", QuestCredit::InView), ("on_the_map", QuestCredit::OnTheMap)]);
    }
}
