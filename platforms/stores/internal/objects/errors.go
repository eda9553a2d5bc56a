package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/wayang/wayang/internal/base/netfault"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/platforms"
)

var errNoBucket = errors.New("the bucket does not exist")

// Refusal is a server's answer to a request that failed.
type Refusal struct {
	Status int    // 0 if the SDK itself refused
	Reason string // may be empty
}

func (r *Refusal) Error() string {
	if r.Status == 0 {
		return redact.Text(r.Reason)
	}
	text := fmt.Sprintf("the server answered %d %s", r.Status, cmp.Or(r.Reason, http.StatusText(r.Status)))
	if r.Is(fs.ErrPermission) {
		return "access is denied: " + text
	}
	return text
}

// Is goes by the status, which every cloud uses alike.
func (r *Refusal) Is(target error) bool {
	switch r.Status {
	case http.StatusNotFound:
		return target == fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return target == platforms.ErrTransient
	default:
		return r.Status == http.StatusPreconditionFailed && target == platforms.ErrFileChanged
	}
}

func (s *store) explain(err error) error { return Explain(s.service, err) }

// Explain reduces an error to its cause. The SDKs' own texts repeat whole requests, which may be signed.
func Explain(service Service, err error) error {
	if err == nil {
		return nil
	}
	if refusal := service.Refusal(err); refusal != nil {
		return refusal
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return platforms.Transient(fmt.Errorf("the server did not answer in time: %w", context.DeadlineExceeded))
	}
	explained := errors.New(redact.Text(err.Error()))
	if failed, sent := errors.AsType[*url.Error](err); sent {
		explained = fmt.Errorf("the request failed: %w", failed.Err)
	}
	if netfault.Dropped(err) {
		return platforms.Transient(explained)
	}
	return explained
}

func (s *store) explainWrite(err error) error {
	err = s.explain(err)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the bucket does not exist, or the upload was removed: %w", err)
	}
	return err
}
