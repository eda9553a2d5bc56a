package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os/signal"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
)

// serveFlags is what wayang serve takes.
type serveFlags struct {
	listen, postgres, mysql, metrics string
	logFormat                        *choice
	logQueries                       bool
	drain                            time.Duration
	config                           jdbc.Config
}

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Answer SQL clients over JDBC, and PostgreSQL's and MySQL's protocols",
		Long:  "Serve files, platforms and views as one read-only catalog, until interrupted. Logs go to standard error.",
		Example: `  wayang serve --data exports --platform shop=postgres://localhost/shop
  wayang serve --data exports --postgres 127.0.0.1:5432
  wayang serve --config wayang.yaml --listen :9999 --accounts accounts --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
	}
	f := new(serveFlags)
	f.declare(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		c := f.config
		if min(c.MaxConnections, c.MaxCursors, c.MaxQueries) < 1 || min(c.CursorTimeout, c.IdleTimeout) <= 0 ||
			f.drain < 0 {
			return errors.New("limits and time-outs must be positive")
		}
		return a.withContext(func(wc *wayang.Context) error { return a.serve(command.Context(), wc, f) })
	}
	return command
}

func (f *serveFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:9999", "answer JDBC clients at `ADDRESS`")
	flags.StringVar(&f.postgres, "postgres", "", "answer PostgreSQL clients at `ADDRESS` too")
	flags.StringVar(&f.mysql, "mysql", "", "answer MySQL clients at `ADDRESS` too")
	flags.StringVar(&f.metrics, "metrics", "", "give Prometheus metrics at http://`ADDRESS`/metrics")
	flags.StringVar(&f.config.AccountsFile, "accounts", "", "require a password from `FILE`, which wayang account makes")
	flags.StringVar(&f.config.GrantsFile, "grants", "", "let accounts read only what `FILE` says, which wayang grant makes")
	flags.BoolVar(&f.config.AllowAnonymous, "allow-anonymous", false, "listen beyond loopback without --accounts")
	flags.StringVar(&f.config.CertFile, "tls-cert", "", "require TLS, with the certificate chain in a PEM `FILE`")
	flags.StringVar(&f.config.KeyFile, "tls-key", "", "the certificate's private key, in a PEM `FILE`")
	flags.BoolVar(&f.config.AllowPlain, "allow-plain", false, "take clients without TLS, whose passwords travel in the clear")
	flags.IntVar(&f.config.MaxConnections, "max-connections", 1024, "the most connections")
	flags.IntVar(&f.config.MaxCursors, "max-cursors", 1024, "the most open results")
	flags.IntVar(&f.config.MaxQueries, "max-queries", 16,
		"the most queries that work on their first rows, besides quick ones")
	flags.Var((*size)(&f.config.MaxSpool), "max-spool",
		"keep at most `SIZE` of unread rows on disk (default half of the free space of --spill-dir)")
	flags.DurationVar(&f.config.CursorTimeout, "cursor-timeout", 10*time.Minute,
		"close a result that is not read for this long")
	flags.DurationVar(&f.config.IdleTimeout, "idle-timeout", time.Hour,
		"close a connection that asks nothing for this long")
	flags.DurationVar(&f.drain, "shutdown-timeout", 10*time.Second,
		"when interrupted, let open results be read for this long")
	f.logFormat = &choice{"text", []string{"text", "json"}}
	flags.Var(f.logFormat, "log-format", "how logs print")
	flags.BoolVar(&f.logQueries, "log-queries", false, "log the text of each query")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.MarkFlagsMutuallyExclusive("accounts", "allow-anonymous")
}

func (a *app) serverConfig(f *serveFlags) jdbc.Config {
	config, options := f.config, new(slog.HandlerOptions)
	config.QueryTimeout = a.flags.timeout
	if f.logQueries {
		options.Level = slog.LevelDebug
	} else if a.flags.quiet {
		options.Level = slog.LevelWarn
	}
	config.Logger = slog.New(slog.NewTextHandler(a.stderr, options))
	if f.logFormat.value == "json" {
		config.Logger = slog.New(slog.NewJSONHandler(a.stderr, options))
	}
	if readableByAll(config.AccountsFile) {
		config.Logger.Warn(exposedAccounts, "file", config.AccountsFile)
	}
	return config
}

// endpoint is an address that a flag gives, and what answers there.
type endpoint struct {
	flag, address string
	serve         func(net.Listener) error
}

func (a *app) serve(ctx context.Context, wc *wayang.Context, f *serveFlags) error {
	config := a.serverConfig(f)
	// A folder that is not there is a mistake. A database that is down may be up by the time it is asked.
	if _, err := wc.Tables(ctx, wc.Schemas()[0]); err != nil {
		return err
	}
	server, err := jdbc.NewServer(wc, config)
	if err != nil {
		return err
	}
	web := metricsServer(server)
	endpoints := []endpoint{
		{"listen", f.listen, server.Serve},
		{"postgres", f.postgres, server.ServePostgres},
		{"mysql", f.mysql, server.ServeMySQL},
		{"metrics", f.metrics, func(l net.Listener) error {
			config.Logger.Info("listening", "protocol", "metrics", "address", l.Addr().String())
			return web.Serve(l)
		}},
	}

	ctx, stop := signal.NotifyContext(ctx, stopSignals()...)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	for _, e := range endpoints {
		group.Go(e.run)
	}
	<-ctx.Done()
	stop() // a second interrupt ends the process at once
	config.Logger.Info("shutting down")
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), f.drain)
	defer cancel()
	if server.Shutdown(draining) != nil {
		config.Logger.Warn("open results were cancelled")
	}
	return errors.Join(web.Close(), group.Wait())
}

func (e endpoint) run() error {
	if e.address == "" {
		return nil
	}
	listener, err := net.Listen("tcp", e.address)
	if err == nil {
		err = e.serve(listener)
	}
	if err == nil || errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return fmt.Errorf("--%s: %w", e.flag, err)
}

func metricsServer(server *jdbc.Server) *http.Server {
	const patience = 30 * time.Second
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", server.Metrics())
	return &http.Server{Handler: routes, ReadTimeout: patience, WriteTimeout: patience}
}
