// Package rest makes the requests of Iceberg's REST catalog protocol: it logs in, finds the catalog's endpoints, and
// lists tables. It knows nothing of what is in a table's metadata.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/wayang/wayang/platforms"
)

const (
	requestTime  = 2 * time.Minute // without it, a silent server would hold a job for ever
	readAttempts = 4
	firstPause   = 100 * time.Millisecond
	largestReply = 1 << 30
)

// Client talks to one catalog. It is safe for concurrent use. Its errors hold no credentials.
type Client struct {
	settings
	web   *http.Client
	login login

	mu     sync.Mutex
	config map[string]string // the catalog's, once it was asked
}

// New returns the client for a URL such as iceberg+https://id:secret@host/path?warehouse=name. It makes no request.
func New(address string) (*Client, error) {
	s, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	web := &http.Client{
		Timeout: requestTime, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute},
		// A redirect would take the credentials to a server that the user has not named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Client{settings: s, web: web}, nil
}

// Close closes the idle connections.
func (c *Client) Close() { c.web.CloseIdleConnections() }

// Identity is a text that all clients of one catalog share.
func (c *Client) Identity() string { return c.base + "?" + c.warehouse + "&" + c.prefix }

// Config returns the catalog's settings. The caller must not change them.
func (c *Client) Config(ctx context.Context) (map[string]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.config != nil {
		return c.config, nil
	}
	address := c.base + "/v1/config"
	if c.warehouse != "" {
		address += "?" + url.Values{"warehouse": {c.warehouse}}.Encode()
	}
	var reply struct{ Defaults, Overrides map[string]string }
	err := c.read(ctx, address, &reply)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusNotFound {
		// It is not wrapped, since it says nothing about a table.
		return nil, fmt.Errorf("%s has no such catalog; check the URL's path and its option warehouse (%s)",
			c.base, refusal.Message)
	}
	if err != nil {
		return nil, err
	}
	own := map[string]string{}
	if c.prefix != "" {
		own["prefix"] = c.prefix
	}
	c.config = map[string]string{}
	for _, layer := range []map[string]string{reply.Defaults, own, reply.Overrides} {
		maps.Copy(c.config, layer)
	}
	return c.config, nil
}

// StorageOptions returns those of the URL, which win over anything that the catalog says.
func (c *Client) StorageOptions() map[string]string { return c.storage }

// Path is the part of an endpoint after the catalog's prefix: the namespaces, or something in one of them.
type Path struct {
	Namespace []string
	Below     []string
}

func (c *Client) address(ctx context.Context, p Path) (string, error) {
	config, err := c.Config(ctx)
	if err != nil {
		return "", err
	}
	parts := []string{c.base, "v1"}
	if prefix := strings.Trim(config["prefix"], "/"); prefix != "" {
		parts = append(parts, prefix)
	}
	parts = append(parts, "namespaces")
	if len(p.Namespace) > 0 {
		parts = append(parts, strings.Join(escapeEach(p.Namespace), separator(config)))
	}
	return strings.Join(append(parts, escapeEach(p.Below)...), "/"), nil
}

// separator returns what stands between the levels of a namespace, escaped.
func separator(config map[string]string) string { return cmp.Or(config["namespace-separator"], "%1F") }

// escapeEach escapes names so that servers read them alike, whether or not they take a plus for a space.
func escapeEach(names []string) []string {
	escaped := make([]string, len(names))
	for i, name := range names {
		escaped[i] = strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	}
	return escaped
}

// Get decodes the JSON at a path into reply.
func (c *Client) Get(ctx context.Context, p Path, reply any) error {
	address, err := c.address(ctx, p)
	if err != nil {
		return err
	}
	return c.read(ctx, address, reply)
}

// Post sends a request as JSON. It never repeats one that the catalog may have carried out. The reply may be nil.
func (c *Client) Post(ctx context.Context, p Path, request, reply any) error {
	address, err := c.address(ctx, p)
	if err != nil {
		return err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return c.call(ctx, http.MethodPost, address, body, reply)
}

// read asks again after a fault that may pass.
func (c *Client) read(ctx context.Context, address string, reply any) error {
	for attempt := 1; ; attempt++ {
		err := c.call(ctx, http.MethodGet, address, nil, reply)
		if !errors.Is(err, platforms.ErrTransient) || attempt == readAttempts {
			return err
		}
		select {
		case <-time.After(firstPause << (attempt - 1)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// call logs in again if the catalog no longer takes the token.
func (c *Client) call(ctx context.Context, method, address string, body []byte, reply any) error {
	const tokenExpired = 419
	token, err := c.bearer(ctx, "")
	if err != nil {
		return err
	}
	err = c.send(ctx, method, address, token, body, reply)
	status := StatusOf(err)
	if c.clientSecret == "" || status != http.StatusUnauthorized && status != tokenExpired {
		return err
	}
	token, err = c.bearer(ctx, token)
	if err != nil {
		return err
	}
	return c.send(ctx, method, address, token, body, reply)
}

func (c *Client) send(ctx context.Context, method, address, token string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "wayang")
	request.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.web.Do(request)
	if err != nil {
		return unreachable(ctx, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	switch {
	case err != nil:
		return unreachable(ctx, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return c.refusal(response.StatusCode, text, token)
	case reply != nil && json.Unmarshal(text, reply) != nil: // the decoder's error could quote a credential
		return fmt.Errorf("the answer of %s is not that of an Iceberg REST catalog", c.base)
	default:
		return nil
	}
}
