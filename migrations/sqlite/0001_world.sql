-- Only BIGINT and TEXT, with times in Unix milliseconds, so that other engines can share the SQL.

-- The last number given to a batch, an account and a character. None is ever reused.
CREATE TABLE counters (
    name TEXT NOT NULL PRIMARY KEY,
    value BIGINT NOT NULL
) WITHOUT ROWID;

INSERT INTO counters (name, value) VALUES ('batch', 0), ('account', 0), ('character', 0);

CREATE TABLE accounts (
    id BIGINT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    full_name TEXT NOT NULL,
    location TEXT NOT NULL,
    email TEXT NOT NULL,
    created_at_ms BIGINT NOT NULL
) WITHOUT ROWID;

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
    tp BIGINT NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE INDEX characters_by_account ON characters (account_id);

CREATE TABLE inventory (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    PRIMARY KEY (character_id, item_id)
) WITHOUT ROWID;

-- The last serial given to a stack on each map, which outlives the stack.
CREATE TABLE ground_serials (
    map_id BIGINT NOT NULL PRIMARY KEY,
    last_serial BIGINT NOT NULL
) WITHOUT ROWID;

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
) WITHOUT ROWID;

-- When NPCs with a long respawn time come back. A slot is a place among a map's spawned NPCs.
CREATE TABLE respawns (
    map_id BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    npc_id BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    PRIMARY KEY (map_id, slot)
) WITHOUT ROWID;

-- The logs keep names and have no foreign keys, so they outlive a deleted character.
-- A drop has the (batch, entry) of its kill, and names its owner where the kill names the killer.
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
) WITHOUT ROWID;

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
) WITHOUT ROWID;
