// Package pickle reads Python's pickles as data. It knows no class and no function, and runs nothing: a call that
// the pickle asks for is recorded as an Object.
package pickle

import "tensormorph/internal/storage"

// Value is nil (None), a bool, an int64, a *big.Int, a float64, or a pointer to one of this package's types. Values
// can be shared, and can contain themselves.
type Value any

// String is text or bytes.
type String struct {
	// Text is the content as it is stored, or only its start if that is longer than LongestText.
	Text string
	// Span is where all of the content lies in the file.
	Span storage.Span
	// Unicode says that the content is UTF-8. Otherwise it is bytes, or text from Python 2.
	Unicode bool
}

// List is a list, a tuple or a set.
type List struct {
	Items []Value
}

// Dict is a dictionary, in the order of its entries.
type Dict struct {
	Entries []Entry
}

// Entry is one key of a dictionary, with its value.
type Entry struct {
	Key, Value Value
}

// Global is the name of a class or a function, with its module: "collections.OrderedDict".
type Global struct {
	Name string
}

// Object stands for what a call would have returned, with all that the pickle would then have put into it.
type Object struct {
	Callee Value
	Args   []Value
	State  Value
	List
	Dict
}

// Persistent stands for something that is kept outside the pickle.
type Persistent struct {
	ID Value
}

// Pickle is what one pickle holds.
type Pickle struct {
	Root Value
	// Globals has each name once. It and Persistents also have those that cannot be reached from the Root.
	Globals     []string
	Persistents []*Persistent
	// Values counts the values that it spells out, each reference to a shared one included.
	Values int
}

// Get returns the value of a key that is text, or nil.
func (d *Dict) Get(key string) Value {
	for _, entry := range d.Entries {
		if text, ok := entry.Key.(*String); ok && text.Text == key {
			return entry.Value
		}
	}
	return nil
}

// Name is that of the class or function that would have been called, or "" if the callee has none.
func (o *Object) Name() string { return NameOf(o.Callee) }

// Arg returns an argument, or nil if there are too few.
func (o *Object) Arg(place int) Value { return At(o.Args, place) }

// At returns an item, or nil if there are too few.
func At(items []Value, place int) Value {
	if place >= len(items) {
		return nil
	}
	return items[place]
}

// NameOf returns the name of a Global, or "" for any other value.
func NameOf(value Value) string {
	if global, ok := value.(*Global); ok {
		return global.Name
	}
	return ""
}

// TextOf returns the Text of a String, or "" for any other value.
func TextOf(value Value) string {
	if text, ok := value.(*String); ok {
		return text.Text
	}
	return ""
}

// ItemsOf returns the items of a List, or none for any other value.
func ItemsOf(value Value) []Value {
	if list, ok := value.(*List); ok {
		return list.Items
	}
	return nil
}
