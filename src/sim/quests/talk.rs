//! Dialogs with quest NPCs.

use std::collections::BTreeSet;

use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::NpcType;
use serde::{Deserialize, Serialize};

use super::QuestRunner;
use super::progress::Position;
use super::rules::Facts;
use super::turn::Trigger;
use crate::content::quest::{Action, Condition, MAX_TEXT_CHARS, Price, Quest, Speech};
use crate::content::{Content, notice};
use crate::records::QuestProgress;
use crate::sim::npc::Npcs;
use crate::sim::scene::{Outcome, Refusal};

/// An NPC lists at most this many quests, so that they fit a packet beside the longest dialog.
const MAX_LISTED: usize = 100;

/// The dialog that a player is looking at. It can be answered once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Page {
    #[serde(rename = "host")]
    speaker: Speaker,
    pub quest: i32,
    links: BTreeSet<i32>,
}

/// The NPC that is talked to.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Speaker {
    index: i32,
    kind: i32,
    behavior: i32,
}

impl Page {
    /// Returns the page's quest script and its NPC's behaviour id, as `content` defines them.
    pub fn source_in<'c>(&self, content: &'c Content) -> (Option<&'c Quest>, Option<i32>) {
        let behavior = content.npcs.get(&self.speaker.kind).map(|kind| kind.record.behavior_id);
        (content.quests.get(self.quest), behavior)
    }
}

/// A line of a dialog that is on offer.
struct DialogLine<'c> {
    speech: Speech,
    words: &'c str,
    /// The prices counted by the conditions that chose this line.
    prices: Vec<Price>,
}

impl Facts<'_, '_> {
    /// Returns an NPC's dialog lines. Each `if` is evaluated now, so that no dialog needs to be
    /// stored.
    fn lines<'c>(&self, position: Position<'c, '_>, behavior: i32) -> Vec<DialogLine<'c>> {
        let (mut lines, mut has_held, mut counted) = (Vec::new(), false, Vec::new());
        for step in &position.state.steps {
            if step.is_alternative && has_held {
                continue;
            }
            if let Some(condition) = &step.condition {
                // A condition that leads to another state cannot have held, or the player would not
                // be in this state.
                has_held = !step.action.is_a_move() && self.meets(condition, position.progress);
                counted.retain(|_| step.is_alternative);
                counted.extend(condition.counts(has_held).filter(|_| !step.action.is_a_move()));
                if !has_held {
                    continue;
                }
            }
            if let Action::Say { npc, speech, text } = &step.action
                && *npc == behavior
            {
                let is_guarded = step.condition.is_some() || step.is_alternative;
                let prices = if is_guarded { counted.clone() } else { Vec::new() };
                lines.push(DialogLine { speech: *speech, words: text, prices });
            }
        }
        lines
    }

    fn has_dialog(&self, position: Position<'_, '_>, behavior: i32) -> bool {
        !position.progress.is_due()
            && self.lines(position, behavior).iter().any(|line| line.speech != Speech::Chat)
    }

    /// Returns the prices that the dialog's conditions checked in order to offer an answer. The
    /// answer is `link`, or the OK button if `link` is `None`. Returns `None` if that answer is not
    /// on offer now.
    fn offer(
        &self,
        position: Position<'_, '_>,
        behavior: i32,
        link: Option<i32>,
    ) -> Option<Vec<Price>> {
        let wanted = link.map_or(Speech::Page, Speech::Link);
        let mut lines = self.lines(position, behavior).into_iter().filter(|it| it.speech == wanted);
        let prices = match link {
            Some(_) => lines.next()?.prices,
            None => lines.flat_map(|line| line.prices).collect(),
        };
        self.has_dialog(position, behavior).then_some(prices)
    }
}

