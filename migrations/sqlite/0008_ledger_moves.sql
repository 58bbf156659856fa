-- A row for each move of an item. docs/hosts/ledger.md explains the columns. Only the type INTEGER
-- makes the id SQLite's own row number, which saves an index.
CREATE TABLE ledger_moves (
    id INTEGER NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    source TEXT NOT NULL,
    sink TEXT NOT NULL,
    cause TEXT NOT NULL,
    subject_id BIGINT NOT NULL,
    note TEXT NOT NULL,
    map_id BIGINT NOT NULL,
    x BIGINT NOT NULL,
    y BIGINT NOT NULL,
    by_id BIGINT NOT NULL,
    character_id BIGINT NOT NULL,
    other_id BIGINT NOT NULL
);
