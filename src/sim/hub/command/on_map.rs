//! The commands that a map carries out: moving, looking, making things and editing characters.

use super::arguments::{Arguments, number};
use super::sanctions::SanctionRequest;
use super::{Author, Next, NextResult};
use crate::content::commands::{MAX_ADMIN, Verb};
use crate::content::names::Names;
use crate::content::report::suggestion;
use crate::content::traits::{Label, MAX_LABEL_CHARS, Trait};
use crate::content::{Content, Spot};
use crate::protocol::geometry::at;
use crate::protocol::{MAX_SHORT, MAX_THREE};
use crate::sim::Order;
use crate::sim::hub::Hub;
use crate::sim::ledger::MAX_STACK;
use crate::sim::scene::{AdminAction, Sheet};
use crate::sim::social::board::BOARDS;

const LABELS: [(&str, Label); 4] = [
    ("title", Label::Title),
    ("home", Label::Home),
    ("fiance", Label::Fiance),
    ("partner", Label::Partner),
];
const RANK: [&str; 2] = ["admin", "rank"];

const MAX_NPCS_AT_ONCE: i32 = 20;

pub(super) fn properties() -> Vec<&'static str> {
    Trait::NAMES
        .map(|(name, _)| name)
        .into_iter()
        .chain(LABELS.map(|(name, _)| name))
        .chain(RANK)
        .collect()
}

fn destination(content: &Content, mut arguments: Arguments<'_>) -> Result<Spot, String> {
    let id = number(arguments.word()?, 1..=MAX_SHORT)?;
    let map = content.maps.get(&id).ok_or(format!("there is no map {id}"))?;
    let tile = match arguments.optional_number(0..=map.width - 1)? {
        Some(x) => at(x, number(arguments.only()?, 0..=map.height - 1)?),
        None => map.central_tile().unwrap_or_default(),
    };
    Ok(Spot { map: id, tile })
}

fn setting(content: &Content, property: &str, value: &str) -> Result<AdminAction, String> {
    let is_called = |name: &str| name.eq_ignore_ascii_case(property);
    if let Some((_, label)) = LABELS.into_iter().find(|(name, _)| is_called(name)) {
        return match label {
            _ if value.chars().count() > MAX_LABEL_CHARS => {
                Err(format!("that is longer than {MAX_LABEL_CHARS} characters"))
            }
            Label::Home if !value.is_empty() && content.town.home_called(value).is_none() => {
                Err(format!("there is no home {value:?}"))
            }
            _ => Ok(AdminAction::SetLabel(label, value.into())),
        };
    }
    let hint = || suggestion(property, properties()).unwrap_or("; $help set lists them".into());
    let which = Trait::named(property)
        .ok_or_else(|| format!("there is no property {property:?}{}", hint()))?;
    let value = match (which, &*value.to_ascii_lowercase()) {
        (Trait::Gender, "female") => 0,
        (Trait::Gender, "male") => 1,
        (Trait::Class, _) => {
            Names::new("class", content.classes.iter().map(|(id, it)| (*id, &*it.name)))
                .find(value)?
        }
        _ => number(value, which.range())?,
    };
    Ok(AdminAction::SetNumber(which, value))
}

