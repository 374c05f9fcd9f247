package agents

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const mostToolsAtOnce = 32

// A crew runs the tool calls of one turn. A call that panics cancels the others, and wait
// passes the panic on to the task's goroutine, where the engine expects it.
type crew struct {
	ctx      context.Context
	cancel   context.CancelFunc
	group    errgroup.Group
	panicked atomic.Value
}

func newCrew(ctx context.Context) *crew {
	c := &crew{}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.group.SetLimit(mostToolsAtOnce)
	return c
}

func (c *crew) start(call func() error) {
	c.group.Go(func() error {
		defer func() {
			if value := recover(); value != nil {
				c.panicked.CompareAndSwap(nil, fmt.Sprintf("%v\n\n%s", value, debug.Stack()))
				c.cancel()
			}
		}()
		return call()
	})
}

func (c *crew) wait() error {
	err := c.group.Wait()
	if value := c.panicked.Load(); value != nil {
		panic(value)
	}
	return err
}
