//! Objects to whatever would disconnect, freeze or mislead eoweb or EndlessClient.
//!
//! Each rule comes from the source of eoweb f3e35c1 or EndlessClient 24018a37.

mod follow_ups;
mod forms;
mod ids;
#[cfg(test)]
mod tests;
mod timing;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as Welcome, *};
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use self::follow_ups::FollowUp;
use self::timing::Timing;
use super::view::{View, coords, moves_somebody};
use crate::protocol::Raw;
use crate::protocol::geometry::sees;

/// This flag is true while packets arrive at the moment that they are sent, so that the gaps
/// between them can be judged.
pub(super) type Punctuality = Arc<AtomicBool>;

/// The result of a check, whose error says what is wrong with a packet.
type Verdict = Result<(), String>;

fn object_if(is_wrong: bool, why: &str) -> Verdict {
    if is_wrong { Err(why.into()) } else { Ok(()) }
}

/// Returns the list that a packet carries, and whether it replaces the whole view.
fn nearby(raw: &Raw) -> Option<(NearbyInfo, bool)> {
    let entry = match raw.read().and_then(|it: WelcomeReplyServerPacket| it.welcome_code_data) {
        Some(Welcome::EnterGame(data)) => Some(data.nearby),
        _ => None,
    };
    let whole = entry
        .or(raw.read().map(|WarpAgreeServerPacket { nearby, .. }| nearby))
        .or(raw.read().map(|RefreshReplyServerPacket { nearby }| nearby));
    let npcs =
        raw.read().map(|NpcAgreeServerPacket { npcs }| NearbyInfo { npcs, ..Default::default() });
    let part = npcs
        .or(raw.read().map(|PlayersAgreeServerPacket { nearby }| nearby))
        .or(raw.read().map(|RangeReplyServerPacket { nearby }| nearby));
    whole.map(|nearby| (nearby, true)).or(part.map(|nearby| (nearby, false)))
}

/// Returns what a packet says of an NPC's death, and the experience in it.
fn kill(raw: &Raw) -> Option<(NpcKilledData, Option<i32>)> {
    raw.read()
        .filter(|_| !is_a_removal(raw))
        .map(|it: NpcSpecServerPacket| (it.npc_killed_data, it.experience))
        .or(raw.read().map(|it: NpcAcceptServerPacket| (it.npc_killed_data, it.experience)))
        .or(raw.read().map(|it: CastSpecServerPacket| (it.npc_killed_data, it.experience)))
        .or(raw.read().map(|it: CastAcceptServerPacket| (it.npc_killed_data, it.experience)))
}

/// Returns whether a packet is an `Npc_Spec` that ends after the index, at which EndlessClient
/// removes the NPC from its view.
fn is_a_removal(raw: &Raw) -> bool {
    raw.is::<NpcSpecServerPacket>() && raw.body.len() == 5
}

pub(super) struct Strict {
    punctuality: Punctuality,
    timing: Timing,
    /// The packets that must follow those which have arrived.
    owed: Vec<FollowUp>,
    /// The number of records in the pub of classes, which a bot does not download.
    classes: i32,
    is_warping: bool,
    /// Whether the next `Walk_Reply` is for a move onto or off a chair.
    is_at_a_chair: bool,
    /// Whether the bot has sent a step as a raw packet, so that its view may have the wrong tile.
    is_lost: bool,
}

impl Strict {
    pub fn new(punctuality: Punctuality) -> Self {
        let (timing, owed, classes, is_warping, is_at_a_chair, is_lost) = Default::default();
        Self { punctuality, timing, owed, classes, is_warping, is_at_a_chair, is_lost }
    }

    pub fn note_sent(&mut self, raw: &Raw) {
        self.timing.note_sent(raw);
    }

    /// Judges a packet that the view has not learned from yet.
    pub fn check(&mut self, raw: &Raw, view: &View, now_ms: i64) -> Verdict {
        self.follow(raw, view);
        self.owed.retain(|follow_up| !follow_up.is_met_by(raw));
        self.owed.extend(follow_ups::of(raw, view));
        let timing = self.timing.check(raw, view, now_ms);
        // A bot that entered with raw packets has no map or pubs, so its ids are not checked.
        forms::check(raw, view)
            .and(view.map.as_ref().map_or(Ok(()), |_| ids::check(raw, &view.pubs, self.classes)))
            .and(self.check_warp(raw))
            .and(self.check_attackers(raw, view))
            .and(if self.is_punctual() { timing } else { Ok(()) })
            .map_err(|why| format!("{raw} {why}"))
    }

