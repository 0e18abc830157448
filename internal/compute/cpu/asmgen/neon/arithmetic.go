package main

// twinVectors is how many vectors of float32 a twin takes in one step, which makes the same steps as with AVX2.
const (
	twinVectors = 2
	twinStep    = twinVectors * vectorBytes / floatBytes
)

// vectorTwins emits the twins of package vector. None may use a fused multiply-add.
func (g *generator) vectorTwins() {
	g.arithmetic()
	g.sums()
	g.encoders()
	g.keepMagnitudes()
	g.selectMagnitudes()
	g.addAgreeing()
	g.divideOrKeep()
	g.keepByChance()
	g.countNonzero()
}

// update emits a loop that reads the slices called inputs, lets change work on one vector of each, and then stores
// the first few of those vectors in the slices called outputs.
func (s sweep) update(inputs, outputs []string, change func(v []vector)) {
	var sources, dsts []register
	for _, name := range inputs {
		sources = append(sources, s.param(name))
	}
	for _, name := range outputs {
		dsts = append(dsts, s.param(name))
	}
	s.each(func() {
		var loaded [][]vector
		for _, source := range sources {
			loaded = append(loaded, s.next(source, twinVectors))
		}
		for i := range twinVectors {
			var across []vector
			for _, vectors := range loaded {
				across = append(across, vectors[i])
			}
			s.scope(func() { change(across) })
		}
		for i, dst := range dsts {
			s.put(dst, loaded[i]...)
		}
	})
}

// combine emits a loop that sets dst to what change leaves in a.
func (s sweep) combine(change func(a, b vector)) {
	s.update([]string{"a", "b"}, []string{"dst"}, func(v []vector) { change(v[0], v[1]) })
}

func (g *generator) arithmetic() {
	g.ofTwoSlices("add", "VFADD")
	g.ofTwoSlices("subtract", "VFSUB")
	g.ofTwoSlices("multiply", "VFMUL")
	g.twin("scale", "dst, a []float32, number float32", "dst", func(s sweep) {
		number := g.spread("number")
		s.update([]string{"a"}, []string{"dst"}, func(v []vector) { g.op("VFMUL", number, v[0], v[0]) })
	})
	g.twin("addScaled", "dst, a, b []float32, factor float32", "dst", func(s sweep) {
		factor := g.spread("factor")
		s.combine(func(a, b vector) {
			g.op("VFMUL", factor, b, b)
			g.op("VFADD", b, a, a)
		})
	})
	g.twin("weightedSum", "dst, a, b []float32, weightA, weightB float32", "dst", func(s sweep) {
		weightA, weightB := g.spread("weightA"), g.spread("weightB")
		s.combine(func(a, b vector) {
			g.op("VFMUL", weightA, a, a)
			g.op("VFMUL", weightB, b, b)
			g.op("VFADD", b, a, a)
		})
	})
}

func (g *generator) ofTwoSlices(name, mnemonic string) {
	g.twin(name, "dst, a, b []float32", "dst", func(s sweep) {
		s.combine(func(a, b vector) { g.op(mnemonic, b, a, a) })
	})
}
