package yaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/platforms"
)

// errReported stands for an error that has been reported at its cause, so that what follows from it stays quiet.
var errReported = errors.New("an earlier error")

// joinInOrder joins errors in the order of their places, each once and without passwords.
func joinInOrder(errs []error, secrets ...string) error {
	placed := lo.FilterMap(errs, func(err error, _ int) (*compiler.Error, bool) {
		return errors.AsType[*compiler.Error](err)
	})
	slices.SortStableFunc(placed, func(a, b *compiler.Error) int { return comparePlaces(a.Position, b.Position) })
	return errors.Join(lo.Map(lo.UniqBy(placed, (*compiler.Error).Error), func(err *compiler.Error, _ int) error {
		return &compiler.Error{Position: err.Position, Err: withoutSecrets(err.Err, secrets)}
	})...)
}

func comparePlaces(a, b compiler.Position) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// withoutSecrets gives up err's chain if it has to hide something, since the chain would still tell.
func withoutSecrets(err error, secrets []string) error {
	message := redact.Text(err.Error())
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, secret, redact.Mask)
	}
	if message == err.Error() {
		return err
	}
	if errors.Is(err, platforms.ErrTransient) {
		return platforms.Transient(errors.New(message))
	}
	return errors.New(message)
}

// seenFrom names the place of other in a message about n.
func seenFrom(n, other *tree.Node) string {
	at := other.Position()
	if at.File != n.Position().File {
		return at.String()
	}
	return fmt.Sprintf("line %d", at.Line)
}

// withRemark adds words to the first line of an error that has its place.
func withRemark(err error, remark string) error {
	placed, ok := errors.AsType[*compiler.Error](err)
	if !ok || remark == "" {
		return err
	}
	return &compiler.Error{Position: placed.Position, Err: fmt.Errorf("%w%s", placed.Err, remark)}
}
