package yaml_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/testing/golden"
)

func TestReferenceIsCurrent(t *testing.T) {
	golden.File(t, "../../docs/steps.md", yaml.Reference())
}

// examples returns a pipeline around each example of the reference.
func examples() (pipelines []string) {
	starts := regexp.MustCompile(`^- (read|table|from|values|sql):`)
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(yaml.Reference(), -1) {
		steps := match[1] + "- print: {}"
		if !starts.MatchString(steps) {
			steps = "- from: orders\n" + steps
		}
		pipelines = append(pipelines, `version: 1
params: {since: 2026-01-01}
platforms: {shop: "sqlite:shop.db"}
templates: {latest: {params: {key: {}}, steps: [sort: "${key} desc"]}}
datasets:
  orders: [read: orders.parquet]
  returns: [read: returns.parquet]
  churn: [from: orders, train: {features: amount, label: id, tree_classifier: {}}]
  example:
    `+strings.ReplaceAll(steps, "\n", "\n    "))
	}
	return pipelines
}

func TestEveryStepHasAnExampleThatCompiles(t *testing.T) {
	if got, want := len(examples()), strings.Count(yaml.Reference(), "](#"); got != want {
		t.Errorf("%d examples for %d steps", got, want)
	}
	for _, text := range examples() {
		if _, err := new(environment).compile(text, nil); err != nil {
			t.Error(render(err, text))
		}
	}
}
