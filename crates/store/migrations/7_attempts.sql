-- An attempt is a row with no number and no column, and SQLite cannot drop a NOT NULL in place.
DROP VIEW card_blobs;

ALTER TABLE cards RENAME TO numbered_cards;

CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    number INTEGER,
    -- Rises with each change in the project, so a watcher reads only what it has not seen.
    revision INTEGER NOT NULL,
    -- These three are null once it is deleted. The row stays to tell watchers, and to keep its number.
    column_id TEXT,
    position REAL,
    card TEXT,
    UNIQUE (project, number)
) STRICT;

INSERT INTO cards SELECT * FROM numbered_cards;

DROP TABLE numbered_cards;

CREATE INDEX cards_by_revision ON cards (project, revision);

CREATE INDEX cards_by_position ON cards (column_id, position);

CREATE VIEW card_blobs AS
SELECT cards.id AS card, value AS blob FROM cards, json_tree(cards.card)
WHERE instr(cards.card, '"blob"') AND key = 'blob' AND type = 'text';
