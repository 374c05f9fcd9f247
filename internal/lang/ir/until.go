package ir

import "errors"

// ErrMaxRounds is wrapped by the error of a step whose `until` never held. Its text is the cure, and ends that error.
var ErrMaxRounds = errors.New("raise it, or accept the last round with `on_max: continue`")
