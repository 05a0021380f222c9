-- What each cluster's diagnoses leave for the next.
CREATE TABLE memories (
    cluster TEXT PRIMARY KEY,
    memory  TEXT NOT NULL
);
