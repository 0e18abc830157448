package workspace_test

import (
	"encoding/json"
	"strings"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
)

func TestFaultyModulesAreNamedAndAllOtherFiguresAreGiven(t *testing.T) {
	faulty := []string{"loops", "traps", "eats_memory", "bad_pointer", "bad_status"}
	var plugins []*plugin.Plugin
	for _, name := range append(faulty, "floods", "sound") {
		var options plugin.Options
		if name == "loops" {
			options.Deadline = plugintest.Brief
		}
		plugins = append(plugins, plugintest.LoadFaulty(t, name, options))
	}
	machine := offlineMachine(t)
	machine.settings.Plugins = plugin.SetOf(plugins...)
	service := machine.launch()
	m, err := service.Open(t.Context(), modelFolder(t, "{}", testkit.F32("w", []int64{2, 2}, 1, 2, 3, 4)))
	testkit.Check(t, err)
	testkit.Check(t, m.IndexAndPlug(t.Context(), m.Graph.Tensors()))

	figures, err := json.Marshal(m.Stats(m.Graph.Tensors()).Tensors[0])
	testkit.Check(t, err)
	for _, want := range []string{`"mean":2.5`, `"plugin.sound_sum":10`, `"plugin.floods_sum":10`, `"plugin.loops_sum":null`} {
		if !strings.Contains(string(figures), want) {
			t.Errorf("%s is not in %s", want, figures)
		}
	}
	stopped := service.Status().StoppedPlugins
	if len(stopped) != len(faulty) {
		t.Fatalf("the problems are %+v", stopped)
	}
	for i, name := range faulty {
		if stopped[i].Subject != "plugin "+name {
			t.Errorf("%s is not named in %+v", name, stopped[i])
		}
	}
}
