//! Reads the names in a line, and checks them against the world and the scenario's players.

use std::collections::BTreeSet;
use std::ops::{Deref, DerefMut};

use eolib::protocol::net::client::StatId;
use eolib::protocol::{Direction, Emote};

use super::words::{Read, Word, Words, straighten};
use crate::content::map::{names_of, spot_fault};
use crate::content::names::Names;
use crate::content::report::hint;
use crate::content::{Content, Spot};
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::at;

/// A row of one of the language's tables, from which the parser, its suggestions and the manual
/// are all made.
pub(super) struct Form<T> {
    /// The form's own word, and then its arguments.
    pub usage: &'static str,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the manual's tables"))]
    pub meaning: &'static str,
    /// Whether the form cannot run over a socket.
    pub needs_harness: bool,
    pub read: fn(&mut Line<'_>) -> Read<T>,
}

impl<T> Form<T> {
    pub const fn anywhere(
        usage: &'static str,
        meaning: &'static str,
        read: fn(&mut Line<'_>) -> Read<T>,
    ) -> Self {
        Self { usage, meaning, needs_harness: false, read }
    }

    pub const fn in_harness(
        usage: &'static str,
        meaning: &'static str,
        read: fn(&mut Line<'_>) -> Read<T>,
    ) -> Self {
        Self { usage, meaning, needs_harness: true, read }
    }

    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

/// The names in one version of a world.
pub(super) struct Known {
    items: Names,
    pub npcs: Names,
    spells: Names,
    maps: Names,
    quests: Names,
    classes: Names,
}

impl Known {
    pub fn of(content: &Content) -> Self {
        Self {
            items: content.item_names(),
            npcs: content.npc_names(),
            spells: Names::new("spell", content.spells.iter().map(|(id, it)| (*id, &*it.name))),
            maps: names_of(content.maps.values().map(|map| &**map)),
            quests: content.quests.names(),
            classes: content.class_names(),
        }
    }
}

/// The rest of a line, with all that it may refer to.
pub(super) struct Line<'a> {
    pub words: Words<'a>,
    pub content: &'a Content,
    pub known: &'a Known,
    /// The players of earlier lines, in lower case.
    pub players: &'a BTreeSet<String>,
    pub is_over_a_socket: bool,
    /// Whether the line names a time within which its fact must come to hold.
    pub is_awaited: bool,
}

impl<'a> Deref for Line<'a> {
    type Target = Words<'a>;

    fn deref(&self) -> &Self::Target {
        &self.words
    }
}

impl DerefMut for Line<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.words
    }
}

pub(super) fn needs_the_harness(what: &str) -> String {
    format!("`{what}` needs the harness, so it cannot run with --server")
}

impl Line<'_> {
    /// Reads the rest of the line as one of `forms`. `subject` is what stands before it.
    pub fn form<T>(&mut self, kind: &str, subject: &str, forms: &[Form<T>]) -> Read<T> {
        let word = self.next()?;
        let Some(form) = forms.iter().find(|form| word.is(form.name())) else {
            let hint = hint(word.text, forms.iter().map(Form::name));
            let hint =
                if hint.is_empty() { "; docs/testers/scenarios.md lists them" } else { &hint };
            return Err(format!("there is no {kind} {:?}{hint}", word.text));
        };
        if form.needs_harness && self.is_over_a_socket {
            return Err(needs_the_harness(form.name()));
        }
        self.usage = format!("{subject}{}", form.usage);
        let read = (form.read)(self)?;
        self.finish().map(|()| read)
    }

    /// Reads an id or a name, and returns each id that has it.
    fn ids(&mut self, names: &Names) -> Read<Vec<i32>> {
        let line = self.rest;
        let Word { text, is_quoted } = self.next()?;
        if let Some(id) = text.parse().ok().filter(|_| !is_quoted) {
            return Ok(vec![names.by_id(id)?]);
        }
        let mut spellings = [names.ids_of(text), names.ids_of(&straighten(text))].into_iter();
        if let Some(ids) = spellings.find(|ids| !ids.is_empty()) {
            return Ok(ids.into());
        }
        let words = Vec::from_iter(line.iter().take(8).map(|word| word.text));
        let mut longer =
            (2..=words.len()).filter_map(|length| Some(words.get(..length)?.join(" ")));
        match longer.find(|name| !names.ids_of(&straighten(name)).is_empty()) {
            Some(name) => Err(format!("a name with a space needs quotes: {name:?}")),
            None => names.by_name(text).map(|id| vec![id]),
        }
    }

    /// Reads an id, or a name that only one entry has.
    fn id(&mut self, names: &Names) -> Read<i32> {
        let text = self.peek().map_or("", |word| word.text);
        match self.ids(names)?[..] {
            [id] => Ok(id),
            _ => names.by_name(text),
        }
    }

    pub fn item_ids(&mut self) -> Read<Vec<i32>> {
        self.ids(&self.known.items)
    }

    pub fn item_id(&mut self) -> Read<i32> {
        self.id(&self.known.items)
    }

    pub fn npc_ids(&mut self) -> Read<Vec<i32>> {
        self.ids(&self.known.npcs)
    }

    pub fn npc_id(&mut self) -> Read<i32> {
        self.id(&self.known.npcs)
    }

