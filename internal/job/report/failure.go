package report

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/internal/base/netfault"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/internal/storage/disk"
	"github.com/wayang/wayang/internal/storage/formats/textfile"
	"github.com/wayang/wayang/platforms"
)

// Failure says why a run failed.
type Failure struct {
	// Kind is "invalid", "check", "data", "missing", "permission", "resources", "transient", "conflict", "timeout",
	// "cancelled", "killed" or "other".
	Kind string `json:"kind"`
	// Retryable says that the same run may succeed later, and that it would write nothing twice.
	Retryable bool   `json:"retryable"`
	Message   string `json:"message"`
}

// Fail records the error of a run under ctx. Began says that the job had a plan, and so is not itself at fault.
func Fail(ctx context.Context, r *Report, err error, began bool) {
	kind := kindOf(ctx, err, began)
	passes := slices.Contains([]string{"transient", "conflict", "timeout", "cancelled"}, kind)
	r.Status, r.Error = Failed, &Failure{Kind: kind, Retryable: passes && !Wrote(r), Message: redact.Text(err.Error())}
}

// Wrote reports whether a run has changed an output, or may have.
func Wrote(r *Report) bool {
	return slices.ContainsFunc(r.Outputs, func(o Output) bool { return o.Status != Unchanged })
}

// Transient reports whether an error is of a fault that may pass by itself.
func Transient(err error) bool {
	return errors.Is(err, platforms.ErrTransient) || netfault.Transient(err)
}

func kindOf(ctx context.Context, err error, began bool) string {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	stopped := ctx.Err() != nil && is(ctx.Err(), context.Cause(ctx))
	switch {
	case is(build.ErrAssertion):
		return "check"
	case stopped && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "timeout"
	case stopped:
		return "cancelled"
	case Transient(err):
		return "transient"
	case is(platforms.ErrFileChanged, disk.ErrLocked):
		return "conflict"
	case is(fs.ErrPermission) || hasState(err, "28", "42501"):
		return "permission"
	case is(fs.ErrNotExist):
		return "missing"
	case is(platforms.ErrMemory, spill.ErrDisk, syscall.ENOSPC) || hasState(err, "53"):
		return "resources"
	case errors.As(err, new(textfile.ContentError)) || errors.As(err, new(*platforms.WrongGuessError)):
		return "data"
	case !began:
		return "invalid"
	case errors.As(err, new(platforms.Condition)) || hasState(err, "22", "23"):
		return "data"
	default:
		return "other"
	}
}

// hasState reports whether err is a database's, with a SQLSTATE that starts with one of the prefixes.
func hasState(err error, prefixes ...string) bool {
	var coded interface{ SQLState() string }
	return errors.As(err, &coded) &&
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(coded.SQLState(), prefix) })
}
