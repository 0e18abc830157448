package recipe

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/text"
)

// widestLine is how long a line may grow before what it holds gets lines of its own.
const widestLine = 100

// Marshal writes a recipe.json. Each input, field of a node and operand has its own lines, so that an edit changes
// few of them.
func Marshal(r *Recipe) []byte {
	var out strings.Builder
	elementOf(reflect.ValueOf(document{formatName, version, *r})).write(&out, nil, 0)
	return []byte(out.String() + "\n")
}

// MarshalJSON writes a lone rule without conditions as its Value.
func (p Param) MarshalJSON() ([]byte, error) {
	return []byte(elementOf(reflect.ValueOf(p)).line()), nil
}

// MarshalJSON writes a number, a list of numbers, true or false, or a text.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.element().line()), nil }

// Clone shares nothing with the recipe.
func (r *Recipe) Clone() *Recipe {
	clone := deepCopy(reflect.ValueOf(r)).Interface().(*Recipe)
	clone.makeMaps()
	return clone
}

func deepCopy(of reflect.Value) reflect.Value {
	made := reflect.New(of.Type()).Elem()
	switch kind := of.Kind(); {
	case kind == reflect.Struct:
		for i := range of.NumField() {
			made.Field(i).Set(deepCopy(of.Field(i)))
		}
	case kind == reflect.Pointer && !of.IsNil():
		made.Set(deepCopy(of.Elem()).Addr())
	case kind == reflect.Slice && !of.IsNil():
		made.Set(reflect.MakeSlice(of.Type(), of.Len(), of.Len()))
		for i := range of.Len() {
			made.Index(i).Set(deepCopy(of.Index(i)))
		}
	case kind == reflect.Map && !of.IsNil():
		made.Set(reflect.MakeMap(of.Type()))
		for key, value := range of.Seq2() {
			made.SetMapIndex(key, deepCopy(value))
		}
	default:
		made.Set(of)
	}
	return made
}

func elementOf(of reflect.Value) *element {
	switch value := of.Interface().(type) {
	case Value:
		return value.element()
	case Param:
		if len(value) == 1 && value[0].Filter == "" && value[0].Where == "" {
			return value[0].Value.element()
		}
	case string:
		return &element{kind: aText, literal: spell(value)}
	case bool:
		return &element{kind: aTruth, literal: spell(value)}
	case int64:
		return &element{kind: aNumber, literal: spell(value)}
	}
	e := &element{kind: anObject}
	switch of.Kind() {
	case reflect.Pointer:
		return elementOf(of.Elem())
	case reflect.Struct:
		for _, f := range fieldsOf(of) {
			if !f.isOptional || !isEmpty(f.value) {
				e.add(f.key, elementOf(f.value))
			}
		}
	case reflect.Map:
		for key, value := range of.Seq2() {
			e.add(key.String(), elementOf(value))
		}
		slices.SortFunc(e.children, byName)
	default:
		e.kind = aList
		for _, item := range of.Seq2() {
			e.add("", elementOf(item))
		}
	}
	return e
}

// byName is a total order, though 01 and 1 may be alike to the natural one.
func byName(a, b *element) int {
	if order := text.CompareNaturally(a.key, b.key); order != 0 {
		return order
	}
	return strings.Compare(a.key, b.key)
}

func isEmpty(value reflect.Value) bool {
	return value.IsZero() || (value.Kind() == reflect.Map || value.Kind() == reflect.Slice) && value.Len() == 0
}

func (e *element) add(key string, child *element) {
	child.key = key
	e.children = append(e.children, child)
}

func (v Value) element() *element {
	switch {
	case len(v.Numbers) == 0:
		return elementOf(reflect.ValueOf(v.Text))
	case v.IsTruth:
		return elementOf(reflect.ValueOf(v.Numbers[0] != 0))
	case len(v.Numbers) == 1:
		return numberElement(v.Numbers[0])
	}
	list := &element{kind: aList}
	for _, number := range v.Numbers {
		list.add("", numberElement(number))
	}
	return list
}

func numberElement(number float64) *element {
	// JSON has no spelling for these. As a text, they are refused by name when the recipe is read.
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return elementOf(reflect.ValueOf(strconv.FormatFloat(number, 'g', -1, 64)))
	}
	return &element{kind: aNumber, literal: spell(number)}
}

func spell(scalar any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(scalar) // texts, truths and finite numbers always encode
	return strings.TrimSuffix(out.String(), "\n")
}

func (e *element) brackets() (opening, closing string) {
	if e.kind == aList {
		return "[", "]"
	}
	return "{", "}"
}

func (e *element) labelOf(child *element) string {
	if e.kind == aList {
		return ""
	}
	return spell(child.key) + ": "
}

// line is the element with no line breaks.
func (e *element) line() string {
	if e.literal != "" {
		return e.literal
	}
	parts := make([]string, len(e.children))
	for i, child := range e.children {
		parts[i] = e.labelOf(child) + child.line()
	}
	opening, closing := e.brackets()
	return opening + strings.Join(parts, ", ") + closing
}

// write takes the keys that lead to the element, and the width that its line has so far.
func (e *element) write(out *strings.Builder, path []string, taken int) {
	if line := e.line(); !e.isSpread(path, taken+len(line)) {
		out.WriteString(line)
		return
	}
	opening, closing := e.brackets()
	margin := "\n" + strings.Repeat("  ", len(path))
	out.WriteString(opening)
	for i, child := range e.children {
		if i > 0 {
			out.WriteString(",")
		}
		start := margin + "  " + e.labelOf(child)
		out.WriteString(start)
		child.write(out, append(path, child.key), len(start))
	}
	out.WriteString(margin + closing)
}

func (e *element) isSpread(path []string, width int) bool {
	switch {
	case len(e.children) == 0 || e.kind == aList && e.children[0].kind == aNumber:
		return false
	case len(path) < 2:
		return true
	case path[0] == "nodes" && (len(path) == 2 || len(path) == 3 && e.kind == aList && len(e.children) > 1):
		return true
	}
	return width > widestLine
}
