ALTER TABLE note_sources ADD COLUMN encoding TEXT;  -- as the user named it

-- A file's whole text, for showing it. A file with no row here is read once more, to get that and its tasks.
CREATE TABLE note_texts (
    file_id INTEGER PRIMARY KEY REFERENCES note_files ON DELETE CASCADE,
    names TEXT NOT NULL,  -- JSON array: its title and aliases
    text TEXT NOT NULL
);

-- The to-dos that stand for dated tasks in notes. A task that is carried over is in several files.
CREATE TABLE note_tasks (
    file_id INTEGER NOT NULL REFERENCES note_files ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    is_ticked INTEGER NOT NULL,
    PRIMARY KEY (file_id, memory_id)
) WITHOUT ROWID;
CREATE INDEX note_tasks_by_memory ON note_tasks (memory_id);

-- What a source said of a memory at each import. The newest row that was not undone is the one that counts.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    change_id INTEGER REFERENCES changes ON DELETE SET NULL,
    key TEXT NOT NULL,   -- these three are digests
    alias TEXT,
    family TEXT,
    state TEXT NOT NULL  -- JSON
);
CREATE INDEX imports_by_memory ON imports (memory_id);
CREATE INDEX imports_by_change ON imports (change_id);
CREATE INDEX imports_by_key ON imports (key);
CREATE INDEX imports_by_alias ON imports (alias) WHERE alias IS NOT NULL;
CREATE INDEX imports_by_family ON imports (family) WHERE family IS NOT NULL;
