package acceptance

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/whatif"
)

// The reference turns the layers' matrices from [in, out] itself, so this also holds the groups to the right axis.
func TestWhatIfOfGPT2AgreesWithNumPyAndTheFormatsLibraries(t *testing.T) {
	_, m := open(t, hubSettings(t), gpt2)
	var reference map[string]map[string]map[string]any
	file, err := os.ReadFile("../../testdata/reference/whatif-gpt2.json")
	testkit.Check(t, err)
	testkit.Check(t, json.Unmarshal(file, &reference))

	var worst float64
	for name, schemes := range reference {
		node, err := m.Node(name)
		testkit.Check(t, err)
		study := m.Study([]*model.Node{node}, whatif.Schemes())
		testkit.Check(t, study.Download(t.Context()))
		testkit.Check(t, study.Run(t.Context(), node))
		for i, scheme := range study.Schemes {
			for _, figure := range whatif.Figures {
				want, known := schemes[scheme.Name][figure.ID].(float64)
				if !known && figure.ID == "saturation" && scheme.Family == "GGUF" {
					continue // ggml does not tell
				}
				got := figure.Of(study.Outcome(i).Tally)
				if !known || !(math.Abs(got-want) <= 1e-5*want) {
					t.Errorf("%s of %s: %s is %.9g, want %.9g", scheme.Name, name, figure.ID, got, want)
				} else if want > 0 {
					worst = max(worst, math.Abs(got/want-1))
				}
			}
		}
	}
	t.Logf("the largest relative difference is %.2g", worst)
}
