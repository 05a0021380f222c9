-- The cluster that a message is about, or ''. A replica of the last release may still be running,
-- and one of its joins would find a column named "cluster" ambiguous.
ALTER TABLE outbox ADD COLUMN about TEXT NOT NULL DEFAULT '';
