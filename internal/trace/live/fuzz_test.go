package live_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/adler32"
	"math"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/live"
	"tensormorph/internal/trace/origin"
	"tensormorph/internal/trace/routing"
)

// FuzzRun takes a run as its records in plain JSON, so that changes get past zlib and the checksums, and then lays
// some bytes over the framed result. It streams that as a probe would, and opens it as a file.
func FuzzRun(f *testing.F) {
	head, data, step := plainRun(f)
	f.Add(head, data, step, uint16(0), []byte{}, []byte{})
	f.Add(head, data, step, uint16(len(head)), []byte("STEP"), []byte{})
	f.Add([]byte(`{}`), []byte{}, []byte(`{"step":3,"captures":[{"module":"a","kind":"output","dtype":"F32","shape":[0]}]}`), uint16(0), []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, head, data, step []byte, at uint16, damage, swaps []byte) {
		head, step = fuzzkit.Swapped(head, swaps[len(swaps)*2/3:]), fuzzkit.Swapped(step, swaps)
		run := framedRun(head, data, step)
		copy(run[int(at)%len(run):], damage)
		fuzzkit.LimitMemory(t, len(run))
		streamed := stream(t, run, int(at)%len(run), step)
		file, err := tmrun.Open(t.Context(), storage.NewMemoryFile("run.tmrun", run))
		if fuzzkit.Refused(t, err) {
			if streamed {
				t.Fatalf("the stream had a step, and its file does not open: %v", err)
			}
			return
		}
		file.Findings()
		for _, number := range file.Steps() {
			useStep(t, file, number)
		}
	})
}

// plainRun has a capture of each level. Its offsets fit framedRun.
func plainRun(f *testing.F) (head, data, step []byte) {
	const attention = "model.layers.0.self_attn"
	hidden, scores, choices := tensor.Shape{1, 2, 8}, tensor.Shape{1, 4, 2, 2}, tensor.Shape{2, 1}
	w := tmruntest.New(tmrun.Head{})
	start := int64(len(w.Bytes()))
	captures := []tmrun.Capture{
		w.Full(attention, tmrun.Input, hidden, tmruntest.Ramp(hidden, -3)),
		w.Full(attention, tmrun.Probs, scores, tmruntest.Ramp(scores, 0)),
		w.Tiles(mlp(0), tmrun.Output, hidden, tmruntest.Ramp(hidden, 1)),
		w.FullAs(tensor.I64, "model.layers.0.mlp", tmrun.Choices, choices, []float32{0, 1}),
		capture(mlp(0), tmrun.OutputGrad, 1, nan, inf),
	}
	for i := range captures {
		for _, offset := range []*int64{&captures[i].Values, &captures[i].Tiles, &captures[i].Channels} {
			if *offset != 0 {
				*offset += dataStart - start
			}
		}
	}
	head, err := json.Marshal(tmruntest.Llama(1))
	testkit.Check(f, err)
	step, err = json.Marshal(tmrun.Step{Tokens: &tmrun.Tokens{IDs: [][]int64{{5, 6}}, Texts: [][]string{{"a", "b"}}}, Captures: captures})
	testkit.Check(f, err)
	return head, w.Bytes()[start+tmrun.HeaderSize:], step
}

// dataStart is where framedRun puts the data, so that a change in the length of the head moves no offset.
const dataStart = 4 << 10

func framedRun(head, data, step []byte) []byte {
	w := tmruntest.Begin()
	w.Frame(tmrun.HeadFrame, stored(head))
	w.Frame(tmrun.DataFrame, make([]byte, max(0, dataStart-len(w.Bytes())-tmrun.HeaderSize)))
	w.Frame(tmrun.DataFrame, data)
	w.Frame(tmrun.StepFrame, stored(step))
	w.Frame(tmrun.DoneFrame, stored([]byte(`{"error":"x"}`)))
	return w.Bytes()
}

// stored is a zlib stream of one block that is not compressed, since a compressor takes longer than all the rest.
func stored(text []byte) []byte {
	text = text[:min(len(text), math.MaxUint16)]
	out := binary.LittleEndian.AppendUint16([]byte{0x78, 0x01, 0x01}, uint16(len(text)))
	out = append(binary.LittleEndian.AppendUint16(out, ^uint16(len(text))), text...)
	return binary.BigEndian.AppendUint32(out, adler32.Checksum(text))
}

// stream sends a run in two requests, and its step as a check too. It reports whether a step was taken.
func stream(t *testing.T, run []byte, cut int, step []byte) bool {
	p := &process{TB: t, debugger: newDebugger(t)}
	welcome, err := p.debugger.Hello(api.ProbeHello{Protocol: live.Protocol, Breakpoints: []string{"nan_count > 0 and absmax > 100"}})
	testkit.Check(t, err)
	p.id = welcome.ID
	if fuzzkit.Refused(t, p.send(run[:cut])) || fuzzkit.Refused(t, p.send(run[cut:])) {
		return false
	}
	var check live.Check
	if json.Unmarshal(step, &check) == nil {
		_, err := p.debugger.Check(t.Context(), p.id, check)
		fuzzkit.Refused(t, err)
	}
	return p.state().Written > 0
}

func useStep(t *testing.T, file *tmrun.File, number int64) {
	_, err := file.Tokens(t.Context(), number)
	fuzzkit.Refused(t, err)
	run, err := trace.New(file).At(t.Context(), number, "run")
	if fuzzkit.Refused(t, err) {
		return
	}
	run.Graph.Root.Walk(func(node *model.Node) bool {
		if node.Values != nil {
			fuzzkit.ReadEnds(t, node.Tensor)
		}
		return true
	})
	origin.Judge(file.Head(), run.Step.Step)
	routers, err := routing.DecisionsOf(t.Context(), run.Step, func(string) bool { return true })
	fuzzkit.Refused(t, err)
	for _, router := range routers {
		router.Used()
	}
}

func TestAnUnknownTypeCannotClaimMoreValuesThanTheFileHasBits(t *testing.T) {
	step := fmt.Sprintf(`{"captures": [{"kind": "choices", "dtype": "I3", "shape": [%d], "stats": [%[1]d, 0, 0, 0, 0, 0, 0, 0, 0, 0], "values": %d}]}`,
		1<<47, dataStart+tmrun.HeaderSize)
	file, err := tmrun.Open(t.Context(), storage.NewMemoryFile("run.tmrun", framedRun([]byte("{}"), make([]byte, 16), []byte(step))))
	testkit.Check(t, err)
	_, err = file.Step(t.Context(), 0)
	testkit.WantError(t, err, "do not fit")
}
