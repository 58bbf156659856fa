//! What a scenario can expect of a player or of an NPC.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::answers::Answer;
use super::bounds::{Bounds, part};
use super::line::{Form, Line};
use super::words::{Read, Word, Words, comparable};
use crate::bot::View;
use crate::content::report::hint;
use crate::records::QuestProgress;
use crate::sim::Character;
use crate::sim::replay::{NpcAct, NpcLog};

/// A failure quotes this many of the last lines that a player heard.
const QUOTED_LINES: usize = 4;

/// What is known of a player at one moment.
pub(super) struct Sight<'a> {
    pub view: &'a View,
    /// The result of the player's last verb.
    pub result: &'a str,
    /// The view as the player's previous connection ended.
    pub before: Option<&'a View>,
    /// The character as its map has it, which only the harness can show.
    pub character: Option<&'a Character>,
}

/// Whether a fact holds, and what was found, for a failure to say.
pub(super) type Finding = (bool, String);

type Figure = fn(&View) -> i32;
type PlayerCheck = Box<dyn Fn(&Sight<'_>) -> Finding + Send + Sync>;
type NpcCheck = Box<dyn Fn(&NpcLog, &[i32]) -> Finding + Send + Sync>;
type Window = fn(&View) -> String;

pub(super) enum Fact {
    Player { name: String, check: PlayerCheck, needs_connection: bool },
    Npc { kinds: Vec<i32>, check: NpcCheck },
}

impl Fact {
    pub fn read(line: &mut Line<'_>) -> Read<Self> {
        if line.is_at_a_player() {
            let name = line.own_player()?;
            let needs_connection = !line.peek().is_some_and(|word| word.is("is_online"));
            let check = line.form("fact about a player", "expect NAME ", PLAYER_FACTS)?;
            return Ok(Self::Player { name, check, needs_connection });
        }
        let kinds = line.npc_or_suggest_a_player(Line::npc_ids)?;
        let check = line.form("fact about an NPC", "expect NPC ", NPC_FACTS)?;
        Ok(Self::Npc { kinds, check })
    }

    pub fn player(&self) -> Option<&str> {
        match self {
            Self::Player { name, .. } => Some(name),
            Self::Npc { .. } => None,
        }
    }
}

fn check(check: impl Fn(&Sight<'_>) -> Finding + Send + Sync + 'static) -> Read<PlayerCheck> {
    Ok(Box::new(check))
}

fn count(
    bounds: Bounds,
    count: impl Fn(&Sight<'_>) -> i64 + Send + Sync + 'static,
) -> Read<PlayerCheck> {
    check(move |sight| {
        let found = count(sight);
        (bounds.has(found), format!("found {found}"))
    })
}

/// Reads the bounds of a count that starts at 0 and only rises.
fn rising(line: &mut Line<'_>, read: fn(&mut Words<'_>) -> Read<Bounds>) -> Read<Bounds> {
    let bounds = read(line)?;
    match line.is_awaited && bounds.has(0) {
        true => Err("this holds at once, so nothing is watched; write `expect not … within TIME`, or `wait` first".into()),
        false => Ok(bounds),
    }
}

fn number(line: &mut Line<'_>, number: Figure) -> Read<PlayerCheck> {
    count(Bounds::read_value(line)?, move |sight| number(sight.view).into())
}

fn flag(holds: impl Fn(&View) -> bool + Send + Sync + 'static) -> Read<PlayerCheck> {
    check(move |sight| match holds(sight.view) {
        true => (true, "that is so".into()),
        false => (false, "that is not so".into()),
    })
}

fn same(wanted: &str, found: impl Display) -> Finding {
    let found = found.to_string();
    (comparable(wanted) == comparable(&found), format!("found {found:?}"))
}

fn total(amounts: impl Iterator<Item = i32>) -> i64 {
    amounts.map(i64::from).sum()
}

/// Reads words to look for, and returns a test of a text for them. After `exactly`, they must be
/// the whole text, letter for letter.
fn wanted_words(line: &mut Line<'_>) -> Read<impl Fn(&str) -> bool + use<>> {
    let (is_exact, whole) = (line.take(&["exactly"]), line.message()?);
    let words = Some(comparable(&whole)).filter(|words| !words.is_empty());
    let words = words.ok_or("every text holds an empty one; write some words")?;
    Ok(move |text: &str| if is_exact { text == whole } else { comparable(text).contains(&words) })
}

fn party_window(view: &View) -> String {
    let members = view.party().iter().map(|it| {
        let role = if it.leader { " leads" } else { "" };
        format!("{}{role} level {} hp {}", it.name, it.level, it.hp_percentage)
    });
    Vec::from_iter(members).in_words(view)
}

fn progress<'a>(sight: &Sight<'a>, quest: i32) -> Option<&'a QuestProgress> {
    sight.character?.holdings.belongings().quests.get(&quest)
}

