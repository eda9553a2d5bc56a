package job

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/base/location"
	"github.com/wayang/wayang/internal/storage/printer"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Printing says where and how print steps write.
type Printing struct {
	Output  io.Writer
	Format  string // of package printer
	Options operators.WriteOptions
}

// Pipeline compiles a YAML file.
func (c *Compilation) Pipeline(path string, options yaml.Options, printing Printing) ([]operators.Node, error) {
	document, err := readPipeline(c.ctx, path, yaml.ReadFile)
	if document == nil { // otherwise Compile reports the errors, with its own
		return nil, err
	}
	program, err := c.compilePipeline(document, path, options)
	if err != nil {
		return nil, err
	}
	if err := c.checkOnly(program, document, path, options); err != nil {
		return nil, err
	}
	c.datasets = append(c.datasets, program.Datasets...)
	roots := slices.Clone(program.Roots)
	return roots, c.connectPrints(roots, printing)
}

func (c *Compilation) compilePipeline(document *yaml.Document, path string, options yaml.Options) (*yaml.Program, error) {
	binder, err := c.Binder(nil)
	if err != nil {
		return nil, err
	}
	options.Dir, options.Binder = filepath.Dir(path), *binder
	return document.Compile(c.ctx, c, options)
}

// readPipeline returns as soon as ctx ends. The YAML parser cannot be interrupted, so it is then left to finish, which
// the limits on a file make brief.
func readPipeline(ctx context.Context, path string, read func(string) (*yaml.Document, error)) (*yaml.Document, error) {
	var document *yaml.Document
	done := make(chan error, 1)
	go func() {
		done <- guard.Func(func() (err error) {
			document, err = read(path)
			return err
		})()
	}()
	select {
	case err := <-done:
		return document, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// connectPrints gives each print step its sink. The first streams; the others are held and follow in their order.
func (c *Compilation) connectPrints(roots []operators.Node, printing Printing) (err error) {
	first := true
	for i, root := range roots {
		output, ok := root.(*operators.Output)
		if !ok {
			continue
		}
		if _, prints := output.Handle.(*yaml.Print); !prints {
			continue
		}
		connected := *output
		if first {
			connected.Handle, err = printer.New(printing.Output, printing.Format, printing.Options)
		} else {
			connected.Handle = c.heldPrinter(printing)
		}
		if err != nil {
			return err
		}
		roots[i], first = &connected, false
	}
	return nil
}

func (c *Compilation) heldPrinter(printing Printing) platforms.Sink {
	held := &heldText{dir: c.env.SpillDir}
	c.printed = append(c.printed, held)
	if printing.Format == "table" || printing.Format == "csv" {
		held.recent.WriteString("\n")
	}
	c.finishers = append(c.finishers, func() error { return held.copyTo(printing.Output) })
	sink, _ := printer.New(held, printing.Format, printing.Options) // the first printer has checked the format
	return sink
}

// AddPlatform opens a platform that a pipeline names.
func (c *Compilation) AddPlatform(name, url, dir string) error {
	if slices.Contains(c.Platforms()[1:], name) {
		platforms.Warn(c.ctx, fmt.Sprintf("platform %s is already registered, so the pipeline's URL for it is not used", name))
		return nil
	}
	if err := checkPlatformName(name, c.platforms); err != nil {
		return err
	}
	if c.opened[name] == nil { // otherwise an earlier attempt has opened it
		platform, err := c.env.open(name, location.URL(dir, url))
		if err != nil {
			return err
		}
		c.opened[name] = platform
	}
	c.use(c.opened[name])
	return nil
}

// Platforms returns the names of the job's platforms.
func (c *Compilation) Platforms() []string {
	names := make([]string, len(c.platforms))
	for i, platform := range c.platforms {
		names[i] = platform.Profile().Name
	}
	return names
}
