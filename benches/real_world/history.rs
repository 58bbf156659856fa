//! A year of history for a server's database: one made-up day of play, repeated by changing players.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::common::{ADMIN, Host, Served};

/// The busiest character, who has a fourteenth of all rows and never spends any gold.
pub const HOARDER: &str = "aaaaold";
/// The next busiest, who also shops, trades and banks.
pub const VETERAN: &str = "baaaold";

/// Fills the SQLite database of a stopped server. A `scale` of 1 gives 20 million kills, as many
/// moves and 50,000 more characters. Characters that exist keep all they have, and gain a past.
pub async fn fill(host: &Host, scale: f64) {
    let serve = || host.serve(&[&ADMIN[..], &["--set", "server_list.announce=false"]].concat());
    let world = describe(&serve());
    let scaled = |full: f64, least: f64| (full * scale).max(least) as i64;
    let now_ms = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis();
    let script = [BEGIN, CHARACTERS, SOCIETY, ADMINS, A_DAY, THE_YEAR, "COMMIT"]
        .join(";")
        .replace(":kills_a_day", &(scaled(548.0, 1.0) * 100).to_string())
        .replace(":players_a_day", &scaled(2500.0, 40.0).to_string())
        .replace(":characters", &scaled(50_000.0, 200.0).to_string())
        .replace(":start", "(:now - :year)")
        .replace(":year", "(365 * :day)")
        .replace(":day", "86400000")
        .replace(":now", &now_ms.to_string())
        .replace(":world", &format!("'{}'", world.to_string().replace('\'', "''")));
    host.sql(&script).await;
    // A server adds the kills and drops to their totals before it listens.
    let mut served = serve();
    served.signal("TERM");
    served.wait();
}

/// Returns the world's ids. Each of the `prey` is an NPC, one of its maps and an item that it drops.
fn describe(served: &Served) -> Value {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let world = served.get("world");
    let ids = |kind: &str| Vec::from_iter(list(&world[kind]).iter().map(|it| it["id"].clone()));
    let items = Vec::from_iter(ids("items").into_iter().filter(|id| *id != 1));
    let mut prey = Vec::new();
    for npc in ids("npcs") {
        for loot in list(&served.get(&format!("npcs/{npc}"))["loot"]) {
            let dropped = list(&loot["drops"]).into_iter().map(|row| row["item"].clone());
            let dropped = Vec::from_iter(dropped.filter(|item| *item != 1));
            for (map, item) in list(&loot["maps"]).iter().zip(dropped.iter().cycle()) {
                prey.push(json!([npc, map["id"], item]));
            }
        }
    }
    assert!(!prey.is_empty(), "no NPC of this world drops an item");
    let quests = ids("quests").into_iter().filter_map(|id| {
        let states = list(&served.get(&format!("quests/{id}"))["reading"]["states"]);
        Some(json!([id, states.last()?["name"].as_str()?.to_lowercase()]))
    });
    let (quests, spells, classes) = (Vec::from_iter(quests), ids("spells"), ids("classes"));
    json!({ "prey": prey, "items": items, "quests": quests, "spells": spells, "classes": classes })
}

const BEGIN: &str = "
PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; PRAGMA journal_mode = DELETE; BEGIN;
CREATE TEMP TABLE numbers (n INTEGER PRIMARY KEY);
WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up
                          WHERE n < max(:kills_a_day, 2 * :characters, 365))
INSERT INTO numbers SELECT n FROM up;
CREATE TEMP TABLE world (list TEXT, n INTEGER, size INTEGER, value, PRIMARY KEY (list, n));
INSERT INTO world SELECT list.key, entry.key, count(*) OVER (PARTITION BY list.key), entry.value
FROM json_each(:world) AS list, json_each(list.value) AS entry";

/// The table `roster` has the new characters, oldest first, and then those that there were.
const CHARACTERS: &str = "
CREATE TEMP TABLE old AS SELECT n,
    (SELECT value FROM counters WHERE name = 'character') + 1 + n AS id,
    (SELECT value FROM counters WHERE name = 'account') + 1 + n * 3 / 5 AS account,
    char(97 + n % 26, 97 + n / 26 % 26, 97 + n / 676 % 26, 97 + n / 17576 % 26) || 'old' AS name,
    :start + :year * n / :characters AS at_ms
FROM numbers WHERE n < :characters;
CREATE TEMP TABLE roster (n INTEGER PRIMARY KEY, id, name);
INSERT INTO roster SELECT n, id, name FROM old;
INSERT INTO roster (id, name) SELECT id, name FROM characters ORDER BY id;

INSERT INTO accounts (id, name, password_hash, full_name, location, email, created_at_ms,
                      last_address, last_machine, last_login_ms)
