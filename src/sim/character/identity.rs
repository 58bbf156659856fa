//! How a character appears to others: its home, rank, guild and disguise.

use eolib::protocol::net::server::{CharacterDetails, CharacterIcon};
use serde::{Deserialize, Serialize};

use super::{Character, Outfit};
use crate::content::commands::MAX_ADMIN;
use crate::content::town::Home;
use crate::content::{Content, Spot};
use crate::records::Worn;

/// A disguise that an admin has given a character. It lasts until logout.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guise {
    /// The items shown in place of the real equipment. A slot with 0 shows the real item.
    pub costume: Worn,
    pub is_off_duty: bool,
}

/// The details of a character that the hub needs. The hub is told whenever they change.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Profile {
    pub class: i32,
    pub title: String,
    pub admin: i32,
    /// The admin level that players can see.
    pub shown_admin: i32,
    pub hidden: bool,
    pub frozen: bool,
    pub muted_until_ms: i64,
}

pub fn icon(shown_admin: i32, is_in_a_party: bool) -> CharacterIcon {
    let [alone, in_a_party] = match shown_admin {
        0 => [CharacterIcon::Player, CharacterIcon::Party],
        MAX_ADMIN => [CharacterIcon::Hgm, CharacterIcon::HgmParty],
        _ => [CharacterIcon::Gm, CharacterIcon::GmParty],
    };
    if is_in_a_party { in_a_party } else { alone }
}

/// Returns the three characters that are shown beside a name. `guild_tag` is padded already.
pub fn name_tag(guild_tag: String, level: i32, content: &Content) -> String {
    match level {
        _ if !content.rules.society.tags_show_levels => guild_tag,
        ..100 => format!("L{level:<2}"),
        _ => level.to_string(),
    }
}

impl Character {
    fn hometown<'a>(&self, content: &'a Content) -> Option<&'a Home> {
        content.town.home_of(&self.repute.home, self.holdings.progress().level)
    }

    /// Returns where the character respawns.
    pub fn home(&self, content: &Content) -> Spot {
        let Some(home) = self.hometown(content) else { return content.start };
        home.later_spawn.filter(|_| self.holdings.progress().level > 0).unwrap_or(home.spawn)
    }

    /// Returns the admin level that players see. A spy, at level 1, passes for a player.
    pub fn shown_admin(&self) -> i32 {
        if self.guise.is_off_duty || self.admin == 1 { 0 } else { self.admin }
    }

    pub fn profile(&self) -> Profile {
        Profile {
            class: self.class,
            title: self.repute.title.clone(),
            admin: self.admin,
            shown_admin: self.shown_admin(),
            hidden: self.repute.hidden,
            frozen: self.repute.frozen,
            muted_until_ms: self.repute.muted_until_ms,
        }
    }

    /// Returns the equipment that the character is seen to wear, including any costume.
    pub fn attire<'a>(&self, content: &'a Content) -> Outfit<'a> {
        let mut worn = self.holdings.belongings().worn;
        for (worn, costume) in worn.iter_mut().zip(self.guise.costume).filter(|(_, it)| *it != 0) {
            *worn = costume;
        }
        Outfit::new(&worn, content)
    }

    pub fn details(&self, player_id: i32, content: &Content) -> CharacterDetails {
        let home =
            self.hometown(content).map_or(content.map_name(content.start.map), |home| &home.name);
        CharacterDetails {
            name: self.name.clone(),
            home: home.into(),
            partner: self.ties.marriage.partner.clone(),
            title: self.repute.title.clone(),
            guild: self.ties.guild.name.clone(),
            guild_rank: self.ties.guild.rank_name.clone(),
            player_id,
            class_id: content.shown_class(self.class),
            gender: self.looks.gender.into(),
            admin: self.shown_admin().into(),
        }
    }
}
