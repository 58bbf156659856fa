//! Creating and deleting characters.

use eolib::protocol::net::client::*;
use eolib::protocol::net::server::{CharacterReplyServerPacketReplyCodeData as Data, *};

use super::account::Pending;
use super::{Links, Session, Ticket};
use crate::content::Content;
use crate::content::settings::AccountRules;
use crate::protocol::{self, Malformed, Packet, Raw};
use crate::records::{CharacterRecord, Looks, Query};
use crate::sim::{Character, Outfit};

pub(super) fn listing(
    character: &CharacterRecord,
    content: &Content,
) -> CharacterSelectionListEntry {
    let Looks { gender, hair_style, hair_color, skin } = character.looks;
    let (name, id, level) = (character.name.clone(), character.id, character.progress.level);
    CharacterSelectionListEntry {
        name,
        id,
        level,
        gender: gender.into(),
        hair_style,
        hair_color,
        skin,
        admin: character.admin.into(),
        equipment: Outfit::new(&character.belongings.worn, content).in_the_menu(),
    }
}

fn is_allowed(name: &str, looks: Looks, rules: &AccountRules) -> bool {
    (0..=1).contains(&looks.gender)
        && rules.hair_styles.contains(&looks.hair_style)
        && rules.hair_colors.contains(&looks.hair_color)
        && rules.skins.contains(&looks.skin)
        && rules.allows_character_name(name)
}

impl<L: Links> Session<L> {
    fn has_room_for_a_character(&self) -> bool {
        let most = self.links.content().rules.accounts.max_characters;
        self.account.as_ref().is_some_and(|account| account.characters.len() < most)
    }

    /// Returns the account's id, and its character of this id.
    pub(super) fn own_character(&self, id: i32) -> Result<(i32, &CharacterRecord), Malformed> {
        let found = self.account.as_ref().and_then(|account| {
            Some((account.id, account.characters.iter().find(|character| character.id == id)?))
        });
        found.ok_or_else(|| Malformed(format!("character {id} is not of its account")))
    }

    /// Answers the first step of creating a character. EndlessClient treats any reply as a session
    /// id, so only the second step can refuse.
    pub(super) fn offer_character(&mut self) {
        let session_id = self.issue(Ticket::CreateCharacter);
        self.verdict::<CharacterReplyServerPacket>(session_id, "OK");
    }

    pub(super) fn create_character(
        &mut self,
        request: CharacterCreateClientPacket,
    ) -> Result<(), Malformed> {
        let CharacterCreateClientPacket { session_id, gender, hair_style, hair_color, skin, name } =
            request;
        self.check_ticket(Ticket::CreateCharacter, session_id)?;
        let (name, looks) = (
            name.to_ascii_lowercase(),
            Looks { gender: gender.into(), hair_style, hair_color, skin },
        );
        match self.account.as_ref().filter(|_| self.has_room_for_a_character()) {
            None => self.character_verdict(CharacterReply::Full),
            Some(_) if !is_allowed(&name, looks, &self.links.content().rules.accounts) => {
                self.character_verdict(CharacterReply::NotApproved)
            }
            Some(account) => {
                let query = Query::CreateCharacter {
                    account: account.id,
                    character: Character::create(name, looks, &self.links.content()).into(),
                    at_ms: self.now_ms,
                };
                self.ask(Pending::CreateCharacter, query);
            }
        }
        Ok(())
    }

    pub(super) fn character_created(&mut self, characters: Vec<CharacterRecord>) {
        let data = Data::OK(CharacterReplyServerPacketReplyCodeDataOk {
            characters: self.keep_characters(characters),
        });
        self.send(&CharacterReplyServerPacket {
            reply_code: CharacterReply::OK,
            reply_code_data: Some(data),
        });
    }

    /// Says whether a character is jailed, frozen or muted. Deleting it would be a way out.
    fn is_sanctioned(&self, CharacterRecord { repute, standing, .. }: &CharacterRecord) -> bool {
        self.links.content().is_jail(standing.spot.map)
            || repute.frozen
            || self.now_ms < repute.muted_until_ms
    }

    /// Answers the first step of deleting a character. EndlessClient hangs up on any other reply,
    /// so only the second step can refuse.
    pub(super) fn offer_deletion(
        &mut self,
        request: CharacterTakeClientPacket,
    ) -> Result<(), Malformed> {
        let character_id = self.own_character(request.character_id)?.1.id;
        let session_id = self.issue(Ticket::DeleteCharacter);
        self.send(&CharacterPlayerServerPacket { session_id, character_id });
        Ok(())
    }

    pub(super) fn delete_character(
        &mut self,
        request: CharacterRemoveClientPacket,
    ) -> Result<(), Malformed> {
        let character = request.character_id;
        self.check_ticket(Ticket::DeleteCharacter, request.session_id)?;
        self.update_menu();
        let (account, record) = self.own_character(character)?;
        if self.is_sanctioned(record) {
            // EndlessClient hangs up on a refusal, so reply with the list, which still has the
            // character. Both clients show that list.
            self.answer_deletion(self.menu_entries());
            return Ok(());
        }
        self.with_hub(|hub| hub.forget(self.ids.session, &record.name));
        let query = Query::DeleteCharacter { account, character, at_ms: self.now_ms };
        self.ask(Pending::DeleteCharacter, query);
        Ok(())
    }

    pub(super) fn answer_deletion(&mut self, characters: Vec<CharacterSelectionListEntry>) {
        let data = Data::Deleted(CharacterReplyServerPacketReplyCodeDataDeleted { characters });
        self.send(&CharacterReplyServerPacket {
            reply_code: CharacterReply::Deleted,
            reply_code_data: Some(data),
        });
    }

    pub(super) fn character_verdict(&mut self, code: CharacterReply) {
        self.verdict::<CharacterReplyServerPacket>(code.into(), "NO");
    }

    /// Sends a code and two letters, which is the shape of most menu replies.
    pub(super) fn verdict<P: Packet>(&mut self, code: i32, word: &str) {
        self.send_all([Raw::with_body::<P>(
            [&protocol::encode::<2>(code), word.as_bytes()].concat(),
        )]);
    }
}
