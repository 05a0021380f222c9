-- One row for each event that a webhook or PagerDuty has yet to take. A receiver is known by its name alone.
CREATE TABLE deliveries (
    id        BIGSERIAL PRIMARY KEY,
    receiver  TEXT NOT NULL,
    event     TEXT NOT NULL,
    incident  TEXT NOT NULL,
    thread    TEXT NOT NULL,
    queued_at BIGINT NOT NULL,
    record    TEXT NOT NULL,
    UNIQUE (receiver, event)
);
CREATE INDEX deliveries_in_order ON deliveries (receiver, incident, id);
