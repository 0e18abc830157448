package render

import (
	"image"
	"image/color"
)

// veil is how much of a block's colour gives way to hatching. One that is masked in part keeps most of its own.
func (g *grid) veil(block int) float64 {
	if g.masked == nil || block < len(g.nonFinite) && g.nonFinite[block] > 0 {
		return 0
	}
	if share := float64(g.masked[block]); share < 1 {
		return share / 2
	}
	return 1
}

// veilAt mixes the veils of the blocks under a pixel.
func (g *grid) veilAt(row, col blend) float64 {
	along := func(line int) float64 {
		first := line * int(g.window.Cols)
		return g.veil(first+col.first)*(1-col.share) + g.veil(first+col.second)*col.share
	}
	return along(row.first)*(1-row.share) + along(row.second)*row.share
}

// hatchAt is the colour of the hatching at a pixel.
func (p *pen) hatchAt(x, y int) color.NRGBA {
	const period, stripe = 6, 1.5
	if (x+y)%max(p.pixels(period), 2) < p.pixels(stripe) {
		return rgb(p.theme.masked[1])
	}
	return rgb(p.theme.masked[0])
}

func drawHatching(p *pen, box rect) {
	pixels := image.NewRGBA(image.Rect(0, 0, p.pixels(box.width()), p.pixels(box.height())))
	for y := range pixels.Rect.Dy() {
		for x := range pixels.Rect.Dx() {
			pixels.SetRGBA(x, y, color.RGBA(p.hatchAt(x, y)))
		}
	}
	p.image(box, pixels)
}
