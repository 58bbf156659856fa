//! What a map does at an admin's command. The hub has checked the admin's right to it.

mod evacuation;
mod sheets;
#[cfg(test)]
mod tests;

use eolib::protocol::net::server::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::evacuation::REMINDERS;
pub(crate) use self::sheets::Sheet;
use super::effects::Mail;
use super::gear::{dressed, side_of};
use super::hazards::quake_of;
use super::hub::HubRequest;
use super::ledger::{Refusal, Sink, Source};
use super::quests::QuestEvent;
use super::{MapSim, SessionId};
use crate::content::commands::Verb;
use crate::content::map::NIRVANA;
use crate::content::traits::{Label, Trait};
use crate::content::{Spot, notice};
use crate::protocol::{REFUSED, Raw, text};

/// Of an answer to an admin.
const MAX_ANSWER_CHARS: usize = 400;

/// It is done to the player who is given the order, or on their tile or map.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum AdminAction {
    Warp(Spot),
    /// Only old recordings have it.
    SendHome,
    /// Has another player sent to this one.
    Fetch(SessionId),
    /// With `None`, whichever it is not.
    Hide(Option<bool>),
    ToggleDuty,
    Evacuate {
        seconds: i32,
    },
    Mute {
        until_ms: i64,
    },
    Freeze(bool),
    Show(Sheet),
    OpenBoard(i32),
    MakeItem {
        item: i32,
        amount: i32,
        on_the_ground: bool,
    },
    Summon {
        npc: i32,
        amount: i32,
    },
    Dismiss,
    Learn {
        spell: i32,
        level: i32,
    },
    QuestState {
        quest: i32,
        state: String,
    },
    SetNumber(Trait, i32),
    SetLabel(Label, String),
    SetAdmin(i32),
    Strip,
    /// With `None`, as it really is.
    Dress(Option<i32>),
    Quake(i32),
    LaunchArena,
    Save,
}

pub(crate) fn answer(line: &str) -> TalkServerServerPacket {
    TalkServerServerPacket { message: text::clean(line, MAX_ANSWER_CHARS) }
}

pub(crate) fn refusal(cause: &str) -> TalkServerServerPacket {
    answer(&format!("{REFUSED}{cause}"))
}

impl MapSim {
    pub(super) fn carry_out(
        &mut self,
        session: SessionId,
        author: Option<SessionId>,
        deed: AdminAction,
    ) -> Option<()> {
        let reply = match deed {
            AdminAction::Show(sheet) => self.sheet(session, sheet),
            deed => Vec::from_iter(Raw::of(
                &self
                    .do_deed(session, deed)?
                    .map_or_else(|cause| refusal(&cause), |line| answer(&line)),
            )),
        };
        // Behind what the deed has sent, which the author may be waiting to see.
        self.flush(session);
        self.effects.mail(session, Mail::Hub(HubRequest::Relay { to: author?, packets: reply }));
        Some(())
    }

