package mysql

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	gms "github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

//go:generate go run ./internal/listvariables
//go:embed variables.tsv
var variablesFile string

// systemVariable is one of MySQL's variables, as go-mysql-server defines it.
type systemVariable struct {
	of       gms.Type
	standard any // its default
}

var systemVariables = sync.OnceValue(func() map[string]systemVariable {
	all := map[string]systemVariable{}
	for line := range strings.Lines(variablesFile) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		name, kind := fields[0], fields[1]
		text, _ := strconv.Unquote(fields[2]) // the file is generated
		v := systemVariable{variableType(name, kind, fields[3:]), text}
		if n, err := strconv.ParseFloat(text, 64); kind == "double" && err == nil {
			v.standard = n
		} else if err == nil && kind != "string" && kind != "enum" {
			v.standard = digits(text)
		}
		all[name] = v
	}
	return all
})

// digits is an integer of any size.
type digits string

// variableType takes the bounds of a number, or the choices of an enum.
func variableType(name, kind string, details []string) gms.Type {
	switch kind {
	case "bool":
		return types.NewSystemBoolType(name)
	case "enum":
		return types.NewSystemEnumType(name, details...)
	case "int", "uint":
		least, _ := strconv.ParseInt(details[0], 10, 64)
		most, _ := strconv.ParseInt(details[1], 10, 64) // one that is too large gives the largest
		return types.NewSystemIntType(name, least, most, false)
	case "double":
		least, _ := strconv.ParseFloat(details[0], 64)
		most, _ := strconv.ParseFloat(details[1], 64)
		return types.NewSystemDoubleType(name, least, most)
	default:
		return types.NewSystemStringType(name)
	}
}
