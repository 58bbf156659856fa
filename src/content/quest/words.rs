//! Every action and rule by name, with what it takes.

use std::ops::RangeInclusive;

use eolib::protocol::net::server::WarpEffect;

use super::lex::shortened;
use super::parse::Call;
use super::script::{Action, Condition, Speech};
use crate::content::Spot;
use crate::content::formula::{self, Dialect};
use crate::content::report::{choices, suggestion};
use crate::content::traits::{Label, Trait};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_CHAR, MAX_SHORT};

const DEFAULT_QUAKE: i32 = 5;
const MAX_QUAKE: i32 = 8;

/// A name, its arguments as the manual writes them, and how to read them.
type Word<T> = (&'static str, &'static str, fn(&mut Arguments<'_>) -> Result<T, String>);

#[rustfmt::skip]
pub(super) const ACTIONS: &[Word<Action>] = &[
    ("SetState", "state", |it| Ok(Action::Goto(it.state()?))),
    ("Reset", "", |_| Ok(Action::Reset)),
    ("ResetDaily", "", |_| Ok(Action::ResetDaily)),
    ("End", "", |_| Ok(Action::End)),
    ("StartQuest", "quest, [state]", |it| Ok(Action::StartQuest { quest: it.id()?, state: it.state().ok() })),
    ("ResetQuest", "quest", |it| Ok(Action::ResetQuest(it.id()?))),
    ("SetQuestState", "quest, state", |it| Ok(Action::SetQuestState { quest: it.id()?, state: it.state()? })),
    ("AddNpcText", "npc, text", |it| Ok(Action::Say { npc: it.id()?, speech: Speech::Page, text: it.text()? })),
    ("AddNpcInput", "npc, link, text", |it| Ok(Action::Say { npc: it.id()?, speech: Speech::Link(it.small()?), text: it.text()? })),
    ("AddNpcChat", "npc, text", |it| Ok(Action::Say { npc: it.id()?, speech: Speech::Chat, text: it.text()? })),
    ("ShowHint", "text", |it| Ok(Action::Hint(it.text()?))),
    ("AddNpcBox", "title, text", |it| Ok(Action::MessageBox { title: it.text()?, text: it.text()? })),
    ("AddNpcPM", "sender, text", |it| Ok(Action::Whisper { sender: it.sender()?, text: it.text()? })),
    ("Quake", "[strength]", |it| Ok(Action::Quake(it.quake()?))),
    ("QuakeWorld", "[strength]", |it| Ok(Action::QuakeWorld(it.quake()?))),
    ("SetCoord", "map, x, y", |it| Ok(Action::Warp(it.spot()?, WarpEffect::None))),
    ("SetMap", "map, x, y", |it| Ok(Action::Warp(it.spot()?, WarpEffect::None))),
    ("Warp", "map, x, y", |it| Ok(Action::Warp(it.spot()?, WarpEffect::Admin))),
    ("PlaySound", "sound", |it| Ok(Action::Sound(it.small()?))),
    ("PlayMusic", "sound", |it| Ok(Action::Sound(it.small()?))),
    ("EffectOnPlayer", "effect", |it| Ok(Action::EffectOnPlayer(it.id()?))),
    ("PlayEffect", "effect", |it| Ok(Action::EffectOnPlayer(it.id()?))),
    ("EffectOnCoord", "effect, x, y", |it| Ok(Action::EffectOnTile(it.id()?, at(it.small()?, it.small()?)))),
    ("GiveExp", "amount", |it| Ok(Action::GiveExperience(it.amount()?))),
    ("GiveItem", "item, [amount]", |it| Ok(Action::GiveItem { item: it.id()?, amount: it.amount_or(1)? })),
    ("RemoveItem", "item, [amount]", |it| Ok(Action::RemoveItem { item: it.id()?, amount: it.amount_or(1)? })),
    ("GiveSpell", "spell", |it| Ok(Action::GiveSpell(it.id()?))),
    ("Heal", "percent, [fee]", |it| Ok(Action::Heal { percent: it.amount()?, fee: it.amount_or(0)? })),
    ("ResetStats", "", |_| Ok(Action::ResetStats)),
    ("Recycle", "", |_| Ok(Action::OpenRecycler)),
    ("SetClass", "class", |it| Ok(Action::Set(Trait::Class, it.small()?))),
    ("SetRace", "skin", |it| Ok(Action::Set(Trait::Skin, it.small()?))),
    ("GiveKarma", "amount", |it| Ok(Action::Add(Trait::Karma, it.amount()?))),
    ("RemoveKarma", "amount", |it| Ok(Action::Add(Trait::Karma, -it.amount()?))),
    ("GiveFame", "amount", |it| Ok(Action::Add(Trait::Fame, it.amount()?))),
    ("RemoveFame", "amount", |it| Ok(Action::Add(Trait::Fame, -it.amount()?))),
    ("SetTitle", "text", |it| Ok(Action::Name(Label::Title, it.text()?))),
    ("SetFiance", "name", |it| Ok(Action::Name(Label::Fiance, it.text()?))),
    ("SetPartner", "name", |it| Ok(Action::Name(Label::Partner, it.text()?))),
    ("SetHome", "home", |it| Ok(Action::Name(Label::Home, it.text()?))),
    ("SetStat", "stat, value", |it| Ok(Action::Set(it.stat()?, it.amount()?))),
    ("GiveStat", "stat, amount", |it| Ok(Action::Add(it.stat()?, it.amount()?))),
    ("RemoveStat", "stat, amount", |it| Ok(Action::Add(it.stat()?, -it.amount()?))),
    ("Roll", "sides", |it| Ok(Action::Roll(it.number(1..=i32::MAX)?))),
];

#[rustfmt::skip]
pub(super) const RULES: &[Word<Condition>] = &[
    ("Always", "", |_| Ok(Condition::Always)),
    ("InputNpc", "link", |it| Ok(Condition::Link(it.small()?))),
    ("TalkedToNpc", "npc", |it| Ok(Condition::TalkedTo(it.id()?))),
    ("DoneDaily", "count", |it| Ok(Condition::DoneDaily(it.amount()?))),
    ("EnterMap", "map", |it| Ok(Condition::OnMap(it.id()?))),
    ("LeaveMap", "map", |it| not(Condition::OnMap(it.id()?))),
    ("EnterCoord", "map, x, y", |it| Ok(Condition::OnTile(it.spot()?))),
    ("LeaveCoord", "map, x, y", |it| not(Condition::OnTile(it.spot()?))),
    ("KilledNpcs", "kind, [count]", |it| Ok(Condition::KilledNpcs { npc: it.id()?, count: it.count()? })),
    ("KilledPlayers", "[count]", |it| Ok(Condition::KilledPlayers(it.count()?))),
    ("UsedItem", "item, [count]", |it| Ok(Condition::UsedItem { item: it.id()?, count: it.count()? })),
    ("UsedSpell", "spell, [count]", |it| Ok(Condition::UsedSpell { spell: it.id()?, count: it.count()? })),
    ("GotItems", "item, [amount]", |it| Ok(Condition::Has { item: it.id()?, amount: it.amount_or(1)? })),
    ("LostItems", "item, [amount]", |it| not(Condition::Has { item: it.id()?, amount: it.amount_or(1)? })),
    ("IsWearing", "item", |it| Ok(Condition::Wears(it.id()?))),
    ("EquippedItem", "item", |it| Ok(Condition::Wears(it.id()?))),
    ("UnequippedItem", "item", |it| not(Condition::Wears(it.id()?))),
    ("NotWearing", "item", |it| not(Condition::Wears(it.id()?))),
    ("GotSpell", "spell, [level]", |it| Ok(Condition::Knows { spell: it.id()?, level: it.amount_or(0)? })),
    ("LostSpell", "spell", |it| not(Condition::Knows { spell: it.id()?, level: 0 })),
    ("IsGender", "gender", |it| Ok(Condition::Is(Trait::Gender, it.number(0..=1)?))),
    ("IsClass", "class", |it| Ok(Condition::Is(Trait::Class, it.small()?))),
    ("IsRace", "skin", |it| Ok(Condition::Is(Trait::Skin, it.small()?))),
    ("IsLevel", "least", |it| it.at_least(Trait::Level)),
    ("HasFame", "least", |it| it.at_least(Trait::Fame)),
    ("HasHealth", "percent", |it| Ok(Condition::HpBelow(it.amount()?))),
    ("PartyMembers", "least", |it| Ok(Condition::PartyOf(it.count()?))),
    ("IsQuestState", "quest, state", |it| Ok(Condition::InState { quest: it.id()?, state: it.state()? })),
    ("CitizenOf", "home", |it| Ok(Condition::CitizenOf(it.text()?))),
    ("Rolled", "least, [most]", |it| it.amount().and_then(|least| Ok(Condition::Rolled { least, most: it.amount_or(least)? }))),
    ("StatIs", "stat, value", |it| it.comparison("==")),
    ("StatNot", "stat, value", |it| it.comparison("!=")),
    ("StatGreater", "stat, value", |it| it.comparison(">")),
    ("StatLess", "stat, value", |it| it.comparison("<")),
    ("StatBetween", "stat, least, most", |it| it.between()),
    ("StatRPN", "formula", |it| compiled(&it.text()?, Dialect::Rpn)),
    ("StatEval", "formula", |it| compiled(&it.text()?, Dialect::Infix)),
];

pub(super) enum CallError {
    Unknown(String),
    Arguments(String),
}

pub(super) fn action(call: &Call) -> Result<Action, CallError> {
    read(call, "action", ACTIONS, find(RULES, &call.name).map(|_| "a rule"))
}

pub(super) fn condition(call: &Call) -> Result<Condition, CallError> {
    read(call, "rule", RULES, find(ACTIONS, &call.name).map(|_| "an action"))
}

pub(super) fn is_an_action(name: &str) -> bool {
    find(ACTIONS, name).is_some()
}

fn find<'a, T>(words: &'a [Word<T>], name: &str) -> Option<&'a Word<T>> {
    words.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))
}

