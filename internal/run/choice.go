package run

import (
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
)

// Choose gives the request a target that calls the skills which its inputs name.
// One that shadows a bundled skill is trusted no more than if it were run by that name.
func (r *Request) Choose() (err error) {
	target := *r.Target
	for _, name := range ir.Chosen(target.Plan, r.Inputs) {
		if s, err := target.Library.Skill(name, nil); err == nil && s.File.Origin == definition.Project && target.IsBundled(name) {
			r.Untrusted = true
		}
	}
	if target.Plan, err = target.Plan.For(r.Inputs); err == nil {
		r.Target = &target
	}
	return err
}
