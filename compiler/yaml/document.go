package yaml

import (
	"io"
	"os"

	"github.com/wayang/wayang/compiler/yaml/internal/tree"
)

// Document is a parsed pipeline, with all that it includes. It never changes, so it may be compiled many times, and
// concurrently.
type Document struct {
	root     *tree.Node
	pipeline pipeline
	dirs     map[string]string // of each file by its name, relative to the pipeline's own folder
	errs     []error
}

type pipeline struct {
	Version   version           `yaml:"version,required" doc:"The version of this format, which is 1."`
	Include   []text            `yaml:"include" doc:"[Other files](projects.md#include) whose params, platforms, templates and datasets this one has too."`
	Params    entries[param]    `yaml:"params" doc:"Values that a run can set: :name for a value in SQL, and ${name} in paths, URLs and names."`
	Platforms entries[text]     `yaml:"platforms" doc:"The URL of each platform, under the name that is also its SQL schema."`
	Templates entries[template] `yaml:"templates" doc:"Steps that datasets can use, under a name."`
	Datasets  entries[steps]    `yaml:"datasets" doc:"The steps of each dataset, under its name. Datasets may come in any order."`
	Tests     entries[test]     `yaml:"tests" doc:"What [wayang test](testing.md) runs, each under its name."`
}

type version struct{}

func (*version) decode(d *decoder, n *tree.Node) {
	if d.expect(n, tree.Scalar, "1") && n.Text != "1" {
		d.fail(n, "this release reads only version 1")
	}
}

func (*version) form() form { return form{"1", object{"enum": []any{1, "1"}}} }

// Parse reads a pipeline from the text of the named file, and the files that it includes from disk. If all of its
// errors lie inside steps, it returns a document as well, whose [Document.Compile] reports them again, together with
// those in the other steps.
func Parse(name string, text []byte) (*Document, error) {
	l := newLoader(name)
	return l.document(l.load(name, ".", text))
}

func newLoader(name string) *loader {
	l := &loader{dirs: map[string]string{}}
	info, err := os.Stat(name)
	if err == nil { // otherwise the text is in no file, so nothing can include it
		l.underWay = append(l.underWay, info)
	}
	return l
}

func (l *loader) document(root *tree.Node, p pipeline) (*Document, error) {
	if l.faults == 0 && len(p.Datasets) == 0 {
		l.fail(keyOr(root, "datasets"), "the pipeline has no datasets")
	}
	checkNames(&l.decoder, "param", p.Params)
	checkNames(&l.decoder, "platform", p.Platforms)
	checkNames(&l.decoder, "template", p.Templates)
	checkNames(&l.decoder, "dataset", p.Datasets)
	for _, e := range p.Templates {
		checkNames(&l.decoder, "param", e.value.Params)
	}
	if l.faults > 0 {
		return nil, joinInOrder(l.errs)
	}
	return &Document{root: root, pipeline: p, dirs: l.dirs, errs: l.errs}, joinInOrder(l.errs)
}

// keyOr returns a key at the top of a file, or else the top itself.
func keyOr(root *tree.Node, name string) *tree.Node {
	if pair, ok := root.Get(name); ok {
		return pair.Key
	}
	return root
}

var identifier = pattern(`^[\pL_][\pL\pN_]*$`)

// ReadFile is [Parse] for a file on disk.
func ReadFile(path string) (*Document, error) {
	text, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// readLimited reads only the start of a file that is past the limit of size.
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, tree.MaxBytes+1))
}
