//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const oddSkill = `
-- .skillrun/skills/odd $(touch ran); 'x'/SKILL.md --
---
description: $(touch ran)
inputs:
  tone: warm | dry
---
## Say
` + "```yaml step\nvalue: inputs.tone + inputs.tone\n```\n"

func TestShellsCompleteANameAsText(t *testing.T) {
	for _, words := range [][]string{
		{"bash", "--norc", `eval "$(skillrun completion bash)"`},
		{"zsh", "-f", "autoload compinit; compinit -Du; source <(skillrun completion zsh)"},
		{"fish", "--no-config", "skillrun completion fish | source"},
	} {
		t.Run(words[0], func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			r := newRig(t, oddSkill)
			c := r.terminal(words[0]+" "+words[1], "LANG=C.UTF-8")
			c.reply(words[2]+"; printf 'set%s\\n' up\n", "setup")
			c.reply("skillrun od\t", "touch")
			c.reply("--to\t", "--tone")
			c.reply("d\t", "dry")
			c.reply("\n", "drydry")
			c.press("exit\n") // so that it has written its history before its home is removed
			c.await(`exit 0$`)
			if _, err := os.Stat(filepath.Join(r.dir, "ran")); err == nil {
				t.Error("the shell ran a part of the skill's name")
			}
		})
	}
}
