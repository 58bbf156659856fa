//! Quest dialogs and the quest book.

use eolib::protocol::net::QuestPage;
use eolib::protocol::net::client::{QuestAcceptClientPacketReplyTypeData as Reply, *};
use eolib::protocol::net::server::*;

use super::view::same_name;
use super::{Bot, ClientPacket, Result};
use crate::protocol::Raw;

impl Bot {
    /// Talks to the nearest quest NPC of this name, and returns its dialog.
    pub async fn talk_to(&mut self, npc: &str) -> Result<QuestDialogServerPacket> {
        self.open_quest(npc, 0).await
    }

    /// Talks to a quest NPC, picks a quest by name from its list, and returns that quest's dialog.
    pub async fn talk_about(&mut self, npc: &str, quest: &str) -> Result<QuestDialogServerPacket> {
        let listed = self.talk_to(npc).await?.quest_entries;
        let entry = listed.iter().find(|entry| same_name(&entry.quest_name, quest));
        let entry =
            entry.ok_or_else(|| self.fail(format!("{npc} lists no {quest:?}: {listed:?}")))?;
        self.open_quest(npc, entry.quest_id).await
    }

    /// Clicks the first link in the last dialog that contains these words. Returns the next dialog,
    /// if one follows.
    ///
    /// A refusal looks the same as a script's hint, so it does not make this verb fail.
    pub async fn choose(&mut self, words: &str) -> Result<Option<QuestDialogServerPacket>> {
        let dialog = self.last_dialog()?;
        let link = dialog.dialog_entries.iter().find_map(|entry| {
            let DialogEntryEntryTypeData::Link(link) = entry.entry_type_data.as_ref()?;
            entry.line.to_lowercase().contains(&words.to_lowercase()).then_some(link.link_id)
        });
        let action =
            link.ok_or_else(|| self.fail(format!("no link has {words:?} in {dialog:?}")))?;
        self.answer_with(&dialog, Some(action)).await
    }

    /// Presses OK in the last dialog, and returns the next dialog as [`Bot::choose`] does.
    pub async fn press_ok(&mut self) -> Result<Option<QuestDialogServerPacket>> {
        let dialog = self.last_dialog()?;
        self.answer_with(&dialog, None).await
    }

    /// Returns the quests in progress, as the quest book shows them.
    pub async fn quests(&mut self) -> Result<Vec<QuestProgressEntry>> {
        match self.read_quest_book(QuestPage::Progress).await? {
            Some(QuestListServerPacketPageData::Progress(page)) => Ok(page.quest_progress_entries),
            other => Err(self.fail(format!("asked for its progress, and got {other:?}"))),
        }
    }

    /// Returns the names of the quests that the bot has finished.
    pub async fn finished_quests(&mut self) -> Result<Vec<String>> {
        match self.read_quest_book(QuestPage::History).await? {
            Some(QuestListServerPacketPageData::History(page)) => Ok(page.completed_quests),
            other => Err(self.fail(format!("asked for its history, and got {other:?}"))),
        }
    }

    async fn read_quest_book(
        &mut self,
        page: QuestPage,
    ) -> Result<Option<QuestListServerPacketPageData>> {
        let mark = self.gesture(&QuestListClientPacket { page }).await?;
        Ok(self.reply::<QuestListServerPacket>(mark).await?.page_data)
    }

    async fn open_quest(&mut self, npc: &str, quest_id: i32) -> Result<QuestDialogServerPacket> {
        let request = QuestUseClientPacket { npc_index: self.wait_for_npc(npc).await?, quest_id };
        let mark = self.with_client(|client| client.mark());
        if let Some(dialog) = self.converse(&request).await? {
            return Ok(dialog);
        }
        let told =
            self.with_client(|client| client.find(mark, Raw::read::<MessageOpenServerPacket>));
        let cause = told.map_or(format!("{npc} has nothing to say"), |told| told.message);
        Err(self.fail(format!("{request:?} was refused: {cause}")))
    }

    fn last_dialog(&self) -> Result<QuestDialogServerPacket> {
        let last = self.with_client(|client| client.log.iter().rev().find_map(|it| it.raw.read()));
        last.ok_or_else(|| self.fail("has had no dialog to answer"))
    }

    /// Talks to the NPC with an index about a quest, and returns its dialog if it has one.
    pub(crate) async fn ask_about(
        &mut self,
        npc_index: i32,
        quest_id: i32,
    ) -> Result<Option<QuestDialogServerPacket>> {
        self.converse(&QuestUseClientPacket { npc_index, quest_id }).await
    }

    /// Returns the number of the next packet to arrive.
    pub(crate) fn mark(&self) -> u64 {
        self.with_client(|client| client.mark())
    }

    /// Returns the last line that the status bar has shown since a mark.
    pub(crate) fn last_notice(&self, mark: u64) -> Option<String> {
        self.with_client(|client| {
            let mut new = client.log.iter().rev().take((client.mark() - mark) as usize);
            new.find_map(|it| it.raw.read().map(|told: MessageOpenServerPacket| told.message))
        })
    }

    /// Clicks the link with a number, or else OK.
    pub(crate) async fn answer_with(
        &mut self,
        dialog: &QuestDialogServerPacket,
        link: Option<i32>,
    ) -> Result<Option<QuestDialogServerPacket>> {
        let (reply_type, reply) = match link {
            Some(action) => (
                DialogReply::Link,
                Reply::Link(QuestAcceptClientPacketReplyTypeDataLink { action }),
            ),
            None => (DialogReply::OK, Reply::OK(Default::default())),
        };
        self.converse(&QuestAcceptClientPacket {
            session_id: dialog.session_id,
            dialog_id: dialog.dialog_id,
            quest_id: dialog.quest_id,
            behavior_id: dialog.behavior_id,
            reply_type,
            reply_type_data: Some(reply),
        })
        .await
    }

    /// Sends a request and returns the dialog that answers it, if any. The server may answer
    /// nothing, so the bot also asks for its quest progress, as eoweb does, and waits for that. A
    /// player whom the quest sends away gets a warp instead.
    async fn converse(
        &mut self,
        request: &impl ClientPacket,
    ) -> Result<Option<QuestDialogServerPacket>> {
        let mark = self.gesture(request).await?;
        self.send(&QuestListClientPacket { page: QuestPage::Progress })?;
        let what = format!("an answer to {request:?}");
        self.until_true(&what, |client| {
            client.take(mark, Raw::read::<QuestListServerPacket>).is_some()
                || client.has_received::<WarpRequestServerPacket>(mark)
        })
        .await?;
        self.rest().await?;
        Ok(self.with_client(|client| client.find(mark, Raw::read)))
    }
}
