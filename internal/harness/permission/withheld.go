package permission

import (
	"context"
	"path/filepath"

	"skillrun/internal/sys/paths"
)

// A ReadPolicy is all that says which files one task may send to a model.
type ReadPolicy struct {
	Settings *ClaudeSettings
	Gate     *Gate
	Scope    Scope
	Warn     func(message string)
}

type screenKey struct{}

// WithReadPolicy returns a context whose actions obey a screen. It is made only for those that need it.
func WithReadPolicy(ctx context.Context, screen func() (ReadPolicy, error)) context.Context {
	return context.WithValue(ctx, screenKey{}, screen)
}

// Withheld returns a function that says why a file of a change may not reach a model, or "" if it may.
// Its paths are from root, the top of the repository. Without a [ReadPolicy] in ctx, secrets and the project's rules count.
func Withheld(ctx context.Context, root string, change Change) (func(path string) string, error) {
	s, err := screenOf(ctx, root)
	if err != nil {
		return nil, err
	}
	set, err := s.Settings.Load(ctx, change)
	if err != nil {
		return nil, err
	}
	for _, warning := range set.Warnings {
		s.Warn(warning.String())
	}
	return s.with(ctx, root, set.Guards), nil
}

// AlwaysWithheld is [Withheld] for a change that is not known yet, and so without the rules of any settings file.
func AlwaysWithheld(ctx context.Context, root string) (func(path string) string, error) {
	s, err := screenOf(ctx, root)
	return s.with(ctx, root, nil), err
}

func screenOf(ctx context.Context, root string) (ReadPolicy, error) {
	if screen, ok := ctx.Value(screenKey{}).(func() (ReadPolicy, error)); ok {
		return screen()
	}
	return ReadPolicy{Settings: &ClaudeSettings{Workspace: root}, Gate: NewGate(Policy{Workspace: root}), Warn: func(string) {}}, nil
}

func (s ReadPolicy) with(ctx context.Context, root string, guards []Guard) func(path string) string {
	s.Scope.Guards, root = guards, paths.Real(root)
	return func(path string) string { return s.Gate.Withholds(ctx, filepath.Join(root, path), s.Scope) }
}
