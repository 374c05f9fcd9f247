package cli

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/text/suggest"
)

//go:embed completion
var completionScripts embed.FS

// shells gives the ending of each shell's script.
var shells = map[string]string{"bash": "bash", "zsh": "zsh", "fish": "fish", "powershell": "ps1"}

func shellNames() []string { return slices.Sorted(maps.Keys(shells)) }

func completionCommand(shared *options) command {
	return command{
		name: "completion", usage: "completion SHELL", summary: "print the completion script for bash, zsh, fish or powershell",
		examples: `eval "$(skillrun completion bash)"   # in ~/.bashrc
source <(skillrun completion zsh)    # in ~/.zshrc, after compinit
skillrun completion fish > ~/.config/fish/completions/skillrun.fish
skillrun completion powershell | Out-String | Invoke-Expression`,
		flags: shared.flags([]string{}...), run: printCompletion,
	}
}

func printCompletion(_ context.Context, a *app) error {
	if len(a.operands) != 1 {
		return errors.New("name one shell, as in `skillrun completion bash`; choose from " + strings.Join(shellNames(), ", "))
	}
	name := strings.ToLower(a.operands[0])
	script, err := completionScripts.ReadFile("completion/skillrun." + shells[name])
	if err != nil {
		return fmt.Errorf("there is no completion for %q%s", a.operands[0], suggest.Cure(name, shellNames()))
	}
	text := string(script)
	if a.program.Cluster != nil { // its functions get names of their own, so that one shell can have both scripts
		text = strings.NewReplacer("_skillrun", "_skillrun_temporal", "skillrun", clusterProgram).Replace(text)
	}
	return a.write(text)
}
