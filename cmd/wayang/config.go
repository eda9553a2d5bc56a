package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/base/location"
	"github.com/wayang/wayang/internal/job/scramble"
)

// config is the file that --config names. Its paths are relative to it, and it may use ${env.NAME} in them and in URLs.
type config struct {
	Version   configVersion              `yaml:"version"`
	Data      []compiler.Source          `yaml:"data"`
	Platforms map[string]compiler.Source `yaml:"platforms"`
	On        string                     `yaml:"on"`
	Memory    size                       `yaml:"memory"`
	SpillDir  string                     `yaml:"spill_dir"`
	Costs     costs                      `yaml:"costs"`
	Tables    map[string]configTable     `yaml:"tables"`
	Views     map[string]compiler.Source `yaml:"views"`

	Resident   []string         `yaml:"resident"`
	Reoptimize *bool            `yaml:"reoptimize"`
	History    string           `yaml:"history"`
	Scrambles  string           `yaml:"scrambles"`
	Objective  objective        `yaml:"objective"`
	Prices     map[string]price `yaml:"prices"`

	dir string
}

type configTable struct {
	Path compiler.Source `yaml:"path,short,required"`
	wayang.ReadOptions
}

// configVersion is the version of the file's format, which is 1 if the file does not say.
type configVersion struct{}

func (*configVersion) UnmarshalText(text []byte) error {
	if string(text) != "1" {
		return fmt.Errorf("this release reads version 1, not %s", text)
	}
	return nil
}

func loadConfig(path string) (*config, error) {
	c := &config{dir: filepath.Dir(path)}
	if path == "" {
		return c, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := yaml.Decode(path, text, c); err != nil {
		return nil, err
	}
	for key, setting := range map[string]*string{"spill_dir": &c.SpillDir, "history": &c.History} {
		if *setting, err = withEnvironment(*setting); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, key, err)
		}
		if *setting != "" {
			*setting = location.Path(c.dir, *setting)
		}
	}
	c.Scrambles, err = withEnvironment(c.Scrambles)
	if err != nil {
		return nil, fmt.Errorf("%s: scrambles: %w", path, err)
	}
	return c, c.Costs.check(path)
}

// locateScrambles makes the place for scrambles relative to the file, unless it is on a platform of the file's or of
// some others.
func (c *config) locateScrambles(others map[string]string) {
	platform, _ := scramble.SplitPlace(c.Scrambles, append(lo.Keys(c.Platforms), lo.Keys(others)...))
	if c.Scrambles != "" && platform == "" {
		c.Scrambles = location.Path(c.dir, c.Scrambles)
	}
}

func (c *config) options() []wayang.Option {
	options := (&commonFlags{
		on: c.On, memory: c.Memory, spillDir: c.SpillDir, history: c.History, scrambles: c.Scrambles,
		resident: c.Resident, noReoptimize: !lo.FromPtrOr(c.Reoptimize, true),
	}).options()
	return append(options, c.Costs.options()...)
}

// register gives a context the file's platforms, tables and views.
func (c *config) register(wc *wayang.Context) error {
	var mistakes []error
	use := func(source compiler.Source, register func(text string) error) {
		text, err := withEnvironment(source.Text)
		if err == nil {
			err = register(text)
		}
		if err != nil {
			mistakes = append(mistakes, source.Errorf(0, "%w", err))
		}
	}
	for _, dir := range c.Data {
		use(dir, func(dir string) error {
			wc.AddFolder(location.Path(c.dir, dir))
			return nil
		})
	}
	for _, name := range slices.Sorted(maps.Keys(c.Platforms)) {
		use(c.Platforms[name], func(url string) error { return wc.Connect(name, location.URL(c.dir, url)) })
	}
	for _, name := range slices.Sorted(maps.Keys(c.Tables)) {
		use(c.Tables[name].Path, func(path string) error {
			wc.AddFiles(name, location.Path(c.dir, path), c.Tables[name].ReadOptions)
			return nil
		})
	}
	for name, query := range c.Views {
		if _, taken := c.Tables[name]; taken {
			mistakes = append(mistakes, query.Errorf(0, "%q is both a table and a view", name))
		}
		wc.AddViewFrom(name, query)
	}
	return errors.Join(mistakes...)
}

func withEnvironment(text string) (expanded string, err error) {
	reference := regexp.MustCompile(`\$\{env\.([^}]*)\}`)
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		name := reference.FindStringSubmatch(match)[1]
		value := os.Getenv(name)
		if value == "" { // or ${env.DIR}/out would start at the root
			err = fmt.Errorf("the environment variable %s is not set, or is empty", name)
		}
		return value
	}), err
}