SELECT account, name, printf('!%.96c', 'x'), name, 'Aeven', name || '@example.com', min(at_ms),
       '198.18.' || (account / 600) || '.' || (account / 3 % 200), 900000000 + account / 2, at_ms
FROM old GROUP BY account;
INSERT INTO characters (id, account_id, name, class, gender, hair_style, hair_color, skin, level,
                        experience, map_id, x, y, hp, tp, bank_gold, played_minutes)
SELECT id, account, name, coalesce((SELECT value FROM world WHERE list = 'classes' AND n = 0), 0),
       n % 2, 1 + n % 20, n % 10, n % 4, n % 40, 134 * (n % 40) * (n % 40) * (n % 40),
       (SELECT value ->> 1 FROM world WHERE list = 'prey' AND n = 0), 1, 1, 10, 10, n % 3 * 5000, n % 5000
FROM old;

CREATE TEMP VIEW belongings AS SELECT id, old.n, numbers.n AS place, value AS item
FROM old CROSS JOIN numbers CROSS JOIN world
WHERE numbers.n < CASE WHEN old.n < 20 THEN 100 ELSE 2 + old.n % 35 END AND list = 'items'
AND world.n = (old.n * 31 + numbers.n * 7) % (SELECT size FROM world WHERE list = 'items');
INSERT INTO inventory SELECT id, 1, 1000 + n FROM old;
INSERT OR IGNORE INTO inventory SELECT id, item, 1 + place % 5 FROM belongings WHERE place % 3 < 2;
INSERT OR IGNORE INTO lockers SELECT id, item, 1 + place % 9 FROM belongings WHERE place % 3 = 2;
INSERT INTO equipment SELECT id, place / 2, item FROM belongings WHERE place < 10 AND place % 2 = 0;
INSERT INTO spells SELECT id, value, old.n % 10 FROM old, world
WHERE list = 'spells' AND (old.n + world.n) % 10 = 0;
INSERT INTO quests SELECT id, value ->> 0, value ->> 1, (old.n + world.n) % 2, '{}', 0, 0
FROM old, world WHERE list = 'quests' AND (old.n < 20 OR (old.n + world.n) % 7 = 0);
INSERT INTO drop_misses SELECT id, 'a rare drop', 1 + n % 50 FROM old WHERE n % 4 = 0;

