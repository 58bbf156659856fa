-- Totals of kills and drops, up to the batch in the counter 'totals'. The server fills them in.
-- Days and hours count from 1970, in UTC.
INSERT INTO counters (name, value) VALUES ('totals', 0);

CREATE TABLE kill_totals (
    npc_id BIGINT NOT NULL,
    day BIGINT NOT NULL,
    map_id BIGINT NOT NULL,
    kills BIGINT NOT NULL,
    PRIMARY KEY (npc_id, day, map_id)
);

CREATE TABLE drop_totals (
    npc_id BIGINT NOT NULL,
    day BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    drops BIGINT NOT NULL,
    PRIMARY KEY (npc_id, day, item_id)
);

-- A span is an hour or a day, as span_ms says.
CREATE TABLE drop_amounts (
    span_ms BIGINT NOT NULL,
    span BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (span_ms, span, item_id)
);

-- The batches among which an hour's kills and drops are, which saves those tables an index of times.
CREATE TABLE log_hours (
    hour BIGINT NOT NULL PRIMARY KEY,
    first_batch BIGINT NOT NULL,
    last_batch BIGINT NOT NULL
);

CREATE INDEX kill_totals_by_day ON kill_totals (day);
CREATE INDEX drop_totals_by_day ON drop_totals (day);
