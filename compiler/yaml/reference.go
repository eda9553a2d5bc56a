package yaml

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/samber/lo"
)

const referenceIntroduction = `# Steps

This page lists every step and option that a [pipeline](pipelines.md) can use. It is generated from the steps'
declarations by ` + "`go test ./compiler/yaml -run Reference -update`" + `.

Where a list is expected, a single value is a list of one. A value of the kind *columns* is a select list in SQL, a
mapping of names to SQL, or a list of either.

`

// Reference returns the description of every step, in Markdown.
func Reference() string {
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	page.WriteString(strings.Join(lo.Map(kinds(), func(k *kind, _ int) string {
		return fmt.Sprintf("[%s](#%[1]s)", k.name)
	}), " ·\n") + "\n")
	page.WriteString("\n## The top of the file\n" + optionTable(reflect.TypeFor[pipeline]()))
	page.WriteString("\n## A param\n" + optionTable(reflect.TypeFor[param]()))
	page.WriteString("\n## A template\n" + optionTable(reflect.TypeFor[template]()))
	page.WriteString("\n## A test\n" + optionTable(reflect.TypeFor[test]()))
	page.WriteString("\n## Beside any step\n" + optionTable(reflect.TypeFor[notes]()))
	for _, k := range kinds() {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n```yaml\n%s\n```\n%s", k.name, k.doc, k.example, optionTable(k.valueType()))
		writeNested(&page, k.valueType(), map[reflect.Type]bool{})
	}
	return page.String()
}

// writeNested describes the options of t that have options of their own.
func writeNested(page *strings.Builder, t reflect.Type, written map[reflect.Type]bool) {
	for _, o := range optionsOf(t) {
		inner := o.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct && len(optionsOf(inner)) > 0 && !written[inner] {
			written[inner] = true
			fmt.Fprintf(page, "\n### %s\n%s", inner.Name(), optionTable(inner))
			writeNested(page, inner, written)
		}
	}
}

func optionTable(t reflect.Type) string {
	options := optionsOf(t)
	if len(options) == 0 {
		return ""
	}
	table := "\n| Key | Value | Meaning |\n|---|---|---|\n"
	for _, o := range options {
		value, meaning := formOf(o.Type).name, o.Tag.Get("doc")
		if len(o.enum) > 0 {
			value = "`" + strings.Join(o.enum, "`, `") + "`"
		}
		if o.required {
			meaning += " Required."
		}
		if o.short {
			meaning += " On its own, it needs no key."
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", o.name, value, strings.ReplaceAll(meaning, "$", `\$`))
	}
	return table
}
