package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Check implements [table.Format].
func (*Format) Check(ctx context.Context, change table.Change) error {
	p := change.Place
	entry, err := p.Store.Stat(ctx, p.Path)
	if err == nil && !entry.Folder {
		return p.Wrap(p.Path, errors.New("it is a file, but partition_by, append and upsert write a folder of files"))
	}
	if err := refuseForeignOwner(ctx, p, p.Path); err != nil {
		return err
	}
	if len(change.PartitionBy) == 0 {
		_, err = newLayout(change).dataFiles(ctx, p.Path)
	} else {
		_, err = newLayout(change).level(ctx, p.Path, 0)
	}
	return err
}

// Begin implements [table.Format]. The commit holds the folder's lock until it ends.
func (f *Format) Begin(ctx context.Context, change table.Change) (table.Commit, error) {
	p := change.Place
	identity := p.Identity(p.Path)
	l, err := acquire(ctx, p, func() time.Duration { return f.locks.patience(identity) })
	if err != nil {
		return nil, err
	}
	f.locks.add(identity)
	c := &commit{
		format: f, layout: newLayout(change), lock: l, identityOf: p.Identities(p.Path),
		filesIn: map[string]int{}, removed: map[string]removal{},
	}
	c.abandoned = l.current().Abandoned
	for _, outer := range newLogs(p, p.Path).all[1:] {
		err := settle(ctx, p.At(outer.folder))
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, errors.Join(err, c.Abort(context.WithoutCancel(ctx)))
		}
	}
	err = c.checkState()
	if err == nil && change.Clear {
		err = c.removeAll(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.Abort(context.WithoutCancel(ctx)))
	}
	return c, nil
}

// commit is a change to a folder, by the steps in the package's comment.
type commit struct {
	*layout
	format     *Format
	lock       *lock
	identityOf func(path string) string
	step       step

	filesMu sync.Mutex
	added   []*place.Staged
	filesIn map[string]int // how many files were added, by folder
	removed map[string]removal
}

// step is how far a commit has got.
type step int

const (
	staging    step = iota
	publishing      // some of its files may be visible
	swapping        // the record may or may not state the commit
	ended
)

// findFiles lists the data files that the folder has now.
func (c *commit) findFiles(ctx context.Context) (*listing, error) {
	now := newMoment()
	found, err := now.search(ctx, c.Place, c.Path, []string{anyDepth})
	if err != nil {
		return nil, err
	}
	found.files = slices.DeleteFunc(found.files, func(file platforms.StoreEntry) bool {
		return !isData(file, c.change.Type, false)
	})
	return found, nil
}

func (c *commit) removeAll(ctx context.Context) error {
	found, err := c.findFiles(ctx)
	if err != nil {
		return err
	}
	for _, file := range found.files {
		c.remove(file)
	}
	return nil
}

func (c *commit) Base(ctx context.Context, options operators.ReadOptions, sample bool) (*table.Snapshot, error) {
	found, err := c.findFiles(ctx)
	if err != nil || len(found.files) == 0 {
		return nil, err
	}
	if err := c.checkBase(found); err != nil {
		return nil, err
	}
	if sample {
		found.keepNewest()
	}
	// The key=value folders above the table's own are no columns of it.
	found.root, found.fileType, found.keyTypes = c.Path, c.change.Type, c.keyTypes()
	base, err := found.open(ctx, c.Place, c.Files(found.files), options)
	if err != nil {
		return nil, err
	}
	return base, c.checkPartitions(base)
}

func (c *commit) checkBase(found *listing) error {
	for _, file := range found.files {
		if filetype.Parse(file.Path).Type != c.change.Type {
			return c.Wrap(c.Path, fmt.Errorf("it holds %s, but the rows are written as %s; set the option format",
				c.Name(file.Path), c.change.Type.Name))
		}
	}
	return nil
}

// checkPartitions refuses a base that has other partition columns than the change.
func (c *commit) checkPartitions(base *table.Snapshot) error {
	matched := 0
	for _, partition := range base.Partitions {
		if slices.ContainsFunc(c.change.PartitionBy, func(key operators.Field) bool {
			return strings.EqualFold(key.Name, partition.Name)
		}) {
			matched++
		}
	}
	if matched != len(base.Partitions) || matched != len(c.change.PartitionBy) {
		return c.otherLayout(base.Files[0].StoreEntry)
	}
	return nil
}

