-- The item is in these two, so that one item's moves are found without reading the others' rows.
CREATE INDEX ledger_by_character ON ledger_moves (character_id, id, item_id) WHERE character_id <> 0;
CREATE INDEX ledger_by_other ON ledger_moves (other_id, id, item_id) WHERE other_id <> 0;
CREATE INDEX ledger_by_item ON ledger_moves (item_id, id);
CREATE INDEX ledger_by_chest ON ledger_moves (source, id, item_id) WHERE cause = 'chest';

-- All that is held, with each holder named as the ledger names it. The sqlite3 shell leaves the
-- rows of a deleted character behind, and nobody holds those.
CREATE VIEW ledger_holdings (holder, item_id, amount) AS
SELECT 'inventory ' || character_id, item_id, amount FROM inventory JOIN characters ON id = character_id
UNION ALL SELECT 'worn ' || character_id, item_id, 1 FROM equipment JOIN characters ON id = character_id
    WHERE item_id <> 0
UNION ALL SELECT 'locker ' || character_id, item_id, amount FROM lockers JOIN characters ON id = character_id
UNION ALL SELECT 'bank ' || id, 1, bank_gold FROM characters WHERE bank_gold <> 0
UNION ALL SELECT 'guild ' || tag, 1, bank FROM guilds WHERE bank <> 0
UNION ALL SELECT 'chest ' || map_id || ' ' || x || ' ' || y, item_id, amount FROM chest_items
UNION ALL SELECT 'ground ' || map_id || ' ' || serial, item_id, amount FROM ground_items;

-- What each holder had before the oldest row of ledger_moves.
CREATE TABLE ledger_balances (
    holder TEXT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (holder, item_id)
);

CREATE INDEX empty_balances ON ledger_balances (holder) WHERE amount = 0;

INSERT INTO ledger_balances
SELECT holder, item_id, sum(amount) FROM ledger_holdings GROUP BY holder, item_id;

-- Totals for each day since 1970, in UTC, of the moves up to the id in the counter 'ledger'.
INSERT INTO counters (name, value) VALUES ('ledger', 0);

CREATE TABLE ledger_gold (
    day BIGINT NOT NULL,
    cause TEXT NOT NULL,
    made BIGINT NOT NULL,
    gone BIGINT NOT NULL,
    PRIMARY KEY (day, cause)
);

CREATE TABLE ledger_gains (
    day BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    gold BIGINT NOT NULL,
    PRIMARY KEY (day, character_id)
);

-- The kind of NPC that dropped a stack, or 0.
ALTER TABLE ground_items ADD COLUMN npc_id BIGINT NOT NULL DEFAULT 0;

UPDATE ground_items SET npc_id = drops.npc_id FROM drops
WHERE drops.at_ms = dropped_at_ms AND drops.map_id = ground_items.map_id
AND drops.item_id = ground_items.item_id AND drops.character_id = owner_id;

-- The record is JSON, and NULL once the character can no longer be restored. The name stays for
-- the ledger's rows.
CREATE TABLE deleted_characters (
    id BIGINT NOT NULL PRIMARY KEY,
    account_id BIGINT NOT NULL,
    name TEXT NOT NULL,
    deleted_at_ms BIGINT NOT NULL,
    record TEXT
);

CREATE INDEX deleted_by_name ON deleted_characters (name);
CREATE INDEX restorable_characters ON deleted_characters (deleted_at_ms) WHERE record IS NOT NULL;

-- What admins have asked to be done to a character. The answer is saved in the batch that does it.
CREATE TABLE help_requests (
    request_key TEXT NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL,
    request TEXT NOT NULL,
    is_taken BIGINT NOT NULL DEFAULT 0,
    -- A name that no new character may take until the request is answered.
    reserved_name TEXT,
    answer TEXT,
    is_refused BIGINT NOT NULL DEFAULT 0
);

CREATE INDEX open_help_requests ON help_requests (at_ms) WHERE answer IS NULL;
