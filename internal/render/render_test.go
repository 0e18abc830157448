package render

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/index"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// matrixOf summarises a function of row and column as the index would.
func matrixOf(cells tensor.Box, valueAt func(row, col int64) float64) Matrix {
	return Matrix{Cells: cells, Blocks: func(box tensor.Box, zoom index.Zoom) (*index.Blocks, error) {
		top, rows := blockRun(box.Row, box.Rows, zoom.RowLevel)
		left, cols := blockRun(box.Col, box.Cols, zoom.ColLevel)
		blocks := &index.Blocks{Scale: 1, Blocks: make([]index.Block, rows*cols)}
		for i := range box.Count() {
			row, col := box.Row+i/box.Cols, box.Col+i%box.Cols
			block, value := &blocks.Blocks[(row>>zoom.RowLevel-top)*cols+col>>zoom.ColLevel-left], valueAt(row, col)
			if !stats.IsFinite(value) {
				block.NonFinite++
				continue
			}
			block.Finite, block.Sum, block.SumSquares = block.Finite+1, block.Sum+value, block.SumSquares+value*value
			block.Min, block.Max = min(block.Min, value), max(block.Max, value)
		}
		return blocks, nil
	}}
}

func drawn(t *testing.T, drawing Drawing, theme *Theme) image.Image {
	t.Helper()
	file, err := Picture{Drawing: drawing}.Encode(Options{Format: PNG, Theme: theme, Size: Size{600, 400}})
	testkit.Check(t, err)
	pixels, err := png.Decode(bytes.NewReader(file))
	testkit.Check(t, err)
	return pixels
}

// runsAcross lists the colours that last for at least 40 pixels of a row, from the left, without the background.
func runsAcross(pixels image.Image, y int) (runs []uint32) {
	colorAt := func(x int) uint32 { return hexOf(color.NRGBAModel.Convert(pixels.At(x, y)).(color.NRGBA))[0] }
	length := 0
	for x := 1; x < pixels.Bounds().Dx(); x++ {
		if length++; colorAt(x) != colorAt(x-1) {
			length = 0
		}
		if length == 40 && colorAt(x) != colorAt(0) {
			runs = append(runs, colorAt(x))
		}
	}
	return runs
}

func TestCellsTakeTheRampsColors(t *testing.T) {
	const knee = 0.0904988 // ln(1 + 100·knee) is half of ln 101
	delta := Mean
	delta.Ramp = Change
	for _, c := range []struct {
		name   string
		style  Style
		values []float64
		want   []uint32
	}{
		{"each side of zero has its own scale", Style{Near: Mean, Range: &Range{-2, 4}},
			[]float64{-9, -1, 0, 2, math.NaN()}, []uint32{0x8acdfc, 0x306abe, 0x1e1f21, 0x9a5a12, 0xff2bd6}},
		{"log", Style{Near: RMS, Range: &Range{1, 100}},
			[]float64{0, 1, -10, 100}, []uint32{0x1e1f21, 0x440154, 0x21918c, 0xfde725}},
		{"log drops the sign", Style{Near: Mean, Spacing: Log, Range: &Range{-100, 100}},
			[]float64{1, -10, 100}, []uint32{0x440154, 0x21918c, 0xfde725}},
		{"symlog", Style{Near: Mean, Spacing: Symlog, Range: &Range{-1, 1}},
			[]float64{-knee, knee, 1}, []uint32{0x306abe, 0x9a5a12, 0xf6b933}},
		{"a range on one side of zero", Style{Near: Mean, Range: &Range{1, 3}},
			[]float64{-5, 2, 3}, []uint32{0x440154, 0x21918c, 0xfde725}},
		{"floor", Style{Near: Extreme, Floor: 1, Range: &Range{-100, 100}},
			[]float64{-10, 0.9, 1.0001, 100}, []uint32{0x499af0, 0x1e1f21, 0x9a5a12, 0xf6b933}},
		{"change is red down and cyan up", Style{Near: delta, Range: &Range{-1, 1}},
			[]float64{-0.75, 0, 0.75}, []uint32{0xe0443c, 0x1e1f21, 0x17abc2}},
	} {
		// The cells lie far out, where float32 would lose them.
		cells := tensor.Box{Row: 1 << 30, Col: 1 << 30, Rows: 2, Cols: int64(len(c.values))}
		matrix := matrixOf(cells, func(_, col int64) float64 { return c.values[col-cells.Col] })
		if got := runsAcross(drawn(t, Heatmap{Matrix: matrix, Style: c.style}, Dark), 80); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %06x, want %06x", c.name, got, c.want)
		}
	}
}