fn where_in(progress: Option<&QuestProgress>) -> String {
    match progress.and_then(QuestProgress::state_name) {
        Some(state) => format!("the quest is in the state {state:?}"),
        None => "the quest has not begun".into(),
    }
}

fn place(view: &View) -> String {
    format!("found map {} at {:?}", view.map(), view.tile())
}

#[rustfmt::skip]
pub(super) const PLAYER_FACTS: &[Form<PlayerCheck>] = &[
    Form::anywhere("holds ITEM [COUNT]", "The amount in the inventory.", |line| {
        let ids = line.item_ids()?;
        count(Bounds::read_count(line)?, move |it| {
            total(ids.iter().filter_map(|id| it.view.inventory().get(id).copied()))
        })
    }),
    Form::anywhere("wears ITEM", "The item is equipped.", |line| {
        let ids = line.item_ids()?;
        flag(move |view| view.worn.iter().any(|id| ids.contains(id)))
    }),
    Form::anywhere("knows SPELL [COUNT]", "The spell is learned, and its level is `COUNT` if that is given.", |line| {
        let ids = line.spell_ids()?;
        let level = line.peek().map(|_| Bounds::read_count(line)).transpose()?;
        check(move |it| match ids.iter().find_map(|id| it.view.spells.get(id).copied()) {
            Some(found) => {
                (level.is_none_or(|level| level.has(found.into())), format!("its level is {found}"))
            }
            None => (false, "it is not learned".into()),
        })
    }),
    Form::anywhere("is_on MAP", "The player is on this map.", |line| {
        let ids = line.map_ids()?;
        check(move |it| (ids.contains(&it.view.map()), place(it.view)))
    }),
    Form::anywhere("is_at X Y", "The player is on this tile.", |line| {
        let tile = (line.x()?, line.y()?);
        check(move |it| (it.view.tile() == tile, place(it.view)))
    }),
    Form::anywhere("hp COUNT", "Hit points.", |line| number(line, View::hp)),
    Form::anywhere("max_hp COUNT", "The most hit points.", |line| number(line, View::max_hp)),
    Form::anywhere("tp COUNT", "The points that spells cost.", |line| number(line, View::tp)),
    Form::anywhere("max_tp COUNT", "The most of those.", |line| number(line, View::max_tp)),
    Form::anywhere("level COUNT", "The level.", |line| number(line, View::level)),
    Form::anywhere("experience COUNT", "All experience.", |line| number(line, View::experience)),
    Form::anywhere("stat STAT COUNT", "`str`, `int`, `wis`, `agi`, `con`, `cha`, `min_damage`, `max_damage`, `accuracy`, `evade` or `armor`, as the client shows it.", |line| {
        let stats: [(&str, Figure); _] = [
            ("str", |view| view.stats().str),
            ("int", |view| view.stats().intl),
            ("wis", |view| view.stats().wis),
            ("agi", |view| view.stats().agi),
            ("con", |view| view.stats().con),
            ("cha", |view| view.stats().cha),
            ("min_damage", |view| view.secondary_stats().min_damage),
            ("max_damage", |view| view.secondary_stats().max_damage),
            ("accuracy", |view| view.secondary_stats().accuracy),
            ("evade", |view| view.secondary_stats().evade),
            ("armor", |view| view.secondary_stats().armor),
        ];
        let stat = line.choice("stat", &stats)?;
        number(line, stat)
    }),
    Form::anywhere("stat_points COUNT", "Unspent stat points.", |line| number(line, View::stat_points)),
    Form::anywhere("skill_points COUNT", "Unspent skill points.", |line| number(line, View::skill_points)),
    Form::anywhere("weight COUNT", "The weight that is carried.", |line| number(line, |view| view.weight().0)),
    Form::anywhere("max_weight COUNT", "The most that can be carried.", |line| number(line, |view| view.weight().1)),
    Form::in_harness("karma COUNT", "Karma, which starts at 1,000.", |line| {
        count(Bounds::read_value(line)?, |it| it.character.map_or(0, |it| it.repute.karma.into()))
    }),
    Form::anywhere("deaths COUNT", "Deaths since the player last joined.", |line| {
        count(rising(line, Bounds::read_value)?, |it| it.view.deaths().into())
    }),
    Form::anywhere("kills NPC [COUNT]", "Kills since the player last joined.", |line| {
        let ids = line.npc_ids()?;
        count(rising(line, Bounds::read_count)?, move |it| {
            ids.iter().filter_map(|id| it.view.kill_counts.get(id)).sum()
        })
    }),
    Form::in_harness("quest QUEST STATE", "The quest is in this state. A finished quest is also in `end`, and a daily one is in `done` between its rounds.", |line| {
        let (quest, state) = line.quest_and_state()?;
        check(move |it| {
            let progress = progress(it, quest);
            let is_in = |it: &QuestProgress| it.state == state || it.state_name() == Some(&state);
            (progress.is_some_and(is_in), where_in(progress))
        })
    }),
    Form::in_harness("has_begun QUEST", "The quest is in any state.", |line| {
        let quest = line.quest_id()?;
        check(move |it| {
            let progress = progress(it, quest);
            (progress.and_then(QuestProgress::state_name).is_some(), where_in(progress))
        })
    }),
    Form::anywhere("hears [exactly] TEXT [COUNT]", "Lines with these words, from a player, an NPC or the server, among the last 1,000 since the player joined. After `exactly`, the text is the whole line, in its letter case.", |line| {
        let is_a_number = |word: &Word<'_>| word.text.parse::<u32>().is_ok();
        if line.rest.iter().all(|word| !word.is_quoted) && line.rest.iter().skip(1).next_back().is_some_and(is_a_number) {
            return Err("put the words in quotes, so that a count can be told from them".into());
        }
        let (has_them, bounds) = (wanted_words(line)?, rising(line, Bounds::read_count)?);
        check(move |it| {
            let heard = &it.view.heard;
            let found = heard.iter().filter(|line| has_them(line)).count();
            let last = heard.get(heard.len().saturating_sub(QUOTED_LINES)..).unwrap_or_default();
            (bounds.has(found as i64), format!("found {found}; the last lines were {last:?}"))
        })
    }),
    Form::anywhere("reads [exactly] TEXT", "The result of the player's last verb, such as a dialog, has these words.", |line| {
        let has_them = wanted_words(line)?;
        check(move |it| (has_them(it.result), format!("found {:?}", it.result)))
    }),
    Form::anywhere("result TEXT", "The result of the player's last verb is this, in any letter case. A list has a comma and a space between its parts, and an empty one is `nothing`.", |line| {
        let wanted = line.message()?;
        check(move |it| same(&wanted, it.result))
    }),
    Form::anywhere("sees TARGET [COUNT]", "Players or NPCs of this name in view.", |line| {
        let (name, kinds) = match line.is_at_a_player() {
            true => (line.own_player()?, Vec::new()),
            false => (String::new(), line.npc_or_suggest_a_player(Line::npc_ids)?),
        };
        count(Bounds::read_count(line)?, move |it| {
            let players = it.view.players().filter(|player| player.name.eq_ignore_ascii_case(&name));
            (players.count() + it.view.npcs().filter(|npc| kinds.contains(&npc.id)).count()) as i64
        })
    }),
    Form::anywhere("sees_item ITEM [COUNT]", "The amount on the ground in view.", |line| {
        let ids = line.item_ids()?;
        count(Bounds::read_count(line)?, move |it| {
            total(it.view.ground().filter(|stack| ids.contains(&stack.item)).map(|it| it.amount))
        })
    }),
    Form::anywhere("sees_in_chest ITEM [COUNT]", "The amount in the chest that the player has open.", |line| {
        let ids = line.item_ids()?;
        count(Bounds::read_count(line)?, move |it| {
            total(it.view.chest.iter().filter(|stack| ids.contains(&stack.id)).map(|it| it.amount))
        })
    }),
    Form::anywhere("window WINDOW TEXT", "All that a window shows, as a list in its order. `chest` has each `ITEM AMOUNT`, and `party` has members such as `ann leads level 3 hp 80`, where `hp` is a percentage.", |line| {
        let windows: [(&str, Window); _] =
            [("chest", |view| view.chest().in_words(view)), ("party", party_window)];
        let (shown, wanted) = (line.choice("window", &windows)?, line.message()?);
        check(move |it| same(&wanted, shown(it.view)))
    }),
    Form::anywhere("party [PLAYER...]", "The party has exactly these members, in any order. With no name, the player is in none.", |line| {
        let mut wanted = BTreeSet::new();
        while line.peek().is_some() {
            wanted.insert(line.player()?);
        }
        check(move |it| {
            let found = BTreeSet::from_iter(it.view.party().iter().map(|it| it.name.to_lowercase()));
            (found == wanted, format!("found {:?}", Vec::from_iter(&found)))
        })
    }),
    Form::anywhere("guild [TAG]", "The player is in this guild. With no tag, they are in none.", |line| {
        let tag = line.text().unwrap_or_default();
        check(move |it| same(&tag, it.view.guild().unwrap_or_default()))
    }),
    Form::anywhere("is_sitting", "The player sits on the floor or on a chair.", |_| flag(View::is_sitting)),
    Form::anywhere("is_trading", "The trade window is open.", |_| flag(View::is_trading)),
    Form::anywhere("is_online", "The connection is open. Every other fact fails once it is not.", |_| flag(View::is_connected)),
    Form::anywhere("is_unchanged", "Items, gear, spells, experience, points and stats are as they were when the player's previous connection ended, as in a `crash`.", |_| {
        check(|it| {
            let Some(before) = it.before else { return (false, "they have joined only once".into()) };
            let mut parts = before.possessions().into_iter().zip(it.view.possessions());
            match parts.find(|(was, is)| was != is) {
                Some(((part, was), (_, is))) => (false, format!("the {part} were {was}, and are {is}")),
                None => (true, "nothing has changed".into()),
            }
        })
    }),
];