INSERT INTO deleted_characters
SELECT id + :characters, account, replace(name, 'old', 'gone'), at_ms,
    CASE WHEN at_ms > :now - 30 * :day THEN json_object(
        'id', id + :characters, 'name', replace(name, 'old', 'gone'), 'class', 0, 'admin', 0,
        'played_minutes', 60,
        'items', json((SELECT json_group_object(item_id || '', amount)
                       FROM inventory WHERE character_id = id)),
        'looks', json_object('gender', 0, 'hair_style', 1, 'hair_color', 0, 'skin', 0),
        'progress', json_object('level', 0, 'experience', 0, 'stat_points', 0, 'skill_points', 0,
                                'base', json_array(0, 0, 0, 0, 0, 0)),
        'standing', json_object('spot', json_object('map', 1, 'tile', json_object('x', 1, 'y', 1)),
                                'direction', 'Down', 'sitting', json('false'), 'hp', 10, 'tp', 10),
        'belongings', json_object('worn', json_array(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
                                  'bank_gold', 0, 'locker_upgrades', 0, 'locker', json_object(),
                                  'spells', json_object()),
        'repute', json_object('karma', 1000, 'title', '', 'home', '', 'hidden', json('false'),
                              'frozen', json('false'), 'muted_until_ms', 0)) END
FROM old WHERE n % 5 IN (0, 2);
UPDATE counters SET value = value + 2 * :characters WHERE name = 'character'";

const SOCIETY: &str = "
INSERT OR IGNORE INTO guilds
SELECT upper(substr(name, 1, 3)), name || ' guild', 'We hunt together.',
       'Leader' || char(10) || 'Recruiter' || printf('%.7c', char(10)) || 'New Member', 2000 + n, at_ms
FROM old WHERE n < :characters / 100;
INSERT INTO guild_members
SELECT member.id, upper(substr(founder.name, 1, 3)), CASE member.n WHEN founder.n THEN 0 ELSE 9 END
FROM old AS member JOIN roster AS founder ON founder.n = member.n % (:characters / 100)
WHERE member.n < :characters / 4;
INSERT INTO marriages SELECT old.id, '', partner.name
FROM old JOIN roster AS partner ON partner.n = old.n + 1 - old.n % 2 * 2
WHERE old.n < :characters / 40 * 2;
INSERT OR IGNORE INTO posts SELECT 1 + n % 8, 1 + n / 8, name, 'For sale', printf('%.500c', 'x'), at_ms
FROM old WHERE n < 160";

const ADMINS: &str = "
INSERT INTO bans
SELECT (SELECT value FROM counters WHERE name = 'ban') + n, accounts.name,
       CASE n % 3 WHEN 0 THEN last_address ELSE '' END, CASE n % 4 WHEN 0 THEN last_machine ELSE '' END,
       'warden', 'Botting', at_ms, CASE n % 20 WHEN 9 THEN at_ms + 7 * :day END
FROM old JOIN accounts ON accounts.id = account WHERE n > 20 AND n % 10 = 9;
DELETE FROM admin_log;
INSERT INTO admin_log SELECT n + 1, :start + :year * n / (2 * :characters), 'warden',
       'mute ' || (SELECT name FROM roster WHERE roster.n = numbers.n / 2) || ' 90s', ''
FROM numbers WHERE n < 2 * :characters;
INSERT INTO help_requests (request_key, at_ms, request, is_taken, answer)
SELECT 'old ' || n, at_ms, json_object('key', 'old ' || n, 'author', 'warden', 'level', 4,
       'character', name, 'help', json_object('give', json_object('item', '1', 'amount', 5)),
       'reason', 'Lost in a crash'), 1, 'gave 5 Gold to ' || name
FROM old WHERE at_ms > :now - 30 * :day AND n % 4 = 0;
DELETE FROM edit_files; DELETE FROM edits;
INSERT INTO edits SELECT n + 1, :start + n * :day, 'the admin page', 'Rat: hp 10 to 12', 1
FROM numbers WHERE n < 200;
INSERT INTO edit_files SELECT id, 'data/npcs.toml', lines || 'hp = 10', lines || 'hp = 12'
FROM edits, (SELECT group_concat('# This is line ' || n || char(10), '') AS lines FROM numbers WHERE n < 5000)";

/// A hundred kills bring a hundred moves, in which every item but gold is gone in the end. A kill's
/// `roll` picks its story, and its `player` is a place among the day's players.
const A_DAY: &str = "
CREATE TEMP TABLE stories (low, high, cause, is_gold, source, sink);
INSERT INTO stories VALUES
    (0, 29, 'loot', 1, '', 'ground'), (0, 27, 'pickup', 1, 'ground', 'inventory'),
    (28, 29, 'expiry', 1, 'ground', ''),
    (30, 37, 'loot', 0, '', 'ground'), (30, 37, 'pickup', 0, 'ground', 'inventory'),
    (30, 32, 'sale', 0, 'inventory', ''), (30, 32, 'sale', 1, '', 'inventory'),
    (33, 33, 'gear', 0, 'inventory', 'worn'), (33, 33, 'gear', 0, 'worn', 'inventory'),
    (34, 34, 'chest', 0, 'inventory', 'chest'), (34, 34, 'chest', 0, 'chest', 'inventory'),
    (33, 36, 'junk', 0, 'inventory', ''),
    (37, 37, 'trade', 0, 'inventory', 'partner'), (37, 37, 'trade', 1, 'partner', 'inventory'),
    (37, 37, 'use', 0, 'partner', ''),
    (38, 38, 'purchase', 1, 'inventory', ''), (38, 38, 'purchase', 0, '', 'inventory'),
    (38, 38, 'use', 0, 'inventory', ''),
    (39, 39, 'bank', 1, 'inventory', 'bank'), (39, 39, 'bank', 1, 'bank', 'inventory'),
    (40, 40, 'inn', 1, 'inventory', ''), (41, 41, 'quest', 1, '', 'inventory');

CREATE TEMP TABLE day_kills AS
SELECT luck.n, :day * luck.n / :kills_a_day AS ms, roll, 1 + luck.n % 47 AS gold,
       max(CAST(:players_a_day * who * who * who AS INTEGER), roll BETWEEN 38 AND 40) AS player,
       value ->> 0 AS npc, value ->> 1 AS map, value ->> 2 AS item
FROM (SELECT n, n * 37 % 100 AS roll, (n * n * 7919 + n * 104729) % 1000003 / 1000003.0 AS who,
             (n * n * 6007 + n * 611953) % 999983 / 999983.0 AS what
      FROM numbers WHERE n < :kills_a_day) AS luck
CROSS JOIN world ON list = 'prey'
AND world.n = CAST((SELECT size FROM world WHERE list = 'prey') * what * what * what AS INTEGER);

CREATE TEMP TABLE day_moves AS
SELECT n, ms, player, npc, map, cause, source, sink, 'ground' IN (source, sink) AS is_stack,
       iif(is_gold, 1, item) AS item, iif(is_gold, gold, 1) AS amount
FROM day_kills, stories WHERE roll BETWEEN low AND high ORDER BY n, stories.rowid;

-- Twenty veterans play all year, and the others come and go.
CREATE TEMP TABLE players (day INTEGER, player INTEGER, id, name, PRIMARY KEY (day, player)) WITHOUT ROWID;
INSERT INTO players SELECT days.n, places.n, id, name
FROM numbers AS days CROSS JOIN numbers AS places CROSS JOIN roster
WHERE days.n < 365 AND places.n <= :players_a_day AND roster.n = places.n
    + (places.n >= 20) * days.n * ((SELECT max(n) FROM roster) - :players_a_day) / 364;
CREATE TEMP VIEW days AS SELECT n AS day, :start + n * :day AS day_ms, 1 + n * :kills_a_day AS first
FROM numbers WHERE n < 365";

/// The logs start again, since their numbers and their times must rise together.
const THE_YEAR: &str = "
DELETE FROM kills; DELETE FROM drops; DELETE FROM kill_totals; DELETE FROM drop_totals;
DELETE FROM drop_amounts; DELETE FROM log_hours; DELETE FROM ledger_moves;
DELETE FROM ledger_balances; DELETE FROM ledger_gold; DELETE FROM ledger_gains;

INSERT INTO kills SELECT first + n, 0, day_ms + ms, map, npc, id, name, 5 + npc % 50
FROM days CROSS JOIN day_kills CROSS JOIN players USING (day, player);
INSERT INTO drops SELECT first + n, 0, day_ms + ms, map, npc, id, name, item, amount, 0
FROM days CROSS JOIN day_moves CROSS JOIN players USING (day, player) WHERE cause = 'loot';

INSERT INTO ledger_moves
SELECT first + day_moves.rowid - 1, day_ms + ms, item, amount,
    CASE source WHEN '' THEN '' WHEN 'ground' THEN 'ground ' || map || ' ' || (first + n)
        WHEN 'chest' THEN 'chest ' || map || ' 1 1' WHEN 'partner' THEN 'inventory ' || partner.id
        ELSE source || ' ' || own.id END,
    CASE sink WHEN '' THEN '' WHEN 'ground' THEN 'ground ' || map || ' ' || (first + n)
        WHEN 'chest' THEN 'chest ' || map || ' 1 1' WHEN 'partner' THEN 'inventory ' || partner.id
        ELSE sink || ' ' || own.id END,
    cause, is_stack * npc, '', map, is_stack * (n % 19), is_stack * (n % 17), is_stack * own.id,
    iif(sink = 'partner' OR cause = 'use' AND source = 'partner', partner.id, own.id),
    CASE WHEN cause <> 'trade' THEN 0 WHEN sink = 'partner' THEN own.id ELSE partner.id END
FROM days CROSS JOIN day_moves CROSS JOIN players AS own USING (day, player)
CROSS JOIN players AS partner ON partner.day = days.day AND partner.player = day_moves.player + 1;

-- Midnight falls within the made-up day, so each of its totals is in two parts.
CREATE TEMP VIEW day_gold AS SELECT (:start + ms) / :day AS date, * FROM day_moves WHERE item = 1;
CREATE TEMP TABLE gains AS SELECT date + day AS day, id, gold
FROM (SELECT date, player, sum(gold) AS gold
      FROM (SELECT date, player, amount * ((sink = 'inventory') - (source = 'inventory')) AS gold
            FROM day_gold WHERE cause <> 'bank'
            UNION ALL SELECT date, player + 1, -amount FROM day_gold WHERE source = 'partner')
      GROUP BY date, player) JOIN players USING (player);
INSERT INTO ledger_gains SELECT day, id, sum(gold) FROM gains WHERE day >= :now / :day - 90 GROUP BY day, id;
INSERT INTO ledger_gold SELECT date + day, cause, sum(made), sum(gone)
FROM (SELECT date, cause, sum(amount * (source = '')) AS made, sum(amount * (sink = '')) AS gone
      FROM day_gold WHERE '' IN (source, sink) GROUP BY date, cause), days
WHERE date + day >= :now / :day - 90 GROUP BY date + day, cause;

-- The opening balances are whatever makes the year end in what is held now.
INSERT INTO ledger_balances SELECT holder, item_id, sum(amount)
FROM (SELECT * FROM ledger_holdings UNION ALL SELECT 'inventory ' || id, 1, -gold FROM gains)
GROUP BY holder, item_id HAVING sum(amount) <> 0;
INSERT INTO ground_serials SELECT DISTINCT map, 365 * :kills_a_day FROM day_kills WHERE TRUE
ON CONFLICT DO UPDATE SET last_serial = max(last_serial, excluded.last_serial);
UPDATE counters SET value = (SELECT max(id) FROM ledger_moves) WHERE name = 'ledger';
UPDATE counters SET value = 0 WHERE name = 'totals';
UPDATE odds SET since_ms = :start + 30 * :day";
