package sql

import (
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/guard"
)

// ParseCommands reads the statements that a client of PostgreSQL's protocol sends in one message.
func ParseCommands(src compiler.Source) (commands []command.Command, err error) {
	defer guard.Recover(&err)
	statements, err := syntax.Split(src)
	if err != nil {
		return nil, err
	}
	for _, statement := range statements {
		parsed, err := syntax.ParseCommand(statement)
		if err != nil {
			return nil, err
		}
		commands = append(commands, parsed)
	}
	return commands, nil
}
