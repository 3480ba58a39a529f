-- What the user has said that a wording is for. A purge looks for copies in `message`.
CREATE TABLE lessons (
    wording TEXT PRIMARY KEY,
    message TEXT NOT NULL,
    intent TEXT NOT NULL
) WITHOUT ROWID;
