package document

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// omit counts something that the text leaves out. what is a plural, such as "pictures".
func (o *output) omit(what string) {
	// A file chooses the names of what is not understood, so there could be any number.
	const mostKinds = 12
	if o.omitted == nil {
		o.omitted = map[string]int{}
	}
	if o.omitted[what] == 0 && len(o.omitted) >= mostKinds {
		what = "other parts"
	}
	o.omitted[what]++
}

func (o *output) omitUnknown(name string) { o.omit(fmt.Sprintf("parts of the kind %.30q", name)) }

func (o *output) noteOmitted() {
	o.HasGaps = o.HasGaps || o.omitted["attachments"]+o.omitted["embedded files"] > 0
	var counts []string
	for _, what := range slices.Sorted(maps.Keys(o.omitted)) {
		counts = append(counts, fmt.Sprintf("%s (%d)", what, o.omitted[what]))
	}
	if len(counts) > 0 {
		o.Notes.Add("Left out: " + strings.Join(counts, ", ") + ".")
	}
}

// omitUnread counts each part of an Office file that one which was read refers to, but which was not read itself.
// Only the kinds that are known to say nothing are passed over.
func (a *archive) omitUnread(out *output) {
	for _, target := range slices.Sorted(maps.Keys(a.referred)) {
		kind := a.referred[target]
		if a.read[target] || saysNothing(kind) {
			continue
		}
		switch kind {
		case "image", "vmlDrawing":
			out.omit("pictures")
		case "oleObject", "package", "aFChunk":
			out.omit("embedded files")
		case "audio", "video", "media":
			out.omit("sounds and films")
		case "vbaProject":
			out.omit("macro projects")
		case "control", "ctrlProp":
			out.omit("form controls")
		case "chart", "chartEx":
			out.omit("charts")
		default:
			out.omitUnknown(kind)
		}
	}
}

// saysNothing is true of parts that hold looks, settings, or copies of what is elsewhere in the file.
func saysNothing(kind string) bool {
	return slices.Contains(strings.Fields(`
		core-properties extended-properties custom-properties extendedProperties customProperties thumbnail customXml customProperty
		theme themeOverride styles stylesWithEffects settings webSettings fontTable font glossaryDocument keyMapCustomizations
		people person authors commentAuthors commentsExtended commentsIds commentsExtensible classificationlabels
		diagramLayout diagramQuickStyle diagramColors diagramDrawing hdphoto hyperlink
		calcChain printerSettings table tableSingleCells queryTable pivotTable pivotCacheDefinition sheetMetadata xmlMaps connections
		externalLink volatileDependencies slide slideLayout slideMaster notesMaster handoutMaster presProps viewProps tableStyles tags
		revisionInfo changesInfo`), kind)
}
