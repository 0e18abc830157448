package onnx

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

func wantOneFinding(t *testing.T, contents *format.Contents, severity format.Severity, phrases ...string) {
	t.Helper()
	if len(contents.Findings) != 1 || contents.Findings[0].Severity != severity {
		t.Fatalf("the findings are %v, want one %s", contents.Findings, severity)
	}
	testkit.WantError(t, contents.Findings[0].Fault, phrases...)
}

func external(name, location, offset string) []byte {
	entry := func(key, value string) []byte {
		return message(tensorExternal, text(entryKey, key), text(entryValue, value))
	}
	return initializer(header(name, typeFloat, 4), numbers(tensorLocation, externalLocation),
		entry("location", location), entry("offset", offset))
}

func TestDamageToOneTensorLeavesTheOthers(t *testing.T) {
	twice := func(location string) []byte {
		return slices.Concat(external("w", location, "0"), external("v", location, "16"))
	}
	for phrase, damaged := range map[string][]byte{
		"is missing (2 tensors are affected)":       twice("absent.data"),
		"outside the model's folder (2 tensors are": twice("other/w.data"),
		"cut off after 68 bytes":                    external("w", "types.data", "60"),
		`the offset "-4"`:                           external("w", "types.data", "-4"),
		"does not say which":                        external("w", "", "0"),
		"has 4 bytes, and 2 values of F32 take 8":   initializer(header("w", typeFloat, 2), message(tensorRaw, floats(1))),
		"has 0 bytes, and 2 values":                 initializer(header("w", typeFloat, 2)),
		"negative or too large":                     initializer(header("w", typeFloat, 1<<40, 1<<40)),
		"has no data type":                          initializer(header("w", 0, 1)),
		"not meant for F32":                         initializer(header("w", typeFloat, 1), numbers(tensorInt64s, 1)),
		"cannot be the 1000000 numbers":             initializer(header("w", typeInt64, 1e6), numbers(tensorInt64s, 1)),
	} {
		t.Run(phrase, func(t *testing.T) {
			contents := open(t, modelOf(damaged, zeros("sound", 2)))
			wantOneFinding(t, contents, format.Damage, phrase)
			testkit.WantError(t, tensor.WhyUnreadable(find(t, contents, "w").Tensor))
			wantValues(t, find(t, contents, "sound"), 0, 0)
		})
	}
}

func TestTooFewOrTooManyVarintsFailTheRead(t *testing.T) {
	for _, values := range [][]int64{{300}, {1, 2, 3}} {
		contents := open(t, modelOf(initializer(header("w", typeInt64, 2), numbers(tensorInt64s, values...))))
		testkit.WantError(t, find(t, contents, "w").Tensor.Read64(t.Context(), tensor.Run(0, 1), make([]float64, 1)), "damaged")
	}
}

func TestACutOffFileKeepsItsWholeTensors(t *testing.T) {
	data := fixture(t, "exports/cnn.qdq.onnx.gz")
	whole := map[string][]float64{}
	for _, named := range open(t, data).Tensors {
		whole[named.Name] = tensortest.Float64s(t, named.Tensor)
	}
	graphEnd := bytes.LastIndex(data, []byte("\n\x05input")) + 8 // the graph's inputs follow its tensors
	readable := 0
	for size := graphEnd % 23; size <= graphEnd; size += 23 {
		contents, err := tryOpen(t, data[:size])
		if err != nil {
			testkit.WantError(t, err, "cut off")
			continue
		}
		wantOneFinding(t, contents, format.Damage, "cut off after")
		readable = 0
		for _, named := range contents.Tensors {
			if want, known := whole[named.Name]; known && tensor.WhyUnreadable(named.Tensor) == nil {
				wantValues(t, named, want...)
				readable++
			}
		}
	}
	if readable != len(whole) {
		t.Errorf("a file that lacks only its last bytes keeps %d of %d tensors", readable, len(whole))
	}
}

