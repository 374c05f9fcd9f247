package model

import (
	"slices"

	quickjson "github.com/segmentio/encoding/json"

	"skillrun/internal/sys/secret"
)

// An Endpoint is one model on one server.
type Endpoint struct {
	BaseURL     string // may hold credentials: show [Endpoint.String] instead
	APIKey      string `json:"-"`
	Model       string
	API         string            // the name of the protocol that the server speaks; empty means "chat"
	Headers     map[string]string `json:"-"`
	KeyVariable string            // named in the cure for a wrong key
}

// String names the model and its server, without credentials.
func (e Endpoint) String() string { return e.Model + " at " + secret.PublicURL(e.BaseURL) }

// CallKey returns what identifies a request to this model among stored calls. It must stay the same from one release to the next.
func (e Endpoint) CallKey(r Request) ([]byte, error) {
	var api any = e.API
	if e.API == "" || e.API == "chat" || e.API == "responses" {
		api = e.API == "responses" // stored keys tell these two apart by a boolean
	}
	if r.Final { // only the tools that may be called count
		r.Tools = slices.DeleteFunc(slices.Clone(r.Tools), func(t Tool) bool { return t.Name != r.AnswerTool })
	}
	return quickjson.Marshal([]any{e.Model, api, r})
}
