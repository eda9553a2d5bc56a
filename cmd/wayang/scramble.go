package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

func (a *app) scrambleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "scramble",
		Short: "Make, extend, list or drop the samples that answer queries with ERROR WITHIN",
		Long: "Look after scrambles: stored random samples, from which queries with an error bound are answered.\n" +
			"TABLE is a name in SQL, or a path or URL.",
		Example: `  wayang scramble create sales --data lake
  wayang scramble create shop.orders --hash id --platform shop=postgres://localhost/shop
  wayang scramble append sales --data lake
  wayang scramble list --data lake`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	var options wayang.ScrambleOptions
	command.PersistentFlags().Int64Var(&options.Seed, "seed", 0, "for create, the number `N` that chooses the sample")
	create := a.tableSubcommand("create TABLE", "Make a scramble, in place of any of the same kind and columns",
		func(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
			made, err := wc.CreateScramble(ctx, table, options)
			return scrambleRows(wc, made), err
		})
	flags := create.Flags()
	flags.StringSliceVar(&options.Stratify, "stratify", nil, "keep whole every small group of these `COLUMNS`")
	flags.StringSliceVar(&options.Hash, "hash", nil, "sample by the key in these `COLUMNS`, for joins and distinct counts")
	flags.Func("share", "store this `PART` of the rows, such as 10% or 0.1 (default 50%)", func(text string) (err error) {
		options.Share, err = parseShare(text)
		return err
	})
	command.AddCommand(create,
		a.tableSubcommand("append [TABLE]", "Add the new rows of a table, or of all, to its scrambles", appendScrambles),
		a.tableSubcommand("list [TABLE]", "List the scrambles, and whether each still matches its table", listScrambles),
		a.tableSubcommand("drop TABLE", "Remove a table's scrambles", dropScrambles))
	return command
}

func parseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if isPercent {
		share /= 100
	}
	if err != nil || !(share > 0 && share <= 1) {
		return 0, errors.New("expected a share above 0% and up to 100%")
	}
	return share, nil
}

func appendScrambles(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
	tables := []string{table}
	if table == "" {
		all, err := wc.Scrambles(ctx, "")
		if err != nil {
			return nil, err
		}
		tables = lo.Uniq(lo.Map(all, func(s wayang.Scramble, _ int) string { return s.Table }))
	}
	var all []wayang.Scramble
	var failures error
	for _, table := range tables {
		appended, err := wc.AppendScrambles(ctx, table)
		all, failures = append(all, appended...), errors.Join(failures, err)
	}
	return scrambleRows(wc, all...), failures
}

func listScrambles(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
	all, err := wc.Scrambles(ctx, table)
	return scrambleRows(wc, all...), err
}

func dropScrambles(ctx context.Context, wc *wayang.Context, table string) (*wayang.Table, error) {
	dropped, err := wc.DropScrambles(ctx, table)
	return counts(wc, "dropped_scrambles", dropped), err
}

func scrambleRows(wc *wayang.Context, scrambles ...wayang.Scramble) *wayang.Table {
	rows := make([]wayang.Row, len(scrambles))
	for i, s := range scrambles {
		kind, state := s.Kind, "fresh"
		if len(s.Columns) > 0 {
			kind += " on " + strings.Join(s.Columns, ", ")
		}
		if s.Stale != "" {
			state = "stale: " + s.Stale
		}
		rows[i] = wayang.Row{s.Table, kind, s.Seed, s.Rows, s.StoredRows, s.WholeRows, s.Updated.UnixMicro(), s.Place, state}
	}
	return tableOf(wc, slices.Concat(
		fieldsNamed(operators.Text, "table kind"), fieldsNamed(operators.BigInt, "seed rows stored whole"),
		fieldsNamed(operators.TimestampTZ, "updated"), fieldsNamed(operators.Text, "place state"),
	), rows)
}
