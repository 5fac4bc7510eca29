"""The first format. Times are seconds since 1970, and flags are 0 or 1, in both databases."""

from alembic import op

revision = "1"
down_revision = None

SCHEMA = """
CREATE TABLE study (
    salt TEXT NOT NULL,                  -- makes the places of gold items unguessable
    pseudonyms INTEGER NOT NULL,         -- how many were ever given, so that none is given twice
    prolific TEXT                        -- hash of the secret in the study link
);
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,           -- the user's own id
    content TEXT NOT NULL,               -- JSON: fields and hidden columns
    focus TEXT                           -- JSON
);
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    codebook TEXT NOT NULL,              -- JSON, frozen
    guidelines TEXT NOT NULL,            -- Markdown, frozen
    changes TEXT NOT NULL,               -- the lead's word on what is new
    everything SMALLINT NOT NULL,        -- items that are added later join it
    people_of INTEGER,                   -- only those who answered in this other round take part
    opened DOUBLE PRECISION,             -- null for a round that was only imported
    closed DOUBLE PRECISION
);
CREATE TABLE people (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    pseudonym TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    token TEXT UNIQUE,                   -- hash
    submission TEXT,                     -- hash of Prolific's session id, null for everyone else
    state TEXT NOT NULL DEFAULT 'active',  -- or paused, excluded, screened out
    consent TEXT,                        -- hash of the text that they agreed to
    consented DOUBLE PRECISION,
    profile TEXT NOT NULL DEFAULT '{}',  -- JSON, with null for a question that they declined
    attempts INTEGER NOT NULL DEFAULT 0,
    qualified SMALLINT NOT NULL DEFAULT 0,
    resumed DOUBLE PRECISION NOT NULL DEFAULT 0,  -- gold before this time is forgiven
    finished DOUBLE PRECISION,
    place INTEGER NOT NULL DEFAULT 0,    -- in the open round, no earlier seat is left for them
    done INTEGER NOT NULL DEFAULT 0      -- items answered in the open round
);
CREATE TABLE seats (
    round INTEGER NOT NULL,
    item INTEGER NOT NULL,
    panel TEXT NOT NULL,                 -- the group that may sit here, empty for anyone
    place INTEGER NOT NULL,              -- the order of serving
    need INTEGER NOT NULL,
    free INTEGER NOT NULL,
    PRIMARY KEY (round, item, panel)
);
CREATE INDEX seats_free ON seats (round, panel, place) WHERE free > 0;
CREATE TABLE answer_keys (
    round INTEGER NOT NULL,
    purpose TEXT NOT NULL,               -- gold or qualification
    item INTEGER NOT NULL,
    batch TEXT NOT NULL,
    answers TEXT NOT NULL,               -- JSON
    explanation TEXT NOT NULL,
    PRIMARY KEY (round, purpose, item)
);
CREATE TABLE tasks (                     -- one person's work on one item in one round
    id INTEGER PRIMARY KEY,
    handle TEXT UNIQUE,                  -- the opaque id that the person sees, null if imported
    round INTEGER NOT NULL,
    item INTEGER NOT NULL,
    person INTEGER,                      -- null for anonymous votes
    state TEXT NOT NULL,                 -- held, lapsed, skipped, done, rechecked or imported
    standing TEXT NOT NULL,              -- counted, surplus, excluded, gold, qualification or aside
    seat TEXT,                           -- the panel of the seat that it takes up
    attempt INTEGER,
    correct SMALLINT,
    served DOUBLE PRECISION,
    expires DOUBLE PRECISION,
    UNIQUE (round, item, person)
);
CREATE INDEX tasks_person ON tasks (person, state, round, served);
CREATE INDEX tasks_held ON tasks (expires) WHERE state = 'held';
CREATE TABLE answers (                   -- append-only
    task INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    question TEXT NOT NULL,
    value TEXT,
    status TEXT NOT NULL,
    reason TEXT,
    time DOUBLE PRECISION,
    seconds DOUBLE PRECISION,
    rechecked SMALLINT NOT NULL
);
CREATE INDEX answers_task ON answers (task);
CREATE TABLE imports (                   -- the round that took answers which named none
    digest TEXT PRIMARY KEY,
    round TEXT NOT NULL
);
CREATE TABLE verdicts (                  -- those that were imported
    item INTEGER NOT NULL,
    question TEXT NOT NULL,
    value TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (item, question)
);
CREATE TABLE reviews (
    handle TEXT PRIMARY KEY,
    round INTEGER NOT NULL,
    item INTEGER NOT NULL,
    person INTEGER NOT NULL,
    answers TEXT,                        -- JSON, null while the reviewer only holds the item
    rationale TEXT NOT NULL DEFAULT '',
    unsure SMALLINT NOT NULL DEFAULT 0,  -- asks for a second opinion
    time DOUBLE PRECISION NOT NULL,
    UNIQUE (round, item, person)
);
CREATE TABLE notes (
    kind TEXT NOT NULL,                  -- feedback, flag, skip, or a cause that the lead tagged
    round INTEGER,
    item INTEGER,
    person INTEGER,
    text TEXT NOT NULL,
    time DOUBLE PRECISION NOT NULL
);
CREATE INDEX notes_item ON notes (item)
"""


def upgrade() -> None:
    for statement in SCHEMA.split(";"):
        op.execute(statement)