// keyTypes returns the types that the partition columns have after the commit, by their names in lower case. Rows
// that join others keep the folder's types, or widen them.
func (c *commit) keyTypes() map[string]operators.Type {
	recorded := c.lock.current().keyTypes()
	types := map[string]operators.Type{}
	for _, key := range c.change.PartitionBy {
		name := strings.ToLower(key.Name)
		old := recorded[name]
		if key.Type.Kind == operators.KindText { // a file keeps no subtype either
			key.Type = operators.Text
		}
		switch {
		case key.Type.Kind == operators.KindNull:
			types[name] = old
		case old.Kind == operators.KindNull, c.change.Mode == operators.Replace, c.change.Clear:
			types[name] = key.Type
		case old.IsNumeric() && key.Type.IsNumeric():
			types[name], _ = operators.CommonType(old, key.Type)
		default:
			types[name] = old
		}
	}
	return types
}

func (c *commit) Add(ctx context.Context, partition []operators.Value, fields []operators.Field) (table.RowWriter, error) {
	folder, model, err := c.placeOf(ctx, partition)
	if err != nil {
		return nil, err
	}
	return c.addFiles(ctx, folder, model, fields)
}

// Adopt implements [table.Adopter].
func (c *commit) Adopt(ctx context.Context, partition []operators.Value, file platforms.StoreEntry) error {
	folder, model, err := c.placeOf(ctx, partition)
	if err != nil {
		return err
	}
	staged, err := c.StageFrom(ctx, file, c.nextPath(folder), model)
	if staged != nil {
		c.note(staged)
	}
	return err
}

// placeOf returns the folder for a partition's new files, and a file whose permissions they take, if there is one.
func (c *commit) placeOf(ctx context.Context, partition []operators.Value) (folder, model string, err error) {
	folders, err := c.foldersOf(ctx, partition)
	if err != nil {
		return "", "", err
	}
	files, err := c.unchangedFiles(ctx, folders[0])
	if len(files) > 0 {
		model = files[len(files)-1].Path
	}
	return folders[0], model, err
}

func (c *commit) AddBeside(ctx context.Context, file table.File, fields []operators.Field) (table.RowWriter, error) {
	return c.addFiles(ctx, c.Parent(file.Path), file.Path, fields)
}

// addFiles is [commit.addFile], in as many files as an upsert's rows need.
func (c *commit) addFiles(ctx context.Context, folder, model string, fields []operators.Field) (table.RowWriter, error) {
	next := func(ctx context.Context) (table.RowWriter, error) { return c.addFile(ctx, folder, model, fields) }
	first, err := next(ctx)
	if err != nil || c.change.Mode != operators.Upsert {
		return first, err
	}
	return &rollingWriter{RowWriter: first, next: next}, nil
}

// addFile starts a file with the owner, group and mode of the file model.
func (c *commit) addFile(ctx context.Context, folder, model string, fields []operators.Field) (table.RowWriter, error) {
	staged, err := c.StageLike(ctx, c.nextPath(folder), model)
	if err != nil {
		return nil, err
	}
	c.note(staged)
	return table.NewFileWriter(ctx, staged, c.change.Type, fields, c.change.Options)
}

// nextPath names a new file in a folder.
func (c *commit) nextPath(folder string) string {
	extension := c.change.Type.Extension(c.change.Options.Compression)
	c.filesMu.Lock()
	defer c.filesMu.Unlock()
	name := fmt.Sprintf("%s%s-%05d%s", dataPrefix, c.lock.id, c.filesIn[folder], extension)
	c.filesIn[folder]++
	return path.Join(folder, name)
}

func (c *commit) note(added *place.Staged) {
	c.filesMu.Lock()
	defer c.filesMu.Unlock()
	c.added = append(c.added, added)
}

// unchangedFiles returns the data files of a folder. If the job read that folder, a write that is no append may undo
// what has been committed since, so then the files must still be those that the job saw.
func (c *commit) unchangedFiles(ctx context.Context, folder string) ([]platforms.StoreEntry, error) {
	entries, err := c.list(ctx, folder)
	if err != nil {
		return nil, err
	}
	c.format.mu.Lock()
	changed := c.change.Mode != operators.Append && c.format.seen.differs(c.identityOf(folder), entries)
	c.format.mu.Unlock()
	if changed {
		return nil, c.Wrap(folder, place.ErrConflict)
	}
	return c.dataFiles(ctx, folder)
}

func (c *commit) Remove(ctx context.Context, file table.File) error {
	if _, err := c.unchangedFiles(ctx, c.Parent(file.Path)); err != nil {
		return err
	}
	c.remove(file.StoreEntry)
	return nil
}

