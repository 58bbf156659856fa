//! Being on a map: arriving, recovering, being saved, and leaving.

mod old_files;
mod players;
mod stats;
#[cfg(test)]
mod tests;

use eolib::protocol::Coords;
use eolib::protocol::net::server::*;
use eolib::protocol::net::{Item, Spell};
use serde::{Deserialize, Serialize};

pub(crate) use self::old_files::MissingIds;
pub(super) use self::players::Players;
use super::character::{Character, share_of};
use super::dialog::Dialog;
use super::effects::{Departure, Effects, Mail};
use super::hub::{HubRequest, PartyId};
use super::identity::icon;
use super::inn::Quotes;
use super::magic::Chant;
use super::movement::{Pace, sit_state};
use super::quests::{QuestEvent, Questing};
use super::replay::StoryEvent;
use super::trade::Trade;
use super::{MapSim, SessionId};
use crate::content::map::{Map, NIRVANA};
use crate::content::{Content, Spot};
use crate::protocol::{BODY_FADES_MS, Raw};
use crate::records::{Change, Health, Standing};

/// How old a saved position, HP or TP can get.
const LAZY_SAVE_MS: i64 = 10_000;

/// A character in the game, as it passes from map to map.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Traveller {
    pub player_id: i32,
    pub character: Character,
    /// It travels too, so that changing maps neither hastens nor delays recovery.
    pub next_recovery_ms: i64,
    /// The checksum of the map that its client was given, which a reload may have outdated.
    #[serde(default)]
    pub known_map: Option<u32>,
    #[serde(default)]
    pub party: Option<PartyId>,
    /// How it is seen to arrive.
    #[serde(default)]
    pub warp_effect: Option<WarpEffect>,
    /// When its last step or swing is over, so that a warp is no way to go faster.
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
pub(crate) enum Arrival {
    Login,
    Warp {
        same_map: bool,
    },
    /// On Nirvana, which the client is not told of.
    Death,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Player {
    /// On the wire.
    pub id: i32,
    pub character: Character,
    pub pace: Pace,
    /// Asked to warp, and as good as gone.
    pub is_warping: bool,
    next_recovery_ms: i64,
    next_save_ms: i64,
    saved: Option<Standing>,
    #[serde(default)]
    pub party: Option<PartyId>,
    #[serde(default)]
    pub dialog: Option<Dialog>,
    /// The chest or locker that it has open.
    #[serde(default)]
    pub container: Option<Coords>,
    /// The board that it has open.
    #[serde(default)]
    pub board: Option<i32>,
    #[serde(default)]
    pub chant: Option<Chant>,
    #[serde(default)]
    pub trade: Option<Trade>,
    /// Whom it last asked to trade, and when.
    #[serde(default)]
    pub trade_asked: Option<(SessionId, i64)>,
    /// Where a scroll, an inn, a quest or an admin is sending it, or its way out of an arena. It is
    /// saved there even if it never arrives.
    #[serde(default)]
    pub scroll_to: Option<Spot>,
    /// How it is seen to go there, if not as by a scroll.
    #[serde(default)]
    pub warp_effect: Option<WarpEffect>,
    #[serde(default)]
    pub questing: Questing,
    #[serde(default)]
    pub quotes: Quotes,
    /// It came by a warp and has not moved since, so no warp beside it pulls it back.
    #[serde(default)]
    pub has_just_warped: bool,
    /// The checksum of the map that its client has, if a reload changed the map during its warp.
    #[serde(default)]
    pub outdated_map: Option<u32>,
    #[serde(default)]
    missing: MissingIds,
    /// When clients last began to draw it afresh, or its own client to draw everybody afresh.
    #[serde(default)]
    pub appeared_ms: i64,
    /// When it is to be told again of the NPCs in view.
    #[serde(default)]
    pub repeat_npcs_ms: Option<i64>,
    /// The level and share of HP that the hub has been told of.
    #[serde(skip)]
    reported: (i32, i32),
}

impl Player {
    pub fn tile(&self) -> Coords {
        self.character.standing.spot.tile
    }

    /// Whether an NPC may chase it, hit it or drop something for it.
    pub fn is_eligible(&self) -> bool {
        let Character { repute, standing, .. } = &self.character;
        !self.is_warping && !repute.hidden && !repute.frozen && standing.hp > 0
    }

    /// What the hub is told of it.
    fn report(&self) -> (i32, i32) {
        (self.character.holdings.progress().level, self.character.hp_percentage())
    }

