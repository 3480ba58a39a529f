CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    started_at TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    summarised_up_to INTEGER NOT NULL DEFAULT 0  -- the last turn that the summary covers
);

-- The chat prompt's history is read from `message`, so it has no file of its own.
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    at TEXT NOT NULL,
    message TEXT NOT NULL,
    answer TEXT NOT NULL,
    saved TEXT NOT NULL,  -- JSON array of memory ids
    cited TEXT NOT NULL,  -- JSON array of memory ids
    focus TEXT NOT NULL   -- JSON: what a follow-up may lean on, such as the place just spoken of
);
CREATE INDEX turns_by_conversation ON turns (conversation_id, id);

-- Every memory that a turn wrote or saw: where a purge must look for copies.
CREATE TABLE turn_memories (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    PRIMARY KEY (memory_id, turn_id)
) WITHOUT ROWID;
CREATE INDEX turn_memories_by_turn ON turn_memories (turn_id);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    day TEXT NOT NULL,
    thought TEXT NOT NULL,
    tool TEXT NOT NULL,
    input TEXT NOT NULL,  -- JSON
    output TEXT NOT NULL,
    seconds REAL NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL
);
CREATE INDEX steps_by_turn ON steps (turn_id);
CREATE INDEX steps_by_day ON steps (day);

-- Apart from the turns, so that totals outlast pruning and purges.
CREATE TABLE usage (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    model_calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (day, model)
) WITHOUT ROWID;
