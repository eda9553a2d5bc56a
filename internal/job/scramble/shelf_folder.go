package scramble

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// firstColumn partitions a part's files by their first block.
const firstColumn = "first"

// folderShelf keeps each manifest as a file, and each part as a folder of Parquet files.
type folderShelf struct {
	job Job
	at  place.Place
}

func (s folderShelf) String() string { return s.at.Name(s.at.Path) }

func (folderShelf) platform() string { return platforms.Go }

func (s folderShelf) pathOf(n name) string { return path.Join(s.at.Path, n.String()) }

func (s folderShelf) entries(folder string) ([]platforms.StoreEntry, error) {
	entries, err := s.at.Store.List(s.job.Context(), folder)
	return entries, s.at.Wrap(folder, place.IgnoreMissing(err))
}

func (s folderShelf) list() ([]name, error) {
	entries, err := s.entries(s.at.Path)
	var names []name
	for _, entry := range entries {
		if n, ok := parseName(path.Base(entry.Path)); ok {
			names = append(names, n)
		}
	}
	return names, err
}

func (s folderShelf) readManifest(n name) ([]byte, error) {
	data, _, err := s.at.ReadFile(s.job.Context(), s.pathOf(n))
	return data, err
}

func (s folderShelf) writeManifest(n name, data []byte, model string) error {
	ctx := s.job.Context()
	file, err := s.at.StageLike(ctx, s.pathOf(n), model)
	if err != nil {
		return err
	}
	return file.CommitBytes(ctx, "", data)
}

// protect makes a part's folder on disk, such that only those who may read a file of the table can enter it.
func (s folderShelf) protect(folder, model string) error {
	if model == "" || !s.at.Local() {
		return nil
	}
	file, err := os.Stat(model)
	if err == nil {
		err = os.MkdirAll(s.at.Path, fs.ModePerm)
	}
	if err != nil {
		return err
	}
	const owner, readable = 0o700, 0o044
	readers := file.Mode() & readable
	return os.Mkdir(folder, owner|readers|readers>>2)
}

// writePart gives a file to the whole part, one to the front, and one to each other block.
func (s folderShelf) writePart(n name, rows operators.Projection, front int, model string) (part, error) {
	folder, block := s.pathOf(n), rows.Cols[len(rows.Cols)-1].Ref()
	if err := s.protect(folder, model); err != nil {
		return part{}, err
	}
	options := operators.WriteOptions{Format: "parquet", Mode: operators.Append, PartitionBy: []string{firstColumn}}
	target, err := s.job.Files().Target(s.at.Spell(folder), options)
	if err != nil {
		return part{}, err
	}
	inFront := operators.Predicate(operators.Less, block, integer(front))
	first := operators.NewItem(firstColumn, choose(inFront, call("least", operators.Integer, block, integer(0)), block))
	err = s.job.Write(&operators.Write{
		Input: operators.Extend(rows.Node, first), Cols: append(slices.Clip(rows.Cols), first.Column), Target: target,
	})
	if err != nil {
		return part{}, err
	}
	written, err := s.filesOf(folder, front)
	return part{Step: n.step, Files: written}, err
}

func (s folderShelf) filesOf(folder string, front int) ([]partFile, error) {
	var written []partFile
	err := s.walk(folder, func(entry platforms.StoreEntry) error {
		value, isData := strings.CutPrefix(path.Base(path.Dir(entry.Path)), firstColumn+"=")
		if !isData {
			return nil
		}
		first, err := strconv.Atoi(value)
		file := partFile{Path: place.Below(folder, entry.Path), First: first, Last: first}
		if first == 0 {
			file.Last = max(front-1, 0)
		}
		written = append(written, file)
		return err
	})
	slices.SortFunc(written, func(a, b partFile) int { return a.First - b.First })
	return written, err
}

// walk visits what is below a folder, each folder after its contents.
func (s folderShelf) walk(folder string, visit func(platforms.StoreEntry) error) error {
	entries, err := s.entries(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Folder {
			err = s.walk(entry.Path, visit)
		}
		if err == nil {
			err = visit(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s folderShelf) open(lineage name, parts []part, from, to int) ([]*operators.Table, error) {
	var paths []string
	for _, p := range parts {
		for _, file := range p.Files {
			if !fs.ValidPath(file.Path) {
				return nil, errDamaged
			}
			if file.Last >= from && file.First < to {
				paths = append(paths, path.Join(s.pathOf(p.nameIn(lineage)), file.Path))
			}
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	table, err := s.job.Files().Parquet(s.job.Context(), s.at, paths)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the scramble has been dropped, or lacks a file: %w", err)
	}
	return []*operators.Table{table}, err
}

func (s folderShelf) remove(n name) error {
	remove := func(entry platforms.StoreEntry) error {
		err := s.at.Remove(s.job.Context(), entry.Path)
		if entry.Folder && !s.at.Local() { // in most stores it has gone with its files
			return nil
		}
		return err
	}
	item := platforms.StoreEntry{Path: s.pathOf(n), Folder: n.item == partItem}
	if item.Folder {
		if err := s.walk(item.Path, remove); err != nil {
			return err
		}
	}
	return remove(item)
}
