//! A character on a map, and on its way between two.

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use serde::{Deserialize, Serialize};

use super::pace::Pace;
use super::{Chant, Dialog, Effects, MissingIds, PartyId, Trade};
use crate::content::map::Map;
use crate::content::{Content, Spot};
use crate::records::{Change, Standing};
use crate::sim::character::seating::sit_state;
use crate::sim::character::{Character, icon, name_tag};

/// How old a saved position, HP or TP can get.
const LAZY_SAVE_MS: i64 = 10_000;

/// A character in the game, as it passes from map to map.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Traveller {
    pub player_id: i32,
    pub character: Character,
    /// The time of the next recovery. It is carried along so that changing maps neither hastens nor
    /// delays recovery.
    pub next_recovery_ms: i64,
    /// The checksum of the map that its client was given, which a reload may have outdated.
    #[serde(default)]
    pub known_map: Option<u32>,
    #[serde(default)]
    pub party: Option<PartyId>,
    /// The effect with which the character is seen to arrive.
    #[serde(default)]
    pub warp_effect: Option<WarpEffect>,
    /// When the character's last step or swing ends, so that warping is no way to move faster.
    #[serde(default)]
    pub busy_until_ms: i64,
    #[serde(default)]
    pub missing: MissingIds,
}

impl Traveller {
    pub fn new(player_id: i32, character: Character, next_recovery_ms: i64) -> Self {
        Self {
            player_id,
            character,
            next_recovery_ms,
            known_map: None,
            party: None,
            warp_effect: None,
            busy_until_ms: 0,
            missing: MissingIds::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrival {
    Login,
    Warp {
        same_map: bool,
    },
    /// The player has died, and arrives on Nirvana. The client is not told of that map.
    Death,
}

#[derive(Clone)]
pub struct Player {
    /// The id that clients know the player by.
    pub id: i32,
    pub character: Character,
    pub pace: Pace,
    /// The player has been told to warp, and is as good as gone.
    pub is_warping: bool,
    pub next_recovery_ms: i64,
    pub next_save_ms: i64,
    /// What was last saved of the character's standing.
    pub saved: Option<Standing>,
    pub party: Option<PartyId>,
    pub dialog: Option<Dialog>,
    /// The chest, locker or jukebox that is open.
    pub container: Option<Coords>,
    /// The board that is open.
    pub board: Option<i32>,
    pub chant: Option<Chant>,
    pub trade: Option<Trade>,
    /// Where a scroll, an inn, a quest or an admin is sending the player, or their way out of an
    /// arena. They are saved there even if they never arrive.
    pub bound_for: Option<Spot>,
    /// The effect shown when the player leaves for `bound_for`. `None` means a scroll's effect.
    pub warp_effect: Option<WarpEffect>,
    /// Whether the player came by a warp and has not moved since. If so, no adjacent warp pulls
    /// them back.
    pub has_just_warped: bool,
    /// The checksum of the map that their client has, if a reload changed the map during a warp.
    pub outdated_map: Option<u32>,
    pub missing: MissingIds,
    /// When other clients last began to redraw this player, or this player's client began to redraw
    /// everybody.
    pub appeared_ms: i64,
    /// When the player is to be told again of the NPCs in view.
    pub repeat_npcs_ms: Option<i64>,
    /// The level and share of HP that the hub has been told of.
    pub reported: (i32, i32),
}

impl Player {
    pub fn tile(&self) -> Coords {
        self.character.standing.spot.tile
    }

    /// Says whether an NPC may chase the player, hit them or drop something for them.
    pub fn is_eligible(&self) -> bool {
        let Character { repute, standing, .. } = &self.character;
        !self.is_warping && !repute.hidden && !repute.frozen && standing.hp > 0
    }

    /// Returns the level and share of HP, which the hub keeps track of.
    pub fn report(&self) -> (i32, i32) {
        (self.character.holdings.progress().level, self.character.hp_percentage())
    }

    /// Returns when a tick next has something to do for the player.
    pub(super) fn idle_until_ms(&self) -> i64 {
        match self.report() == self.reported {
            true => self
                .next_recovery_ms
                .min(self.next_save_ms)
                .min(self.repeat_npcs_ms.unwrap_or(i64::MAX)),
            false => i64::MIN,
        }
    }

    pub fn map_info(&self, content: &Content, map: &Map) -> CharacterMapInfo {
        let Character { name, looks, standing, stats, holdings, repute, ties, .. } =
            &self.character;
        CharacterMapInfo {
            name: name.clone(),
            player_id: self.id,
            map_id: standing.spot.map,
            coords: BigCoords { x: self.tile().x, y: self.tile().y },
            direction: standing.direction,
            class_id: content.shown_class(self.character.class),
            guild_tag: name_tag(ties.guild.padded_tag(), holdings.progress().level, content),
            level: holdings.progress().level,
            gender: looks.gender.into(),
            hair_style: looks.hair_style,
            hair_color: looks.hair_color,
            skin: looks.skin,
            max_hp: stats.max_hp,
            hp: standing.hp,
            max_tp: stats.max_tp,
            tp: standing.tp,
            equipment: self.character.attire(content).on_the_map(),
            sit_state: sit_state(standing, map),
            invisible: repute.hidden,
            warp_effect: None,
        }
    }

    pub fn paperdoll(&self, content: &Content) -> PaperdollReplyServerPacket {
        PaperdollReplyServerPacket {
            details: self.character.details(self.id, content),
            equipment: self.character.outfit(content).paperdoll(),
            icon: self.icon(),
        }
    }

    pub fn book(&self, content: &Content) -> BookReplyServerPacket {
        BookReplyServerPacket {
            details: self.character.details(self.id, content),
            icon: self.icon(),
            quest_names: self.character.finished_quests(content),
        }
    }

    fn icon(&self) -> CharacterIcon {
        icon(self.character.shown_admin(), self.party.is_some())
    }

    pub fn vitals(&self) -> RecoverPlayerServerPacket {
        RecoverPlayerServerPacket { hp: self.character.standing.hp, tp: self.character.standing.tp }
    }

    pub(super) fn standing_to_save(&self) -> Standing {
        let standing = self.character.standing;

        self.bound_for.map_or(standing, |spot| Standing { spot, sitting: false, ..standing })
    }

    /// Saves the player's position, HP and TP without holding their packets. A crash may lose a few
    /// steps, but nothing of value.
    pub fn save_standing(&mut self, now_ms: i64, effects: &mut Effects) {
        let standing = self.standing_to_save();
        self.next_save_ms = now_ms - now_ms % LAZY_SAVE_MS + LAZY_SAVE_MS;
        if self.saved.replace(standing) != Some(standing) {
            effects.save(Change::Standing { character: self.character.id, standing }, []);
        }
    }
}
