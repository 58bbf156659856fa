//! Dialogs with quest NPCs.

use std::collections::BTreeSet;

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::progress::Station;
use super::rules::Subject;
use super::turn::Cue;
use crate::content::quest::{Action, Condition, MAX_TEXT_CHARS, Price, Quest, Speech};
use crate::content::{Content, notice};
use crate::records::QuestProgress;
use crate::sim::{MapSim, SessionId};

/// In one NPC's list, so that it fits a packet beside the longest dialog.
const MAX_LISTED: usize = 100;

/// The dialog that a player is looking at. It can be answered once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Page {
    host: Host,
    pub quest: i32,
    links: BTreeSet<i32>,
}

/// The NPC that is talked to.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Host {
    index: i32,
    kind: i32,
    behavior: i32,
}

impl Page {
    /// Returns its script and its NPC's behaviour id, as a version of the world has them.
    pub fn source_in<'c>(&self, content: &'c Content) -> (Option<&'c Quest>, Option<i32>) {
        let behavior = content.npcs.get(&self.host.kind).map(|kind| kind.record.behavior_id);
        (content.quests.get(self.quest), behavior)
    }
}

/// A line of a dialog that is on offer.
struct Line<'c> {
    speech: Speech,
    words: &'c str,
    /// What the conditions that chose it have counted.
    prices: Vec<Price>,
}

impl Subject<'_, '_> {
    /// What an NPC has to say. An `if` is tried now, so that no dialog need be stored.
    fn lines<'c>(&self, station: Station<'c, '_>, speaker: i32) -> Vec<Line<'c>> {
        let (mut lines, mut has_held, mut counted) = (Vec::new(), false, Vec::new());
        for step in &station.state.steps {
            if step.is_alternative && has_held {
                continue;
            }
            if let Some(condition) = &step.condition {
                // Had it led elsewhere, the player would not be in this state.
                has_held = !step.action.is_a_move() && self.meets(condition, station.progress);
                counted.retain(|_| step.is_alternative);
                counted.extend(condition.counts(has_held).filter(|_| !step.action.is_a_move()));
                if !has_held {
                    continue;
                }
            }
            if let Action::Say { npc, speech, text } = &step.action
                && *npc == speaker
            {
                let is_guarded = step.condition.is_some() || step.is_alternative;
                let prices = if is_guarded { counted.clone() } else { Vec::new() };
                lines.push(Line { speech: *speech, words: text, prices });
            }
        }
        lines
    }

    fn has_dialog(&self, station: Station<'_, '_>, speaker: i32) -> bool {
        !station.progress.is_due()
            && self.lines(station, speaker).iter().any(|line| line.speech != Speech::Chat)
    }

    /// Returns what was counted to offer a link, or OK, or `None` if it is not on offer now.
    fn offer(
        &self,
        station: Station<'_, '_>,
        speaker: i32,
        link: Option<i32>,
    ) -> Option<Vec<Price>> {
        let wanted = link.map_or(Speech::Page, Speech::Link);
        let mut lines = self.lines(station, speaker).into_iter().filter(|it| it.speech == wanted);
        let prices = match link {
            Some(_) => lines.next()?.prices,
            None => lines.flat_map(|line| line.prices).collect(),
        };
        self.has_dialog(station, speaker).then_some(prices)
    }
}

impl MapSim {
    pub(super) fn talk_of_quests(
        &mut self,
        session: SessionId,
        index: i32,
        wanted: i32,
    ) -> Option<()> {
        let kind = self.npc_to_talk_to(session, index, NpcType::Quest)?;
        let content = self.content.clone();
        let host = Host { index, kind, behavior: content.npcs.get(&kind)?.record.behavior_id };
        let can_save = self.can_save();
        self.or_explain(session, can_save)?;
        self.follow_rules(session);
        if let Some(own) =
            content.quests.offered_by(host.behavior).find(|it| it.id == host.behavior)
        {
            self.start_in_person(session, own);
        }
        if self.character(session)?.is_stranded(&content.quests, host.behavior) {
            self.refuse::<()>(session, notice::quest_lacks_content());
        }
        let listed = self.quests_on_offer(session, host.behavior)?;
        let preferred = Some(wanted).filter(|id| *id != 0 && listed.contains(id));
        let Some(quest) = preferred.or(listed.first().copied()) else {
            return self.chat_of_quests(session, host, None);
        };
        self.start_in_person(session, content.quests.playable(quest)?);
        self.show_page(session, host, quest)
    }

    fn start_in_person(&mut self, session: SessionId, quest: &Quest) -> Option<()> {
        if self.has_begun(session, quest.id) || !self.can_take_a_turn(session) {
            return None;
        }
        let why = self.take_turn(session, Some((quest, Cue::Enter(quest.start()?)))).err()?;
        self.refuse(session, why)
    }

    /// Those for which an NPC has a dialog, or would once they began. The most pressing is first.
    fn quests_on_offer(&self, session: SessionId, speaker: i32) -> Option<Vec<i32>> {
        let (quests, subject) = (&self.content.quests, self.subject(session, &self.content, None)?);
        let progress = &QuestProgress::default();
        // Its own has had its chance to begin.
        let new = quests
            .offered_by(speaker)
            .filter(|it| it.id != speaker && !self.has_begun(session, it.id));
        let new = new.filter_map(|quest| Some(Station { quest, state: quest.start()?, progress }));
        let stations = subject.character.stations(quests).chain(new);
        let mut listed = Vec::from_iter(stations.filter(|it| subject.has_dialog(*it, speaker)));
        listed.sort_by_key(|it| (it.progress.is_finished, it.quest.id != speaker));
        Some(listed.iter().take(MAX_LISTED).map(|station| station.quest.id).collect())
    }

