package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

const (
	// heartbeat keeps a client from giving up on a run whose model thinks for long.
	heartbeat = 10 * time.Second
	// answerTimeout is how long a run waits for a client to call again, before it pauses and can be resumed elsewhere.
	answerTimeout = 10 * time.Minute
)

// An activeRun is the run of a call. One that asks a question outlasts the request that started it.
type activeRun struct {
	cancel    context.CancelFunc
	questions chan question
	abandoned chan struct{} // closed when no more answers will come
	abandon   func()
	done      chan struct{}
	result    *sdk.CallToolResult // once it is done

	mu       sync.Mutex
	request  *sdk.CallToolRequest // the one that waits for it, or nil
	progress int
}

// A parkedRun waits for the client to call again with an answer.
type parkedRun struct {
	*activeRun
	question question
	timer    *time.Timer
}

// call starts a run, or goes on with a parked one, and waits for its end or its next question.
func (s *server) call(ctx context.Context, skill Skill, request *sdk.CallToolRequest) *sdk.CallToolResult {
	r, err := s.runFor(skill, request)
	if err != nil {
		return errorResult(err)
	}
	defer r.reportTo(nil)
	beats := time.Tick(heartbeat)
	for {
		select {
		case <-beats:
			fmt.Fprintln(r, "Still running")
		case <-ctx.Done():
			r.reportTo(nil)
			r.cancel()
			<-r.done
			return r.result
		case <-r.done:
			return r.result
		case q := <-r.questions:
			state := rand.Text()
			s.parked.Store(state, parkedRun{r, q, time.AfterFunc(answerTimeout, r.abandon)})
			return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{answerKey: q.form}, RequestState: state}
		}
	}
}

func (s *server) runFor(skill Skill, request *sdk.CallToolRequest) (*activeRun, error) {
	if request.Params.RequestState == "" {
		return s.start(skill, request)
	}
	found, _ := s.parked.LoadAndDelete(request.Params.RequestState)
	p, ok := found.(parkedRun)
	if !ok {
		return nil, errors.New("no run of this server is waiting for that answer; `skillrun runs` lists those that can be resumed")
	}
	p.timer.Stop()
	p.reportTo(request)
	answer, _ := request.Params.InputResponses[answerKey].(*sdk.ElicitResult)
	p.question.answer <- answer
	return p.activeRun, nil
}

func (s *server) start(skill Skill, request *sdk.CallToolRequest) (*activeRun, error) {
	plan, do, err := s.backend.Load(s.serving, skill.Name)
	if err != nil {
		return nil, err
	}
	skill.Plan = plan
	s.setTool(request.Params.Name, skill)
	call, err := callOf(skill, request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.serving)
	r := &activeRun{cancel: cancel, request: request, questions: make(chan question), abandoned: make(chan struct{}), done: make(chan struct{})}
	r.abandon = sync.OnceFunc(func() { close(r.abandoned) })
	call.Progress, call.Ask = r, r.asker(request)
	s.running.Go(func() {
		defer close(r.done)
		defer cancel()
		r.result = s.execute(ctx, plan, do, call)
	})
	return r, nil
}

// execute runs a call. One that can write waits for its turn, as all share one workspace.
func (s *server) execute(ctx context.Context, plan *planner.Plan, do RunFunc, call Call) *sdk.CallToolResult {
	if ir.Root(plan).Writes(call.Inputs) != "" {
		if len(s.writing) > 0 {
			fmt.Fprintln(call.Progress, "Waiting for another call that writes")
		}
		select {
		case s.writing <- struct{}{}:
			defer func() { <-s.writing }()
		case <-ctx.Done():
			return errorResult(ctx.Err())
		}
	}
	result, err := do(ctx, call)
	if err != nil {
		return errorResult(err)
	}
	return result.result()
}

func (r *activeRun) reportTo(request *sdk.CallToolRequest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.request = request
}

// Write reports a line of progress. It counts the lines, and gives no total: loops and gates decide that as the run goes.
func (r *activeRun) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.request == nil || r.request.Params.GetProgressToken() == nil {
		return len(line), nil
	}
	r.progress++
	_ = r.request.Session.NotifyProgress(context.Background(), &sdk.ProgressNotificationParams{ // a client that has left ends the run anyway
		ProgressToken: r.request.Params.GetProgressToken(), Progress: float64(r.progress), Message: strings.TrimSpace(string(line)),
	})
	return len(line), nil
}
