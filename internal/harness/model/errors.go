package model

import "errors"

// ErrContextFull matches the error for a request that is too long for the model.
// Only a shorter one can succeed.
var ErrContextFull = errors.New("the conversation is too long for the model")

// ErrUnusable matches the error for an answer that came, and is paid for, but cannot be
// used: it was cut off at a length limit, withheld or declined, or its prompt was cut.
var ErrUnusable = errors.New("the model's answer cannot be used")

// ErrFatal matches the error that would fail every other call to its endpoint too.
var ErrFatal = errors.New("the model cannot be used")

// Fatal reports whether a run should stop for err, instead of failing its steps one by one.
func Fatal(err error) bool { return errors.Is(err, ErrFatal) }
