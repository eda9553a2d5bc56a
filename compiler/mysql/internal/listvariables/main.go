// Command listvariables writes go-mysql-server's system variables to variables.tsv, which package mysql embeds.
// Linking their package instead would add 3 ms to the start of every command, since it builds them all at once.
//
// A line has a variable's name, its kind, its default, and then its bounds or its choices.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/variables"
)

// ofThisProcess are the variables whose defaults tell of the machine or the moment.
var ofThisProcess = strings.Fields(`hostname server_uuid tmpdir uptime timestamp
	version_compile_machine version_compile_os`)

func main() {
	variables.InitSystemVariables()
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(sql.SystemVariables.GetAllGlobalVariables())) {
		variable, value, _ := sql.SystemVariables.GetGlobal(name)
		kind, details := describe(variable.GetType())
		if value == nil || slices.Contains(ofThisProcess, name) {
			kind, value, details = "string", "", nil
		}
		if isOn, ok := value.(bool); ok {
			value = map[bool]int{true: 1}[isOn]
		}
		fields := append([]string{name, kind, strconv.Quote(fmt.Sprint(value))}, details...)
		out.WriteString(strings.Join(fields, "\t") + "\n")
	}
	if err := os.WriteFile("variables.tsv", []byte(out.String()), 0o600); err != nil {
		log.Fatal(err)
	}
}

// describe uses reflection, since the types of variables keep their bounds and choices to themselves.
func describe(t sql.Type) (kind string, details []string) {
	fields := reflect.ValueOf(t)
	switch kind = strings.TrimPrefix(t.String(), "system_"); kind {
	case "int", "uint", "double":
		return kind, []string{fmt.Sprint(fields.FieldByName("lowerbound")), fmt.Sprint(fields.FieldByName("upperbound"))}
	case "enum":
		for _, choice := range fields.FieldByName("indexToVal").Seq2() {
			details = append(details, choice.String())
		}
		return kind, details
	case "bool":
		return kind, nil
	default:
		return "string", nil
	}
}
