package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"skillrun/internal/text/plaintext"

	quickjson "github.com/segmentio/encoding/json"
)

// events reads the server-sent events of a response. go-openai's own reader counts comments and
// blank lines against a limit, swallows an event that starts with an error, cannot read a body
// of plain JSON, and runs three regular expressions on each line.
type events struct {
	lines   *bufio.Scanner
	started bool
}

func newEvents(body io.Reader) *events {
	lines := bufio.NewScanner(plaintext.NewReader(body))
	lines.Buffer(make([]byte, 1024), maxEvent)
	return &events{lines: lines}
}

// next returns an event's data, which is valid until the next call, or io.EOF after the last.
func (e *events) next() ([]byte, error) {
	for e.lines.Scan() {
		if _, long := errors.AsType[*http.MaxBytesError](e.lines.Err()); long {
			return nil, tooLarge("a stream", maxStream) // not the piece of a line that came before the limit
		}
		line := bytes.TrimSpace(e.lines.Bytes())
		if len(line) == 0 {
			continue
		}
		first := !e.started
		e.started = true

		data, isData := bytes.CutPrefix(line, []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case isData && string(data) == "[DONE]":
			return nil, io.EOF
		case isData && len(data) > 0:
			return data, nil
		case first && line[0] == '<':
			return nil, &failure{kind: wrongAddress, what: "answered with a web page"}
		case first && (line[0] == '{' || line[0] == '['):
			return e.whole(line)
		}
	}
	return nil, cmp.Or(e.err(), io.EOF)
}

// whole returns the body as one event, for a server that ignored the request to stream.
func (e *events) whole(start []byte) ([]byte, error) {
	body := bytes.Clone(start)
	for e.lines.Scan() {
		body = append(body, e.lines.Bytes()...)
		if len(body) > maxEvent {
			return nil, tooLarge("an event", maxEvent)
		}
	}
	return body, e.err()
}

func (e *events) err() error {
	if errors.Is(e.lines.Err(), bufio.ErrTooLong) {
		return tooLarge("an event", maxEvent)
	}
	return e.lines.Err()
}

// decodeEvent is [json.Unmarshal] at a third of the cost, which counts with an event for each word.
// The quicker library sets no limit to nesting and quotes its input in errors, so it only gets to accept small events.
func decodeEvent(event []byte, into any) error {
	const small = 4 << 10
	if len(event) <= small && quickjson.Unmarshal(event, into) == nil {
		return nil
	}
	if crowded(event) {
		return &failure{kind: unusable, what: fmt.Sprintf("sent an event past the limit of %d JSON values", maxValues)}
	}
	return json.Unmarshal(event, into)
}

// crowded reports an event with so many values that decoding it would take a hundred times its size in memory.
func crowded(event []byte) bool {
	if bytes.Count(event, []byte(",")) < maxValues {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(event))
	for range maxValues {
		if _, err := decoder.Token(); err != nil {
			return false
		}
	}
	return true
}
