//go:build unix

package main

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/harness/model/scripted"
)

var crashes = flag.Int("crashes", 8, "the number of seeded runs that TestCrashes kills")

// TestCrashes kills runs and their resumes with SIGKILL, and resumes them until they are done.
func TestCrashes(t *testing.T) {
	calm := newVictim(t)
	want := calm.sit(nil, "./work")
	if want.code != 0 || !strings.Contains(want.stdout, `"voters": 4`) {
		t.Fatalf("the undisturbed run exits %d with\n%s%s", want.code, want.stdout, want.stderr)
	}
	wantCalls, wantLedger := calm.stored(), calm.ledger()
	if writers := []string{"first", "flaky 4", "flaky 4", "bash", "delegate", "again", "last"}; !slices.Equal(wantLedger[2:], writers) {
		t.Fatalf("the undisturbed run leaves the ledger %q", wantLedger)
	}

	for seed := range *crashes {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			v, random := newVictim(t), rand.New(rand.NewPCG(uint64(seed), 0))
			args, kills, repeats := []string{"./work"}, 1+random.IntN(3), 0
			for deadline := time.Now().Add(patience); ; {
				var f *fuse
				if kills > 0 {
					kills, f = kills-1, &fuse{signs: random.IntN(want.signs), delay: time.Duration(random.ExpFloat64() * float64(3*time.Millisecond))}
				}
				had := v.stored()
				got := v.sit(f, args...)
				t.Logf("%q with fuse %v exits %d:\n%s", args, f, got.code, got.stderr)
				for question, n := range got.asked {
					if had[question]+n > wantCalls[question] {
						t.Errorf("%q was sent %d times with %d answers stored, and takes %d in all", question, n, had[question], wantCalls[question])
					}
				}

				args = []string{"resume", "last"}
				asked := repeatOffer.FindStringSubmatch(got.stderr)
				switch {
				case got.code == 0:
					ledger := v.ledger()
					if diff := cmp.Diff(want.stdout, got.stdout) + cmp.Diff(slices.Compact(slices.Clone(wantLedger)), slices.Compact(slices.Clone(ledger))); diff != "" {
						t.Errorf("the result or the order of the writers differs (-want +got):\n%s", diff)
					}
					if len(ledger) > len(wantLedger)+repeats {
						t.Errorf("%d repeats were allowed, and the ledger is %q", repeats, ledger)
					}
					return
				case time.Now().After(deadline):
					t.Fatal("the run does not get done")
				case got.code == 5 && asked != nil:
					if repeats++; v.finished[asked[1]] {
						t.Errorf("%s had finished, and is in doubt", asked[1])
					}
					args = append(args, "--answer", asked[1]+"=yes")
				case got.code == 2 && strings.Contains(got.stderr, "no runs yet"):
					args = []string{"./work"}
				case got.code != -1 && !strings.Contains(got.stderr, "has outlived"):
					t.Fatal("the run neither was killed nor asks")
				}
			}
		})
	}
}

var (
	repeatOffer = regexp.MustCompile(`--answer '(\S+)=yes\|no'`)
	doneLine    = regexp.MustCompile(`^✓ \S+  (\S+)`)
)

// A fuse kills a process a little after it has given so many signs of life: requests, and lines of progress.
type fuse struct {
	signs int
	delay time.Duration
}

// A spell is what one process did.
type spell struct {
	code, signs    int
	stdout, stderr string
	asked          map[string]int
}

// A victim is a workspace with its scripted model.
type victim struct {
	*rig
	finished map[string]bool // the paths that progress has shown as done

	mu        sync.Mutex
	questions []string // by the serial number that each answer carries
	asked     map[string]int
	stumbled  bool
	key       string // tells the requests of the live process
	sign      func()
}

