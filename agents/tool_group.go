package agents

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const maxParallelTools = 32

// A toolGroup runs the tool calls of one turn. A call that panics cancels the others, and wait
// passes the panic on to the task's goroutine, where the engine expects it.
type toolGroup struct {
	ctx      context.Context
	cancel   context.CancelFunc
	calls    errgroup.Group
	panicked atomic.Value
}

func newToolGroup(ctx context.Context) *toolGroup {
	g := &toolGroup{}
	g.ctx, g.cancel = context.WithCancel(ctx)
	g.calls.SetLimit(maxParallelTools)
	return g
}

func (g *toolGroup) start(call func() error) {
	g.calls.Go(func() error {
		defer func() {
			if value := recover(); value != nil {
				g.panicked.CompareAndSwap(nil, fmt.Sprintf("%v\n\n%s", value, debug.Stack()))
				g.cancel()
			}
		}()
		return call()
	})
}

func (g *toolGroup) wait() error {
	err := g.calls.Wait()
	if value := g.panicked.Load(); value != nil {
		panic(value)
	}
	return err
}
