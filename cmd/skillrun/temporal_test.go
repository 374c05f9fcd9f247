package main

// Here `skillrun` is skillrun-temporal, with a real server and a task queue for each script. The scripts
// in testdata/temporal have the one-machine program at $LOCAL, and these commands too:
//
//	worker [FLAG…]     start a worker, and wait until it is ready
//	worker -kill N     kill the Nth at once
//	alike CODE ARG…    both programs exit with CODE, and print the same record but for ids and times

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/run/temporal/devserver"
)

// onWorkers are the scripts of testdata/script that must pass unchanged on two workers.
var onWorkers = []string{
	"ask", "batch_review", "compat_delegate", "compat_question", "compat_skill_tool", "exit_codes",
	"permit_terminal", "retry_writes", "shortfalls", "signal", "store_budget", "store_cache", "store_resume",
}

func TestTemporal(t *testing.T) {
	c := newCluster(t)
	local, err := exec.LookPath("skillrun")
	if err != nil {
		t.Fatal(err)
	}
	params := func(workers int) testscript.Params {
		p := scripts()
		p.UpdateScripts = false
		p.Condition = func(name string) (bool, error) {
			if name == "workers" {
				return true, nil
			}
			return condition(name)
		}
		p.Cmds["worker"], p.Cmds["alike"] = bind(c.workerCommand, 0), bind((*script).alike, 2)
		p.Setup = func(env *testscript.Env) error {
			err := setUp(env)
			env.Vars = append(env.Vars, append(c.variables(env.Getenv("PATH")), "LOCAL="+local)...)
			for range workers {
				env.Defer(c.startWorker(env.T().(testing.TB), env.Vars))
			}
			return err
		}
		return p
	}
	t.Run("Language", func(t *testing.T) {
		t.Parallel()
		p := params(2)
		for _, name := range onWorkers {
			p.Files = append(p.Files, filepath.Join(p.Dir, name+".txtar"))
		}
		p.Dir = ""
		testscript.Run(t, p)
	})
	t.Run("Cluster", func(t *testing.T) {
		t.Parallel()
		p := params(0)
		p.Dir = filepath.Join(testdata, "temporal")
		testscript.Run(t, p)
	})
}

// A cluster is a server, and a folder in which skillrun-temporal is called skillrun.
type cluster struct {
	address, bin string
	stops        sync.Map // from each *script to the functions that kill its workers
}

func newCluster(t testing.TB) *cluster {
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need signals")
	}
	c := &cluster{address: devserver.Address(t), bin: t.TempDir()}
	if said, err := exec.Command("go", "build", "-o", filepath.Join(c.bin, "skillrun"), "../skillrun-temporal").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return c
}

// variables name the cluster, and a new task queue.
func (c *cluster) variables(path string) []string {
	return []string{"PATH=" + c.bin + string(filepath.ListSeparator) + path, "TEMPORAL_ADDRESS=" + c.address, "TEMPORAL_TASK_QUEUE=" + rand.Text()}
}

func (c *cluster) startWorker(t testing.TB, env []string, flags ...string) (kill func()) {
	cmd := exec.Command(filepath.Join(c.bin, "skillrun"), append([]string{"worker"}, flags...)...)
	cmd.Dir, cmd.Env = c.bin, env
	pipe, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	log := bufio.NewReader(pipe)
	if first, _ := log.ReadString('\n'); !strings.HasPrefix(first, "Working on") {
		t.Errorf("the worker did not start: %s", first)
	}
	rest := make(chan []byte, 1)
	go func() { said, _ := io.ReadAll(log); rest <- said }()
	return sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // a script may have done it
		if said := <-rest; len(said) > 0 {
			t.Logf("a worker said:\n%.3000s", said)
		}
		_ = cmd.Wait()
	})
}

func (c *cluster) workerCommand(s *script, args []string) {
	known, _ := c.stops.LoadOrStore(s, []func(){})
	kills := known.([]func())
	if len(args) == 2 && args[0] == "-kill" {
		kills[s.number(args[1])-1]()
		return
	}
	var env []string
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "SKILLRUN_HOME", "SKILLRUN_API_KEY", "TEMPORAL_ADDRESS", "TEMPORAL_TASK_QUEUE"} {
		env = append(env, name+"="+s.Getenv(name))
	}
	kill := c.startWorker(s.t, env, args...)
	s.Defer(kill)
	c.stops.Store(s, append(kills, kill))
}

func (s *script) alike(args []string) {
	var records []map[string]any
	for _, program := range []string{s.Getenv("LOCAL"), "skillrun"} {
		s.exits(slices.Concat(args[:1], []string{program}, args[1:], []string{"--json", "--no-cache"}))
		var record map[string]any
		s.Check(json.Unmarshal([]byte(s.ReadFile("stdout")), &record))
		delete(record, "run")
		for _, step := range record["steps"].([]any) {
			delete(step.(map[string]any), "ms")
		}
		records = append(records, record)
	}
	if diff := cmp.Diff(records[0], records[1]); diff != "" {
		s.Fatalf("the records differ (-local +temporal):\n%s", diff)
	}
}

// BenchmarkTemporal runs 160 prompts of 500 ms on workers that each do 8 tasks at a time, so one worker can
// reach 16 a second. With a model that answers at once, it shows what a task costs.
func BenchmarkTemporal(b *testing.B) {
	const items, tasks = 160, 8
	c, dir := newCluster(b), b.TempDir()
	skill := fmt.Sprintf("---\ndescription: Fans out\n---\n## Answers\n```yaml step\nfor: n in 1..%d\n```\nItem {{ n }}.\n", items)
	if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(skill), 0o666); err != nil {
		b.Fatal(err)
	}
	for _, load := range []struct {
		latency time.Duration
		workers int
	}{{500 * time.Millisecond, 1}, {500 * time.Millisecond, 2}, {0, 2}} {
		b.Run(fmt.Sprintf("call=%s/workers=%d", load.latency, load.workers), func(b *testing.B) {
			model, err := scripted.Start(func(context.Context, scripted.Request) scripted.Answer {
				time.Sleep(load.latency)
				return scripted.Answer{Text: "Done."}
			})
			if err != nil {
				b.Fatal(err)
			}
			defer model.Close()
			env := append(c.variables(""), "SKILLRUN_HOME="+b.TempDir())
			for range load.workers {
				defer c.startWorker(b, env, "--tasks", fmt.Sprint(tasks))()
			}
			for b.Loop() {
				cmd := exec.Command(filepath.Join(c.bin, "skillrun"), dir, "--base-url", model.URL, "--model", "scripted", "--concurrency", "32", "-q")
				cmd.Dir, cmd.Env = dir, env
				if said, err := cmd.CombinedOutput(); err != nil || strings.Count(string(said), "Done.") != items {
					b.Fatalf("%v: %s", err, said)
				}
			}
			b.ReportMetric(float64(items*b.N)/b.Elapsed().Seconds(), "tasks/s")
		})
	}
}
