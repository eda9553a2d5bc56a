package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

func (a *app) tableCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "table",
		Short: "Show the history of an Iceberg or Delta table, compact it, or expire its old versions",
		Long:  "Look after an Iceberg or Delta table. TABLE is the path or URL of its folder, or its name in SQL.",
		Example: `  wayang table history lake/orders
  wayang table compact lake.sales.orders --platform lake=iceberg+https://catalog.example.com
  wayang table expire s3://bucket/orders --older-than 30d`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	keep := age(7 * day)
	expire := a.tableSubcommand("expire TABLE", "Give up the old versions, and delete the files that only they need",
		func(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
			done, err := wc.ExpireTable(ctx, table, time.Now().Add(-time.Duration(keep)))
			return counts(wc, "expired_versions deleted_files", done.Versions, done.Files), err
		})
	expire.Flags().Var(&keep, "older-than",
		"give up the versions that were replaced longer ago than this, such as 30d or 12h")
	command.AddCommand(
		a.tableSubcommand("history TABLE", "List the versions, the newest first", tableHistory),
		a.tableSubcommand("compact TABLE", "Merge the small files, and rewrite those that have deleted rows", compactTable),
		expire)
	return command
}

// tableWork does something to a table, and returns the rows to print.
type tableWork func(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error)

// tableSubcommand returns a command that takes a table. If its use has the table in brackets, work may get "".
func (a *app) tableSubcommand(use, summary string, work tableWork) *cobra.Command {
	command := &cobra.Command{Use: use, Short: summary, Args: cobra.ExactArgs(1)}
	if strings.HasSuffix(use, "]") {
		command.Args = cobra.MaximumNArgs(1)
	}
	format := declareRowFormat(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.withContext(func(wc *wayang.Context) error {
			return a.interruptible(command.Context(), func(ctx context.Context) error {
				rows, err := work(ctx, wc, strings.Join(args, ""))
				if err != nil {
					return err
				}
				return rows.ToWriter(a.stdout, format.value, csvOptions(command)).Run(ctx)
			})
		})
	}
	return command
}

func tableHistory(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
	versions, err := wc.TableHistory(ctx, table)
	if err != nil {
		return nil, err
	}
	rows := make([]wayang.Row, len(versions))
	for i, v := range versions {
		summary, err := json.Marshal(v.Summary)
		if err != nil {
			return nil, err
		}
		rows[i] = wayang.Row{v.Version, v.Time.UnixMicro(), v.Operation, string(summary)}
	}
	return tableOf(wc, slices.Concat(
		fieldsNamed(operators.BigInt, "version"), fieldsNamed(operators.TimestampTZ, "timestamp"),
		fieldsNamed(operators.Text, "operation"), fieldsNamed(operators.JSON, "summary"),
	), rows), nil
}

func compactTable(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
	done, err := wc.CompactTable(ctx, table)
	return counts(wc, "removed_files added_files", done.Removed, done.Added), err
}

func counts(wc *wayang.Context, names string, values ...int) *wayang.Table {
	var row wayang.Row
	for _, value := range values {
		row = append(row, int64(value))
	}
	return tableOf(wc, fieldsNamed(operators.BigInt, names), []wayang.Row{row})
}

const day = 24 * time.Hour

// age is a duration that may be written in days.
type age time.Duration

func (a *age) Type() string { return "age" }

func (a *age) String() string { return fmt.Sprintf("%gd", float64(*a)/float64(day)) }

func (a *age) Set(text string) error {
	duration, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days int64
		days, err = strconv.ParseInt(number, 10, 64)
		duration = time.Duration(max(-1, min(days, int64(math.MaxInt64/day)))) * day
	}
	if err != nil || duration < 0 {
		return fmt.Errorf("%q is not an age such as 30d, 12h or 0", text)
	}
	*a = age(duration)
	return nil
}
