//! The lines that a scenario is made of, and the table of those that start with a keyword.

use std::time::Duration;

use super::bounds::Bounds;
use super::facts::Fact;
use super::line::{Form, Line};
use super::verbs::{Call, VERBS};
use super::words::{Read, comparable};
use super::{MAX_ROUNDS, MAX_SEEDS};
use crate::World;
use crate::bot::PATIENCE_MS;
use crate::content::commands::MAX_ADMIN;
use crate::content::report::hint;
use crate::content::traits::{Label, Trait};
use crate::protocol::{MAX_SHORT, MAX_THREE};
use crate::sim::AdminAction;

/// `expect not` watches for this long, so that what is on its way can arrive.
const DENIAL_WAIT: Duration = Duration::from_secs(1);

const MAX_SPAWNED: i32 = 20;

pub(super) struct Step {
    pub line: usize,
    pub action: Action,
}

pub(super) enum Action {
    Join(String),
    Connect(String),
    Leave(String),
    Verb(String, Call),
    /// The inner action must fail, with these words in its cause if any are given.
    Cannot(Box<Action>, Option<String>),
    Expect {
        fact: Fact,
        is_denied: bool,
        within: Duration,
    },
    /// Admins' actions on a player, done in order.
    SetUp(String, Vec<AdminAction>),
    MakeAdmin(String, i32),
    Wait(Duration),
    Skip(Duration),
    /// Skips to the time that this text names.
    Clock(String),
    Crash,
    Restart,
    Reload(World),
    Block(Block, Vec<Step>),
}

pub(super) enum Block {
    Repeat { rounds: i32, success: Option<Bounds> },
    Until { fact: Fact, is_denied: bool },
    Together,
    Try,
}

impl Action {
    /// Returns the player whom the action is about. For a block, that is its first player.
    pub fn player(&self) -> Option<&str> {
        match self {
            Self::Join(name)
            | Self::Connect(name)
            | Self::Leave(name)
            | Self::Verb(name, _)
            | Self::SetUp(name, _)
            | Self::MakeAdmin(name, _) => Some(name),
            Self::Cannot(action, _) => action.player(),
            Self::Expect { fact, .. } => fact.player(),
            Self::Block(_, steps) => steps.iter().find_map(|step| step.action.player()),
            _ => None,
        }
    }
}

/// What one line says.
pub(super) enum Statement {
    Do(Action),
    /// An action whose failure is ignored.
    Try(Action),
    Open(Block),
    End,
    Seeds(u64),
    Success(Bounds),
    Reload {
        file: String,
        change: Change,
    },
}

pub(super) enum Change {
    Replace {
        old: String,
        new: String,
    },
    /// The new contents are in this file, which is relative to the scenario's.
    From(String),
}

impl Statement {
    pub fn read(line: &mut Line<'_>) -> Read<Self> {
        if line.is_at_a_player() {
            line.usage = "NAME VERB ARGUMENTS".into();
            let name = line.own_player()?;
            return Ok(Self::Do(Action::Verb(name, line.form("verb", "NAME ", VERBS)?)));
        }
        let Some(first) = line.peek().filter(|word| !is_a_keyword(word.text)) else {
            return line.form("step", "", STEPS);
        };
        let (text, second) = (first.text, line.rest.get(1));
        let known = line.players.iter().map(String::as_str).chain(STEPS.iter().map(|it| it.name()));
        if second.is_some_and(|word| VERBS.iter().any(|verb| word.is(verb.name()))) {
            line.own_player()?;
        }
        match hint(text, known) {
            _ if VERBS.iter().any(|verb| first.is(verb.name())) => {
                Err(format!("{text:?} is a verb, so a player's name goes before it"))
            }
            hint => Err(format!("there is no step or player named {text:?}{hint}")),
        }
    }
}

fn is_a_keyword(word: &str) -> bool {
    STEPS.iter().any(|step| step.name().eq_ignore_ascii_case(word))
}

fn new_player(line: &mut Line<'_>) -> Read<String> {
    let name = line.text()?.to_lowercase();
    let lengths = &line.content.rules.accounts.character_name_length;
    if is_a_keyword(&name) || ["not", "success"].contains(&&*name) {
        Err(format!("{name:?} is a word of scenarios, so no player can have that name"))
    } else if !name.bytes().all(|it| it.is_ascii_lowercase())
        || !lengths.contains(&crate::protocol::count(name.len()))
    {
        let (least, most) = (lengths.start(), lengths.end());
        Err(format!("a player's name is {least} to {most} letters from a to z, unlike {name:?}"))
    } else {
        Ok(name)
    }
}

