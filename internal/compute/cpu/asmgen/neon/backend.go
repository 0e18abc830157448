package main

const (
	tileSide = 128
	// groupSize is the number of values that the kernels of package cpu take in one step.
	groupSize = 32
	// readSize is the number of values in a vector of a 16-bit type, and in two of float32.
	readSize  = 8
	lineBytes = 64
)

// backend emits the kernels of package cpu.
func (g *generator) backend() {
	for _, format := range formats {
		g.accumulate(format)
	}
	g.countOctaves()
	g.addSquares()
	for _, a := range formats {
		for _, b := range formats {
			g.compareThoroughly(a, b)
			g.largestChange(a, b)
		}
	}
	g.compareQuickly(bf16)
	g.compareQuickly(f16)
	g.multiplyTile(floatBytes)
	g.multiplyTile(doubleBytes)
	g.reflectRow()
	g.coarsen()
}

// stream is a matrix that a kernel reads. It goes along each row from end to end, the order in which memory is
// fastest, and so swaps the running state of a tile for that of the next every 128 values.
type stream struct {
	format                format
	rowStart, pitch, lead register
	source                register // the next value
}

func (g *generator) stream(f format, data, pitch, lead string) stream {
	return stream{format: f, rowStart: g.param(data), pitch: g.param(pitch), lead: g.param(lead), source: g.register()}
}

// tileRow is one row of one tile.
type tileRow struct {
	lanes      register // the state of the tile
	row, width register
}

// eachTileRow repeats body for the parameters rows and cols, and walks the parameter tiles, which are structs of a name.
func (g *generator) eachTileRow(structure string, streams []stream, body func(tileRow)) {
	at := tileRow{lanes: g.register(), row: g.copyOf("ZR"), width: g.register()}
	g.loop("row", g.param("rows"), 1, func() {
		for _, s := range streams {
			g.op("MOVD", s.rowStart, s.source)
			g.op("ADD", s.pitch, s.rowStart)
		}
		g.op("MOVD", g.argument("tiles"), at.lanes)
		remaining := g.param("cols")
		g.loop("tile", remaining, tileSide, func() {
			g.op("MOVD", tileSide, at.width)
			g.op("CMP", at.width, remaining)
			g.op("CSEL", "LT", remaining, at.width, at.width)
			body(at)
			g.op("ADD", "$"+structure+"__size", at.lanes)
		})
		g.op("ADD", 1, at.row)
	})
}

// eachGroup repeats body across a tile, and spoils its width.
func (g *generator) eachGroup(at tileRow, streams []stream, body func()) {
	g.loop("group", at.width, groupSize, func() {
		ahead := g.register()
		for _, s := range streams {
			g.op("ADD", s.lead, s.source, ahead)
			for line := 0; line < groupSize*s.format.valueSize; line += lineBytes {
				g.op("PRFM", ahead.at(line), "PLDL1KEEP")
			}
		}
		body()
	})
}

// storeForRow writes the first lane of a vector to the row's place in an array of the tile.
func (g *generator) storeForRow(at tileRow, v vector, field string) {
	g.scope(func() {
		place := g.register()
		g.op("ADD", at.row.shifted(floatBytes), at.lanes, place)
		g.op("FMOVS", v.scalar(), place.field(field))
	})
}

// total is a sum over one row of a tile. Its two halves take vectors in turn, so that neither waits for the other.
// It starts afresh rather than from the sum of the tile, which keeps chains of rounding short.
type total [2]vector

func (g *generator) total() total { return total{g.zeros(), g.zeros()} }

// merged spoils the total.
func (g *generator) merged(t total) vector {
	g.op("VFADD", t[1], t[0], t[0])
	return t[0]
}

// mergeInto combines a vector in memory with another, by an instruction such as VFADD.
func (g *generator) mergeInto(address, mnemonic string, v vector) {
	g.scope(func() {
		kept := g.loaded(address).like(v)
		g.op(mnemonic, v, kept, kept)
		g.store(kept, address)
	})
}
