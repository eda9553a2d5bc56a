package main

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
)

func (a *app) sqlCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sql [QUERY | -f FILE]",
		Short: "Run SQL queries",
		Long: "Run SQL queries, separated by semicolons. With none given, read them from standard input: at a prompt, if\n" +
			"that is a terminal.",
		Example: `  wayang sql --data exports "SELECT city, count(*) FROM customers GROUP BY city"
  wayang sql "COPY (SELECT * FROM 'exports/*.csv') TO 'all.parquet'"
  wayang sql --platform shop=sqlite:shop.db -f report.sql --set since=2026-06-01 --format csv`,
		Args: cobra.MaximumNArgs(1),
	}
	file := command.Flags().StringP("file", "f", "", "read the queries from `FILE`")
	readOnly := command.Flags().Bool("read-only", false, "refuse statements that write, and paths in SQL")
	input := &choice{"csv", []string{"csv", "tsv", "jsonl", "parquet", "text"}}
	command.Flags().Var(input, "stdin-format", "the format of the table stdin, which --data - reads from standard input")
	set, format := declareSet(command), declareRowFormat(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		params, err := sqlParams(*set)
		if err != nil {
			return err
		}
		if len(args) > 0 && *file != "" {
			return errors.New("give a query or -f FILE, not both")
		}
		piped := slices.Contains(a.flags.data, standardInput)
		if piped && len(args) == 0 && (*file == "" || *file == standardInput) {
			return errors.New("--data - takes standard input, so give a query or -f FILE")
		}
		a.flags.data = lo.Without(a.flags.data, standardInput)
		return a.withContext(func(wc *wayang.Context) error {
			s := &sqlSession{
				app: a, context: wc.With(wayang.WithPaths(!*readOnly)), params: params, readOnly: *readOnly,
				format: format.value, csv: csvOptions(command), views: map[string]compiler.Source{},
			}
			if piped {
				remove, err := a.addStandardInput(command.Context(), wc, input.value)
				if err != nil {
					return err
				}
				defer remove()
			}
			if _, interactive := terminalOf(a.stdin); interactive && len(args) == 0 && *file == "" {
				s.interactive = true
				return s.prompt(command.Context())
			}
			script, err := a.script(args, *file)
			if err != nil {
				return err
			}
			return s.run(command.Context(), script)
		})
	}
	return command
}

func sqlParams(set []string) (wayang.Params, error) {
	values, err := assignments("set", set)
	params := wayang.Params{}
	for name, value := range values {
		params[name] = value
	}
	return params, err
}

// script returns the SQL in the only argument, or else in the file, or else on standard input.
func (a *app) script(args []string, file string) (compiler.Source, error) {
	if len(args) > 0 {
		return a.remembered("query", args[0]), nil
	}
	read := func() ([]byte, error) { return os.ReadFile(file) }
	if file == "" || file == standardInput {
		file, read = "stdin", func() ([]byte, error) { return io.ReadAll(a.stdin) }
	}
	content, err := read()
	if err != nil {
		return compiler.Source{}, err
	}
	source, err := compiler.NewSource(file, content)
	return a.remembered(file, source.Text), err
}

// remembered returns SQL that an error message can quote.
func (a *app) remembered(name, text string) compiler.Source {
	a.sources[name] = text
	return compiler.Source{Text: text, File: name}
}

type sqlSession struct {
	*app
	context *wayang.Context
	params  wayang.Params
	format  string
	csv     wayang.WriteOptions

	interactive bool
	readOnly    bool
	timeZone    string                     // as it was set; empty for UTC
	views       map[string]compiler.Source // the temporary ones
	printed     bool                       // the current script has printed a result
}

// run runs a script's statements in turn, up to the first that fails.
func (s *sqlSession) run(ctx context.Context, script compiler.Source) error {
	statements, err := sql.Split(script)
	if err == nil && len(statements) == 0 {
		err = script.Errorf(0, "there is no query")
	}
	s.printed = false
	for i := 0; i < len(statements) && err == nil; i++ {
		err = s.interruptible(ctx, func(ctx context.Context) error { return s.runStatement(ctx, statements[i]) })
	}
	return err
}

// runStatement runs a query, or one of the statements that only this command has. Those are read here, and not by the
// compiler, so that no server and no Go program can be made to run them.
func (s *sqlSession) runStatement(ctx context.Context, source compiler.Source) error {
	st, err := newStatement(source)
	if err != nil {
		return err
	}
	screen := s.newScreen()
	defer screen.clear()
	wc := s.context.With(screen.options()...)
	if s.interactive && s.format == "table" {
		wc = wc.With(screen.liveTable()...)
	}
	first := st.peek()
	var rows *wayang.Table
	switch {
	case st.accept("show", "time", "zone"), st.accept("show", "timezone"):
		rows, err = s.showTimeZone(wc), st.end()
	case st.accept("show"):
		rows, err = showTables(wc, st)
	case st.accept("describe"), st.accept("desc"):
		rows, err = s.describeColumns(ctx, wc, st)
	case st.accept("summarize"):
		rows, err = s.summarizeColumns(ctx, wc, st)
	case st.accept("set", "wayang", ".", "error_within"), st.accept("set", "error_within"):
		return s.setErrorBound(st)
	case st.accept("reset", "wayang", ".", "error_within"), st.accept("reset", "error_within"):
		s.context = s.context.With(s.flags.errorBound.option())
		return st.end()
	case st.accept("set"):
		return s.setTimeZone(st)
	case st.accept("reset", "time", "zone"), st.accept("reset", "timezone"):
		s.useTimeZone("")
		return st.end()
	case st.accept("create", "table"):
		return s.write(ctx, wc, st, s.createTable)
	case st.accept("insert"):
		return s.write(ctx, wc, st, s.insert)
	case st.accept("copy"):
		return s.write(ctx, wc, st, s.copyTo)
	case st.accept("create"):
		return s.createView(ctx, st)
	case st.accept("drop", "view"):
		return s.dropView(st)
	default:
		rows = wc.SQLFrom(source, s.params)
	}
	if err != nil {
		return err
	}
	if s.printed && s.format == "table" {
		_, _ = io.WriteString(s.stdout, "\n") // the rows that follow meet the same error
	}
	s.printed = true
	err = rows.ToWriter(screen, s.format, s.csv).Run(ctx)
	if errors.Is(err, sql.ErrNotQuery) && !spells(first, "with") && !spells(first, "explain") {
		const others = "SHOW TABLES, DESCRIBE, SUMMARIZE, COPY, INSERT, CREATE TABLE, CREATE TEMP VIEW and DROP VIEW"
		return source.Errorf(first.Start, "this statement is not a query, nor one of %s", others)
	}
	return err
}