    /// Checks that the server has removed everything that left the view. EndlessClient would
    /// otherwise keep whatever fits in its window.
    pub fn check_for_ghosts(&self, raw: &Raw, view: &View) -> Verdict {
        if !moves_somebody(raw) || !self.knows_its_place(view) {
            return Ok(());
        }
        let players = view.players().map(|it| (&it.name, it.tile));
        let npcs = view.npcs().map(|it| (&it.name, it.tile));
        let mut all = players.chain(npcs).chain(view.ground().map(|it| (&it.name, it.tile)));
        let ghost = all.find(|(_, tile)| !sees(view.tile, coords(*tile)));
        ghost.map_or(Ok(()), |(name, tile)| {
            Err(format!("{raw} leaves {name} out of view at {tile:?}, as a ghost"))
        })
    }

    /// Checks that no follow-up is missing, once all that the server sent at one moment has been
    /// read.
    pub fn check_nothing_is_owed(&mut self) -> Verdict {
        let owed = std::mem::take(&mut self.owed);
        owed.first()
            .filter(|_| self.is_punctual())
            .map_or(Ok(()), |follow_up| Err(follow_up.to_string()))
    }

    fn is_punctual(&self) -> bool {
        self.punctuality.load(Ordering::Relaxed)
    }

    fn knows_its_place(&self, view: &View) -> bool {
        !self.is_lost && !self.is_warping && !view.is_dead
    }

    fn follow(&mut self, raw: &Raw, view: &View) {
        if let Some(WelcomeReplyServerPacket {
            welcome_code_data: Some(Welcome::SelectCharacter(data)),
            ..
        }) = raw.read()
        {
            self.classes = data.ecf_length;
        } else if nearby(raw).is_some_and(|(_, is_whole)| is_whole) {
            self.is_lost = false;
        } else if matches!((raw.family, raw.action), (F::Chair, A::Reply | A::Close)) {
            self.is_at_a_chair = true;
        } else if raw.is::<WalkReplyServerPacket>() {
            self.is_lost |= !std::mem::take(&mut self.is_at_a_chair) && view.stepping_to.is_none();
        }
    }

    fn check_warp(&mut self, raw: &Raw) -> Verdict {
        let was_warping = self.is_warping;
        self.is_warping = (was_warping || raw.is::<WarpRequestServerPacket>())
            && !raw.is::<WarpAgreeServerPacket>();
        let why = match (raw.family, raw.action) {
            (F::Warp, A::Agree) => return object_if(!was_warping, "answers no warp"),
            (F::Warp, A::Request) => "comes during a warp, which disconnects EndlessClient",
            (F::Init, _) if raw.body.first() == Some(&InitReply::MapMutation.into()) => {
                "brings a map during a warp, which eoweb stores as the warp's"
            }
            (F::Bank | F::Shop | F::StatSkill | F::Guild | F::Citizen, A::Open) => {
                "comes during a warp, whose session id eoweb then loses"
            }
            _ if raw.read().is_some_and(|it: NpcPlayerServerPacket| !it.positions.is_empty()) => {
                "has a step during a warp, which eoweb applies on the next map"
            }
            _ => return Ok(()),
        };
        object_if(was_warping, why)
    }

    fn check_attackers(&self, raw: &Raw, view: &View) -> Verdict {
        let Some(NpcPlayerServerPacket { attacks, hp, .. }) = raw.read() else { return Ok(()) };
        let wounds = attacks.iter().filter(|hit| hit.player_id == view.player_id);
        let is_unseen = wounds.clone().any(|hit| !view.npcs.contains_key(&hit.npc_index));
        object_if(
            is_unseen && self.knows_its_place(view),
            "has a blow by an NPC that it cannot see",
        )?;
        let left = wounds.fold(view.hp(), |hp, hit| (hp - hit.damage).max(0));
        object_if(hp.is_some_and(|hp| hp != left), "has other HP than eoweb has counted")
    }
}
