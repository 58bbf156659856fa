//! Equipment, stat and skill points, and looking at a character.

use eolib::protocol::net::client::{StatSkillAddClientPacketActionTypeData as Trained, *};
use eolib::protocol::net::server::*;

use super::view::slots;
use super::{Bot, Result};
use crate::protocol::{Raw, count};

impl Bot {
    /// Puts on an item, in the first free slot that it fits. If no slot is free, the bot first
    /// takes off the other item that is there, or the second of a pair.
    pub async fn equip(&mut self, item: &str) -> Result<()> {
        self.rest().await?;
        let item_id = self.carried_id(item)?;
        let worn = self.look(|view| view.worn_in_place_of(item_id));
        let place = worn.iter().position(|id| *id == 0).unwrap_or(worn.len().saturating_sub(1));
        let sub_loc = count(place);
        if let Some(other) = worn.get(place).filter(|id| ![0, item_id].contains(id)) {
            self.take_off(*other, sub_loc).await?;
        }
        let request = PaperdollAddClientPacket { item_id, sub_loc };
        self.ask::<PaperdollAgreeServerPacket>(&request).await.map(drop)
    }

    /// Takes off an item. If the bot wears two of them, it takes off the first.
    pub async fn unequip(&mut self, item: &str) -> Result<()> {
        let worn = self.look(|view| {
            let id = view.worn_id(item)?;
            Some((id, view.worn_in_place_of(id).iter().position(|worn| *worn == id)?))
        });
        let (id, place) = worn.ok_or_else(|| self.fail(format!("wears no {item:?}")))?;
        self.take_off(id, count(place)).await
    }

    /// Spends a stat point on `stat`.
    pub async fn train(&mut self, stat: StatId) -> Result<()> {
        let data = Trained::Stat(StatSkillAddClientPacketActionTypeDataStat { stat_id: stat });
        let request =
            StatSkillAddClientPacket { action_type: TrainType::Stat, action_type_data: Some(data) };
        self.ask::<StatSkillPlayerServerPacket>(&request).await.map(drop)
    }

    /// Spends a skill point on a spell's next level.
    pub async fn train_spell(&mut self, spell: &str) -> Result<()> {
        let spell_id = self.own_spell_id(spell)?;
        let data = Trained::Skill(StatSkillAddClientPacketActionTypeDataSkill { spell_id });
        let request = StatSkillAddClientPacket {
            action_type: TrainType::Skill,
            action_type_data: Some(data),
        };
        self.ask::<StatSkillAcceptServerPacket>(&request).await.map(drop)
    }

    /// Returns the names of the items that a player wears, in the paperdoll's order. The player is
    /// the bot itself or someone in view.
    pub async fn paperdoll(&mut self, player: &str) -> Result<Vec<String>> {
        let player_id = self.wait_for_player(player).await?;
        let theirs = |raw: &Raw| {
            raw.read::<PaperdollReplyServerPacket>()
                .filter(|doll| doll.details.player_id == player_id)
        };
        let doll = self.ask_for(&PaperdollRequestClientPacket { player_id }, theirs).await?;
        let worn = slots!(doll.equipment).into_iter().filter(|id| *id != 0);
        Ok(self.look(|view| worn.map(|id| view.item_name(id).into()).collect()))
    }

    /// Returns the character book of the bot itself or of a player in view.
    pub async fn read_book(&mut self, player: &str) -> Result<BookReplyServerPacket> {
        let player_id = self.wait_for_player(player).await?;
        self.ask(&BookRequestClientPacket { player_id }).await
    }

    async fn take_off(&mut self, item_id: i32, sub_loc: i32) -> Result<()> {
        let request = PaperdollRemoveClientPacket { item_id, sub_loc };
        self.ask::<PaperdollRemoveServerPacket>(&request).await.map(drop)
    }
}
