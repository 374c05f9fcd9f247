package main

// The scripts in testdata/script run the real program. One of them:
//
//	go test ./cmd/skillrun -run Script/NAME [-v] [-update]
//
// A script starts in $WORK, with HOME at $WORK/home, SKILLRUN_HOME at $WORK/state,
// the bundled skills' sources at $EXAMPLES, a git identity, and no model. Beside
// testscript's own commands it has these:
//
//	exits CODE PROGRAM ARG…  exec, and want exactly that exit code
//	json COND…               stdout is a JSON object whose fields meet each COND; `it` is the whole value
//	golden NAME              stdout equals testdata/golden/NAME, with BASE..HEAD for a range of commit ids
//	replace FILE OLD NEW     edit a file, which must hold OLD
//	repo [DIR=N…]            commit the folder repo to main, and enter it; each DIR=N adds DIR/f1.go
//	                         to fN.go, whose line 3 is `var Value = 1`, in one commit on the branch topic
//	endpoint FILE            serve the scripted answers in FILE, name them as the model, and start a new log
//	endpoint -anthropic FILE the same through the Messages API, where a request that breaks a rule fails the script
//	endpoint -down           stop serving, and go on naming that address
//	asked N [MATCH]          exactly N requests in the log meet MATCH
//	expect STATE…            each STATE holds now
//	await STATE              wait until it does
//	signal INT|TERM          send it to the last `! exec … &`; after `wait`, `exits CODE` checks its code
//
// COND, MATCH and STATE are expr expressions (https://expr-lang.org). A STATE sees
// `requests` (the log), `peak` (the most that were in flight at once) and exists(FILE).
// A MATCH sees those, and the fields of one request:
//
//	system, task, last   the system prompt, the first user message, the newest message
//	text                 all messages, joined
//	results              the tool results so far, a list
//	roles, tools         each message's role; the names of the offered tools
//	schemas              the parameters of each offered tool, as JSON by its name
//	turn, number         the answers so far in its conversation; its place in the log, from 1
//	echoes               how many of those answers brought their thinking back, with -anthropic
//	model, effort, key   the model's name; the effort asked of it; the bearer token
//
// An answers file is a YAML list in which $WORK is replaced. The first entry that
// fits a request answers it, and a request that none fits fails the script.
//
//	- when: system contains "review" && turn == 0   # a MATCH; without one, any request
//	  hold: peak >= 3                               # a STATE to wait for; "false" never answers
//	  calls:                                        # arguments that are a string go out as they are
//	    - Read: {file_path: a.go}
//	    - Grep: {pattern: TODO}
//	- submit: {findings: []}                        # short for a call of submit_result
//	- {text: Half an answ, finish: length}
//	- {status: 404, error: no such model}

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/expr-lang/expr"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"skillrun/internal/lang/shape"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const testdata = "../../testdata"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gh": runFakeForgeProgram, "glab": runFakeForgeProgram, "skillrun": main, "mcp-notes": serveNotes, "fake-claude": runFakeClaude})
}

func TestScript(t *testing.T) { testscript.Run(t, scripts()) }

func scripts() testscript.Params {
	return testscript.Params{
		Dir: filepath.Join(testdata, "script"), Setup: setUp, UpdateScripts: *update, RequireUniqueNames: true, Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    bind((*script).exits, 1),
			"action":   bind((*script).action, 1),
			"json":     bind((*script).json, 1),
			"golden":   bind((*script).golden, 1),
			"forge":    bind((*script).forge, 1),
			"replace":  bind((*script).replace, 3),
			"repo":     bind((*script).repo, 0),
			"endpoint": bind((*script).serve, 1),
			"asked":    bind((*script).asked, 1),
			"expect":   bind((*script).expect, 1),
			"await":    bind((*script).await, 1),
			"signal":   bind((*script).signal, 1),
			"web":      bind((*script).web, 0),
		},
	}
}

// A script is what the commands of one file share.
type script struct {
	*testscript.TestScript
	t         testing.TB
	endpoint  *endpoint
	signalled *exec.Cmd
}

type scriptKey struct{}

