//! What a map does at an admin's command. The hub has checked the admin's right to it.

mod evacuation;
mod sheets;
#[cfg(test)]
mod tests;

use eolib::protocol::net::server::*;

pub use self::evacuation::{Evacuation, REMINDERS};
use super::{board, chat};
use crate::content::commands::Verb;
use crate::content::map::NIRVANA;
use crate::content::notice;
use crate::protocol::{REFUSED, Raw, text};
use crate::records::{Cause, Why};
use crate::sim::character::outfit::{fill_slots, side_of};
use crate::sim::ledger::{Sink, Source};
use crate::sim::npc::Npcs;
use crate::sim::quests::QuestStates;
use crate::sim::scene::{
    AdminAction, HubRequest, Outcome, QuestEvent, Refusal, Scene, appearance, belongings, changes,
    quake, status,
};
use crate::sim::town::arena::{Bout, Ring};
use crate::sim::{Character, Dice, SessionId};

/// The longest answer to an admin.
const MAX_ANSWER_CHARS: usize = 400;

const NO_ROOM_FOR_NPCS: &str =
    "there is no free tile here, or the map has all the NPCs that it can";

pub fn answer(line: &str) -> TalkServerServerPacket {
    TalkServerServerPacket { message: text::clean(line, MAX_ANSWER_CHARS) }
}

pub fn refusal(cause: &str) -> TalkServerServerPacket {
    answer(&format!("{REFUSED}{cause}"))
}

/// The parts of a map that an admin's command can change.
pub struct Moderation<'a> {
    pub scene: &'a mut Scene,
    pub npcs: &'a mut Npcs,
    pub dice: &'a mut Dice,
    pub quests: &'a mut QuestStates,
    pub bout: &'a mut Bout,
    pub evacuation: &'a mut Evacuation,
}

/// Why a command was not carried out.
enum Failure {
    /// The reason to give the admin.
    Because(String),
    Refused(Refusal),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl Moderation<'_> {
    /// Does an action to a player, and has the hub pass the result on to its author.
    pub(super) fn carry_out(
        &mut self,
        session: SessionId,
        author: Option<SessionId>,
        action: AdminAction,
    ) -> Outcome {
        let packets = match action {
            AdminAction::Save => {
                let Scene { players, now_ms, effects, .. } = &mut *self.scene;
                players.edit(session)?.save_standing(*now_ms, effects);
                return Ok(());
            }
            AdminAction::Show(sheet) => {
                sheets::packets(self.scene.player(session)?, sheet, &self.scene.content)
            }
            action => Vec::from_iter(Raw::of(&match self.act(session, action) {
                Ok(line) => answer(&line),
                Err(Failure::Because(cause)) => refusal(&cause),
                Err(Failure::Refused(Refusal::Ledger(why))) => match why.notice() {
                    Some(notice) => refusal(&self.scene.words(&notice)),
                    None => refusal("there is no such thing"),
                },
                Err(Failure::Refused(other)) => return Err(other),
            })),
        };
        // The action's own packets are sent before the answer, since the author may be waiting to
        // see them.
        self.scene.flush(session);
        if let Some(to) = author {
            self.scene.ask_hub(session, HubRequest::Relay { to, packets });
        }
        Ok(())
    }

