//! What can be read of a guild, and what its leaders can write.

use chrono::Datelike;
use eolib::protocol::net::client::GuildInfoType;
use eolib::protocol::net::server::*;

use crate::content::notice;
use crate::content::settings::MAX_GUILD_SIZE;
use crate::protocol::text;
use crate::records::{Charter, Guild, RANKS, SocietyChange};
use crate::sim::SessionId;
use crate::sim::hub::Hub;
use crate::sim::limits::{DESCRIPTION_CHARS, RANK_CHARS};
use crate::sim::scene::Outcome;

/// Returns the members, highest rank first, and no more than a packet holds.
fn members_by_rank(guild: &Guild) -> Vec<(i32, &String)> {
    let mut members = Vec::from_iter(guild.members.iter().map(|(name, rank)| (*rank, name)));
    members.sort_unstable();
    members.truncate(MAX_GUILD_SIZE);
    members
}

/// Returns the description, or a space, since a packet cannot be empty.
fn description(charter: &Charter) -> String {
    format!("{:1}", charter.description)
}

impl Hub {
    pub(super) fn read_guild(&mut self, session: SessionId, page: GuildInfoType) -> Outcome {
        let tag = self.require_guild(session)?;
        let Guild { charter, bank, .. } = self.guild(&tag)?;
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
            GuildInfoType::Unrecognized(_) => {}
        }
        Ok(())
    }

    fn rewrite_charter(
        &mut self,
        session: SessionId,
        rewrite: impl FnOnce(&mut Charter),
    ) -> Outcome {
        let tag = self.require_rank(session, self.rules().guild_edit_rank)?;
        self.require_unmuted(session)?;
        self.limit_rate(session)?;
        let mut charter = Box::new(self.guild(&tag)?.charter.clone());
        rewrite(&mut charter);
        self.save_change(session, SocietyChange::Charter { tag, charter });
        Ok(())
    }

    pub(super) fn describe_guild(&mut self, session: SessionId, words: &str) -> Outcome {
        self.rewrite_charter(session, |charter| {
            charter.description = text::clean(words, DESCRIPTION_CHARS)
        })?;
        self.send_guild_reply(session, GuildReply::Updated);
        Ok(())
    }

    pub(super) fn name_ranks(&mut self, session: SessionId, names: &[String; RANKS]) -> Outcome {
        self.rewrite_charter(session, |charter| {
            charter.ranks = names.each_ref().map(|name| text::clean(name.trim(), RANK_CHARS))
        })?;
        self.send_guild_reply(session, GuildReply::RanksUpdated);
        Ok(())
    }

    /// Returns the tag of the guild with this tag or name.
    fn find_guild(&mut self, session: SessionId, words: &str) -> Outcome<String> {
        self.limit_rate(session)?;
        let (guilds, words) = (&self.society.guilds, words.trim());
        let found = guilds.get_key_value(&words.to_ascii_uppercase()).or_else(|| {
            guilds.iter().find(|(_, guild)| guild.charter.name.eq_ignore_ascii_case(words))
        });
        Ok(found.ok_or(GuildReply::NotFound)?.0.clone())
    }

    pub(super) fn list_members(&mut self, session: SessionId, words: &str) -> Outcome {
        let tag = self.find_guild(session, words)?;
        let guild = self.guild(&tag)?;
        let members = members_by_rank(guild).into_iter().map(|(rank, name)| GuildMember {
            rank,
            name: name.clone(),
            rank_name: guild.charter.rank_name(rank).into(),
        });
        self.send([session], &GuildTellServerPacket { members: members.collect() });
        Ok(())
    }

    pub(super) fn look_up_guild(&mut self, session: SessionId, words: &str) -> Outcome {
        let tag = self.find_guild(session, words)?;
        let guild @ Guild { charter, bank, .. } = self.guild(&tag)?;
        let rules = self.rules();
        let leaders = rules.guild_edit_rank.max(rules.guild_kick_rank);
        let listed = if rules.guild_lists_recruiters {
            rules.guild_recruit_rank.max(leaders)
        } else {
            leaders
        };
        let staff = members_by_rank(guild).into_iter().filter(|(rank, _)| *rank <= listed);
        let founded =
            chrono::DateTime::from_timestamp_millis(charter.created_at_ms).unwrap_or_default();
        let [month, day] = [founded.month(), founded.day()].map(|number| format!("{number:02}"));
        let report = GuildReportServerPacket {
            name: charter.name.clone(),
            create_date: self.words(&notice::guild_founded_on(founded.year(), month, day)),
            description: description(charter),
            wealth: bank.to_string(),
            // EOSERV and reoserv both pad these to four letters for the classic client.
            ranks: charter.ranks.each_ref().map(|rank| format!("{rank:4}")),
            // Clients show staff of rank 1 as leaders, and of rank 2 as recruiters.
            staff: staff
                .map(|(rank, name)| GuildStaff {
                    rank: 1 + i32::from(rank > leaders),
                    name: name.clone(),
                })
                .collect(),
            tag,
        };
        self.send([session], &report);
        Ok(())
    }
}
