package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/syntax"
	"skillrun/planner"
	"skillrun/skill"
)

type skillArgs struct {
	Skill string `json:"skill" jsonschema:"The skill's name."`
	Args  string `json:"args,omitempty" jsonschema:"Its arguments."`
}

var skillSchema = sync.OnceValue(tool.Schema[skillArgs])

// skillTool returns the tool Skill. Its description lists no skills, as every run would then have to read them all.
func (s *session) skillTool() agentTool {
	return agentTool{model.Tool{
		Name:        "Skill",
		Description: "Use a skill: get its instructions to follow, or the result of its workflow. Call it with an empty name to see the skills that there are.",
		Parameters:  skillSchema(),
	}, func(arguments json.RawMessage, number int) (preparedCall, error) {
		p, err := decodeArguments[skillArgs](arguments)
		return preparedCall{ordered: true, nested: true, run: func(ctx context.Context) (string, error) {
			return s.useSkill(ctx, number, strings.TrimPrefix(strings.TrimSpace(p.Skill), "/"), p.Args)
		}}, err
	}}
}

func (s *session) useSkill(ctx context.Context, number int, name, arguments string) (string, error) {
	if name == "" {
		return listSkills(s.library.Skills()), nil
	}
	sk, err := s.skillNamed(name)
	if err != nil {
		return "", err
	}
	if sk.Manual {
		return "", fmt.Errorf("only the person can start the skill %s", sk.ID)
	}
	if err := s.permit(ctx, permission.Request{Tool: "Skill", Subject: sk.ID, Aliases: []string{sk.Name, name}}); err != nil {
		return "", err
	}
	plan, problems := planner.Compile(handle.Wrap[skill.Skill](sk), s.config.Library, s.config.Vocabulary)
	if plan == nil {
		return "", problems
	}
	runner := taskRunner{Runner: s.Runner, caller: s.execution, singleAgent: sk.Plain()}
	if !sk.Plain() || sk.Fork {
		if s.depth >= maxDepth {
			return "", fmt.Errorf("this skill runs as a delegate, and delegation goes at most %d deep; do the work yourself", maxDepth)
		}
		return s.delegate(ctx, number, plan, arguments, runner)
	}
	if err := s.adoptGuards(sk); err != nil {
		return "", err
	}
	s.allowFolders(sk.Folders())
	runner.inlineFor = s
	text, err := s.delegate(ctx, number, plan, arguments, runner)
	return paragraphs(folderNote(sk), text), err
}

// skillNamed finds a skill for a model or an agent's file. It refuses a path, which could reach files that Read may not.
func (s *session) skillNamed(name string) (*definition.Skill, error) {
	if strings.ContainsAny(name, `/\`) || strings.HasPrefix(name, ".") || strings.HasSuffix(strings.ToLower(name), ".md") {
		return nil, fmt.Errorf("%s is a path; give a skill's name", name)
	}
	return s.library.Skill(name, s.parentSkill)
}

// adoptGuards applies to the agent the hooks and the disallowed tools of a skill whose text it is given.
func (s *session) adoptGuards(sk *definition.Skill) error {
	adopted, err := s.resolve(sk.Address(), "", nil)
	if err != nil {
		return err
	}
	if adopted.ruleProblems.Failed() {
		return adopted.ruleProblems
	}
	s.scope.Denials = slices.Concat(s.scope.Denials, adopted.denials)
	for _, t := range s.tools {
		if matchesAlias(t.Name, syntax.Values(sk.DisallowedTools)) {
			s.scope.Denials = append(s.scope.Denials, parseRules([]string{t.Name})...)
		}
	}
	s.addHooksOfSkill(sk, false)
	return nil
}

func listSkills(skills []*definition.Skill) string {
	var lines []string
	seen := map[string]bool{}
	for _, sk := range skills {
		if !seen[sk.ID] && !sk.Manual && !sk.Problems.Failed() {
			lines = append(lines, listEntry(sk.ID, sk.Description))
		}
		seen[sk.ID] = true
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no skills.")
}
