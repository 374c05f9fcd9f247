-- A paused run of the skill beside this file, with scripted replies, as version 1 stored it.
-- Every release must show and resume it: never edit it.
PRAGMA auto_vacuum = incremental;
PRAGMA journal_mode = wal;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE calls (
	number INTEGER PRIMARY KEY,
	key    TEXT NOT NULL,
	reply  TEXT -- NULL once spoiled
) STRICT;
INSERT INTO "calls" VALUES(1,'c765320de653907bccbe162dd30a76af4a55045baadb303b68407b7e23443968','{"role":"assistant","calls":[{"id":"call_1","name":"submit_result","arguments":"{\"size\": \"small\"}"}],"nonce":"T3IAZJECBPL53OL2LQFQLXO5YY"}');
INSERT INTO "calls" VALUES(2,'c765320de653907bccbe162dd30a76afd066a8cbe54da970813543a5be25b5b0','{"role":"assistant","calls":[{"id":"call_1","name":"Glob","arguments":"{\"pattern\": \"ledger\"}"}],"nonce":"AZKQKGVGYABMU3DMHAGG6GA56K"}');
INSERT INTO "calls" VALUES(3,'c765320de653907bccbe162dd30a76aff52d482e4cfe919949e89613b437194f','{"role":"assistant","content":"Scripted.","nonce":"5HAEC5D4ILHCAXH436GVDMM562"}');
CREATE TABLE events (
	number INTEGER PRIMARY KEY,
	run    INTEGER NOT NULL,
	event  TEXT NOT NULL
) STRICT;
INSERT INTO "events" VALUES(1,1,'{"time":"2026-12-25T15:33:46.527717712Z","kind":"step_started","path":"tag","order":[0],"title":"Tag","step":"run"}');
INSERT INTO "events" VALUES(2,1,'{"time":"2026-12-25T15:33:46.586793842Z","kind":"step_finished","path":"tag","order":[0],"title":"Tag","step":"run","status":"ok"}');
INSERT INTO "events" VALUES(3,1,'{"time":"2026-12-25T15:33:46.58986347Z","kind":"step_started","path":"notes","order":[1],"title":"Notes","step":"run","loop":true,"after":"tag"}');
INSERT INTO "events" VALUES(4,1,'{"time":"2026-12-25T15:33:46.589905739Z","kind":"fanned_out","path":"notes","title":"Notes","count":2,"value":["one","two"]}');
INSERT INTO "events" VALUES(5,1,'{"time":"2026-12-25T15:33:46.589942057Z","kind":"step_started","path":"notes[0]","order":[1,0],"title":"Notes","step":"run"}');
INSERT INTO "events" VALUES(6,1,'{"time":"2026-12-25T15:33:46.590016857Z","kind":"step_started","path":"notes[1]","order":[1,1],"title":"Notes","step":"run"}');
INSERT INTO "events" VALUES(7,1,'{"time":"2026-12-25T15:33:46.599105527Z","kind":"step_finished","path":"notes[0]","order":[1,0],"title":"Notes","step":"run","status":"ok"}');
INSERT INTO "events" VALUES(8,1,'{"time":"2026-12-25T15:33:46.610430174Z","kind":"step_finished","path":"notes[1]","order":[1,1],"title":"Notes","step":"run","status":"ok"}');
INSERT INTO "events" VALUES(9,1,'{"time":"2026-12-25T15:33:46.610500476Z","kind":"step_finished","path":"notes","order":[1],"title":"Notes","step":"run","status":"ok"}');
INSERT INTO "events" VALUES(10,1,'{"time":"2026-12-25T15:33:46.610562893Z","kind":"step_started","path":"verdict","order":[2],"title":"Verdict","step":"prompt","after":"notes"}');
INSERT INTO "events" VALUES(11,1,'{"time":"2026-12-25T15:33:46.611761828Z","kind":"prompted","path":"verdict","count":1,"model":"scripted","tools":["Read","Glob","Grep","submit_result"],"messages":[{"role":"user","text":"\u003cresult of=\"tag\"\u003e\nwörld\n\u003c/result\u003e\n\n\u003cresult of=\"notes\"\u003e\n[\"one\",\"two\"]\n\u003c/result\u003e\n\nJudge the release.\n\nARGUMENTS: wörld"}]}');
INSERT INTO "events" VALUES(12,1,'{"time":"2026-12-25T15:33:46.637667892Z","kind":"model_called","path":"verdict","usage":{"calls":1,"cached_calls":0,"input_tokens":200,"output_tokens":5},"messages":[{"role":"assistant","calls":[{"id":"call_1","tool":"submit_result","arguments":"{\"size\": \"small\"}"}]}]}');
INSERT INTO "events" VALUES(13,1,'{"time":"2026-12-25T15:33:46.637854952Z","kind":"step_finished","path":"verdict","order":[2],"title":"Verdict","step":"prompt","status":"ok"}');
INSERT INTO "events" VALUES(14,1,'{"time":"2026-12-25T15:33:46.637900647Z","kind":"step_started","path":"summary","order":[3],"title":"Summary","step":"prompt","after":"verdict"}');
INSERT INTO "events" VALUES(15,1,'{"time":"2026-12-25T15:33:46.638088449Z","kind":"prompted","path":"summary","count":1,"model":"scripted","tools":["Read","Glob","Grep"],"messages":[{"role":"user","text":"\u003cresult of=\"tag\"\u003e\nwörld\n\u003c/result\u003e\n\n\u003cresult of=\"notes\"\u003e\n[\"one\",\"two\"]\n\u003c/result\u003e\n\nJudge the release.\n\nARGUMENTS: wörld"},{"role":"assistant","text":"{\"size\":\"small\"}"},{"role":"user","text":"Sum up the ledger."}]}');
INSERT INTO "events" VALUES(16,1,'{"time":"2026-12-25T15:33:46.650218094Z","kind":"model_called","path":"summary","usage":{"calls":1,"cached_calls":0,"input_tokens":200,"output_tokens":5},"messages":[{"role":"assistant","calls":[{"id":"call_1","tool":"Glob","arguments":"{\"pattern\": \"ledger\"}"}]}]}');
INSERT INTO "events" VALUES(17,1,'{"time":"2026-12-25T15:33:46.650369848Z","kind":"tool_called","path":"summary","title":"Glob","message":"{\"pattern\": \"ledger\"}"}');
INSERT INTO "events" VALUES(18,1,'{"time":"2026-12-25T15:33:46.653293513Z","kind":"prompted","path":"summary","count":2,"messages":[{"role":"tool","text":"ledger","call_id":"call_1"}]}');
INSERT INTO "events" VALUES(19,1,'{"time":"2026-12-25T15:33:46.663900576Z","kind":"model_called","path":"summary","usage":{"calls":1,"cached_calls":0,"input_tokens":200,"output_tokens":5},"messages":[{"role":"assistant","text":"Scripted."}]}');
INSERT INTO "events" VALUES(20,1,'{"time":"2026-12-25T15:33:46.66405722Z","kind":"step_finished","path":"summary","order":[3],"title":"Summary","step":"prompt","status":"ok"}');
INSERT INTO "events" VALUES(21,1,'{"time":"2026-12-25T15:33:46.669727528Z","kind":"step_started","path":"broken","order":[4],"title":"Broken","step":"run","after":"summary"}');
INSERT INTO "events" VALUES(22,1,'{"time":"2026-12-25T15:33:46.695634704Z","kind":"step_finished","path":"broken","order":[4],"title":"Broken","step":"run","status":"failed","message":"the command exited with code 3","cause":"broken","excused":true}');
INSERT INTO "events" VALUES(23,1,'{"time":"2026-12-25T15:33:46.695744238Z","kind":"step_started","path":"channel","order":[5],"title":"Channel","step":"ask","after":"broken"}');
INSERT INTO "events" VALUES(24,1,'{"time":"2026-12-25T15:33:46.695959111Z","kind":"step_finished","path":"channel","order":[5],"title":"Channel","step":"ask","status":"blocked"}');
INSERT INTO "events" VALUES(25,1,'{"time":"2026-12-25T15:33:46.695979198Z","kind":"step_finished","path":"result","order":[6],"title":"Result","step":"value","status":"blocked"}');
CREATE TABLE inquiries (
	number  INTEGER PRIMARY KEY AUTOINCREMENT,
	run     INTEGER NOT NULL,
	inquiry TEXT NOT NULL,
	taken   INTEGER NOT NULL DEFAULT 0,
	answer  TEXT
) STRICT;
CREATE TABLE journal (
	run   INTEGER NOT NULL,
	key   TEXT NOT NULL,
	path  TEXT NOT NULL,
	state TEXT NOT NULL,
	value TEXT,
	PRIMARY KEY (run, key)
) STRICT;
INSERT INTO "journal" VALUES(1,'task-c7a4ef8f79a6305743c215ccacf82e6c','tag','done','{"done":true,"value":{"code":0,"stderr":"","stdout":"wörld\n"}}');
INSERT INTO "journal" VALUES(1,'task-aff835a56229bb09213dce184c93fe92','notes[0]','done','{"done":true,"value":{"code":0,"stderr":"","stdout":"one\n"}}');
INSERT INTO "journal" VALUES(1,'task-04b07f5a32d28dd7269e8f67ae960ef1','notes[1]','done','{"done":true,"value":{"code":0,"stderr":"","stdout":"two\n"}}');
INSERT INTO "journal" VALUES(1,'twin-9a5155003f7203be6c4901da59c7a830-0','','done','"task-5611d16f7ceb75cad2d67df164c5289e"');
INSERT INTO "journal" VALUES(1,'servers','','done','["c765320de653907bccbe162dd30a76af"]');
INSERT INTO "journal" VALUES(1,'task-5611d16f7ceb75cad2d67df164c5289e','verdict','done','{"done":true,"value":{"size":"small"}}');
INSERT INTO "journal" VALUES(1,'twin-952d86bec8b7806baef3d4e8e8a62414-0','','done','"task-d538b1583bafa08f30f9b3c8df58ada7"');
INSERT INTO "journal" VALUES(1,'task-d538b1583bafa08f30f9b3c8df58ada7','summary','done','{"done":true,"value":"Scripted."}');
INSERT INTO "journal" VALUES(1,'task-4cf14763ee207b37979127aae0d04d38','broken','failed','{"done":true,"value":{"code":3,"stderr":"","stdout":""}}');
CREATE TABLE runs (
	number    INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	skill     TEXT NOT NULL,
	workspace TEXT NOT NULL,
	status    TEXT NOT NULL,
	error     TEXT NOT NULL DEFAULT '',
	started   INTEGER NOT NULL, -- times are Unix nanoseconds
	ended     INTEGER,
	touched   INTEGER NOT NULL, -- when it last began, resumed or ended
	usage     TEXT,
	request   TEXT,
	result    TEXT
) STRICT;
INSERT INTO "runs" VALUES(1,'20261225-153346-qsufc5','release','$WORK','paused','channel: paused for an answer: Where does it go?',1798212826526841181,1798212826696629086,1798212826696629086,'{"calls":3,"cached_calls":0,"input_tokens":600,"output_tokens":15}','{"skill":"$WORK/release/SKILL.md","fingerprints":{"$WORK/release/SKILL.md":"770201af808e88fbfc7b08c9c05b1d6e"},"arguments":"wörld","inputs":null,"model":"scripted","base_url":"http://127.0.0.1:1/v1","concurrency":8,"format":"text","given":{"arguments":"wörld","inputs":{"versions":["one","two"]}},"from_environment":{"SKILLRUN_BASE_URL":true,"SKILLRUN_MODEL":true},"graph":{"skill":"release","steps":[{"path":"tag","id":"tag","title":"Tag","kind":"run","does":"echo {{ ARGUMENTS }} | tee -a ledger","after":[],"writer":"it runs a command that is not readonly","evaluated":0,"prompts":0,"estimated_tokens":0},{"path":"notes","id":"notes","title":"Notes","kind":"run","does":"echo {{ version }}","after":["tag"],"for":{"source":"version in inputs.versions","known":false,"items":0},"evaluated":0,"prompts":0,"estimated_tokens":0},{"path":"verdict","id":"verdict","title":"Verdict","kind":"prompt","after":["tag","notes"],"evaluated":0,"prompts":0,"estimated_tokens":0},{"path":"summary","id":"summary","title":"Summary","kind":"prompt","after":["tag","notes","verdict"],"evaluated":0,"prompts":0,"estimated_tokens":0},{"path":"broken","id":"broken","title":"Broken","kind":"run","does":"echo broken \u003e\u003e ledger; exit 3","after":["tag","notes","verdict","summary"],"writer":"it runs a command that is not readonly","evaluated":0,"prompts":0,"estimated_tokens":0},{"path":"channel","id":"channel","title":"Channel","kind":"ask","after":["broken"],"evaluated":0,"prompts":0,"estimated_tokens":0},{"path":"result","id":"result","title":"Result","kind":"value","after":["tag","notes","verdict","summary","broken","channel"],"evaluated":0,"prompts":0,"estimated_tokens":0}],"prompts":0,"estimated_tokens":0,"estimated_calls":0}}',NULL);
CREATE TABLE uses (
	call INTEGER NOT NULL,
	run  INTEGER NOT NULL,
	task TEXT NOT NULL,
	PRIMARY KEY (call, run, task)
) STRICT, WITHOUT ROWID;
INSERT INTO "uses" VALUES(1,1,'task-5611d16f7ceb75cad2d67df164c5289e');
INSERT INTO "uses" VALUES(2,1,'task-d538b1583bafa08f30f9b3c8df58ada7');
INSERT INTO "uses" VALUES(3,1,'task-d538b1583bafa08f30f9b3c8df58ada7');
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX events_by_run ON events (run);
CREATE INDEX calls_by_key ON calls (key);
CREATE INDEX uses_by_task ON uses (run, task);
CREATE TRIGGER prune_inquiries AFTER DELETE ON runs BEGIN DELETE FROM inquiries WHERE run = old.number; END;
DELETE FROM "sqlite_sequence";
COMMIT;
