-- What a cluster said when an incident opened. Incidents that open together share one.
CREATE TABLE captures (
    id       TEXT PRIMARY KEY,
    taken_at BIGINT NOT NULL,
    platform TEXT NOT NULL,
    size     BIGINT NOT NULL,
    gzipped  BYTEA
);

CREATE TABLE incident_captures (
    incident TEXT PRIMARY KEY,
    capture  TEXT NOT NULL
);
