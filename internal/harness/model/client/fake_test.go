package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"skillrun/internal/harness/model"
)

// A response is a scripted HTTP response. It needs no socket, so it runs on synctest's clock.
type response struct {
	status int
	header map[string]string
	body   string
	delay  time.Duration // before the headers
	end    error         // how the body ends, if not cleanly
	hang   bool          // the body never ends
	err    error         // in place of any response
}

// A fake is a transport that answers with its responses in turn, and then repeats the last.
type fake struct {
	responses []response
	bodies    []string
	last      *http.Request
}

var testEndpoint = model.Endpoint{BaseURL: "http://127.0.0.1/v1", APIKey: "sk-test-secret", Model: "m", KeyVariable: "TEST_KEY"}

func fakeClient(e model.Endpoint, responses ...response) (*Client, *fake) {
	c, f := New(e), &fake{responses: responses}
	c.pooled.Transport, c.fresh.Transport = f, f
	return c, f
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	sent, _ := io.ReadAll(cmp.Or[io.Reader](r.Body, http.NoBody))
	p := f.responses[min(len(f.bodies), len(f.responses)-1)]
	f.bodies, f.last = append(f.bodies, string(sent)), r
	select {
	case <-time.After(p.delay):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	if p.err != nil {
		return nil, p.err
	}
	end := iotest.ErrReader(cmp.Or(p.end, io.EOF))
	if p.hang {
		end = hanging{r.Context()}
	}
	resp := &http.Response{
		StatusCode: cmp.Or(p.status, http.StatusOK),
		Header:     http.Header{},
		Body:       io.NopCloser(io.MultiReader(strings.NewReader(p.body), end)),
	}
	for name, value := range p.header {
		resp.Header.Set(name, value)
	}
	return resp, nil
}

type hanging struct{ ctx context.Context }

func (h hanging) Read([]byte) (int, error) {
	<-h.ctx.Done()
	return 0, h.ctx.Err()
}

const done = "data: [DONE]\n\n"

func sse(events ...string) string {
	return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"
}

func delta(fields string) string {
	return `{"choices":[{"delta":{` + fields + `},"finish_reason":null}]}`
}

func calls(list string) string { return delta(`"tool_calls":[` + list + `]`) }

func finish(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func usage(input, output int) string {
	return fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, input, output)
}

func refuse(status int, message string) response {
	return response{status: status, body: fmt.Sprintf(`{"error":{"message":%q}}`, message)}
}

var (
	hello    = response{body: sse(delta(`"content":"hello"`), finish("stop")) + done}
	question = model.Request{Messages: []model.Message{{Role: model.RoleUser, Content: "hi"}}}
)

func complete(t *testing.T, c *Client, req model.Request) model.Reply {
	t.Helper()
	reply, err := c.Complete(t.Context(), req, nil)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func equalJSON(t *testing.T, got, want string) {
	t.Helper()
	equal(t, decode[any](t, got), decode[any](t, want))
}

func decode[T any](t *testing.T, data string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(data), &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

// stored returns a message as it comes back from a run's store.
func stored(t *testing.T, m model.Message) model.Message {
	t.Helper()
	data, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return decode[model.Message](t, string(data))
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one with %q", err, part)
	}
}
