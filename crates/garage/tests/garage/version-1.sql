-- A garage of format version 1, which every later release must open. Never change this file.
-- Ada's token is hairpin_ and 64 of the letter a.

PRAGMA application_id = 1213228914;
PRAGMA user_version = 1;

CREATE TABLE players (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, token_sha256 TEXT NOT NULL
    UNIQUE, seen_at INTEGER NOT NULL DEFAULT (unixepoch())) STRICT;
CREATE TABLE consents (player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, other INTEGER NOT NULL REFERENCES
    players ON DELETE CASCADE, PRIMARY KEY (player, other), CHECK (player != other)) STRICT;
CREATE INDEX consents_by_other ON consents (other);
CREATE VIEW friendships AS SELECT ours.player, ours.other FROM consents AS ours JOIN consents AS theirs ON theirs.player
    = ours.other AND theirs.other = ours.player;
CREATE TABLE drivatars (id INTEGER PRIMARY KEY, player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE, name TEXT
    NOT NULL, last_number INTEGER NOT NULL DEFAULT 0, turn INTEGER NOT NULL, UNIQUE (player, name)) STRICT;
CREATE TABLE versions (drivatar INTEGER NOT NULL REFERENCES drivatars ON DELETE CASCADE, number INTEGER NOT NULL, laps
    INTEGER NOT NULL, sha256 TEXT NOT NULL, pushed_at INTEGER NOT NULL DEFAULT (unixepoch()), file BLOB NOT NULL,
    PRIMARY KEY (drivatar, number)) STRICT;

INSERT INTO players VALUES
    (1, 'ada', '912e26068dcf9d6a681e5b1e3f504be966b468802f4776eed1f9d74d5bdacff4', 1790000000),
    (2, 'ben', 'b', 1790000000),
    (3, 'cleo', 'c', 1790000000);
INSERT INTO consents VALUES (1, 2), (2, 1), (3, 1);
INSERT INTO drivatars VALUES (1, 1, 'gt3', 3, 1), (2, 2, 'kart', 2, 1);
INSERT INTO versions VALUES (1, 1, 9, 'd', 1790000000, x'01'), (2, 2, 9, 'e', 1790000000, x'02');
