package report

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// Document is an account for people. All its text is plain, and each format escapes it.
type Document struct {
	Title    string
	Sections []Section
}

// Section holds any of its parts, which are shown in this order.
type Section struct {
	Heading   string
	Sentences []string
	Facts     []Fact
	Columns   []Column
	Rows      [][]string
	Picture   *Picture
	Notes     []string
	// Folded hides a long section until it is opened, where the format can.
	Folded bool
}

// Fact is a text under a short label.
type Fact struct{ Label, Text string }

// Column is one of a table.
type Column struct {
	Heading     string
	Explanation string
	Numeric     bool
	// Code keeps every character and its width, as names and bars need.
	Code bool
}

// Picture is a PNG file, with words for those who cannot see it.
type Picture struct {
	Description string
	PNG         []byte
}

// Detail says how much an account holds.
type Detail struct {
	// Top is the most rows of a list, or 0 for all.
	Top int
	// Full adds what only a file has room for.
	Full bool
}

// first cuts a list to the Detail's length.
func first[T any](list []T, top int) []T {
	if top == 0 {
		return list
	}
	return list[:min(top, len(list))]
}

// noteRest says how many rows of so many were left out.
func (s *Section) noteRest(all int) {
	if rest := all - len(s.Rows); rest > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("… and %s more.", humanize.Comma(int64(rest))))
	}
}

func (s *Section) dropColumn(place int) {
	s.Columns = slices.Delete(s.Columns, place, place+1)
	for i, row := range s.Rows {
		s.Rows[i] = slices.Delete(row, place, place+1)
	}
}

// add passes over a section that has only a heading.
func (d *Document) add(sections ...Section) {
	for _, section := range sections {
		if len(section.Sentences)+len(section.Facts)+len(section.Rows)+len(section.Notes) > 0 || section.Picture != nil {
			d.Sections = append(d.Sections, section)
		}
	}
}