    /// Does an action, and returns what to tell its author.
    fn act(&mut self, session: SessionId, action: AdminAction) -> Result<String, Failure> {
        use AdminAction::*;
        let scene = &mut *self.scene;
        let character = scene.character(session)?;
        let (name, here) = (character.name.clone(), character.standing.spot);
        let needs_a_place = matches!(
            action,
            Fetch(_)
                | Evacuate { .. }
                | MakeItem { .. }
                | Summon { .. }
                | QuestState { .. }
                | SetVitals { .. }
        );
        let because = |cause: &str| Err(Failure::Because(cause.into()));
        if needs_a_place && scene.map.id == NIRVANA {
            return because(&format!("{name} is dead"));
        }
        Ok(match action {
            Warp(to) if !scene.has_spot(to) => return because(&format!("{to} is gone")),
            Warp(to) => {
                scene.send_to(session, to, warp_effect(scene))?;
                format!("Sent {name} to {to}.")
            }
            SendHome => {
                let home = character.home(&scene.content);
                self.act(session, Warp(home))?
            }
            Fetch(whom) => {
                scene.ask_hub(session, HubRequest::Fetch { whom, to: here });
                format!("To {name}, on {here}.")
            }
            Hide(hides) => {
                let hides = hides.unwrap_or(!character.repute.hidden)
                    && scene.content.command_levels.allow(Verb::Hide, character.admin);
                hide(scene, session, hides)?;
                if hides { "You are hidden." } else { "You can be seen." }.into()
            }
            ToggleDuty => {
                let character = &mut scene.players.edit(session)?.character;
                character.guise.is_off_duty ^= true;
                let (is_off_duty, profile) = (character.guise.is_off_duty, character.profile());
                scene.ask_hub(session, HubRequest::ProfileChanged(profile));
                if is_off_duty { "You pass for a player." } else { "You are on duty." }.into()
            }
            Evacuate { seconds } => self.evacuation.toggle(scene, seconds).into(),
            Mute { until_ms } => {
                changes::change_repute(scene, session, |repute| repute.muted_until_ms = until_ms)?;
                let notice = chat::muted(until_ms, scene.now_ms);
                let state = if notice.is_some() { "muted" } else { "not muted" };
                scene.notify(session, &notice.unwrap_or_else(notice::you_are_unmuted));
                format!("{name} is {state}.")
            }
            Freeze(freezes) => {
                freeze(scene, session, freezes)?;
                format!("{name} is {}.", if freezes { "frozen" } else { "not frozen" })
            }
            OpenBoard(number) => {
                board::open(scene, session, number)?;
                format!("Board {number}.")
            }
            MakeItem { item, amount, on_the_ground } => {
                let make = if on_the_ground { make_on_the_ground } else { changes::give_item };
                format!(
                    "Made {} {}.",
                    make(scene, session, Cause::Admin.noted(name), item, amount)?,
                    scene.content.item_name(item)
                )
            }
            Summon { npc, amount } => {
                let made =
                    (0..amount).take_while(|_| self.npcs.summon(scene, self.dice, npc, here.tile));
                match made.count() {
                    0 => return because(NO_ROOM_FOR_NPCS),
                    made => format!("Made {made}."),
                }
            }
            Dismiss => format!("Removed {}.", self.npcs.dismiss_summoned(scene)),
            Learn { spell, level } => {
                changes::teach(scene, session, spell, level)?;
                "Learned.".into()
            }
            QuestState { quest, state } => {
                let mut runner = self.quests.runner(scene, self.dice, session);
                runner.force_state(quest, &state).map_err(Failure::Because)?;
                format!("Quest {quest} is in {state}.")
            }
            SetNumber(which, value) => {
                changes::set_number(scene, session, which, value)?;
                format!("Changed {name}.")
            }
            SetVitals { hp, tp } => {
                let Character { standing, stats, .. } = &mut scene.players.edit(session)?.character;
                standing.hp = hp.map_or(standing.hp, |hp| hp.min(stats.max_hp).max(1));
                standing.tp = tp.map_or(standing.tp, |tp| tp.min(stats.max_tp).max(0));
                status::tell_vitals(scene, session)?;
                format!("Changed {name}.")
            }
            SetLabel(label, words) => {
                changes::set_label(scene, session, label, &words)?;
                format!("Changed {name}.")
            }
            SetAdmin(level) => {
                set_admin(scene, session, level)?;
                format!(
                    "{name} has admin level {level}. Their client learns of it at their next login."
                )
            }
            Strip => format!("Took {} items off {name}.", strip(scene, session)?),
            Dress(item) => {
                dress(scene, session, item)?;
                format!("Changed how {name} looks.")
            }
            Quake(strength) => {
                scene.show_everyone(&quake(strength));
                "Shaken.".into()
            }
            LaunchArena => {
                let mut ring = Ring { bout: self.bout, scene, npcs: self.npcs };
                if ring.arena().is_none() {
                    return because("this map has no arena");
                }
                ring.launch()?;
                "Started the arena.".into()
            }
            Save | Show(_) => return Err(Refusal::Ignored.into()),
        })
    }
}

