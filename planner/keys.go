package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/suggest"
)

// keys are the fields of a step block, by their proper names.
type keys map[string]syntax.Field

// A keySpec says where a key of a step block may stand.
type keySpec struct {
	isKind bool      // It chooses the ir.Kind of its name.
	on     []ir.Kind // These are the kinds that it applies to, or nil for all.
	// needs is a key that must stand beside it, and hint ends the message if that is missing.
	needs, hint string
	// A structural key is taken as meant when it is misspelled, so that the rest of the step causes no more errors.
	structural bool
	// foreign has its names in other workflow languages, which people write by habit.
	foreign []string
}

var (
	promptKinds  = []ir.Kind{ir.Prompt, ir.Group}
	writingKinds = []ir.Kind{ir.Prompt, ir.Group, ir.Run, ir.Uses, ir.Skill}
)

// stepKeys has every key of a step block. A new key gets a row here and a field in ir.Step, which
// compiler.step fills if the key holds for the whole step, and compiler.body if for each attempt.
var stepKeys = map[string]keySpec{
	"run":   {isKind: true, structural: true, foreign: []string{"command", "shell"}},
	"value": {isKind: true, structural: true},
	"uses":  {isKind: true, structural: true},
	"skill": {isKind: true, structural: true},
	"apply": {isKind: true, structural: true},
	"ask":   {isKind: true, structural: true},
	"stop":  {isKind: true},
	"fail":  {isKind: true},

	"id":          {foreign: []string{"name"}},
	"for":         {structural: true, foreign: []string{"foreach", "for_each", "loop"}},
	"concurrency": {needs: "for", hint: "steps that can overlap do so already", foreign: []string{"parallel"}},
	"split":       {needs: "for", hint: "it divides an item that is too large for the model"},
	"when":        {foreign: []string{"if", "condition"}},
	"until":       {structural: true, needs: "max", hint: "give the most rounds, as in `max: 3`", foreign: []string{"while"}},
	"max":         {structural: true, needs: "until", hint: "for further attempts after a failure, use `retry`"},
	"on_max":      {needs: "until", hint: "to go on after a failure, use `on_error`"},
	"retry":       {foreign: []string{"retries"}},
	"timeout":     {},
	"on_error":    {foreign: []string{"continue-on-error"}},
	"arguments":   {foreign: []string{"args"}},
	"readonly":    {},
	"at":          {},
	"isolation":   {on: writingKinds, foreign: []string{"worktree"}},
	"merge":       {on: writingKinds},

	"output":    {on: []ir.Kind{ir.Prompt, ir.Group, ir.Run, ir.Value, ir.Uses, ir.Skill, ir.Ask}, structural: true, foreign: []string{"schema"}},
	"with":      {on: []ir.Kind{ir.Uses, ir.Skill}, structural: true, foreign: []string{"inputs"}},
	"result":    {on: []ir.Kind{ir.Group}, structural: true},
	"cwd":       {on: []ir.Kind{ir.Run}, foreign: []string{"working-directory", "dir", "workdir"}},
	"env":       {on: []ir.Kind{ir.Run}, foreign: []string{"environment"}},
	"context":   {on: []ir.Kind{ir.Prompt, ir.Group, ir.Skill}},
	"agent":     {on: promptKinds},
	"model":     {on: promptKinds},
	"effort":    {on: promptKinds},
	"tools":     {on: promptKinds, foreign: []string{"allowed-tools"}},
	"max_turns": {on: promptKinds},
}

var keyNames = slices.Sorted(maps.Keys(stepKeys))

// properName returns the name in stepKeys of a field's key, however that is spelled, or "".
func properName(field syntax.Field) string {
	if i := slices.IndexFunc(keyNames, field.Is); i >= 0 {
		return keyNames[i]
	}
	return ""
}

