package platforms

import "errors"

// ErrTransient is wrapped by a fault that may pass by itself, such as a lost connection, a deadlock or a server that
// is overloaded. A job that has committed and delivered nothing may start again after one.
var ErrTransient = errors.New("a fault that may pass")

// Transient returns err as one that wraps [ErrTransient] too, with the same message.
func Transient(err error) error { return transientError{err} }

type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

func (transientError) Is(target error) bool { return target == ErrTransient }
