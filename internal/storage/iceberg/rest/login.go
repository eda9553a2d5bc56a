package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// login is the token that a client's id and secret were last exchanged for.
type login struct {
	sync.Mutex
	token *oauth2.Token
}

// bearer returns the token for a request, or "" if the URL has no credentials. It does not reuse a rejected one.
func (c *Client) bearer(ctx context.Context, rejected string) (string, error) {
	if c.clientSecret == "" {
		return c.token, nil
	}
	c.login.Lock()
	defer c.login.Unlock()
	if c.login.token.Valid() && c.login.token.AccessToken != rejected {
		return c.login.token.AccessToken, nil
	}
	flow := clientcredentials.Config{
		ClientID: c.clientID, ClientSecret: c.clientSecret, TokenURL: c.tokenURL, Scopes: []string{c.scope},
		AuthStyle: oauth2.AuthStyleInParams,
	}
	token, err := flow.Token(context.WithValue(ctx, oauth2.HTTPClient, c.web))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refused.Response.StatusCode
		reason := c.withoutSecrets(cmp.Or(refused.ErrorDescription, refused.ErrorCode, http.StatusText(status)), "")
		return "", mayPass(status, fmt.Errorf("the login with OAuth2 was refused with status %d: %s", status, reason))
	}
	if err != nil {
		return "", fmt.Errorf("logging in with OAuth2: %w", unreachable(ctx, err))
	}
	c.login.token = token
	return token.AccessToken, nil
}
