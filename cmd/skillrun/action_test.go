package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const actionFile = "../../.github/actions/review/action.yml"

type compositeAction struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	ID, Run string
	Env     map[string]string
}

func readAction(t testing.TB) (action compositeAction) {
	t.Helper()
	text, err := os.ReadFile(actionFile)
	if err == nil {
		err = yaml.Unmarshal(text, &action)
	}
	if err != nil {
		t.Fatal(err)
	}
	return action
}

var inputExpression = regexp.MustCompile(`^\$\{\{ inputs\.([\w-]+) \}\}$`)

// action is the script command `action CODE INPUT=VALUE…`. It runs the review step of the
// GitHub Action as a runner would, and wants that exit code. The step's outputs are then
// in $WORK/output, and its summary in $WORK/summary.
func (s *script) action(args []string) {
	action, work := readAction(s.t), s.Getenv("WORK")
	inputs := map[string]string{}
	for name, input := range action.Inputs {
		if !strings.Contains(input.Default, "${{") {
			inputs[name] = input.Default
		}
	}
	for _, arg := range args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		if _, known := action.Inputs[name]; !known {
			s.Fatalf("the action has no input %s", name)
		}
		inputs[name] = value
	}
	step := action.Runs.Steps[slices.IndexFunc(action.Runs.Steps, func(step actionStep) bool { return step.ID == "review" })]
	command := []string{args[0], "env", "-u", "SKILLRUN_HOME", "GITHUB_ACTIONS=true", "RUNNER_TEMP=" + filepath.Join(work, "runner")}
	for variable, file := range map[string]string{"GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary"} {
		s.Check(os.WriteFile(filepath.Join(work, file), nil, 0o666))
		command = append(command, variable+"="+filepath.Join(work, file))
	}
	for variable, value := range step.Env {
		command = append(command, variable+"="+inputs[inputExpression.ReplaceAllString(value, "$1")])
	}
	s.exits(append(command, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run))
}

func TestActionKeepsInputsOutOfItsScripts(t *testing.T) {
	for _, step := range readAction(t).Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("step %s has an expression in its script; pass it through env", step.ID)
		}
	}
}

// The workflows are checked against the action itself, so that a wrong input or output shows.
func TestDocumentedWorkflowsPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not on PATH")
	}
	page, err := os.ReadFile("../../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	workflows := regexp.MustCompile("(?s)```yaml\n# (\\.github/workflows/\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(workflows) == 0 {
		t.Fatal("docs/ci.md shows no workflow")
	}
	dir := t.TempDir()
	for _, err := range []error{
		os.CopyFS(filepath.Join(dir, "review"), os.DirFS(filepath.Dir(actionFile))),
		os.MkdirAll(filepath.Join(dir, ".github", "workflows"), 0o777),
		os.Mkdir(filepath.Join(dir, ".git"), 0o777),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, w := range workflows {
		for _, text := range []string{w[2], regexp.MustCompile(`OWNER/skillrun/\S+`).ReplaceAllString(w[2], "./review")} {
			if err := os.WriteFile(filepath.Join(dir, w[1]), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			lint := exec.CommandContext(t.Context(), "actionlint", w[1])
			lint.Dir = dir
			if out, err := lint.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", w[1], err, out)
			}
		}
	}
}
