package rest

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/storage/place"
)

// Identifier names a table.
type Identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

// Path returns the table's endpoint.
func (id Identifier) Path() Path { return Path{id.Namespace, []string{"tables", id.Name}} }

// listing is a page of namespaces or of tables, or all pages together.
type listing struct {
	Namespaces  [][]string   `json:"namespaces"`
	Identifiers []Identifier `json:"identifiers"`
	Next        string       `json:"next-page-token"`
}

// Tables lists the tables of all namespaces that the user may look into, in any order.
func (c *Client) Tables(ctx context.Context) ([]Identifier, error) {
	top, err := c.list(ctx, Path{}, "")
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var tables []Identifier
	for level := top.Namespaces; len(level) > 0; {
		var below [][]string
		err := place.Each(ctx, level, func(namespace []string) error {
			found, err := c.contents(ctx, namespace)
			mu.Lock()
			defer mu.Unlock()
			tables, below = append(tables, found.Identifiers...), append(below, found.Namespaces...)
			return err
		})
		if err != nil {
			return nil, err
		}
		level = below
	}
	return tables, nil
}

// contents lists the tables and the namespaces that are directly in a namespace.
func (c *Client) contents(ctx context.Context, namespace []string) (listing, error) {
	found, err := c.list(ctx, Path{namespace, []string{"tables"}}, "")
	if err != nil && !isStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return found, err
	}
	config, err := c.Config(ctx)
	if err != nil {
		return found, err
	}
	// A catalog without nested namespaces refuses the question, or ignores the parent.
	children, err := c.list(ctx, Path{}, "parent="+strings.Join(escapeEach(namespace), separator(config)))
	declined := isStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusNotAcceptable)
	if err != nil && !declined {
		return found, err
	}
	found.Namespaces = slices.DeleteFunc(children.Namespaces, func(child []string) bool {
		return len(child) <= len(namespace) || !slices.Equal(child[:len(namespace)], namespace)
	})
	return found, nil
}

func isStatus(err error, statuses ...int) bool { return slices.Contains(statuses, StatusOf(err)) }

// list reads every page.
func (c *Client) list(ctx context.Context, p Path, query string) (all listing, err error) {
	address, err := c.address(ctx, p)
	if err != nil {
		return all, err
	}
	seen := map[string]bool{}
	for pageQuery := query; ; {
		var page listing
		err = c.read(ctx, strings.TrimSuffix(address+"?"+pageQuery, "?"), &page)
		all.Namespaces = append(all.Namespaces, page.Namespaces...)
		all.Identifiers = append(all.Identifiers, page.Identifiers...)
		if err != nil || page.Next == "" {
			return all, err
		}
		if seen[page.Next] {
			return all, errors.New("the catalog's list never ends")
		}
		seen[page.Next] = true
		pageQuery = strings.TrimPrefix(query+"&pageToken="+url.QueryEscape(page.Next), "&")
	}
}
