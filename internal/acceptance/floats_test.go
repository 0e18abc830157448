package acceptance

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/metrics"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

func loadFloats(t *testing.T) *plugin.Plugin {
	return plugintest.Load(t, plugintest.BuildGo(t, "sdk/plugin/examples/floats"))
}

func TestTheExampleMetricConformsAndAgreesWithNumPy(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	floats := loadFloats(t)
	for _, check := range metrics.Checks(floats) {
		if err := check.Run(t.Context()); err != nil {
			t.Errorf("%s: %v", check.Name, err)
		}
	}
	_, m := open(t, workspace.Settings{CacheDir: t.TempDir(), Plugins: plugin.SetOf(floats)}, "demo:base")
	holdFloatsTo(t, m, "floats-demo.json")
}

func TestTheExampleMetricOfGPT2AgreesWithNumPy(t *testing.T) {
	settings := hubSettings(t)
	settings.Plugins = plugin.SetOf(loadFloats(t))
	_, m := open(t, settings, gpt2)
	holdFloatsTo(t, m, "floats-gpt2.json")
}

// holdFloatsTo takes a reference whose keys are TQL, or the name of a group.
func holdFloatsTo(t *testing.T, m *workspace.Model, file string) {
	var reference map[string]float64
	testkit.ReadJSON(t, testkit.InCheckout("testdata/reference/"+file), &reference)
	for question, want := range reference {
		got, tolerance := floatsFigure(t, m, question), 1e-12
		if strings.HasSuffix(question, ".l2") {
			tolerance = testkit.Tolerance // a sum of the index
		}
		if !(math.Abs(got-want) <= tolerance*want) {
			t.Errorf("%s is %v, and NumPy has %v", question, got, want)
		}
	}
}

func floatsFigure(t *testing.T, m *workspace.Model, question string) float64 {
	if group, err := m.Node(question); err == nil {
		testkit.Check(t, m.Plug(t.Context(), m.Graph.TensorsUnder(group)))
		return m.Subject(group).Plugged.Figure("plugin.exponent_entropy").Number
	}
	result, err := m.Query(t.Context(), question, func(tql.Cost) error { return nil })
	testkit.Check(t, err)
	number, err := strconv.ParseFloat(result.Rows[0].Cells[0].String(), 64)
	testkit.Check(t, err)
	return number
}
