-- The moves out of each holder, so that following an item passes over none of the moves into it.
-- It leaves out the commonest, where a stack expires or is picked up by the one who won or dropped it.
CREATE INDEX ledger_by_source ON ledger_moves (source, id, item_id)
WHERE source <> '' AND (other_id <> 0 OR cause <> 'pickup' AND cause <> 'expiry');

DROP INDEX ledger_by_chest;
