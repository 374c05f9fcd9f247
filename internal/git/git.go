// Package git is the one place that runs git.
//
// Plain git runs programs that settings name: hooks, filters, diff drivers, a
// file monitor, a pager, a transport. A repository under review is not trusted,
// so a [Repo] runs none of them, uses the network only in [Repo.FetchMergeBase],
// and hands git only the few environment variables that it needs. The user's
// safe.directory, ignore files, line-ending and HTTP settings still apply.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// ErrNoRepository reports a folder that is not inside a git work tree.
var ErrNoRepository = errors.New("not in a git repository")

// A Repo is a repository with a work tree. It is safe for concurrent use.
type Repo struct {
	runner // runs in the work tree's top
	blobs  blobReader
}

// Open opens the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	// Any folder of a repository has the same settings, so the two processes run side by side.
	var git runner
	var disarming errgroup.Group
	disarming.Go(func() (err error) {
		git, err = hardened(dir).disarmed(ctx)
		return err
	})
	root, err := hardened(dir).line(ctx, "rev-parse", "--show-toplevel")
	armed := disarming.Wait()
	switch {
	case says(err, "not a git repository"):
		return nil, fmt.Errorf("%s is %w: change to a folder of one, or create one with `git init`", dir, ErrNoRepository)
	case says(err, "must be run in a work tree"):
		return nil, fmt.Errorf("%s is %w with a work tree: change to a checkout, or create one with `git worktree add`", dir, ErrNoRepository)
	case err != nil:
		return nil, err
	case armed != nil:
		return nil, armed
	}
	git.dir = filepath.FromSlash(root)
	if git, err = git.quarantined(ctx); err != nil {
		return nil, err
	}
	return &Repo{runner: git, blobs: blobReader{turn: make(chan struct{}, 1)}}, nil
}

// Init creates a repository on branch main in dir, and dir too if need be. It
// has an author of its own, so commits work for a user who has set none.
func Init(ctx context.Context, dir string) (*Repo, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"config", "user.name", "skillrun"},
		{"config", "user.email", "skillrun@example.invalid"},
	} {
		if _, err := hardened(dir).run(ctx, nil, args...); err != nil {
			return nil, err
		}
	}
	return Open(ctx, dir)
}

// Root returns the absolute path of the work tree's top.
func (r *Repo) Root() string { return r.dir }

// Run runs git in [Repo.Root] and returns its output. An error carries what git
// said. Prefer plumbing commands: the output of the others follows the user's
// settings, and they fail where they would have run a diff driver.
func (r *Repo) Run(ctx context.Context, args ...string) ([]byte, error) {
	return r.run(ctx, nil, args...)
}

// A runner is a folder and an environment to run git in.
type runner struct {
	dir      string
	env      []string
	index    string    // in place of the user's, if set
	settings []setting // these outrank every settings file

	quarantine []string // the variables that send new objects elsewhere
}

func (g runner) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-pager"}, args...)...)
	cmd.Dir = g.dir
	cmd.Env = g.environ()
	cmd.Stderr = new(bytes.Buffer)
	cmd.WaitDelay = time.Second
	return cmd
}

func (g runner) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := g.command(ctx, args...)
	cmd.Stdin = stdin
	out, err := cmd.Output()
	if err != nil {
		return nil, failure(ctx, cmd, err)
	}
	return out, nil
}

// line runs a command that prints one line.
func (g runner) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// records runs a command that ends each record with a NUL.
func (g runner) records(ctx context.Context, args ...string) ([]string, error) {
	var out splitter
	cmd := g.command(ctx, args...)
	cmd.Stdout = &out
	if err := cmd.Run(); err != nil {
		return nil, failure(ctx, cmd, err)
	}
	return out.records, nil
}

// A splitter collects records while git is still writing, so a long listing is copied only once.
type splitter struct {
	records []string
	rest    []byte // the start of the next
}

func (s *splitter) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, 0) + 1
	if end > 0 {
		for record := range strings.SplitSeq(string(s.rest)+string(p[:end]), "\x00") {
			if record != "" {
				s.records = append(s.records, record)
			}
		}
		s.rest = s.rest[:0]
	}
	s.rest = append(s.rest, p[end:]...)
	return len(p), nil
}

// failure explains why cmd, which has ended or never started, failed.
func failure(ctx context.Context, cmd *exec.Cmd, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("git is needed: install it and put it on the PATH (%w)", err)
	}
	said := strings.TrimSpace(fmt.Sprint(cmd.Stderr))
	if said == "" {
		said = err.Error()
	}
	return &commandError{said: strings.TrimPrefix(said, "fatal: "), cause: err}
}

type commandError struct {
	said  string
	cause error
}

func (e *commandError) Error() string { return "git: " + e.said }
func (e *commandError) Unwrap() error { return e.cause }

func says(err error, words string) bool {
	failed, ok := errors.AsType[*commandError](err)
	return ok && strings.Contains(failed.said, words)
}
