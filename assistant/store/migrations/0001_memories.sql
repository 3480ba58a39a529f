CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- Tells this store from others on a shared Chroma server.
INSERT INTO meta VALUES ('store', lower(hex(randomblob(16))));

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,
    original TEXT,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    tags TEXT NOT NULL,     -- JSON array
    importance INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    said_at TEXT NOT NULL,
    repeated_at TEXT,
    "when" TEXT,
    until TEXT,
    zone TEXT NOT NULL,
    repeats TEXT,
    done_on TEXT NOT NULL,  -- JSON array
    replaces TEXT,
    speaker TEXT,
    thread TEXT,
    source TEXT,
    ref TEXT,
    -- Derived from the columns above, so that indexes can serve.
    fingerprint BLOB NOT NULL,  -- of the normalised text
    said INTEGER NOT NULL,      -- Unix time when last said
    said_day TEXT NOT NULL,
    first_day TEXT,
    last_day TEXT
);
CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
CREATE INDEX memories_by_time ON memories (said);
CREATE INDEX memories_by_said_day ON memories (said_day);
CREATE INDEX memories_by_day ON memories (last_day, first_day) WHERE last_day IS NOT NULL;
CREATE INDEX memories_by_kind ON memories (kind, status);
CREATE INDEX memories_by_thread ON memories (thread, id) WHERE thread IS NOT NULL;
CREATE INDEX memories_by_replaced ON memories (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX memories_pinned ON memories (id) WHERE pinned;

-- One row for each thing that `undo` can take back.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action TEXT NOT NULL,
    at TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    before TEXT  -- the memory's JSON before the change; null if the change created it
);
CREATE INDEX versions_by_change ON versions (change_id);
CREATE INDEX versions_by_memory ON versions (memory_id);
