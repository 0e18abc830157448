package main

// comparison emits a pairAccumulator of package cpu, for one row of one tile.
type comparison struct {
	*generator
	a, b                      stream
	lanes                     register
	aa, ad, d, absD, dd, dddd total
	largest                   vector
}

// extras is what one kind of comparison keeps of a row of a tile, beside the totals that all do.
type extras interface {
	// addEight takes values at the sources of both streams, and passes each vector of them to addChange.
	addEight()
	finish()
}

func (g *generator) comparison(name string, a, b format, start func(comparison) extras) {
	g.function(name+"NEON", "func(tiles *struct{}, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)", func() {
		streams := []stream{g.stream(a, "a", "pitchA", "leadA"), g.stream(b, "b", "pitchB", "leadB")}
		g.eachTileRow("pairLanes", streams, func(at tileRow) {
			c := comparison{
				generator: g, a: streams[0], b: streams[1], lanes: at.lanes, largest: g.zeros(),
				aa: g.total(), ad: g.total(), d: g.total(), absD: g.total(), dd: g.total(), dddd: g.total(),
			}
			more := start(c)
			g.eachGroup(at, streams, func() {
				for range groupSize / readSize {
					g.scope(more.addEight)
				}
			})
			c.storeTotals(at)
			more.finish()
		})
	})
}

func (c comparison) field(name string) string { return c.lanes.field("pairLanes_" + name) }

// addChange spoils b.
func (c comparison) addChange(turn int, a, b vector) {
	d := b
	c.op("VFSUB", a, b, d)
	c.op("VFMLA", a, a, c.aa[turn])
	c.op("VFMLA", a, d, c.ad[turn])
	c.op("VFADD", d, c.d[turn], c.d[turn])

	c.op("VFABS", d, d)
	c.op("VFADD", d, c.absD[turn], c.absD[turn])
	c.op("VUMAX", d, c.largest, c.largest)

	c.op("VFMUL", d, d, d)
	c.op("VFADD", d, c.dd[turn], c.dd[turn])
	c.op("VFMLA", d, d, c.dddd[turn])
}

func (c comparison) storeTotal(name string, t total) {
	c.mergeInto(c.field(name), "VFADD", c.merged(t))
}

func (c comparison) storeTotals(at tileRow) {
	c.storeTotal("aa", c.aa)
	c.storeTotal("ad", c.ad)
	c.storeTotal("d", c.d)
	c.storeTotal("absD", c.absD)
	c.storeTotal("dd", c.dd)
	c.storeTotal("dddd", c.dddd)
	c.op("VUMAXV", c.largest, c.largest.scalar())
	c.storeForRow(at, c.largest, "pairLanes_rowLargest")
}

// thorough is the rest of a comparison that takes every sum and count itself, of any two formats.
type thorough struct {
	comparison
	bb, ab                            total
	identical, equal, collapsed, zero vector
}

func (g *generator) compareThoroughly(a, b format) {
	g.comparison("compare"+a.name+"To"+b.name, a, b, func(c comparison) extras {
		return thorough{
			comparison: c, bb: g.total(), ab: g.total(), zero: g.zeros(),
			identical: g.loaded(c.field("identical")),
			equal:     g.loaded(c.field("equal")),
			collapsed: g.loaded(c.field("collapsed")),
		}
	})
}

// addEight counts by subtracting, since a test gives −1 for true.
func (c thorough) addEight() {
	valuesA, valuesB := c.read(c.a.format, c.a.source), c.read(c.b.format, c.b.source)
	for turn, a := range valuesA {
		b := valuesB[turn]
		c.op("VFMLA", b, b, c.bb[turn])
		c.op("VFMLA", a, b, c.ab[turn])
		c.scope(func() {
			isEqual, isZero := c.where(a, "VFCMEQ", b), c.where(b, "VFCMEQ", c.zero)
			c.op("VSUB", c.where(a, "VCMEQ", b), c.identical, c.identical)
			c.op("VSUB", isEqual, c.equal, c.equal)
			c.bitwise("VBIC", isEqual, isZero, isZero)
			c.op("VSUB", isZero, c.collapsed, c.collapsed)
		})
		c.addChange(turn, a, b)
	}
}

func (c thorough) finish() {
	c.storeTotal("bb", c.bb)
	c.storeTotal("ab", c.ab)
	c.store(c.identical, c.field("identical"))
	c.store(c.equal, c.field("equal"))
	c.store(c.collapsed, c.field("collapsed"))
}

// quick is the rest of a comparison of one 16-bit format with itself, in fewer instructions. It looks at the stored
// patterns, twice as many at a time, and only to count equal ones and to find the least magnitude.
type quick struct {
	comparison
	identical, nearestZero, absMask vector
}

func (g *generator) compareQuickly(f format) {
	g.comparison("compareQuickly"+f.name, f, f, func(c comparison) extras {
		return quick{c, g.loaded(c.field("identicalHalves")).H8(), g.loaded(c.field("nearestZero")).H8(), g.words(0x7FFF7FFF)}
	})
}

func (c quick) addEight() {
	storedA, storedB, scratch := c.next(c.a.source, 1), c.next(c.b.source, 1), c.vector().H8()
	c.op("VCMEQ", storedA[0].H8(), storedB[0].H8(), scratch)
	c.op("VSUB", scratch, c.identical, c.identical)
	for _, patterns := range []vector{storedA[0], storedB[0]} {
		c.bitwise("VBIC", patterns, c.absMask, scratch)
		c.op("VUMAX", scratch, c.nearestZero, c.nearestZero)
	}
	valuesA, valuesB := c.asFloats(c.a.format, storedA), c.asFloats(c.b.format, storedB)
	for turn, a := range valuesA {
		c.addChange(turn, a, valuesB[turn])
	}
}

func (c quick) finish() {
	c.store(c.identical, c.field("identicalHalves"))
	c.store(c.nearestZero, c.field("nearestZero"))
}

// largestChange emits the function of that name of a comparer, which subtracts in float64.
func (g *generator) largestChange(a, b format) {
	g.function("largestChange"+a.name+"To"+b.name+"NEON", "func(a, b *byte, count int) float64", func() {
		sourceA, sourceB, largest := g.param("a"), g.param("b"), [2]vector{g.zeros().D2(), g.zeros().D2()}
		g.loop("values", g.param("count"), readSize, func() {
			valuesA, valuesB := g.read(a, sourceA), g.read(b, sourceB)
			for i := range valuesA {
				halvesA := g.doubles(valuesA[i])
				for half, d := range g.doubles(valuesB[i]) {
					g.op("VFABD", halvesA[half], d, d)
					g.op("VFMAX", d, largest[half], largest[half])
				}
			}
		})
		most := largest[0]
		g.op("VFMAX", largest[1], most, most)
		g.op("VFMAXP", most, most, most)
		g.op("FMOVD", most.scalar(), g.argument("ret"))
	})
}
