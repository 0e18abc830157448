package recipe

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"io"
	"reflect"
	"strings"

	"tensormorph/internal/fault"
)

const (
	draftScheme = "morph:"
	draftName   = "the unsaved morph"
	// afterFile ends the file's path, which cannot hold it.
	afterFile = "\x00"
)

// IsDraft reports whether a reference is that of an unsaved recipe.
func IsDraft(ref string) bool { return strings.HasPrefix(ref, draftScheme) }

// DraftRef is a reference that holds the whole recipe, and the file that it would be saved to, which may be empty.
func DraftRef(r *Recipe, file string) string {
	var packed bytes.Buffer
	// The level is valid, and a buffer takes all that is written.
	packer, _ := flate.NewWriter(&packed, flate.BestCompression)
	_, _ = io.WriteString(packer, file+afterFile+elementOf(reflect.ValueOf(document{formatName, version, *r})).line())
	_ = packer.Close()
	return draftScheme + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// ParseDraft undoes DraftRef.
func ParseDraft(ref string) (r *Recipe, file string, err error) {
	packed := base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(strings.TrimPrefix(ref, draftScheme)))
	data, err := io.ReadAll(io.LimitReader(flate.NewReader(packed), LargestFile+1))
	path, content, found := bytes.Cut(data, []byte(afterFile))
	switch {
	case len(data) > LargestFile:
		return nil, "", fault.New(draftName, "it is larger than a recipe may be, which is %d MiB", LargestFile>>20).
			WithCure("check where the reference came from")
	case err != nil || !found:
		return nil, "", fault.New(draftName, "its reference is damaged or cut short").WithCure("copy the whole of it again")
	}
	r, err = Parse(draftName, content)
	return r, string(path), err
}