fn read<T>(
    call: &Call,
    kind: &str,
    words: &[Word<T>],
    really: Option<&str>,
) -> Result<T, CallError> {
    let Some((name, usage, build)) = find(words, &call.name) else {
        let hint = match really {
            Some(really) => format!(", which is {really}"),
            None => suggestion(&call.name, words.iter().map(|(name, ..)| *name))
                .unwrap_or("; docs/admins/quests.md lists them all".into()),
        };
        return Err(CallError::Unknown(format!("unknown {kind} {:?}{hint}", call.name)));
    };
    let names = Vec::from_iter(usage.split(", ").filter(|name| !name.is_empty()));
    let least = names.iter().filter(|name| !name.starts_with('[')).count();
    let built = match call.arguments.len() {
        given if (least..=names.len()).contains(&given) => {
            build(&mut Arguments { values: &call.arguments, names, next: 0 })
        }
        1 => Err("it is given 1 argument".into()),
        given => Err(format!("it is given {given} arguments")),
    };
    built.map_err(|cause| CallError::Arguments(format!("in {name}({usage}), {cause}")))
}

fn not(condition: Condition) -> Result<Condition, String> {
    Ok(Condition::Not(Box::new(condition)))
}

fn compiled(formula: &str, dialect: Dialect) -> Result<Condition, String> {
    let formula = formula.to_lowercase();
    // Rules are tried after every step, so a random condition would soon come true.
    if formula.split(|c: char| !c.is_alphanumeric()).any(|word| word == "rand") {
        return Err("a rule cannot use rand; use Roll and Rolled".into());
    }
    formula::parse(&formula, dialect).map(Condition::Formula)
}

