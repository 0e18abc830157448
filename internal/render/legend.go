package render

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// Keys explain a heatmap's marks. An empty one is left out.
type Keys struct {
	Outliers, NonFinite, Masked string
}

// draw puts the keys at the foot of the room, and returns the rest of it.
func (k Keys) draw(p *pen, room rect) rect {
	if k == (Keys{}) {
		return room
	}
	const symbol = 18
	at := point{room.left, room.bottom - 6}
	write := func(words string) {
		words = p.label().fit(words, room.right-at.x-symbol)
		p.text(at.moved(symbol, 0), words, p.label())
		at.x += 2*symbol + p.label().width(words)
	}
	if k.Masked != "" {
		drawHatching(p, p.snap(rect{at.x, at.y - 6, at.x + 12, at.y + 6}))
		write(k.Masked)
	}
	if k.NonFinite != "" {
		drawDiamond(p, at.moved(6, 0))
		write(k.NonFinite)
	}
	if k.Outliers != "" {
		drawRing(p, at.moved(6, 0), 4.5)
		write(k.Outliers)
	}
	room.bottom -= lineHeight + 6
	return room
}

const (
	barGap, barWidth = 16, 12
	tickLength       = 4
	// colorBarRoom is what a colour bar takes to the right of a frame.
	colorBarRoom = barGap + barWidth + 76
)

// drawBar explains the colours, to the right of a frame.
func (c *colouring) drawBar(p *pen, beside rect, grids []*grid) {
	const longest = 420
	left := beside.right + barGap
	bar := rect{left, beside.top, left + barWidth, min(beside.bottom, beside.top+longest)}
	if c.spacing == Log && slices.ContainsFunc(grids, func(g *grid) bool { return g.hasZeros }) {
		swatch := p.snap(rect{bar.left, bar.bottom - barWidth, bar.right, bar.bottom})
		p.fill(swatch, c.zero)
		p.outline(swatch, p.theme.Axis)
		p.text(point{bar.right + tickLength + 3, swatch.middle().y}, "0", p.label())
		bar.bottom -= 2 * barWidth
	}
	bar = p.snap(bar)
	ramp := image.NewRGBA(image.Rect(0, 0, p.pixels(bar.width()), p.pixels(bar.height())))
	for y := range ramp.Rect.Dy() {
		share := 1 - (float64(y)+0.5)/float64(ramp.Rect.Dy())
		if c.floor > 0 && math.Abs(share-0.5) < 0.25 {
			share = 0.5
		}
		for x := range ramp.Rect.Dx() {
			shade := c.ramp.at(share)
			if c.shading.Ramp == ChangeSize {
				// Three stripes: down, no direction, up.
				shade = c.leaning(share, float64(3*x/ramp.Rect.Dx()-1))
			}
			ramp.SetRGBA(x, y, color.RGBA(shade))
		}
	}
	p.image(bar, ramp)
	p.outline(bar, p.theme.Axis)

	widest := c.drawTicks(p, bar)
	caption := p.caption().turned()
	x := min(bar.right+tickLength+widest+16, beside.right+colorBarRoom+margin/2)
	words := caption.fit(c.caption(grids), beside.height()+2*margin)
	p.text(point{x, max(bar.middle().y, beside.top-margin+caption.width(words)/2)}, words, caption)
}

// drawTicks numbers the bar's ends, which stand for all that lies beyond them, and whatever fits between.
func (c *colouring) drawTicks(p *pen, bar rect) (widest float64) {
	ticks := []tick{{c.Low, "≤ " + Number(c.Low)}, {c.High, "≥ " + Number(c.High)}}
	if c.Low == 0 && !c.shading.Ramp.isSigned() {
		ticks[0].label = "0"
	}
	var taken []float64
	for _, one := range append(ticks, c.ticks(bar.height()/45, false)...) {
		share := c.share(one.value)
		if math.Abs(one.value) == c.floor && c.floor > 0 {
			share, one.label = 0.5+math.Copysign(0.25, one.value), Number(one.value)
		}
		if c.shading.IsProbability && one.value == 1 {
			one.label = "1"
		}
		if c.shading.InPercent {
			one.label = percent(one.value)
		}
		if c.shading.IsShare {
			one.label = percent(one.value)
			if one.value == c.High && c.High < 1 {
				one.label = "≥ " + one.label
			}
		}
		y := bar.bottom - share*bar.height()
		if slices.ContainsFunc(taken, func(other float64) bool { return math.Abs(other-y) < 14 }) {
			continue
		}
		taken = append(taken, y)
		p.across(bar.right, bar.right+tickLength, y, p.theme.Muted)
		p.text(point{bar.right + tickLength + 3, y}, one.label, p.label())
		widest = max(widest, p.label().width(one.label))
	}
	return widest
}
