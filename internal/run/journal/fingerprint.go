package journal

import (
	"fmt"
	"maps"
	"slices"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// Fingerprints hashes each file that a plan was made from, by its path, so that a resume can name one that changed.
func Fingerprints(plan *planner.Plan, library *definition.Library) map[string]string {
	hashes := map[string]string{}
	add := func(file definition.Location) {
		if file.Origin == "" || hashes[file.Path()] != "" {
			return
		}
		text, _ := file.Read() // a file that is gone differs from what it was
		hashes[file.Path()] = hash([]byte(text))
	}
	for within, step := range ir.Steps(plan) {
		from := ir.SkillOf(within)
		add(from.File)
		if from.Address() == "" {
			from = nil
		}
		if step.Output != nil && step.Output.Source != nil {
			hashes[fmt.Sprintf("the schema of step %s in %s", step.ID, ir.SkillOf(within).File.Path())] = hash(step.Output.Source)
		}
		if step.Agent != nil {
			for _, role := range step.Agent.Roles {
				if agent, err := library.Agent(role.Agent, from); role.Agent != "" && err == nil {
					add(agent.File)
				}
			}
		}
	}
	return hashes
}

// Changed names the files whose fingerprints differ.
func Changed(then, now map[string]string) (files []string) {
	for _, path := range slices.Sorted(maps.Keys(then)) {
		if now[path] != then[path] {
			files = append(files, path)
		}
	}
	return files
}