    /// What to tell the author, or why it was not done.
    fn do_deed(&mut self, session: SessionId, deed: AdminAction) -> Option<Result<String, String>> {
        let character = self.character(session)?;
        let (name, here) = (character.name.clone(), character.standing.spot);
        let needs_a_place = matches!(
            deed,
            AdminAction::Fetch(_)
                | AdminAction::Evacuate { .. }
                | AdminAction::MakeItem { .. }
                | AdminAction::Summon { .. }
                | AdminAction::QuestState { .. }
        );
        if needs_a_place && self.map.id == NIRVANA {
            return Some(Err(format!("{name} is dead")));
        }
        let done = |line: String| Some(Ok(line));
        match deed {
            AdminAction::Warp(to) => Some(
                self.send_to(session, to, WarpEffect::Admin)
                    .map(|()| format!("Sent {name} to {to}."))
                    .ok_or(format!("{to} is gone")),
            ),
            AdminAction::SendHome => {
                self.do_deed(session, AdminAction::Warp(character.home(&self.content)))
            }
            AdminAction::Fetch(whom) => {
                self.effects.mail(session, Mail::Hub(HubRequest::Fetch { whom, to: here }));
                done(format!("To {name}, on {here}."))
            }
            AdminAction::Hide(hides) => {
                let hides = hides.unwrap_or(!character.repute.hidden)
                    && self.content.command_levels.allow(Verb::Hide, character.admin);
                self.hide(session, hides);
                done(if hides { "You are hidden." } else { "You can be seen." }.into())
            }
            AdminAction::ToggleDuty => {
                let character = &mut self.players.get_mut(&session)?.character;
                character.guise.is_off_duty ^= true;
                self.effects.mail(session, Mail::Hub(HubRequest::Describe(character.profile())));
                done(
                    if character.guise.is_off_duty {
                        "You pass for a player."
                    } else {
                        "You are on duty."
                    }
                    .into(),
                )
            }
            AdminAction::Evacuate { seconds } => done(self.toggle_evacuation(seconds).into()),
            AdminAction::Mute { until_ms } => {
                self.change_repute(session, |repute| repute.muted_until_ms = until_ms);
                let notice = super::chat::muted(until_ms, self.now_ms);
                let line =
                    format!("{name} is {}.", if notice.is_some() { "muted" } else { "not muted" });
                self.refuse::<()>(session, notice.unwrap_or_else(notice::you_are_unmuted));
                done(line)
            }
            AdminAction::Freeze(freezes) => {
                self.freeze(session, freezes);
                done(format!("{name} is {}.", if freezes { "frozen" } else { "not frozen" }))
            }
            AdminAction::OpenBoard(board) => {
                self.open_board(session, board).and(done(format!("Board {board}.")))
            }
            AdminAction::MakeItem { item, amount, on_the_ground } => {
                let made = if on_the_ground {
                    self.litter(session, item, amount)
                } else {
                    self.give_item(session, item, amount)
                };
                Some(
                    self.or_cause(made)
                        .map(|amount| format!("Made {amount} {}.", self.content.item_name(item))),
                )
            }
            AdminAction::Summon { npc, amount } => {
                Some(match (0..amount).map_while(|_| self.summon(npc, here.tile)).count() {
                    0 => Err("there is no free tile here, or the map has all the NPCs that it can"
                        .into()),
                    made => Ok(format!("Made {made}.")),
                })
            }
            AdminAction::Dismiss => done(format!("Removed {}.", self.dismiss_summoned())),
            AdminAction::Learn { spell, level } => {
                let taught = self.teach(session, spell, level);
                Some(self.or_cause(taught).map(|()| "Learned.".into()))
            }
            AdminAction::QuestState { quest, state } => Some(
                self.force_quest_state(session, quest, &state)
                    .map(|()| format!("Quest {quest} is in {state}.")),
            ),
            AdminAction::SetNumber(which, value) => {
                self.set_number(session, which, value);
                done(format!("Changed {name}."))
            }
            AdminAction::SetLabel(label, words) => {
                self.set_label(session, label, &words).and(done(format!("Changed {name}.")))
            }
            AdminAction::SetAdmin(level) => {
                // It is saved already, and a second save could undo a newer level.
                let character = &mut self.players.get_mut(&session)?.character;
                character.admin = level;
                self.effects.mail(session, Mail::Hub(HubRequest::Describe(character.profile())));
                self.credit_feat(session, QuestEvent::Changed);
                self.show_unless_entitled(session);
                done(format!(
                    "{name} has admin level {level}. Their client learns of it at their next login."
                ))
            }
            AdminAction::Strip => done(format!("Took {} items off {name}.", self.strip(session)?)),
            AdminAction::Dress(item) => Some(
                self.dress(session, item)
                    .map(|()| format!("Changed how {name} looks."))
                    .ok_or("that cannot be worn".into()),
            ),
            AdminAction::Quake(strength) => {
                self.show_everyone(&quake_of(strength)).and(done("Shaken.".into()))
            }
            AdminAction::LaunchArena => Some(
                self.launch_arena()
                    .map(|()| "Started the arena.".into())
                    .ok_or("this map has no arena".into()),
            ),
            AdminAction::Save => {
                self.players.get_mut(&session)?.save_standing(self.now_ms, &mut self.effects);
                None
            }
            AdminAction::Show(_) => None,
        }
    }

