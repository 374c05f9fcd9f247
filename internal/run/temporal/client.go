package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/store"
	"skillrun/internal/view/timeline"
)

// A workflowRef is what the client's store knows of a run's latest workflow.
type workflowRef struct {
	Server   string `json:"Place"`
	Shared   string
	Followed bool // the client has followed it to its end
}

const workflowRefKey = "temporal"

func (c *connection) saveWorkflowRef(stored *store.Run, followed bool) error {
	value, _ := json.Marshal(workflowRef{c.server, string(c.shared), followed}) // it is plain data
	return stored.SaveEntryNow(store.Entry{Key: workflowRefKey, State: store.Done, Value: value})
}

func decodeWorkflowRef(run string, entry store.Entry) (ref workflowRef, err error) {
	if err := json.Unmarshal(entry.Value, &ref); err != nil {
		return ref, fmt.Errorf("the record of run %s is damaged: %w", run, err)
	}
	return ref, nil
}

// Drive follows a run's workflow if there is one whose end the person has not seen. Otherwise it starts one,
// which takes the run from its top, and whose tasks return at once if the journal knows them.
func (c *connection) Drive(ctx context.Context, h remote.Submission) (engine.Result, error) {
	run := h.Spec.Run
	entry, begun, err := h.Stored.Entry(workflowRefKey)
	if err != nil {
		return engine.Result{}, err
	} else if !begun {
		return c.begin(ctx, h)
	}
	last, err := decodeWorkflowRef(run, entry)
	if err != nil {
		return engine.Result{}, err
	}
	if _, err := os.Stat(string(runFolder(c.shared, run))); err != nil {
		return engine.Result{}, remote.Refusal{Reason: fmt.Sprintf("the shared folder %s does not hold run %s, which used --shared %s", c.shared, run, last.Shared)}
	}
	status, err := c.status(ctx, run)
	switch {
	case err != nil:
		return engine.Result{}, err
	case last.Followed && status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING: // the person has seen its end
	case status == enums.WORKFLOW_EXECUTION_STATUS_UNSPECIFIED && last.Server != c.server:
		return engine.Result{}, remote.Refusal{Reason: fmt.Sprintf("run %s may still be under way in the namespace %s; give that --namespace and --address", run, last.Server)}
	case status == enums.WORKFLOW_EXECUTION_STATUS_UNSPECIFIED: // the server has let its history go
	case status == enums.WORKFLOW_EXECUTION_STATUS_CANCELED, status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		unseen := h // the store gets its events, but the person is not shown them
		unseen.Options.Observe, unseen.Detach, unseen.Answers = func(engine.Event) {}, false, nil
		if _, err := c.follow(ctx, unseen, false); err != nil {
			return engine.Result{}, err
		}
	default:
		return c.follow(ctx, h, false)
	}
	h.Keep(engine.Event{Kind: timeline.Resumed, Time: time.Now()})
	return c.begin(ctx, h)
}

func (c *connection) begin(ctx context.Context, h remote.Submission) (engine.Result, error) {
	start := workflowInput{Run: h.Spec.Run}
	f := foldersOf(c.shared, start)
	err := os.MkdirAll(string(f.scratch), 0o777)
	for _, entry := range h.Forgotten {
		err = errors.Join(err, os.RemoveAll(f.entries.Path(entry.Key)))
	}
	if err == nil {
		start.Session, err = f.values.Put(workflowSession{h.Spec, rand.Text(), string(f.scratch), cmp.Or(c.historyEvents, maxHistoryEvents)})
	}
	if err == nil {
		err = c.saveWorkflowRef(h.Stored, false)
	}
	if err != nil {
		return engine.Result{}, remote.Refusal{Reason: "cannot hand the run to the workers: " + err.Error()}
	}
	// A signal must not fall between starting the workflow and cancelling it.
	_, err = c.ExecuteWorkflow(context.WithoutCancel(ctx), client.StartWorkflowOptions{
		ID: start.Run, TaskQueue: c.queue, WorkflowTaskTimeout: workflowTaskTimeout, WorkflowExecutionErrorWhenAlreadyStarted: true,
		StaticSummary: ir.SkillOf(h.Plan).Name,
	}, workflowName, start)
	if err != nil {
		return engine.Result{}, c.explain(err)
	}
	return c.follow(ctx, h, true)
}
