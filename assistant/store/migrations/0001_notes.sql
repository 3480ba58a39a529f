-- A location is a real path or a web address, as bytes, since a file's name need not be text.

-- The folders, files and pages that the user added. A source covers every location under it.
CREATE TABLE note_sources (
    location BLOB PRIMARY KEY,
    identity TEXT,   -- of its folder when last seen; tells an emptied folder from a bare mount point
    synced_at TEXT,
    cause TEXT,      -- why the last sync could not reach it
    detail TEXT
) WITHOUT ROWID;

CREATE TABLE note_files (
    id INTEGER PRIMARY KEY,
    location BLOB NOT NULL UNIQUE,
    stamp TEXT,      -- size and times when last read; null if it must be read again
    digest BLOB,     -- of the bytes last read
    cause TEXT,      -- why they were skipped
    detail TEXT
);

CREATE TABLE note_passages (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES note_files
);
CREATE INDEX note_passages_by_file ON note_passages (file_id);
