package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"skillrun/internal/sys/secret"
)

var errClosed = errors.New("the run has ended")

// A Pool holds the servers of one run. It is safe for concurrent use.
type Pool struct {
	workspace                 string
	keys                      secret.Keys
	startTimeout, callTimeout time.Duration

	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mu          sync.Mutex
	connections map[string]*connection // by definition, since two agents may each have a server of one name
}

// NewPool returns a pool whose servers run in the workspace, and inherit none of the keys. It must be closed.
func NewPool(workspace string, keys secret.Keys) *Pool {
	// A first start may have to download the server.
	p := &Pool{workspace: workspace, keys: keys, startTimeout: time.Minute, callTimeout: 10 * time.Minute, connections: map[string]*connection{}}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	return p
}

// Tools returns a server's tools, sorted by name. The first call starts the server, and later ones share its
// outcome, a failure too. Ending ctx ends only this caller's wait.
func (p *Pool) Tools(ctx context.Context, s Server) ([]Tool, error) {
	definition, _ := json.Marshal(s) // text always encodes
	p.mu.Lock()
	if err := errors.Join(context.Cause(ctx), context.Cause(p.ctx)); err != nil {
		p.mu.Unlock()
		return nil, err
	}
	c := p.connections[string(definition)]
	if c == nil {
		c = &connection{pool: p, server: s, started: make(chan struct{})}
		p.connections[string(definition)] = c
		p.running.Go(c.run)
	}
	p.mu.Unlock()

	select {
	case <-c.started:
		return slices.Clone(c.tools), c.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Close ends the calls in flight and every server, with all of its process group.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel(errClosed)
	p.mu.Unlock()
	p.running.Wait()
}
