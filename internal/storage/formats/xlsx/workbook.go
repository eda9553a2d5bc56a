package xlsx

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
)

// The limits on the unpacked parts of a workbook. A file of a few kilobytes can claim any size.
const (
	mostSheetBytes   = 4 << 30
	mostStringsBytes = 512 << 20
	mostOtherBytes   = 64 << 20
)

// workbook is an open file: a zip archive of XML parts.
type workbook struct {
	io.Closer
	parts map[string]*zip.File // by lower-case name
}

func openWorkbook(ctx context.Context, file formats.File) (*workbook, error) {
	contents, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(contents, file.Size)
	if errors.Is(err, zip.ErrFormat) {
		err = explainFormat(contents)
	}
	if err != nil {
		return nil, errors.Join(err, contents.Close())
	}
	parts := lo.KeyBy(archive.File, func(f *zip.File) string { return partName(f.Name) })
	return &workbook{contents, parts}, nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func explainFormat(contents io.ReaderAt) error {
	compound := []byte{0xD0, 0xCF, 0x11, 0xE0}
	head := make([]byte, len(compound))
	_, _ = contents.ReadAt(head, 0) // a shorter file is neither
	if bytes.Equal(head, compound) {
		return errors.New("the workbook has a password, or is in the old format .xls; save it as .xlsx with none")
	}
	return errors.New("this is not an Excel workbook, or it is cut short")
}

func (w *workbook) open(name string, limit uint64) (io.ReadCloser, error) {
	part := w.parts[partName(name)]
	switch {
	case part == nil:
		return nil, fmt.Errorf("the workbook lacks its part %q", name)
	case part.UncompressedSize64 > limit:
		return nil, fmt.Errorf("the part %s is over the limit of %d MiB", name, limit>>20)
	default:
		return part.Open()
	}
}

func (w *workbook) decode(name string, into any) error {
	part, err := w.open(name, mostOtherBytes)
	if err != nil {
		return err
	}
	defer part.Close()
	if err := xml.NewDecoder(part).Decode(into); err != nil {
		return fmt.Errorf("the part %s is damaged: %w", name, err)
	}
	return nil
}

// link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

type links []link

func (w *workbook) linksFrom(part string) (links, error) {
	var list struct {
		Links links `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := w.decode(folder+"_rels/"+name+".rels", &list)
	for i, l := range list.Links {
		if !path.IsAbs(l.Target) {
			list.Links[i].Target = path.Join(folder, l.Target)
		}
	}
	return list.Links, err
}

// to returns the first part of a kind, or "".
func (l links) to(kind string) string {
	found, _ := lo.Find(l, func(candidate link) bool { return path.Base(candidate.Type) == kind })
	return found.Target
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
}

// sheet returns the sheet of a name, or with no name the first one that shows, and the names of the others that show.
func (w *workbook) sheet(ctx context.Context, name string) (s *sheet, others []string, err error) {
	root, err := w.linksFrom("")
	if err != nil {
		return nil, nil, err
	}
	var index struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	if err := w.decode(root.to("officeDocument"), &index); err != nil {
		return nil, nil, err
	}
	parts, err := w.linksFrom(root.to("officeDocument"))
	if err != nil {
		return nil, nil, err
	}
	byID := lo.KeyBy(parts, func(l link) string { return l.ID })
	var all []string
	for _, entry := range index.Sheets {
		if path.Base(byID[entry.Link].Type) != "worksheet" { // a chart has no cells
			continue
		}
		shows := entry.State == "" || entry.State == "visible"
		all = append(all, entry.Name)
		if s == nil && (name == "" && shows || strings.EqualFold(name, entry.Name)) {
			s = &sheet{name: entry.Name, part: byID[entry.Link].Target, from1904: index.Properties.From1904}
		} else if shows {
			others = append(others, entry.Name)
		}
	}
	if s == nil {
		return nil, nil, fmt.Errorf("no sheet is named %q%s; the workbook has %q", name, suggest.Hint(name, all), all)
	}
	s.styles, err = w.readStyles(parts.to("styles"))
	if err != nil {
		return nil, nil, err
	}
	s.strings, err = w.readStrings(ctx, parts.to("sharedStrings"))
	return s, others, err
}

// readStyles returns, for each style, what a number in that style stands for.
func (w *workbook) readStyles(part string) ([]kind, error) {
	if part == "" {
		return nil, nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	custom := lo.Associate(styles.Custom, func(f format) (int, kind) { return f.ID, kindOfFormat(f.Code) })
	return lo.Map(styles.Cells, func(f format, _ int) kind {
		return lo.ValueOr(custom, f.ID, kindOfBuiltIn(f.ID))
	}), err
}

// readStrings returns the texts to which cells refer by number.
func (w *workbook) readStrings(ctx context.Context, part string) ([]string, error) {
	if part == "" {
		return nil, nil
	}
	var texts []string
	err := w.walk(ctx, part, mostStringsBytes, func(decoder *xml.Decoder, element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		content, err := readContent(decoder)
		texts = append(texts, unescape(content.value))
		return err
	})
	return texts, err
}

// walk calls visit with the start of each element of a part. It may read on to the element's end.
func (w *workbook) walk(
	ctx context.Context, name string, limit uint64, visit func(*xml.Decoder, xml.StartElement) error,
) error {
	part, err := w.open(name, limit)
	if err != nil {
		return err
	}
	defer part.Close()
	decoder := xml.NewDecoder(part)
	for ctx.Err() == nil {
		token, err := decoder.Token()
		if element, ok := token.(xml.StartElement); ok {
			err = visit(decoder, element)
		}
		_, malformed := errors.AsType[*xml.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case malformed, errors.Is(err, zip.ErrChecksum):
			return fmt.Errorf("the part %s is damaged: %w", name, err)
		case err != nil:
			return err
		}
	}
	return context.Cause(ctx)
}
