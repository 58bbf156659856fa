//! Quests: dialogs, rules, rewards and the quest book.
//!
//! All that a character knows of a quest is its [`QuestProgress`](crate::records::QuestProgress),
//! which names its state. So a login or a reload has nothing to rebuild, and runs no action again.

mod actions;
mod book;
mod moves;
mod price;
mod progress;
mod rules;
mod talk;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::BTreeSet;

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, QuestPage};
use serde::{Deserialize, Serialize};

use self::talk::Page;
use self::turn::Cue;
use super::{Arrival, MapSim, SessionId};
use crate::content::quest::FIRST_QUEST;
use crate::content::report::choices;
use crate::content::{Content, Spot, notice};
use crate::protocol::{Malformed, Raw};
use crate::records::Tally;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    /// A `quest` of 0 leaves the choice to the NPC.
    Talk {
        npc_index: i32,
        quest: i32,
    },
    /// With no link, it is the OK button.
    Answer {
        dialog: i32,
        quest: i32,
        link: Option<i32>,
    },
    Progress,
    History,
}

impl Request {
    pub(super) fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
        Ok(Some(match raw.action {
            A::Use => {
                let QuestUseClientPacket { npc_index, quest_id } = raw.parse(4)?;
                Self::Talk { npc_index, quest: quest_id }
            }
            A::Accept => {
                let answer: QuestAcceptClientPacket = raw.parse(9)?;
                let link = match answer.reply_type_data {
                    Some(QuestAcceptClientPacketReplyTypeData::Link(link)) => Some(link.action),
                    Some(QuestAcceptClientPacketReplyTypeData::OK(_)) => None,
                    None => return Ok(None),
                };
                Self::Answer { dialog: answer.session_id, quest: answer.quest_id, link }
            }
            A::List => match raw.parse::<QuestListClientPacket>(1)?.page {
                QuestPage::Progress => Self::Progress,
                QuestPage::History => Self::History,
                QuestPage::Unrecognized(_) => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }
}

/// What lasts only while a player stays on a map.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Questing {
    page: Option<Page>,
    pages_shown: i32,
    /// Quests whose scripts loop. Their rules are left alone, but for answers to a dialog.
    stopped: BTreeSet<i32>,
    /// Quests that the player has been told are held up, so that no step tells them again.
    held_up: BTreeSet<i32>,
    /// The warp that rules take the player to be on, within one step.
    #[serde(skip)]
    crossing: Option<Spot>,
}

/// Something that a player has done, or that has become of them, which a quest may be waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum QuestEvent {
    Arrived(Arrival),
    Stepped,
    KilledNpc(i32),
    KilledPlayer,
    UsedItem(i32),
    UsedSpell(i32),
    /// Anything that is saved.
    Changed,
}

impl MapSim {
    pub(super) fn handle_quests(&mut self, session: SessionId, request: Request) -> Option<()> {
        match request {
            Request::Talk { npc_index, quest } => self.talk_of_quests(session, npc_index, quest),
            Request::Answer { dialog, quest, link } => self.answer(session, dialog, quest, link),
            Request::Progress => self.list_progress(session),
            Request::History => self.list_history(session),
        }
    }

    pub(super) fn credit_feat(&mut self, session: SessionId, feat: QuestEvent) {
        self.feats.push((session, feat));
    }

    /// Nobody stands on a warp, so a rule about its tile is tried as the player steps onto it.
    pub(super) fn cross(&mut self, session: SessionId, warp: Spot) -> Option<()> {
        self.players.get_mut(&session)?.questing.crossing = Some(warp);
        self.follow_rules(session);
        self.players.get_mut(&session)?.questing.crossing = None;
        Some(())
    }

    /// At the end of each step, so that a reward is in the batch of what earned it.
    pub(super) fn advance_quests(&mut self) {
        if self.feats.is_empty() {
            return;
        }
        let mut feats = std::mem::take(&mut self.feats);
        feats.sort_by_key(|(session, _)| *session);
        for own in feats.chunk_by(|a, b| a.0 == b.0) {
            for &(session, feat) in own {
                self.take_note_of(session, feat);
            }
            own.first().and_then(|(session, _)| self.follow_rules(*session));
        }
        // A turn goes on until no rule is left to notice what it did.
        feats.clear();
        self.feats = feats;
    }

    fn take_note_of(&mut self, session: SessionId, feat: QuestEvent) -> Option<()> {
        let tally = match feat {
            QuestEvent::KilledNpc(npc) => Tally::NpcsKilled(npc),
            QuestEvent::KilledPlayer => Tally::PlayersKilled,
            QuestEvent::UsedItem(item) => Tally::ItemsUsed(item),
            QuestEvent::UsedSpell(spell) => Tally::SpellsUsed(spell),
            QuestEvent::Arrived(Arrival::Login) => return self.start_first_quest(session),
            QuestEvent::Arrived(_) | QuestEvent::Stepped | QuestEvent::Changed => return None,
        };
        self.count_towards_quests(session, tally)
    }

    fn start_first_quest(&mut self, session: SessionId) -> Option<()> {
        let start = self.content.quests.playable(FIRST_QUEST)?.start()?.name.clone();
        // It is marked as due, since its actions may have to wait.
        (!self.has_begun(session, FIRST_QUEST))
            .then(|| self.put_off(session, FIRST_QUEST, &start))?
    }

    /// For an admin. The error says why not.
    pub(super) fn force_quest_state(
        &mut self,
        session: SessionId,
        quest: i32,
        state: &str,
    ) -> Result<(), String> {
        let content = self.content.clone();
        let script = content.quests.get(quest).ok_or(format!("there is no quest {quest}"))?;
        if script.is_disabled {
            return Err(format!("quest {quest} is disabled"));
        }
        let state = script.state(&state.to_lowercase()).ok_or_else(|| {
            let known = Vec::from_iter(script.states.iter().take(20).map(|it| it.name.as_str()));
            format!("quest {quest} has no state {state:?}{}", choices(state, &known))
        })?;
        if !self.can_take_a_turn(session) {
            return Err(self.words(&notice::quest_must_wait()));
        }
        self.take_turn(session, Some((script, Cue::Enter(state)))).map_err(|why| self.words(&why))
    }

    /// After a reload. A page whose script or NPC has changed may no longer mean what it shows.
    pub(super) fn close_outdated_pages(&mut self, old: &Content) {
        for questing in self.players.values_mut().map(|player| &mut player.questing) {
            questing.page.take_if(|page| page.source_in(old) != page.source_in(&self.content));
            questing.stopped.clear();
        }
    }
}
