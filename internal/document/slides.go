package document

import (
	"cmp"
	"context"
	"fmt"
)

func readPresentation(ctx context.Context, a *archive, main string, pages Range, out *output) error {
	out.Kind = Presentation
	related, err := a.relations(ctx, main)
	if err != nil {
		return err
	}
	lists, err := a.all(ctx, main, "sldIdLst")
	if err != nil || len(lists) == 0 {
		return err
	}
	slides := lists[0].children // any later list belongs to a section, and repeats them
	first, last, err := out.chooseSlides(pages, len(slides))
	if err != nil {
		return err
	}
	var parts []string
	for _, listed := range slides[first-1 : last] {
		parts = append(parts, related[listed.relationID()].target)
	}
	if err := a.checkSize(parts...); err != nil {
		return err
	}
	authors := map[string]string{}
	for _, part := range append(related.targets("commentAuthors"), related.targets("authors")...) {
		if err := a.eachName(ctx, part, authors, "name", "cmAuthor", "author"); err != nil {
			return err
		}
	}
	for i, part := range parts {
		links, err := a.relations(ctx, part)
		if err != nil {
			return err
		}
		s := slideWriter{drawingReader{a, out, links}, authors}
		if err := s.write(ctx, first+i, part); err != nil {
			return err
		}
	}
	return nil
}

// chooseSlides returns the first and the last to read.
func (o *output) chooseSlides(pages Range, count int) (first, last int, err error) {
	if count > maxPages {
		return 0, 0, fmt.Errorf("%w: it has %d slides, and the limit is %d", ErrTooLarge, count, maxPages)
	}
	first = max(pages.First, 1)
	last = min(cmp.Or(pages.Last, count), count)
	if first > max(last, 1) {
		return 0, 0, fmt.Errorf("%w: the last is slide %d", ErrNoSuchPage, count)
	}
	o.Pages = count
	o.LastPage = last
	return first, last, nil
}

type slideWriter struct {
	drawingReader
	authors map[string]string // of comments, by id
}

func (s slideWriter) write(ctx context.Context, number int, part string) error {
	slides, err := s.archive.all(ctx, part, "sld")
	if err != nil {
		return err
	}
	if len(slides) == 0 {
		return fmt.Errorf("slide %d is missing", number)
	}
	if shown := slides[0].attr("show"); shown == "0" || shown == "false" {
		s.out.mark("Slide %d, hidden", number)
	} else {
		s.out.mark("Slide %d", number)
	}
	if err := s.writeShapes(ctx, slides[0]); err != nil {
		return err
	}
	if err := s.writeTemplate(ctx, slides[0]); err != nil {
		return err
	}
	if err := s.writeNotes(ctx); err != nil {
		return err
	}
	for _, comments := range s.links.targets("comments") {
		if err := s.archive.each(ctx, comments, s.writeComment, "cm"); err != nil {
			return err
		}
	}
	return nil
}

// writeTemplate gives the fixed text of a slide's layout and master, such as "Confidential", on the first slide that shows it.
func (s slideWriter) writeTemplate(ctx context.Context, above *element) error {
	links := s.links
	for _, kind := range []string{"slideLayout", "slideMaster"} {
		part := links.first(kind)
		if !s.archive.has(part) || s.archive.wasRead(part) || above.attr("showMasterSp") == "0" {
			return nil
		}
		templates, err := s.archive.all(ctx, part, "sldLayout", "sldMaster")
		if err != nil || len(templates) == 0 {
			return err
		}
		above = templates[0]
		for shape := range above.below("sp") {
			if text := (drawingReader{out: s.out}).paragraphs(shape); text != "" && shape.firstBelow("ph") == nil {
				s.out.block("On slides of this design: " + text)
			}
		}
		links, err = s.archive.listedRelations(ctx, part)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s slideWriter) writeNotes(ctx context.Context) error {
	part := s.links.first("notesSlide")
	if part == "" {
		return nil
	}
	links, err := s.archive.relations(ctx, part)
	if err != nil {
		return err
	}
	return s.archive.each(ctx, part, func(shape *element) error {
		role := shape.firstBelow("ph")
		text := drawingReader{s.archive, s.out, links}.paragraphs(shape)
		if text != "" && (role == nil || role.attr("type") == "body" || role.attr("type") == "") {
			s.out.block("Notes: " + text)
		}
		return nil
	}, "sp")
}

func (s slideWriter) writeComment(comment *element) error {
	text := cmp.Or(comment.child("text").content(), s.paragraphs(comment.child("txBody")))
	s.out.block("Comment by " + s.out.repeat(cmp.Or(s.authors[comment.attr("authorId")], "somebody")) + ": " + text)
	for reply := range comment.below("reply") {
		if err := s.writeComment(reply); err != nil {
			return err
		}
	}
	return nil
}
