package adapter

import (
	"fmt"
	"testing"
)

// BenchmarkBuild shows linear growth: the time per tensor should hold while the count grows a hundredfold.
func BenchmarkBuild(b *testing.B) {
	projections := [...]string{"gate_proj", "up_proj", "down_proj"}
	for _, naming := range []struct {
		title string
		name  func(i int) string
	}{
		{"experts", func(i int) string {
			return fmt.Sprintf("model.layers.%d.mlp.experts.%d.%s.weight", i/3/512, i/3%512, projections[i%3])
		}},
		{"flat", func(i int) string { return fmt.Sprintf("tensor%d", i) }},
		{"colliding", func(i int) string { return fmt.Sprintf("a%s", separators(i)) }},
	} {
		for _, count := range []int{5_000, 50_000, 500_000} {
			b.Run(fmt.Sprintf("%s/%d", naming.title, count), func(b *testing.B) {
				names := make([]string, count)
				for i := range names {
					names[i] = naming.name(i)
				}
				inventory := named(names...).inventory()
				for b.Loop() {
					Build(inventory)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/tensor")
			})
		}
	}
}

// separators spells a number in dots and slashes, so that all names ask for one address.
func separators(i int) []byte {
	var digits []byte
	for ; i > 0; i /= 2 {
		digits = append(digits, "./"[i%2])
	}
	return digits
}

// BenchmarkClaim is what a plugin adds to opening, apart from its own call.
func BenchmarkClaim(b *testing.B) {
	names := make([]string, 500_000)
	for i := range names {
		names[i] = fmt.Sprintf("model.layers.%d.mlp.experts.%d.up_proj.weight", i/4096, i%4096)
	}
	inventory := named(names...).inventory()
	for title, answer := range map[string]*fixed{"declined": {}, "claimed": {family: asPlugin(qwenMoE)}} {
		b.Run(title, func(b *testing.B) {
			for b.Loop() {
				Claim(b.Context(), inventory, []ModelAdapter{answer})
			}
		})
	}
}
