package engine_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sync/errgroup"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/journal"
	"skillrun/internal/store"
	"skillrun/planner"
	"skillrun/skill"
)

const (
	forks, atOnce = 1000, 64
	words         = 20 // a chunk each, between the first chunk and the last
	latency       = 50 * time.Millisecond
)

func fanOut(b *testing.B, items int) (*planner.Plan, *skill.Library) {
	text := fmt.Sprintf("## Answers\n```yaml step\nfor: n in 1..%d\n```\nAnswer question {{ n }}.\n", items)
	library, err := skill.NewLibrary(skill.Places{
		Workspace: b.TempDir(), Skills: fstest.MapFS{"wide/SKILL.md": {Data: []byte(text)}}, Agents: agents.Builtin,
	})
	if err != nil {
		b.Fatal(err)
	}
	wide, err := library.Skill("builtin:wide", nil)
	if err != nil {
		b.Fatal(err)
	}
	plan, problems := planner.Compile(wide, library, nil)
	if plan == nil {
		b.Fatal(problems)
	}
	return plan, library
}

// streaming serves one scripted answer. Its chunks are made beforehand, so that the clients' cost shows.
func streaming(b *testing.B) string {
	chunk := func(delta, finish, usage string) string {
		return `data: {"id":"1","object":"chat.completion.chunk","model":"scripted","choices":[{"index":0,"delta":` +
			delta + `,"finish_reason":` + finish + `}]` + usage + "}\n\n"
	}
	chunks := slices.Concat(
		[]string{chunk(`{"role":"assistant"}`, "null", "")},
		slices.Repeat([]string{chunk(`{"content":"word"}`, "null", "")}, words),
		[]string{chunk(`{}`, `"stop"`, `,"usage":{"prompt_tokens":900,"completion_tokens":20}`) + "data: [DONE]\n\n"},
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		start := time.Now()
		w.Header().Set("Content-Type", "text/event-stream")
		for i, chunk := range chunks {
			time.Sleep(time.Until(start.Add(latency * time.Duration(i+1) / time.Duration(len(chunks)))))
			_, _ = io.WriteString(w, chunk)
			w.(http.Flusher).Flush()
		}
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// BenchmarkStreams compares the whole path of a fork with the least that a Go program could do.
// The memory is that of the process, server included, so run each part on its own for that.
func BenchmarkStreams(b *testing.B) {
	url, want := streaming(b), slices.Repeat([]any{strings.Repeat("word", words)}, forks)
	measure := func(b *testing.B, run func() (answers []any, err error)) {
		for b.Loop() {
			if answers, err := run(); err != nil || !slices.Equal(answers, want) {
				b.Fatalf("wrong answers, with error %v", err)
			}
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB-from-OS")
	}

	plan, library := fanOut(b, forks)
	b.Setenv("SKILLRUN_API_KEY", "")
	run := func(config agents.Config, options engine.Options) ([]any, error) {
		config.Library, config.Model, config.BaseURL = library, "scripted", url
		runner, err := agents.NewRunner(config)
		if err != nil {
			return nil, err
		}
		defer runner.Close()
		options.Runner, options.Concurrency = runner, atOnce
		result, _ := engine.Run(b.Context(), plan, options)
		answers, _ := result.Value.([]any)
		return answers, result.Err
	}

	b.Run("engine", func(b *testing.B) {
		measure(b, func() ([]any, error) { return run(agents.Config{}, engine.Options{Observe: func(engine.Event) {}}) })
	})
	b.Run("stored", func(b *testing.B) {
		dir := b.TempDir()
		measure(b, func() ([]any, error) {
			runs, err := store.Open(dir)
			if err != nil {
				return nil, err
			}
			defer runs.Close()
			stored, err := runs.Begin(store.Info{ID: rand.Text()})
			if err != nil {
				return nil, err
			}
			j := journal.New(stored, journal.Options{})
			answers, err := run(agents.Config{Memory: j}, engine.Options{Journal: j, Observe: j.Observe})
			return answers, errors.Join(err, stored.End(string(engine.OK), "", nil, nil))
		})
	})
	b.Run("plain", func(b *testing.B) {
		measure(b, func() ([]any, error) {
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
			defer client.CloseIdleConnections()
			var group errgroup.Group
			group.SetLimit(atOnce)
			answers := make([]any, forks)
			for i := range answers {
				group.Go(func() (err error) {
					answers[i], err = ask(client, url, i)
					return err
				})
			}
			return answers, group.Wait()
		})
	})
}

func ask(client *http.Client, url string, n int) (string, error) {
	body := fmt.Sprintf(`{"model":"scripted","stream":true,"messages":[{"role":"user","content":"Answer question %d."}]}`, n)
	response, err := client.Post(url+"/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer strings.Builder
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok && string(data) != "[DONE]" {
			var chunk struct {
				Choices []struct{ Delta struct{ Content string } }
			}
			if err := json.Unmarshal(data, &chunk); err != nil {
				return "", err
			}
			answer.WriteString(chunk.Choices[0].Delta.Content)
		}
	}
	return answer.String(), lines.Err()
}

type instant struct{}

func (instant) Run(ctx context.Context, job *engine.Job) (any, error) {
	release, err := job.Slot(ctx)
	if err == nil {
		release(false)
	}
	return "answer", err
}

// BenchmarkItems shows the engine's own cost for an item, which must not grow with the fan-out.
func BenchmarkItems(b *testing.B) {
	for _, items := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			plan, _ := fanOut(b, items)
			b.ReportAllocs()
			for b.Loop() {
				if result, _ := engine.Run(b.Context(), plan, engine.Options{Runner: instant{}, Concurrency: atOnce}); result.Status != engine.OK {
					b.Fatal(result.Err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items), "ns/item")
		})
	}
}
