package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestProfileShapesItsRequests(t *testing.T) {
	s := load(t, table{"settings.yaml": `profiles:
  llamacpp:
    effort: High
    max_output: 8,000
    context: 65_536
    body: {temperature: 0, options: {seed: 1}, stream_options: null}
`}, nil)
	c, err := s.Run("llamacpp/m", "", "")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, fmt.Sprint(c.Effort, " ", c.Endpoint.MaxOutput, c.Endpoint.Context), "high 8000 65536")
	equal(t, string(c.Endpoint.Body), `{"options":{"seed":1},"stream_options":null,"temperature":0}`)
}

func TestBadRequestKeys(t *testing.T) {
	for line, want := range map[string]string{
		"effort: hard":    "effort takes one of none, minimal, low",
		"context: big":    "context takes a number of tokens",
		"max_output: 0":   "max_output takes a number of tokens",
		"body: [a]":       "body takes the fields of a JSON object",
		"body: {a: .inf}": "body takes the fields of a JSON object",
	} {
		s := &Settings{File: "f", profiles: builtinProfiles()}
		if err := s.parse([]byte("profiles:\n  llamacpp:\n    " + line)); !strings.Contains(fmt.Sprint(err), "f:3: "+want) {
			t.Errorf("%s: error = %v, want %q", line, err, want)
		}
	}
}