    fn show_page(&mut self, session: SessionId, host: Host, quest: i32) -> Option<()> {
        self.players.get(&session).filter(|player| !player.is_warping)?;
        self.chat_of_quests(session, host, Some(quest));
        let (quests, subject) = (&self.content.quests, self.subject(session, &self.content, None)?);
        let station = Station::of(quests.playable(quest)?, self.progress_in(session, quest)?);
        let mut lines = subject
            .lines(station.filter(|it| subject.has_dialog(*it, host.behavior))?, host.behavior);
        // Clients show the links under the last page.
        lines.sort_by_key(|line| line.speech != Speech::Page);
        // EndlessClient disconnects at a dialog that has only links.
        if lines.first().is_none_or(|line| line.speech != Speech::Page) {
            lines.insert(0, Line { speech: Speech::Page, words: "...", prices: Vec::new() });
        }
        let mut links = BTreeSet::new();
        let entry = |Line { speech, words, .. }| {
            let (entry_type, entry_type_data) = match speech {
                Speech::Page => (DialogEntryType::Text, None),
                Speech::Link(link_id) if links.insert(link_id) => {
                    let link = DialogEntryEntryTypeDataLink { link_id };
                    (DialogEntryType::Link, Some(DialogEntryEntryTypeData::Link(link)))
                }
                _ => return None,
            };
            let line = subject.character.addressed(words, MAX_TEXT_CHARS);
            Some(DialogEntry { entry_type, entry_type_data, line })
        };
        let dialog_entries = lines.into_iter().filter_map(entry).collect();
        let others =
            self.quests_on_offer(session, host.behavior)?.into_iter().filter(|id| *id != quest);
        let listed = [quest].into_iter().chain(others).filter_map(|id| quests.get(id));
        let quest_entries = listed
            .map(|it| DialogQuestEntry { quest_id: it.id, quest_name: it.name.clone() })
            .collect();

        let questing = &mut self.players.get_mut(&session)?.questing;
        questing.page = Some(Page { host, quest, links });
        questing.pages_shown = questing.pages_shown.wrapping_add(1);
        let nth = questing.pages_shown;
        let dialog = QuestDialogServerPacket {
            behavior_id: host.behavior,
            quest_id: quest,
            session_id: self.open_nth_dialog(session, host.kind, nth)?,
            dialog_id: 0,
            quest_entries,
            dialog_entries,
        };
        self.send(session, &dialog)
    }

    /// Of one quest, or of the first that has any. It is for this player, so no other hears it.
    fn chat_of_quests(&mut self, session: SessionId, host: Host, quest: Option<i32>) -> Option<()> {
        let subject = self.subject(session, &self.content, None)?;
        let chat = |station| {
            let lines = subject.lines(station, host.behavior).into_iter();
            let chat = lines.filter(|line| line.speech == Speech::Chat);
            Vec::from_iter(chat.map(|line| subject.character.addressed(line.words, MAX_TEXT_CHARS)))
        };
        let stations = subject.character.stations(&self.content.quests);
        let stations = stations.filter(|station| quest.is_none_or(|id| id == station.quest.id));
        let messages = stations.map(chat).find(|messages| !messages.is_empty())?;
        // EndlessClient does not know `Quest_Report`.
        messages.into_iter().try_for_each(|message| {
            self.send(session, &NpcDialogServerPacket { npc_index: host.index, message })
        })
    }

    pub(super) fn answer(
        &mut self,
        session: SessionId,
        dialog: i32,
        quest: i32,
        link: Option<i32>,
    ) -> Option<()> {
        self.require_dialog(session, NpcType::Quest, Some(dialog))?;
        let can_save = self.can_save();
        self.or_explain(session, can_save)?;
        // What fell due while the store was behind comes first, and may close the page.
        self.follow_rules(session);
        let is_asked =
            |page: &mut Page| page.quest == quest && link.is_none_or(|it| page.links.contains(&it));
        let player = self.players.get_mut(&session).filter(|player| !player.is_warping)?;
        let Some(Page { host, .. }) = player.questing.page.take_if(is_asked) else {
            return self.refuse(session, notice::not_open());
        };
        let content = self.content.clone();
        let progress = self.progress_in(session, quest).filter(|it| it.obeys_rules())?;
        let station = Station::of(content.quests.playable(quest)?, progress)?;
        let Station { quest: script, state, .. } = station;
        let offer = self.subject(session, &content, None)?.offer(station, host.behavior, link);
        let Some(prices) = offer else { return self.refuse(session, notice::not_open()) };
        let answer = link.map_or(Condition::TalkedTo(host.behavior), Condition::Link);
        let rule = state.rules.iter().find(|rule| rule.condition == answer)?;
        match self.take_turn(session, Some((script, Cue::Answer(rule, &prices)))) {
            Err(why) => self.refuse(session, why),
            // A rule that ends the quest where it stands has nothing new to say.
            Ok(())
                if rule.action == Action::End
                    && self.progress_in(session, quest)?.state == state.name =>
            {
                None
            }
            Ok(()) => self.show_page(session, host, quest),
        }
    }
}
