//! Writes the roll into a new database of ours.

use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use super::person::Person;
use super::roll::{Account, Roll};
use crate::records::*;
use crate::store::changes::apply_one;
use crate::store::link::{Link, bound};

/// A statement for each row would cost more in trips to the database's thread than in SQL.
const ROWS_AT_ONCE: usize = 2000;

/// Each row is an array of values for `columns`, which have spaces between them.
async fn insert(
    link: &mut dyn Link,
    table: &'static str,
    columns: &'static str,
    mut rows: impl Iterator<Item = Value>,
) -> sqlx::Result<()> {
    let columns = Vec::from_iter(columns.split_whitespace());
    let values = Vec::from_iter((0..columns.len()).map(|index| format!("value ->> {index}")));
    let (columns, values) = (columns.join(", "), values.join(", "));
    let sql = format!("INSERT INTO {table} ({columns}) SELECT {values} FROM json_each($1)");
    loop {
        let some = Vec::from_iter(rows.by_ref().take(ROWS_AT_ONCE));
        if some.is_empty() {
            return Ok(());
        }
        bound!(AssertSqlSafe(sql.as_str()), Value::from(some).to_string()).execute(link).await?;
    }
}

pub(super) async fn write(link: &mut dyn Link, roll: &Roll) -> sqlx::Result<()> {
    let columns = "id name password_hash full_name location email created_at_ms last_address \
                   last_machine last_login_ms";
    insert(link, "accounts", columns, roll.accounts.values().map(account)).await?;
    insert(link, "characters", CHARACTER, roll.people.values().map(character)).await?;

    let records = || roll.people.values().map(|person| &person.record);
    let pairs = |of: fn(&CharacterRecord) -> &Amounts| {
        records().flat_map(move |it| of(it).iter().map(|(id, number)| json!([it.id, id, number])))
    };
    let items = "character_id item_id amount";
    insert(link, "inventory", items, pairs(|it| &it.items)).await?;
    insert(link, "lockers", items, pairs(|it| &it.belongings.locker)).await?;
    let spells = pairs(|it| &it.belongings.spells);
    insert(link, "spells", "character_id spell_id level", spells).await?;
    let worn = records().flat_map(|it| {
        let worn = it.belongings.worn.iter().enumerate().filter(|(_, item)| **item != 0);
        worn.map(|(slot, item)| json!([it.id, slot, item]))
    });
    insert(link, "equipment", "character_id slot item_id", worn).await?;
    let quests = records().flat_map(|it| {
        it.belongings.quests.iter().map(|(quest, progress)| {
            let QuestProgress { state, is_finished, tallies, done_today, done_at_ms } = progress;
            let tallies = json!(tallies).to_string();
            json!([it.id, quest, state, is_finished, tallies, done_today, done_at_ms])
        })
    });
    let columns = "character_id quest_id state is_finished tallies done_today done_at_ms";
    insert(link, "quests", columns, quests).await?;

    for change in society(roll).map(Change::Society).chain(roll.changes.iter().cloned()) {
        apply_one(link, &change, (0, 0)).await?;
    }
    Ok(())
}

fn account(account: &Account) -> Value {
    let Account { record, last_address, last_machine, last_login_ms, .. } = account;
    let AccountRecord { id, name, password_hash, full_name, location, email, created_at_ms } =
        record;
    json! {[
        id, name, password_hash, full_name, location, email, created_at_ms, last_address,
        last_machine, last_login_ms,
    ]}
}

const CHARACTER: &str = "id account_id name class admin played_minutes
    gender hair_style hair_color skin
    level experience stat_points skill_points
    strength intelligence wisdom agility constitution charisma
    map_id x y direction sitting hp tp
    bank_gold locker_upgrades karma title home hidden";

fn character(Person { account, record, .. }: &Person) -> Value {
    let CharacterRecord { id, name, class, admin, played_minutes, .. } = record;
    let Looks { gender, hair_style, hair_color, skin } = record.looks;
    let Progress { level, experience, stat_points, skill_points, base } = record.progress;
    let [strength, intelligence, wisdom, agility, constitution, charisma] = base;
    let Standing { spot, direction, sitting, hp, tp } = record.standing;
    let Belongings { bank_gold, locker_upgrades, .. } = record.belongings;
    let Repute { karma, title, home, hidden, .. } = &record.repute;
    json! {[
        id, account, name, class, admin, played_minutes,
        gender, hair_style, hair_color, skin,
        level, experience, stat_points, skill_points,
        strength, intelligence, wisdom, agility, constitution, charisma,
        spot.map, spot.tile.x, spot.tile.y, i32::from(direction), sitting, hp, tp,
        bank_gold, locker_upgrades, karma, title, home, hidden,
    ]}
}

fn society(roll: &Roll) -> impl Iterator<Item = SocietyChange> {
    let guilds = roll.guilds.iter().flat_map(|(tag, guild)| {
        [
            SocietyChange::Charter { tag: tag.clone(), charter: Box::new(guild.charter.clone()) },
            SocietyChange::GuildBank { tag: tag.clone(), change: guild.bank },
        ]
    });
    let ties = roll.people.values().flat_map(|Person { record, guild, marriage, .. }| {
        let name = || record.name.clone();
        let member =
            guild.clone().map(|(tag, rank)| SocietyChange::Member { name: name(), tag, rank });
        let marriage = (*marriage != Marriage::default())
            .then(|| SocietyChange::Marriage { name: name(), marriage: marriage.clone() });
        member.into_iter().chain(marriage)
    });
    guilds.chain(ties)
}
