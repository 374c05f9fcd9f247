package main

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"skillrun/internal/harness/model/scripted"
)

// The first skill of the language's page runs the real go test.
func TestManualsFirstExample(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip(err)
	}
	for _, test := range []struct {
		name, body, says string
		code             int
	}{
		{"passing", "", "No test fails.", 0},
		{"failing", "t.Fail()", "Mend TestSum first.", 0},
		{"not compiling", "missing()", "undefined: missing", 4},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, "-- go.mod --\nmodule shop\n")
			r.save("sum_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {"+test.body+"}\n")
			r.save("explain/SKILL.md", r.readPage("../../docs/language.md").fences[0].text)
			r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
				if strings.Contains(request.User(), "Find out why TestSum fails.") {
					return scripted.Answer{Text: `{"cause": "It gives up.", "fault": "code"}`}
				}
				return scripted.Answer{Text: "Mend TestSum first."}
			})
			cmd := r.command("./explain")
			cmd.Env = append(cmd.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPROXY=off", "GOTOOLCHAIN=local")
			printed, _ := cmd.CombinedOutput()
			green := strings.Contains(string(printed), "No test fails.")
			if code := cmd.ProcessState.ExitCode(); code != test.code || !strings.Contains(string(printed), test.says) || green != (test.body == "") {
				t.Errorf("it exited with %d and printed:\n%s", code, printed)
			}
		})
	}
}