    /// When a tick next has something to do for it.
    fn calm_until_ms(&self) -> i64 {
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
            guild_tag: ties.guild.padded_tag(),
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

    pub fn introduction(&self, content: &Content) -> (CharacterDetails, CharacterIcon) {
        (
            self.character.details(self.id, content),
            icon(self.character.shown_admin(), self.party.is_some()),
        )
    }

    pub fn vitals(&self) -> RecoverPlayerServerPacket {
        RecoverPlayerServerPacket { hp: self.character.standing.hp, tp: self.character.standing.tp }
    }

    fn standing_to_save(&self) -> Standing {
        let standing = self.character.standing;

        self.scroll_to.map_or(standing, |spot| Standing { spot, sitting: false, ..standing })
    }

    /// Holds nothing back: a crash may cost a few steps, but nothing of value.
    pub fn save_standing(&mut self, now_ms: i64, effects: &mut Effects) {
        let standing = self.standing_to_save();
        self.next_save_ms = now_ms - now_ms % LAZY_SAVE_MS + LAZY_SAVE_MS;
        if self.saved.replace(standing) != Some(standing) {
            effects.save(Change::Standing { character: self.character.id, standing }, []);
        }
    }
}

impl MapSim {
    pub(super) fn character(&self, session: SessionId) -> Option<&Character> {
        Some(&self.players.get(&session)?.character)
    }

    pub(super) fn arrive(
        &mut self,
        session: SessionId,
        traveller: Traveller,
        arrival: Arrival,
    ) -> Option<()> {
        let Traveller {
            player_id,
            mut character,
            next_recovery_ms,
            known_map,
            party,
            warp_effect,
            busy_until_ms,
            missing,
        } = traveller;
        character.standing.sitting &= arrival == Arrival::Login;
        // As the session told the hub, which is before any revival.
        let reported = (character.holdings.progress().level, character.hp_percentage());
        let respawns = character.standing.hp == 0 && arrival != Arrival::Death;
        if respawns {
            character.revive(&self.content);
        }
        let mut player = Player {
            id: player_id,
            reported,
            character,
            pace: Pace::new(self.now_ms.max(busy_until_ms)),
            is_warping: false,
            next_recovery_ms,
            next_save_ms: self.now_ms,
            saved: None,
            party,
            dialog: None,
            chant: None,
            trade: None,
            trade_asked: None,
            container: None,
            board: None,
            scroll_to: None,
            warp_effect: None,
            questing: Questing::default(),
            quotes: Quotes::default(),
            has_just_warped: arrival != Arrival::Login,
            outdated_map: None,
            appeared_ms: self.now_ms,
            repeat_npcs_ms: (arrival == Arrival::Warp { same_map: false })
                .then_some(self.now_ms + BODY_FADES_MS),
            missing,
        };
        if self.store == Health::Keeping {
            player.save_standing(self.now_ms, &mut self.effects);
        }
        let characters =
            vec![CharacterMapInfo { warp_effect, ..player.map_info(&self.content, &self.map) }];
        let vitals = player.vitals();

        self.player_tiles.insert(session, player.tile());
        self.note(StoryEvent::Arrived { player: session, tile: player.tile() });
        self.players.insert(session, player);
        self.show_others(
            session,
            &PlayersAgreeServerPacket {
                nearby: NearbyInfo { characters, ..NearbyInfo::default() },
            },
        );
        let has_old_files = self.note_old_files(session);
        self.welcome(session, arrival, warp_effect);
        if has_old_files {
            self.tell_of_old_files(session);
        }
        if respawns {
            // Clients keep their own HP, and no warp corrects it.
            self.send(session, &vitals);
        }
        self.catch_up(session, known_map);
        if self.character(session)?.repute.frozen {
            self.send(session, &WalkCloseServerPacket {});
        }
        self.credit_feat(session, QuestEvent::Arrived(arrival));
        Some(())
    }

