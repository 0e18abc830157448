package gguf

import (
	"context"
	"fmt"
	"regexp"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
)

// partName matches the end of a path, or of a reference to the Hub: the stem, the part's number and the count.
var partName = regexp.MustCompile(`([^/\\:]*)-(\d{5})-of-(\d{5})\.gguf$`)

// wholeMetadata is that of the model, which only the first part of a split holds. Without that part it is the file's
// own: whoever unites the parts reports what is missing.
func wholeMetadata(ctx context.Context, source format.Source, own metadata) (metadata, error) {
	name := partName.FindStringSubmatch(source.Name())
	if own.number("split.no") == 0 || name == nil || source.Beside == nil {
		return own, nil
	}
	if file, err := source.Beside(ctx, name[1]+"-00001-of-"+name[3]+".gguf"); err == nil {
		if first, err := readHeader(ctx, file); err == nil {
			return first.metadata, nil
		}
	}
	return own, ctx.Err()
}

// strayPart reports a part whose name does not say which it is, since the parts find each other by name.
func strayPart(fileName string, m metadata) *fault.Error {
	number, count := int64(m.number("split.no"))+1, int64(m.number("split.count"))
	ending := fmt.Sprintf("-%05d-of-%05d.gguf", number, count)
	if name := partName.FindStringSubmatch(fileName); count <= 1 || (name != nil && name[0] == name[1]+ending) {
		return nil
	}
	return fault.New(fileName, "this is part %d of %d of a split model, and its name does not say so", number, count).
		WithCure("end its name in %s, and keep it beside the other parts", ending)
}