func TestSheetSharesOneScale(t *testing.T) {
	var row Row
	for _, value := range []float64{1, 1, 1, 100} {
		matrix := matrixOf(tensor.Box{Rows: 300, Cols: 300}, func(_, _ int64) float64 { return value })
		row.Tiles = append(row.Tiles, Tile{Matrices: []Matrix{matrix}})
	}
	got := runsAcross(drawn(t, Sheet{Style: Style{Far: RMS}, Rows: []Row{row}, Columns: 4}, Light), 200)
	if len(got) != 4 || got[0] != got[2] || got[0] == got[3] || got[3] != viridis[8] {
		t.Errorf("got %06x", got)
	}
}

func textsOf(t interface{ Fatalf(string, ...any) }, file []byte) (texts []string) {
	decoder := xml.NewDecoder(bytes.NewReader(file))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		if err != nil {
			t.Fatalf("%v", err)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			for _, attribute := range token.Attr {
				isLost := strings.Contains(attribute.Value, "NaN") || strings.Contains(attribute.Value, "Inf")
				if isLost && attribute.Name.Local != "href" {
					t.Fatalf("%s has %s=%q", token.Name.Local, attribute.Name.Local, attribute.Value)
				}
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "</text><a b='&'>日本\x1b\xff"
	chart := Chart{X: Axis{Title: name}, Series: []Series{{Label: name, X: []float64{0, 1}, Y: []float64{0, 1}}}}
	file, err := Picture{Title: name, Drawing: Charts{chart}}.Encode(Options{Format: SVG, Theme: Dark})
	testkit.Check(t, err)
	const want = "</text><a b='&'>日本\\x1b\ufffd"
	found := slices.DeleteFunc(textsOf(t, file), func(words string) bool { return words != want })
	if len(found) != 4 { // the file's title, the picture's, the axis's and the legend
		t.Errorf("found the name %d times in %s", len(found), file)
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		scale
		want string
	}{
		{scale{Range: Range{-0.31, 0.45}}, "−0.2 0 0.2 0.4"},
		{scale{Range: Range{1000.001, 1000.004}}, "1,000.001 1,000.002 1,000.003 1,000.004"},
		{scale{Range: Range{0.03, 0.6}, spacing: Log}, "0.05 0.1 0.2 0.5"},
		{scale{Range: Range{1e-9, 1e7}, spacing: Log}, "1e−8 1e−4 1 10,000"},
		{scale{Range: Range{-1.7e308, 1.7e308}}, "−1e308 0 1e308"},
	} {
		var labels []string
		for _, one := range c.ticks(5, false) {
			labels = append(labels, one.label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v: got %s, want %s", c.Range, got, c.want)
		}
	}
}

func TestAnyValuesGiveAPicture(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(-1), math.MaxFloat64, 5e-324}))
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(number, 1, 6).Draw(t, "values")
		spacing := rapid.SampledFrom([]Spacing{"", Linear, Log, Symlog}).Draw(t, "spacing")
		side := rapid.SampledFrom([]int64{1, 2, 7, 300})
		cells := tensor.Box{Row: 5, Col: 3, Rows: side.Draw(t, "rows"), Cols: side.Draw(t, "cols")}
		matrix := matrixOf(cells, func(row, col int64) float64 { return values[(row+col)%int64(len(values))] })
		matrix.Outliers = 0.5
		style := Style{Far: Extreme, Near: Mean, Spacing: spacing}
		axis := Axis{Title: "axis", Spacing: spacing}
		tiles := Row{Tiles: []Tile{{Caption: "one", Matrices: []Matrix{matrix, matrix}}, {}}}
		drawing := rapid.SampledFrom([]Drawing{
			Heatmap{Matrix: matrix, Style: style, Rows: Side{Title: "rows"}, Cols: Side{Title: "cols"}},
			Sheet{Style: style, Rows: []Row{tiles}, Columns: 2},
			Charts{{X: axis, Y: axis, Series: []Series{{X: values, Y: values}, {Stroke: Reference, X: values, Y: values}}}},
		}).Draw(t, "drawing")
		file, err := Picture{Drawing: drawing}.Encode(Options{Format: SVG, Theme: Light, Size: Size{LeastSide, LeastSide}})
		if err != nil {
			t.Fatal(err)
		}
		textsOf(t, file)
	})
}
