package store

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// fixture makes a store as the release with that schema version left it, then runs more SQL on it.
func fixture(t *testing.T, version int, more string) string {
	t.Helper()
	dir := t.TempDir()
	db := must(sql.Open("sqlite", address(filepath.Join(dir, databaseFile))))
	must(db.Exec(string(must(os.ReadFile(fmt.Sprintf("testdata/v%d.sql", version)))) + more))
	check(t, db.Close())
	return dir
}

func TestEveryVersionOpensWhole(t *testing.T) {
	for version := 1; version <= len(migrations); version++ {
		s := open(t, fixture(t, version, ""))
		same(t, []Info{must(s.Find("second")), must(s.Find("first"))}, []Info{
			{ID: "second", Skill: "greet", Workspace: "/project", Status: "interrupted", Started: time.Unix(1700000100, 0), Request: raw("{}")},
			{
				ID: "first", Skill: "greet", Workspace: "/project", Status: "failed", Error: "check: exit status 1",
				Started: time.Unix(1700000000, 0), Ended: time.Unix(1700000002, 0),
				Request: raw(`{"args":"wörld"}`), Result: raw(`"hello"`), Usage: raw(`{"calls":2}`),
			},
		})
		same(t, events(s, "first"), []string{`{"kind":"step_started"}`, `{"kind":"step_finished"}`})
		same(t, events(s, "second"), []string{`{"kind":"warned"}`})

		first, second := must(s.Resume("first")), must(s.Resume("second"))
		same(t, recall(first, "a"), Entry{"a", "greeting", Done, raw(`"hello"`)})
		same(t, recall(first, "b"), Entry{"b", "check", Failed, raw(`"exit status 1"`)})
		same(t, recall(second, "a"), Entry{"a", "greeting", Started, nil})
		same(t, call(second, "good", "greeting", false), `"hello"`)
		same(t, call(first, "spoiled", "check", true), miss)
		work(second, 1)
		end(t, first)
		end(t, second)
	}
}

func TestANewerStoreIsLeftUntouched(t *testing.T) {
	dir := fixture(t, 1, "PRAGMA user_version = 999")
	file := filepath.Join(dir, databaseFile)
	before := must(os.ReadFile(file))
	_, err := Open(dir)
	says(t, err, dir, "newer skillrun", "999", "upgrade")
	same(t, slices.Equal(must(os.ReadFile(file)), before), true)
}

func TestAMigrationHappensWhollyOrNotAtAll(t *testing.T) {
	s := open(t, fixture(t, 1, ""))
	const step = "ALTER TABLE runs ADD COLUMN note TEXT"
	says(t, s.migrate(slices.Concat(migrations, []string{step, "nonsense"})), "nonsense")
	for range 2 { // the step fails if it is taken twice
		check(t, s.migrate(slices.Concat(migrations, []string{step})))
	}
	same(t, must(query(s, scanText, "SELECT id FROM runs WHERE note IS NULL ORDER BY id")), []string{"first", "second"})
}