    pub(super) fn is_the_jail(&self) -> bool {
        self.content.is_jail(self.map.id)
    }

    /// Tells a player in jail that nothing can be handed on from there.
    pub(super) fn require_liberty(&mut self, session: SessionId) -> Option<()> {
        if self.is_the_jail() { self.refuse(session, notice::not_in_jail()) } else { Some(()) }
    }

    fn or_cause<T>(&self, outcome: Result<T, Refusal>) -> Result<T, String> {
        outcome.map_err(|refusal| {
            refusal.notice().map_or("there is no such thing".into(), |notice| self.words(&notice))
        })
    }

    /// Ends the hiding of a player whose level may not use `$hide`.
    pub(super) fn show_unless_entitled(&mut self, session: SessionId) {
        let levels = &self.content.command_levels;
        if self.character(session).is_some_and(|it| !levels.allow(Verb::Hide, it.admin)) {
            self.hide(session, false);
        }
    }

    fn hide(&mut self, session: SessionId, hides: bool) -> Option<()> {
        let player_id =
            self.players.get(&session).filter(|it| it.character.repute.hidden != hides)?.id;
        if hides {
            self.interrupt(session);
            self.show_others(session, &AvatarRemoveServerPacket { player_id, warp_effect: None });
        }
        self.change_repute(session, |repute| repute.hidden = hides);
        if hides {
            return self.send(session, &AdminInteractRemoveServerPacket { player_id });
        }
        self.show_afresh(session);
        self.show(
            self.players.get(&session)?.tile(),
            None,
            &AdminInteractAgreeServerPacket { player_id },
        )
    }

    fn freeze(&mut self, session: SessionId, freezes: bool) -> Option<()> {
        self.interrupt(session);
        self.change_repute(session, |repute| repute.frozen = freezes);
        match freezes {
            true => self
                .send(session, &WalkCloseServerPacket {})
                .and(self.refuse(session, notice::you_are_frozen())),
            false => self
                .send(session, &WalkOpenServerPacket {})
                .and(self.refuse(session, notice::you_are_unfrozen())),
        }
    }

    /// Makes a stack at a player's feet, which anybody can take.
    fn litter(&mut self, session: SessionId, item: i32, amount: i32) -> Result<i32, Refusal> {
        let tile = self.players.get(&session).ok_or(Refusal::Nothing)?.tile();
        let moved = self.transfer(
            item,
            amount,
            Source::Made,
            Sink::Ground { tile, owner: session, protection_ms: 0 },
        )?;
        let (uid, stack) = moved.landed.ok_or(Refusal::Nothing)?;
        self.show(tile, None, &super::items::appearance(uid, &stack));
        Ok(moved.amount)
    }

    /// Gives how many came off. A curse holds even against this.
    fn strip(&mut self, session: SessionId) -> Option<usize> {
        let worn = self.holdings(session)?.belongings().worn;
        for (slot, item) in worn.into_iter().enumerate().filter(|(_, item)| *item != 0) {
            self.take_off(session, item, side_of(slot));
        }
        Some(
            worn.iter()
                .zip(self.holdings(session)?.belongings().worn)
                .filter(|(was, is)| *was != is)
                .count(),
        )
    }

    fn dress(&mut self, session: SessionId, item: Option<i32>) -> Option<()> {
        let costume = &mut self.players.get_mut(&session)?.character.guise.costume;
        match item {
            Some(item) => {
                *costume
                    .get_mut(dressed(&[item], &self.content).iter().position(|it| *it == item)?)? =
                    item
            }
            None => *costume = Default::default(),
        }
        self.show_afresh(session)
    }
}