func newVictim(t *testing.T) *victim {
	archive, err := os.ReadFile(filepath.Join(testdata, "crash.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	v := &victim{rig: newRig(t, string(archive)), finished: map[string]bool{}}
	v.serve(v.answer)
	return v
}

// sit runs one process to its end.
func (v *victim) sit(f *fuse, args ...string) (s spell) {
	var stdout strings.Builder
	cmd := v.command(args...)
	key := strconv.FormatUint(rand.Uint64(), 10)
	cmd.Stdout, cmd.Env = &stdout, append(cmd.Env, "SKILLRUN_API_KEY="+key)
	progress, err := cmd.StderrPipe()
	v.check(err)

	signs := 0
	sign := func() {
		if f != nil && signs == f.signs {
			time.AfterFunc(f.delay, func() { _ = cmd.Process.Kill() })
		}
		signs++
	}
	v.mu.Lock()
	err = cmd.Start()
	v.key, v.asked, v.sign = key, map[string]int{}, sign
	sign()
	v.mu.Unlock()
	v.check(err)

	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if s.stderr += lines.Text() + "\n"; doneLine.MatchString(lines.Text()) {
			v.finished[doneLine.FindStringSubmatch(lines.Text())[1]] = true
		}
		v.mu.Lock()
		sign()
		v.mu.Unlock()
	}
	_ = cmd.Wait() // its exit code says it all
	v.mu.Lock()
	defer v.mu.Unlock()
	s.code, s.signs, s.stdout, s.asked = cmd.ProcessState.ExitCode(), signs, stdout.String(), maps.Clone(v.asked)
	return s
}

func (v *victim) answer(_ context.Context, r scripted.Request) scripted.Answer {
	defer time.Sleep(4 * time.Millisecond) // so that batches land in mid-conversation
	v.mu.Lock()
	defer v.mu.Unlock()
	task, turn := r.User(), r.Turn()
	if r.Header.Get("Authorization") != "Bearer "+v.key {
		return scripted.Answer{Error: "this is the late request of a process that is dead"}
	}
	if v.sign(); task == "shaky" && !v.stumbled {
		v.stumbled = true
		return scripted.Answer{Text: "Half of", Finish: "length"}
	}
	question, serial := fmt.Sprint(task, ", turn ", turn), len(v.questions)
	v.asked[question]++
	v.questions = append(v.questions, question)

	turns := map[string][]scripted.Answer{
		"read": {
			scripted.Call("Glob", `{"pattern": "notes/*"}`),
			scripted.Call("Read", `{"file_path": "notes/`+strings.TrimPrefix(task, "read ")+`.txt"}`),
		},
		"mend": {
			scripted.Call("Read", `{"file_path": "ledger"}`),
			scripted.Call("Bash", `{"command": "echo bash >> ledger; sleep 0.01"}`),
			scripted.Call("Agent", `{"subagent_type": "helper", "description": "help", "prompt": "help"}`),
			scripted.Call("Edit", `{"file_path": "ledger", "old_string": "END", "new_string": "edit\nEND"}`),
			scripted.Call("Bash", `{"command": "echo again >> ledger; echo mended"}`),
		},
		"help": {scripted.Call("Read", `{"file_path": "notes/1.txt"}`), scripted.Call("Bash", `{"command": "echo delegate >> ledger; sleep 0.03"}`)},
	}[strings.Fields(task)[0]]
	answer := scripted.Answer{Text: r.Last().Content}
	if turn < len(turns) {
		answer = turns[turn]
	} else if task == "vote" {
		answer.Text = fmt.Sprint("vote ", serial)
	}
	answer.Reasoning = strconv.Itoa(serial)
	return answer
}

// stored counts the answers to each question that are in the store.
func (v *victim) stored() map[string]int {
	counts, file := map[string]int{}, filepath.Join(v.store(), "store.db")
	if _, err := os.Stat(file); err != nil {
		return counts
	}
	db, err := sql.Open("sqlite", file)
	v.check(err)
	defer db.Close()
	var list []byte
	err = db.QueryRow("SELECT json_group_array(CAST(reply ->> '$.echo.reasoning_content' AS INTEGER)) FROM calls WHERE reply NOT NULL").Scan(&list)
	if err != nil && strings.Contains(err.Error(), "no such table") { // the kill fell while the store was made
		return counts
	}
	v.check(err)
	var serials []int
	v.check(json.Unmarshal(list, &serials))
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, serial := range serials {
		counts[v.questions[serial]]++
	}
	return counts
}

func (v *victim) ledger() []string {
	text, err := os.ReadFile(filepath.Join(v.dir, "ledger"))
	v.check(err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}
