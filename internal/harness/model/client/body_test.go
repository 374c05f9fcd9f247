package client

import (
	"encoding/json"
	"testing"
)

func TestExtraFieldsJoinTheBody(t *testing.T) {
	e := testEndpoint
	e.Body = json.RawMessage(`{"temperature":0,"stream_options":{"more":[1],"include_usage":null},"provider":{"sort":"price"}}`)
	c, f := fakeClient(e, hello)
	complete(t, c, question)
	equalJSON(t, f.bodies[0], `{"model":"m","stream":true,"messages":[{"role":"user","content":"hi"}],
		"temperature":0,"stream_options":{"more":[1]},"provider":{"sort":"price"}}`)
	equal(t, f.last.ContentLength, int64(len(f.bodies[0])))
}
