package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/base/urlquery"
)

const (
	defaultConnections    = 10
	maxConnections        = 10_000
	defaultConnectSeconds = 10
	maxConnectSeconds     = 3600
)

// options is what a URL says besides how to connect.
type options struct {
	database        string
	connections     int
	tinyintIsNumber bool
	badDateIsNull   bool
}

var knownOptions = map[string][]string{
	"ssl-mode": nil, "ssl-ca": nil, "ssl-cert": nil, "ssl-key": nil,
	"socket": nil, "connect_timeout": nil, "pool_max_conns": nil,
	"tinyint1": {"boolean", "integer"}, "zero_dates": {"error", "null"},
}

var errURL = errors.New("a MySQL URL looks like mysql://user:password@host:3306/database; " +
	"percent-encode any @ / ? # % in a name or password")

// parseURL repeats no part of a malformed URL, since any part of one may be a piece of the password.
func parseURL(text string) (*mysqldriver.Config, options, error) {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "mysql" || address.User.Username() == "" {
		return nil, options{}, errURL
	}
	user, database := address.User.Username(), strings.TrimPrefix(address.Path, "/")
	// Errors name the user and the database, so neither may have swallowed the password.
	names := user + " " + database
	isAmbiguous := strings.Count(text, "@") > 1 || strings.Contains(text, "#") || strings.Contains(user, ":")
	if isAmbiguous || database == "" || redact.Text(names) != names {
		return nil, options{}, errURL
	}
	given, err := urlquery.Parse(address.RawQuery, knownOptions)
	if err != nil {
		return nil, options{}, err
	}
	seconds, errSeconds := urlquery.Int(given, "connect_timeout", defaultConnectSeconds, 1, maxConnectSeconds)
	connections, errConnections := urlquery.Int(given, "pool_max_conns", defaultConnections, 1, maxConnections)

	config := mysqldriver.NewConfig()
	config.User, config.DBName, config.Timeout = user, database, time.Duration(seconds)*time.Second
	password, hasPassword := address.User.Password()
	if !hasPassword {
		password = os.Getenv("MYSQL_PWD")
	}
	config.Passwd = password
	host := cmp.Or(address.Hostname(), "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(address.Port(), "3306"))
	if socket := given["socket"]; socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	chosen := options{
		database: database, connections: connections,
		tinyintIsNumber: given["tinyint1"] == "integer", badDateIsNull: given["zero_dates"] == "null",
	}
	return config, chosen, errors.Join(errSeconds, errConnections, setTLS(config, host, given))
}

// setTLS gives the options ssl-* the meaning that they have for MySQL's own clients.
func setTLS(config *mysqldriver.Config, host string, given map[string]string) error {
	mode := strings.ToUpper(given["ssl-mode"])
	if given["ssl-ca"] != "" && mode == "" {
		mode = "VERIFY_CA"
	}
	verifies := strings.HasPrefix(mode, "VERIFY_")
	if given["ssl-ca"] != "" && !verifies {
		return errors.New("the URL's option ssl-ca needs the ssl-mode VERIFY_CA or VERIFY_IDENTITY")
	}
	secure := &tls.Config{ServerName: host, InsecureSkipVerify: mode != "VERIFY_IDENTITY"}
	switch mode {
	case "DISABLED":
		return nil
	case "", "PREFERRED":
		config.AllowFallbackToPlaintext = true
	case "VERIFY_CA":
		if given["ssl-ca"] == "" {
			return errors.New("the ssl-mode VERIFY_CA needs the option ssl-ca")
		}
		secure.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state, secure.RootCAs) }
	case "REQUIRED", "VERIFY_IDENTITY":
	default:
		return errors.New(
			"the URL's option ssl-mode must be one of DISABLED, PREFERRED, REQUIRED, VERIFY_CA, VERIFY_IDENTITY")
	}
	// A server that has proved who it is may have the password itself, as LDAP, PAM and cloud tokens need.
	config.TLS, config.AllowCleartextPasswords = secure, verifies
	return readCertificates(secure, given)
}

func readCertificates(secure *tls.Config, given map[string]string) error {
	if path := given["ssl-ca"]; path != "" {
		authorities, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("the URL's option ssl-ca: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return errors.New("the URL's option ssl-ca names a file that has no certificate in PEM form")
		}
	}
	if given["ssl-cert"] == "" && given["ssl-key"] == "" {
		return nil
	}
	certificate, err := tls.LoadX509KeyPair(given["ssl-cert"], given["ssl-key"])
	if err != nil {
		return fmt.Errorf("the URL's options ssl-cert and ssl-key: %w", err)
	}
	secure.Certificates = []tls.Certificate{certificate}
	return nil
}

// verifyChain checks who signed the server's certificate, but not which host it is for.
func verifyChain(state tls.ConnectionState, roots *x509.CertPool) error {
	chain := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range state.PeerCertificates[1:] {
		chain.Intermediates.AddCert(certificate)
	}
	_, err := state.PeerCertificates[0].Verify(chain)
	return err
}
