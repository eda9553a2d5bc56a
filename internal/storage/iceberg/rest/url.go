package rest

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/wayang/wayang/internal/base/urlquery"
)

// storageOptions are the options of a URL that concern the tables' files. They are named as in Iceberg's own library.
var storageOptions = []string{
	"s3.endpoint", "s3.region", "s3.path-style-access", "s3.access-key-id", "s3.secret-access-key", "s3.session-token",
	"gcs.service.host", "gcs.no-auth", "adls.endpoint",
}

// settings is what a catalog's URL says.
type settings struct {
	base              string // up to /v1
	warehouse, prefix string
	token             string
	// For OAuth2's flow of client credentials.
	clientID, clientSecret, scope, tokenURL string

	storage map[string]string
}

func parseURL(text string) (settings, error) {
	_, plain, _ := strings.Cut(text, "+")
	address, err := url.Parse(plain)
	if err != nil || !isWeb(address) || address.Fragment != "" {
		return settings{}, errors.New("the URL must be like iceberg+https://host/path?warehouse=name; " +
			"percent-encode any / ? # or % in a secret")
	}
	known := map[string][]string{
		"warehouse": nil, "prefix": nil, "token": nil, "credential": nil, "scope": nil, "oauth2-server-uri": nil,
	}
	for _, name := range storageOptions {
		known[name] = nil
	}
	options, err := urlquery.Parse(address.RawQuery, known)
	if err != nil {
		return settings{}, err
	}
	path := strings.TrimSuffix(strings.TrimRight(address.EscapedPath(), "/"), "/v1")
	s := settings{
		base: address.Scheme + "://" + address.Host + path, warehouse: options["warehouse"], token: options["token"],
		prefix: options["prefix"], scope: cmp.Or(options["scope"], "catalog"), storage: map[string]string{},
	}
	for _, name := range storageOptions {
		if options[name] != "" {
			s.storage[name] = options[name]
		}
	}
	return s, s.settleLogin(address.User, options)
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func (s *settings) settleLogin(user *url.Userinfo, options map[string]string) error {
	s.clientID = user.Username()
	s.clientSecret, _ = user.Password()
	if credential := options["credential"]; credential != "" {
		var hasID bool
		s.clientID, s.clientSecret, hasID = strings.Cut(credential, ":")
		if !hasID {
			s.clientID, s.clientSecret = "", credential
		}
	}
	s.tokenURL = cmp.Or(options["oauth2-server-uri"], s.base+"/v1/oauth/tokens")
	server, err := url.Parse(s.tokenURL)
	switch {
	case err != nil || !isWeb(server) || server.User != nil:
		return errors.New("the URL's option oauth2-server-uri must be like https://host/path")
	case s.clientID != "" && s.clientSecret == "":
		return errors.New("the URL has a client's id but no secret")
	case s.token != "" && s.clientSecret != "":
		return errors.New("the URL has both a token and a client's secret; give one")
	default:
		return nil
	}
}
