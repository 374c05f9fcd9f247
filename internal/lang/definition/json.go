package definition

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"skillrun/internal/lang/syntax"
)

// A jsonValue is a piece of valid JSON that knows its place. The zero one is a missing value.
type jsonValue struct {
	syntax.Text
	key   string             // under which its object holds it
	split func() []jsonValue // of an object or a list
}

func newJSON(key string, t syntax.Text) jsonValue {
	v := jsonValue{Text: t, key: key}
	if v.isObject() || v.isList() {
		v.split = sync.OnceValue(v.decodeMembers)
	}
	return v
}

// loadJSON reads a file that holds one object.
func loadJSON(file Location, problems *syntax.Problems) jsonValue {
	content := file.load(problems)
	if problems.Failed() {
		return jsonValue{}
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(content.Value), new(json.RawMessage))); ok {
		at := content.From(max(int(syntax.Offset)-1, 0))
		problems.Errorf(at, "this is not valid JSON: %s", explainSyntax(syntax, content.Value[:len(content.Value)-len(at.Value)], at.Value))
		return jsonValue{}
	}
	root := newJSON("", content.Trim())
	if !root.isObject() {
		problems.Errorf(root.Text, "expected a JSON object, in { }")
		return jsonValue{}
	}
	return root
}

// explainSyntax names the cure for the most common mistakes.
func explainSyntax(err error, before, rest string) string {
	switch {
	case strings.HasSuffix(strings.TrimSpace(before), ",") && strings.IndexAny(rest, "]}") == 0:
		return "remove the comma before this bracket"
	case strings.HasPrefix(rest, "```"):
		return "remove the Markdown fence around it"
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
		return "it has no comments; remove this one"
	case strings.IndexAny(rest, "'“”，：") == 0:
		return `write its quotes, commas and colons as " , :`
	}
	return err.Error()
}

func (v jsonValue) missing() bool  { return v.Value == "" || v.Value == "null" }
func (v jsonValue) isObject() bool { return strings.HasPrefix(v.Value, "{") }
func (v jsonValue) isList() bool   { return strings.HasPrefix(v.Value, "[") }
func (v jsonValue) isString() bool { return strings.HasPrefix(v.Value, `"`) }

// members returns what an object or a list holds, in order.
func (v jsonValue) members() []jsonValue {
	if v.split == nil {
		return nil
	}
	return v.split()
}

// decodeMembers cannot fail, as the text is valid.
func (v jsonValue) decodeMembers() []jsonValue {
	var members []jsonValue
	decoder := json.NewDecoder(strings.NewReader(v.Value))
	_, _ = decoder.Token() // the opening bracket
	for decoder.More() {
		var key string
		if v.isObject() {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		end := int(decoder.InputOffset())
		members = append(members, newJSON(key, v.Slice(end-len(raw), end)))
	}
	return members
}

// get returns an object's last value under a key. Letter case, "-" and "_" do not count.
func (v jsonValue) get(key string) (value jsonValue) {
	for _, m := range v.members() {
		if syntax.SameKey(m.key, key) {
			value = m
		}
	}
	return value
}

// items returns a list's values. Any other value is a list of one.
func (v jsonValue) items() []jsonValue {
	if !v.isList() && !v.missing() {
		return []jsonValue{v}
	}
	return v.members()
}

// word returns a string's text, a number or boolean as written, and else nothing.
func (v jsonValue) word() string {
	if v.missing() || v.isObject() || v.isList() {
		return ""
	}
	word := v.Value
	if v.isString() {
		_ = json.Unmarshal([]byte(v.Value), &word)
	}
	return strings.TrimSpace(word)
}

func (v jsonValue) words() []string {
	var words []string
	for _, item := range v.items() {
		if word := item.word(); word != "" {
			words = append(words, word)
		}
	}
	return words
}

// lines reads the text, or list of texts, under a key.
func (v jsonValue) lines(key string, problems *syntax.Problems) []string {
	value := v.get(key)
	for _, item := range value.items() {
		if item.isObject() || item.isList() {
			problems.Errorf(item.Text, "%q takes text in quotes, or a list of texts", key)
			break
		}
	}
	return value.words()
}

func (v jsonValue) text(key string, problems *syntax.Problems) string {
	return strings.Join(v.lines(key, problems), "\n")
}

// tools reads an agent's tool list, which is nil only when there is none.
func (v jsonValue) tools(problems *syntax.Problems) []string {
	list := v.get("tools")
	if list.missing() {
		return nil
	}
	if !syntax.ShortEnough(list.Text, problems) {
		return []string{}
	}
	names := []syntax.Text{}
	for _, item := range list.items() {
		if !item.isString() {
			problems.Errorf(item.Text, `"tools" takes a list of names, such as ["Read", "Grep"]`)
			return []string{}
		}
		if list.isList() {
			names = append(names, syntax.SplitItem(item.With(item.word()))...)
		} else {
			names = syntax.SplitNames(item.With(item.word()))
		}
	}
	syntax.WarnOfUnknownTools(names, problems)
	return syntax.Values(names)
}
