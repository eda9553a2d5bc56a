package spark

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/urlquery"
	"github.com/wayang/wayang/platforms/internal/cluster"
	"github.com/wayang/wayang/platforms/spark/internal/connect"
)

const defaultPort = "15002"

// The error does not repeat the URL, which may hold a token.
var errMalformed = errors.New("the URL must be like sc://host[:port][?options]")

func parseURL(text string) (address connect.Address, config cluster.Config, reads databases, err error) {
	// Spark's own clients write the options as /;name=value;name=value.
	text, native, _ := strings.Cut(text, "/;")
	native = strings.NewReplacer(";", "&", "?", "&", "+", "%2B", "use_ssl=", "tls=").Replace(native)
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" || u.Fragment != "" {
		return address, config, reads, errMalformed
	}
	if strings.ContainsAny(u.Host, ";&=") { // options that lack their separator, which errors would show as the host
		return address, config, reads, errMalformed
	}
	port := cmp.Or(u.Port(), defaultPort)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return address, config, reads, errMalformed
	}
	config, options, err := cluster.Parse(u.RawQuery+"&"+native,
		map[string][]string{"token": nil, "tls": urlquery.Flag, "tls_ca": nil, "user_id": nil, "reads": nil, "jdbc_jar": nil})
	if err != nil {
		return address, config, reads, err
	}
	if config.Staging != "" {
		return address, config, reads, errors.New("Spark needs no option staging: rows reach it over its connection")
	}
	address = connect.Address{
		HostPort: net.JoinHostPort(u.Hostname(), port), Token: options["token"], User: cmp.Or(options["user_id"], "wayang"),
	}
	reads = databases{names: lo.Compact(strings.Split(options["reads"], ",")), jar: options["jdbc_jar"]}
	address.TLS, err = tlsConfig(u.Hostname(), options)
	return address, config, reads, err
}

// tlsConfig returns nil for plain text, in which a token or password leaves this machine only if the URL insists.
func tlsConfig(host string, options map[string]string) (*tls.Config, error) {
	authority := options["tls_ca"]
	sendsSecret := options["token"] != "" || options["reads"] != ""
	exposed := sendsSecret && host != "localhost" && !net.ParseIP(host).IsLoopback()
	switch chosen := options["tls"]; {
	case chosen == "false" && authority != "":
		return nil, errors.New("the URL's option tls_ca needs TLS, which its option tls turns off")
	case chosen == "false", chosen == "" && authority == "" && !exposed:
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authority == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(authority)
	if err != nil {
		return nil, fmt.Errorf("the URL's option tls_ca: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("the URL's option tls_ca: %s holds no PEM certificate", authority)
	}
	return config, nil
}
