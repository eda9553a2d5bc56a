package rest

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/platforms"
)

// Refusal is a catalog's answer that a request failed.
type Refusal struct {
	Status  int
	Message string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("the catalog answers %d: %s", r.Status, r.Message)
}

// StatusOf returns the HTTP status of the refusal in an error, or zero.
func StatusOf(err error) int {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return 0
	}
	return refusal.Status
}

func (c *Client) refusal(status int, body []byte, token string) error {
	var reply struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &reply) // a proxy may answer with anything, and then the status must do
	refusal := &Refusal{status, c.withoutSecrets(cmp.Or(reply.Error.Message, http.StatusText(status)), token)}
	if status == http.StatusUnauthorized && token == "" {
		refusal.Message += "; give the URL a token, or a client's id and secret"
	}
	return mayPass(status, refusal)
}

// mayPass marks the error for a status as transient, if it is.
func mayPass(status int, err error) error {
	switch status {
	case http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return platforms.Transient(err)
	default:
		return err
	}
}

// withoutSecrets is for a server's message, which may quote what it was sent.
func (c *Client) withoutSecrets(message, token string) string {
	for _, secret := range []string{token, c.clientSecret, url.QueryEscape(c.clientSecret)} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, redact.Mask)
		}
	}
	return redact.Text(message)
}

func unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	err = fmt.Errorf("the catalog cannot be reached: %w", err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return err
	}
	return platforms.Transient(err)
}
