package model

import "testing"

func TestCallKeysStayTheSame(t *testing.T) {
	request := Request{Messages: []Message{{Role: RoleUser, Content: "hi"}}, PreviousTokens: 7}
	for api, want := range map[string]string{"": "false", "chat": "false", "ollama": "false", "responses": "true", "other": `"other"`} {
		want = `["m",` + want + `,{"messages":[{"role":"user","content":"hi"}]}]`
		if got, err := (Endpoint{Model: "m", API: api}).CallKey(request); err != nil || string(got) != want {
			t.Errorf("the key for %q is %s, %v; want %s", api, got, err, want)
		}
	}
}

func TestWhatChangesAnAnswerChangesItsKey(t *testing.T) {
	got, err := Endpoint{Model: "m", Body: []byte(`{"seed":1}`)}.CallKey(Request{Effort: "low"})
	equal(t, err, nil)
	equal(t, string(got), `["m",false,{"messages":null,"effort":"low"},{"seed":1}]`)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
