ALTER TABLE memories ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memories_private ON memories (id) WHERE private;
-- What was stored before is looked through for secrets when the record is next opened.
INSERT INTO meta SELECT 'unchecked_up_to', id FROM memories ORDER BY id DESC LIMIT 1;

-- A model's summaries and notes may restate the memory, and would be sent to it again.
CREATE TRIGGER memory_marked AFTER UPDATE OF private ON memories WHEN new.private AND NOT old.private BEGIN
    UPDATE conversations SET summary = '', summarised_up_to = 0 WHERE summary != '';
    DELETE FROM reports;
END;
-- A provider's embedder was not shown it.
CREATE TRIGGER memory_unmarked AFTER UPDATE OF private ON memories WHEN old.private AND NOT new.private BEGIN
    INSERT OR IGNORE INTO unembedded (memory_id)
        SELECT new.id WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE memory_id = new.id);
END;
