package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

//go:embed starter
var starter embed.FS

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a small working project: a pipeline, its tests and some data",
		Long:    "Write a small working project into DIR, by default the current folder. No file is ever overwritten.",
		Example: "  wayang init sales && cd sales && wayang test pipeline.yaml && wayang run pipeline.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := filepath.Clean(filepath.Join(args...))
			if err := writeStarter(dir); err != nil {
				return jobError{err}
			}
			pipeline := filepath.Join(dir, "pipeline.yaml")
			const next = "Wrote %s, its tests and some data. Try:\n\n  wayang test %[1]s\n  wayang run %[1]s"
			a.inform(fmt.Sprintf(next, pipeline))
			return nil
		},
	}
}

// writeStarter writes all of the project or, if one of its files exists, nothing.
func writeStarter(dir string) error {
	project, err := fs.Sub(starter, "starter")
	if err != nil {
		return err
	}
	err = fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		_, absent := os.Lstat(path)
		if err == nil && absent == nil && !entry.IsDir() {
			return fmt.Errorf("%s already exists; name another folder", path)
		}
		return err
	})
	if err != nil {
		return err
	}
	return os.CopyFS(dir, project)
}
