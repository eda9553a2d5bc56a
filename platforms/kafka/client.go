package kafka

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/wayang/wayang/platforms"
)

// client is a connection to the brokers of one topic.
type client struct {
	*address
	conn  *kgo.Client
	admin *kadm.Client
}

func newClient(a *address, settings ...kgo.Opt) (*client, error) {
	settings = append(settings, kgo.SeedBrokers(a.seeds()...), kgo.ClientID("wayang"), kgo.DisableClientMetrics(),
		kgo.RetryTimeout(a.timeout), kgo.RequestTimeoutOverhead(min(a.timeout, 15*time.Minute)))
	if a.usesTLS() {
		config, err := a.tlsConfig()
		if err != nil {
			return nil, err
		}
		settings = append(settings, kgo.DialTLSConfig(config))
	} else {
		settings = append(settings, kgo.Dialer(a.dialWithoutTLS))
	}
	password, _ := a.user.Password()
	switch login := (scram.Auth{User: a.user.Username(), Pass: password}); a.options["sasl"] {
	case "plain":
		settings = append(settings, kgo.SASL(plain.Auth{User: login.User, Pass: password}.AsMechanism()))
	case "scram-sha-256":
		settings = append(settings, kgo.SASL(login.AsSha256Mechanism()))
	case "scram-sha-512":
		settings = append(settings, kgo.SASL(login.AsSha512Mechanism()))
	}
	conn, err := kgo.NewClient(settings...)
	if err != nil {
		return nil, err
	}
	return &client{a, conn, kadm.NewClient(conn)}, nil
}

// dialWithoutTLS checks each broker again, since a broker on loopback may advertise an address beyond it.
func (a *address) dialWithoutTLS(ctx context.Context, network, broker string) (net.Conn, error) {
	if err := a.checkPrivate(broker); err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: 10 * time.Second} // as the client's own dialer has
	return dialer.DialContext(ctx, network, broker)
}

func (a *address) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if file := a.options["tls_ca"]; file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("tls_ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("tls_ca: %s holds no certificate in PEM", file)
		}
	}
	if certificate, key := a.options["tls_cert"], a.options["tls_key"]; certificate+key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("tls_cert and tls_key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// errAgain is wrapped by a failure that may pass, besides those that the brokers mark as such.
var errAgain = errors.New("the partition is not available")

// ask calls request until it succeeds, fails for good or has used up the timeout. It retries what a new leader or
// coordinator causes, which the client leaves to its caller.
func (c *client) ask(ctx context.Context, request func(context.Context) error) error {
	const pause = 100 * time.Millisecond
	deadline := time.Now().Add(c.timeout)
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var last error
	for limited.Err() == nil {
		err := request(limited)
		if err != nil && (ctx.Err() != nil || time.Now().After(deadline)) { // a dial sees the deadline before ctx does
			break
		}
		last = err
		if !kerr.IsRetriable(err) && !errors.Is(err, errAgain) {
			return err
		}
		time.Sleep(pause)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if last != nil {
		return fmt.Errorf("%w: %w", c.timedOut(), last)
	}
	return c.timedOut()
}

func (c *client) timedOut() error {
	return platforms.Transient(fmt.Errorf("no broker answered within the timeout of %s", c.timeout))
}

var errNoTopic = errors.New("the topic does not exist")

// describe asks where the topic's partitions are now.
func (c *client) describe(ctx context.Context) (*kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &c.topic}}
	response, err := request.RequestWith(ctx, c.conn)
	switch {
	case err != nil:
		return nil, err
	case len(response.Topics) != 1 || response.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code:
		return nil, errNoTopic
	default:
		return &response.Topics[0], kerr.ErrorForCode(response.Topics[0].ErrorCode)
	}
}
