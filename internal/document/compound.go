package document

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/richardlehane/mscfb"
)

// readCompound tells what is in the container of older Office files by the streams that it lists.
func readCompound(ctx context.Context, file *io.SectionReader, options Options, out *output) error {
	container, err := mscfb.New(file)
	if err != nil {
		return errors.New("it starts as an older Office file, but its list of parts is garbled")
	}
	for _, stream := range container.File {
		if len(stream.Path) > 0 {
			continue
		}
		switch stream.Name {
		case "EncryptedPackage":
			return ErrEncrypted
		case "Workbook", "WORKBOOK", "workbook":
			content, err := io.ReadAll(io.LimitReader(stream, file.Size()))
			if err != nil {
				return err
			}
			return readOldWorkbook(ctx, content, options, out)
		case "Book", "BOOK":
			err = errExcel95
		case "WordDocument":
			return fmt.Errorf("%w: it is a Word 97–2003 file; save it as .docx", ErrUnsupported)
		case "PowerPoint Document":
			return fmt.Errorf("%w: it is a PowerPoint 97–2003 file; save it as .pptx", ErrUnsupported)
		}
	}
	if err != nil {
		return err
	}
	return ErrUnknown
}

var errExcel95 = fmt.Errorf("%w: it is from Excel 95 or earlier; save it as .xlsx", ErrUnsupported)
