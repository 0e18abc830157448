// Package safetensors reads the header of a safetensors file: an 8-byte length, that much JSON, then the data.
package safetensors

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	lengthSize = 8
	// largestHeader is the format's own limit.
	largestHeader = 100_000_000
	// firstRead holds most headers, which saves a round trip to a remote file.
	firstRead = 64 << 10

	writeAgain = "download the file again, or write it again with the safetensors library"
)

var firstReads = sync.Pool{New: func() any { return new([firstRead]byte) }}

// Container describes the format.
var Container = format.Container{
	Name:       "safetensors",
	Extensions: []string{".safetensors"},
	Recognise:  looksLikeSafetensors,
	Read: func(ctx context.Context, source format.Source) (*format.Contents, error) {
		return Read(ctx, source.File)
	},
}

// Read lists a file's tensors. It fails only if the header as a whole is unreadable: damage to single tensors
// is reported in the findings, and leaves the others readable.
func Read(ctx context.Context, file storage.File) (*format.Contents, error) {
	header, err := readHeader(ctx, file)
	if err != nil {
		return nil, err
	}
	entries, metadata, err := parseHeader(header)
	if err != nil {
		return nil, fault.New(file.Name(), "the safetensors header is damaged: %v", err).WithCure(writeAgain)
	}
	r := reader{
		file:      file,
		source:    fmt.Sprintf("%s:%016x", file.Identity(), xxh3.Hash(header)),
		dataStart: lengthSize + int64(len(header)),
	}
	described, unclaimed := checkEntries(entries, file.Size()-r.dataStart)
	contents := &format.Contents{Metadata: metadata, Tensors: make([]format.Named, len(entries))}
	for i, e := range entries {
		contents.Tensors[i] = format.Named{Name: e.name, Tensor: r.tensorOf(e)}
	}
	contents.Findings = r.damage(entries, r.dataStart+described)
	if unclaimed += file.Size() - r.dataStart - described; unclaimed > 0 && len(contents.Findings) == 0 {
		odd := fault.New(file.Name(), "%s bytes belong to no tensor, so the safetensors library will refuse the file",
			humanize.Comma(unclaimed)).WithCure(writeAgain)
		contents.Findings = append(contents.Findings, format.Finding{Severity: format.Warning, Fault: odd})
	}
	return contents, nil
}

func readHeader(ctx context.Context, file storage.File) ([]byte, error) {
	first := firstReads.Get().(*[firstRead]byte)
	defer firstReads.Put(first)
	head := first[:min(file.Size(), firstRead)]
	if err := file.ReadAt(ctx, head, 0); err != nil {
		return nil, err
	}
	if !looksLikeSafetensors(head) {
		return nil, explainOther(file, head)
	}
	end := lengthSize + int64(binary.LittleEndian.Uint64(head))
	if end > file.Size() {
		return nil, fault.New(file.Name(), "the file is cut off inside its header, after %s of %s bytes",
			humanize.Comma(file.Size()), humanize.Comma(end)).WithCure(format.DownloadAgain)
	}
	header := make([]byte, end-lengthSize)
	if have := copy(header, head[lengthSize:]); have < len(header) {
		if err := file.ReadAt(ctx, header[have:], int64(len(head))); err != nil {
			return nil, err
		}
	}
	return header, nil
}

func looksLikeSafetensors(head []byte) bool {
	return len(head) >= lengthSize && binary.LittleEndian.Uint64(head) <= largestHeader && opensObject(head)
}

func opensObject(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head[lengthSize:], " \t\r\n"), []byte("{"))
}

func explainOther(file storage.File, head []byte) error {
	if impostor := format.Impostor(file.Name(), head); impostor != nil {
		return impostor
	}
	switch {
	case len(head) <= lengthSize:
		return fault.New(file.Name(), "the file is cut off after %d bytes", len(head)).WithCure(format.DownloadAgain)
	case opensObject(head):
		return fault.New(file.Name(), "the header claims %d bytes, and safetensors allows %s",
			binary.LittleEndian.Uint64(head), humanize.Comma(largestHeader)).WithCure(writeAgain)
	}
	return fault.New(file.Name(), "not a safetensors file").
		WithCure("name a .safetensors file, a shard index or a model's folder")
}

type reader struct {
	file      storage.File
	source    string
	dataStart int64
}

func (r reader) tensorOf(e *entry) tensor.Tensor {
	if e.defect != nil {
		shape := e.Shape
		if !shape.Countable() {
			shape = tensor.Shape{0}
		}
		return tensor.NewUnreadable(e.DType, shape, shape.Count()*int64(e.DType.Bits())/8, r.faultOf(e))
	}
	if e.DType.Decodable() {
		return tensor.NewStored(r.file, r.source, r.dataStart+e.begin(), e.DType, e.Shape)
	}
	why := fault.New(e.name, "the dtype %q is unknown", e.DType).WithCure("look for a newer tmorph")
	if e.DType.Bits() > 0 {
		why = fault.New(e.name, "safetensors defines no bit order for %s, so its values cannot be read", e.DType).
			WithCure("convert the tensor with the tool that wrote it")
	}
	return tensor.NewUnreadable(e.DType, e.Shape, e.end()-e.begin(), why)
}

func (r reader) faultOf(e *entry) *fault.Error {
	cure := writeAgain
	if e.defect.Kind == format.CutOff {
		cure = format.DownloadAgain
	}
	return fault.New(r.file.Name(), "tensor %q %s", e.name, e.defect.Cause).WithCure("%s", cure)
}

// damage reports each kind of defect once, however many tensors have it.
func (r reader) damage(entries []*entry, wantedSize int64) []format.Finding {
	var byKind [format.CutOff + 1][]*entry
	for _, e := range entries {
		if e.defect != nil {
			byKind[e.defect.Kind] = append(byKind[e.defect.Kind], e)
		}
	}
	var findings []format.Finding
	for kind, damaged := range byKind {
		if len(damaged) == 0 {
			continue
		}
		problem := r.faultOf(damaged[0])
		if format.DefectKind(kind) == format.CutOff {
			problem.Cause = fmt.Sprintf("the file is cut off after %s of %s bytes, which loses %d of its %d tensors",
				humanize.Comma(r.file.Size()), humanize.Comma(wantedSize), len(damaged), len(entries))
		} else if len(damaged) > 1 {
			problem.Cause += fmt.Sprintf(" (%d tensors are affected)", len(damaged))
		}
		findings = append(findings, format.Finding{Severity: format.Damage, Fault: problem, Tensor: damaged[0].name})
	}
	return findings
}
