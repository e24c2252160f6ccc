-- Times are seconds since 1970.

CREATE TABLE players (
    -- Never used twice, so a request under way cannot pass to whoever joins next.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    token_sha256 TEXT NOT NULL UNIQUE,
    seen_at INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;

-- One player's consent to be another's friend. Two make a friendship.
CREATE TABLE consents (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    PRIMARY KEY (player, other),
    CHECK (player != other)
) STRICT;
CREATE INDEX consents_by_other ON consents (other);

CREATE VIEW friendships AS
SELECT ours.player, ours.other
FROM consents AS ours JOIN consents AS theirs ON theirs.player = ours.other AND theirs.other = ours.player;

CREATE TABLE drivatars (
    id INTEGER PRIMARY KEY,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- The last number given, whether or not that version is still here.
    last_number INTEGER NOT NULL DEFAULT 0,
    -- Highest for the one that its player pushed last.
    turn INTEGER NOT NULL,
    UNIQUE (player, name)
) STRICT;

CREATE TABLE versions (
    drivatar INTEGER NOT NULL REFERENCES drivatars ON DELETE CASCADE,
    number INTEGER NOT NULL,
    laps INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    pushed_at INTEGER NOT NULL DEFAULT (unixepoch()),
    -- Last, so that the other columns are read without it.
    file BLOB NOT NULL,
    PRIMARY KEY (drivatar, number)
) STRICT;
