package mcpserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/planner"
)

func toolOf(name string, skill Skill) *sdk.Tool {
	s := ir.SkillOf(skill.Plan)
	arguments := "What would follow the skill's name on a command line, as one text."
	if hint := cmp.Or(s.ArgumentHint, strings.Join(s.ArgumentNames, " ")); hint != "" {
		arguments += " Its form: " + hint
	}
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	add := func(name string, property *jsonschema.Schema) {
		schema.Properties[name] = property
		schema.PropertyOrder = append(schema.PropertyOrder, name)
	}
	add(argumentsName(skill.Plan), &jsonschema.Schema{Type: "string", Description: arguments})
	for _, input := range skill.Plan.Inputs {
		property := schemaOf(ir.TypeOf(input))
		property.Description = cmp.Or(input.Help, property.Description)
		if input.Required {
			schema.Required = append(schema.Required, input.Name)
		} else if _, err := ir.TypeOf(input).Read(input.Default); err == nil {
			property.Default, _ = json.Marshal(input.Default) // a workflow value is JSON
		}
		add(input.Name, property)
	}
	return &sdk.Tool{
		Name: name, Title: cmp.Or(s.Name, skill.ID), Description: cmp.Or(s.Description, "Runs the skill "+skill.ID+"."), InputSchema: schema,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: onlyReads(skill.Plan)},
	}
}

// onlyReads reports whether no inputs can make a plan write or publish. A client may call such a tool unasked.
func onlyReads(plan *planner.Plan) bool {
	for _, step := range ir.Steps(plan) {
		if step.Action != nil && step.Action.Acts {
			return false
		}
	}
	return ir.Root(plan).Writes(nil) == ""
}

func schemaOf(t *shape.Type) (schema *jsonschema.Schema) {
	_ = json.Unmarshal(t.Schema(), &schema) // the same library wrote it
	return schema
}

// argumentsName is the parameter that takes the skill's arguments. It avoids the names of inputs, none of which starts with _.
func argumentsName(plan *planner.Plan) string {
	if slices.ContainsFunc(plan.Inputs, func(input planner.Input) bool { return input.Name == "arguments" }) {
		return "_arguments"
	}
	return "arguments"
}

// callOf reads a tool's parameters. One that is null counts as left out.
func callOf(skill Skill, parameters json.RawMessage) (Call, error) {
	value, err := shape.ParseJSON(cmp.Or(string(parameters), "null"))
	inputs, isObject := value.(map[string]any)
	if err != nil || !isObject && value != nil {
		return Call{}, errors.New("the parameters must be one JSON object")
	}
	name := argumentsName(skill.Plan)
	arguments, isText := inputs[name].(string)
	if !isText && inputs[name] != nil {
		return Call{}, fmt.Errorf("%s takes one string, and not %s", name, shape.Text(inputs[name]))
	}
	maps.DeleteFunc(inputs, func(key string, value any) bool { return key == name || value == nil })
	inputs, err = skill.Plan.Bind(inputs)
	return Call{Arguments: arguments, Inputs: inputs}, err
}
