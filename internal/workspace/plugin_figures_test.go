package workspace_test

import (
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

const average = "plugin.average"

// installMean returns the count of the tiles that the plugin is given.
func (m *machine) installMean(label string) *atomic.Int64 {
	tiles, statistic := new(atomic.Int64), plugintest.Mean()
	statistic.Label = label
	statistic.Map = func(tile plugin.Tile) []float64 {
		tiles.Add(1)
		return plugintest.Mean().Map(tile)
	}
	m.settings.Plugins = plugin.SetOf(statistic.Plugin(m))
	return tiles
}

func twoLayers(t *testing.T) string {
	return modelFolder(t, "{}",
		testkit.F32("layers.0.mlp.up_proj.weight", []int64{2, 2}, 1, 2, 3, 4),
		testkit.F32("layers.1.mlp.up_proj.weight", []int64{2, 3}, 10, 10, 10, 10, 10, 10))
}

func pluginText(t *testing.T, m *workspace.Model, reference string) string {
	t.Helper()
	figures, err := m.PluginFigures(t.Context(), node(t, m, reference))
	testkit.Check(t, err)
	return figureTexts(figures)[average]
}

func TestAGroupMergesThePluginsStatesAndSaysIfSomeAreMissing(t *testing.T) {
	machine := offlineMachine(t)
	tiles := machine.installMean("Average")
	m := machine.open(twoLayers(t))
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	if got := pluginText(t, m, "/"); got != "–" || tiles.Load() > 0 {
		t.Errorf("the index alone gives %s, after %d tiles", got, tiles.Load())
	}
	var got []string
	for _, reference := range []string{"layers.0.mlp.up_proj.weight", "/", "layers.1.mlp.up_proj.weight", "/"} {
		got = append(got, pluginText(t, m, reference))
	}
	if want := []string{"2.5", "≈ 2.5", "10", "7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPluginsFigureIsKeptUnderItsHash(t *testing.T) {
	machine, folder := offlineMachine(t), twoLayers(t)
	for i, run := range []struct {
		label string
		tiles int64
	}{{"Average", 2}, {"Average", 0}, {"Another build", 2}} {
		tiles := machine.installMean(run.label)
		m := machine.open(folder)
		nodes := slices.Clone(m.Graph.Tensors())
		testkit.Check(t, m.IndexAndPlug(t.Context(), nodes))
		testkit.Check(t, m.Sort(nodes, workspace.Order{By: average, Descending: true}))
		first, err := json.Marshal(m.Stats(nodes).Tensors[0])
		if err != nil || !strings.HasSuffix(string(first), `"plugin.average":10}`) || tiles.Load() != run.tiles {
			t.Errorf("run %d took %d tiles for %s: %v", i, tiles.Load(), first, err)
		}
	}
}

func TestAPluginMeasuresWhatTheBuiltInFiguresDo(t *testing.T) {
	machine := offlineMachine(t)
	a, b := smallPair(t)
	for _, ref := range []string{"demo:q4", a + ".." + b, recipeFile(t, recipeOf("demo:base", "demo:tuned", slerpNode(0.3)))} {
		machine.installMean("Average")
		result := ask(t, machine.open(ref), api.QueryRequest{
			Text: `where name like "*layers.0.self_attn.k_proj*" or name == "moved.weight" | select abs(plugin.average - mean) < 1e-5 * rms`,
		})
		if len(result.Rows) != 1 || result.Rows[0].Cells[1] != "true" {
			t.Errorf("%s gives %+v", ref, result.Rows)
		}
	}
}

func TestTheBackgroundFillsAProfileOfAPluginsFigure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		machine := offlineMachine(t)
		machine.installMean("Average")
		m, err := machine.launch().Browse(t.Context(), twoLayers(t))
		testkit.Check(t, err)
		time.Sleep(time.Minute)
		profile, err := m.Profile(t.Context(), m.Graph.Root, api.ProfileRequest{Metric: average})
		testkit.Check(t, err)
		if profile.Pending > 0 || profile.Lines[0].Points[0].Value != 2.5 || profile.Lines[0].Points[1].Value != 10 {
			t.Errorf("got %+v", profile)
		}
	})
}

func TestAPluginsFigureDownloadsOnlyOnceThatIsAgreed(t *testing.T) {
	machine := newMachine(t)
	machine.installMean("Average")
	ref, _ := machine.publish()
	m := machine.open(ref)
	machine.hub.ClearLog()
	request := api.QueryRequest{Text: `where name == "b" | select plugin.average`}
	if text, cost := pluginText(t, m, "b"), ask(t, m, request).Cost; text != "–" || cost == "" || len(machine.hub.Requests()) > 0 {
		t.Errorf("got %s and the cost %q, after %v", text, cost, machine.hub.Requests())
	}
	request.Confirmed = true
	if got := ask(t, m, request).Rows[0].Cells[1]; got != pluginText(t, m, "b") || machine.hub.BytesOf(weightsFile) != tensorBytes {
		t.Errorf("got %s for %d bytes", got, machine.hub.BytesOf(weightsFile))
	}
}

func TestAStoppedPluginLeavesNullsAndAllElseWorks(t *testing.T) {
	machine, broken := offlineMachine(t), plugintest.Mean()
	broken.ID, broken.Finish = "broken", func([]float64) float64 { panic("oops") }
	machine.settings.Plugins = plugin.SetOf(broken.Plugin(t), plugintest.Mean().Plugin(t))
	m := machine.open(twoLayers(t))
	testkit.Check(t, m.IndexAndPlug(t.Context(), m.Graph.Tensors()))
	result := ask(t, m, api.QueryRequest{Text: "select plugin.broken is null, plugin.average, max"})
	if got := result.Rows[0].Cells[1:]; !slices.Equal(got, []string{"true", "2.5", "4"}) {
		t.Errorf("got %q", got)
	}
	_, err := m.Node(`=model["layers.0.mlp.up_proj.weight"].shade("plugin.broken_shade")`)
	testkit.WantError(t, err, "plugin broken is stopped", "oops")
}

func TestAnAbsentPluginsFigureIsNamed(t *testing.T) {
	m := offlineMachine(t).open(twoLayers(t))
	const want = "no installed plugin has plugin.average"
	_, err := m.Filter(t.Context(), "plugin.average > 1")
	testkit.WantError(t, err, want)
	_, err = m.Profile(t.Context(), m.Graph.Root, api.ProfileRequest{Metric: average})
	testkit.WantError(t, err, want)
	testkit.WantError(t, m.Sort(nil, workspace.Order{By: average}), want)
}

func TestPluginsFiguresAndShadingsAreCompleted(t *testing.T) {
	machine := offlineMachine(t)
	machine.installMean("Average")
	m := machine.open(twoLayers(t))
	for typed, want := range map[string]string{"top 3 by aver": average, "plugin.": average, `model["x"].shade("plugin.average_`: `plugin.average_shade"`} {
		if offers := m.CompleteQuery(typed, len(typed)); len(offers) != 1 || offers[0].Text != want {
			t.Errorf("%s is completed by %+v", typed, offers)
		}
	}
}

func TestRulesAndRecipesDoNotDependOnPlugins(t *testing.T) {
	machine := offlineMachine(t)
	machine.installMean("Average")
	source := machine.open(twoLayers(t)).Source()
	source.Plugins = nil
	query, err := tql.Compile("plugin.average > 1")
	testkit.Check(t, err)
	_, err = query.Bind(source)
	testkit.WantError(t, err, "do not run plugins")
}
