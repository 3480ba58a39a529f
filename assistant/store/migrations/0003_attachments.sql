-- A JSON array. The files themselves are beside the record, so that backups need not copy them.
ALTER TABLE memories ADD COLUMN attachments TEXT NOT NULL DEFAULT '[]';
CREATE INDEX memories_unread ON memories (id) WHERE instr(attachments, '"text": null');
-- For their names at a backup target. Unlike `store`, it outlasts a restore.
INSERT INTO meta VALUES ('salt', lower(hex(randomblob(16))));

CREATE TRIGGER attachments_changed AFTER UPDATE OF attachments ON memories
WHEN new.attachments != old.attachments BEGIN
    DELETE FROM vectors WHERE memory_id = new.id;
    DELETE FROM unembedded WHERE memory_id = new.id;
    INSERT INTO unembedded (memory_id) VALUES (new.id);
END;
