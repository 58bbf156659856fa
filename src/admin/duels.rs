//! Duels against an NPC as it is, and as an unsaved edit would make it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::Path;
use eolib::protocol::r#pub::ItemType;
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Reply};
use super::maps::MapGrid;
use super::world::Named;
use super::{State, in_turn};
use crate::World;
use crate::content::Content;
use crate::content::drops::Circumstances;
use crate::content::names::Names;
use crate::editor::{Draft, Fields, Key};
use crate::records::CharacterRecord;
use crate::report::duel::{Figures, gold_per_kill, looted_by, speeds};
use crate::report::{set_level, typical_character};
use crate::sim::duel::Duel;
use crate::sim::{Character, Live, outfit};

const USUAL_FIGHTS: u32 = 200;
const MAX_FIGHTS: u32 = 10_000;
/// Each of the two sides begins no more fights after this long.
const FIGHTING_TIME: Duration = Duration::from_secs(5);

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct DuelChoices {
    classes: Vec<Named>,
    gear: Vec<Named>,
}

pub(super) async fn choices(admin: State) -> Json<DuelChoices> {
    let content = admin.server.world().content;
    let gear = content.items.iter().filter(|(_, item)| outfit::for_item(item.r#type, 0).is_some());
    Json(DuelChoices {
        classes: content.classes.iter().map(|(id, class)| Named::new(*id, &class.name)).collect(),
        gear: gear.map(|(id, item)| Named::new(*id, &item.name)).collect(),
    })
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an id or a name")]
enum IdOrName {
    Id(i64),
    Name(String),
}

impl IdOrName {
    fn among(&self, names: &Names) -> Result<i32, String> {
        match self {
            Self::Id(id) => names.by_id(*id),
            Self::Name(name) => names.find(name),
        }
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct DuelRequest {
    /// The unsaved edit of the NPC.
    fields: Fields,
    level: i32,
    class: Option<IdOrName>,
    /// Without this, the character wears what the report's typical one of its level does.
    gear: Option<Vec<IdOrName>>,
    fights: Option<u32>,
    seed: u64,
}

impl DuelRequest {
    fn character(&self, content: &Arc<Content>) -> Result<CharacterRecord, String> {
        if !(0..=content.rules.max_level).contains(&self.level) {
            return Err(format!("level must be from 0 to {}", content.rules.max_level));
        }
        let class = self.class.as_ref().map(|it| it.among(&content.class_names())).transpose()?;
        let mut record = match &self.gear {
            None => typical_character(content, self.level),
            Some(gear) => wearing(gear, content)?,
        };
        set_level(&mut record, self.level, content);
        Ok(CharacterRecord { name: "you".into(), class: class.unwrap_or(record.class), ..record })
    }
}

fn wearing(gear: &[IdOrName], content: &Content) -> Result<CharacterRecord, String> {
    let mut record = Character::create(String::new(), Default::default(), content);
    let (names, mut worn) = (content.item_names(), Vec::new());
    record.items.clear();
    record.belongings.worn = Default::default();
    for item in gear {
        let id = item.among(&names)?;
        worn.push(id);
        let slots = outfit::fill_slots(&worn, content);
        if slots == record.belongings.worn {
            return Err(format!("{} is no gear, or its slot is taken", content.item_name(id)));
        }
        record.belongings.worn = slots;
        if let Some(armor) = content.items.get(&id).filter(|it| it.r#type == ItemType::Armor) {
            record.looks.gender = armor.spec2;
        }
    }
    Ok(record)
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct DuelCharacter {
    class: Named,
    gear: Vec<Named>,
    hp: i32,
    min_damage: i32,
    max_damage: i32,
    accuracy: i32,
    evade: i32,
    armor: i32,
    /// The gear that a real player like this could not put on. It counts all the same.
    unwearable: Vec<String>,
}

impl DuelCharacter {
    fn new(character: &Character, content: &Content) -> Self {
        let (stats, worn) = (character.stats, character.holdings.belongings().worn);
        let gear = worn.iter().filter_map(|id| content.items.get_key_value(id));
        let unwearable = gear.clone().filter(|(_, item)| {
            let unmet =
                character.unmet_requirement(item.level_requirement, outfit::stats_needed(item));
            unmet.is_some() || !character.is_of_class(item.class_requirement, content)
        });
        let class = content.classes.get(&character.class).map_or("none", |class| &class.name);
        Self {
            class: Named::new(character.class, class),
            unwearable: unwearable.map(|(_, item)| item.name.clone()).collect(),
            gear: gear.map(|(id, item)| Named::new(*id, &item.name)).collect(),
            hp: stats.max_hp,
            min_damage: stats.min_damage,
            max_damage: stats.max_damage,
            accuracy: stats.accuracy,
            evade: stats.evade,
            armor: stats.armor,
        }
    }
}

/// What many fights against one version of the NPC came to. Each rate is nonstop, and with rest.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct DuelSide {
    fights: u32,
    draws: usize,
    win_rate: f64,
    /// The means of the wins.
    seconds: Option<f64>,
    hp_lost: Option<f64>,
    experience_per_minute: [f64; 2],
    gold_per_minute: [f64; 2],
}

/// The first of the fights, with the edit if there is one.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct DuelFight {
    room: MapGrid,
    /// Each change, with its time since the start.
    frames: Vec<(i64, Live)>,
    #[cfg_attr(test, ts(type = r#""win" | "death" | "draw""#))]
    outcome: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct DuelResult {
    character: DuelCharacter,
    /// The NPC as it is, or null if that cannot be fought.
    before: Option<DuelSide>,
    /// The NPC with the edit, or null if there is no edit.
    after: Option<DuelSide>,
    fight: DuelFight,
}

/// Fights an NPC on its first map. Returns `None` if it cannot be fought.
fn fight(
    content: &Arc<Content>,
    id: i32,
    record: &CharacterRecord,
    request: &DuelRequest,
    now_ms: i64,
) -> Option<(Duel, DuelSide)> {
    let kind = content.npcs.get(&id).filter(|kind| kind.fights())?;
    let now = looted_by(record, Circumstances::at(content, now_ms));
    let group = content.loot_groups(kind, &now).into_iter().next()?;
    let map = group.maps.first().map_or(content.start.map, |(map, _)| *map);
    let duel = Duel::new(content.clone(), kind, map, speeds(content, kind, map).0, record.clone());
    let (fights, deadline) =
        (request.fights.unwrap_or(USUAL_FIGHTS), Instant::now() + FIGHTING_TIME);
    let goes_on = |fought| fought == 0 || fought < fights && Instant::now() < deadline;
    let tally = duel.run_while(request.seed, goes_on);
    let figures = Figures::of(&tally, content, kind, map, &now);
    let per_minute = |per_kill: f64| figures.kills_per_hour.map(|kills| kills * per_kill / 60.0);
    let side = DuelSide {
        fights: tally.fights,
        draws: tally.draws,
        win_rate: figures.win_rate,
        seconds: figures.mean_seconds,
        hp_lost: figures.hp_lost,
        experience_per_minute: per_minute(figures.experience_per_kill),
        gold_per_minute: per_minute(gold_per_kill(content, &group.loot)),
    };
    Some((duel, side))
}

fn compare(world: &World, id: i32, request: &DuelRequest, now_ms: i64) -> Reply<DuelResult> {
    let (key, mut draft) = (Key::Npc(id), Draft::new(world));
    crate::editor::entry(world, &key)?;
    let record = request.character(&world.content).map_err(Failure::bad_request)?;
    let mut after = None;
    let peaceful = || {
        Failure::bad_request("this NPC is neither passive nor aggressive, so it cannot be fought")
    };
    if !request.fields.is_empty() {
        draft.amend(&key, &request.fields)?;
        let (edited, _) = draft.check().map_err(|refusal| Failure::of(&refusal, Some(&key)))?;
        after = Some(fight(&edited.content, id, &record, request, now_ms).ok_or_else(peaceful)?);
    }
    let before = fight(&world.content, id, &record, request, now_ms);
    let (duel, _) = after.as_ref().or(before.as_ref()).ok_or_else(peaceful)?;
    let first = duel.run(1, request.seed);
    let outcome = match (first.deaths, first.draws) {
        (0, 0) => "win",
        (0, _) => "draw",
        _ => "death",
    };
    let room = MapGrid::of(&duel.room, &world.content);
    let fight = DuelFight { room, frames: duel.frames(request.seed), outcome };
    let character = DuelCharacter::new(&duel.character, &world.content);
    let [before, after] = [before, after].map(|fought| fought.map(|(_, side)| side));
    Ok(Json(DuelResult { character, before, after, fight }))
}

pub(super) async fn run(
    admin: State,
    Path(id): Path<i32>,
    Json(request): Json<DuelRequest>,
) -> Reply<DuelResult> {
    if request.fights.is_some_and(|fights| !(1..=MAX_FIGHTS).contains(&fights)) {
        return Err(Failure::bad_request(format!("fights must be from 1 to {MAX_FIGHTS}")));
    }
    let now_ms = admin.server.now_ms();
    in_turn(&admin, move |world| compare(world, id, &request, now_ms)).await?
}
