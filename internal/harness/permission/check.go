package permission

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/settings"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/suggest"
)

// CheckSkill reports the permission rules of a skill that cannot be read. A grant is then left out, with
// a warning. A denial is an error, since running without it would permit what the author forbade.
func CheckSkill(s *definition.Skill) (found syntax.Diagnostics) {
	problems := syntax.AddingTo(&found)
	var unknown []syntax.Text
	for _, rule := range s.AllowedTools {
		if _, err := Parse(rule.Value); err != nil && toolname.Resolve(rule.Value) == nil {
			unknown = append(unknown, rule)
		} else if err != nil {
			problems.Warnf(rule, "this grants nothing: %v", err)
		}
	}
	syntax.WarnOfUnknownTools(unknown, problems)
	for _, rule := range s.DisallowedTools {
		checkDenial(rule.Value, func() syntax.Text { return rule }, problems)
	}
	return found
}

// CheckAgent is [CheckSkill] for an agent. A rule in its tool list that cannot be read gives it no tool.
func CheckAgent(a *definition.Agent) (found syntax.Diagnostics) {
	problems := syntax.AddingTo(&found)
	place := func(rule string) syntax.Text {
		content, _ := a.File.Text() // a file that has gone since gives no place
		return content.From(max(0, strings.Index(content.Value, rule)))
	}
	for _, rule := range a.Tools {
		if _, err := Parse(rule); err != nil && toolname.Resolve(rule) != nil { // the agent itself tells of unknown names
			problems.Warnf(place(rule), "this tool is left out: %v", err)
		}
	}
	for _, rule := range a.DisallowedTools {
		checkDenial(rule, func() syntax.Text { return place(rule) }, problems)
	}
	return found
}

// CheckSettings reports what is wrong with the rules of the settings, and with the tools that they give to built-in agents.
// A list that no agent would get is an error, since its author counts on it as a limit.
func CheckSettings(library *definition.Library, user *settings.Settings) syntax.Diagnostics {
	problems := CheckToolLists(library, user)
	for _, rule := range slices.Concat(user.Allow, user.Deny) {
		if _, err := Parse(rule.Text); err != nil {
			problems = append(problems, syntax.Diagnostic{File: rule.File, Line: rule.Line, Column: rule.Column, Severity: syntax.Error, Message: err.Error()})
		}
	}
	return problems
}

// CheckToolLists checks the tools that loaded settings give to agents.
func CheckToolLists(library *definition.Library, user *settings.Settings) (problems syntax.Diagnostics) {
	add := func(severity syntax.Severity, line, column int, message string) {
		problems = append(problems, syntax.Diagnostic{File: user.File, Line: line, Column: column, Severity: severity, Message: message})
	}
	for _, list := range user.ToolLists {
		if _, err := library.Agent("builtin:"+list.Agent, nil); err != nil {
			add(syntax.Error, list.Line, 1, fmt.Sprintf("only a built-in agent takes its tools from the settings, and others from their files: %v", err))
		}
		for _, rule := range list.Tools {
			if _, err := Parse(rule.Text); toolname.IsUnknown(rule.Text) {
				add(syntax.Warning, rule.Line, rule.Column, fmt.Sprintf("unknown tool %q is left out, unless one of your MCP servers has it%s",
					rule.Text, suggest.Cure(rule.Text, toolname.Known)))
			} else if err != nil {
				add(syntax.Error, rule.Line, rule.Column, err.Error())
			}
		}
	}
	return problems
}

// UnknownAgents returns a warning for each agent that a denial of the run names, and that a skill does not see. The skill may be nil.
func (g *Gate) UnknownAgents(library *definition.Library, from *definition.Skill) (warnings []string) {
	for _, r := range g.policy.Deny {
		for name := range strings.SplitSeq(r.pattern, ",") {
			if r.tool != "Agent" || name == "" || strings.Contains(name, "*") {
				continue
			}
			if _, err := library.Agent(strings.TrimSpace(name), from); err != nil {
				warnings = append(warnings, fmt.Sprintf("the rule %s matches nothing: %v", r, err))
			}
		}
	}
	return warnings
}

// checkDenial lets the bare name of another program's tool pass, as there is no such tool to deny,
// and a rule that can match nothing, as it guards nothing in that program either.
func checkDenial(rule string, place func() syntax.Text, problems *syntax.Problems) {
	_, err := Parse(rule)
	switch {
	case err == nil || !toolname.WellFormed(rule): // the definition itself has that error
	case toolname.IsUnknown(rule), errors.As(err, new(unmatchableError)):
		problems.Warnf(place(), "%v", err)
	default:
		problems.Errorf(place(), "this denial cannot be kept: %v", err)
	}
}
