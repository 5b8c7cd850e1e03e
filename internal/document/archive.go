package document

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	// maxExpanded bounds the XML that is read from one Office file.
	maxExpanded = 256 << 20
	// maxListing is room for about 100,000 parts.
	maxListing = 8 << 20
	// Real parts shrink by a factor of 5 to 50. One that passes both of these is a bomb.
	bombRatio = 200
	bombSize  = 4 << 20
)

// An archive is an Office file: XML parts in a zip file, which name each other in lists of relations.
type archive struct {
	parts    map[string]*zip.File // by name, in lower case
	expanded uint64
	out      *output
	// referred has the kind of each part that a relation leads to, and read those that were opened.
	referred map[string]string
	read     map[string]bool
}

var errLongListing = fmt.Errorf("%w: its list of parts is over %d MiB", ErrTooLarge, maxListing>>20)

// A meteredFile fails once so many bytes have been read. Package zip has no limit of its own on the list of parts.
type meteredFile struct {
	io.ReaderAt
	left int
}

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	m.left -= len(p)
	if m.left < 0 {
		return 0, errLongListing
	}
	return m.ReaderAt.ReadAt(p, offset)
}

func readZip(ctx context.Context, file *io.SectionReader, options Options, out *output) error {
	metered := &meteredFile{ReaderAt: file, left: maxListing}
	zipped, err := zip.NewReader(metered, file.Size())
	if metered.left < 0 {
		return errLongListing
	}
	metered.left = math.MaxInt
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked, so names do no harm
		return errors.New("it starts as an Office or zip file, but its end is missing or garbled")
	}
	a := &archive{parts: map[string]*zip.File{}, out: out, referred: map[string]string{}, read: map[string]bool{}}
	for _, part := range zipped.File {
		a.parts[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(part.Name, `\`, "/"), "/"))] = part
	}
	switch {
	case a.has("mimetype") && a.has("content.xml"):
		return readOpenDocument(ctx, a, options, out)
	case a.has("mimetype") && a.has("META-INF/container.xml"):
		return readBook(ctx, a, out)
	}
	top, err := a.relations(ctx, "")
	if err != nil {
		return err
	}
	main := top.first("officeDocument")
	switch folder, _, _ := strings.Cut(strings.ToLower(main), "/"); {
	case strings.HasSuffix(main, ".bin"):
		return fmt.Errorf("%w: it is a binary workbook; save it as .xlsx", ErrUnsupported)
	case folder == "word":
		err = readWord(ctx, a, main, out)
	case folder == "xl":
		err = readWorkbook(ctx, a, main, options.Formulas, out)
	case folder == "ppt":
		err = readPresentation(ctx, a, main, options.Pages, out)
	default:
		listZip(zipped, out)
		return nil
	}
	a.omitUnread(out)
	return err
}

func listZip(zipped *zip.Reader, out *output) {
	out.Kind = Zip
	out.Notes.Add("This is the list of a zip file; what its files say is not read.")
	rows := [][]string{{"Name", "Bytes", "Changed"}}
	for _, file := range zipped.File {
		name := strings.ToValidUTF8(file.Name, "\ufffd")
		rows = append(rows, []string{name, fmt.Sprint(file.UncompressedSize64), file.Modified.Format(time.DateOnly)})
	}
	out.table(rows)
}

func (a *archive) has(name string) bool { return a.parts[strings.ToLower(name)] != nil }

func (a *archive) wasRead(name string) bool { return a.read[strings.ToLower(name)] }

// checkSize refuses parts that are too large together, before any time is spent on them.
// Their stated sizes can be trusted: package zip fails a part that is longer.
func (a *archive) checkSize(names ...string) error {
	expanded := a.expanded
	for _, name := range names {
		part := a.parts[strings.ToLower(name)]
		if part == nil {
			continue
		}
		size := part.UncompressedSize64
		expanded += min(size, maxExpanded+1)
		if expanded > maxExpanded {
			return fmt.Errorf("%w: it expands to more than %d MiB", ErrTooLarge, maxExpanded>>20)
		}
		if size > bombSize && size/bombRatio > part.CompressedSize64 {
			return fmt.Errorf("%w: a part of it expands more than %d times, as an archive bomb does", ErrTooLarge, bombRatio)
		}
	}
	return nil
}

func (a *archive) open(name string) (io.ReadCloser, error) {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return nil, fmt.Errorf("its part %.100s is missing", name)
	}
	if err := a.checkSize(name); err != nil {
		return nil, err
	}
	a.expanded += part.UncompressedSize64
	a.out.stored = int(a.expanded)
	a.read[strings.ToLower(name)] = true
	return part.Open()
}

// eachName adds to names an attribute of each of the elements, by the element's id.
func (a *archive) eachName(ctx context.Context, part string, names map[string]string, attribute string, elements ...string) error {
	return a.each(ctx, part, func(e *element) error {
		names[e.attr("id")] = e.attr(attribute)
		return nil
	}, elements...)
}

// each calls visit with the outermost elements of a part that have one of the
// names. Only one is in memory at a time. A part called "" has none.
func (a *archive) each(ctx context.Context, name string, visit func(*element) error, elements ...string) error {
	if name == "" {
		return nil
	}
	content, err := a.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	return eachElement(ctx, content, elements, func(xml.StartElement) {}, visit)
}

// all returns the outermost elements of a small part that have one of the names.
func (a *archive) all(ctx context.Context, name string, elements ...string) (found []*element, err error) {
	size := 0
	err = a.each(ctx, name, func(e *element) error {
		found = append(found, e)
		size += e.size
		if size > maxElements {
			return errTooComplex
		}
		return nil
	}, elements...)
	return found, err
}

// A relation leads from a part to another, or to an address outside.
type relation struct {
	kind     string // the last word of its type, such as "styles"
	target   string
	external bool
}

// relations are those of one part, by id.
type relations map[string]relation

// relations reads those of a part or, given "", of the archive itself. What they lead to is counted if it is not read in the end.
func (a *archive) relations(ctx context.Context, part string) (relations, error) {
	found, err := a.listedRelations(ctx, part)
	for _, related := range found {
		if !related.external || related.kind == "image" || related.kind == "subDocument" {
			a.referred[strings.ToLower(related.target)] = related.kind
		}
	}
	return found, err
}

func (a *archive) listedRelations(ctx context.Context, part string) (relations, error) {
	folder, name := path.Split(part)
	list := folder + "_rels/" + name + ".rels"
	if a.parts[strings.ToLower(list)] == nil {
		return nil, nil
	}
	listed, err := a.all(ctx, list, "Relationship")
	found := relations{}
	for _, e := range listed {
		target := e.attr("Target")
		external := e.attr("TargetMode") == "External"
		if !external {
			target = partName(folder, target)
		}
		found[e.attr("Id")] = relation{kind: path.Base(e.attr("Type")), target: target, external: external}
	}
	return found, err
}

func partName(folder, target string) string {
	if unescaped, err := url.PathUnescape(target); err == nil {
		target = unescaped
	}
	if fromTop, absolute := strings.CutPrefix(target, "/"); absolute {
		return fromTop
	}
	return path.Join(folder, target)
}

// targets returns those of a kind, by name.
func (r relations) targets(kind string) (names []string) {
	for _, related := range r {
		if related.kind == kind {
			names = append(names, related.target)
		}
	}
	slices.Sort(names)
	return names
}

// first returns the target of a kind that a part has at most one of, or "".
func (r relations) first(kind string) string {
	if names := r.targets(kind); len(names) > 0 {
		return names[0]
	}
	return ""
}
