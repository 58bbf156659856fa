-- A kill can drop several stacks, which are numbered from 0.
ALTER TABLE drops
    ADD COLUMN stack BIGINT NOT NULL DEFAULT 0,
    DROP CONSTRAINT drops_pkey,
    ADD PRIMARY KEY (batch, entry, stack);
