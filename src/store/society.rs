//! The SQL of guilds, marriages and boards.

use super::link::{Link, bound};
use super::queries::{big, game_text, number, string};
use crate::protocol::{count, text};
use crate::records::*;
use crate::sim::hub::limits::*;

/// One that names a character who has been deleted does nothing.
pub(super) async fn amend(link: &mut dyn Link, change: &SocietyChange) -> sqlx::Result<()> {
    let statement = match change {
        SocietyChange::Charter { tag, charter } => bound!(
            "INSERT INTO guilds (tag, name, description, ranks, bank, created_at_ms) VALUES ($1, $2, $3, $4, 0, $5)
             ON CONFLICT (tag) DO UPDATE SET name = $2, description = $3, ranks = $4",
            tag, &charter.name, &charter.description, charter.ranks.join("\n"), charter.created_at_ms,
        ),
        SocietyChange::GuildBank { tag, change } => bound!("UPDATE guilds SET bank = bank + $2 WHERE tag = $1", tag, change),
        SocietyChange::Disband { tag } => bound!("DELETE FROM guilds WHERE tag = $1", tag),
        SocietyChange::Member { name, tag, rank } => bound!(
            "INSERT INTO guild_members (character_id, tag, rank) SELECT id, $2, $3 FROM characters WHERE name = $1
             ON CONFLICT (character_id) DO UPDATE SET tag = $2, rank = $3",
            name, tag, rank,
        ),
        SocietyChange::Leave { name } => bound!(
            "DELETE FROM guild_members WHERE character_id = (SELECT id FROM characters WHERE name = $1)",
            name,
        ),
        SocietyChange::Marriage { name, marriage: Marriage { fiance, partner } } => bound!(
            "INSERT INTO marriages (character_id, fiance, partner) SELECT id, $2, $3 FROM characters WHERE name = $1
             ON CONFLICT (character_id) DO UPDATE SET fiance = $2, partner = $3",
            name, fiance, partner,
        ),
        SocietyChange::Divorce { name, from } => bound!(
            "UPDATE marriages SET partner = ''
             WHERE partner = $2 AND character_id = (SELECT id FROM characters WHERE name = $1)",
            name, from,
        ),
        SocietyChange::Post { board, number, post: Post { author, subject, body, at_ms } } => bound!(
            "INSERT INTO posts (board, number, author, subject, body, at_ms) VALUES ($1, $2, $3, $4, $5, $6)",
            board, number, author, subject, body, at_ms,
        ),
        SocietyChange::Unpost { board, number } => bound!("DELETE FROM posts WHERE board = $1 AND number = $2", board, number),
    };
    statement.execute(link).await.map(drop)
}

pub(super) async fn read(link: &mut dyn Link) -> sqlx::Result<Society> {
    // The sqlite3 shell leaves these behind, and they would join the next guild with that tag.
    bound!("DELETE FROM guild_members WHERE tag NOT IN (SELECT tag FROM guilds)")
        .execute(link)
        .await?;
    let mut society = Society::default();
    for row in &bound!("SELECT * FROM guilds").fetch_all(link).await? {
        let (tag, ranks) = (string(row, "tag")?, string(row, "ranks")?);
        let mut ranks = ranks.lines().map(|rank| text::clean(rank, RANK_CHARS));
        let charter = Box::new(Charter {
            name: game_text(row, "name", GUILD_NAME_CHARS)?,
            description: game_text(row, "description", DESCRIPTION_CHARS)?,
            ranks: std::array::from_fn(|_| ranks.next().unwrap_or_default()),
            created_at_ms: big(row, "created_at_ms")?,
        });
        society.apply(SocietyChange::Charter { tag: tag.clone(), charter });
        society.apply(SocietyChange::GuildBank { tag, change: number(row, "bank", i32::MAX)? });
    }
    let members =
        bound!("SELECT name, tag, rank FROM guild_members JOIN characters ON id = character_id");
    for row in &members.fetch_all(link).await? {
        let (name, tag) = (game_text(row, "name", NAME_CHARS)?, string(row, "tag")?);
        society.apply(SocietyChange::Member {
            name,
            tag,
            rank: number(row, "rank", count(RANKS))?,
        });
    }
    let marriages =
        bound!("SELECT name, fiance, partner FROM marriages JOIN characters ON id = character_id");
    for row in &marriages.fetch_all(link).await? {
        let [fiance, partner] =
            ["fiance", "partner"].map(|column| game_text(row, column, LABEL_CHARS));
        let marriage = Marriage { fiance: fiance?, partner: partner? };
        society
            .apply(SocietyChange::Marriage { name: game_text(row, "name", NAME_CHARS)?, marriage });
    }
    for row in &bound!("SELECT * FROM posts").fetch_all(link).await? {
        let post = Post {
            author: game_text(row, "author", NAME_CHARS)?,
            subject: game_text(row, "subject", SUBJECT_CHARS)?,
            body: text::clean_lines(&string(row, "body")?, BODY_CHARS),
            at_ms: big(row, "at_ms")?,
        };
        society.apply(SocietyChange::Post {
            board: number(row, "board", i32::MAX)?,
            number: big(row, "number")?,
            post,
        });
    }
    Ok(society)
}
