ALTER TABLE characters ADD COLUMN bank_gold BIGINT NOT NULL DEFAULT 0 CHECK (bank_gold >= 0);
ALTER TABLE characters ADD COLUMN locker_upgrades BIGINT NOT NULL DEFAULT 0;

-- Slots are in the paperdoll's order, from 0: boots, accessory, gloves, belt, armor, necklace,
-- hat, shield, weapon, and two each of ring, armlet and bracer.
CREATE TABLE equipment (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    slot BIGINT NOT NULL CHECK (slot BETWEEN 0 AND 14),
    item_id BIGINT NOT NULL,
    PRIMARY KEY (character_id, slot)
) WITHOUT ROWID;

CREATE TABLE lockers (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    PRIMARY KEY (character_id, item_id)
) WITHOUT ROWID;

CREATE TABLE spells (
    character_id BIGINT NOT NULL REFERENCES characters (id) ON DELETE CASCADE,
    spell_id BIGINT NOT NULL,
    level BIGINT NOT NULL,
    PRIMARY KEY (character_id, spell_id)
) WITHOUT ROWID;

CREATE TABLE chest_items (
    map_id BIGINT NOT NULL,
    x BIGINT NOT NULL,
    y BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount > 0),
    PRIMARY KEY (map_id, x, y, item_id)
) WITHOUT ROWID;

-- One timer for the refills of a chest's slot that take the same time. item_id is what it has
-- put in the chest, and 0 once that has been taken.
CREATE TABLE chest_timers (
    map_id BIGINT NOT NULL,
    x BIGINT NOT NULL,
    y BIGINT NOT NULL,
    slot BIGINT NOT NULL,
    minutes BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    taken_at_ms BIGINT NOT NULL,
    PRIMARY KEY (map_id, x, y, slot, minutes)
) WITHOUT ROWID;
