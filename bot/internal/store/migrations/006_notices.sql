-- One row for each object that its team was told of: ahead of an update, or as it holds a drain.
CREATE TABLE notices (
    cluster TEXT NOT NULL,
    version TEXT NOT NULL,
    team    TEXT NOT NULL,
    holding BOOLEAN NOT NULL,
    object  TEXT NOT NULL,
    thread  TEXT NOT NULL,
    told_at BIGINT NOT NULL,
    PRIMARY KEY (cluster, version, team, holding, object)
);
