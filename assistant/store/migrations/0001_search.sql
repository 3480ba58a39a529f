-- The rowid is the memory's id. `terms` is already cut into terms, separated by spaces.
CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'ascii');
CREATE VIRTUAL TABLE keyword_counts USING fts5vocab(keywords, 'row');

-- Memories that await vectors. An edit issues a new ticket, which voids work on the old text.
CREATE TABLE unembedded (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL UNIQUE REFERENCES memories ON DELETE CASCADE
);

-- Unit vectors of float32, all from the embedder that meta's `embedder` names.
-- Ids only grow, so one number says how far the index has caught up.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE INDEX vectors_by_memory ON vectors (memory_id);

-- Deleted vectors that the index may still hold.
CREATE TABLE dropped_vectors (id INTEGER PRIMARY KEY);

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO unembedded (memory_id) VALUES (new.id);
END;
CREATE TRIGGER memory_reworded AFTER UPDATE OF text ON memories WHEN new.text != old.text BEGIN
    DELETE FROM vectors WHERE memory_id = new.id;
    DELETE FROM unembedded WHERE memory_id = new.id;
    INSERT INTO unembedded (memory_id) VALUES (new.id);
END;
CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN
    DELETE FROM keywords WHERE rowid = old.id;
END;
CREATE TRIGGER vector_deleted AFTER DELETE ON vectors BEGIN
    INSERT INTO dropped_vectors VALUES (old.id);
END;
