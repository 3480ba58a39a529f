CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,
    original TEXT,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    tags TEXT NOT NULL,     -- JSON array
    importance INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    said_at TEXT NOT NULL,
    repeated_at TEXT,
    "when" TEXT,
    until TEXT,
    zone TEXT NOT NULL,
    repeats TEXT,
    done_on TEXT NOT NULL,  -- JSON array
    replaces TEXT,
    speaker TEXT,
    thread TEXT,
    source TEXT,
    ref TEXT,
    -- Derived from the columns above, so that indexes can serve.
    fingerprint BLOB NOT NULL,  -- of the normalised text
    said INTEGER NOT NULL,      -- Unix time when last said
    said_day TEXT NOT NULL,
    first_day TEXT,
    last_day TEXT
);
CREATE INDEX memories_by_fingerprint ON memories (fingerprint);
CREATE INDEX memories_by_time ON memories (said);
CREATE INDEX memories_by_said_day ON memories (said_day);
CREATE INDEX memories_by_day ON memories (last_day, first_day) WHERE last_day IS NOT NULL;
CREATE INDEX memories_by_kind ON memories (kind, status);
CREATE INDEX memories_by_thread ON memories (thread, id) WHERE thread IS NOT NULL;
CREATE INDEX memories_by_replaced ON memories (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX memories_pinned ON memories (id) WHERE pinned;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action TEXT NOT NULL,
    at TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    before TEXT  -- the memory's JSON before the change; null if the change created it
);
CREATE INDEX versions_by_change ON versions (change_id);
CREATE INDEX versions_by_memory ON versions (memory_id);
CREATE TABLE note_sources (
    location BLOB PRIMARY KEY,
    identity TEXT,   -- of its folder when last seen; tells an emptied folder from a bare mount point
    synced_at TEXT,
    cause TEXT,      -- why the last sync could not reach it
    detail TEXT
) WITHOUT ROWID;
CREATE TABLE note_files (
    id INTEGER PRIMARY KEY,
    location BLOB NOT NULL UNIQUE,
    stamp TEXT,      -- size and times when last read; null if it must be read again
    digest BLOB,     -- of the bytes last read
    cause TEXT,      -- why they were skipped
    detail TEXT
);
CREATE TABLE note_passages (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES note_files
);
CREATE INDEX note_passages_by_file ON note_passages (file_id);
CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'ascii');
CREATE VIRTUAL TABLE keyword_counts USING fts5vocab(keywords, 'row');
CREATE TABLE unembedded (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL UNIQUE REFERENCES memories ON DELETE CASCADE
);
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE INDEX vectors_by_memory ON vectors (memory_id);
CREATE TABLE dropped_vectors (id INTEGER PRIMARY KEY);
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    started_at TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    summarised_up_to INTEGER NOT NULL DEFAULT 0  -- the last turn that the summary covers
);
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
CREATE TABLE usage (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    model_calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (day, model)
) WITHOUT ROWID;
DELETE FROM changes;
INSERT INTO changes VALUES (1, 'add', '2026-03-10T09:00:00+08:00', 0);
INSERT INTO changes VALUES (2, 'add', '2026-03-10T09:00:00+08:00', 0);
INSERT INTO changes VALUES (3, 'edit', '2026-03-10T09:00:00+08:00', 0);
INSERT INTO changes VALUES (4, 'add', '2026-03-10T09:00:00+08:00', 0);
INSERT INTO changes VALUES (5, 'add', '2026-03-10T09:00:00+08:00', 0);
INSERT INTO changes VALUES (6, 'forget', '2026-03-10T09:00:00+08:00', 0);
DELETE FROM conversations;
INSERT INTO conversations VALUES (1, '2026-03-10T09:00:00+08:00', '', 0);
DELETE FROM dropped_vectors;
DELETE FROM keywords_config;
INSERT INTO keywords_config VALUES ('version', 4);
DELETE FROM keywords_content;
INSERT INTO keywords_content VALUES (1, '我 的 护 照 放 在 书 房 抽 屉 里 我的 的护 护照 照放 放在 在书 书房 房抽 抽屉 屉里 证 件 证件 §§');
INSERT INTO keywords_content VALUES (2, 'dentist on 16 april at 3pm 3 pm §§');
INSERT INTO keywords_content VALUES (3, 'my locker code is zebra 7741 §§');
INSERT INTO keywords_content VALUES (4, 'i like tea §§');
DELETE FROM keywords_data;
INSERT INTO keywords_data VALUES (1, X'042D');
INSERT INTO keywords_data VALUES (10, X'000000000106060006010101020101030101040101050101060101');
INSERT INTO keywords_data VALUES (137438953473, X'000000C40530C2A7C2A701021A0103E4B9A60102080403E688BF0102130202BBB60102180103E59CA80102070403E4B9A60102120202B18901020B0403E9878C0102160103E688910102020403E79A8401020D0301BF0102090403E68ABD01021402028AA40102040403E785A701020F0301BD01020A0403E5B189010215020294BE0102060403E59CA80102110103E785A70102050403E694BE01021002029A840102030403E68AA401020E0103E8AF810102170403E4BBB60102190103E9878C01020C04090808070808070808080608070806080708080807080808');
INSERT INTO keywords_data VALUES (274877906945, X'0000004B033031350202040101330202080202706D0202070105617072696C020205020174020206010764656E7469737402020201026F6E0202030102706D0202090104C2A7C2A702020A040706070A060C0707');
INSERT INTO keywords_data VALUES (412316860417, X'000000500330313502010201360202040101330203080202706D0203070105617072696C020305020174020306010764656E7469737402030201026F6E0203030102706D0203090104C2A7C2A702030A04060606070A060C0707');
INSERT INTO keywords_data VALUES (549755813889, X'000000420530373734310302070104636F64650302040102697303020501066C6F636B657203020301026D7903020201057A656272610302060104C2A7C2A7030208040909070B070A');
INSERT INTO keywords_data VALUES (687194767361, X'0000002402306904020201046C696B6504020301037465610402040104C2A7C2A704020504060908');
INSERT INTO keywords_data VALUES (824633720833, X'0000002402306904030201046C696B6504030301037465610403040104C2A7C2A704030504060908');
DELETE FROM keywords_docsize;
INSERT INTO keywords_docsize VALUES (1, X'19');
INSERT INTO keywords_docsize VALUES (2, X'09');
INSERT INTO keywords_docsize VALUES (3, X'07');
INSERT INTO keywords_docsize VALUES (4, X'04');
DELETE FROM keywords_idx;
INSERT INTO keywords_idx VALUES (1, X'', 2);
INSERT INTO keywords_idx VALUES (2, X'', 2);
INSERT INTO keywords_idx VALUES (3, X'', 2);
INSERT INTO keywords_idx VALUES (4, X'', 2);
INSERT INTO keywords_idx VALUES (5, X'', 2);
INSERT INTO keywords_idx VALUES (6, X'', 2);
DELETE FROM memories;
INSERT INTO memories VALUES (1, 'f074fc38-c221-4840-b48d-51ad55b2f716', '我的护照放在书房抽屉里', NULL, 'fact', 'active', '["证件"]', 3, 1, '2026-03-10T09:00:00+08:00', NULL, NULL, NULL, 'Asia/Shanghai', NULL, '[]', NULL, NULL, NULL, NULL, NULL, X'CCC4757AFF8F7A33DE09D7E970D91467', 1773104400, '2026-03-10', NULL, NULL);
INSERT INTO memories VALUES (2, 'c6dcb188-a25e-4578-bf44-69db8823c152', 'Dentist on 16 April at 3pm', NULL, 'event', 'active', '[]', 3, 0, '2026-03-10T09:00:00+08:00', NULL, '2026-04-16T15:00:00+08:00', NULL, 'Asia/Shanghai', NULL, '[]', NULL, NULL, NULL, NULL, NULL, X'729DAF84F4C946B0C1C4C4D77F9B4793', 1773104400, '2026-03-10', '2026-04-16', '2026-04-16');
INSERT INTO memories VALUES (3, '92fdc082-b2fc-4fc3-b287-13b75cf9849b', 'My locker code is zebra-7741', NULL, 'fact', 'active', '[]', 3, 0, '2026-03-10T09:00:00+08:00', NULL, NULL, NULL, 'Asia/Shanghai', NULL, '[]', NULL, NULL, NULL, NULL, NULL, X'388FD664EC65F5A28E4F63D58E27E432', 1773104400, '2026-03-10', NULL, NULL);
INSERT INTO memories VALUES (4, '81fc15b9-ae95-4714-8236-3cc0b3be1a1a', 'I like tea', NULL, 'fact', 'forgotten', '[]', 3, 0, '2026-03-10T09:00:00+08:00', NULL, NULL, NULL, 'Asia/Shanghai', NULL, '[]', NULL, NULL, NULL, NULL, NULL, X'EB9DAEE1AED5A83B8797569E8EAD557D', 1773104400, '2026-03-10', NULL, NULL);
DELETE FROM meta;
INSERT INTO meta VALUES ('store', 'b4f071554c4d5953a54439ce43bcf379');
DELETE FROM note_files;
DELETE FROM note_passages;
DELETE FROM note_sources;
DELETE FROM steps;
INSERT INTO steps VALUES (1, 1, '2026-03-10', 'It asks nothing, so it is something to remember.', 'add_memory', '{"fact": "My locker code is zebra-7741"}', 'Saved #3 My locker code is zebra-7741', 7.0144848999916575849e-02, 0, 0);
DELETE FROM turn_memories;
INSERT INTO turn_memories VALUES (3, 1);
DELETE FROM turns;
INSERT INTO turns VALUES (1, 1, '2026-03-10T09:00:00+08:00', 'My locker code is zebra-7741', 'Saved #3 My locker code is zebra-7741', '[3]', '[]', '{"topic": null, "query": null, "place": null, "days": null, "awaiting": null, "choices": []}');
DELETE FROM unembedded;
INSERT INTO unembedded VALUES (1, 1);
INSERT INTO unembedded VALUES (3, 2);
INSERT INTO unembedded VALUES (4, 3);
INSERT INTO unembedded VALUES (5, 4);
DELETE FROM usage;
DELETE FROM vectors;
DELETE FROM versions;
INSERT INTO versions VALUES (1, 1, 1, NULL);
INSERT INTO versions VALUES (2, 2, 2, NULL);
INSERT INTO versions VALUES (3, 3, 2, '{"id": 2, "uid": "c6dcb188-a25e-4578-bf44-69db8823c152", "text": "Dentist on 15 April at 3pm", "original": null, "kind": "event", "status": "active", "tags": [], "importance": 3, "pinned": false, "said_at": "2026-03-10T09:00:00+08:00", "when": "2026-04-15T15:00:00+08:00", "until": null, "zone": "Asia/Shanghai", "repeats": null, "done_on": [], "replaces": null, "speaker": null, "thread": null, "source": null, "ref": null, "repeated_at": null}');
INSERT INTO versions VALUES (4, 4, 3, NULL);
INSERT INTO versions VALUES (5, 5, 4, NULL);
INSERT INTO versions VALUES (6, 6, 4, '{"id": 4, "uid": "81fc15b9-ae95-4714-8236-3cc0b3be1a1a", "text": "I like tea", "original": null, "kind": "fact", "status": "active", "tags": [], "importance": 3, "pinned": false, "said_at": "2026-03-10T09:00:00+08:00", "when": null, "until": null, "zone": "Asia/Shanghai", "repeats": null, "done_on": [], "replaces": null, "speaker": null, "thread": null, "source": null, "ref": null, "repeated_at": null}');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('changes', 6);
INSERT INTO sqlite_sequence VALUES ('unembedded', 5);
INSERT INTO sqlite_sequence VALUES ('memories', 4);
INSERT INTO sqlite_sequence VALUES ('conversations', 1);
INSERT INTO sqlite_sequence VALUES ('turns', 1);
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
PRAGMA user_version = 1;
