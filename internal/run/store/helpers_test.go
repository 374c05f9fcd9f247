package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// roles are what this test binary does as a child process, given a store's folder and a run's id.
var roles = map[string]func(dir, id string) error{}

func TestMain(m *testing.M) {
	role := roles[os.Getenv("STORE_TEST_ROLE")]
	if role == nil {
		os.Exit(m.Run())
	}
	if err := role(os.Args[1], os.Args[2]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A child is a real process that plays a role.
type child struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func command(role, dir, id string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()), dir, id)
	cmd.Env = append(os.Environ(), "STORE_TEST_ROLE="+role, "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = os.Stderr
	return cmd
}

func start(t *testing.T, role, dir, id string) *child {
	t.Helper()
	cmd := command(role, dir, id)
	c := &child{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))}
	check(t, c.Start())
	t.Cleanup(c.kill)
	return c
}

func (c *child) kill() {
	_ = c.Process.Kill()
	_ = c.Wait()
}

func (c *child) line() string {
	line, _ := c.out.ReadString('\n')
	return strings.TrimSpace(line)
}

// ready tells the test so, and waits until it closes the child's input.
func ready() error {
	fmt.Println("ready")
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func says(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one that says %q", err, part)
		}
	}
}

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func begin(s *Store, id string) *Run { return must(s.Begin(Info{ID: id})) }

func end(t testing.TB, r *Run) {
	t.Helper()
	check(t, r.End("ok", "", nil, nil))
}

func events(s *Store, id string) (texts []string) {
	for event, err := range s.Events(id) {
		texts = append(texts, string(must(event, err)))
	}
	return texts
}

// eventsError returns the error with which a run's events end, if any.
func eventsError(s *Store, id string) (last error) {
	for _, err := range s.Events(id) {
		last = err
	}
	return last
}

func ids(runs []Info) (all []string) {
	for _, run := range runs {
		all = append(all, run.ID)
	}
	return all
}

// recall commits what is batched, and returns the zero Entry for a miss.
func recall(r *Run, key string) Entry {
	_ = r.flush() // Entry returns its error
	e, found, err := r.Entry(key)
	if must(found, err) != (e.Key != "") {
		panic("Entry's entry and its flag disagree")
	}
	return e
}

const miss = "(miss)"

func call(r *Run, key, task string, anyRun bool) string {
	_ = r.flush() // Call returns its error
	reply, found, err := r.Call(key, task, anyRun)
	if !must(found, err) {
		return miss
	}
	return string(reply)
}

func raw(text string) json.RawMessage { return json.RawMessage(text) }

func number(n int) json.RawMessage { return raw(fmt.Sprint(n)) }

func filler(size int) json.RawMessage { return raw(`"` + strings.Repeat("x", size) + `"`) }

// work stores what a run does for each of n tasks with one model call.
func work(r *Run, n int) {
	event, reply := filler(150), filler(600)
	for i := range n {
		key, path := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, r.id, i))), fmt.Sprintf("items[%d].answer", i)
		r.Append(event)
		r.SaveCall(key, path, reply)
		r.Append(event)
		r.SaveEntry(Entry{key, path, Done, event})
		r.Append(event)
	}
}
