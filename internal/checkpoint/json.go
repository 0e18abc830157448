package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

var (
	// indexLimit is several times the index of a model with a million tensors.
	indexLimit = storage.Limit{Of: "a shard index", Bytes: 512 << 20, Values: 10_000_000}
	// configLimit leaves room for a quantiser's settings for each of some hundred thousand modules.
	configLimit = storage.Limit{Of: "a config", Bytes: 64 << 20, Values: 2_000_000}
)

// readJSON decodes a config as people save it: with a byte order mark, in UTF-16, or with Python's NaN and Infinity.
// It returns the same as strict JSON.
func readJSON(ctx context.Context, file storage.File, into any) ([]byte, error) {
	data, err := configLimit.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	return decodeJSON(file, data, configLimit, into)
}

func decodeJSON(file storage.File, data []byte, limit storage.Limit, into any) ([]byte, error) {
	if impostor := format.Impostor(file.Name(), data); impostor != nil {
		return nil, impostor
	}
	data = text.ReplaceNonFinite(text.ToUTF8(data), func(string) string { return "null" })
	if err := limit.CheckJSON(file.Name(), data); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return nil, fault.New(file.Name(), "%s", explainJSON(data, err)).WithCure("mend it, or %s", format.DownloadAgain)
	}
	return data, nil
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
