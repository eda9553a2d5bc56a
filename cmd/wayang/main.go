// Command wayang runs YAML pipelines and SQL across files and databases.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/redact"
)

// The exit statuses.
const (
	succeeded = 0
	failed    = 1
	misused   = 2
)

func main() {
	// A closed pipe becomes a write error, so that the job still cleans up.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// app is one call of the command.
type app struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	flags          commonFlags
	sources        map[string]string // SQL that is in no file, by the name that its errors give it
}

// jobError is a job that failed or was refused. Any other error is a wrong call.
type jobError struct{ error }

func (e jobError) Unwrap() error { return e.error }

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{args: args, stdin: stdin, stdout: stdout, stderr: stderr, sources: map[string]string{}}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return succeeded
	}
	if job, ok := errors.AsType[jobError](err); ok {
		a.report(job.error)
		return failed
	}
	a.say("wayang: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
	return misused
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "wayang",
		Short: "Run one data job across files and databases",
		Long: "Wayang runs YAML pipelines and SQL across files and databases. An optimizer places each operator on the\n" +
			"engine where it is cheapest, and the answer is the same wherever it runs.",
		Example: `  wayang run pipelines/quickstart.yaml
  wayang sql --data exports --platform shop=postgres://localhost/shop \
    "SELECT city, sum(amount) FROM orders JOIN shop.customers c ON c.id = customer_id GROUP BY city"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.flags.declare(root)
	root.AddCommand(a.runCommand(), a.sqlCommand(), a.explainCommand(), a.validateCommand())
	root.AddCommand(a.initCommand(), a.testCommand(), a.tableCommand(), a.stateCommand(), a.scrambleCommand())
	root.AddCommand(a.benchCommand(), a.schemaCommand(), a.versionCommand())
	root.AddCommand(a.serveCommand(), a.accountCommand(), a.grantCommand(), a.revokeCommand(), a.calibrateCommand())
	return root
}

// say writes a message, less the password of any misplaced URL that it repeats. There is nowhere to report a failure.
func (a *app) say(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	for _, arg := range a.args {
		_, value, _ := strings.Cut(arg, "=")
		for _, text := range []string{arg, value} {
			if text != "" && strings.Contains(message, text) {
				message = strings.ReplaceAll(message, text, redact.Text(text))
			}
		}
	}
	_, _ = io.WriteString(a.stderr, message)
}

// report writes errors with the lines that they point at.
func (a *app) report(err error) {
	if !errors.Is(err, syscall.EPIPE) {
		a.say("%s", a.render(err))
	}
}

func (a *app) render(err error) string {
	return compiler.Render(err, func(file string) ([]byte, error) {
		if text, ok := a.sources[file]; ok {
			return []byte(text), nil
		}
		return os.ReadFile(file)
	})
}
