package postgres

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// The SQLSTATEs that only this protocol has.
const (
	stateWarning            = "01000"
	stateProtocol           = "08P01"
	stateBadEncoding        = "22021"
	stateBadBinary          = "22P03"
	stateInTransaction      = "25001"
	stateNoTransaction      = "25P01"
	stateFailedTransaction  = "25P02"
	stateIdleInTransaction  = "25P03"
	stateUnknownStatement   = "26000"
	stateBadAuthorization   = "28000"
	stateBadPassword        = "28P01"
	stateUnknownCursor      = "34000"
	stateUnknownSavepoint   = "3B001"
	stateUnknownDatabase    = "3D000"
	stateUnknownObject      = "42704"
	stateUnknownParameter   = "42P02"
	stateDuplicateCursor    = "42P03"
	stateDuplicateStatement = "42P05"
	stateWrongState         = "55000"
	stateFixedSetting       = "55P02"
	stateIdleSession        = "57P05"
	stateInternal           = "XX000"
)

// ownStates replaces those of the core's states that PostgreSQL's clients do not know.
var ownStates = map[string]string{
	core.StateGeneral: stateInternal, core.StateTimeout: core.StateCancelled,
	core.StateBadParameters: stateUnknownParameter,
}

// queryFile is the file in the positions of a client's text.
const queryFile = "query"

// leadingPlace matches the place that a message starts with. The protocol has a field for that.
var leadingPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + queryFile + `:\d+:\d+: `) })

// errChangedResult tells a client that a prepared statement's columns are no longer those that it was told.
var errChangedResult = core.Errorf(core.StateUnsupported, "cached plan must not change result type")

// textError is an error in a statement, with the client's text to which its position refers.
type textError struct {
	error
	text string
}

func (e textError) Unwrap() error { return e.error }

// in notes the text of an error, unless the error is nil or has one.
func in(text string, err error) error {
	if _, noted := errors.AsType[textError](err); err == nil || noted {
		return err
	}
	return textError{err, text}
}

func responseTo(err error, severity string) *pgproto3.ErrorResponse {
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: stateInternal, Message: err.Error(),
	}
	if failure, ok := errors.AsType[*core.Error](err); ok {
		response.Code = cmp.Or(ownStates[failure.SQLState], failure.SQLState)
		if at := failure.Position; at.File == queryFile {
			noted, _ := errors.AsType[textError](err)
			response.Position = characterAt(noted.text, at)
		}
	} else if condition, ok := errors.AsType[*scalar.Condition](err); ok {
		response.Code = condition.SQLState
	}
	if errors.Is(err, errChangedResult) {
		response.Routine = "RevalidateCachedQuery" // by which drivers know to prepare the statement again
		response.Detail = "A table has changed since the statement was prepared, or a value in a CSV or JSON file " +
			"contradicts the type that was guessed for its column."
	}
	response.Message = plainText(leadingPlace().ReplaceAllString(response.Message, ""))
	return response
}

// plainText returns a text that can be a field of a message, which a zero byte would end.
func plainText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD")
}

// characterAt counts the characters of a text up to a position, from 1. It returns 0 if there is no such place.
func characterAt(text string, at compiler.Position) int32 {
	characters, line := at.Column, 1
	for content := range strings.Lines(text) {
		if line >= at.Line {
			break
		}
		characters += utf8.RuneCountInString(content)
		line++
	}
	if text == "" || line != at.Line {
		return 0
	}
	return int32(characters)
}

// warn sends a warning, unless the client has asked only for errors.
func (c *connection) warn(state, message string) {
	if c.settings.get("client_min_messages") != "error" {
		const severity = "WARNING"
		c.send(&pgproto3.NoticeResponse{
			Severity: severity, SeverityUnlocalized: severity, Code: state, Message: plainText(message),
		})
	}
}
