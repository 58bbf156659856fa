-- A kill can drop several stacks, which are numbered from 0. SQLite cannot change a table's key.
CREATE TABLE numbered_drops (
    batch BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    at_ms BIGINT NOT NULL,
    map_id BIGINT NOT NULL,
    npc_id BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    character_name TEXT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    stack BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (batch, entry, stack)
) WITHOUT ROWID;

INSERT INTO numbered_drops
SELECT batch, entry, at_ms, map_id, npc_id, character_id, character_name, item_id, amount, 0 FROM drops;

DROP TABLE drops;

-- Otherwise a view of drops that the host has made would stop the rename.
PRAGMA legacy_alter_table = ON;
ALTER TABLE numbered_drops RENAME TO drops;
PRAGMA legacy_alter_table = OFF;
