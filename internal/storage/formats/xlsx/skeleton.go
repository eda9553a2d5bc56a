package xlsx

import (
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"
)

const (
	sheetPart     = "xl/worksheets/sheet1.xml"
	mainNamespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	linkNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	linksStart    = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	typePrefix    = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

const typesXML = `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="` + typePrefix + `sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="` + typePrefix + `styles+xml"/>
<Override PartName="/` + sheetPart + `" ContentType="` + typePrefix + `worksheet+xml"/>
</Types>`

const rootLinksXML = linksStart + `
<Relationship Id="rId1" Type="` + linkNamespace + `/officeDocument" Target="xl/workbook.xml"/>
</Relationships>`

const bookLinksXML = linksStart + `
<Relationship Id="rId1" Type="` + linkNamespace + `/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="` + linkNamespace + `/styles" Target="styles.xml"/>
</Relationships>`

const bookXML = `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + linkNamespace + `">
<sheets><sheet name="%s" sheetId="1" r:id="rId1"/></sheets>
</workbook>`

const stylesXML = `<styleSheet xmlns="` + mainNamespace + `">
<numFmts count="%d">%s</numFmts>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="%[1]d">%[3]s</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`

// writeSkeleton writes every part of a workbook but its one sheet. Style i has the number format i.
func writeSkeleton(archive *zip.Writer, sheetName string, numberFormats []string) error {
	const firstCustomFormat = 164
	var codes, styles strings.Builder
	for i, code := range numberFormats {
		id := firstCustomFormat + i
		fmt.Fprintf(&codes, `<numFmt numFmtId="%d" formatCode="%s"/>`, id, code)
		fmt.Fprintf(&styles, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, id)
	}
	for _, part := range []struct{ name, text string }{
		{"[Content_Types].xml", typesXML},
		{"_rels/.rels", rootLinksXML},
		{"xl/workbook.xml", fmt.Sprintf(bookXML, html.EscapeString(sheetName))},
		{"xl/_rels/workbook.xml.rels", bookLinksXML},
		{"xl/styles.xml", fmt.Sprintf(stylesXML, len(numberFormats), codes.String(), styles.String())},
	} {
		w, err := archive.Create(part.name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, xml.Header+part.text); err != nil {
			return err
		}
	}
	return nil
}
