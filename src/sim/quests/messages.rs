//! What a script tells a player outside a dialog.

use eolib::protocol::net::server::*;

use super::QuestRunner;
use crate::content::quest::{MAX_TEXT_CHARS, PLAYER_LEVEL, PLAYER_NAME};
use crate::protocol::text;
use crate::sim::character::Character;
use crate::sim::scene::Outcome;

/// A message box is a dialog with no id of its own, whose NPC and quest both have this id.
pub(super) const BOX: i32 = 445;

impl Character {
    /// Returns a script's text with the character's name and level filled in.
    pub(super) fn personalize(&self, words: &str, most_chars: usize) -> String {
        let words = words
            .replace(PLAYER_NAME, &text::capitalized(&self.name))
            .replace(PLAYER_LEVEL, &self.holdings.progress().level.to_string());
        text::clean(&words, most_chars)
    }
}

impl QuestRunner<'_> {
    fn personalized(&self, words: &str) -> Outcome<String> {
        Ok(self.scene.character(self.session)?.personalize(words, MAX_TEXT_CHARS))
    }

    pub(super) fn show_hint(&mut self, words: &str) -> Outcome {
        let message = self.personalized(words)?;
        self.scene.send(self.session, &MessageOpenServerPacket { message });
        Ok(())
    }

    pub(super) fn whisper(&mut self, sender: &str, words: &str) -> Outcome {
        let (player_name, message) = (sender.into(), self.personalized(words)?);
        self.scene.send(self.session, &TalkTellServerPacket { player_name, message });
        Ok(())
    }

    pub(super) fn show_box(&mut self, title: &str, words: &str) -> Outcome {
        let (entry_type, line) = (DialogEntryType::Text, self.personalized(words)?);
        let dialog = QuestDialogServerPacket {
            behavior_id: BOX,
            quest_id: BOX,
            session_id: 0,
            dialog_id: 0,
            quest_entries: vec![DialogQuestEntry { quest_id: BOX, quest_name: title.into() }],
            dialog_entries: vec![DialogEntry { entry_type, entry_type_data: None, line }],
        };
        self.scene.send(self.session, &dialog);
        // eoweb ignores a dialog whose NPC its files lack.
        self.show_hint(&format!("{title}: {words}"))
    }
}
