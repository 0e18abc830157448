// Package gguf reads llama.cpp's container: typed metadata, a table of tensors, then their aligned data.
package gguf

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/quant/ggml"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	writeAgain   = "download the file again, or write it again with llama.cpp's tools"
	convertAgain = "convert the original model again with a current llama.cpp"
)

// Container describes the format.
var Container = format.Container{Name: "GGUF", Extensions: []string{".gguf"}, Recognise: recognise, Read: read}

func read(ctx context.Context, source format.Source) (*format.Contents, error) {
	h, err := readHeader(ctx, source.File)
	if err != nil {
		return nil, err
	}
	l := listing{header: h, file: source.File, source: fmt.Sprintf("%s:%016x", source.Identity(), h.hash())}
	filled := h.check(source.Size() - h.dataStart)
	contents := &format.Contents{
		Metadata: h.metadata.shown(),
		Config:   architectureOf(h.metadata).config(),
		Findings: l.findings(filled),
		Tensors:  make([]format.Named, len(h.entries)),
	}
	modelMetadata, err := wholeMetadata(ctx, source, h.metadata)
	if err != nil {
		return nil, err
	}
	arch := architectureOf(modelMetadata)
	for i, e := range h.entries {
		contents.Tensors[i] = format.Named{Name: e.name, Tensor: l.tensorOf(e)}
		arch.annotate(&contents.Tensors[i])
	}
	contents.Tensors = FoldGlobalScales(contents.Tensors)
	return contents, nil
}

// hash covers all that decides the tensors' values.
func (h *header) hash() uint64 {
	hash := xxh3.New()
	fmt.Fprintln(hash, h.dataStart)
	for _, e := range h.entries {
		fmt.Fprintf(hash, "%q %d %d %d\n", e.name, e.shape, e.number, e.offset)
	}
	return hash.Sum64()
}

// listing is a checked header with its file.
type listing struct {
	*header
	file   storage.File
	source string
}

func (l listing) tensorOf(e *entry) tensor.Tensor {
	known := ggml.TypeOf(e.number)
	if known != nil && e.defect == nil {
		return known.Tensor(l.file, l.source, min(l.dataStart+e.offset, l.file.Size()), e.shape)
	}
	dtype := ggml.RetiredName(e.number)
	why := fault.New(e.name, "ggml has dropped the type %s, so its values cannot be read", dtype).WithCure(convertAgain)
	if known != nil {
		dtype = known.Name
	} else if dtype == "" {
		dtype = tensor.DType(fmt.Sprintf("GGML_%d", e.number))
		why = fault.New(e.name, "the ggml type number %d is unknown, and may be that of a fork of llama.cpp", e.number).
			WithCure("look for a newer tmorph, or open another quantisation")
	}
	if e.defect != nil {
		why = l.faultOf(e)
	}
	return tensor.NewUnreadable(dtype, e.shape, e.bytes, why)
}

func (l listing) faultOf(e *entry) *fault.Error {
	cure := writeAgain
	if e.defect.Kind == format.CutOff {
		cure = format.DownloadAgain
	}
	return fault.New(l.file.Name(), "tensor %q %s", e.name, e.defect.Cause).WithCure("%s", cure)
}

func (l listing) findings(filled extent) []format.Finding {
	findings := l.damage(l.dataStart + filled.end)
	warn := func(cause string, args ...any) {
		odd := fault.New(l.file.Name(), cause+", so llama.cpp will refuse the file", args...).WithCure(writeAgain)
		findings = append(findings, format.Finding{Severity: format.Warning, Fault: odd})
	}
	if filled.afterGap != nil && len(findings) == 0 {
		warn("tensor %q does not start at the first aligned byte after the one before", filled.afterGap.name)
	}
	if len(l.repeatedKeys) > 0 {
		warn("the key %q is given more than once", l.repeatedKeys[0])
	}
	if stray := strayPart(l.file.Name(), l.metadata); stray != nil {
		findings = append(findings, format.Finding{Severity: format.Damage, Fault: stray})
	}
	return findings
}

// damage reports each kind of defect once, however many tensors have it.
func (l listing) damage(wantedSize int64) (findings []format.Finding) {
	var first [format.CutOff + 1]*entry
	var count [format.CutOff + 1]int
	for _, e := range l.entries {
		if e.defect == nil {
			continue
		}
		if count[e.defect.Kind]++; first[e.defect.Kind] == nil {
			first[e.defect.Kind] = e
		}
	}
	for kind, e := range first {
		if e == nil {
			continue
		}
		problem := l.faultOf(e)
		switch {
		case e.defect.Kind == format.CutOff:
			problem.Cause = fmt.Sprintf("the file is cut off after %s of %s bytes, which loses %d of its %d tensors",
				humanize.Comma(l.file.Size()), humanize.Comma(wantedSize), count[kind], len(l.entries))
		case count[kind] > 1:
			problem.Cause += fmt.Sprintf(" (%d tensors are affected)", count[kind])
		}
		findings = append(findings, format.Finding{Severity: format.Damage, Fault: problem, Tensor: e.name})
	}
	return findings
}
