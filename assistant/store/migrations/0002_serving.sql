-- What was done for each Idempotency-Key. It holds numbers and digests and no text, so a purge passes it by.
CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    at INTEGER NOT NULL,   -- Unix time
    outcome TEXT NOT NULL  -- JSON
) WITHOUT ROWID;
CREATE INDEX receipts_by_time ON receipts (at);

-- The alarms that have rung, and where.
CREATE TABLE rings (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    alarm TEXT NOT NULL,
    channel TEXT NOT NULL,  -- a digest of its address, or empty once no channel is owed it
    at INTEGER NOT NULL,    -- Unix time of the alarm
    PRIMARY KEY (memory_id, alarm, channel)
) WITHOUT ROWID;
CREATE INDEX rings_by_time ON rings (at);

-- A chat app names its conversation only by repeating it.
CREATE INDEX turns_by_message ON turns (substr(message, 1, 40));
