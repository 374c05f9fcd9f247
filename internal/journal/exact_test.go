package journal

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestExactValuesSurviveJSON(t *testing.T) {
	for _, value := range []any{
		nil, true, 1<<53 + 1, 0.1, "", "é<>\u2028\ufffd", "caf\xe9", binaryMark, binaryMark + "Y2Fm",
		[]any{},
		map[string]any{},
		map[string]any{"\xff": []any{nil, "\xfe", map[string]any{binaryMark: 1}}},
	} {
		var back Exact
		if err := json.Unmarshal(encode(Exact{value}), &back); err != nil || !cmp.Equal(value, back.Value) {
			t.Errorf("%#v came back as %#v, with error %v", value, back.Value, err)
		}
	}
	if err := json.Unmarshal([]byte(`["\u0000?", "\u0000"]`), new(Exact)); err == nil {
		t.Error("a damaged string was read")
	}
}
