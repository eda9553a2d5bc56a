package yaml

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler/yaml/internal/tree"
)

const maxFiles = 100

// loader reads a pipeline and the files that it includes.
type loader struct {
	decoder
	dirs     map[string]string // of each file by its name, relative to the pipeline's own folder
	loaded   []os.FileInfo
	underWay []os.FileInfo // each includes the next
}

// load decodes a file, and adds to it what its includes declare. It returns a nil root if the text is not YAML.
func (l *loader) load(name, dir string, text []byte) (root *tree.Node, p pipeline) {
	root = l.parse(name, dir, text)
	if root == nil {
		return nil, p
	}
	l.into(root, &p)
	var included pipeline
	for _, path := range p.Include {
		if l.faults > 0 {
			break
		}
		part := l.include(path, dir)
		included.Params = append(included.Params, part.Params...)
		included.Platforms = append(included.Platforms, part.Platforms...)
		included.Templates = append(included.Templates, part.Templates...)
		included.Datasets = append(included.Datasets, part.Datasets...)
	}
	p.Params = overridden(included.Params, p.Params)
	p.Platforms = overridden(included.Platforms, p.Platforms)
	p.Templates = append(included.Templates, p.Templates...)
	p.Datasets = append(included.Datasets, p.Datasets...)
	return root, p
}

func (l *loader) parse(name, dir string, text []byte) *tree.Node {
	l.dirs[name] = dir
	root, errs := tree.Parse(name, text)
	l.errs = append(l.errs, errs...)
	switch {
	case root == nil:
		l.faults++
	case root.Kind == tree.Empty:
		l.fail(root, "the file is empty; a pipeline needs a version and datasets")
		return nil
	}
	return root
}

// include loads a file, unless another include has. The file that names it is in dir.
func (l *loader) include(path text, dir string) pipeline {
	name := path.Text
	if filepath.IsAbs(name) {
		dir = filepath.Dir(name)
	} else {
		name, dir = filepath.Join(filepath.Dir(path.Position().File), name), filepath.Join(dir, filepath.Dir(name))
	}
	info, err := os.Stat(name)
	isThis := func(other os.FileInfo) bool { return os.SameFile(info, other) }
	var content []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a file")
	case slices.ContainsFunc(l.underWay, isThis):
		err = errors.New("the files include each other in a cycle")
	case slices.ContainsFunc(l.loaded, isThis):
		return pipeline{}
	case len(l.loaded) == maxFiles:
		l.fail(path.Node, "the pipeline includes more than the limit of %d files", maxFiles)
		return pipeline{}
	default:
		content, err = readLimited(name)
	}
	if err != nil {
		l.fail(path.Node, "cannot include %s: %w", path.Text, err)
		return pipeline{}
	}
	l.loaded, l.underWay = append(l.loaded, info), append(l.underWay, info)
	_, part := l.load(name, dir, content)
	l.underWay = l.underWay[:len(l.underWay)-1]
	return part
}

// overridden returns the entries of both, without the included ones whose names the file declares itself.
func overridden[T any](included, own entries[T]) entries[T] {
	names := own.names()
	return append(slices.DeleteFunc(included, func(e entry[T]) bool { return slices.Contains(names, e.key.Text) }), own...)
}

// dirOf returns the folder of the file that has a node.
func (c *compilation) dirOf(n *tree.Node) string {
	dir := c.document.dirs[n.Position().File]
	switch {
	case dir == ".":
		return c.options.Dir
	case filepath.IsAbs(dir):
		return dir
	default:
		return filepath.Join(c.options.Dir, dir)
	}
}

// checkNames insists on names that SQL can use without quotes, and so in any letter case.
func checkNames[T any](d *decoder, what string, named entries[T]) {
	seen := map[string]*tree.Node{}
	for _, e := range named {
		folded := strings.ToLower(e.key.Text)
		earlier := seen[folded]
		switch {
		case earlier != nil && earlier.Position().File != e.key.Position().File:
			d.fail(e.key, "%s %q is already declared at %s", what, e.key.Text, earlier.Position())
		case earlier != nil:
			d.fail(e.key, "%s %q differs from %q on line %d only in letter case",
				what, e.key.Text, earlier.Text, earlier.Position().Line)
		case !identifier().MatchString(e.key.Text):
			d.fail(e.key, "a %s's name is letters, digits and _, and does not start with a digit", what)
		}
		seen[folded] = e.key
	}
}
