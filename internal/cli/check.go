package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

func checkCommand(shared *options) command {
	return command{
		name: "check", usage: "check [PATH…]", summary: "compile skills and agents, and call no model",
		examples: "skillrun check                  every definition in the workspace\nskillrun check .claude/skills   those in a folder, at any depth",
		flags:    shared.flags("C", "skills-from", "json"), run: check,
	}
}

type checkReport struct {
	Skills      int                `json:"skills"`
	Agents      int                `json:"agents"`
	Diagnostics syntax.Diagnostics `json:"diagnostics"`
}

func check(ctx context.Context, a *app) error {
	found, err := a.checkAll(ctx)
	if err != nil {
		return err
	}
	if !a.opts.json {
		fmt.Fprint(a.err, report.Diagnostics(found.Diagnostics, term.StyleFor(a.err)))
	}
	err = a.output(found, found.summary()+"\n")
	if err == nil && found.Diagnostics.Failed() {
		return exitError{code: exitUsage}
	}
	return err
}

// checkAll checks the settings, and each definition that the operands lead to once.
func (a *app) checkAll(ctx context.Context) (found checkReport, err error) {
	library := a.workspace.Library
	problems := permission.CheckSettings(library, a.workspace.Settings)
	claude := permission.ClaudeSettings{Workspace: library.Workspace(), Home: a.env.Home, Projects: library.Projects()}
	warnings, err := claude.Check(ctx)
	if err != nil {
		return found, err
	}
	problems = append(problems, warnings...)
	paths := a.operands
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var allSkills []*definition.Skill
	var allAgents []*definition.Agent
	for _, path := range paths {
		skills, definitions, err := library.Under(path)
		if err != nil && !strings.ContainsAny(path, `/\.`) {
			var named *definition.Skill
			named, err = library.Skill(path, nil)
			skills = []*definition.Skill{named}
		}
		if err != nil {
			return found, err
		}
		allSkills, allAgents = append(allSkills, skills...), append(allAgents, definitions...)
	}
	for _, s := range firstOfEach(allSkills, func(s *definition.Skill) string { return s.File.Path() }) {
		found.Skills++
		_, compiled := a.workspace.SkillPlan(s)
		problems = append(problems, slices.Concat(compiled, permission.CheckSkill(s))...)
	}
	for _, agent := range firstOfEach(allAgents, func(agent *definition.Agent) string { return agent.File.Path() }) {
		found.Agents++
		problems = append(problems, slices.Concat(agent.Problems, permission.CheckAgent(agent))...)
	}
	found.Diagnostics = append(syntax.Diagnostics{}, problems.Sorted()...) // never null in JSON
	return found, nil
}

func (c checkReport) summary() string {
	if c.Skills+c.Agents == 0 {
		return "Found nothing to check: no SKILL.md, and no Markdown in an agents or commands folder."
	}
	counts := map[syntax.Severity]int{}
	for _, d := range c.Diagnostics {
		counts[d.Severity]++
	}
	return fmt.Sprintf("Checked %s and %s: %s, %s.", term.Count(c.Skills, "skill"), term.Count(c.Agents, "agent"),
		term.Count(counts[syntax.Error], "error"), term.Count(counts[syntax.Warning], "warning"))
}
