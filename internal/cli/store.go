package cli

import (
	"context"
	"errors"
	"fmt"

	"skillrun/internal/run/store"
)

func (inv *invocation) openStore() (*store.Store, error) {
	if inv.folders.Data == "" {
		return nil, errors.New("there is no home folder for the run store; set SKILLRUN_HOME")
	}
	return store.Open(inv.folders.Data)
}

func withStore(run func(context.Context, *invocation, *store.Store) error) action {
	return func(ctx context.Context, inv *invocation) error {
		s, err := inv.openStore()
		if err != nil {
			return err
		}
		defer s.Close()
		return run(ctx, inv, s)
	}
}

// find returns the run that the first operand names.
func (inv *invocation) find(s *store.Store) (store.Info, error) {
	if len(inv.operands) != 1 {
		return store.Info{}, fmt.Errorf("name one run, as in `skillrun %s last`; `skillrun runs` lists them", inv.command.name)
	}
	return inv.findRun(s, inv.operands[0])
}
