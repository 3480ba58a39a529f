-- What an interrupted report has done so far. A finished one leaves nothing here.
CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- a digest of the topic, the language and the model
    started REAL NOT NULL      -- Unix time
);

CREATE TABLE report_steps (
    report_id INTEGER NOT NULL REFERENCES reports ON DELETE CASCADE,
    key TEXT NOT NULL,    -- a digest of what the step was given
    value TEXT NOT NULL,  -- JSON
    PRIMARY KEY (report_id, key)
);

-- A model's notes may restate any memory in other words, so all of them go when one is purged or changed.
CREATE TRIGGER reports_after_delete AFTER DELETE ON memories BEGIN DELETE FROM reports; END;
CREATE TRIGGER reports_after_change AFTER UPDATE OF text, status ON memories
WHEN old.text != new.text OR old.status != new.status BEGIN DELETE FROM reports; END;
