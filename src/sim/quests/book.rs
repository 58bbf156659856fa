//! The quest book: what a player is doing, and what they have done.

use eolib::protocol::net::QuestPage;
use eolib::protocol::net::server::{
    QuestListServerPacketPageData as PageData, QuestRequirementIcon as Icon, *,
};

use super::QuestRunner;
use super::progress::Position;
use super::rules::counted;
use crate::content::quest::{Condition, MAX_DESCRIPTION_CHARS};
use crate::protocol::{MAX_SHORT, count};
use crate::records::Tally;
use crate::sim::character::Character;
use crate::sim::scene::Outcome;

/// The most quests in progress that the book lists. This many fit in a packet even at their
/// longest.
const MAX_IN_PROGRESS: usize = 200;

/// Returns an icon, how far the player has got, and how far there is to go.
fn progress_bar(
    condition: &Condition,
    position: Position<'_, '_>,
    character: &Character,
) -> (Icon, i32, i32) {
    if let Some((tally, target)) = counted(condition) {
        let is_a_kill = matches!(tally, Tally::NpcsKilled(_) | Tally::PlayersKilled);
        let icon = if is_a_kill { Icon::Kill } else { Icon::Item };
        return (icon, position.progress.tally(&tally.key()), target);
    }
    match condition {
        Condition::Has { item, amount } => (Icon::Item, character.holdings.amount(*item), *amount),
        Condition::Wears(_) | Condition::Knows { .. } => (Icon::Item, 0, 0),
        Condition::OnMap(_) | Condition::OnTile(_) => (Icon::Step, 0, 0),
        Condition::Not(place) if matches!(**place, Condition::OnMap(_) | Condition::OnTile(_)) => {
            (Icon::Step, 0, 0)
        }
        _ => (Icon::Talk, 0, 0),
    }
}

fn entry(position: Position<'_, '_>, character: &Character) -> QuestProgressEntry {
    let Position { quest, state, .. } = position;
    let bars = Vec::from_iter(
        state.rules.iter().map(|it| progress_bar(&it.condition, position, character)),
    );
    let counting = bars.iter().position(|(.., target)| *target > 0);
    let goal = bars.get(state.goal.or(counting).unwrap_or(0));
    let (icon, done, target) = goal.copied().unwrap_or((Icon::Talk, 0, 0));
    // Both numbers are scaled down together, so that a large gold target does not look complete too
    // early.
    let shown = |number: i32| {
        (i64::from(number) * i64::from(MAX_SHORT) / i64::from(target.max(MAX_SHORT))) as i32
    };
    QuestProgressEntry {
        name: quest.name.clone(),
        description: character.personalize(&state.description, MAX_DESCRIPTION_CHARS),
        icon,
        progress: shown(done.min(target)),
        target: shown(target),
    }
}

impl QuestRunner<'_> {
    pub(super) fn list_progress(&mut self) -> Outcome {
        let character = self.scene.character(self.session)?;
        let positions = character.positions(&self.scene.content.quests);
        let shown = positions.filter(|it| !it.progress.is_finished && !it.quest.is_hidden);
        let shown = shown.filter(|it| !it.progress.is_parked(self.dialect()));
        let entries = Vec::from_iter(shown.take(MAX_IN_PROGRESS).map(|it| entry(it, character)));
        let quests_count = count(entries.len());
        let data = QuestListServerPacketPageDataProgress { quest_progress_entries: entries };
        let page_data = Some(PageData::Progress(data));
        let list = QuestListServerPacket { page: QuestPage::Progress, quests_count, page_data };
        self.scene.send(self.session, &list);
        Ok(())
    }

    pub(super) fn list_history(&mut self) -> Outcome {
        let completed_quests =
            self.scene.character(self.session)?.finished_quests(&self.scene.content);
        let quests_count = count(completed_quests.len());
        let page_data =
            Some(PageData::History(QuestListServerPacketPageDataHistory { completed_quests }));
        let list = QuestListServerPacket { page: QuestPage::History, quests_count, page_data };
        self.scene.send(self.session, &list);
        Ok(())
    }
}
