-- Each reload that changed the world.
CREATE TABLE edits (
    id BIGINT NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL,
    origin TEXT NOT NULL,
    -- One change to a line.
    summary TEXT NOT NULL,
    -- 0 if a file that it changed is missing from edit_files.
    can_undo BIGINT NOT NULL
) WITHOUT ROWID;

-- Whole texts, since undoing an older edit is a three-way merge. NULL where there was no file.
CREATE TABLE edit_files (
    edit_id BIGINT NOT NULL REFERENCES edits (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    old_text TEXT,
    new_text TEXT,
    PRIMARY KEY (edit_id, name)
);

-- Since when each NPC's odds have been as they are, so that only those kills are held against them.
CREATE TABLE odds (
    npc_id BIGINT NOT NULL PRIMARY KEY,
    fingerprint BIGINT NOT NULL,
    since_ms BIGINT NOT NULL
) WITHOUT ROWID;
