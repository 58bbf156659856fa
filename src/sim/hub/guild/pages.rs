//! What can be read of a guild, and what its leaders can write.

use eolib::protocol::net::client::GuildInfoType;
use eolib::protocol::net::server::*;

use super::{LEADER, NEWCOMER, RECRUITER};
use crate::content::settings::MAX_GUILD_SIZE;
use crate::protocol::text;
use crate::records::{Charter, Guild, RANKS, SocietyChange};
use crate::sim::SessionId;
use crate::sim::hub::Hub;
use crate::sim::limits::{DESCRIPTION_CHARS, RANK_CHARS};

/// Highest rank first, and no more than a packet holds.
fn roll(guild: &Guild) -> Vec<(i32, &String)> {
    let mut members = Vec::from_iter(guild.members.iter().map(|(name, rank)| (*rank, name)));
    members.sort_unstable();
    members.truncate(MAX_GUILD_SIZE);
    members
}

/// A packet cannot be empty.
fn description(charter: &Charter) -> String {
    format!("{:1}", charter.description)
}

impl Hub {
    pub(super) fn read_guild(&mut self, session: SessionId, page: GuildInfoType) -> Option<()> {
        let tag = self.require_rank(session, NEWCOMER)?;
        let Guild { charter, bank, .. } = self.society.guilds.get(&tag)?;
        match page {
            GuildInfoType::Description => {
                self.send([session], &GuildTakeServerPacket { description: description(charter) })
            }
            GuildInfoType::Ranks => {
                self.send([session], &GuildRankServerPacket { ranks: charter.ranks.clone() })
            }
            GuildInfoType::Bank => {
                self.send([session], &GuildSellServerPacket { gold_amount: *bank })
            }
            GuildInfoType::Unrecognized(_) => None,
        }
    }

    fn rewrite_charter(
        &mut self,
        session: SessionId,
        rewrite: impl FnOnce(&mut Charter),
    ) -> Option<()> {
        let tag = self.require_rank(session, LEADER)?;
        self.require_a_voice(session)?;
        self.may_ask(session)?;
        let mut charter = Box::new(self.society.guilds.get(&tag)?.charter.clone());
        rewrite(&mut charter);
        self.save_change(session, SocietyChange::Charter { tag, charter });
        Some(())
    }

    pub(super) fn describe_guild(&mut self, session: SessionId, words: &str) -> Option<()> {
        self.rewrite_charter(session, |charter| {
            charter.description = text::clean(words, DESCRIPTION_CHARS)
        })?;
        self.guild_reply(session, GuildReply::Updated)
    }

    pub(super) fn name_ranks(&mut self, session: SessionId, names: &[String; RANKS]) -> Option<()> {
        self.rewrite_charter(session, |charter| {
            charter.ranks = names.each_ref().map(|name| text::clean(name.trim(), RANK_CHARS))
        })?;
        self.guild_reply(session, GuildReply::RanksUpdated)
    }

    /// The tag of the guild with this tag or name. Tells the player if there is none.
    fn find_guild(&mut self, session: SessionId, words: &str) -> Option<String> {
        self.may_ask(session)?;
        let (guilds, words) = (&self.society.guilds, words.trim());
        let found = guilds.get_key_value(&words.to_ascii_uppercase()).or_else(|| {
            guilds.iter().find(|(_, guild)| guild.charter.name.eq_ignore_ascii_case(words))
        });
        found
            .map(|(tag, _)| tag.clone())
            .or_else(|| self.guild_reply(session, GuildReply::NotFound))
    }

    pub(super) fn list_members(&mut self, session: SessionId, words: &str) -> Option<()> {
        let tag = self.find_guild(session, words)?;
        let guild = self.society.guilds.get(&tag)?;
        let members = roll(guild).into_iter().map(|(rank, name)| GuildMember {
            rank,
            name: name.clone(),
            rank_name: guild.charter.rank_name(rank).into(),
        });
        self.send([session], &GuildTellServerPacket { members: members.collect() })
    }

    pub(super) fn look_up_guild(&mut self, session: SessionId, words: &str) -> Option<()> {
        let tag = self.find_guild(session, words)?;
        let guild @ Guild { charter, bank, .. } = self.society.guilds.get(&tag)?;
        let staff = roll(guild).into_iter().filter(|(rank, _)| *rank <= RECRUITER);
        let founded =
            chrono::DateTime::from_timestamp_millis(charter.created_at_ms).unwrap_or_default();
        let report = GuildReportServerPacket {
            name: charter.name.clone(),
            create_date: founded.date_naive().to_string(),
            description: description(charter),
            wealth: bank.to_string(),
            // Both peers pad these to four letters for the classic client.
            ranks: charter.ranks.each_ref().map(|rank| format!("{rank:4}")),
            staff: staff
                .map(|(rank, name)| GuildStaff { rank: rank.max(LEADER), name: name.clone() })
                .collect(),
            tag,
        };
        self.send([session], &report)
    }
}
