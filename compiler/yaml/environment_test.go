package yaml_test

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/operators"
)

// environment has a few tables and files, and logs what it is asked for.
type environment struct {
	platforms []string
	log       []string
}

var orderFields = []operators.Field{
	{Name: "id", Type: operators.BigInt}, {Name: "customer_id", Type: operators.BigInt},
	{Name: "amount", Type: operators.Decimal(10, 2)}, {Name: "placed", Type: operators.Date},
	{Name: "note", Type: operators.Text}, {Name: "tags", Type: operators.List(operators.Text)},
}

func (e *environment) Table(_ context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	last := name[len(name)-1]
	if !last.Matches("customers") || len(name) > 1 && !slices.Contains(e.platforms, name[0].Name) {
		return compiler.Entry{}, fmt.Errorf("unknown table %q", last.Name)
	}
	return compiler.Entry{Table: &operators.Table{Platform: "shop", Name: "customers", Fields: []operators.Field{
		{Name: "id", Type: operators.BigInt}, {Name: "city", Type: operators.Text}, {Name: "country", Type: operators.Text},
	}}}, nil
}

func (e *environment) AddPlatform(name, url, dir string) error {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "sqlite:") {
		return fmt.Errorf("cannot open %s", url)
	}
	e.platforms, e.log = append(e.platforms, name), append(e.log, fmt.Sprintf("platform %s %s in %s", name, url, dir))
	return nil
}

func (e *environment) Platforms() []string { return append([]string{"go"}, e.platforms...) }

func (e *environment) Read(_ context.Context, path string, options operators.ReadOptions) (*operators.Table, error) {
	table := &operators.Table{Platform: "go", Name: filepath.ToSlash(path), Fields: orderFields}
	switch {
	case strings.Contains(path, "missing"):
		return nil, fmt.Errorf("%s does not exist", table.Name)
	case strings.HasSuffix(path, "ab.csv"):
		table.Fields = []operators.Field{{Name: "a", Type: operators.BigInt}, {Name: "b", Type: operators.Text}}
	case strings.HasSuffix(path, "spaces.csv"):
		table.Fields = []operators.Field{
			{Name: "unit", Type: operators.Text}, {Name: "unit price", Type: operators.BigInt},
			{Name: "order", Type: operators.BigInt},
		}
	}
	e.logOptions("read", options)
	return table, nil
}

func (e *environment) FileTarget(path string, options operators.WriteOptions) (*operators.Target, error) {
	e.logOptions("write", options)
	return &operators.Target{Platform: "go", Name: filepath.ToSlash(path)}, nil
}

func (e *environment) TableTarget(_ context.Context, name []compiler.Identifier, options operators.WriteOptions,
) (*operators.Target, error) {
	mode, key := options.Mode, options.Key
	if !slices.Contains(e.platforms, name[0].Name) {
		return nil, fmt.Errorf("unknown platform %q", name[0].Name)
	}
	e.log = append(e.log, fmt.Sprintf("write_table %s %q", mode, key))
	return &operators.Target{Platform: name[0].Name, Name: name[len(name)-1].Name, Mode: mode, Key: key}, nil
}

func (e *environment) logOptions(verb string, options any) {
	v := reflect.ValueOf(options)
	for i := range v.NumField() {
		if field := v.Field(i); !field.IsZero() {
			e.log = append(e.log, fmt.Sprintf("%s %s %#q", verb, v.Type().Field(i).Name, fmt.Sprint(reflect.Indirect(field))))
		}
	}
}

// compile parses and compiles a pipeline, as far as its errors allow.
func (e *environment) compile(text string, set map[string]string) ([]operators.Node, error) {
	document, err := yaml.Parse("job.yaml", []byte(text))
	if document == nil {
		return nil, err
	}
	variables := map[string]string{"SHOP_URL": "postgres://db/shop", "PASSWORD": "hunter2", "DAY": "2026-03-01"}
	program, err := document.Compile(context.Background(), e, yaml.Options{
		Dir: "jobs", Set: set, Binder: sql.Binder{Now: time.Unix(0, 0)},
		LookupEnv: func(name string) (string, bool) { return variables[name], variables[name] != "" },
	})
	if err != nil {
		return nil, err
	}
	return program.Roots, nil
}