    pub fn spell_ids(&mut self) -> Read<Vec<i32>> {
        self.ids(&self.known.spells)
    }

    pub fn spell_id(&mut self) -> Read<i32> {
        self.id(&self.known.spells)
    }

    pub fn map_ids(&mut self) -> Read<Vec<i32>> {
        self.ids(&self.known.maps)
    }

    pub fn quest_id(&mut self) -> Read<i32> {
        self.id(&self.known.quests)
    }

    pub fn class_id(&mut self) -> Read<i32> {
        self.id(&self.known.classes)
    }

    /// Reads an item, and returns its name as the world spells it, since verbs take names.
    pub fn item(&mut self) -> Read<String> {
        Ok(self.item_ids()?.first().map_or("", |id| self.content.item_name(*id)).into())
    }

    pub fn npc(&mut self) -> Read<String> {
        let kind = self.npc_ids()?.first().and_then(|id| self.content.npcs.get(id));
        Ok(kind.map(|kind| kind.record.name.clone()).unwrap_or_default())
    }

    pub fn spell(&mut self) -> Read<String> {
        let spell = self.spell_ids()?.first().and_then(|id| self.content.spells.get(id));
        Ok(spell.map(|spell| spell.name.clone()).unwrap_or_default())
    }

    pub fn quest(&mut self) -> Read<String> {
        let quest =
            self.ids(&self.known.quests)?.first().and_then(|id| self.content.quests.get(*id));
        Ok(quest.map(|quest| quest.name.clone()).unwrap_or_default())
    }

    /// Reads a quest and one of its states, whose name is returned in lower case.
    pub fn quest_and_state(&mut self) -> Read<(i32, String)> {
        let (id, state) = (self.quest_id()?, self.text()?);
        let quest = self.content.quests.playable(id);
        let quest = quest.ok_or(format!("quest {id} cannot run; `tilekeep check` says why"))?;
        Ok((id, quest.find_state(&state)?))
    }

    /// Reads a map, and a tile of it on which a character can stand. The tile can be left out.
    pub fn spot(&mut self) -> Read<Spot> {
        let id = self.id(&self.known.maps)?;
        let map = self.content.maps.get(&id).map(|map| &**map);
        let tile = match self.peek() {
            Some(_) => at(self.x()?, self.y()?),
            None => map.and_then(|map| map.central_tile()).unwrap_or_default(),
        };
        let spot = Spot { map: id, tile };
        spot_fault(spot, map).map_or(Ok(spot), |fault| Err(format!("that is {spot}, but {fault}")))
    }

    pub fn x(&mut self) -> Read<i32> {
        self.number_in(0..=MAX_CHAR)
    }

    pub fn y(&mut self) -> Read<i32> {
        self.x()
    }

    pub fn is_at_a_player(&self) -> bool {
        self.peek().is_some_and(|word| self.players.contains(&word.text.to_lowercase()))
    }

    /// Reads the name of a player who has joined on an earlier line.
    pub fn own_player(&mut self) -> Read<String> {
        let name = self.text()?.to_lowercase();
        if self.players.contains(&name) {
            return Ok(name);
        }
        let hint = hint(&name, self.players.iter().map(String::as_str));
        Err(format!("nobody named {name:?} has joined{hint}"))
    }

    /// Reads a player's name. One in quotes is not checked, so that it can be anybody's.
    pub fn player(&mut self) -> Read<String> {
        match self.peek() {
            Some(Word { is_quoted: true, .. }) => Ok(self.text()?.to_lowercase()),
            _ => self.own_player(),
        }
    }

    /// Reads the name of a player, or else of an NPC.
    pub fn target(&mut self) -> Read<String> {
        if self.is_at_a_player() {
            self.own_player()
        } else {
            self.npc_or_suggest_a_player(Self::npc)
        }
    }

    /// Reads an NPC where a player could stand too, and so could have been meant.
    pub fn npc_or_suggest_a_player<T>(&mut self, read: fn(&mut Self) -> Read<T>) -> Read<T> {
        let text = self.peek().map_or("", |word| word.text);
        read(self).map_err(|cause| match hint(text, self.players.iter().map(String::as_str)) {
            hint if hint.is_empty() => cause.replace("no NPC named", "no player or NPC named"),
            hint => format!("there is no player or NPC named {text:?}{hint}"),
        })
    }

    pub fn direction(&mut self) -> Read<Direction> {
        use Direction::*;
        self.choice("direction", &[("up", Up), ("down", Down), ("left", Left), ("right", Right)])
    }

    pub fn stat(&mut self) -> Read<StatId> {
        use StatId::*;
        let stats =
            [("str", Str), ("int", Int), ("wis", Wis), ("agi", Agi), ("con", Con), ("cha", Cha)];
        self.choice("stat", &stats)
    }

    pub fn emote(&mut self) -> Read<Emote> {
        let emotes = (1..).map(Emote::from).take_while(|it| !matches!(it, Emote::Unrecognized(_)));
        let named = Vec::from_iter(emotes.map(|it| (format!("{it:?}").to_lowercase(), it)));
        self.choice("emote", &Vec::from_iter(named.iter().map(|(name, it)| (name.as_str(), *it))))
    }
}
