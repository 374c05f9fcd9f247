-- A store of version 1, with scripted replies. Every release must open it: never edit it.
PRAGMA auto_vacuum = incremental;
PRAGMA journal_mode = wal;
PRAGMA user_version = 1;

CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, skill TEXT NOT NULL, workspace TEXT NOT NULL, status TEXT NOT NULL, error TEXT NOT NULL DEFAULT '', started INTEGER NOT NULL, ended INTEGER, touched INTEGER NOT NULL, usage TEXT, request TEXT, result TEXT) STRICT;
CREATE INDEX runs_by_start ON runs (started);
CREATE TABLE events (number INTEGER PRIMARY KEY, run INTEGER NOT NULL, event TEXT NOT NULL) STRICT;
CREATE INDEX events_by_run ON events (run);
CREATE TABLE journal (run INTEGER NOT NULL, key TEXT NOT NULL, path TEXT NOT NULL, state TEXT NOT NULL, value TEXT, PRIMARY KEY (run, key)) STRICT;
CREATE TABLE calls (number INTEGER PRIMARY KEY, key TEXT NOT NULL, reply TEXT) STRICT;
CREATE INDEX calls_by_key ON calls (key);
CREATE TABLE uses (call INTEGER NOT NULL, run INTEGER NOT NULL, task TEXT NOT NULL, PRIMARY KEY (call, run, task)) STRICT, WITHOUT ROWID;
CREATE INDEX uses_by_task ON uses (run, task);
CREATE TABLE inquiries (number INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, inquiry TEXT NOT NULL, taken INTEGER NOT NULL DEFAULT 0, answer TEXT) STRICT;
CREATE TRIGGER prune_inquiries AFTER DELETE ON runs BEGIN DELETE FROM inquiries WHERE run = old.number; END;

INSERT INTO runs VALUES
	(1, 'first', 'greet', '/project', 'failed', 'check: exit status 1', 1700000000000000000, 1700000002000000000, 1700000002000000000, '{"calls":2}', '{"args":"wörld"}', '"hello"'),
	(2, 'second', 'greet', '/project', 'running', '', 1700000100000000000, NULL, 1700000100000000000, NULL, '{}', NULL);
INSERT INTO events VALUES (1, 1, '{"kind":"step_started"}'), (2, 2, '{"kind":"warned"}'), (3, 1, '{"kind":"step_finished"}');
INSERT INTO journal VALUES (1, 'a', 'greeting', 'done', '"hello"'), (1, 'b', 'check', 'failed', '"exit status 1"'), (2, 'a', 'greeting', 'started', NULL);
INSERT INTO calls VALUES (1, 'good', '"hello"'), (2, 'spoiled', NULL);
INSERT INTO uses VALUES (1, 1, 'greeting'), (2, 1, 'check'), (1, 2, 'greeting');
INSERT INTO inquiries VALUES (1, 2, '{}', 1, NULL);