func setUp(env *testscript.Env) error {
	env.Values[scriptKey{}] = &script{t: env.T().(testing.TB), endpoint: &endpoint{}}
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		return err
	}
	home := filepath.Join(env.WorkDir, "home")
	env.Vars = append(env.Vars,
		"HOME="+home, "USERPROFILE="+home, "SKILLRUN_HOME="+filepath.Join(env.WorkDir, "state"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir), "LC_ALL=C",
		"EXAMPLES="+examples, "GORACE=atexit_sleep_ms=0")
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env.Vars = append(env.Vars, role+"_NAME=test", role+"_EMAIL=test@example.invalid", role+"_DATE=2020-01-01T00:00:00Z")
	}
	return os.MkdirAll(home, 0o777)
}

func bind(command func(*script, []string), fewestArgs int) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < fewestArgs {
			ts.Fatalf("this command takes no ! and at least %d arguments; see script_test.go", fewestArgs)
		}
		s := ts.Value(scriptKey{}).(*script)
		s.TestScript = ts
		command(s, args)
	}
}

func (s *script) number(text string) int {
	n, err := strconv.Atoi(text)
	s.Check(err)
	return n
}

func (s *script) exits(args []string) {
	code := 0
	if len(args) == 1 {
		if s.signalled == nil {
			s.Fatalf("exits needs a program, or a signal before it")
		}
		code = s.signalled.ProcessState.ExitCode()
	} else if err := s.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			s.Check(err)
		}
		code = exit.ExitCode()
	}
	if code != s.number(args[0]) {
		s.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

func (s *script) signal(args []string) {
	running := s.BackgroundCmds()
	signal := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM}[args[0]]
	if signal == nil || len(running) == 0 {
		s.Fatalf("signal takes INT or TERM, after a command in the background")
	}
	s.signalled = running[len(running)-1]
	s.Check(s.signalled.Process.Signal(signal))
}

func (s *script) json(conditions []string) {
	value, err := shape.ParseJSON(s.ReadFile("stdout")) // keeps whole numbers as int, as expr's literals are
	s.Check(err)
	fields := map[string]any{"it": value}
	if object, ok := value.(map[string]any); ok {
		maps.Copy(fields, object)
	}
	s.require(conditions, fields)
}

func (s *script) require(conditions []string, env any) {
	for _, condition := range conditions {
		ok, err := holds(condition, env)
		if s.Check(err); !ok {
			s.Fatalf("not true: %s", condition)
		}
	}
}

// holds refuses a name that env lacks, so that a slip in a script cannot pass.
func holds(condition string, env any) (bool, error) {
	program, err := expr.Compile(condition, expr.Env(env), expr.AsBool())
	if err != nil {
		return false, err
	}
	result, err := expr.Run(program, env)
	return result == true, err
}

var commitRange = regexp.MustCompile(`\b[0-9a-f]{7}\.\.[0-9a-f]{7}\b`)

func (s *script) golden(args []string) {
	path, got := filepath.Join(testdata, "golden", args[0]), commitRange.ReplaceAllString(s.ReadFile("stdout"), "BASE..HEAD")
	if *update {
		s.Check(os.WriteFile(path, []byte(got), 0o666))
	}
	want, err := os.ReadFile(path)
	s.Check(err)
	if diff := cmp.Diff(string(want), got); diff != "" {
		s.Fatalf("stdout differs from %s; -update rewrites it (-want +got):\n%s", args[0], diff)
	}
}

func (s *script) replace(args []string) {
	text := s.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		s.Fatalf("%s does not hold %q", args[0], args[1])
	}
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}

func (s *script) repo(args []string) {
	git := func(args ...string) { s.Check(s.Exec("git", args...)) }
	commit := func(message string) {
		git("add", "--all")
		git("commit", "--quiet", "--allow-empty", "--message", message)
	}
	s.Check(os.MkdirAll(s.MkAbs("repo"), 0o777))
	s.Check(s.Chdir("repo"))
	git("init", "--quiet", "--initial-branch=main", "--template=")
	commit("Start")
	if len(args) == 0 {
		return
	}
	git("switch", "--quiet", "--create", "topic")
	for _, arg := range args {
		dir, count, _ := strings.Cut(arg, "=")
		s.Check(os.MkdirAll(s.MkAbs(dir), 0o777))
		for i := range s.number(count) {
			path := filepath.Join(s.MkAbs(dir), fmt.Sprintf("f%d.go", i+1))
			s.Check(os.WriteFile(path, []byte("package p\n\nvar Value = 1\n"), 0o666))
		}
	}
	commit("Change")
}
