package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

// A slot is a place in a request that takes a value: ?name in the query, name or outer.name in the body, and name[]
// for the one element of a list. Slots are found in the source, so that a parameter added later is tried too.
func slotsIn(t *testing.T, pattern, form string) (slots []string) {
	here, _ := filepath.Glob("*.go")
	wireTypes, _ := filepath.Glob("../api/*.go")
	finder := regexp.MustCompile(pattern)
	for _, file := range slices.Concat(here, wireTypes) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		testkit.Check(t, err)
		for _, match := range finder.FindAllSubmatch(source, -1) {
			slots = append(slots, fmt.Sprintf(form, match[1]))
		}
	}
	if len(slots) == 0 {
		t.Fatalf("nothing in the source matches %s", pattern)
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

func textSlots(t *testing.T) []string {
	return slices.Concat(
		slotsIn(t, `r\.(?:text\(|query\[)"(\w+)"`, "?%s"),
		slotsIn(t, ` string +.json:"(\w+)`, "%s"),
		slotsIn(t, `\]string +.json:"(\w+)`, "%s[]"),
		[]string{"left.reference", "right.reference", "captured.reference", "options.color", "options.filter"})
}

func numberSlots(t *testing.T) []string {
	return slices.Concat(
		slotsIn(t, `r\.number\("(\w+)"`, "?%s"),
		slotsIn(t, ` (?:int|int64|float64) +.json:"(\w+)`, "%s"),
		[]string{"shape[]", "region.matrix", "region.row", "region.rows", "region.cols", "key.rowLevel", "key.x", "cell.row", "left.matrix"})
}

// form is a request to one route, with values that get it past the first checks.
type form struct {
	handler      http.Handler
	route        string
	method, path string
	usual        map[string]any
}

// formOf takes the first of the open models that the route answers for, with the tensor that each has.
func formOf(handler http.Handler, route, ref string, models [][2]string) form {
	var forms []form
	for _, model := range models {
		id, node := model[0], model[1]
		method, path := instanceOf(strings.NewReplacer("models/{id}", "models/"+id, "{name}", "treemap").Replace(route))
		f := form{handler, route, method, path, map[string]any{
			"?node": node, "?tensor": node, "?format": "csv", "?name": "report.md", "?axis": "rows", "?low": 0, "?high": 1,
			"?rows": 1, "?cols": 1, "?count": 1, "?step": 1, "?model": ref, "?a": ref, "?b": ref, "?tql": "rms > 0",
			"ref": ref, "text": "rms > 0", "format": "svg", "size": "320x240", "address": node, "set": "/", "change": "add",
			"left.reference": node, "right.reference": node, "figure": "rms", "span": "step", "count": 1, "buckets": 1,
		}}
		if f.send(nil).status < http.StatusBadRequest {
			return f
		}
		forms = append(forms, f)
	}
	return forms[0]
}

type reply struct {
	status int
	body   string
}

// send puts a value into some slots.
func (f form) send(value any, slots ...string) reply {
	values := maps.Clone(f.usual)
	for _, slot := range slots {
		values[slot] = value
	}
	query, body := url.Values{"token": {token}}, map[string]any{}
	for _, slot := range slices.Sorted(maps.Keys(values)) {
		outer, inner, isNested := strings.Cut(slot, ".")
		switch {
		case slot[0] == '?':
			query.Set(slot[1:], fmt.Sprint(values[slot]))
		case strings.HasSuffix(slot, "[]"):
			body[strings.TrimSuffix(slot, "[]")] = []any{values[slot]}
		case isNested:
			object, _ := body[outer].(map[string]any)
			body[outer] = with(object, inner, values[slot])
		default:
			body[slot] = values[slot]
		}
	}
	encoded, _ := json.Marshal(body)
	if strings.HasSuffix(f.route, "/thumbnails") {
		encoded = fmt.Appendf(nil, "[%s]", encoded)
	}
	request := httptest.NewRequest(f.method, "http://localhost"+f.path+"?"+query.Encode(), strings.NewReader(string(encoded)))
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, request)
	return reply{response.Code, response.Body.String()}
}

func with(object map[string]any, key string, value any) map[string]any {
	extended := map[string]any{key: value}
	maps.Copy(extended, object)
	return extended
}

// heeded finds the slots in which a value changes the answer, by halving. Every other slot has been sent it too.
func (f form) heeded(value any, slots []string) []string {
	// Every route of a model reads its node in the same way, before anything else.
	if !strings.HasSuffix(f.route, "/detail") {
		slots = slices.DeleteFunc(slices.Clone(slots), func(slot string) bool { return slot == "?node" })
	}
	f.send(nil) // the first answer may be the one that says what is not known yet
	usual := f.send(nil)
	if f.send(value, slots...) == usual || f.send(nil) != usual {
		return nil // it heeds none, or changes by itself
	}
	var search func(slots []string) []string
	search = func(slots []string) []string {
		switch {
		case f.send(value, slots...) == usual:
			return nil
		case len(slots) == 1:
			return slots
		}
		return slices.Concat(search(slots[:len(slots)/2]), search(slots[len(slots)/2:]))
	}
	return search(slots)
}