func TestZerosInPlaceOfTheEnd(t *testing.T) {
	contents := open(t, modelOf(zeros("w", 2), make([]byte, 100)))
	wantOneFinding(t, contents, format.Damage, "no valid number at byte")
	wantValues(t, find(t, contents, "w"), 0, 0)
}

func TestANameThatIsGivenTwice(t *testing.T) {
	contents := open(t, modelOf(zeros("w", 2), zeros("w#2", 1), zeros("w", 3)))
	wantOneFinding(t, contents, format.Warning, `the name "w"`)
	wantValues(t, find(t, contents, "w#3"), 0, 0, 0)
}

func nested(depth int) []byte {
	graph := zeros("deep", 2)
	for range depth {
		graph = operator("If", "", "flag", "out", message(nodeAttribute, message(attributeGraph, graph)))
	}
	return modelOf(graph)
}

func TestLimits(t *testing.T) {
	wantValues(t, find(t, openSound(t, nested(deepestGraph)), "deep"), 0, 0)
	for phrase, data := range map[string][]byte{
		"32 levels of subgraphs":   nested(deepestGraph + 1),
		"500,000 operators":        modelOf(bytes.Repeat(message(graphNode), mostOperators+1)),
		"500,000 tensors":          modelOf(bytes.Repeat(initializer(), mostTensors+1)),
		"65,536 bytes in one name": modelOf(zeros(strings.Repeat("w", longestName+1), 1)),
		"64 axes":                  modelOf(zeros("w", slices.Repeat([]int64{1}, mostAxes+1)...)),
		"not an ONNX model":        []byte("plain text"),
	} {
		_, err := tryOpen(t, data)
		testkit.WantError(t, err, phrase)
	}
}

func TestCyclesEnd(t *testing.T) {
	call := text(nodeType, "Again")
	again := message(modelFunction, text(functionName, "Again"), message(functionNode, call))
	data := modelOf(zeros("1", 2, 2), message(graphNode, call),
		operator("Identity", "", "a", "b"), operator("Identity", "", "b", "a"),
		operator("DequantizeLinear", "", "a,b", "c"), operator("MatMul", "", "d,1", "d"))
	steps := openSound(t, append(data, again...)).Operators.Steps
	if inner := steps[0].Subgraphs[0].Steps[0]; inner.Type != "Again" || inner.Subgraphs != nil {
		t.Errorf("the function holds %+v", inner)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"types.onnx", "exports/cnn.qlinear.onnx.gz", "exports/cnn.dynamic.onnx.gz"} {
		f.Add(fixture(f, name))
	}
	f.Add(nested(2))
	f.Add(nBits())
	f.Add(sparseOf("w", []int64{2, 3}, []float32{1, 2}, 1, 4))
	f.Add(modelOf(zeros("w_Q4", 2, 8), zeros("s", 2, 1), zeros("z_Q4", 2, 1),
		operator("GatherBlockQuantized", "", "w_Q4,i,s,z_Q4", "y", integer("block_size", 16), integer("bits", 4))))
	f.Add(modelOf(zeros("w_Bnb4", 16), zeros("s", 2), operator("MatMulBnb4", "/fc/MatMul", "x,w_Bnb4,s", "y",
		integer("K", 16), integer("N", 2), integer("block_size", 16), integer("quant_type", 1))))
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzzkit.LimitMemory(t, len(data))
		recognise(data)
		contents, err := tryOpen(t, data)
		if fuzzkit.Refused(t, err) {
			return
		}
		names := map[string]bool{}
		for _, named := range contents.Tensors {
			if names[named.Name] || !named.Tensor.Shape().Countable() {
				t.Fatalf("%q is listed twice, or has the shape %v", named.Name, named.Tensor.Shape())
			}
			names[named.Name] = true
			fuzzkit.ReadEnds(t, named.Tensor)
		}
	})
}
