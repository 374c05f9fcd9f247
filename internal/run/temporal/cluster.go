// Package temporal executes runs on many machines, through a Temporal server.
//
// A run is a workflow, which drives the engine's scheduler, and each task is an activity. The history
// holds only the order in which things came in: a list of inputs. Specs, tasks, outcomes and transcripts
// are in a folder that the client and the workers share, and the history names them by their hashes.
//
// The scheduler is deterministic, so the inputs are all that it takes to rebuild it. The workflow does
// that when it continues as new, and so does the client, which thereby has the run's events and result.
package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"skillrun/internal/run/remote"
	"skillrun/internal/run/sharedfs"
)

// The names that a Temporal server sees.
const (
	workflowName   = "skillrun"
	activityName   = "task"
	answerSignal   = "answer"
	questionsQuery = "questions"
)

// responseTimeout is how long a server may take to answer, and a worker to show up.
const responseTimeout = 5 * time.Second

// Cluster is the remote.Cluster of a Temporal server and its workers.
type Cluster struct {
	historyEvents int // the length at which its workflows continue as new; 0 for the default
}

// A connection is a client of the server, with the queue and the folder to use.
type connection struct {
	client.Client
	Cluster
	server string // the server and the namespace, for people
	queue  string
	shared sharedfs.Folder
}

// Connect reaches the server. What the configuration leaves open, such as TLS and an API key, comes from
// Temporal's own variables and profiles.
func (cluster Cluster) Connect(ctx context.Context, config remote.Config) (remote.Connection, error) {
	shared, err := sharedFolder(config.Shared, config.Data)
	if err != nil {
		return nil, err
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read Temporal's settings: %w", err)
	}
	options.HostPort = cmp.Or(config.Address, options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(config.Namespace, options.Namespace, client.DefaultNamespace)
	handler := slog.DiscardHandler // a client's errors come back to it
	if config.Log != nil {
		handler = slog.NewTextHandler(config.Log, &slog.HandlerOptions{Level: slog.LevelWarn})
	}
	options.Logger = log.NewStructuredLogger(slog.New(handler))

	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	c := &connection{Cluster: cluster, server: options.Namespace + " at " + options.HostPort, queue: config.TaskQueue, shared: shared}
	if c.Client, err = client.DialContext(ctx, options); err != nil {
		return nil, fmt.Errorf("no Temporal server answers at %s; start one with `temporal server start-dev`, or name another with --address (%w)", options.HostPort, err)
	}
	if _, err := c.DescribeTaskQueue(ctx, c.queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot use the task queue %q of the namespace %s; check --namespace and --task-queue: %w", c.queue, c.server, err)
	}
	return c, nil
}

// sharedFolder makes only the default folder. A named one that is missing is more likely not mounted.
func sharedFolder(named, data string) (sharedfs.Folder, error) {
	dir, err := filepath.Abs(named)
	switch {
	case named == "" && data == "":
		return "", errors.New("name the folder that clients and workers all see, with --shared")
	case named == "":
		dir = filepath.Join(data, "shared")
		err = os.MkdirAll(dir, 0o700)
	}
	var probe *os.File
	if err == nil {
		probe, err = os.CreateTemp(dir, ".probe")
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to the shared folder %s; make or mount it, or name another with --shared: %w", dir, cmp.Or(errors.Unwrap(err), err))
	}
	return sharedfs.Folder(dir), errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Running reports whether a run's workflow is open.
func (c *connection) Running(ctx context.Context, run string) (bool, error) {
	status, err := c.status(ctx, run)
	return status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, err
}

// status is unspecified for a run that the server does not know.
func (c *connection) status(ctx context.Context, run string) (enums.WorkflowExecutionStatus, error) {
	described, err := c.describe(ctx, run)
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		err = nil
	}
	return described.GetWorkflowExecutionInfo().GetStatus(), err
}

// describe returns what the server knows of a run's latest workflow.
func (c *connection) describe(ctx context.Context, run string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	described, err := c.DescribeWorkflow(ctx, run, "")
	if err != nil {
		return nil, c.explain(err)
	}
	return described.RawResponse, nil
}

// Cancel interrupts a run. If no worker sees to that in time, the server ends it, and with it the tasks.
func (c *connection) Cancel(ctx context.Context, run string) error {
	if err := c.CancelWorkflow(ctx, run, ""); err != nil {
		return c.explain(err)
	}
	waiting, cancel := context.WithTimeout(ctx, heartbeatTimeout+responseTimeout)
	defer cancel()
	_ = c.GetWorkflow(waiting, run, "").Get(waiting, nil) // it only waits; the status is read below
	if running, err := c.Running(ctx, run); !running {
		return err
	}
	return c.explain(c.TerminateWorkflow(ctx, run, "", "no worker took the request to cancel"))
}

func (c *connection) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the Temporal server (%s): %w", c.server, err)
}
