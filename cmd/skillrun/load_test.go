package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/lang/shape"
)

const echoSkill = "-- echo/SKILL.md --\n---\ndescription: Asks many questions\ninputs:\n  items: 1\ncache: true\n---\n" +
	"## Answers\n```yaml step\nfor: n in 1..inputs.items\n```\n$ARGUMENTS {{ n }}\n"

func echoes(arguments string, items int) string {
	answers := make([]any, items)
	for i := range answers {
		answers[i] = fmt.Sprint(arguments, " ", i+1)
	}
	return shape.Text(answers)
}

func TestAThrottledRunSlowsDownAndLosesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, echoSkill)
	var requests, refusals atomic.Int64
	room := make(chan struct{}, 4)
	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		requests.Add(1)
		select {
		case room <- struct{}{}:
			time.Sleep(20 * time.Millisecond)
			<-room
			return scripted.Answer{Text: request.User()}
		default:
			refusals.Add(1)
			return scripted.Answer{Status: http.StatusTooManyRequests}
		}
	})
	record := r.finish("./echo", "--args", "item", "--items", "200", "--concurrency", "32")
	if got := shape.Text(record.Result); got != echoes("item", 200) || record.Usage.Calls != 200 {
		t.Errorf("%d calls gave %s", record.Usage.Calls, got)
	}
	t.Logf("%d of %d requests were refused", refusals.Load(), requests.Load())
	if refusals.Load() == 0 || 4*refusals.Load() >= requests.Load() {
		t.Error("want some refused, and fewer than a quarter")
	}
}

func TestSixteenProcessesShareAStore(t *testing.T) {
	t.Parallel()
	const processes, items = 16, 20
	r := newRig(t, echoSkill)
	var begun sync.WaitGroup
	begun.Add(processes)
	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		if strings.HasSuffix(request.User(), " 1") {
			begun.Done()
			begun.Wait()
		}
		return scripted.Answer{Text: request.User()}
	})
	var all sync.WaitGroup
	for i := range processes {
		all.Go(func() {
			name := fmt.Sprint("process", i)
			first := r.finish("./echo", "--args", name, "--items", fmt.Sprint(items))
			again, shown := r.finish("./echo", "--args", name, "--items", fmt.Sprint(items)), r.finish("show", first.Run)
			if shape.Text(shown.Result) != echoes(name, items) || shown.Usage.Calls != items || again.Usage.CachedCalls != items {
				t.Errorf("%s stored %v with %+v, and then used %+v", name, shown.Result, shown.Usage, again.Usage)
			}
		})
	}
	all.Wait()
	listing, err := r.command("runs", "--json").Output()
	r.check(err)
	var runs []struct{ Run, Skill, Status string }
	if r.check(json.Unmarshal(listing, &runs)); len(runs) != 2*processes {
		t.Errorf("%d runs are listed, want %d", len(runs), 2*processes)
	}
}

// streams serves the texts in turn, and then the last again. One that ends in a space is cut off there.
func (r *rig) streams(inputTokens int, texts ...string) *atomic.Int64 {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		text := texts[min(int(requests.Add(1)), len(texts))-1]
		if fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", text); !strings.HasSuffix(text, " ") {
			fmt.Fprintf(w, `data: {"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`+"\n\n", inputTokens)
		}
	}))
	r.Cleanup(server.Close)
	r.url = server.URL
	return &requests
}

func TestACutStreamIsNeitherUsedNorCached(t *testing.T) {
	t.Parallel()
	r := newRig(t, echoSkill)
	requests := r.streams(9, "Half of ", "All of it")
	for range 2 {
		if got := shape.Text(r.finish("./echo").Result); got != `["All of it"]` || requests.Load() != 2 {
			t.Errorf("%d requests gave %s", requests.Load(), got)
		}
	}
}

func TestABudgetThatCannotHoldSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t, echoSkill)
	r.streams(0, "An answer")
	printed, err := r.command("./echo", "--items", "3", "--max-tokens", "1").CombinedOutput()
	if r.check(err); strings.Count(string(printed), "reports no tokens") != 1 {
		t.Errorf("want one warning in:\n%s", printed)
	}
}

func TestACutPromptFailsAndIsNotCached(t *testing.T) {
	t.Parallel()
	r := newRig(t, echoSkill)
	requests := r.streams(4096, "An answer")
	for range 2 {
		before := requests.Load()
		printed, err := r.command("./echo", "--args", strings.Repeat("word ", 5000)).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), "OLLAMA_CONTEXT_LENGTH") || requests.Load() == before {
			t.Errorf("want a new request and a failure with its cure, got %v:\n%s", err, printed)
		}
	}
}
