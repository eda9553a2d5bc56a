// Package capi is the part of SQLite's C interface that the platform needs, over its translation to Go. Unlike a
// database/sql driver it boxes no value, guesses no type, and keeps functions and their errors with one connection.
package capi

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/wayang/wayang/platforms"
)

const (
	pointerSize = int(unsafe.Sizeof(uintptr(0)))
	// stepsPerCheck is how many of SQLite's instructions run between two looks at the context.
	stepsPerCheck = 4000
	lockPause     = 10 * time.Millisecond
)

var (
	patch  = sync.OnceFunc(lib.PatchIssue199)
	errNul = errors.New("SQLite takes no NUL character in a name")
)

// DB is a connection, for one goroutine at a time.
type DB struct {
	Patience time.Duration // how long a statement waits for a lock

	tls    *libc.TLS
	handle uintptr

	ctx       context.Context // of the statement that is running
	failure   error           // what one of our functions failed with
	callbacks []any           // SQLite holds only their addresses
}

// Error is a failure that SQLite reports.
type Error struct {
	Code    int // the primary result code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Is reports whether the failure may pass, because another connection has a lock.
func (e *Error) Is(target error) bool {
	return target == platforms.ErrTransient && e.Code == lib.SQLITE_BUSY
}

// CannotWrite reports whether err says that SQLite could not make or change a file.
func CannotWrite(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && (e.Code == lib.SQLITE_READONLY || e.Code == lib.SQLITE_CANTOPEN)
}

// Busy reports whether err says that another connection has a lock.
func Busy(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == lib.SQLITE_BUSY
}

// Open opens a file: URI, for writing too if the file allows it. A statement waits up to patience for a lock.
func Open(uri string, create bool, patience time.Duration) (*DB, error) {
	patch()
	db := &DB{Patience: patience, tls: libc.NewTLS(), ctx: context.Background()}
	flags := int32(lib.SQLITE_OPEN_READWRITE | lib.SQLITE_OPEN_URI | lib.SQLITE_OPEN_NOMUTEX)
	if create {
		flags |= lib.SQLITE_OPEN_CREATE
	}
	var err error
	if db.handle, err = db.construct(uri, func(name, out uintptr) int32 {
		return lib.Xsqlite3_open_v2(db.tls, name, out, flags, 0)
	}); err != nil {
		db.Close()
		return nil, err
	}
	lib.Xsqlite3_progress_handler(db.tls, db.handle, stepsPerCheck, callback(db, func(*libc.TLS, uintptr) int32 {
		return libc.Bool32(db.ctx.Err() != nil)
	}), 0)
	lib.Xsqlite3_busy_handler(db.tls, db.handle, callback(db, func(_ *libc.TLS, _ uintptr, tries int32) int32 {
		if db.ctx.Err() != nil || time.Duration(tries)*lockPause >= db.Patience {
			return 0
		}
		time.Sleep(lockPause)
		return 1
	}), 0)
	return db, nil
}

// InTransaction reports whether a transaction that was begun has not ended.
func (db *DB) InTransaction() bool { return lib.Xsqlite3_get_autocommit(db.tls, db.handle) == 0 }

// Close rolls back any transaction and drops the temporary tables.
func (db *DB) Close() {
	lib.Xsqlite3_close_v2(db.tls, db.handle)
	db.tls.Close()
}

// construct calls a function that takes a text and a place for the object that it makes.
func (db *DB) construct(text string, call func(text, out uintptr) int32) (uintptr, error) {
	if strings.Contains(text, "\x00") {
		return 0, errNul
	}
	copied, err := libc.CString(text)
	if err != nil {
		return 0, err
	}
	defer libc.Xfree(db.tls, copied)
	out := db.tls.Alloc(pointerSize)
	defer db.tls.Free(pointerSize)
	pointers(out, 1)[0] = 0
	code := call(copied, out)
	return pointers(out, 1)[0], db.check(code)
}

func (db *DB) check(code int32) error {
	if code == lib.SQLITE_OK {
		return nil
	}
	failure := db.failure
	db.failure = nil
	switch {
	case db.ctx.Err() != nil:
		return context.Cause(db.ctx)
	case failure != nil:
		return failure
	case db.handle == 0:
		return &Error{int(code & 0xff), libc.GoString(lib.Xsqlite3_errstr(db.tls, code))}
	default:
		return &Error{int(code & 0xff), libc.GoString(lib.Xsqlite3_errmsg(db.tls, db.handle))}
	}
}

// callback returns f as the translation holds a C function: the address of a Go function value.
func callback[F any](db *DB, f F) uintptr {
	db.callbacks = append(db.callbacks, &f)
	return *(*uintptr)(unsafe.Pointer(&f))
}

func pointers(address uintptr, n int) []uintptr {
	return unsafe.Slice((*uintptr)(unsafe.Pointer(unsafe.SliceData(libc.GoBytes(address, n*pointerSize)))), n)
}