/// Reads a command that is about the author, or the author's map.
fn own_action(
    content: &Content,
    verb: Verb,
    mut arguments: Arguments<'_>,
) -> Result<AdminAction, String> {
    let action = match verb {
        Verb::Warp => return destination(content, arguments).map(AdminAction::Warp),
        Verb::SpawnItem | Verb::DropItem => {
            let on_the_ground = verb == Verb::DropItem;
            let (item, amount) = arguments.thing_and_number(
                "item",
                content.named_items(),
                1..=if on_the_ground { MAX_THREE } else { MAX_STACK },
            )?;
            return Ok(AdminAction::MakeItem { item, amount: amount.unwrap_or(1), on_the_ground });
        }
        Verb::SpawnNpc => {
            let (npc, amount) =
                arguments.thing_and_number("NPC", content.named_npcs(), 1..=MAX_NPCS_AT_ONCE)?;
            return Ok(AdminAction::Summon { npc, amount: amount.unwrap_or(1) });
        }
        Verb::Learn => {
            let spells = content.spells.iter().map(|(id, it)| (*id, &*it.name));
            let (spell, level) =
                arguments.thing_and_number("spell", spells, 0..=content.rules.max_spell_level)?;
            return Ok(AdminAction::Learn { spell, level: level.unwrap_or(0) });
        }
        Verb::QuestState => AdminAction::QuestState {
            quest: number(arguments.word()?, 0..=MAX_SHORT)?,
            state: arguments.word()?.into(),
        },
        Verb::Evacuate => AdminAction::Evacuate {
            seconds: arguments
                .optional_number(0..=3600)?
                .unwrap_or(content.rules.society.evacuate_seconds),
        },
        Verb::Board => AdminAction::OpenBoard(
            arguments.optional_number(BOARDS)?.unwrap_or(content.rules.society.report_board),
        ),
        Verb::Quake => AdminAction::Quake(arguments.optional_number(1..=8)?.unwrap_or(5)),
        Verb::Hide => AdminAction::Hide(None),
        Verb::Show => AdminAction::Hide(Some(false)),
        Verb::Duty => AdminAction::ToggleDuty,
        Verb::RemoveNpcs => AdminAction::Dismiss,
        Verb::Arena => AdminAction::LaunchArena,
        _ => return Err("no map can do that".into()),
    };
    arguments.end().map(|()| action)
}

impl Hub {
    pub(super) fn pass_to_a_map(
        &mut self,
        author: &Author,
        verb: Verb,
        mut arguments: Arguments<'_>,
    ) -> NextResult {
        let content = self.context.content.clone();
        let own = author.session.ok_or("only an admin who is in the game can do that");
        let (on, action) = match verb {
            Verb::WarpMeTo => (self.online_named(arguments.only()?)?, AdminAction::Fetch(own?)),
            Verb::WarpToMe => {
                (own?, AdminAction::Fetch(self.subordinate(author, arguments.only()?)?))
            }
            Verb::Player => {
                (self.online_named(arguments.only()?)?, AdminAction::Show(Sheet::Stats))
            }
            Verb::Inventory => {
                (self.online_named(arguments.only()?)?, AdminAction::Show(Sheet::Inventory))
            }
            Verb::Paperdoll => {
                (self.online_named(arguments.only()?)?, AdminAction::Show(Sheet::Paperdoll))
            }
            Verb::Book => (self.online_named(arguments.only()?)?, AdminAction::Show(Sheet::Book)),
            Verb::Strip => (self.subordinate(author, arguments.only()?)?, AdminAction::Strip),
            Verb::Undress => {
                (self.subordinate(author, arguments.only()?)?, AdminAction::Dress(None))
            }
            Verb::Dress => (
                self.subordinate(author, arguments.word()?)?,
                AdminAction::Dress(Some(content.find_item(arguments.text()?)?)),
            ),
            Verb::Set => {
                let (property, name) = (arguments.word()?, arguments.word()?);
                if RANK.iter().any(|rank| rank.eq_ignore_ascii_case(property)) {
                    // An admin cannot demote an equal, so only the command line can raise someone
                    // to the author's own level.
                    let level = number(arguments.rest(), 0..=(author.level - 1).min(MAX_ADMIN))?;
                    return self.sanction_named(author, name, SanctionRequest::Level(level));
                }
                (self.subordinate(author, name)?, setting(&content, property, arguments.rest())?)
            }
            _ => (own?, own_action(&content, verb, arguments)?),
        };
        // The player's map answers the author.
        self.order(on, Order::Command { author: author.session, action });
        Ok(Next::Say(Vec::new()))
    }
}