impl QuestRunner<'_> {
    pub(super) fn talk(&mut self, npcs: &Npcs, index: i32, wanted: i32) -> Outcome {
        let kind = npcs.to_talk_to(self.scene.player(self.session)?, index, NpcType::Quest)?;
        let speaker = Speaker { index, kind, behavior: npcs.find(index)?.kind.record.behavior_id };
        self.scene.can_save()?;
        self.follow_rules();
        let content = self.scene.content.clone();
        if let Some(own) =
            content.quests.offered_by(speaker.behavior).find(|it| it.id == speaker.behavior)
        {
            self.start_in_person(own);
        }
        if self.scene.character(self.session)?.has_lost_quest(&content.quests, speaker.behavior) {
            self.scene.notify(self.session, &notice::quest_lacks_content());
        }
        let listed = self.quests_on_offer(speaker.behavior)?;
        let preferred = Some(wanted).filter(|id| *id != 0 && listed.contains(id));
        let Some(quest) = preferred.or(listed.first().copied()) else {
            return self.say_chat_lines(speaker, None);
        };
        if !self.has_begun(quest) {
            self.start_in_person(content.quests.playable(quest).ok_or(Refusal::Ignored)?);
        }
        self.show_page(speaker, quest)
    }

    fn start_in_person(&mut self, quest: &Quest) {
        if self.can_start(quest.id)
            && self.can_take_a_turn()
            && let Some(start) = quest.start()
            && let Err(why) = self.take_turn(Some((quest, Trigger::Enter(start))))
        {
            self.scene.notify(self.session, &why);
        }
    }

    /// Returns the quests for which an NPC has a dialog, or would once they began. The most
    /// pressing is first.
    fn quests_on_offer(&self, behavior: i32) -> Outcome<Vec<i32>> {
        let (quests, facts) = (
            &self.scene.content.quests,
            self.facts(&self.scene.content, None).ok_or(Refusal::Missing)?,
        );
        let progress = &QuestProgress::default();
        // The quest with the NPC's own id has already had its chance to begin.
        let new =
            quests.offered_by(behavior).filter(|it| it.id != behavior && !self.has_begun(it.id));
        let new = new.filter_map(|quest| Some(Position { quest, state: quest.start()?, progress }));
        let positions = facts.character.positions(quests).chain(new);
        let mut listed = Vec::from_iter(positions.filter(|it| facts.has_dialog(*it, behavior)));
        listed.sort_by_key(|it| (it.progress.is_finished, it.quest.id != behavior));
        Ok(listed.iter().take(MAX_LISTED).map(|position| position.quest.id).collect())
    }

    fn show_page(&mut self, speaker: Speaker, quest: i32) -> Outcome {
        self.require_presence()?;
        self.say_chat_lines(speaker, Some(quest))?;
        let content = &self.scene.content;
        let (quests, facts) = (&content.quests, self.facts(content, None).ok_or(Refusal::Missing)?);
        let position = self.position_in(content, quest);
        let position = position.filter(|it| facts.has_dialog(*it, speaker.behavior));
        let mut lines = facts.lines(position.ok_or(Refusal::Ignored)?, speaker.behavior);
        // Clients show the links under the last page.
        lines.sort_by_key(|line| line.speech != Speech::Page);
        // EndlessClient disconnects at a dialog that has only links.
        if lines.first().is_none_or(|line| line.speech != Speech::Page) {
            lines.insert(0, DialogLine { speech: Speech::Page, words: "...", prices: Vec::new() });
        }
        let mut links = BTreeSet::new();
        let entry = |DialogLine { speech, words, .. }| {
            let (entry_type, entry_type_data) = match speech {
                Speech::Page => (DialogEntryType::Text, None),
                Speech::Link(link_id) if links.insert(link_id) => {
                    let link = DialogEntryEntryTypeDataLink { link_id };
                    (DialogEntryType::Link, Some(DialogEntryEntryTypeData::Link(link)))
                }
                _ => return None,
            };
            let line = facts.character.personalize(words, MAX_TEXT_CHARS);
            Some(DialogEntry { entry_type, entry_type_data, line })
        };
        let dialog_entries = lines.into_iter().filter_map(entry).collect();
        let others = self.quests_on_offer(speaker.behavior)?.into_iter().filter(|id| *id != quest);
        let listed = [quest].into_iter().chain(others).filter_map(|id| quests.get(id));
        let quest_entries = listed
            .map(|it| DialogQuestEntry { quest_id: it.id, quest_name: it.name.clone() })
            .collect();

        self.questing.page = Some(Page { speaker, quest, links });
        self.questing.pages_shown = self.questing.pages_shown.wrapping_add(1);
        let nth = self.questing.pages_shown;
        let dialog = QuestDialogServerPacket {
            behavior_id: speaker.behavior,
            quest_id: quest,
            session_id: self.scene.open_nth_dialog(self.session, speaker.kind, nth)?,
            dialog_id: 0,
            quest_entries,
            dialog_entries,
        };
        self.scene.send(self.session, &dialog);
        Ok(())
    }

    /// Has an NPC say the chat lines of one quest, or of the first that has any, to this player alone.
    fn say_chat_lines(&mut self, speaker: Speaker, quest: Option<i32>) -> Outcome {
        let facts = self.facts(&self.scene.content, None).ok_or(Refusal::Missing)?;
        let chat = |position| {
            let lines = facts.lines(position, speaker.behavior).into_iter();
            let chat = lines.filter(|line| line.speech == Speech::Chat);
            Vec::from_iter(chat.map(|line| facts.character.personalize(line.words, MAX_TEXT_CHARS)))
        };
        let positions = facts.character.positions(&self.scene.content.quests);
        let positions = positions.filter(|position| quest.is_none_or(|id| id == position.quest.id));
        let messages = positions.map(chat).find(|messages| !messages.is_empty());
        for message in messages.unwrap_or_default() {
            // EndlessClient does not know `Quest_Report`.
            self.scene
                .send(self.session, &NpcDialogServerPacket { npc_index: speaker.index, message });
        }
        Ok(())
    }

    pub(super) fn answer(&mut self, dialog: i32, quest: i32, link: Option<i32>) -> Outcome {
        self.scene.require_dialog(self.session, NpcType::Quest, Some(dialog))?;
        self.scene.can_save()?;
        // Rules that became due while the store was behind run first, and may close the page.
        self.follow_rules();
        self.require_presence()?;
        let is_asked =
            |page: &mut Page| page.quest == quest && link.is_none_or(|it| page.links.contains(&it));
        let Page { speaker, .. } =
            self.questing.page.take_if(is_asked).ok_or_else(notice::not_open)?;
        let content = self.scene.content.clone();
        let position = self.position_in(&content, quest).filter(|it| it.progress.obeys_rules());
        let position @ Position { quest: script, state, .. } = position.ok_or(Refusal::Ignored)?;
        let facts = self.facts(&content, None).ok_or(Refusal::Missing)?;
        let prices = facts.offer(position, speaker.behavior, link).ok_or_else(notice::not_open)?;
        let answer = link.map_or(Condition::TalkedTo(speaker.behavior), Condition::Link);
        let rule = state.rules.iter().find(|it| it.condition == answer).ok_or(Refusal::Ignored)?;
        self.take_turn(Some((script, Trigger::Answer(rule, &prices))))?;
        // A rule that ends the quest where it stands has nothing new to say.
        if rule.action == Action::End
            && self.progress_in(quest).is_none_or(|it| it.state == state.name)
        {
            return Ok(());
        }
        self.show_page(speaker, quest)
    }

    fn position_in<'c>(&self, content: &'c Content, quest: i32) -> Option<Position<'c, '_>> {
        Position::of(content.quests.playable(quest)?, self.progress_in(quest)?)
    }

    /// Ends the talk with a player whom a script has sent elsewhere.
    fn require_presence(&self) -> Outcome {
        if self.scene.player(self.session)?.is_warping { Err(Refusal::Ignored) } else { Ok(()) }
    }
}
