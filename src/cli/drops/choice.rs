//! The options that say which kill the odds are for.

use clap::Args;

use super::places;
use crate::cli::{WorldChoice, output};
use crate::content::Content;
use crate::content::drops::{Circumstances, LootGroup};
use crate::content::event::EventSet;
use crate::content::npc::NpcKind;
use crate::content::traits::MAX_LEVEL;

#[derive(Args)]
pub(in crate::cli) struct NpcChoice {
    /// An NPC's name or id
    pub npc: String,
    /// The map that it is killed on [default: where it spawns]
    #[arg(long, value_name = "ID")]
    pub map: Option<i32>,
    #[command(flatten)]
    pub world: WorldChoice,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl NpcChoice {
    pub fn groups<'a>(
        &self,
        content: &'a Content,
        kind: &'a NpcKind,
        now: &Circumstances,
    ) -> Result<Vec<LootGroup<'a>>, String> {
        match self.map {
            None => Ok(content.loot_groups(kind, now)),
            Some(map) if !content.maps.contains_key(&map) => Err(format!("there is no map {map}")),
            Some(map) => Ok(vec![LootGroup {
                maps: vec![(map, 0)],
                loot: content.loot(kind, Some(map), now),
            }]),
        }
    }

    /// Returns the loot on the map that was asked for, or else on the first of the NPC's maps.
    pub fn group<'a>(
        &self,
        content: &'a Content,
        kind: &'a NpcKind,
        now: &Circumstances,
    ) -> Result<LootGroup<'a>, String> {
        let mut groups = self.groups(content, kind, now)?.into_iter();
        let first = groups.next().ok_or("it has no odds")?;
        if let Some(other) = groups.next() {
            let [here, there] = [&first, &other].map(|group| places(content, group));
            output::note(&format!(
                "this is on {here}; its odds differ on {there}, so choose with --map"
            ));
        }
        Ok(first)
    }
}

#[derive(Args)]
pub(in crate::cli) struct Occasion {
    /// Take this event to be on [default: those that are on now]
    #[arg(long = "event", value_name = "NAME")]
    events: Vec<String>,
    /// Take no event to be on
    #[arg(long, conflicts_with = "events")]
    no_events: bool,
    /// A quest of the player's, by id or name, and its state
    #[arg(long = "quest", value_name = "QUEST=STATE")]
    quests: Vec<String>,
}

impl Occasion {
    pub fn circumstances(&self, content: &Content) -> Result<Circumstances, String> {
        let mut now = Circumstances::at(content, crate::cli::now_ms());
        if self.no_events || !self.events.is_empty() {
            let with =
                |set: EventSet, name: &String| content.events.find(name).map(|it| set.with(it));
            now.events = self.events.iter().try_fold(EventSet::default(), with)?;
        } else if let Some(names) = events_in_words(content, &now) {
            output::note(&format!("this is during {names}; --no-events gives the usual figures"));
        }
        for text in &self.quests {
            let (quest, state) = text.rsplit_once('=').ok_or("write --quest as QUEST=STATE")?;
            let id = content.quests.names().find(quest)?;
            let quest = content.quests.get(id).ok_or(format!("there is no quest {id}"))?;
            now.quests.insert(id, quest.find_state(state)?);
        }
        Ok(now)
    }
}

pub(super) fn events_in_words(content: &Content, now: &Circumstances) -> Option<String> {
    let names = content.events.among(now.events).map(|event| event.name.clone());
    names.reduce(|names, name| format!("{names} and {name}"))
}

#[derive(Args)]
#[command(next_help_heading = "For rows with conditions")]
pub(in crate::cli) struct Looter {
    /// The player's level [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..=MAX_LEVEL.into()))]
    level: Option<i32>,
    /// The player's class, by id or name [default: 1]
    #[arg(long, value_name = "CLASS")]
    class: Option<String>,
    #[command(flatten)]
    occasion: Occasion,
}

impl Looter {
    pub fn circumstances(&self, content: &Content) -> Result<Circumstances, String> {
        let class =
            self.class.as_ref().map(|class| content.class_names().find(class)).transpose()?;
        let now = self.occasion.circumstances(content)?;
        Ok(Circumstances { level: self.level.or(now.level), class: class.or(now.class), ..now })
    }
}
