package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/wayang/wayang/internal/base/netfault"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

var errPacketTooLarge = mysqldriver.ErrPktTooLarge

// fault is a way in which one of our statements fails on purpose.
type fault string

const (
	divisionByZero fault = "zero"
	outOfRange     fault = "range"
	severalRows    fault = "rows"
	longKey        fault = "key"
	badDate        fault = "date"
	badTime        fault = "time"
	badBoolean     fault = "boolean"
)

// faultMark starts a fault inside the server's error.
const faultMark = "wayang "

// raising returns an expression that fails. A query cannot raise an error, so it overflows, and the server's message
// quotes the expression with the fault and its subject.
func (f fault) raising(subject string) string {
	return "exp(1000 + length(" + sqlgen.QuoteText(faultMark+string(f)+" "+subject+";") + "))"
}

// guarding returns an expression that gives a value, or fails where a test is true.
func (f fault) guarding(subject, test, value string) string {
	return "CASE WHEN if(" + test + ", " + f.raising(subject) + ", 0) THEN NULL ELSE " + value + " END"
}

func (f fault) asError(subject string) error {
	switch f {
	case divisionByZero:
		return platforms.ErrDivisionByZero
	case severalRows:
		return platforms.ErrSeveralRows
	case longKey:
		return fmt.Errorf("the server cannot sort or group a value of more than %d characters: %w",
			maxKeyLength, platforms.ErrWrongGuess)
	case badDate:
		return fmt.Errorf("a value of %s is a zero date, or no day of the calendar; "+
			"with zero_dates=null in the URL it is read as NULL", subject)
	case badTime:
		return fmt.Errorf("a value of %s is negative or over 24 hours, so it is no time of day; "+
			"read it through a view that applies time_to_sec", subject)
	case badBoolean:
		return fmt.Errorf("a value of %s, a tinyint(1), is neither 0 nor 1; "+
			"with tinyint1=integer in the URL it is read as a number", subject)
	default:
		return platforms.ErrOutOfRange.Errorf("%s out of range", subject)
	}
}

// overflowOf reads the server's message that a value is out of range.
func overflowOf(message string) (f fault, subject string) {
	typeName, expression, _ := strings.Cut(message, " value is out of range in '")
	_, raised, isMarked := strings.Cut(expression, faultMark)
	if !isMarked || !strings.HasPrefix(expression, "exp(") {
		return outOfRange, typeName
	}
	name, subject, _ := strings.Cut(raised, " ")
	if end := strings.LastIndex(subject, ";"); end >= 0 {
		subject = subject[:end]
	}
	return fault(name), subject
}

// serverError is an error from the server, in the words that matter to a user.
type serverError struct{ *mysqldriver.MySQLError }

func (e serverError) Unwrap() error { return e.MySQLError }

func (e serverError) Error() string { return fmt.Sprintf("%s (MySQL error %d)", e.Message, e.Number) }

// transientErrors may pass by themselves.
var transientErrors = []uint16{
	1020, 1205, 1213, 1412, // a conflict, a lock that was not free, a deadlock, a table rebuilt since the snapshot
	1040, 1203, // too many connections
	1053, 1927, 4031, // the server is stopping, or has ended the connection
	1158, 1159, 1160, 1161, // the network
}

// Is reports whether the error is of one of the kinds that all platforms share.
func (e serverError) Is(target error) bool {
	if target == platforms.ErrTransient {
		return slices.Contains(transientErrors, e.Number)
	}
	condition := platforms.ConditionOf(string(e.SQLState[:]))
	return condition != nil && target == condition
}

// errorNumber returns the number of an error from the server, or 0.
func errorNumber(err error) uint16 {
	if fromServer, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		return fromServer.Number
	}
	return 0
}

// explain returns the error to show for one of the driver's.
func (p *platform) explain(ctx context.Context, err error) error {
	const valueOutOfRange = 1690
	fromServer, isFromServer := errors.AsType[*mysqldriver.MySQLError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case isFromServer && fromServer.Number == valueOutOfRange:
		f, subject := overflowOf(fromServer.Message)
		if f == longKey {
			p.hasLongKeys.Store(true)
		}
		return f.asError(subject)
	case isFromServer:
		return serverError{fromServer}
	case errors.Is(err, mysqldriver.ErrInvalidConn), errors.Is(err, driver.ErrBadConn), errors.Is(err, sql.ErrConnDone):
		return platforms.Transient(errors.New("the connection to MySQL was lost"))
	case errors.Is(err, context.DeadlineExceeded):
		return platforms.Transient(errors.New("the server did not answer within connect_timeout"))
	case netfault.Dropped(err):
		return platforms.Transient(err)
	default:
		return err
	}
}
