package recipe

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/text"
)

// field is a struct's field under its key in the file.
type field struct {
	key string
	// isOptional says that it is not written while it is empty.
	isOptional bool
	value      reflect.Value
}

func fieldsOf(of reflect.Value) (fields []field) {
	for i := range of.NumField() {
		declared := of.Type().Field(i)
		if declared.Anonymous {
			fields = append(fields, fieldsOf(of.Field(i))...)
			continue
		}
		key, options, _ := strings.Cut(declared.Tag.Get("json"), ",")
		fields = append(fields, field{key, options != "", of.Field(i)})
	}
	return fields
}

// decode fills a value by its type's tags. Unlike encoding/json it heeds case, and knows where each flaw is.
func decode(e *element, path string, into reflect.Value) error {
	switch target := into.Addr().Interface().(type) {
	case *Value:
		return decodeValue(e, path, target)
	case *Param:
		if e.kind != aList || len(e.children) == 0 || e.children[0].kind != anObject {
			*target = make(Param, 1)
			return decodeValue(e, path, &(*target)[0].Value)
		}
	case *Rule:
		if e.kind == anObject && e.at("value") == nil {
			if err := decodeStruct(e, path, into); err != nil {
				return err
			}
			return e.flaw(`%s has no "value"`, path).withCure("give it one")
		}
	case *Operand:
		if e.kind == aText {
			target.From = e.text()
			return nil
		}
	case *string:
		*target = e.text()
		return expect(e, path, aText)
	case *bool:
		*target = e.literal == "true"
		return expect(e, path, aTruth)
	case *int64:
		return decodeWhole(e, path, target)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(e, path, into.Elem())
	case reflect.Struct:
		return decodeStruct(e, path, into)
	case reflect.Map:
		return decodeMap(e, path, into)
	default:
		return decodeList(e, path, into)
	}
}

func expect(e *element, path string, wanted kind) error {
	if e.kind == wanted {
		return nil
	}
	return e.flaw("%s should be %s, and is %s", path, wanted, e.describe())
}

func (e *element) describe() string {
	if e.literal == "" {
		return string(e.kind)
	}
	return text.Printable(fmt.Sprintf("%.40s", e.literal))
}

func within(path, key string) string {
	return strings.TrimPrefix(path+"."+text.Printable(fmt.Sprintf("%.60s", key)), ".")
}

func decodeStruct(e *element, path string, into reflect.Value) error {
	if err := expect(e, path, anObject); err != nil {
		return err
	}
	fields := fieldsOf(into)
	for _, member := range e.children {
		at := slices.IndexFunc(fields, func(f field) bool { return f.key == member.key })
		if at < 0 {
			var keys []string
			for _, f := range fields {
				keys = append(keys, f.key)
			}
			return member.flaw("there is no field %s", within(path, member.key)).withCure("%s", Suggest(member.key, keys))
		}
		if member.kind == aNull {
			continue
		}
		if err := decode(member, within(path, member.key), fields[at].value); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(e *element, path string, into reflect.Value) error {
	if err := expect(e, path, anObject); err != nil || len(e.children) == 0 {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, member := range e.children {
		value := reflect.New(into.Type().Elem()).Elem()
		if err := decode(member, within(path, member.key), value); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(member.key), value)
	}
	return nil
}

func decodeList(e *element, path string, into reflect.Value) error {
	if err := expect(e, path, aList); err != nil {
		return err
	}
	count := len(e.children)
	if into.Kind() == reflect.Slice && count > 0 {
		into.Set(reflect.MakeSlice(into.Type(), count, count))
	}
	if count != into.Len() {
		return e.flaw("%s should have %d numbers, and has %d", path, into.Len(), count)
	}
	for i, item := range e.children {
		if err := decode(item, fmt.Sprintf("%s[%d]", path, i), into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// decodeWhole also takes 5e9 and 2.0, as far as a float64 is exact.
func decodeWhole(e *element, path string, into *int64) (err error) {
	if *into, err = strconv.ParseInt(e.literal, 10, 64); err == nil {
		return nil
	}
	number, err := strconv.ParseFloat(e.literal, 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return e.flaw("%s should be a whole number of at most 64 bits, and is %s", path, e.describe())
	}
	*into = int64(number)
	return nil
}

func decodeValue(e *element, path string, into *Value) error {
	numbers := []*element{e}
	switch e.kind {
	case aText:
		*into = Value{Text: e.text()}
		return nil
	case aTruth:
		*into = Truth(e.literal == "true")[0].Value
		return nil
	case aList:
		if numbers = e.children; len(numbers) == 0 {
			return e.flaw("%s is an empty list", path).withCure("give it a value, or remove it")
		}
	case anObject, aNull:
		return e.flaw("%s should be a number, a list, a text, true or false, and is %s", path, e.kind)
	case aNumber:
	}
	*into = Value{}
	for _, item := range numbers {
		if err := expect(item, "each value of "+path, aNumber); err != nil {
			return err
		}
		number, err := strconv.ParseFloat(item.literal, 64)
		if err != nil {
			return item.flaw("%s is too large: %s", path, item.describe())
		}
		into.Numbers = append(into.Numbers, number)
	}
	return nil
}

func unmarshal(data []byte, path string, into any) error {
	e, err := scan(data)
	if err != nil {
		return err
	}
	return decode(e, path, reflect.ValueOf(into).Elem())
}

// UnmarshalJSON reads a Value, or a list of Rules.
func (p *Param) UnmarshalJSON(data []byte) error { return unmarshal(data, "parameter", p) }

// UnmarshalJSON reads a number, a list of numbers, true or false, or a text.
func (v *Value) UnmarshalJSON(data []byte) error { return unmarshal(data, "value", v) }

// UnmarshalJSON reads an object, or only a name.
func (o *Operand) UnmarshalJSON(data []byte) error { return unmarshal(data, "operand", o) }
