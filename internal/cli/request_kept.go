package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/view/planview"
)

// A keptRequest is a request as it is stored.
type keptRequest struct {
	request
	// Given holds the arguments and the inputs once more, to the byte: a task that differs would be done again.
	Given journal.Exact `json:"given"`
	// FromEnvironment has the variables that the model and the base URL came from.
	FromEnvironment map[string]bool `json:"from_environment"`
	// Graph lets the run be shown when its skill has changed or gone.
	Graph planview.Graph `json:"graph"`
}

func (s *sitting) storedRequest() json.RawMessage {
	k := keptRequest{request: s.request, FromEnvironment: map[string]bool{}, Graph: *planview.New(s.plan, s.request.Inputs)}
	k.Fingerprints = journal.Fingerprints(s.plan, s.config.Library)
	k.Given.Value, k.Inputs = map[string]any{"arguments": k.Arguments, "inputs": k.Inputs}, nil
	for variable, value := range map[string]string{modelVariable: k.Model, urlVariable: k.BaseURL} {
		k.FromEnvironment[variable] = value != "" && value == os.Getenv(variable)
	}
	if mayHoldKey(k.BaseURL) {
		k.BaseURL, k.PrivateURL = "", true
	}
	encoded, _ := json.Marshal(k) // it is plain data
	return encoded
}

// readRequest returns a stored run's request, without its plan.
func readRequest(info store.Info) (kept keptRequest, err error) {
	if err := json.Unmarshal(info.Request, &kept); err != nil {
		return kept, fmt.Errorf("the record of run %s is damaged; start a new run: %w", info.ID, err)
	}
	given, _ := kept.Given.Value.(map[string]any)
	kept.Arguments, _ = given["arguments"].(string)
	kept.Inputs, _ = given["inputs"].(map[string]any)
	return kept, nil
}

// restore compiles a stored run's skill again, in its own workspace, and refuses one that has changed.
func (inv *invocation) restore(ctx context.Context, info store.Info) (keptRequest, error) {
	kept, err := readRequest(info)
	if err != nil {
		return kept, err
	}
	if _, err := os.Stat(info.Workspace); err != nil {
		return kept, fmt.Errorf("run %s worked in %s, which is gone; put it back, or start a new run", info.ID, info.Workspace)
	}
	w, err := inv.open(ctx, info.Workspace, kept.SkillsFrom)
	if err != nil {
		return kept, err
	}
	if kept.Agent != "" {
		kept.what, err = w.compileAgent(kept.Agent)
	} else {
		kept.what, err = w.compileSkill(kept.Skill)
	}
	if err != nil {
		return kept, err
	}
	if files := journal.Changed(kept.Fingerprints, journal.Fingerprints(kept.what.plan, w.library)); files != nil {
		return kept, changedSince(info.ID, files)
	}
	kept.Inputs, err = kept.what.plan.Bind(kept.Inputs)
	return kept, err
}

// changedSince says why a run cannot go on. A change to a bundled file comes first, as nobody can undo it.
func changedSince(run string, files []string) error {
	for _, file := range files {
		if strings.Contains(" "+file, " builtin:") {
			return fmt.Errorf("run %s cannot go on: skillrun was upgraded since it began, and the bundled %s has changed, so its results may no longer fit; "+
				"start a new run, or resume this one with the version that began it. `skillrun show %[1]s` still shows it", run, strings.Replace(strings.TrimPrefix(file, "the "), "builtin:", "", 1))
		}
	}
	return fmt.Errorf("%s has changed since run %s began, so its results may no longer fit; undo the change, or start a new run", files[0], run)
}
