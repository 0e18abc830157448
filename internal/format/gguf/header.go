package gguf

import (
	"bytes"
	"context"
	"math"
	"math/bits"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	magic            = "GGUF"
	defaultAlignment = 32
	// The fewest bytes that a key with its value, and a tensor's entry, take.
	smallestPair  = 13
	smallestEntry = 24
)

// header is all that precedes the tensors' data.
type header struct {
	metadata     metadata
	repeatedKeys []string
	entries      []*entry
	alignment    int64
	dataStart    int64
}

// entry is what the header says of one tensor.
type entry struct {
	name   string
	shape  tensor.Shape // row-major
	number uint32       // of its type
	offset int64        // from the start of the data

	bytes  int64
	defect *format.Defect
}

func recognise(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

func readHeader(ctx context.Context, file storage.File) (*header, error) {
	s := &scanner{file: file, reader: storage.NewReader(ctx, file, storage.Span{Length: min(file.Size(), largestHeader)})}
	if start := s.text(uint64(min(file.Size(), int64(len(magic))))); s.err == nil && start != magic {
		return nil, explainOther(ctx, file)
	}
	s.checkVersion()
	tensors, keys := s.uint64(), s.uint64()
	if !s.within(tensors, mostTensors, "tensors") || !s.within(keys, mostKeys, "keys") ||
		!s.has(keys*smallestPair+tensors*smallestEntry, 1) {
		return nil, s.err
	}
	h := &header{metadata: metadata{}}
	for ; keys > 0 && s.err == nil; keys-- {
		h.addPair(s)
	}
	for ; tensors > 0 && s.err == nil; tensors-- {
		h.entries = append(h.entries, s.entry())
	}
	h.alignment = s.alignment(h.metadata)
	h.dataStart = h.aligned(s.reader.Position())
	return h, s.err
}

func (h *header) aligned(offset int64) int64 {
	return tensor.CeilDiv(offset, h.alignment) * h.alignment
}

func (h *header) addPair(s *scanner) {
	key := s.name()
	found := s.value(s.valueType(), 0)
	if _, repeated := h.metadata[key]; repeated {
		h.repeatedKeys = append(h.repeatedKeys, key)
		return
	}
	h.metadata[key] = found
}

func (s *scanner) checkVersion() {
	version, name := s.uint32(), s.file.Name()
	switch swapped := bits.ReverseBytes32(version); {
	case s.err != nil || version == 2 || version == 3:
	case version == 1:
		s.err = fault.New(name, "GGUF version 1, which llama.cpp and tmorph do not read").WithCure(convertAgain)
	case swapped >= 1 && swapped <= 3:
		s.err = fault.New(name, "a big-endian GGUF file, which tmorph does not read").
			WithCure("open a little-endian one, or convert a copy with `gguf-convert-endian FILE little`")
	default:
		s.err = fault.New(name, "GGUF version %d, where tmorph reads 2 and 3", version).
			WithCure("look for a newer tmorph, or download the file again")
	}
}

func (s *scanner) entry() *entry {
	e := &entry{name: s.name()}
	if rank := s.uint32(); s.within(uint64(rank), largestRank, "axes for a tensor") {
		e.shape = make(tensor.Shape, rank)
	}
	for axis := range e.shape {
		e.shape[axis] = int64(s.uint64())
	}
	// ggml lists the innermost axis first.
	slices.Reverse(e.shape)
	e.number, e.offset = s.uint32(), int64(s.uint64())
	return e
}

func (s *scanner) alignment(m metadata) int64 {
	stated, present := m["general.alignment"]
	if !present {
		return defaultAlignment
	}
	alignment := m.number("general.alignment")
	if fraction, _ := math.Frexp(alignment); fraction != 0.5 || alignment < 1 || alignment > math.MaxUint32 {
		s.fail("has the alignment %.40q, which is no 32-bit power of two", stated.text)
		return defaultAlignment
	}
	return int64(alignment)
}

func explainOther(ctx context.Context, file storage.File) error {
	head := make([]byte, min(file.Size(), format.HeadSize))
	if err := file.ReadAt(ctx, head, 0); err != nil {
		return err
	}
	if impostor := format.Impostor(file.Name(), head); impostor != nil {
		return impostor
	}
	// Those formats wrote their magic as a little-endian number.
	if start := string(head[:min(len(head), 4)]); start == "lmgg" || start == "fmgg" || start == "tjgg" {
		return fault.New(file.Name(), "a file in one of the ggml formats that came before GGUF").WithCure(convertAgain)
	}
	return fault.New(file.Name(), "not a GGUF file").
		WithCure("download it again; if it comes in pieces such as .part1of2, join them with cat")
}
