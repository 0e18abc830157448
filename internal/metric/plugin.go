package metric

import (
	"slices"
	"strings"
)

// PluginPrefix begins the id of all that plugins add, and of nothing else. The id is also the name in TQL and in JSON.
const PluginPrefix = "plugin."

// IsOfPlugin reports whether an id is spelt as a plugin's, installed or not.
func IsOfPlugin(id string) bool { return strings.HasPrefix(id, PluginPrefix) }

// Table is figures in the order that they are shown.
type Table []Metric

// Find returns the metric with the given id.
func (t Table) Find(id string) (Metric, bool) {
	place := slices.IndexFunc(t, func(m Metric) bool { return m.ID == id })
	if place < 0 {
		return Metric{}, false
	}
	return t[place], true
}

// With is the whole table: the built-in rows, and then those that plugins add.
func With(added Table) Table {
	if len(added) == 0 {
		return table
	}
	return slices.Concat(table, added)
}

// Plugged is the rows that plugins add to the table, and what is known of them for one subject.
type Plugged interface {
	Rows() Table
	// Figure reads no values. It is undefined until they have been measured.
	Figure(id string) Value
}

// Added lists the subject's rows beyond the built-in ones.
func (s *Subject) Added() Table {
	if s.Plugged == nil {
		return nil
	}
	return s.Plugged.Rows()
}

// Shading is a plugin's way to colour each value of a tensor.
type Shading struct {
	ID, Label, Explanation string
	// Signed says that the values lie about zero.
	Signed bool
	// ByTile says that it is a figure of the table, taken of each tile.
	ByTile bool
}

// Checked is a figure from outside, which is undefined unless its unit can hold it.
func Checked(value float64, unit Unit) Value {
	isWhole := value == float64(int64(value)) && -exactLimit < value && value < exactLimit
	switch {
	case unit == Bytes && (value < 0 || value >= exactLimit):
		return Value{}
	case unit == Count && isWhole:
		return count(int64(value))
	}
	return number(value)
}
