package planner

import (
	"fmt"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/script"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

// inline compiles a command that findCommands found. A plain skill may have been written
// for a program that checks nothing, so its mistakes are left for the run to fail on.
func (c *compiler) inline(match syntax.Text, compile expression.Compiler, tooMany bool) *ir.Command {
	written := match.Slice(len("!`"), len(match.Value)-len("`"))
	if !strings.HasPrefix(match.Value, "!") {
		written = match.Slice(strings.IndexByte(match.Value, '\n'), strings.LastIndexByte(match.Value, '\n'))
	}
	var problems syntax.Problems
	inline := c.command(written.Trim(), compile, &problems, append(c.commandPlaceholders(), c.positional(true)))
	inline.Searches = script.Searches(inline.Script)
	inline.Spread = script.BareValues(inline.Literals, func(i int) bool { return inline.Values[i] == allArguments })
	if tooMany {
		problems.Errorf(match, "a text may run at most %d commands; put them into a script", maxCommands)
	}
	for _, problem := range problems {
		if c.skill.Plain() {
			inline.Broken = fmt.Errorf("%s:%d: the command `%s` cannot run: %s", problem.File, problem.Line, inline.Source, problem.Message)
			problem.Severity, problem.Message = syntax.Warning, "a run will fail at this command: "+problem.Message
		}
		c.problems = append(c.problems, problem)
	}
	return inline
}

var (
	fenceLine = lazy.Regexp("^[ \t]*(```+|~~~+)[ \t]*([^`\n]*)\n?$")
	codeSpan  = lazy.Regexp("``[^\n]*?(``|\n|$)|`[^`\n]*`")
)

// findCommands finds each !`command` and each fence whose info string is "!". What a code
// span or a fence of Markdown holds is an example. Any other fence may show a command's output.
func findCommands(text string) (found [][]int) {
	var fence, info string // of the fence that is open
	opened, end := 0, 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		switch m := fenceLine().FindStringSubmatch(line); {
		case m != nil && fence == "":
			fence, info, opened = m[1], strings.ToLower(strings.TrimSpace(m[2])), start+strings.Index(line, m[1])
		case m != nil && strings.HasPrefix(m[1], fence) && strings.TrimSpace(m[2]) == "":
			if info == "!" {
				found = append(found, []int{opened, start + len(strings.TrimSuffix(line, "\n"))})
			}
			fence, info = "", ""
		case info != "!" && info != "markdown" && info != "md" && strings.Contains(line, "!`"):
			for _, span := range codeSpan().FindAllStringIndex(line, -1) {
				if before, ok := strings.CutSuffix(line[:span[0]], "!"); ok && startsWord(before) && line[span[0]+1] != '`' {
					found = append(found, []int{start + len(before), start + span[1]})
				}
			}
		}
	}
	return found
}

// startsWord reports whether what follows a text is at a line's start or after a space.
func startsWord(before string) bool {
	return before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n")
}
