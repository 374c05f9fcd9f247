// Package mcpserver serves skills as MCP tools, over a pair of streams.
//
// It speaks the protocol, and its Backend finds and runs the skills. A call is a run: it reports
// progress, puts its questions to the client's user, and is interrupted when the call is
// cancelled or the client leaves. Runs that can write take turns, and all others overlap.
// A run that did not end as ok is always a tool error.
package mcpserver

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/engine"
	"skillrun/internal/harness/mcpclient"
	"skillrun/planner"
)

// A Backend has the skills. Its methods are called concurrently.
type Backend interface {
	// Skills returns those to serve, as their files are now. No two have the same ID.
	Skills(ctx context.Context) []Skill
	// Load returns one of them by its Name, as its file is now, for one call.
	Load(ctx context.Context, name string) (*planner.Plan, RunFunc, error)
}

// A RunFunc does the run that a call asks for. The error says why nothing ran.
type RunFunc func(context.Context, Call) (RunResult, error)

// A Skill is one that is served.
type Skill struct {
	ID   string
	Name string // by which the backend finds it
	Plan *planner.Plan
}

// A Call asks for a run.
type Call struct {
	Arguments string
	Inputs    map[string]any // checked, and with their defaults
	// Progress takes a line for the user with each write.
	Progress io.Writer
	// Ask puts a question to the user, who may give no answer. It is nil if the client cannot ask.
	Ask func(ctx context.Context, question *engine.Question) (answer any, given bool)
}

const instructions = "Each tool runs one of the user's skillrun workflows in their workspace, with its own model and sub-agents. " +
	"A call may take minutes. If a run does not end as ok, tell the user so, and give them the command that resumes it."

type server struct {
	*sdk.Server
	backend Backend

	serving context.Context // ends with the session, and every run with it
	running sync.WaitGroup
	writing chan struct{} // holds a token while a run that can write is under way
	parked  sync.Map      // of parkedRun, by the state that the client is to bring back

	mu    sync.Mutex
	tools map[string]*sdk.Tool
}

// Serve serves one client until it leaves or ctx ends, and returns when no run is left. At first it offers skills.
func Serve(ctx context.Context, backend Backend, skills []Skill, version string, in io.Reader, out io.Writer) error {
	options := &sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}}}
	serving, stop := context.WithCancel(ctx)
	s := &server{
		Server:  sdk.NewServer(&sdk.Implementation{Name: "skillrun", Version: version}, options),
		backend: backend, serving: serving, writing: make(chan struct{}, 1), tools: map[string]*sdk.Tool{},
	}
	defer s.running.Wait()
	defer stop()
	s.setTools(skills)
	s.AddReceivingMiddleware(s.refreshTools)
	err := s.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// refreshTools looks for skills again before a listing, and before the call of a tool that may be new.
func (s *server) refreshTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, isCall := request.(*sdk.CallToolRequest); method == "tools/list" || isCall && !s.hasTool(call.Params.Name) {
			s.setTools(s.backend.Skills(s.serving))
		}
		return next(ctx, method, request)
	}
}

func (s *server) hasTool(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools[name] != nil
}

// setTool adds or updates a tool. The client hears of it only if it has changed.
func (s *server) setTool(name string, skill Skill) {
	tool := toolOf(name, skill)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !reflect.DeepEqual(tool, s.tools[name]) {
		s.tools[name] = tool
		s.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.call(ctx, skill, request), nil
		})
	}
}

func (s *server) setTools(skills []Skill) {
	var ids []string
	for _, skill := range skills {
		ids = append(ids, skill.ID)
	}
	names, kept := mcpclient.ServedNames(ids), map[string]bool{}
	for _, skill := range skills {
		s.setTool(names[skill.ID], skill)
		kept[names[skill.ID]] = true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.tools {
		if !kept[name] {
			delete(s.tools, name)
			s.RemoveTools(name)
		}
	}
}
