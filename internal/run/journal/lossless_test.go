package journal

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/engine"
)

func TestExactValuesSurviveJSON(t *testing.T) {
	for _, value := range []any{
		nil, true, 1<<53 + 1, 0.1, "", "é<>\u2028\ufffd", "caf\xe9", binaryMark, binaryMark + "Y2Fm",
		[]any{},
		map[string]any{},
		map[string]any{"\xff": []any{nil, "\xfe", map[string]any{binaryMark: 1}}},
	} {
		var back Lossless
		if err := json.Unmarshal(encode(Lossless{value}), &back); err != nil || !cmp.Equal(value, back.Value) {
			t.Errorf("%#v came back as %#v, with error %v", value, back.Value, err)
		}
		var kept record
		stored := record{Done: true, Value: Lossless{value}}.encode()
		if err := json.Unmarshal(stored, &kept); err != nil || !kept.Done || !cmp.Equal(value, kept.Value.Value) {
			t.Errorf("the outcome %#v was stored as %s, with error %v", value, stored, err)
		}
	}
	if err := json.Unmarshal([]byte(`["\u0000?", "\u0000"]`), new(Lossless)); err == nil {
		t.Error("a damaged string was read")
	}
}

func TestAnActionIsKnownByEveryByteOfItsInput(t *testing.T) {
	key := func(name, text string) string {
		return Key(&engine.Task{Action: &engine.Action{Name: name, With: map[string]any{"a": 1, "b": 2, "text": text}}})
	}
	first := key("post", "\xfe")
	if key("post", "\xfe") != first {
		t.Error("one task has two keys")
	}
	if key("post", "\xff") == first || key("send", "\xfe") == first {
		t.Error("two tasks have one key")
	}
}
