-- The tables of SQLite's migrations 0001 to 0004, whose comments explain them.

CREATE TABLE counters (
    name TEXT NOT NULL PRIMARY KEY,
    value BIGINT NOT NULL
);

INSERT INTO counters (name, value) VALUES ('batch', 0), ('account', 0), ('character', 0), ('ban', 0);

CREATE TABLE accounts (
    id BIGINT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    full_name TEXT NOT NULL,
    location TEXT NOT NULL,
    email TEXT NOT NULL,
    created_at_ms BIGINT NOT NULL,
    last_address TEXT NOT NULL DEFAULT '',
    last_machine TEXT NOT NULL DEFAULT '',
    last_login_ms BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE characters (
    id BIGINT NOT NULL PRIMARY KEY,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    name TEXT NOT NULL UNIQUE,
    class BIGINT NOT NULL,
    gender BIGINT NOT NULL,
    hair_style BIGINT NOT NULL,
    hair_color BIGINT NOT NULL,
    skin BIGINT NOT NULL,
    level BIGINT NOT NULL DEFAULT 0,
    experience BIGINT NOT NULL DEFAULT 0,
    stat_points BIGINT NOT NULL DEFAULT 0,
    skill_points BIGINT NOT NULL DEFAULT 0,
    strength BIGINT NOT NULL DEFAULT 0,
    intelligence BIGINT NOT NULL DEFAULT 0,
    wisdom BIGINT NOT NULL DEFAULT 0,
    agility BIGINT NOT NULL DEFAULT 0,
    constitution BIGINT NOT NULL DEFAULT 0,
    charisma BIGINT NOT NULL DEFAULT 0,
    map_id BIGINT NOT NULL DEFAULT 0,
    x BIGINT NOT NULL DEFAULT 0,
    y BIGINT NOT NULL DEFAULT 0,
    direction BIGINT NOT NULL DEFAULT 0,
    sitting BIGINT NOT NULL DEFAULT 0,
    hp BIGINT NOT NULL DEFAULT 0,
    tp BIGINT NOT NULL DEFAULT 0,
    bank_gold BIGINT NOT NULL DEFAULT 0 CHECK (bank_gold >= 0),
    locker_upgrades BIGINT NOT NULL DEFAULT 0,
    admin BIGINT NOT NULL DEFAULT 0,
    karma BIGINT NOT NULL DEFAULT 1000,
    title TEXT NOT NULL DEFAULT '',
    home TEXT NOT NULL DEFAULT '',
    hidden BIGINT NOT NULL DEFAULT 0,
    frozen BIGINT NOT NULL DEFAULT 0,
    muted_until_ms BIGINT NOT NULL DEFAULT 0,
    played_minutes BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX characters_by_account ON characters (account_id);

CREATE TABLE inventory (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    PRIMARY KEY (character_id, item_id)
);

CREATE TABLE ground_serials (
    map_id BIGINT NOT NULL PRIMARY KEY,
    last_serial BIGINT NOT NULL
);

CREATE TABLE ground_items (
    map_id BIGINT NOT NULL,
    serial BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    x BIGINT NOT NULL,
    y BIGINT NOT NULL,
    owner_id BIGINT NOT NULL,
    protected_until_ms BIGINT NOT NULL,
    dropped_at_ms BIGINT NOT NULL,
    PRIMARY KEY (map_id, serial)
);

CREATE TABLE respawns (
    map_id BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    npc_id BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    PRIMARY KEY (map_id, slot)
);

CREATE TABLE kills (
    batch BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    map_id BIGINT NOT NULL,
    npc_id BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    character_name TEXT NOT NULL,
    experience BIGINT NOT NULL,
    PRIMARY KEY (batch, entry)
);

CREATE TABLE drops (
    batch BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    map_id BIGINT NOT NULL,
    npc_id BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    character_name TEXT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (batch, entry)
);

CREATE TABLE edits (
    id BIGINT NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL,
    origin TEXT NOT NULL,
    summary TEXT NOT NULL,
    can_undo BIGINT NOT NULL
);

CREATE TABLE edit_files (
    edit_id BIGINT NOT NULL REFERENCES edits (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    old_text TEXT,
    new_text TEXT,
    PRIMARY KEY (edit_id, name)
);

CREATE TABLE odds (
    npc_id BIGINT NOT NULL PRIMARY KEY,
    fingerprint BIGINT NOT NULL,
    since_ms BIGINT NOT NULL
);

CREATE TABLE equipment (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    slot BIGINT NOT NULL CHECK (slot BETWEEN 0 AND 14),
    item_id BIGINT NOT NULL,
    PRIMARY KEY (character_id, slot)
);

CREATE TABLE lockers (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    PRIMARY KEY (character_id, item_id)
);

CREATE TABLE spells (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    spell_id BIGINT NOT NULL,
    level BIGINT NOT NULL,
    PRIMARY KEY (character_id, spell_id)
);

CREATE TABLE chest_items (
    map_id BIGINT NOT NULL,
    x BIGINT NOT NULL,
    y BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    PRIMARY KEY (map_id, x, y, item_id)
);

CREATE TABLE chest_timers (
    map_id BIGINT NOT NULL,
    x BIGINT NOT NULL,
    y BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    minutes BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    taken_at_ms BIGINT NOT NULL,
    PRIMARY KEY (map_id, x, y, slot, minutes)
);

CREATE TABLE quests (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    quest_id BIGINT NOT NULL,
    state TEXT NOT NULL,
    is_finished BIGINT NOT NULL,
    tallies TEXT NOT NULL,
    done_today BIGINT NOT NULL,
    done_at_ms BIGINT NOT NULL,
    PRIMARY KEY (character_id, quest_id)
);

CREATE TABLE guilds (
    tag TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    ranks TEXT NOT NULL,
    bank BIGINT NOT NULL CHECK (bank >= 0),
    created_at_ms BIGINT NOT NULL
);

CREATE TABLE guild_members (
    character_id BIGINT NOT NULL PRIMARY KEY REFERENCES characters (id) ON DELETE CASCADE,
    tag TEXT NOT NULL REFERENCES guilds (tag) ON DELETE CASCADE,
    rank BIGINT NOT NULL
);

CREATE INDEX guild_members_by_tag ON guild_members (tag);

CREATE TABLE marriages (
    character_id BIGINT NOT NULL PRIMARY KEY REFERENCES characters (id) ON DELETE CASCADE,
    fiance TEXT NOT NULL,
    partner TEXT NOT NULL
);

CREATE TABLE posts (
    board BIGINT NOT NULL,
    number BIGINT NOT NULL,
    author TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    at_ms BIGINT NOT NULL,
    PRIMARY KEY (board, number)
);

CREATE TABLE bans (
    id BIGINT NOT NULL PRIMARY KEY,
    account TEXT NOT NULL,
    address TEXT NOT NULL,
    machine TEXT NOT NULL,
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    at_ms BIGINT NOT NULL,
    until_ms BIGINT
);

CREATE INDEX bans_by_account ON bans (account);
CREATE INDEX bans_by_address ON bans (address);
CREATE INDEX bans_by_machine ON bans (machine);

CREATE TABLE admin_log (
    id BIGINT NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL,
    author TEXT NOT NULL,
    command TEXT NOT NULL,
    refusal TEXT NOT NULL
);
