package shell

import (
	"context"
	"slices"
)

type confineKey struct{}

// Confine returns a context in which every command is as a read-only one, except that one which
// was not read-only may also write to dir. No variable of git's points it at another repository.
func Confine(ctx context.Context, dir string) context.Context {
	return context.WithValue(ctx, confineKey{}, dir)
}

// unsetGitVariables drops what git sets for a hook.
const unsetGitVariables = "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY; "

func (c Command) confined(ctx context.Context) Command {
	dir, ok := ctx.Value(confineKey{}).(string)
	if !ok {
		return c
	}
	c.ConfineTo(dir)
	return c
}

// ConfineTo is as [Confine], for one command. It cannot write to the guarded folders even if they lie in a cache.
func (c *Command) ConfineTo(dir string, guarded ...string) {
	if !c.Readonly {
		c.Readonly, c.Writable = true, append(slices.Clip(c.Writable), dir)
	}
	c.Guarded = append(slices.Clip(c.Guarded), guarded...)
	c.Script = unsetGitVariables + c.Script
}
