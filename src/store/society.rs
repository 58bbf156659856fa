//! The SQL of guilds, marriages and boards.

use super::connection::Connection;
use super::error::Result;
use super::statement::{Statement, sql};
use crate::protocol::{count, text};
use crate::records::limits::*;
use crate::records::*;

/// Adds the statements of a change to `out`. One that names a deleted character does nothing.
pub(super) fn write(change: &SocietyChange, out: &mut Vec<Statement>) {
    let statement = match change {
        SocietyChange::Charter { tag, charter } => {
            let Charter { name, description, ranks, created_at_ms } = &**charter;
            let upsert = "INSERT INTO guilds (tag, name, description, ranks, bank, created_at_ms)
                          VALUES ($1, $2, $3, $4, 0, $5)
                          ON CONFLICT (tag) DO UPDATE SET name = $2, description = $3, ranks = $4";
            sql!(upsert, tag, name, description, ranks.join("\n"), created_at_ms)
        }
        SocietyChange::GuildBank { tag, change } => {
            sql!("UPDATE guilds SET bank = bank + $2 WHERE tag = $1", tag, change)
        }
        SocietyChange::Disband { tag } => sql!("DELETE FROM guilds WHERE tag = $1", tag),
        SocietyChange::Member { name, tag, rank } => {
            let upsert = "INSERT INTO guild_members (character_id, tag, rank)
                          SELECT id, $2, $3 FROM characters WHERE name = $1
                          ON CONFLICT (character_id) DO UPDATE SET tag = $2, rank = $3";
            sql!(upsert, name, tag, rank)
        }
        SocietyChange::Leave { name } => {
            let delete = "DELETE FROM guild_members
                          WHERE character_id = (SELECT id FROM characters WHERE name = $1)";
            sql!(delete, name)
        }
        SocietyChange::Marriage { name, marriage: Marriage { fiance, partner } } => {
            let upsert = "INSERT INTO marriages (character_id, fiance, partner)
                          SELECT id, $2, $3 FROM characters WHERE name = $1
                          ON CONFLICT (character_id) DO UPDATE SET fiance = $2, partner = $3";
            sql!(upsert, name, fiance, partner)
        }
        SocietyChange::Divorce { name, from } => {
            let update = "UPDATE marriages SET partner = '' WHERE partner = $2
                          AND character_id = (SELECT id FROM characters WHERE name = $1)";
            sql!(update, name, from)
        }
        SocietyChange::Rename { name, new_name } => {
            let updates = [
                "UPDATE characters SET name = $2 WHERE name = $1",
                "UPDATE marriages SET fiance = $2 WHERE fiance = $1",
                "UPDATE marriages SET partner = $2 WHERE partner = $1",
                "UPDATE posts SET author = $2 WHERE author = $1",
            ];
            return out.extend(updates.map(|update| sql!(update, name, new_name)));
        }
        SocietyChange::Post { board, number, post: Post { author, subject, body, at_ms } } => {
            let insert = "INSERT INTO posts (board, number, author, subject, body, at_ms)
                          VALUES ($1, $2, $3, $4, $5, $6)";
            sql!(insert, board, number, author, subject, body, at_ms)
        }
        SocietyChange::Unpost { board, number } => {
            sql!("DELETE FROM posts WHERE board = $1 AND number = $2", board, number)
        }
    };
    out.push(statement);
}

pub(super) async fn read(db: &mut Connection) -> Result<Society> {
    let mut society = Society::default();
    for row in db.rows(sql!("SELECT * FROM guilds")).await? {
        let (tag, ranks) = (row.text("tag")?, row.text("ranks")?);
        let mut ranks = ranks.lines().map(|rank| text::clean(rank, RANK_CHARS));
        let charter = Box::new(Charter {
            name: row.game_text("name", GUILD_NAME_CHARS)?,
            description: row.game_text("description", DESCRIPTION_CHARS)?,
            ranks: std::array::from_fn(|_| ranks.next().unwrap_or_default()),
            created_at_ms: row.long("created_at_ms")?,
        });
        society.apply(SocietyChange::Charter { tag: tag.clone(), charter });
        society.apply(SocietyChange::GuildBank { tag, change: row.int("bank")? });
    }
    let members = "SELECT name, tag, rank FROM guild_members JOIN characters ON id = character_id";
    for row in db.rows(sql!(members)).await? {
        let (name, tag) = (row.game_text("name", NAME_CHARS)?, row.text("tag")?);
        society.apply(SocietyChange::Member { name, tag, rank: row.up_to("rank", count(RANKS))? });
    }
    let marriages =
        "SELECT name, fiance, partner FROM marriages JOIN characters ON id = character_id";
    for row in db.rows(sql!(marriages)).await? {
        let name = row.game_text("name", NAME_CHARS)?;
        let fiance = row.game_text("fiance", LABEL_CHARS)?;
        let partner = row.game_text("partner", LABEL_CHARS)?;
        society.apply(SocietyChange::Marriage { name, marriage: Marriage { fiance, partner } });
    }
    for row in db.rows(sql!("SELECT * FROM posts")).await? {
        let post = Post {
            author: row.game_text("author", NAME_CHARS)?,
            subject: row.game_text("subject", SUBJECT_CHARS)?,
            body: text::clean_lines(&row.text("body")?, BODY_CHARS),
            at_ms: row.long("at_ms")?,
        };
        let (board, number) = (row.int("board")?, row.long("number")?);
        society.apply(SocietyChange::Post { board, number, post });
    }
    Ok(society)
}
