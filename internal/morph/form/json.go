package form

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/text"
)

// Object decodes one of the model's JSON files. It is empty if the file is absent.
func (c Contents) Object(ctx context.Context, name string) (map[string]any, error) {
	values, _, err := c.readObject(ctx, name)
	return values, err
}

// Rewritten is one of the model's JSON files after a change. All that the change leaves alone keeps its place and its
// spelling. An absent file starts empty.
func (c Contents) Rewritten(name string, change func(ctx context.Context, values map[string]any) error) File {
	return func(ctx context.Context) ([]byte, error) {
		values, original, err := c.readObject(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := change(ctx, values); err != nil {
			return nil, err
		}
		return spellJSON(values, original)
	}
}

func (c Contents) readObject(ctx context.Context, name string) (values map[string]any, original []byte, err error) {
	original, err = c.Files[name].read(ctx)
	if err != nil || original == nil {
		return map[string]any{}, nil, err
	}
	if json.Unmarshal(strict(original), &values) != nil || values == nil {
		return nil, nil, fault.New(c.Label, "its %s is not a JSON object", name).WithCure("mend it, or %s", format.DownloadAgain)
	}
	return values, original, nil
}

// Python writes NaN and Infinity, which JSON lacks. They pass through here as marked texts.
var markedNonFinite = regexp.MustCompile(`"\\u0000(-?Infinity|NaN)"`)

func strict(data []byte) []byte {
	return text.ReplaceNonFinite(text.ToUTF8(data), func(word string) string { return `"\u0000` + word + `"` })
}

// spellJSON writes values in the manner of the file that they came from, which may be nil. Python tells 1.0 from 1,
// and transformers refuses a config that has the one for the other.
func spellJSON(values map[string]any, original []byte) ([]byte, error) {
	var compact, indented bytes.Buffer
	if err := spell(&compact, "", values, bytes.TrimSpace(strict(original))); err != nil {
		return nil, err
	}
	if err := json.Indent(&indented, compact.Bytes(), "", "  "); err != nil {
		return nil, err
	}
	indented.WriteByte('\n')
	return markedNonFinite.ReplaceAll(indented.Bytes(), []byte("$1")), nil
}

func spell(out *bytes.Buffer, key string, value any, original json.RawMessage) error {
	switch value := value.(type) {
	case map[string]any:
		return spellObject(out, value, original)
	case []any:
		return spellList(out, key, value, original)
	case float64:
		out.WriteString(spellNumber(key, value, string(original)))
		return nil
	case nil:
		// A checkpoint reads NaN and Infinity as null.
		if bytes.HasPrefix(original, []byte(`"\u0000`)) {
			out.Write(original)
			return nil
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func spellObject(out *bytes.Buffer, values map[string]any, original json.RawMessage) error {
	order, members := membersOf(original)
	wasSorted := slices.IsSorted(order)
	order = slices.DeleteFunc(order, func(key string) bool {
		_, isKept := values[key]
		return !isKept
	})
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if members[key] == nil {
			order = append(order, key)
		}
	}
	if wasSorted {
		slices.Sort(order)
	}
	out.WriteByte('{')
	for i, key := range order {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := spell(out, "", key, nil); err != nil {
			return err
		}
		out.WriteByte(':')
		if err := spell(out, key, values[key], members[key]); err != nil {
			return err
		}
	}
	return out.WriteByte('}')
}

// membersOf gives none for anything but an object.
func membersOf(object json.RawMessage) (order []string, members map[string]json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, nil
	}
	members = map[string]json.RawMessage{}
	for decoder.More() {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		var member json.RawMessage
		if !isKey || decoder.Decode(&member) != nil {
			break
		}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = member
	}
	return order, members
}

func spellList(out *bytes.Buffer, key string, values []any, original json.RawMessage) error {
	var items []json.RawMessage
	if json.Unmarshal(original, &items) != nil || len(items) == 0 {
		items = []json.RawMessage{nil}
	}
	out.WriteByte('[')
	for i, value := range values {
		if i > 0 {
			out.WriteByte(',')
		}
		// A list that has grown goes on in the manner of its last item.
		if err := spell(out, key, value, items[min(i, len(items)-1)]); err != nil {
			return err
		}
	}
	return out.WriteByte(']')
}

// floatKey matches the settings that are floats even when whole, for a config that comes from no file.
var floatKey = regexp.MustCompile(`(theta|factor|softcapping|_freq_base|_base_freq|_pct)$`)

func spellNumber(key string, value float64, original string) string {
	was, err := strconv.ParseFloat(original, 64)
	isFloat := strings.ContainsAny(original, ".eE")
	switch {
	case err == nil && was == value:
		return original
	case value != math.Trunc(value):
		return strconv.FormatFloat(value, 'g', -1, 64)
	case err == nil && isFloat, err != nil && floatKey.MatchString(key):
		return strconv.FormatFloat(value, 'f', 1, 64)
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}
