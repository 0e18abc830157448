package workspace_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
)

// echoedRun writes a source for plugintest.Echo, with a step for each value.
func echoedRun(t *testing.T, name string, values ...float32) string {
	var events string
	for _, value := range values {
		events += plugintest.Event(plugintest.CaptureEvent, `{"module":"model.layers.0.mlp","shape":[1]}`) +
			plugintest.Values(value) + plugintest.Event(plugintest.StepEvent, "")
	}
	path := filepath.Join(t.TempDir(), name)
	testkit.Write(t, path, []byte(events))
	return path
}

func (m *machine) withEcho() *machine {
	m.settings.Plugins = plugin.SetOf(plugintest.Echo(m))
	return m
}

func TestAProbesReferenceGoesWhereverARunDoes(t *testing.T) {
	w, plain, odd := newMachine(t).withEcho().launch(), echoedRun(t, "a.log", 1, 2, 3), echoedRun(t, "a+b@1", 4, 5, 6)
	for ref, want := range map[string]float64{
		"probe:echo:" + plain: 3, "probe:echo:" + plain + "@0": 1, "demo:base+probe:echo:" + plain + "@1": 2,
		"probe:echo:" + odd: 6, "probe:echo:" + odd + "@0": 4,
	} {
		m := wantOpen(t, w, ref)
		if got := m.Run().Step.Captures[0].Summary().Sum; got != want || m.Ref != ref {
			t.Errorf("%s opens as %s, with %v", ref, m.Ref, got)
		}
	}
	node(t, wantOpen(t, w, "probe:echo:"+plain+"@0..probe:echo:"+odd), "/layer/0/mlp/output")

	var kept bytes.Buffer
	testkit.Check(t, wantOpen(t, w, "probe:echo:"+plain).WriteRun(t.Context(), &kept))
	path := filepath.Join(t.TempDir(), "kept.tmrun")
	testkit.Write(t, path, kept.Bytes())
	if steps := newMachine(t).open(path).Run().Probe.Steps(); len(steps) != 3 {
		t.Errorf("without the plugin, the kept run has the steps %v", steps)
	}

	for ref, says := range map[string]string{
		"probe:echo": "both a plugin and a path", "probe:eco:" + plain: "the installed probes are echo",
		"probe:echo:" + plain + "@9": "no step 9", "probe:echo:" + plain + "@last": "not the number of a step",
		"probe:echo:" + filepath.Dir(plain): "not a regular file",
	} {
		_, err := w.Open(t.Context(), ref)
		testkit.WantError(t, err, says)
	}
}

func TestASourceThatBreaksOffInItsFirstLayerIsStillShown(t *testing.T) {
	head := `{"parameters":[{"name":"model.layers.0.input_layernorm.weight","shape":[160]}]}`
	source := filepath.Join(t.TempDir(), "cut.log")
	testkit.Write(t, source, []byte(plugintest.Event(plugintest.HeadEvent, head)+
		plugintest.Event(plugintest.CaptureEvent, `{"module":"model.layers.0.input_layernorm","part":"sum","shape":[1]}`)+
		plugintest.Values(7)+plugintest.Event(plugintest.FailureEvent, "it is cut")))

	m := newMachine(t).withEcho().open("demo:base+probe:echo:" + source)
	if stages := labelsOfStations(flowAt(t, m, "/", api.FlowRequest{}).Stages); stages != "layer 0" {
		t.Errorf("the flow has the stages %q", stages)
	}
}

func TestAProjectOutlivesItsProbe(t *testing.T) {
	m, source := newMachine(t).withEcho(), echoedRun(t, "a.log", 1, 2)
	spot := api.Spot{Name: "model.layers.0.mlp.output"}
	path := m.saveProject(filepath.Join(filepath.Dir(source), "p"), spot, "demo:base+probe:echo:"+source+"@0").Path

	m.settings.Plugins = nil
	desk, state := m.openProject(path)
	if link := state.Links[0]; link.State != "missing" || !strings.Contains(link.Problem.Cause, `"echo", which is not installed`) {
		t.Fatalf("without the plugin, the link is %+v", link)
	}
	saved, err := desk.Save(t.Context(), api.SaveRequest{})
	testkit.Check(t, err)
	if recorded := saved.Project.Content.Models[0].Sources[1]; recorded.Probe != "echo" || recorded.Path != "a.log@0" {
		t.Errorf("the source is saved as %+v", recorded)
	}
	if _, state = m.withEcho().openProject(path); state.Links[0].State != "linked" || state.Addresses["notes/note"] == "" {
		t.Errorf("with the plugin back, the project is %+v", state)
	}

	testkit.Check(t, os.Rename(source, source+".old"))
	desk, state = m.withEcho().openProject(path)
	relinked, err := desk.Relink(t.Context(), api.RelinkRequest{Model: state.Links[0].Model, Ref: source + ".old"})
	if testkit.Check(t, err); relinked.Question != "" || relinked.Project.Links[0].State != "linked" {
		t.Errorf("relinking to the moved file gives %+v", relinked)
	}
}

func TestAReadOnlyServerFeedsAProbeOnlyWhatWasNamed(t *testing.T) {
	named, other := echoedRun(t, "a.log", 1, 2), echoedRun(t, "b.log", 3)
	w := newMachine(t).withEcho().serve("probe:echo:" + named)
	wantOpen(t, w, "probe:echo:"+named+"@0")
	wantRefused(t, w, "probe:echo:"+other, "probe:echo:-", "probe:other:"+named, "probe:echo:"+named+"..probe:echo:"+other)
}
