package anthropictest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func parse(fields string) (*request, error) {
	fields = strings.ReplaceAll(fields, "MARK", `"cache_control":{"type":"ephemeral"}`)
	return read(http.Header{"Anthropic-Version": {"2023-06-01"}}, []byte(`{"model":"m","max_tokens":9,"stream":true,`+fields+`}`))
}

func mustParse(t *testing.T, fields string) *request {
	t.Helper()
	r, err := parse(fields)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// messages returns turns that alternate, from the user's on.
func messages(contents ...string) string {
	for i, content := range contents {
		contents[i] = fmt.Sprintf(`{"role":%q,"content":[%s]}`, []string{"user", "assistant"}[i%2], content)
	}
	return `"messages":[` + strings.Join(contents, ",") + `]`
}

func TestRules(t *testing.T) {
	const (
		text, other, marked = `{"type":"text","text":"a"}`, `{"type":"text","text":"b"}`, `{"type":"text","text":"a",MARK}`
		call, result        = `{"type":"tool_use","id":"c","name":"T","input":{}}`, `{"type":"tool_result","tool_use_id":"c","content":"r"}`
		tools               = `"tools":[{"name":"T","input_schema":{"type":"object"}}],`
	)
	answerTo := func(turns ...string) string {
		return fmt.Sprintf(`{"type":"thinking","thinking":"t","signature":%q},`, mustParse(t, messages(turns...)).sign("t")) + text
	}
	first := answerTo(text)
	second := answerTo(text, first, text)
	third := answerTo(text, first, text, second, text)
	for fields, want := range map[string]string{
		messages(marked, first, text, second, text, third, text): "<nil>",
		messages(text, text, text, second, text, third, text):    "<nil>",
		messages(text, first, text, text, text, third, text):     "bound to a different conversation",
		messages(other, first, text):                             "bound to a different conversation",
		tools + messages(text, first, text):                      "bound to a different conversation",
		`"system":"s",` + messages(text, first, text):            "bound to a different conversation",

		messages(text, call, result+","+text): "<nil>",
		messages(text, call, text+","+result): "must come first",
		messages(text, text, result):          "has no `tool_use`",
		messages(text, "", text):              "non-empty content",
		messages(text, text):                  "end with a user message",

		messages(text, call+","+strings.Replace(call, `"c"`, `"d"`, 1), result): "without `tool_result`",
		messages(`{"type":"text","text":" "}`):                                  "non-whitespace",
		messages(strings.Repeat(marked+",", 4) + marked):                        "at most 4",
		tools + `"tool_choice":{"type":"any"},` + messages(text):                "cannot be forced",
		`"store":false,` + messages(text):                                       "unknown field",
	} {
		if _, err := parse(fields); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngives %v, want %s", fields, err, want)
		}
	}
}

func TestBills(t *testing.T) {
	const word, markedWord = `{"type":"text","text":"word"}`, `{"type":"text","text":"word",MARK}`
	long := `{"type":"text","text":"` + strings.Repeat("word", minCached) + `"`
	s := &Server{cache: map[string]time.Time{}}
	for _, tt := range []struct {
		what, fields string
		begins       bool // its response, before the next request
		want         Bill
	}{
		{"too short", messages(markedWord), true, Bill{Uncached: 1}},
		{"no mark", messages(long + "}"), true, Bill{Uncached: 4096}},
		{"the first", messages(long + ",MARK}," + word), false, Bill{Written: 4096, Uncached: 1}},
		{"too early", messages(long + ",MARK}"), true, Bill{Written: 4096}},
		{"a mark on the request", "MARK," + messages(long+"},"+markedWord), false, Bill{Read: 4096, Written: 1}},
		{"within the look-back", messages(long + "}," + strings.Repeat(word+",", 18) + markedWord), false, Bill{Read: 4096, Written: 19}},
		{"beyond it", messages(long + "}," + strings.Repeat(word+",", 19) + markedWord), false, Bill{Written: 4116}},
		{"another system prompt", `"system":"word",` + messages(long+",MARK}"), false, Bill{Written: 4097}},
		{"another effort", `"output_config":{"effort":"low"},` + messages(long+",MARK}"), false, Bill{Written: 4096}},
	} {
		got, entries := s.lookUp(mustParse(t, tt.fields))
		if got != tt.want {
			t.Errorf("%s: %+v, want %+v", tt.what, got, tt.want)
		}
		if tt.begins {
			s.charge(got, entries)
		}
	}
	if got := (Bill{Uncached: 100, Written: 200, Read: 700}).Share(); got != 0.42 {
		t.Errorf("the share is %v", got)
	}
}