fn warp_effect(scene: &Scene) -> WarpEffect {
    if scene.content.rules.society.warp_bubbles { WarpEffect::Admin } else { WarpEffect::None }
}

/// Ends the hiding of a player whose level may not use `$hide`.
pub fn unhide_unless_allowed(scene: &mut Scene, session: SessionId) -> Outcome {
    let may_hide = scene.content.command_levels.allow(Verb::Hide, scene.character(session)?.admin);
    if may_hide { Ok(()) } else { hide(scene, session, false) }
}

fn hide(scene: &mut Scene, session: SessionId, hides: bool) -> Outcome {
    let player = scene.player(session)?;
    let (player_id, tile) = (player.id, player.tile());
    if player.character.repute.hidden == hides {
        return Ok(());
    }
    if hides {
        scene.interrupt(session);
        scene.show_others(session, &AvatarRemoveServerPacket { player_id, warp_effect: None });
    }
    changes::change_repute(scene, session, |repute| repute.hidden = hides)?;
    if hides {
        scene.send(session, &AdminInteractRemoveServerPacket { player_id });
    } else {
        scene.show_afresh(session)?;
        scene.show(tile, None, &AdminInteractAgreeServerPacket { player_id });
    }
    Ok(())
}

fn freeze(scene: &mut Scene, session: SessionId, freezes: bool) -> Outcome {
    scene.interrupt(session);
    changes::change_repute(scene, session, |repute| repute.frozen = freezes)?;
    if freezes {
        scene.send(session, &WalkCloseServerPacket {});
        scene.notify(session, &notice::you_are_frozen());
    } else {
        scene.send(session, &WalkOpenServerPacket {});
        scene.notify(session, &notice::you_are_unfrozen());
    }
    Ok(())
}

/// Sets an admin level that is saved already. A second save could undo a newer level.
fn set_admin(scene: &mut Scene, session: SessionId, level: i32) -> Outcome {
    let character = &mut scene.players.edit(session)?.character;
    let before = character.stats;
    character.admin = level;
    if scene.content.rules.weightless_admin_level.is_some() {
        character.work_out_stats(&scene.content);
        status::tell_max_weight(scene, session, before)?;
        status::correct_count(scene, session, crate::content::GOLD)?;
    }
    scene.ask_hub(session, HubRequest::ProfileChanged(scene.character(session)?.profile()));
    scene.players.note_for_quests(session, QuestEvent::Changed);
    unhide_unless_allowed(scene, session)
}

/// Makes a stack at a player's feet that anybody can take, and returns its amount.
fn make_on_the_ground(
    scene: &mut Scene,
    session: SessionId,
    why: Why,
    item: i32,
    amount: i32,
) -> Outcome<i32> {
    let tile = scene.player(session)?.tile();
    let ground = Sink::Ground { tile, owner: session, protection_ms: 0 };
    let moved = scene.ledger().transfer(why, item, amount, Source::Made, ground)?;
    let (uid, stack) = moved.landed.ok_or(Refusal::Missing)?;
    scene.show(tile, None, &appearance(uid, &stack));
    Ok(moved.amount)
}

/// Takes off all that a player wears, and returns how many items came off. Cursed items stay on.
fn strip(scene: &mut Scene, session: SessionId) -> Outcome<usize> {
    let worn = scene.holdings(session)?.belongings().worn;
    for (slot, item) in worn.into_iter().enumerate().filter(|(_, item)| *item != 0) {
        let taken_off = belongings::take_off(scene, session, item, side_of(slot));
        scene.explain(session, taken_off);
    }
    let left = scene.holdings(session)?.belongings().worn;
    Ok(worn.into_iter().zip(left).filter(|(was, is)| was != is).count())
}

fn dress(scene: &mut Scene, session: SessionId, item: Option<i32>) -> Result<(), Failure> {
    let costume = &mut scene.players.edit(session)?.character.guise.costume;
    if let Some(item) = item {
        let mut slots = costume.iter_mut().zip(fill_slots(&[item], &scene.content));
        let slot = slots.find(|(_, worn)| *worn == item);
        *slot.ok_or_else(|| Failure::Because("that cannot be worn".into()))?.0 = item;
    } else {
        *costume = Default::default();
    }
    Ok(scene.show_afresh(session)?)
}
