package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

// A counter gives a server's usage for the tokens of each message. It is told how many of them its cache holds.
type counter func(messages []int, cached int) (usage string)

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func promptTokens(n int) string { return fmt.Sprintf(`{"prompt_tokens":%d}`, n) }

func honest(messages []int, _ int) string { return promptTokens(sum(messages)) }

// cutting drops the oldest messages after the system prompt, and then cuts what is still too long down to left.
func cutting(size, left int) counter {
	return func(messages []int, _ int) string {
		for len(messages) > 2 && sum(messages) > size {
			messages = slices.Delete(messages, 1, 2)
		}
		if sum(messages) > size {
			return promptTokens(left)
		}
		return promptTokens(sum(messages))
	}
}

// cuttingOllama is a counter that also says who it is.
func cuttingOllama(size int) counter {
	return func(messages []int, _ int) string {
		return cutting(size, size)(messages, 0) + `,"system_fingerprint":"fp_ollama"`
	}
}

func constant(n int) counter { return func([]int, int) string { return promptTokens(n) } }

func uncached(messages []int, cached int) string { return promptTokens(sum(messages[cached:])) }

// code is a text of about so many tokens, at 4 bytes each.
func code(tokens int) string {
	return strings.Repeat("\tvalue := next(item) // one more\n", tokens*4/33)
}

func TestACutPromptIsAnError(t *testing.T) {
	dense := strings.Repeat(strings.Repeat(" ", 60)+strings.Repeat("-", 60)+strings.Repeat("─", 20)+"\n", 1000)
	for name, tt := range map[string]struct {
		count         counter
		bytesPerToken int
		texts         []string // the task, and then what each tool gave
		cutAt, extra  int      // the request that is cut, from 1; those that test a doubt
	}{
		"far too long":                 {cutting(4096, 4096), 4, []string{code(20_000)}, 1, 0},
		"a little too long":            {cutting(4096, 4096), 4, []string{code(4000)}, 1, 1},
		"cut to half":                  {cutting(4096, 2050), 4, []string{code(4000)}, 1, 1},
		"an unusual context":           {cutting(10_000, 10_000), 4, []string{code(25_000)}, 1, 1},
		"a large result":               {cutting(4096, 4096), 4, []string{code(50), code(6000)}, 2, 1},
		"the task is dropped":          {cutting(4096, 4096), 4, []string{code(2000), code(2500)}, 2, 1},
		"little is left":               {cutting(4096, 4096), 4, []string{code(3600), code(200)}, 2, 1},
		"old results are dropped":      {cutting(8192, 8192), 4, []string{code(900), code(2200), code(2200), code(2200), code(2200)}, 5, 1},
		"a short task is dropped":      {cuttingOllama(4096), 4, []string{code(200), code(3600)}, 2, 1},
		"Ollama with room":             {cuttingOllama(32768), 4, []string{code(200), code(3600), code(3000), code(10)}, 0, 0},
		"Ollama, nearly full":          {cuttingOllama(4096), 4, []string{code(200), code(3000)}, 0, 1},
		"all fits":                     {honest, 4, []string{code(20_000), code(50), code(9000)}, 0, 0},
		"just the size of a context":   {honest, 1, []string{strings.Repeat("x", 8192-len(code(400)))}, 0, 1},
		"no usage":                     {constant(0), 4, []string{code(20_000), code(9000)}, 0, 0},
		"a count that means nothing":   {constant(100), 4, []string{code(20_000), code(9000), code(10)}, 0, 0},
		"only uncached tokens":         {uncached, 4, []string{code(9000), code(3000), code(10), code(1500)}, 0, 0},
		"only uncached, in small ones": {uncached, 3, []string{code(9000), code(3000), code(3000), code(3000)}, 0, 1},
		"spaces and dashes":            {honest, 40, []string{dense, dense}, 0, 0},
		"Chinese":                      {honest, 6, []string{strings.Repeat("缓存从来没有被清空过，所以内存一直增长。", 2000), "好"}, 0, 0},
		"cached tokens apart": {func(messages []int, _ int) string {
			return fmt.Sprintf(`{"prompt_tokens":1500,"prompt_tokens_details":{"cached_tokens":%d}}`, sum(messages)-1500)
		}, 4, []string{code(20_000), code(9000)}, 0, 0},
		"Anthropic's counts": {func(messages []int, _ int) string {
			return fmt.Sprintf(`{"prompt_tokens":1500,"cache_creation_input_tokens":%d}`, sum(messages)-1500)
		}, 4, []string{code(20_000), code(9000)}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var last []model.Message
			requests := 0
			url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
				var body struct{ Messages []model.Message }
				if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
					t.Error(err)
				}
				var tokens []int
				cached := 0
				for i, m := range body.Messages {
					tokens = append(tokens, len(m.Content)/tt.bytesPerToken)
					if i == cached && i < len(last) && last[i].Content == m.Content {
						cached++
					}
				}
				last, requests = body.Messages, requests+1
				fmt.Fprint(w, sse(finish("stop"), `{"choices":[],"usage":`+tt.count(tokens, cached)+`}`))
			})
			c := New(model.Endpoint{BaseURL: url})
			req := model.Request{Messages: []model.Message{{Role: model.RoleSystem, Content: code(400)}}}
			sent, cutAt := 0, 0
			for role := model.RoleUser; sent < len(tt.texts) && cutAt == 0; role = model.RoleTool {
				req.Messages = append(req.Messages, model.Message{Role: role, Content: tt.texts[sent]})
				reply, err := c.Complete(t.Context(), req, nil)
				if sent++; err != nil {
					wantError(t, err, "OLLAMA_CONTEXT_LENGTH")
					equal(t, errors.Is(err, model.ErrUnusable), true)
					cutAt = sent
				}
				req.Messages, req.PreviousTokens = append(req.Messages, reply.Message), reply.PromptTokens
			}
			equal(t, []int{cutAt, requests - sent}, []int{tt.cutAt, tt.extra})
		})
	}
}
