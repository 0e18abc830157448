package main

// sumVectors hold the eight lanes of a sum of package vector.
const sumVectors = 4

// sums emits the twins of package vector that add up in float64. The product of two float32 values is exact there, so
// these alone keep their bits when it is fused with the sum.
func (g *generator) sums() {
	g.twin("dot", "sums *[8]float64, a, b []float32", "a", func(s sweep) {
		s.addUp(1, []string{"a", "b"}, func(v, sums []vector) { g.op("VFMLA", v[0], v[1], sums[0]) })
	})
	g.twin("dots", "sums *[3][8]float64, a, b []float32", "a", func(s sweep) {
		s.addUp(3, []string{"a", "b"}, func(v, sums []vector) {
			g.op("VFMLA", v[0], v[0], sums[0])
			g.op("VFMLA", v[0], v[1], sums[1])
			g.op("VFMLA", v[1], v[1], sums[2])
		})
	})
	g.twin("sumAbs", "sums *[8]float64, a []float32", "a", func(s sweep) {
		s.addUp(1, []string{"a"}, func(v, sums []vector) {
			g.op("VFABS", v[0], v[0])
			g.op("VFADD", v[0], sums[0], sums[0])
		})
	})
}

// addUp emits a loop that keeps count sums, and stores them in the parameter sums. add takes two lanes of each input,
// in float64, and the same two of each sum.
func (s sweep) addUp(count int, inputs []string, add func(values, sums []vector)) {
	var sources []register
	for _, name := range inputs {
		sources = append(sources, s.param(name))
	}
	var sums [sumVectors][]vector
	for lanes := range sums {
		for range count {
			sums[lanes] = append(sums[lanes], s.zeros().D2())
		}
	}
	s.each(func() {
		var values [sumVectors][]vector
		for _, source := range sources {
			narrow := s.next(source, twinVectors)
			for lanes, wide := range append(s.doubles(narrow[0]), s.doubles(narrow[1])...) {
				values[lanes] = append(values[lanes], wide)
			}
		}
		for lanes := range sums {
			add(values[lanes], sums[lanes])
		}
	})
	out := s.param("sums")
	for i := range count {
		s.put(out, sums[0][i], sums[1][i], sums[2][i], sums[3][i])
	}
}
