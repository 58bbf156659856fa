//! Quests: dialogs, rules, rewards and the quest book.
//!
//! A character's only saved state for a quest is its
//! [`QuestProgress`](crate::records::QuestProgress), which names the current state. So a login or a
//! reload has nothing to rebuild, and runs no action again.

mod actions;
mod agenda;
mod book;
mod messages;
mod moves;
mod price;
mod progress;
mod rehearsal;
mod rules;
mod stats;
mod talk;
#[cfg(test)]
mod tests;
mod turn;

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::net::client::*;
use eolib::protocol::net::{PacketAction as A, QuestPage};
use serde::{Deserialize, Serialize};

use self::agenda::Agenda;
use self::progress::Unsaved;
use self::talk::Page;
use self::turn::Trigger;
use crate::content::quest::FIRST_QUEST;
use crate::content::settings::QuestDialect;
use crate::content::{Content, Spot, notice};
use crate::protocol::{Malformed, Raw};
use crate::records::{QuestProgress, Tally};
use crate::sim::npc::Npcs;
use crate::sim::scene::{Arrival, Outcome, QuestEvent, Scene};
use crate::sim::{Dice, SessionId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// The player talks to an NPC. If `quest` is 0, the NPC chooses the quest.
    Talk {
        npc_index: i32,
        quest: i32,
    },
    /// The player answers a dialog. A `link` of `None` means the OK button.
    Answer {
        dialog: i32,
        quest: i32,
        link: Option<i32>,
    },
    Progress,
    History,
}

impl Request {
    pub fn parse(raw: &Raw) -> Result<Option<Self>, Malformed> {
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

/// The state of a player's quests that lasts only while they stay on a map.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Questing {
    page: Option<Page>,
    pages_shown: i32,
    /// The quests whose scripts loop. Their rules are left alone, except for answers to a dialog.
    stopped: BTreeSet<i32>,
    /// The held-up quests that the player has been told about, so that the notice is not repeated
    /// at every step.
    held_up: BTreeSet<i32>,
    /// The warp tile that the player is stepping onto. During that step, rules treat it as the
    /// player's position.
    #[serde(skip)]
    crossing: Option<Spot>,
    #[serde(skip)]
    agenda: Agenda,
}

/// The unsaved state of each player's quests.
#[derive(Default)]
pub struct QuestStates(pub BTreeMap<SessionId, Questing>);

impl QuestStates {
    pub fn runner<'a>(
        &'a mut self,
        scene: &'a mut Scene,
        dice: &'a mut Dice,
        session: SessionId,
    ) -> QuestRunner<'a> {
        let (questing, unsaved) = (self.0.entry(session).or_default(), Unsaved::new());
        QuestRunner { scene, dice, session, questing, unsaved, lent_progress: None }
    }

    /// Processes a step's quest events as the step ends, so that a reward is saved in the same
    /// batch as the action that earned it.
    pub fn advance(&mut self, scene: &mut Scene, dice: &mut Dice) {
        if scene.players.quest_events.is_empty() {
            return;
        }
        let mut events = std::mem::take(&mut scene.players.quest_events);
        events.retain(|(session, _)| scene.players.contains_key(session));
        events.sort_by_key(|(session, _)| *session);
        for own in events.chunk_by(|a, b| a.0 == b.0) {
            let Some(&(session, _)) = own.first() else { continue };
            let mut runner = self.runner(scene, dice, session);
            own.iter().for_each(|(_, event)| runner.take_note_of(*event));
            runner.save_progress();
            runner.follow_rules();
        }
        // A turn runs until no more rules fire, so the events that the turn itself raised can be
        // dropped.
        events.clear();
        scene.players.quest_events = events;
    }

    /// Follows a change that an admin has made to a quest's state, which closes the quest's page.
    pub fn note_outside_change(&mut self, session: SessionId, quest: i32) {
        if let Some(questing) = self.0.get_mut(&session) {
            questing.page.take_if(|page| page.quest == quest);
            questing.agenda = Agenda::default();
        }
    }

    /// Closes each dialog page whose script or NPC a reload has changed, since its links may now
    /// mean something else.
    pub fn reload(&mut self, old: &Content, new: &Content) {
        for questing in self.0.values_mut() {
            questing.page.take_if(|page| page.source_in(old) != page.source_in(new));
            questing.stopped.clear();
            questing.agenda = Agenda::default();
        }
    }
}

/// Runs the quests of one player, who is on the map.
pub struct QuestRunner<'a> {
    scene: &'a mut Scene,
    dice: &'a mut Dice,
    session: SessionId,
    questing: &'a mut Questing,
    unsaved: Unsaved,
    /// In a rehearsal, the real player's saved progress, which the copy of the player lacks.
    lent_progress: Option<&'a BTreeMap<i32, QuestProgress>>,
}

impl QuestRunner<'_> {
    pub fn handle(&mut self, npcs: &Npcs, request: Request) -> Outcome {
        match request {
            Request::Talk { npc_index, quest } => self.talk(npcs, npc_index, quest),
            // The player has closed a message box.
            Request::Answer { dialog: 0, quest: messages::BOX, .. } => Ok(()),
            Request::Answer { dialog, quest, link } => self.answer(dialog, quest, link),
            Request::Progress => self.list_progress(),
            Request::History => self.list_history(),
        }
    }

    /// Runs the rules for a warp's tile as the player steps onto it, since players never stand on a
    /// warp.
    pub fn cross(&mut self, warp: Spot) {
        self.questing.crossing = Some(warp);
        self.follow_rules();
        self.questing.crossing = None;
    }

    fn dialect(&self) -> QuestDialect {
        self.scene.content.rules.quest_dialect
    }

    fn take_note_of(&mut self, event: QuestEvent) {
        let tally = match event {
            QuestEvent::KilledNpc(npc) => Tally::NpcsKilled(npc),
            QuestEvent::KilledPlayer => Tally::PlayersKilled,
            QuestEvent::UsedItem(item) => Tally::ItemsUsed(item),
            QuestEvent::UsedSpell(spell) => Tally::SpellsUsed(spell),
            QuestEvent::Arrived(Arrival::Login) => return self.start_first_quest(),
            QuestEvent::Arrived(_) | QuestEvent::Stepped | QuestEvent::Changed => return,
        };
        self.count_towards_quests(tally);
    }

    fn start_first_quest(&mut self) {
        let start = self.scene.content.quests.playable(FIRST_QUEST).and_then(|quest| quest.start());
        if let Some(start) = start.filter(|_| !self.has_begun(FIRST_QUEST)) {
            // The start state is marked as due, since its actions may have to wait.
            self.move_later(FIRST_QUEST, &start.name.clone());
        }
    }

    /// Moves a quest to a state at an admin's command. The error tells the admin why not.
    pub fn force_state(&mut self, quest: i32, state: &str) -> Result<(), String> {
        let content = self.scene.content.clone();
        let (script, state) = content.quests.find_state(quest, state)?;
        if !self.can_take_a_turn() {
            return Err(self.scene.words(&notice::quest_must_wait()));
        }
        self.take_turn(Some((script, Trigger::Enter(state)))).map_err(|why| self.scene.words(&why))
    }
}
