package quant

import (
	"encoding/json"
	"slices"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

var fuzzedTypes = []tensor.DType{
	tensor.U8, tensor.I8, tensor.I16, tensor.I32, tensor.U32, tensor.I64, tensor.F16, tensor.F32, tensor.F64,
	tensor.F4, tensor.F8E4M3, tensor.F8E8M0, tensor.F6E2M3, tensor.Bool, tensor.C64, "Q4_K",
}

// mutate applies one edit of three bytes: which tensor, what to change, and to what.
func (f *fixture) mutate(edit, noise []byte) {
	if len(f.stored) == 0 {
		return
	}
	place, value := int(edit[0])%len(f.stored), int64(edit[2])
	named := &f.stored[place]
	dtype, shape := named.Tensor.DType(), slices.Clone(named.Tensor.Shape())
	switch edit[1] % 8 {
	case 0:
		f.stored = slices.Delete(f.stored, place, place+1)
		return
	case 1:
		dtype = fuzzedTypes[int(value)%len(fuzzedTypes)]
	case 2:
		shape = append(shape, value%4)
	case 3:
		shape = shape[min(1, len(shape)):]
	case 4:
		named.Tensor = f.stored[int(value)%len(f.stored)].Tensor
		return
	case 5, 6:
		if len(shape) > 0 {
			shape[int(edit[1]/8)%len(shape)] = value
		}
	}
	if shape.Count() > 1<<16 || len(shape) > 8 {
		return
	}
	data := make([]byte, tensor.CeilDiv(shape.Count()*int64(dtype.Bits()), 8))
	copy(data, noise)
	named.Tensor = tensor.NewStored(storage.NewMemoryFile("noise", data), "noise", 0, dtype, shape)
	if !dtype.Decodable() {
		named.Tensor = tensor.NewUnreadable(dtype, shape, int64(len(data)), errNotPacked)
	}
}

// FuzzFold changes the types, shapes and bytes of real planes, and their config, since random files fold nothing.
func FuzzFold(f *testing.F) {
	var fixtures []*fixture
	for i, name := range fixtureNames() {
		fixtures = append(fixtures, load(f, name))
		config := testkit.Must(json.Marshal(fixtures[i].settings.Config))
		f.Add(uint8(i), config, []byte{}, []byte{}, []byte{})
		f.Add(uint8(i), []byte{}, []byte{1, 5, 1, 2, 7, 0}, []byte(`{"shape": [6, 64], "blocksize": 32}`), []byte{})
	}
	f.Fuzz(func(t *testing.T, number uint8, config, edits, noise, swaps []byte) {
		config = fuzzkit.Swapped(config, swaps)
		fuzzkit.LimitMemory(t, len(config)+len(edits)+len(noise))
		changed := &fixture{stored: slices.Clone(fixtures[int(number)%len(fixtures)].stored)}
		if json.Unmarshal(config, &changed.settings.Config) != nil {
			changed.settings.Config = nil
		}
		for ; len(edits) >= 3; edits = edits[3:] {
			changed.mutate(edits, noise)
		}
		folded, _ := changed.fold(t)
		for _, named := range folded {
			readEverything(t, named)
		}
	})
}

func readEverything(t *testing.T, named format.Named) {
	count := named.Tensor.Shape().Count()
	named.Tensor.Identity()
	if count == 0 || tensor.WhyUnreadable(named.Tensor) != nil {
		return
	}
	if count > 8*named.Tensor.Cost().Bytes {
		t.Fatalf("%s has %d values in %d bytes", named.Name, count, named.Tensor.Cost().Bytes)
	}
	err := named.Tensor.Read32(t.Context(), tensor.Run(0, count), make([]float32, count))
	if err == nil {
		_, err = named.Tensor.Scalar(t.Context(), count-1)
	}
	// Only a group index or a mask can be found wrong once values are read.
	if err != nil && planeOf(named.Tensor, "groups") == nil && planeOf(named.Tensor, "mask") == nil {
		t.Fatalf("%s: %v", named.Name, err)
	}
	if codes := planeOf(named.Tensor, "codes"); codes != nil {
		tensortest.Float32s(t, codes)
	}
}
