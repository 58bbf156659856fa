-- A character's moves of one item, so that a rare item is found without passing over all their moves.
-- It leaves out gold, which is most of the ledger and is never far back among a character's moves.
CREATE INDEX ledger_by_character_and_item ON ledger_moves (character_id, item_id, id)
WHERE character_id <> 0 AND item_id <> 1;
