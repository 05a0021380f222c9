-- One row for each click, written before Slack is told that it arrived.
CREATE TABLE clicks (
    id         TEXT PRIMARY KEY,
    replica    TEXT NOT NULL,
    clicked_at BIGINT NOT NULL,
    finished   BOOLEAN NOT NULL,
    record     TEXT NOT NULL
);
CREATE INDEX clicks_unfinished ON clicks (clicked_at) WHERE NOT finished;
