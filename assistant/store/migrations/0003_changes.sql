-- A change's message is its turn's, so that a purge has no second copy to find.
ALTER TABLE changes ADD COLUMN turn_id INTEGER REFERENCES turns ON DELETE SET NULL;
ALTER TABLE changes ADD COLUMN reverts INTEGER REFERENCES changes ON DELETE SET NULL;
CREATE INDEX changes_by_turn ON changes (turn_id) WHERE turn_id IS NOT NULL;
UPDATE changes SET turn_id = (
    SELECT max(turns.id) FROM versions JOIN turn_memories USING (memory_id)
    JOIN turns ON turns.id = turn_memories.turn_id
    WHERE change_id = changes.id AND turns.conversation_id = changes.conversation_id AND turns.at <= changes.at
    AND memory_id IN (SELECT value FROM json_each(turns.saved))
) WHERE conversation_id IS NOT NULL;

-- What a front end draws beside a turn's answer. They are kept for as long as its steps.
CREATE TABLE cards (
    turn_id INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    day TEXT NOT NULL,
    cards TEXT NOT NULL  -- JSON array
);
CREATE INDEX cards_by_day ON cards (day);
