package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

var errClosed = errors.New("the run has ended")

// A Pool holds the servers of one run. It is safe for concurrent use.
type Pool struct {
	workspace                 string
	startTimeout, callTimeout time.Duration

	open    context.Context
	close   context.CancelCauseFunc
	running sync.WaitGroup

	mu     sync.Mutex
	starts map[string]*start // by definition, since two agents may each have a server of one name
}

// A start is the outcome of starting a server, to be read once done is closed.
type start struct {
	done  chan struct{}
	tools []Tool
	err   error
}

// NewPool returns a pool whose servers run in the workspace. It must be closed.
func NewPool(workspace string) *Pool {
	// A first start may have to download the server.
	p := &Pool{workspace: workspace, startTimeout: time.Minute, callTimeout: 10 * time.Minute, starts: map[string]*start{}}
	p.open, p.close = context.WithCancelCause(context.Background())
	return p
}

// Tools returns a server's tools, sorted by name. The first call starts the server, and later ones share its
// outcome, a failure too. Ending ctx ends only this caller's wait.
func (p *Pool) Tools(ctx context.Context, s Server) ([]Tool, error) {
	definition, _ := json.Marshal(s) // text always encodes
	p.mu.Lock()
	if err := errors.Join(context.Cause(ctx), context.Cause(p.open)); err != nil {
		p.mu.Unlock()
		return nil, err
	}
	st := p.starts[string(definition)]
	if st == nil {
		st = &start{done: make(chan struct{})}
		p.starts[string(definition)] = st
		p.running.Go(func() { p.keep(s, st) })
	}
	p.mu.Unlock()

	select {
	case <-st.done:
		return slices.Clone(st.tools), st.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// keep starts a server, and ends it when the pool closes.
func (p *Pool) keep(s Server, st *start) {
	// An event stream lasts as long as the context that opened it, so this one cannot have a deadline.
	ctx, cancel := context.WithCancelCause(p.open)
	defer cancel(nil)
	timer := time.AfterFunc(p.startTimeout, func() { cancel(fmt.Errorf("it did not answer within %v", p.startTimeout)) })
	c := &connection{server: s, workspace: p.workspace, alive: ctx, callTimeout: p.callTimeout}
	err := c.open()
	if err == nil {
		st.tools, err = c.tools()
	}
	timer.Stop()
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		cancel(err)
		c.close()
		st.tools, st.err = nil, fmt.Errorf("cannot start the MCP server %q (%s): %w", s.Name, s, c.explain(err))
		close(st.done)
		return
	}
	close(st.done)
	<-ctx.Done()
	c.close()
}

// Close ends the calls in flight and every server, with all of its process group.
func (p *Pool) Close() {
	p.mu.Lock()
	p.close(errClosed)
	p.mu.Unlock()
	p.running.Wait()
}