// readKeys checks the keys of a step against stepKeys, and returns them with the step's kind.
func (c *compiler) readKeys(section *syntax.Step) (keys, ir.Kind) {
	k, kind := keys{}, ir.Prompt
	if len(section.Steps) > 0 {
		kind = ir.Group
	}
	if len(section.Keys) > 2*len(keyNames) {
		c.problems.Errorf(section.Heading, "this block has %d keys, more than there are; is it data that belongs in a fence of its own?", len(section.Keys))
		return k, kind
	}
	for _, field := range section.Keys {
		name := properName(field)
		if name == "" {
			if name = c.unknownKey(field.Key); !stepKeys[name].structural || k.has(name) {
				continue
			}
		}
		c.refuseStrayKey(field, keyNames)
		switch isKind := stepKeys[name].isKind; {
		case k.has(name):
			c.problems.Errorf(field.Key, "`%s` is set twice; remove one", name)
		case isKind && kind == ir.Group:
			c.problems.Errorf(field.Key, "a step with steps under it is a group and cannot have `%s`; move that into a step of its own, or make the headings below less deep", name)
		case isKind && kind != ir.Prompt:
			c.problems.Errorf(field.Key, "a step does one thing, and this one has `%s` and `%s`; make two steps of it", kind, name)
		case isKind:
			k[name], kind = field, ir.Kind(name)
		default:
			k[name] = field
		}
	}
	for name, field := range k {
		if kinds := stepKeys[name].on; kinds != nil && !slices.Contains(kinds, kind) {
			c.problems.Errorf(field.Key, "`%s` means nothing on this kind of step (%s); it is for: %s", name, kind, strings.ReplaceAll(strings.Trim(fmt.Sprint(kinds), "[]"), " ", ", "))
			delete(k, name)
		}
	}
	for name, field := range k {
		if spec := stepKeys[name]; spec.needs != "" && !k.has(spec.needs) {
			c.problems.Errorf(field.Key, "`%s` needs `%s` beside it; %s", name, spec.needs, spec.hint)
		}
	}
	return k, kind
}

// unknownKey reports a key, and returns the one that was probably meant.
func (c *compiler) unknownKey(key syntax.Text) (meant string) {
	var cure string
	switch name := strings.ToLower(key.Value); name {
	case "needs", "after", "depends_on":
		cure = "a step waits for the steps that it refers to, and for any writer above it"
	case "prompt", "text", "description":
		cure = "a step's text goes below the block"
	default:
		meant = suggest.Nearest(name, keyNames)
		if i := slices.IndexFunc(keyNames, func(ours string) bool { return slices.Contains(stepKeys[ours].foreign, name) }); i >= 0 {
			meant = keyNames[i]
		}
		if meant != "" {
			cure = fmt.Sprintf("did you mean %q?", meant)
		} else {
			cure = "the keys are " + strings.Join(keyNames, ", ")
		}
	}
	c.problems.Errorf(key, "unknown key %q; %s", key.Value, cure)
	return meant
}

func (k keys) has(name string) bool {
	_, ok := k[name]
	return ok
}

var indentedKey = lazy.Regexp(`\n[ \t]+([\pL_][\pL\pN_-]*)\??:(\s|$)`)

// refuseStrayKey reports a key that is indented too far, and would pass for more of the value
// above it. With names given, only those count as keys.
func (c *compiler) refuseStrayKey(field syntax.Field, names []string) (found bool) {
	first, _, _ := strings.Cut(field.Raw.Value, "\n")
	if first = strings.TrimSpace(first); field.Key.Value == "" || first == "" || strings.ContainsAny(first[:1], `#|>"'[{`) {
		return false
	}
	for _, m := range indentedKey().FindAllStringSubmatchIndex(field.Raw.Value, -1) {
		if key := field.Raw.Slice(m[2], m[3]); names == nil || slices.Contains(names, key.Value) {
			c.problems.Errorf(key, "%q is indented further than %q above it; line the two up, or start a value of several lines with |", key.Value, field.Key.Value)
			return true
		}
	}
	return false
}

// warnOfMisspelledKeys points at a frontmatter key that is nearly one of ours. Others may be another program's, and are kept.
func (c *compiler) warnOfMisspelledKeys() {
	ours := []string{"description", "inputs", "result", "cache", "allowed-tools", "disallowed-tools", "argument-hint"}
	unset := slices.DeleteFunc(slices.Clone(ours), func(name string) bool {
		_, set := c.skill.Frontmatter.Get(name)
		return set
	})
	for _, field := range c.skill.Frontmatter {
		nearest := suggest.Nearest(field.Key.Value, ours)
		if slices.Contains(unset, nearest) && strings.EqualFold(nearest[:1], field.Key.Value[:1]) {
			c.problems.Warnf(field.Key, "the key %q means nothing here; did you mean %q?", field.Key.Value, nearest)
		}
	}
}
