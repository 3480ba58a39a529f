-- The structure beside a memory's sentence. All but `list` and `read_by` are JSON arrays.
ALTER TABLE memories ADD COLUMN list TEXT COLLATE NOCASE;
ALTER TABLE memories ADD COLUMN amounts TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN claims TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN about TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN given TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN read_by INTEGER NOT NULL DEFAULT 0;  -- the reader's version
CREATE INDEX memories_by_list ON memories (list, status) WHERE list IS NOT NULL;
CREATE INDEX memories_by_reader ON memories (read_by);

ALTER TABLE memories ADD COLUMN skipped TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN remind TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD COLUMN repeated_on TEXT NOT NULL DEFAULT '[]';
UPDATE memories SET repeated_on = json_array(substr(repeated_at, 1, 10))
    WHERE substr(repeated_at, 1, 10) != said_day;
CREATE INDEX memories_repeated ON memories (repeated_on) WHERE repeated_on != '[]';

-- Indexes of the columns of the same names, for memories of every status.
CREATE TABLE amounts (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    value TEXT NOT NULL,  -- a decimal, which SQLite would add up as a float
    unit TEXT,
    topic TEXT COLLATE NOCASE,
    party TEXT COLLATE NOCASE,
    flow TEXT NOT NULL,
    day TEXT NOT NULL     -- when it happened or, failing that, was said
);
CREATE INDEX amounts_by_memory ON amounts (memory_id);
CREATE INDEX amounts_by_topic ON amounts (topic, day);
CREATE INDEX amounts_by_party ON amounts (party) WHERE party IS NOT NULL;
CREATE INDEX amounts_by_day ON amounts (day);

CREATE TABLE claims (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    subject TEXT NOT NULL COLLATE NOCASE,
    relation TEXT NOT NULL,
    value TEXT NOT NULL COLLATE NOCASE,
    retired INTEGER NOT NULL
);
CREATE INDEX claims_by_memory ON claims (memory_id);
CREATE INDEX claims_by_subject ON claims (subject, relation);
CREATE INDEX claims_by_value ON claims (value, relation);
CREATE INDEX claims_by_relation ON claims (relation);

CREATE TABLE names (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    name TEXT NOT NULL COLLATE NOCASE
);
CREATE INDEX names_by_memory ON names (memory_id);
CREATE INDEX names_by_name ON names (name);

ALTER TABLE changes ADD COLUMN conversation_id INTEGER REFERENCES conversations ON DELETE SET NULL;
CREATE INDEX changes_by_conversation ON changes (conversation_id) WHERE conversation_id IS NOT NULL;
