package acceptance

import (
	"math"
	"strings"
	"testing"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// weightsByAddress indexes a model, and returns the L2 norm of each weight: the same for a matrix and its transpose.
func weightsByAddress(t *testing.T, m *workspace.Model) map[string]float64 {
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	l2, _ := metric.Find("l2")
	norms := map[string]float64{}
	m.Graph.Root.Walk(func(node *model.Node) bool {
		// The export leaves out the pooler, which sentence embeddings do not use.
		if node.Kind == model.KindTensor && !node.Buffer && !strings.HasPrefix(node.Address, "/pooler") {
			norms[node.Address] = l2.Of(m.Subject(node)).Number
		}
		return true
	})
	return norms
}

func TestONNXExportsHaveTheAddressesOfTheirOriginal(t *testing.T) {
	settings := hubSettings(t)
	_, original := open(t, settings, "sentence-transformers/all-MiniLM-L6-v2")
	want := weightsByAddress(t, original)
	for ref, tolerance := range map[string]float64{
		"Xenova/all-MiniLM-L6-v2":                           testkit.Tolerance,
		"Xenova/all-MiniLM-L6-v2:onnx/model_quantized.onnx": 0.05,
	} {
		w, exported := open(t, settings, ref)
		listing := w.Status().BytesFetched
		t.Logf("listing %s, of %d bytes, fetched %d", ref, exported.Weights[0].Size(), listing)
		got := weightsByAddress(t, exported)
		if len(got) != len(want) || len(want) < 100 || listing > exported.Weights[0].Size()/10 {
			t.Errorf("%s: %d weights, want %d", ref, len(got), len(want))
		}
		for address, norm := range want {
			if !(math.Abs(got[address]-norm) <= tolerance*norm) {
				t.Errorf("%s: the norm of %s is %v, want %v", ref, address, got[address], norm)
			}
		}
	}
}
