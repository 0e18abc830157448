package pytorch

import (
	"cmp"
	"errors"
	"fmt"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const trustFirst = "give the file to torch.load only if you trust its source"

// bufferKey tells apart the buffers of a file. A storage has a key, and a NumPy array a place in the pickle.
type bufferKey struct {
	document *document
	key      string
	inline   storage.Span
	// wordSize is that by which it is swapped, or 0.
	wordSize int64
}

// lister makes tensors of blueprints, and decodes no buffer twice.
type lister struct {
	*saved
	buffers map[bufferKey]ndarray.Buffer
	losses  ndarray.Losses
}

func (s *saved) list() (*format.Contents, error) {
	unknown := unknownGlobals(s.documents)
	var w walker
	for _, d := range s.documents {
		w.walkDocument(d)
	}
	if w.err != nil || len(w.tensors) == 0 {
		return nil, s.explainNoTensors(w.err, unknown)
	}
	l := lister{saved: s, buffers: map[bufferKey]ndarray.Buffer{}}
	contents := &format.Contents{Tensors: make([]format.Named, len(w.tensors)), Metadata: w.settings.metadata()}
	names := ndarray.Names{}
	for i, one := range w.tensors {
		one.name = names.Claim(cmp.Or(one.name, ndarray.NameAfter(s.File)))
		contents.Tensors[i] = format.Named{Name: one.name, Tensor: l.tensorOf(one), Buffer: one.buffer || one.noNumbers}
	}
	markRoles(w.tensors, contents.Tensors)
	s.markSharing(w.tensors, contents.Tensors)
	contents.Metadata["(saved as)"] = s.form
	contents.Findings = s.findings
	if lost := l.losses.Findings(); len(lost) > 0 && len(s.findings) > 0 && s.findings[0].Severity == format.Damage {
		contents.Findings[0].Tensor = lost[0].Tensor // the cut has been reported
	} else {
		contents.Findings = append(contents.Findings, lost...)
	}
	if unknown != "" {
		named := fault.New(s.Name(), "the pickle names code that was not run: %s", unknown).WithCure(trustFirst)
		contents.Findings = append(contents.Findings, format.Finding{Severity: format.Warning, Code: format.PickledCode, Fault: named})
	}
	return contents, nil
}

func (s *saved) explainNoTensors(overLimit error, unknown string) error {
	problem := fault.New(s.Name(), "the pickle holds no tensors").WithCure("name a file of weights")
	if overLimit != nil {
		problem = fault.New(s.Name(), "the pickle %v", overLimit).WithCure(saveStateDict)
	}
	if unknown != "" {
		problem.Cause += ", and names code that was not run: " + unknown
	}
	return problem
}

func (l *lister) tensorOf(one *found) tensor.Tensor {
	var bytes int64
	if one.Shape.Countable() {
		bytes = one.Shape.Count() * one.Size
	}
	if one.Refusal != "" && one.defect == "" {
		return one.Refused(one.name, bytes)
	}
	values, err := l.valuesOf(one)
	if err == nil {
		return values
	}
	if explained := new(fault.Error); !errors.As(err, &explained) {
		err = fault.New(l.Name(), "the tensor %q %v", one.name, err).WithCure(writeAgain)
	}
	l.losses.Add(one.name, err)
	return one.Unreadable(bytes, err)
}

func (l *lister) valuesOf(one *found) (tensor.Tensor, error) {
	if one.defect != "" {
		return nil, errors.New(one.defect)
	}
	key := one.bufferKey()
	if l.isSwapped(one) {
		key.wordSize = one.WordSize()
	}
	buffer, known := l.buffers[key]
	if !known {
		var err error
		if buffer, err = l.bufferOf(one); err != nil {
			return nil, err
		}
		if key.wordSize > 0 {
			buffer = buffer.Swapped(l.Spool, one.Element)
		}
		l.buffers[key] = buffer
	}
	return one.Over(buffer)
}

func (f *found) bufferKey() bufferKey {
	if f.storage != nil {
		return bufferKey{document: f.document, key: f.storage.key}
	}
	return bufferKey{document: f.document, inline: f.inline.Span}
}

func (l *lister) bufferOf(one *found) (ndarray.Buffer, error) {
	if one.storage != nil {
		return one.document.storage(one.storage.key)
	}
	buffer := one.document.own
	if buffer.Span = one.inline.Span; !one.inline.Unicode || !one.Shape.Countable() {
		return buffer, nil
	}
	size := one.Shape.Count() * one.Size
	if size > buffer.Span.Length {
		return buffer, fmt.Errorf("has fewer than its %d bytes", size)
	}
	return buffer.Decoded(l.Spool, size, narrowText), nil
}

// isSwapped goes by the archive for a storage, and by its own type for a NumPy array.
func (s *saved) isSwapped(one *found) bool {
	return one.bigEndian || (s.bigEndian && one.storage != nil)
}
