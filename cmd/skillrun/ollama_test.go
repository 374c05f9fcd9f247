package main

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
	"skillrun/internal/view/report"
)

// TestOllama meets the real server on its default settings. Its models are constructed, play a script, and count their tokens exactly.
func TestOllama(t *testing.T) {
	for _, program := range []string{"ollama", "python3"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on the PATH; the test needs Ollama, and Python to construct its models", program)
		}
	}
	const word, half = "OneTokenOfTheModelThatIsFortyBytesInSize", "ATokenHalfAsLongAsIt"
	const noFindings = `submit_result {"findings":[]}`
	o := startOllama(newRig(t, "-- note.txt --\nA note.\n-- look/SKILL.md --\n---\ndescription: Looks at a note\n---\n"+
		"## Look\n```yaml step\ntools: Read\noutput:\n  seen: bool\n```\nLook.\n"))
	o.create("looker", `Read {"file_path":"note.txt"}`, `submit_result {"seen":true}`)
	o.create("large", "--context", "131072", "--word", word, "--word", half, noFindings, noFindings)
	o.create("small", "--context", "4096", noFindings, noFindings)

	t.Run("holds a tool conversation", func(t *testing.T) {
		for _, args := range [][]string{
			{"--model", "looker", "--base-url", o.url + "/v1"},
			{"--model", "looker", "--base-url", o.url, "--api", "anthropic"},
			{"--model", "looker", "--base-url", o.url + "/v1", "--api", "ollama"},
			{"--model", "ollama/looker"},
		} {
			record, printed := o.run(append(args, "./look")...)
			if got := shape.Text(record.Result); got != `{"seen":true}` || record.Usage.Calls != 2 || record.Usage.InputTokens == 0 {
				t.Errorf("%q: %+v gave %s\n%s", args, record.Usage, got, printed)
			}
		}
	})

	t.Run("says what it lacks", func(t *testing.T) {
		if record, printed := o.run("./look", "--model", "ollama/absent"); record.Status == engine.OK || !strings.Contains(printed, "`ollama pull absent`") {
			t.Errorf("a missing model gave the status %s and:\n%s", record.Status, printed)
		}
		record, printed := o.run("./look", "--model", "ollama/looker", "--effort", "high")
		if record.Status != engine.OK || !strings.Contains(printed, "refuses the effort high") {
			t.Errorf("a model that cannot think gave the status %s and:\n%s", record.Status, printed)
		}
	})

	const lines, wordsInLine = 230, 10
	review := func(model, text string) (report.Record, string) {
		o.check(os.WriteFile(filepath.Join(o.dir, "note.txt"), []byte(text), 0o600))
		return o.run("code-review", "--args", "uncommitted", "--model", model)
	}
	for _, line := range []string{"init -q", "add .", "-c user.name=A -c user.email=a@example.com commit -qm First"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(line)...)
		git.Dir, git.Env = o.dir, []string{"HOME=" + o.home}
		o.check(git.Run())
	}
	large := strings.Repeat(strings.Repeat(word, wordsInLine)+"\n", lines) // 90 KB

	t.Run("reads all of a large review", func(t *testing.T) {
		// Two changes of one size are split alike. In the second each word is two tokens, and the server must count every one.
		first, _ := review("ollama/large", large)
		second, printed := review("ollama/large", strings.ReplaceAll(large, word, half+half))
		added := second.Usage.InputTokens - first.Usage.InputTokens
		if second.Status != engine.OK || added != lines*wordsInLine || first.Usage.InputTokens <= 4096*first.Usage.Calls { // Ollama's default context
			t.Errorf("the status is %s, and the server counted %d more than %+v:\n%s", second.Status, added, first.Usage, printed)
		}
	})

	t.Run("refuses one that cannot fit", func(t *testing.T) {
		record, printed := review("ollama/small", large)
		if record.Status == engine.OK || record.Usage.InputTokens > 0 || !strings.Contains(printed, "use one with a larger context") {
			t.Errorf("the status is %s, with %+v:\n%s", record.Status, record.Usage, printed)
		}
	})
}

// An ollamaRig is a rig with a real Ollama at its url.
type ollamaRig struct{ *rig }

func startOllama(r *rig) ollamaRig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	r.url = "http://" + listener.Addr().String()
	r.check(listener.Close())
	log, err := os.Create(filepath.Join(r.home, "server.log"))
	r.check(err)
	defer log.Close()

	o := ollamaRig{r}
	server := o.ollama("serve")
	server.Stdout, server.Stderr = log, log
	server.Cancel, server.WaitDelay = func() error { return server.Process.Signal(syscall.SIGTERM) }, 10*time.Second // so that it ends its runners
	r.check(server.Start())
	r.Cleanup(func() { _ = server.Wait() }) // the test's context has ended it
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get(r.url + "/api/version"); err == nil {
			response.Body.Close()
			return o
		}
	}
	printed, _ := os.ReadFile(log.Name())
	r.Fatalf("the server did not get ready:\n%s", printed)
	return o
}

func (o ollamaRig) ollama(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(o.Context(), "ollama", args...)
	cmd.Dir, cmd.Env = o.home, []string{"HOME=" + o.home, "OLLAMA_HOST=" + o.url, "OLLAMA_NO_CLOUD=1"}
	return cmd
}

// create constructs a model, and gives it to the server. Args are for construct.py, with two turns.
func (o ollamaRig) create(name string, args ...string) {
	modelfile, err := os.ReadFile(filepath.Join(testdata, "llama", "Modelfile"))
	o.check(err)
	o.check(os.WriteFile(filepath.Join(o.home, "Modelfile"), modelfile, 0o600))
	args = append([]string{filepath.Join(testdata, "llama", "construct.py"), filepath.Join(o.home, "model.gguf")}, args...)
	for _, cmd := range []*exec.Cmd{exec.CommandContext(o.Context(), "python3", args...), o.ollama("create", name)} {
		if printed, err := cmd.CombinedOutput(); err != nil {
			o.Fatalf("cannot create the model %s: %v\n%s", name, err, printed)
		}
	}
}

// run returns the record of a command line, however it ends, and all that it printed.
func (o ollamaRig) run(args ...string) (record report.Record, printed string) {
	var progress strings.Builder
	cmd := o.command(append(args, "--json")...)
	cmd.Env, cmd.Stderr = append(cmd.Env, "SKILLRUN_BASE_URL=", "OLLAMA_HOST="+strings.TrimPrefix(o.url, "http://")), &progress
	result, _ := cmd.Output()
	_ = json.Unmarshal(result, &record) // without one, no status is OK
	return record, progress.String() + string(result)
}