fn times(log: &NpcLog, kinds: &[i32], acts: &[NpcAct]) -> i64 {
    kinds.iter().flat_map(|kind| acts.iter().map(|act| log.count(*kind, act))).sum()
}

fn act(line: &mut Line<'_>, act: NpcAct) -> Read<NpcCheck> {
    let (bounds, acts) = (rising(line, Bounds::read_count)?, [act]);
    Ok(Box::new(move |log, kinds| {
        let found = times(log, kinds, &acts);
        (bounds.has(found), format!("found {found}"))
    }))
}

fn act_on_a_player(line: &mut Line<'_>, on: fn(String) -> NpcAct) -> Read<NpcCheck> {
    let player = line.player()?;
    act(line, on(player))
}

fn ability(line: &mut Line<'_>) -> Read<String> {
    let (name, kinds) = (line.text()?, line.content.npcs.values());
    let phases = kinds.flat_map(|kind| [&kind.first_phase].into_iter().chain(&kind.later_phases));
    let abilities = phases.filter_map(|phase| phase.tactics()).flat_map(|it| &it.abilities);
    let names = BTreeSet::from_iter(abilities.map(|ability| ability.name.as_str()));
    match names.iter().find(|known| comparable(known) == comparable(&name)) {
        Some(known) => Ok(known.to_lowercase()),
        None => Err(format!("there is no ability named {name:?}{}", hint(&name, names))),
    }
}