fn expect(line: &mut Line<'_>) -> Read<Statement> {
    if line.take(&["success"]) {
        line.usage = "expect success at least 80%".into();
        return Bounds::read_rate(line).map(Statement::Success);
    }
    if line.rest.get(1).is_some_and(|word| word.is("cannot")) {
        return cannot(line).map(Statement::Do);
    }
    let is_denied = line.take(&["not"]);
    let within = match line.take_clause("within") {
        Some(mut clause) => {
            let time = clause.time().and_then(|time| clause.finish().map(|()| time))?;
            line.is_awaited = !is_denied && !time.is_zero();
            time
        }
        None if is_denied => DENIAL_WAIT,
        // In a longer wait, recovery could make a wrong value right.
        None if line.rest.get(1).is_some_and(|it| it.is("hp") || it.is("tp")) => DENIAL_WAIT,
        None => Duration::from_millis(PATIENCE_MS as u64),
    };
    Ok(Statement::Do(Action::Expect { fact: Fact::read(line)?, is_denied, within }))
}

fn cannot(line: &mut Line<'_>) -> Read<Action> {
    line.usage = "expect NAME cannot VERB ARGUMENTS [because TEXT]".into();
    let clause = line.take_clause("because");
    let because = clause.map(|mut it| it.message().and_then(|words| it.finish().map(|()| words)));
    let action = if line.rest.get(2).is_some_and(|word| word.is("join")) {
        let name = new_player(line)?;
        line.take(&["cannot", "join"]);
        Action::Join(name)
    } else {
        let name = line.own_player()?;
        line.require("cannot")?;
        Action::Verb(name, line.form("verb", "expect NAME cannot ", VERBS)?)
    };
    Ok(Action::Cannot(action.into(), because.transpose()?.as_deref().map(comparable)))
}

fn repeat(line: &mut Line<'_>) -> Read<Statement> {
    if line.take(&["until"]) {
        let is_denied = line.take(&["not"]);
        return Ok(Statement::Open(Block::Until { fact: Fact::read(line)?, is_denied }));
    }
    let rounds = line.number_in(1..=MAX_ROUNDS)?;
    line.take(&["times"]);
    let success = line.take(&["with", "success"]).then(|| Bounds::read_rate(line)).transpose()?;
    Ok(Statement::Open(Block::Repeat { rounds, success }))
}

#[derive(Clone, Copy)]
enum Property {
    Number(Trait),
    Label(Label),
    Hp,
    Tp,
    Admin,
}

fn make(line: &mut Line<'_>) -> Read<Statement> {
    let name = line.own_player()?;
    let mut properties = Trait::NAMES.map(|(name, it)| (name, Property::Number(it))).to_vec();
    properties.extend([
        ("stat_points", Property::Number(Trait::StatPoints)),
        ("skill_points", Property::Number(Trait::SkillPoints)),
        ("title", Property::Label(Label::Title)),
        ("home", Property::Label(Label::Home)),
        ("hp", Property::Hp),
        ("tp", Property::Tp),
        ("admin", Property::Admin),
    ]);
    let actions = match line.choice("property", &properties)? {
        Property::Admin => {
            return Ok(Statement::Do(Action::MakeAdmin(name, line.number_in(0..=MAX_ADMIN)?)));
        }
        Property::Hp => {
            vec![AdminAction::SetVitals { hp: Some(line.number_in(1..=MAX_SHORT)?), tp: None }]
        }
        Property::Tp => {
            vec![AdminAction::SetVitals { hp: None, tp: Some(line.number_in(0..=MAX_SHORT)?) }]
        }
        Property::Label(label) => {
            let text = line.message()?;
            if label == Label::Home && line.content.town.home_called(&text).is_none() {
                let homes = line.content.town.homes.iter().map(|home| home.name.as_str());
                return Err(format!("there is no home named {text:?}{}", hint(&text, homes)));
            }
            vec![AdminAction::SetLabel(label, text)]
        }
        Property::Number(which) => {
            let rules = &line.content.rules;
            let value = match which {
                Trait::Class => line.class_id()?,
                Trait::Gender => line.choice("gender", &[("female", 0), ("male", 1)])?,
                Trait::Level => line.number_in(0..=rules.max_level)?,
                Trait::Experience => line.number_in(0..=rules.max_experience)?,
                _ => line.number_in(which.range())?,
            };
            let refill = AdminAction::SetVitals { hp: Some(i32::MAX), tp: Some(i32::MAX) };
            vec![AdminAction::SetNumber(which, value), refill]
        }
    };
    Ok(Statement::Do(Action::SetUp(name, actions)))
}

/// Reads a player's name, and then what an admin does to them.
fn set_up(line: &mut Line<'_>, read: fn(&mut Line<'_>) -> Read<AdminAction>) -> Read<Statement> {
    Ok(Statement::Do(Action::SetUp(line.own_player()?, vec![read(line)?])))
}

/// Reads a number from 1 to `most`, or gives 1 at the end of the line.
fn amount(line: &mut Line<'_>, most: i32) -> Read<i32> {
    line.peek().map_or(Ok(1), |_| line.number_in(1..=most))
}

fn reload(line: &mut Line<'_>) -> Read<Statement> {
    let file = line.text()?;
    if line.take(&["from"]) {
        return Ok(Statement::Reload { file, change: Change::From(line.text()?) });
    }
    line.require("replacing")?;
    let old = line.text()?;
    line.require("with")?;
    Ok(Statement::Reload { file, change: Change::Replace { old, new: line.text()? } })
}

