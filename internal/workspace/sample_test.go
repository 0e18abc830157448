package workspace_test

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// openRemote returns a model on the Hub, whose log is then empty.
func (m *machine) openRemote(config string, tensors ...testkit.Tensor) *workspace.Model {
	m.hub.Repo("org/model").Commit(hubtest.Files{weightsFile: testkit.Safetensors(tensors...), "config.json": []byte(config)})
	opened := m.open("org/model")
	m.hub.ClearLog()
	return opened
}

func repeated(name, dtype string, shape []int64, value ...byte) testkit.Tensor {
	count := int64(1)
	for _, length := range shape {
		count *= length
	}
	return testkit.Tensor{Name: name, DType: dtype, Shape: shape, Data: bytes.Repeat(value, int(count))}
}

func TestASampleStaysWithinItsBudgetAndSaysWhatItIs(t *testing.T) {
	const rows, cols = 4096, 1024
	// The rows grow from the first to the last, so only a sample of all parts gets the mean.
	values := make([]float32, rows*cols)
	for i := range values {
		values[i] = float32(1 + i/cols)
	}
	machine := newMachine(t)
	m := machine.openRemote("{}", testkit.F32("ramp", []int64{rows, cols}, values...))
	ramp := node(t, m, "ramp")
	sample, err := m.Sample(t.Context(), ramp)
	testkit.Check(t, err)
	served, requests := machine.hub.BytesOf(weightsFile), len(machine.hub.Requests())
	if served > api.SampleBytes || served < api.SampleBytes/2 || requests > 40 || sample.Name != "1,792 of 4,096 rows" {
		t.Errorf("%s took %d bytes in %d requests", sample.Name, served, requests)
	}
	texts := figureTexts(sample.Figures)
	for id, mark := range map[string]string{"max": "≥ ", "min": "≤ ", "nan_count": "≥ ", "rms": "≈ ", "row_norm_ratio": "≈ ", "bytes": "16 MiB"} {
		if !strings.HasPrefix(texts[id], mark) {
			t.Errorf("%s reads %q", id, texts[id])
		}
	}
	if mean := figureValues(sample.Figures)["mean"]; math.Abs(mean-(rows+1)/2.0) > 1 || texts["col_norm_ratio"] != "" {
		t.Errorf("the figures are %v", texts)
	}
	if figures, err := m.Figures(t.Context(), ramp); err != nil || figures.Covered > 0 {
		t.Errorf("the index took the sample for the tensor: %+v, error %v", figures, err)
	}

	_, err = m.Sample(t.Context(), ramp)
	testkit.Check(t, err)
	if again := machine.hub.BytesOf(weightsFile); again != served {
		t.Errorf("a second sample took %d more bytes", again-served)
	}
	testkit.Check(t, m.Fetch(t.Context(), ramp))
	if all := machine.hub.BytesOf(weightsFile); all > ramp.Bytes+api.SampleBytes/8 {
		t.Errorf("the sample and the whole took %d bytes", all)
	}
}

func TestSamplesOfOtherShapesAndOfPackedWeights(t *testing.T) {
	const oneInF16Low, oneInF16High = 0x00, 0x3C
	for name, c := range map[string]struct {
		config  string
		tensors []testkit.Tensor
		want    string // the end of the sample's name, or of the error's cause
	}{
		"small": {"{}", []testkit.Tensor{repeated("w.weight", "U8", []int64{9, 9}, 1)}, "9 of 9 rows"},
		"long":  {"{}", []testkit.Tensor{repeated("w.weight", "U8", []int64{9<<20 + 1}, 1)}, "of 9,437,185 values"},
		"MLX": {`{"quantization": {"bits": 4, "group_size": 64}}`, []testkit.Tensor{
			repeated("w.weight", "U32", []int64{4608, 512}, 0x11, 0x11, 0x11, 0x11),
			repeated("w.scales", "F16", []int64{4608, 64}, oneInF16Low, oneInF16High),
			repeated("w.biases", "F16", []int64{4608, 64}, 0, 0),
		}, "of 4,608 rows"},
		"GPTQ": {`{"quantization_config": {"quant_method": "gptq", "bits": 4, "group_size": 128}}`, []testkit.Tensor{
			repeated("w.qweight", "I32", []int64{512, 4608}, 0, 0, 0, 0),
			repeated("w.qzeros", "I32", []int64{32, 576}, 0, 0, 0, 0),
			repeated("w.scales", "F16", []int64{32, 4608}, 0, 0),
		}, "as much as the whole"},
	} {
		t.Run(name, func(t *testing.T) {
			machine := newMachine(t)
			m := machine.openRemote(c.config, c.tensors...)
			sample, err := m.Sample(t.Context(), node(t, m, "w.weight"))
			served := machine.hub.BytesOf(weightsFile)
			if err != nil {
				testkit.WantError(t, err, c.want)
				served *= 100 // a refusal costs next to nothing
			} else if !strings.HasSuffix(sample.Name, c.want) || figureValues(sample.Figures)["mean"] != 1 {
				t.Errorf("%s has %v", sample.Name, figureTexts(sample.Figures))
			}
			if served > api.SampleBytes {
				t.Errorf("it took %d bytes", machine.hub.BytesOf(weightsFile))
			}
		})
	}
}

func TestSampledStatsReadLittleAndSayWhichArePartial(t *testing.T) {
	m := newMachine(t).openRemote("{}", filled("small", 1, 2, 2), filled("large", 2, 4096, 1024))
	nodes := []*model.Node{node(t, m, "small"), node(t, m, "large")}
	stated, before := m.SampledStatsCost(nodes).Download, workspace.RemoteBytes(nodes)
	report, err := m.SampledStats(t.Context(), nodes, workspace.Order{By: "rms", Descending: true})
	testkit.Check(t, err)
	if fetched := before - workspace.RemoteBytes(nodes); fetched > stated || stated > api.SampleBytes+16 {
		t.Errorf("stated %d bytes, and fetched %d", stated, fetched)
	}
	for i, want := range []string{`"large".*"rms":2,.*"partial":true`, `"small".*"rms":1,.*"partial":false`} {
		if got, err := report.Tensors[i].MarshalJSON(); err != nil || !regexp.MustCompile(want).Match(got) {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}
