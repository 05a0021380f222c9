-- What people wrote down about a cluster, for whoever has it next.
CREATE TABLE notes (
    id       BIGSERIAL PRIMARY KEY,
    cluster  TEXT NOT NULL,
    noted_at BIGINT NOT NULL,
    record   TEXT NOT NULL
);
CREATE INDEX notes_by_cluster ON notes (cluster, noted_at);