#[rustfmt::skip]
pub(super) const NPC_FACTS: &[Form<NpcCheck>] = &[
    Form::in_harness("appears [COUNT]", "It spawned.", |line| act(line, NpcAct::Appears)),
    Form::in_harness("targets PLAYER [COUNT]", "It took the player as its target.", |line| act_on_a_player(line, NpcAct::Targets)),
    Form::in_harness("attacks PLAYER [COUNT]", "It struck at the player, and hit or missed.", |line| act_on_a_player(line, NpcAct::Attacks)),
    Form::in_harness("hits PLAYER [COUNT]", "It hurt the player.", |line| act_on_a_player(line, NpcAct::Hits)),
    Form::in_harness("kills PLAYER [COUNT]", "It killed the player.", |line| act_on_a_player(line, NpcAct::Kills)),
    Form::in_harness("uses ABILITY [COUNT]", "Its ability of this name landed.", |line| {
        let name = ability(line)?;
        act(line, NpcAct::Uses(name))
    }),
    Form::in_harness("heals [COUNT]", "It healed an ally.", |line| act(line, NpcAct::Heals)),
    Form::in_harness("summons [COUNT]", "The minions that it summoned.", |line| act(line, NpcAct::Summons)),
    Form::in_harness("calls_for_help [COUNT]", "Allies came at its call.", |line| act(line, NpcAct::CallsForHelp)),
    Form::in_harness("enters_phase PHASE [COUNT]", "It entered this phase. The first of its `phases` is 2.", |line| {
        let phase = line.number_in(2..=9)?;
        act(line, NpcAct::EntersPhase(phase as usize))
    }),
    Form::in_harness("dies [COUNT]", "A player killed it.", |line| act(line, NpcAct::Dies)),
    Form::in_harness("drops ITEM [COUNT]", "The kills at which it dropped the item. `COUNT` can be a share of the kills that give rewards.", |line| {
        let drops = Vec::from_iter(line.item_ids()?.into_iter().map(NpcAct::Drops));
        let bounds = rising(line, Bounds::read)?;
        Ok(Box::new(move |log, kinds| {
            let (found, kills) = (times(log, kinds, &drops), times(log, kinds, &[NpcAct::RollsLoot]));
            (bounds.has_part(found, kills), format!("it dropped that in {}", part(found, kills, "kills")))
        }))
    }),
];
