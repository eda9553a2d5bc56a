package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang/jdbc"
)

func (a *app) grantCommand() *cobra.Command {
	return a.changingGrants(jdbc.Grant, &cobra.Command{
		Use:   "grant USER [NAME...]",
		Short: "Let a user read tables, views or schemas",
		Long: "Add names to the file that serve --grants reads, and print all that USER may then read. A name is a " +
			"table or view, such as fs.orders, or a schema, such as 'shop.*'. The user '*' is every account.",
		Example: "  wayang grant ann fs.eu_orders 'shop.*' --grants grants",
		Args:    cobra.MinimumNArgs(1),
	})
}

func (a *app) revokeCommand() *cobra.Command {
	return a.changingGrants(jdbc.Revoke, &cobra.Command{
		Use:     "revoke USER NAME...",
		Short:   "Take back what wayang grant gave",
		Long:    "Remove names from the file that serve --grants reads, and print all that USER may still read.",
		Example: "  wayang revoke ann 'shop.*' --grants grants",
		Args:    cobra.MinimumNArgs(2),
	})
}

func (a *app) changingGrants(change func(path, user string, names ...string) error, command *cobra.Command) *cobra.Command {
	path := command.Flags().String("grants", "", "the `FILE` of grants")
	_ = command.MarkFlagRequired("grants") // it fails only for a flag that does not exist
	command.RunE = func(_ *cobra.Command, args []string) error {
		user, names := args[0], args[1:]
		if len(names) > 0 {
			if err := change(*path, user, names...); err != nil {
				return jobError{err}
			}
		}
		grants, err := jdbc.ReadGrants(*path)
		if err != nil {
			return jobError{err}
		}
		readable := grants[user]
		if user != "*" {
			readable = slices.Concat(readable, grants["*"])
		}
		if len(readable) == 0 {
			return a.print(user + " may read nothing\n")
		}
		return a.print(user + " may read " + strings.Join(readable, ", ") + "\n")
	}
	return command
}
