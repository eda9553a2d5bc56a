package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wayang/wayang/jdbc"
)

func (a *app) accountCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "account USER",
		Short: "Add a user to the file that serve --accounts reads",
		Long: "Add USER to a file of accounts, or change the user's password. The password is asked for at a terminal, " +
			"and otherwise read from standard input. Without --accounts, the user's line is printed.",
		Example: "  wayang account ann --accounts accounts",
		Args:    cobra.ExactArgs(1),
	}
	path := command.Flags().String("accounts", "", "write to `FILE`, which only its owner can read if it is new")
	native := command.Flags().Bool("mysql-native", false, "also allow mysql_native_password, whose hash is far weaker")
	remove := command.Flags().Bool("remove", false, "remove the user from the file")
	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		switch {
		case !*remove:
			err = a.account(*path, args[0], *native)
		case *path == "":
			return errors.New("--remove needs --accounts")
		default:
			err = jdbc.RemoveAccount(*path, args[0])
		}
		if err != nil {
			return jobError{err}
		}
		return nil
	}
	return command
}

func (a *app) account(path, user string, native bool) error {
	password, err := a.readPassword()
	if err != nil {
		return err
	}
	if path == "" {
		line, err := jdbc.AccountLine(user, password, native)
		if err != nil {
			return err
		}
		return a.print(line + "\n")
	}
	if err := jdbc.WriteAccount(path, user, password, native); err != nil {
		return err
	}
	if readableByAll(path) {
		a.say("warning: %s: %s\n", path, exposedAccounts)
	}
	return nil
}

const exposedAccounts = "every user of this machine can read the accounts file; run chmod 600 on it"

// readableByAll is false on Windows, where a file's mode does not say who can read it.
func readableByAll(path string) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o004 != 0
}

func (a *app) readPassword() (string, error) {
	file, isFile := a.stdin.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		line, err := bufio.NewReader(a.stdin).ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		return strings.TrimRight(line, "\r\n"), nil
	}
	var typed []string
	for _, prompt := range []string{"Password: ", "Again: "} {
		a.say("%s", prompt)
		password, err := term.ReadPassword(int(file.Fd()))
		a.say("\n")
		if err != nil {
			return "", err
		}
		typed = append(typed, string(password))
	}
	if typed[0] != typed[1] {
		return "", errors.New("the passwords differ")
	}
	return typed[0], nil
}