func (c *commit) Clear(ctx context.Context, partition []operators.Value) error {
	folders, err := c.foldersOf(ctx, partition)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		files, err := c.unchangedFiles(ctx, folder)
		if err != nil {
			return err
		}
		entries, _ := c.list(ctx, folder) // it has just been listed
		for _, entry := range entries {
			if path.Base(entry.Path) == releasedMarker {
				files = append(files, entry)
			}
		}
		for _, file := range files {
			c.remove(file)
		}
	}
	return nil
}

func (c *commit) remove(file platforms.StoreEntry) {
	var removed removal
	if commitOf(file.Path) == "" {
		removed.Version = file.Version
	}
	c.filesMu.Lock()
	defer c.filesMu.Unlock()
	c.removed[removalKey(place.Below(c.Path, file.Path))] = removed
}

func (c *commit) Commit(ctx context.Context) error {
	if len(c.added) == 0 && len(c.removed) == 0 && len(c.change.State) == 0 {
		return c.Abort(ctx)
	}
	c.step = publishing
	err := place.Each(ctx, c.added, func(file *place.Staged) error { return file.Commit(ctx) })
	if err != nil {
		return c.blameLostLock(ctx, err)
	}
	types := c.keyTypes()
	var keys []recordedKey
	for _, key := range c.change.PartitionBy {
		keys = append(keys, recordedKey{key.Name, types[strings.ToLower(key.Name)].String()})
	}
	c.lock.stopBeat()
	c.step = swapping
	err = c.lock.swap(ctx, func(r *record) {
		r.Commit, r.Writer, r.Removed = c.lock.id, nil, c.removed
		r.Format, r.PartitionBy = c.change.Type.Name, keys
		r.State = c.changedState(r.State)
	})
	if err != nil {
		return err
	}
	c.step = ended
	defer c.lock.unlockFile()
	return c.deleteOldFiles(ctx)
}

// blameLostLock returns the reason behind a file's failure, if another writer has taken over and deleted the file.
func (c *commit) blameLostLock(ctx context.Context, failure error) error {
	err := c.lock.renew(ctx)
	if errors.Is(err, errLockLost) {
		return err
	}
	return failure
}

func (c *commit) deleteOldFiles(ctx context.Context) error {
	if len(c.removed) == 0 {
		return nil
	}
	if err := c.lock.deleteRemoved(ctx, c.filesIn); err != nil {
		return fmt.Errorf("the write to %s is committed, but other programs see its old files too, "+
			"until the next write deletes them: %w", c.Name(c.Path), err)
	}
	// If this fails, the record only names files that are gone.
	_ = c.lock.swap(ctx, func(r *record) { r.Removed = nil })
	return nil
}

func (c *commit) Abort(ctx context.Context) error {
	step := c.step
	if step == ended {
		return nil
	}
	c.step = ended
	if step == swapping && !c.cannotHaveCommitted(ctx) {
		c.lock.leave()
		return c.Wrap(c.Path, errors.New("it is not known whether the write was committed; the folder has all of it or none"))
	}
	if err := c.discardFiles(ctx, step != staging); err != nil {
		c.lock.leave()
		return err
	}
	for _, folder := range slices.Backward(c.newFolders) {
		removeIfEmpty(ctx, c.Place, folder)
	}
	err := c.lock.release(ctx, step != staging)
	if errors.Is(err, errLockLost) { // whoever took the lock has abandoned this write
		return nil
	}
	return err
}

// discardFiles aborts every new file, even after one has failed, and returns the first failure.
func (c *commit) discardFiles(ctx context.Context, mayBeVisible bool) error {
	var failure error
	panicked := place.Each(context.WithoutCancel(ctx), c.added, func(file *place.Staged) error {
		err := file.Abort(ctx)
		if mayBeVisible {
			err = errors.Join(err, c.Place.Remove(ctx, file.Path))
		}
		c.filesMu.Lock()
		defer c.filesMu.Unlock()
		failure = cmp.Or(failure, err)
		return nil
	})
	return cmp.Or(panicked, failure)
}

// cannotHaveCommitted makes sure that a swap of the record which seemed to fail has not taken effect, and never will.
func (c *commit) cannotHaveCommitted(ctx context.Context) bool {
	if c.lock.renew(ctx) == nil {
		return true
	}
	r, _, err := readRecord(ctx, c.Place, c.Path)
	return err == nil && slices.Contains(r.Abandoned, c.lock.id)
}
