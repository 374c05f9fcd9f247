package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"skillrun/internal/lang/shape"
)

// TestLlamaServer meets the real server's protocol, templates and parser. Its model is constructed, and plays a script.
func TestLlamaServer(t *testing.T) {
	for _, program := range []string{"llama-server", "python3"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on the PATH; the test needs llama.cpp's server, and Python to construct its model", program)
		}
	}
	r := newRig(t, "-- note.txt --\nA note.\n-- look/SKILL.md --\n---\ndescription: Looks at a note\ninputs:\n  count: 1\n---\n"+
		"## Looks\n```yaml step\nfor: n in 1..inputs.count\ntools: Read\noutput:\n  seen: bool\n```\nLook {{ n }}.\n")
	model := filepath.Join(r.home, "scripted.gguf")
	construct := exec.CommandContext(t.Context(), "python3", filepath.Join(testdata, "llama", "construct.py"), model,
		`Read {"file_path":"note.txt"}`, `submit_result {"seen":true}`)
	if printed, err := construct.CombinedOutput(); err != nil {
		t.Fatalf("cannot construct the model: %v\n%s", err, printed)
	}
	r.startLlama(model)

	for api, conversations := range map[string]int{"chat": 200, "anthropic": 20} {
		record := r.finish("./look", "--concurrency", "32", "--api", api, "--count", strconv.Itoa(conversations))
		want := shape.Text(slices.Repeat([]any{map[string]any{"seen": true}}, conversations))
		if got := shape.Text(record.Result); got != want || record.Usage.Calls != 2*conversations || record.Usage.InputTokens == 0 {
			t.Errorf("%s: %+v gave %.500s", api, record.Usage, got)
		}
	}
}

func (r *rig) startLlama(model string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	r.check(listener.Close())
	log, err := os.Create(filepath.Join(r.home, "server.log"))
	r.check(err)
	defer log.Close()

	server := exec.CommandContext(r.Context(), "llama-server", "--model", model, "--host", "127.0.0.1", "--port", port,
		"--offline", "--jinja", "--ctx-size", "16384", "--parallel", "4", "--predict", "256", "--threads", "1")
	server.Env, server.Stdout, server.Stderr = []string{"HOME=" + r.home}, log, log
	r.check(server.Start())
	r.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it

	r.url = fmt.Sprintf("http://127.0.0.1:%s/v1", port)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get(r.url + "/health"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return
			}
		}
	}
	printed, _ := os.ReadFile(log.Name())
	r.Fatalf("the server did not get ready:\n%s", printed)
}