#[rustfmt::skip]
pub(super) const STEPS: &[Form<Statement>] = &[
    // The parser takes these two kinds of line out first, so they are read here only after `try`.
    Form::anywhere("scenario TITLE", "Starts one of [several scenarios](#several-scenarios-in-a-file) in a file.", |_| {
        Err("`scenario` starts a line".into())
    }),
    Form::anywhere("set KEY VALUE", "Changes a [setting](#settings) for the whole scenario. It comes before the other steps.", |_| {
        Err("`set` starts a line".into())
    }),
    Form::in_harness("seeds N", "Plays the scenario with this many [seeds](#seeds-and-rates).", |line| {
        Ok(Statement::Seeds(line.number_in(1..=MAX_SEEDS)? as u64))
    }),
    Form::anywhere("join NAME", "Enters the game as a character, which is new the first time. A player who is in the game logs out first.", |line| {
        Ok(Statement::Do(Action::Join(new_player(line)?)))
    }),
    Form::anywhere("connect NAME", "Opens a connection and stops at the menu, for `create_account` and the verbs that follow it.", |line| {
        Ok(Statement::Do(Action::Connect(new_player(line)?)))
    }),
    Form::anywhere("leave NAME", "Logs out.", |line| Ok(Statement::Do(Action::Leave(line.own_player()?)))),
    Form::anywhere("expect [not] WHO FACT [within TIME]", "Checks a [fact](#expectations), a [refusal](#refusals) or a [rate](#seeds-and-rates).", expect),
    Form::in_harness("put NAME MAP [X Y]", "Warps the player to a tile, or to the middle of the map.", |line| {
        set_up(line, |line| line.spot().map(AdminAction::Warp))
    }),
    Form::in_harness("give NAME ITEM [AMOUNT]", "Adds items to the inventory, whatever they weigh.", |line| {
        set_up(line, |line| {
            let (item, amount) = (line.item_id()?, amount(line, MAX_THREE)?);
            Ok(AdminAction::MakeItem { item, amount, on_the_ground: false })
        })
    }),
    Form::in_harness("make NAME PROPERTY VALUE", "Sets `hp`, `tp`, `title`, `home` or `admin`. It also sets `level`, `experience`, `class`, `gender`, `karma`, `stat_points`, `skill_points`, or a stat such as `str`, and then refills HP and TP.", make),
    Form::in_harness("teach NAME SPELL [LEVEL]", "Teaches a spell.", |line| {
        set_up(line, |line| {
            let (spell, most) = (line.spell_id()?, line.content.rules.max_spell_level);
            let level = line.peek().map_or(Ok(0), |_| line.number_in(0..=most))?;
            Ok(AdminAction::Learn { spell, level })
        })
    }),
    Form::in_harness("set_quest NAME QUEST STATE", "Puts a quest into a state, whose actions then run.", |line| {
        set_up(line, |line| line.quest_and_state().map(|(quest, state)| AdminAction::QuestState { quest, state }))
    }),
    Form::in_harness("spawn_beside NAME NPC [AMOUNT]", "Makes up to 20 NPCs beside the player. They do not respawn.", |line| {
        set_up(line, |line| Ok(AdminAction::Summon { npc: line.npc_id()?, amount: amount(line, MAX_SPAWNED)? }))
    }),
    Form::anywhere("wait TIME", "Lets the game run.", |line| Ok(Statement::Do(Action::Wait(line.time()?)))),
    Form::in_harness("skip TIME", "[Moves the clock](#the-clock) ahead at once.", |line| Ok(Statement::Do(Action::Skip(line.time()?)))),
    Form::in_harness("clock MOMENT", "[Sets the clock](#the-clock).", |line| {
        let moment = line.message()?;
        line.content.events.next_time(&moment, 0)?;
        Ok(Statement::Do(Action::Clock(moment)))
    }),
    Form::in_harness("crash", "Acts as `kill -9` and a restart. Those who were in the game join again.", |_| Ok(Statement::Do(Action::Crash))),
    Form::in_harness("restart", "Does the same, but everybody is saved first.", |_| Ok(Statement::Do(Action::Restart))),
    Form::in_harness("reload FILE replacing OLD with NEW", "[Changes a file](#reloading-a-changed-file) of the running world, in memory only.", reload),
    Form::anywhere("repeat N", "Starts a [block](#blocks) that runs `N` times. `repeat until WHO FACT` runs until a fact holds.", repeat),
    Form::anywhere("together", "Starts a block in which players act at once.", |_| Ok(Statement::Open(Block::Together))),
    Form::anywhere("try [STEP]", "Ignores the failure of a step. Alone, it starts a block that ends at its first failure.", |line| {
        if line.peek().is_none() {
            return Ok(Statement::Open(Block::Try));
        }
        // This also bounds the depth to which a line is read.
        let is_again = line.take(&["try"]);
        match (!is_again).then(|| Statement::read(line)).transpose()? {
            Some(Statement::Do(action)) => Ok(Statement::Try(action)),
            _ => Err("this cannot follow `try` on the same line".into()),
        }
    }),
    Form::anywhere("end", "Ends a block.", |_| Ok(Statement::End)),
];