    fn welcome(
        &mut self,
        session: SessionId,
        arrival: Arrival,
        effect: Option<WarpEffect>,
    ) -> Option<()> {
        let mut nearby = self.nearby(session)?;
        let player = self.players.get(&session)?;
        match arrival {
            Arrival::Login => {
                let known = player
                    .character
                    .holdings
                    .items()
                    .filter(|(id, _)| self.content.items.contains_key(id));
                let spells = player
                    .character
                    .holdings
                    .belongings()
                    .spells
                    .iter()
                    .filter(|(id, _)| self.content.spells.contains_key(id));
                let data = WelcomeReplyServerPacketWelcomeCodeDataEnterGame {
                    news: std::array::from_fn(|line| {
                        self.content.news.get(line).cloned().unwrap_or_default()
                    }),
                    weight: player.character.weight(&self.content),
                    items: known.map(|(id, amount)| Item { id, amount }).collect(),
                    spells: spells.map(|(&id, &level)| Spell { id, level }).collect(),
                    nearby,
                };
                let welcome_code_data =
                    Some(WelcomeReplyServerPacketWelcomeCodeData::EnterGame(data));
                self.send(
                    session,
                    &WelcomeReplyServerPacket {
                        welcome_code: WelcomeCode::EnterGame,
                        welcome_code_data,
                    },
                )
            }
            Arrival::Warp { same_map: true } => self.send(
                session,
                &WarpAgreeServerPacket { warp_type: WarpType::Local, warp_type_data: None, nearby },
            ),
            Arrival::Warp { same_map: false } => {
                let data = WarpAgreeServerPacketWarpTypeDataMapSwitch {
                    map_id: self.map.id,
                    warp_effect: effect.unwrap_or(WarpEffect::None),
                };
                let warp_type_data = Some(WarpAgreeServerPacketWarpTypeData::MapSwitch(data));
                self.send(
                    session,
                    &WarpAgreeServerPacket {
                        warp_type: WarpType::MapSwitch,
                        warp_type_data,
                        nearby,
                    },
                )
            }
            Arrival::Death => {
                // Its own entry would cut short the client's death animation.
                nearby.characters.retain(|other| other.player_id != player.id);
                (!nearby.characters.is_empty())
                    .then(|| self.send(session, &PlayersAgreeServerPacket { nearby }))?
            }
        }
    }

    pub(super) fn depart(&mut self, session: SessionId, departure: Departure) {
        self.interrupt(session);
        let Some(mut player) = self.players.remove(session, &mut self.effects) else { return };
        self.player_tiles.remove(session, player.tile());
        self.npcs.forget(session);
        let warp_effect = player.warp_effect.or(player.scroll_to.map(|_| WarpEffect::Scroll));
        if departure == Departure::Left {
            self.note(StoryEvent::Left { player: session });
        }
        if !player.character.repute.hidden {
            self.show(
                player.tile(),
                None,
                &AvatarRemoveServerPacket { player_id: player.id, warp_effect },
            );
        }
        player.character.standing = player.standing_to_save();
        let traveller = Traveller {
            known_map: Some(player.outdated_map.unwrap_or(self.map.checksum())),
            warp_effect,
            busy_until_ms: player.pace.busy_until_ms(),
            missing: player.missing,
            ..Traveller::new(player.id, player.character, player.next_recovery_ms)
        };
        self.effects.mail(session, Mail::Departed(Box::new(traveller), departure));
    }

    pub(super) fn tend_players(&mut self) {
        let rules = &self.content.rules;
        let mut repeats = Vec::new();
        self.players.tend(self.now_ms, |session, player, pending| {
            repeats.extend(
                player.repeat_npcs_ms.take_if(|at_ms| *at_ms <= self.now_ms).map(|_| session),
            );
            if player.next_recovery_ms <= self.now_ms && self.map.id != NIRVANA {
                player.next_recovery_ms = self.now_ms + rules.recover_ms;
                let Character { standing, stats, .. } = &mut player.character;
                let share = if standing.sitting {
                    rules.sitting_recover_share
                } else {
                    rules.standing_recover_share
                };
                let before = *standing;
                standing.hp = recovered(standing.hp, stats.max_hp, share, 1);
                standing.tp = recovered(standing.tp, stats.max_tp, share, 1);
                if *standing != before {
                    pending.extend(Raw::of(&player.vitals()));
                }
            }
            let (level, hp_percentage) = player.report();
            if std::mem::replace(&mut player.reported, (level, hp_percentage)) != player.reported {
                self.effects.mail(session, Mail::Hub(HubRequest::Report { level, hp_percentage }));
            }
            if player.next_save_ms <= self.now_ms && self.store == Health::Keeping {
                player.save_standing(self.now_ms, &mut self.effects);
            }
        });
        for session in repeats {
            self.repeat_npcs(session);
        }
    }
}

/// Points after some turns of recovery, each of a share of the most and at least 1.
pub(super) fn recovered(points: i32, most: i32, share: f64, turns: i64) -> i32 {
    let gain = share_of(most, share).max(i32::from(share > 0.0));
    (i64::from(points) + i64::from(gain) * turns).min(most.into()) as i32
}
