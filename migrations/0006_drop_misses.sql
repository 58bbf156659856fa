-- For each row with sure_by, a character's kills since it last dropped. A count of 0 has no row.
CREATE TABLE drop_misses (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    drop_key TEXT NOT NULL,
    kills BIGINT NOT NULL,
    PRIMARY KEY (character_id, drop_key)
);
