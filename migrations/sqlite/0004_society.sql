-- Where it last logged in from, so that a ban can reach an account that is offline.
ALTER TABLE accounts ADD COLUMN last_address TEXT NOT NULL DEFAULT '';
ALTER TABLE accounts ADD COLUMN last_machine TEXT NOT NULL DEFAULT '';
ALTER TABLE accounts ADD COLUMN last_login_ms BIGINT NOT NULL DEFAULT 0;

ALTER TABLE characters ADD COLUMN admin BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN karma BIGINT NOT NULL DEFAULT 1000;
ALTER TABLE characters ADD COLUMN title TEXT NOT NULL DEFAULT '';
-- The key of the home that it is a citizen of.
ALTER TABLE characters ADD COLUMN home TEXT NOT NULL DEFAULT '';
ALTER TABLE characters ADD COLUMN hidden BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN frozen BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN muted_until_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE characters ADD COLUMN played_minutes BIGINT NOT NULL DEFAULT 0;

-- A state is a name and not a position, so that a script can be edited under its players.
CREATE TABLE quests (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    quest_id BIGINT NOT NULL,
    state TEXT NOT NULL,
    is_finished BIGINT NOT NULL,
    -- A JSON object, such as {"npc 7": 3}.
    tallies TEXT NOT NULL,
    done_today BIGINT NOT NULL,
    done_at_ms BIGINT NOT NULL,
    PRIMARY KEY (character_id, quest_id)
) WITHOUT ROWID;

CREATE TABLE guilds (
    tag TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    -- The names of ranks 1 to 9, one to a line.
    ranks TEXT NOT NULL,
    bank BIGINT NOT NULL CHECK (bank >= 0),
    created_at_ms BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE guild_members (
    character_id BIGINT NOT NULL PRIMARY KEY REFERENCES characters (id) ON DELETE CASCADE,
    tag TEXT NOT NULL REFERENCES guilds (tag) ON DELETE CASCADE,
    rank BIGINT NOT NULL
) WITHOUT ROWID;

CREATE INDEX guild_members_by_tag ON guild_members (tag);

-- Names and not ids, since a quest or an admin may give any. Empty for nobody.
CREATE TABLE marriages (
    character_id BIGINT NOT NULL PRIMARY KEY REFERENCES characters (id) ON DELETE CASCADE,
    fiance TEXT NOT NULL,
    partner TEXT NOT NULL
) WITHOUT ROWID;

-- Boards are 1 to 8. A later post has a higher number.
CREATE TABLE posts (
    board BIGINT NOT NULL,
    number BIGINT NOT NULL,
    author TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    at_ms BIGINT NOT NULL,
    PRIMARY KEY (board, number)
);

INSERT INTO counters (name, value) VALUES ('ban', 0);

-- It keeps out the account, the address and the machine id, of those that are not empty.
CREATE TABLE bans (
    id BIGINT NOT NULL PRIMARY KEY,
    account TEXT NOT NULL,
    address TEXT NOT NULL,
    machine TEXT NOT NULL,
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    at_ms BIGINT NOT NULL,
    -- NULL for good.
    until_ms BIGINT
) WITHOUT ROWID;

CREATE INDEX bans_by_account ON bans (account);
CREATE INDEX bans_by_address ON bans (address);
CREATE INDEX bans_by_machine ON bans (machine);

-- Each use of an admin's power, from the game, the page or the command line.
CREATE TABLE admin_log (
    id BIGINT NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL,
    author TEXT NOT NULL,
    command TEXT NOT NULL,
    -- Why it was refused; empty if it was not.
    refusal TEXT NOT NULL
) WITHOUT ROWID;
