package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// largestJSON is several times the index of a model with a million tensors.
const largestJSON = 512 << 20

// stringOrNonFinite matches strings too, so that a "NaN" inside one is left alone.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

// readJSON decodes a file as people save it: with a byte order mark, in UTF-16, or with Python's NaN and Infinity.
// It returns the same as strict JSON.
func readJSON(ctx context.Context, file storage.File, into any) ([]byte, error) {
	data, err := readJSONBytes(ctx, file)
	if err != nil {
		return nil, err
	}
	return decodeJSON(file, data, into)
}

func readJSONBytes(ctx context.Context, file storage.File) ([]byte, error) {
	if file.Size() > largestJSON {
		return nil, fault.New(file.Name(), "too large for a JSON file (the limit is %s)", humanize.IBytes(largestJSON)).
			WithCure("check that it is the file that you meant")
	}
	data := make([]byte, file.Size())
	return data, file.ReadAt(ctx, data, 0)
}

func decodeJSON(file storage.File, data []byte, into any) ([]byte, error) {
	if impostor := format.Impostor(file.Name(), data); impostor != nil {
		return nil, impostor
	}
	data = text.ToUTF8(data)
	err := json.Unmarshal(data, into)
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		data = stringOrNonFinite.ReplaceAllFunc(data, nullUnlessString)
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return nil, fault.New(file.Name(), "%s", explainJSON(data, err)).WithCure("mend it, or %s", format.DownloadAgain)
	}
	return data, nil
}

func nullUnlessString(token []byte) []byte {
	if token[0] == '"' {
		return token
	}
	return []byte("null")
}

func explainJSON(data []byte, err error) string {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:max(offset-1, 0)], []byte("\n")) }
	var syntax *json.SyntaxError
	var wrongType *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return fmt.Sprintf("not valid JSON at line %d: %v", lineAt(syntax.Offset), err)
	case errors.As(err, &wrongType):
		return fmt.Sprintf("an unexpected JSON %s at line %d", wrongType.Value, lineAt(wrongType.Offset))
	}
	return err.Error()
}
