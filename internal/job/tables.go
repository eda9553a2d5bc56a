package job

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// definition is a table or view of the default schema.
type definition struct {
	view  bool
	path  string // of its files
	entry func(*Compilation) (compiler.Entry, error)
}

func fileDefinition(path string, options operators.ReadOptions) definition {
	return definition{path: path, entry: func(c *Compilation) (compiler.Entry, error) {
		table, err := c.Read(c.ctx, path, options)
		return compiler.Entry{Table: table}, err
	}}
}

// AddFolder makes each file, or folder of files, in dir a table of the default schema.
func (r *Registry) AddFolder(dir string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.folders = append(r.folders, dir)
}

// AddFiles makes a path or URL a table of the default schema.
func (r *Registry) AddFiles(name, path string, options operators.ReadOptions) {
	r.define(name, fileDefinition(path, options))
}

// AddEntry adds a view, or a table that every job sees alike, to the default schema.
func (r *Registry) AddEntry(name string, entry compiler.Entry) {
	get := func(*Compilation) (compiler.Entry, error) { return entry, nil }
	r.define(name, definition{view: entry.Table == nil, entry: get})
}

func (r *Registry) define(name string, d definition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tables[name] = d
}

// RemoveView removes a view of the default schema, if there is one of that name.
func (r *Registry) RemoveView(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tables[name].view {
		delete(r.tables, name)
	}
}

// Folders returns the folders that hold the files of the default schema.
func (r *Registry) Folders() []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	folders := slices.Clone(r.folders)
	for _, d := range r.tables {
		end := strings.LastIndexByte(strings.TrimRight(d.path, "/"), '/')
		if end > 0 {
			folders = append(folders, d.path[:end])
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// defaultSchema returns the holder of the context's files and views.
func (c *Compilation) defaultSchema() catalog.Holder {
	var definitions map[string]definition
	list := func(ctx context.Context) (names []platforms.TableName, err error) {
		definitions, err = c.definitions(ctx)
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			names = append(names, platforms.TableName{Name: name, Default: true, View: definitions[name].view})
		}
		return names, err
	}
	entry := func(_ context.Context, name platforms.TableName) (compiler.Entry, error) {
		return definitions[name.Name].entry(c)
	}
	return catalog.Holder{Name: catalog.DefaultSchema, List: list, Entry: entry}
}

func (c *Compilation) definitions(ctx context.Context) (map[string]definition, error) {
	c.env.mu.RLock()
	folders, named := c.env.folders, maps.Clone(c.env.tables)
	c.env.mu.RUnlock()

	definitions, pathOf := map[string]definition{}, map[string]string{}
	for _, dir := range folders {
		paths, err := c.files.Folder(ctx, dir)
		if err != nil {
			return nil, err
		}
		for name, path := range paths {
			if c.holdsOnlyScrambles(path) {
				continue
			}
			definitions[name] = fileDefinition(path, operators.ReadOptions{})
			if other, taken := pathOf[name]; taken && other != path {
				definitions[name] = definition{entry: func(*Compilation) (compiler.Entry, error) {
					return compiler.Entry{}, fmt.Errorf("table %q is ambiguous: two data folders have it", name)
				}}
			} else if !taken {
				pathOf[name] = path
			}
		}
	}
	maps.Copy(definitions, named)
	return definitions, nil
}
