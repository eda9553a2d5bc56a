// Package textfile holds what CSV, JSON and plain text have in common. It decompresses and decodes a file, cuts it into
// chunks of whole records, hands those to parallel workers, and estimates statistics from a sample.
package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
)

// MaxRecord is the most bytes in one record, and so in one field.
const MaxRecord = 32 << 20

const (
	headBytes     = 128 << 10
	openedAtOnce  = 16
	byteOrderMark = "\ufeff"
)

// File is a file of records in text.
type File struct {
	formats.File
	EOL byte // ends a line: a line feed, or a carriage return in a file from an old Macintosh
	// Cut returns the length of the whole records in data, which starts with one. By default records are lines.
	Cut func(data []byte) int
	// Unlined says that records need not end with lines, so that Cut can only go on from the end of the last one.
	Unlined bool

	encoding string
	lenient  bool  // whether malformed rows are skipped
	direct   bool  // whether the stored bytes are the text, so that they can be read from any offset
	mark     int64 // the length of a direct file's byte order mark
	start    int64 // where in the text the records start
	line     int   // the line on which they start

	rows  float64 // estimated by Sample
	exact bool
}

// OpenAll opens files concurrently, and hands inspect the head of each: at least so many whole lines, after those that
// the options skip. With no lines asked for, the head may end anywhere.
func OpenAll(ctx context.Context, sources []formats.File, options operators.ReadOptions, lines int,
	inspect func(position int, head *Chunk) error,
) ([]*File, error) {
	if options.SkipRows < 0 || options.SampleRows < -1 {
		return nil, errors.New("the option skip_rows cannot be negative, nor sample_rows below -1")
	}
	if len(sources) == 0 {
		return nil, errors.New("there is no file to read")
	}
	files, errs := make([]*File, len(sources)), make([]error, len(sources))
	var group errgroup.Group
	group.SetLimit(openedAtOnce)
	for i, source := range sources {
		group.Go(func() error {
			defer guard.Recover(&errs[i])
			var head *Chunk
			head, errs[i] = open(ctx, source, options, lines)
			if errs[i] == nil {
				files[i] = head.File
				errs[i] = inspect(i, head)
			}
			return nil
		})
	}
	_ = group.Wait() // errors are kept by position, so that the first file's is the one reported
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func open(ctx context.Context, source formats.File, options operators.ReadOptions, lines int) (*Chunk, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f := &File{File: source, EOL: '\n', encoding: options.Encoding, lenient: options.SkipMalformed, line: 1}
	f.Cut = func(data []byte) int { return bytes.LastIndexByte(data, f.EOL) + 1 }
	data, whole, err := f.readHead(ctx, options.SkipRows+lines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	if !whole && lines > 0 {
		data = data[:f.Cut(data)]
	}
	head := f.newChunk(data, 1)
	head.Last = whole
	if zero := bytes.IndexByte(data[:min(len(data), 2)], 0); zero >= 0 && f.encoding == "" {
		return nil, head.Errorf(zero,
			"a zero byte: the file is not text, or needs an option such as encoding: utf-16le")
	}
	skipped := 0
	for ; skipped < options.SkipRows && !head.Done(); skipped++ {
		head.NextLine()
	}
	if head.Done() && !whole && (lines > 0 || len(data) > MaxRecord) {
		return nil, f.tooLong(skipped + 1)
	}
	f.StartAt(head, head.At)
	return head, nil
}

// Reopen returns copies of some files that read other sources, which have the same bytes.
func Reopen(files []*File, sources []formats.File) []*File {
	copies := make([]*File, len(files))
	for i, f := range files {
		copies[i] = new(*f)
		copies[i].File = sources[i]
	}
	return copies
}

// StartAt says that the records start at an offset in the file's head.
func (f *File) StartAt(head *Chunk, offset int) {
	f.start, f.line = int64(offset), head.lineAt(offset)
}

// readHead reads at least the given lines, unless they are too long, and learns how lines end.
func (f *File) readHead(ctx context.Context, lines int) (head []byte, whole bool, err error) {
	contents, err := f.Open(ctx)
	if err != nil {
		return nil, false, err
	}
	defer contents.Close()
	stored := bufio.NewReaderSize(io.NewSectionReader(contents, 0, f.Size), int(min(f.Size, headBytes)))
	start, err := stored.Peek(int(min(f.Size, int64(len(byteOrderMark)))))
	if err != nil {
		return nil, false, err
	}
	const notUTF8 = 0xFE // as a mark of UTF-16 starts
	f.direct = codecOf(f.Name) == "" && f.encoding == "" && (len(start) == 0 || start[0] < notUTF8)
	if string(start) == byteOrderMark {
		f.mark = int64(len(start))
	}
	text, err := f.decode(stored)
	if err != nil {
		return nil, false, err
	}
	defer text.Close()

	var buffer bytes.Buffer
	for want := int64(headBytes); ; want = int64(buffer.Len()) {
		_, err := io.CopyN(&buffer, text, want)
		whole = errors.Is(err, io.EOF)
		if err != nil && !whole {
			return nil, false, err
		}
		head = buffer.Bytes()
		f.EOL = lineEnding(head)
		if whole || len(head) > MaxRecord || bytes.Count(head, []byte{f.EOL}) >= lines {
			return head, whole, nil
		}
	}
}

func lineEnding(head []byte) byte {
	first := bytes.IndexAny(head, "\r\n")
	if first < 0 || bytes.HasPrefix(bytes.TrimLeft(head[first:], "\r"), []byte("\n")) ||
		bytes.Count(head, []byte("\r")) <= bytes.Count(head, []byte("\n")) {
		return '\n'
	}
	return '\r'
}

// decode returns the text of the stored bytes. UTF-8 passes unchanged, so that a fault in it is found, not replaced.
func (f *File) decode(stored io.Reader) (io.ReadCloser, error) {
	var decoder transform.Transformer = transform.Nop
	if f.encoding != "" {
		encoding, err := htmlindex.Get(f.encoding)
		if err != nil {
			return nil, fmt.Errorf("the encoding %q is unknown; try one like windows-1252 or utf-16le", f.encoding)
		}
		if encoding != unicode.UTF8 {
			decoder = encoding.NewDecoder()
		}
	}
	if f.Size == 0 && codecOf(f.Name) != "" {
		return nil, errEmptyArchive
	}
	plain, err := decompress(stored, codecOf(f.Name))
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(plain, unicode.BOMOverride(decoder)), plain}, nil
}

func (f *File) tooLong(line int) error {
	return fmt.Errorf("%s:%d: the row that starts here is longer than the limit of %d MiB; is a quote left open?",
		f.Name, line, MaxRecord>>20)
}

// Preamble returns how many lines come before the records, and whether the file is uncompressed UTF-8 with line feeds.
func (f *File) Preamble() (lines int, plain bool) { return f.line - 1, f.direct && f.EOL == '\n' }

// SampledWhole reports whether [File.Sample] saw every row.
func (f *File) SampledWhole() bool { return f.exact }
