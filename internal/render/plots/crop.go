package plots

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// Crop is the part of a layout that a request keeps to.
type Crop struct {
	layout               tensor.Layout
	Matrices, Rows, Cols Run
}

// CropOf reads the request's Matrix, Rows and Cols.
func CropOf(request api.PictureRequest, layout tensor.Layout) (Crop, error) {
	matrices, badMatrices := parseRun(request.Matrix, layout.Matrices, "matrices")
	rows, badRows := parseRun(request.Rows, layout.Rows, "rows")
	cols, badCols := parseRun(request.Cols, layout.Cols, "columns")
	return Crop{layout, matrices, rows, cols}, cmp.Or(badMatrices, badRows, badCols)
}

// Cells is what is kept of each matrix.
func (c Crop) Cells() tensor.Box {
	return tensor.Box{Row: c.Rows.First, Rows: c.Rows.Count, Col: c.Cols.First, Cols: c.Cols.Count}
}

// String is empty for the whole tensor.
func (c Crop) String() string {
	return JoinFacts(
		c.Matrices.describe(c.layout.Matrices, "matrix", "matrices"),
		c.Rows.describe(c.layout.Rows, "row", "rows"),
		c.Cols.describe(c.layout.Cols, "column", "columns"),
	)
}

// RequireOneMatrix fails for a stack of which the request has not chosen one.
func (c Crop) RequireOneMatrix(subject, view string) error {
	if c.Matrices.Count == 1 {
		return nil
	}
	return fault.New(subject, "this %s is of one matrix, and there are %d", view, c.Matrices.Count).
		WithCure("choose one with --matrix")
}

// Run is consecutive matrices, rows or columns.
type Run struct{ First, Count int64 }

// parseRun reads a number or FROM:TO as NumPy does. Nothing stands for the whole length.
func parseRun(written string, length int64, things string) (Run, error) {
	if written == "" {
		return Run{0, length}, nil
	}
	isValid := true
	place := func(number string, absent int64) int64 {
		value, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if number == "" {
			return absent
		}
		isValid = isValid && err == nil
		if value < 0 {
			return value + length
		}
		return value
	}
	from, to, isSlice := strings.Cut(written, ":")
	first := place(from, 0)
	end := min(first+1, length)
	if isSlice {
		first, end = max(first, 0), min(place(to, length), length)
	}
	if !isValid || first < 0 || first >= end {
		return Run{}, fault.New(written, "this names no %s among %d", things, length).
			WithCure("write a number from 0 to %d, or FROM:TO", length-1)
	}
	return Run{first, end - first}, nil
}

// describe is empty for a run of the whole length.
func (r Run) describe(length int64, one, several string) string {
	switch r.Count {
	case length:
		return ""
	case 1:
		return fmt.Sprintf("%s %d", one, r.First)
	}
	return fmt.Sprintf("%s %d to %d", several, r.First, r.First+r.Count-1)
}