pub(super) struct Arguments<'a> {
    values: &'a [String],
    names: Vec<&'static str>,
    next: usize,
}

impl Arguments<'_> {
    fn text(&mut self) -> Result<String, String> {
        self.next += 1;
        self.values.get(self.next - 1).cloned().ok_or("an argument is missing".into())
    }

    fn state(&mut self) -> Result<String, String> {
        Ok(self.text()?.trim().to_lowercase())
    }

    fn sender(&mut self) -> Result<String, String> {
        // EndlessClient disconnects at a whisper from nobody.
        let name = Some(self.text()?).filter(|name| name.chars().any(char::is_alphanumeric));
        name.ok_or("sender needs a letter or a digit".into())
    }

    fn number(&mut self, range: RangeInclusive<i32>) -> Result<i32, String> {
        let name = self.names.get(self.next).map_or("", |name| name.trim_matches(['[', ']']));
        let (text, (least, most)) = (self.text()?, range.clone().into_inner());
        text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            format!(
                "{name} must be a whole number from {least} to {most}, not {:?}",
                shortened(&text)
            )
        })
    }

    fn id(&mut self) -> Result<i32, String> {
        self.number(0..=MAX_SHORT)
    }

    fn small(&mut self) -> Result<i32, String> {
        self.number(0..=MAX_CHAR)
    }

    fn amount(&mut self) -> Result<i32, String> {
        self.number(0..=i32::MAX)
    }

    fn amount_or(&mut self, default: i32) -> Result<i32, String> {
        if self.next < self.values.len() { self.amount() } else { Ok(default) }
    }

    fn count(&mut self) -> Result<i32, String> {
        Ok(self.amount_or(1)?.max(1))
    }

    fn quake(&mut self) -> Result<i32, String> {
        Ok(self.amount_or(DEFAULT_QUAKE)?.clamp(1, MAX_QUAKE))
    }

    fn spot(&mut self) -> Result<Spot, String> {
        Ok(Spot { map: self.id()?, tile: at(self.small()?, self.small()?) })
    }

    fn stat(&mut self) -> Result<Trait, String> {
        let name = shortened(&self.text()?);
        Trait::named(&name).ok_or_else(|| match name.eq_ignore_ascii_case("admin") {
            true => "a script can never set admin; use `tilekeep account`".into(),
            false => {
                let known = Trait::NAMES.map(|(name, _)| name);
                format!("unknown stat {name:?}{}", choices(&name, &known))
            }
        })
    }

    /// Reads a number, or the name of a variable.
    fn operand(&mut self) -> Result<String, String> {
        let word = self.text()?.trim().to_lowercase();
        match word.as_str() {
            "exp" => Ok("experience".into()),
            "skin" => Ok("race".into()),
            _ if word.split_whitespace().count() == 1 => {
                compiled(&word, Dialect::Rpn).map(|_| word)
            }
            _ => Err(format!("{:?} is neither a stat nor a number", shortened(&word))),
        }
    }

    fn comparison(&mut self, sign: &str) -> Result<Condition, String> {
        let (stat, value) = (self.operand()?, self.operand()?);
        match (price(&stat).zip(value.parse::<i32>().ok().filter(|it| *it < i32::MAX)), sign) {
            (Some((which, value)), ">") => Ok(Condition::Within(which, value + 1..=i32::MAX)),
            (Some((which, value)), "<") => not(Condition::Within(which, value..=i32::MAX)),
            (Some((which, value)), "==") => Ok(Condition::Within(which, value..=value)),
            (Some((which, value)), "!=") => not(Condition::Within(which, value..=value)),
            _ => compiled(&format!("{value} {stat} {sign}"), Dialect::Rpn),
        }
    }

    fn at_least(&mut self, which: Trait) -> Result<Condition, String> {
        Ok(Condition::Within(which, self.amount()?..=i32::MAX))
    }

    fn between(&mut self) -> Result<Condition, String> {
        let (stat, least, most) = (self.operand()?, self.operand()?, self.operand()?);
        match (price(&stat), least.parse(), most.parse()) {
            (Some(which), Ok(least), Ok(most)) => Ok(Condition::Within(which, least..=most)),
            _ => compiled(&format!("{least} {stat} >= {most} {stat} <= &&"), Dialect::Rpn),
        }
    }
}

/// Returns the stat if a script can take it as a price. The six base stats are compared with their
/// bonuses, which no script can take.
fn price(stat: &str) -> Option<Trait> {
    Trait::named(stat).filter(|which| !matches!(which, Trait::Base(_)))
}
