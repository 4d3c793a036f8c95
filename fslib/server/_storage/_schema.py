"""The tables of the database. A new database is made by taking every step in turn."""

_FORMAT_1 = """
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    alias TEXT NOT NULL UNIQUE,
    token_sha256 TEXT UNIQUE
);
CREATE TABLE sessions (
    sha256 TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts,
    expires REAL NOT NULL
);
CREATE TABLE datasets (name TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    homework TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES accounts,
    number INTEGER NOT NULL,
    received REAL NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    UNIQUE (homework, student, number),
    UNIQUE (homework, student, sha256)
);
CREATE TABLE files (entry INTEGER PRIMARY KEY REFERENCES entries, zip BLOB NOT NULL);
CREATE TABLE answers (
    entry INTEGER NOT NULL REFERENCES entries,
    dataset TEXT NOT NULL REFERENCES datasets,
    n_features INTEGER NOT NULL,
    ber REAL NOT NULL,  -- what the student was told, and no more
    improved INTEGER NOT NULL,
    predictions BLOB,   -- packed bits, only if improved
    PRIMARY KEY (entry, dataset)
);
CREATE TABLE finals (
    homework TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES accounts,
    entry INTEGER REFERENCES entries,  -- NULL once withdrawn
    PRIMARY KEY (homework, student)
);
CREATE TABLE closings (homework TEXT PRIMARY KEY, closed REAL NOT NULL);
CREATE TABLE results (
    homework TEXT NOT NULL REFERENCES closings ON DELETE CASCADE,
    entry INTEGER NOT NULL REFERENCES entries,
    dataset TEXT NOT NULL REFERENCES datasets,
    n_features INTEGER NOT NULL,
    ber REAL NOT NULL,
    error_bar REAL NOT NULL,
    auc REAL NOT NULL,
    probe_fraction REAL,
    predictions BLOB NOT NULL,
    PRIMARY KEY (entry, dataset)
)
"""

_FORMAT_2 = """
ALTER TABLE accounts ADD token_used INTEGER NOT NULL DEFAULT 0;
UPDATE accounts SET token_used = 1
    WHERE id IN (SELECT account FROM sessions UNION SELECT student FROM entries);

-- A team's entries are numbered together, so an entry's number is its place in their order.
CREATE TABLE new_entries (
    id INTEGER PRIMARY KEY,
    homework TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES accounts,  -- who uploaded it
    received REAL NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    measured TEXT NOT NULL  -- what the homework asked for when the zip was last measured
);
INSERT INTO new_entries SELECT id, homework, student, received, name, sha256, '' FROM entries;
DROP TABLE entries;
ALTER TABLE new_entries RENAME TO entries;
CREATE INDEX entries_of ON entries (homework, student);

CREATE TABLE measures (
    entry INTEGER NOT NULL REFERENCES entries,
    dataset TEXT NOT NULL REFERENCES datasets,
    n_features INTEGER NOT NULL,
    ber REAL NOT NULL,  -- on the public part, and shown only through the Ladder
    valid_ber REAL,
    predictions BLOB,   -- packed bits
    PRIMARY KEY (entry, dataset)
);
INSERT INTO measures SELECT entry, dataset, n_features, ber, NULL, predictions FROM answers;
DROP TABLE answers;

ALTER TABLE finals ADD marked REAL;
UPDATE finals SET marked = (SELECT received FROM entries WHERE id = entry);

CREATE TABLE selections (
    entry INTEGER NOT NULL REFERENCES entries,
    dataset TEXT NOT NULL REFERENCES datasets,
    n_features INTEGER NOT NULL,
    PRIMARY KEY (entry, dataset)
);
CREATE TABLE selection_results (
    homework TEXT NOT NULL REFERENCES closings ON DELETE CASCADE,
    entry INTEGER NOT NULL REFERENCES entries,
    dataset TEXT NOT NULL REFERENCES datasets,
    ber REAL,
    error_bar REAL,
    probe_fraction REAL,
    problem TEXT NOT NULL,  -- why there are no figures, or else empty
    PRIMARY KEY (entry, dataset)
);

-- Who was given a final score at a closing. Reopening does not remove these rows.
CREATE TABLE scored (
    homework TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES accounts,
    seen INTEGER NOT NULL,
    PRIMARY KEY (homework, student)
);
INSERT INTO scored
    SELECT DISTINCT results.homework, student, 1 FROM results JOIN entries ON id = entry
"""

#: The statements that lead to format 1, then those that lead from there to format 2.
STEPS = (_FORMAT_1.split(";"), _FORMAT_2.split(";"))
