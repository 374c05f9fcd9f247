package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"skillrun/internal/sys/git"
)

// A Workspace is what the agents of one run share: open folders, git, listed revisions and files already read.
// It is safe for concurrent use.
type Workspace struct {
	dir       string
	protected []string
	disks     memo[*disk]     // by path
	repos     memo[*git.Repo] // by the path of the work tree's top
	revisions memo[*revision] // by id
	contents  cache
	changing  sync.Mutex // held while a file is rewritten

	// A search of a folder holds a list of all its files and keeps a processor
	// busy, so more of them at once than there are processors would only cost memory.
	searching *semaphore.Weighted
}

// NewWorkspace returns the workspace in dir. No file tool writes in a protected folder, except to a caller's
// scratch folder. Nothing is opened until a tool needs it.
func NewWorkspace(dir string, protected ...string) *Workspace {
	return &Workspace{dir: dir, protected: protected, searching: semaphore.NewWeighted(int64(max(2, runtime.GOMAXPROCS(0))))}
}

// Close releases what the tools opened. No tool may run from then on.
func (w *Workspace) Close() error {
	var errs []error
	for _, d := range w.disks.drain() {
		errs = append(errs, d.top.Close(), d.root.Close())
	}
	for _, repo := range w.repos.drain() {
		errs = append(errs, repo.Close())
	}
	return errors.Join(errs...)
}

// repository opens the innermost repository that holds the absolute path dir. Outside of any, it needs no git.
func (w *Workspace) repository(ctx context.Context, dir string) (*git.Repo, error) {
	for !holdsRepository(dir) {
		if dir == filepath.Dir(dir) {
			return nil, fmt.Errorf("the workspace is %w", git.ErrNoRepository)
		}
		dir = filepath.Dir(dir)
	}
	return w.repos.get(dir, func() (*git.Repo, error) { return git.Open(ctx, dir) })
}

func holdsRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// A memo makes each of its values once. A failure is not kept, since it may be one caller's cancellation.
type memo[T any] struct{ slots sync.Map }

type slot[T any] struct {
	sync.Mutex
	value T
	made  bool
}

func (s *slot[T]) get(build func() (T, error)) (T, error) {
	s.Lock()
	defer s.Unlock()
	var err error
	if !s.made {
		s.value, err = build()
		s.made = err == nil
	}
	return s.value, err
}

func (m *memo[T]) get(key string, build func() (T, error)) (T, error) {
	s, _ := m.slots.LoadOrStore(key, new(slot[T]))
	return s.(*slot[T]).get(build)
}

// drain forgets the values and returns them.
func (m *memo[T]) drain() (values []T) {
	for key, value := range m.slots.Range {
		m.slots.Delete(key)
		s := value.(*slot[T])
		s.Lock()
		if s.made {
			values = append(values, s.value)
		}
		s.Unlock()
	}
	return values
}
