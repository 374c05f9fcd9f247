package journal

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/engine"
)

func TestSmallValuesAreStoredWhole(t *testing.T) {
	value := map[string]any{"files": []any{"a.go", 2, nil, true}, "note": strings.Repeat("é", 300)}
	if diff := cmp.Diff(any(value), storedValue(engine.Event{Path: "each[0].pick", Step: "value", Value: value})); diff != "" {
		t.Error(diff)
	}
	if kept := storedValue(engine.Event{Path: "ask", Step: "prompt", Value: value}); kept != nil {
		t.Errorf("a task's value is stored twice: %v", kept)
	}
}

func TestLargeValuesAreTruncatedAndSaySo(t *testing.T) {
	file := map[string]any{"diff": strings.Repeat("中", 1<<20), "path": "a.go"}
	for _, value := range []any{file, file["diff"], slices.Repeat([]any{file}, 1000), slices.Repeat([]any{1}, 1<<20)} {
		for path, limit := range map[string]int{"top": maxValueBytes, "each[0]": maxValueBytesInLoop} {
			stored := string(encode(storedValue(engine.Event{Path: path, Step: "group", Value: value})))
			if len(stored) > 2*limit || !strings.Contains(stored, "more, not stored") || strings.Contains(stored, `\ufffd`) {
				t.Errorf("%d bytes are stored at %s: %.200s", len(stored), path, stored)
			}
		}
	}
}

func TestItemsAreStoredByName(t *testing.T) {
	file := map[string]any{"diff": "long", "path": "a.go"}
	got := storedValue(engine.Event{Kind: engine.FannedOut, Value: []any{"main", 7, file, []any{file, file, file}, []any{}, map[string]any{"x": 1}}})
	if diff := cmp.Diff(any([]any{"main", "7", "a.go", "a.go and 2 more", "", ""}), got); diff != "" {
		t.Error(diff)
	}
}
