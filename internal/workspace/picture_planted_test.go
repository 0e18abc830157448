// The race detector makes reading these 131 million values very slow. The run without assembly has none.

//go:build !race

package workspace_test

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/render"
	"tensormorph/internal/testkit"
)

const plantedRows, plantedCols = 32000, 4096

var (
	hotRows                    = [2]int{12010, 12266}
	plantedOutlier, plantedNaN = image.Pt(1000, 5000), image.Pt(3001, 25003)
)

func writePlanted(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "planted.safetensors")
	file, err := os.Create(path)
	testkit.Check(t, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	const header = `{"w": {"dtype": "BF16", "shape": [%d, %d], "data_offsets": [0, %d]}}`
	_, _ = out.Write(testkit.WithHeader(fmt.Sprintf(header, plantedRows, plantedCols, 2*plantedRows*plantedCols), nil))
	const poolSize = 1000003
	pool, line := testkit.Normal(1, poolSize+plantedCols), make([]byte, 2*plantedCols)
	for row := range plantedRows {
		put := func(col int, value float32) {
			binary.LittleEndian.PutUint16(line[2*col:], uint16(math.Float32bits(value)>>16))
		}
		sigma := float32(0.02)
		if row >= hotRows[0] && row < hotRows[1] {
			sigma *= 2
		}
		for col, value := range pool[row*plantedCols%poolSize:][:plantedCols] {
			put(col, sigma*value)
		}
		switch row {
		case plantedOutlier.Y:
			put(plantedOutlier.X, 1)
		case plantedNaN.Y:
			put(plantedNaN.X, float32(math.NaN()))
		}
		_, _ = out.Write(line) // Flush reports it
	}
	testkit.Check(t, out.Flush())
	return path
}

// frameOf is what lies within the outline around the picture's middle.
func frameOf(pixels *image.RGBA) image.Rectangle {
	reach := func(step image.Point) image.Point {
		at := pixels.Rect.Size().Div(2)
		for at.In(pixels.Rect) && pixels.RGBAAt(at.X, at.Y) != color.RGBA(render.Dark.Axis) {
			at = at.Add(step)
		}
		return at
	}
	return image.Rect(reach(image.Pt(-1, 0)).X+1, reach(image.Pt(0, -1)).Y+1, reach(image.Pt(1, 0)).X, reach(image.Pt(0, 1)).Y)
}

func TestPlantedBandOutlierAndNaNShowFullyZoomedOut(t *testing.T) {
	m := newMachine(t).open(writePlanted(t))
	for _, size := range []string{"", "600x480"} {
		pixels := pixelsOf(t, picture(t, m, "w", api.PictureRequest{Size: size}))
		frame := frameOf(pixels)
		pixelOf := func(cell image.Point) image.Point {
			return frame.Min.Add(image.Pt(cell.X*frame.Dx()/plantedCols, cell.Y*frame.Dy()/plantedRows))
		}
		countNear := func(cell image.Point, want color.RGBA) (count int) {
			const reach = 18
			centre := pixelOf(cell)
			for i := range 4 * reach * reach {
				if pixels.RGBAAt(centre.X-reach+i%(2*reach), centre.Y-reach+i/(2*reach)) == want {
					count++
				}
			}
			return count
		}
		white, magenta := color.RGBA{0xff, 0xff, 0xff, 0xff}, color.RGBA{0xff, 0x2b, 0xd6, 0xff}
		elsewhere := image.Pt(plantedOutlier.X, plantedNaN.Y)
		if ring, diamond := countNear(plantedOutlier, white), countNear(plantedNaN, magenta); ring < 30 || diamond < 30 {
			t.Errorf("size %q: %d pixels of a ring and %d of a diamond", size, ring, diamond)
		}
		if stray := countNear(elsewhere, white) + countNear(elsewhere, magenta); stray > 0 {
			t.Errorf("size %q: %d pixels of marks where nothing is planted", size, stray)
		}

		// Viridis grows greener all along. The median passes over the marks.
		greenOf := func(y int) int {
			var greens []int
			for x := frame.Min.X; x < frame.Max.X; x++ {
				greens = append(greens, int(pixels.RGBAAt(x, y).G))
			}
			slices.Sort(greens)
			return greens[len(greens)/2]
		}
		first, last := pixelOf(image.Pt(0, hotRows[0])).Y, pixelOf(image.Pt(0, hotRows[1])).Y
		hot := greenOf((first + last) / 2)
		for y := frame.Min.Y; y < frame.Max.Y; y++ {
			if (y < first-3 || y > last+3) && greenOf(y) > hot-80 {
				t.Fatalf("size %q: the band's green is %d, and that of line %d is %d", size, hot, y, greenOf(y))
			}
		}
	}
}
