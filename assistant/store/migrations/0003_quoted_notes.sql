-- The notes that a turn saw. Editing a note replaces its passages, so `turn_memories` forgets.
CREATE TABLE turn_files (
    file_id INTEGER NOT NULL REFERENCES note_files ON DELETE CASCADE,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    PRIMARY KEY (file_id, turn_id)
) WITHOUT ROWID;
CREATE INDEX turn_files_by_turn ON turn_files (turn_id);
INSERT INTO turn_files
    SELECT file_id, turn_id FROM turn_memories JOIN note_passages USING (memory_id) UNION
    SELECT file_id, turn_id FROM turn_memories JOIN note_tasks USING (memory_id);
CREATE TRIGGER turn_saw_a_note AFTER INSERT ON turn_memories BEGIN
    INSERT OR IGNORE INTO turn_files
        SELECT file_id, new.turn_id FROM note_passages WHERE memory_id = new.memory_id UNION
        SELECT file_id, new.turn_id FROM note_tasks WHERE memory_id = new.memory_id;
END;

-- A note that goes takes its quotations along. What the user said in those turns stays.
CREATE TRIGGER note_dropped BEFORE DELETE ON note_files
WHEN EXISTS (SELECT 1 FROM turn_files WHERE file_id = old.id) BEGIN
    DELETE FROM steps WHERE turn_id IN (SELECT turn_id FROM turn_files WHERE file_id = old.id);
    DELETE FROM cards WHERE turn_id IN (SELECT turn_id FROM turn_files WHERE file_id = old.id);
    UPDATE turns SET answer = '…', cited = '[]', focus = '{}'
        WHERE id IN (SELECT turn_id FROM turn_files WHERE file_id = old.id);
    UPDATE conversations SET summary = '', summarised_up_to = 0
        WHERE id IN (SELECT conversation_id FROM turns JOIN turn_files ON turn_id = id WHERE file_id = old.id);
    INSERT OR REPLACE INTO meta VALUES ('notes_erased', 'yes');
END;
