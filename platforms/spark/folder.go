package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// folderStep reads Parquet files as [platform.lakeStep] does, so that the names of folders mean what they do on go.
func (p *platform) folderStep(n *operators.Scan, readers []operators.Node) (*step, error) {
	address, err := n.Table.Handle.(platforms.FileSource).Address()
	if err == nil {
		err = p.cluster.CheckVisible(address, n.Table.Name)
	}
	if err != nil {
		return nil, err
	}
	request := platforms.ScanRequest{Fields: n.Fields, Bounds: boundsOf(n, readers)}
	share, err := files.Share(context.Background(), n.Table, request)
	if err != nil {
		return nil, err
	}
	for _, file := range share.Files {
		if _, err := pathToRead(file.Address); err != nil {
			return nil, err
		}
	}
	shape := view{Columns: n.Cols}
	return &step{
		describe: fmt.Sprintf("read %s as parquet (files: %d)", n.Table.Name, len(share.Files)),
		stable:   true,
		run: func(ctx context.Context, s *session, _ []view) (view, error) {
			if len(share.Files) == 0 {
				return s.loadScan(ctx, shape, nil)
			}
			return s.readShare(ctx, shape, share)
		},
	}, nil
}

// folderWrite is how the executors write the files of a folder, which this process then commits.
type folderWrite struct {
	*files.FolderImport
	layout
}

func (p *platform) planFolderWrite(ctx context.Context, n *operators.Write) (*folderWrite, error) {
	if err := checkWrittenColumns(n); err != nil {
		return nil, err
	}
	if operators.Ordered(n.Input) {
		return nil, errors.New("Spark would not keep the order of the rows in the folder's files")
	}
	fields, named := operators.FieldsOf(n.Cols), view{Columns: n.Cols}.Fields()
	reach := func(address string) error { return p.cluster.CheckVisible(address, n.Target.Name) }
	imported, err := files.ImportFolder(ctx, n.Target, fields, reach)
	if err != nil {
		return nil, err
	}
	w := &folderWrite{FolderImport: imported, layout: layout{compression: imported.Compression}}
	for _, at := range imported.Stored {
		w.columns = append(w.columns, writtenColumn{name: fields[at].Name, sql: quoteName(named[at].Name)})
	}
	for _, at := range imported.PartitionBy {
		by := lake.PartitionField{Name: fields[at].Name, Type: fields[at].Type, Transform: lake.Identity}
		sql, err := partitionName(by, quoteName(named[at].Name), by.Type)
		if err != nil {
			return nil, err
		}
		w.partitions = append(w.partitions, sql)
	}
	w.folder, err = hadoopPath(imported.Address)
	return w, cmp.Or(err, checkCompression(w.compression))
}

// writeFolder returns the pending commit of the files that the executors have written.
func (s *session) writeFolder(
	ctx context.Context, n *operators.Write, views scope, emit platforms.Emit,
) (platforms.Pending, error) {
	w, err := s.planFolderWrite(ctx, n)
	if err != nil {
		return nil, err
	}
	var rows int64
	written, err := s.writeFiles(ctx, n, views, &w.layout)
	if err == nil {
		rows, err = w.Collect(ctx, parsePartitionValue)
	}
	if err == nil {
		err = checkArrival(written, rows, n.Target)
	}
	if err == nil {
		err = emit(&vector.Batch{Len: int(rows)})
	}
	if err = tidy(ctx, w, err); err != nil {
		return nil, err
	}
	return w.Import, nil
}
