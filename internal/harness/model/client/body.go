package client

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"skillrun/internal/harness/model/wire"
)

// addFields merges an endpoint's extra fields into a request's JSON body, if it has one.
func addFields(req *http.Request, fields json.RawMessage) error {
	if len(fields) == 0 || req.Body == nil {
		return nil
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	body = mergePatch(body, fields)
	req.ContentLength = int64(len(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, err = req.GetBody()
	return err
}

// mergePatch applies a patch as RFC 7396 says: objects merge, null removes a field, and any other value replaces it.
// What the patch does not name is not decoded, so a schema keeps the order of its properties.
func mergePatch(value, patch json.RawMessage) json.RawMessage {
	var changes map[string]json.RawMessage
	if json.Unmarshal(patch, &changes) != nil {
		return patch
	}
	fields := map[string]json.RawMessage{}
	if wire.Present(value) {
		_ = json.Unmarshal(value, &fields) // a value that is no object counts as an empty one
	}
	for name, change := range changes {
		if wire.Present(change) {
			fields[name] = mergePatch(fields[name], change)
		} else {
			delete(fields, name)
		}
	}
	merged, _ := json.Marshal(fields) // every part has been parsed as JSON
	return merged
}
