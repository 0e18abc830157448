// Package onnx reads an ONNX model: one protobuf message, in which the tensors lie among the operators that use them.
//
// The file is parsed without its values, and its nodes are linked. Then packed weights are folded with their scales,
// and the operators around each tensor say what it is.
package onnx

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/encoding/protowire"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
)

const exportAgain = "download the file again, or export the model again"

// Container describes the format.
var Container = format.Container{Name: "ONNX", Extensions: []string{".onnx"}, Recognise: recognise, Read: read}

// recognise has no magic number to go by. It wants the fields of a model, up to a graph or a text that outlasts the head.
func recognise(head []byte) bool {
	const (
		newestPlausibleIR = 64
		longestProducer   = 1 << 10
	)
	others := []tag{modelDomain, modelVersion, modelDocString, modelOpset, modelMetadata, modelFunction}
	versioned := false
	for {
		key, size := protowire.ConsumeVarint(head)
		if size < 0 {
			return false
		}
		number, more := protowire.ConsumeVarint(head[size:])
		if more < 0 {
			return false
		}
		head = head[size+more:]
		switch t := tag(key); {
		case t == modelGraph:
			return versioned || (number > 0 && beginsGraph(head))
		case t == modelIRVersion && number > 0 && number <= newestPlausibleIR:
			versioned = true
		case (t == modelProducerName || t == modelProducerVersion) && number <= longestProducer:
		case !slices.Contains(others, t):
			return false
		}
		if tag(key).wireType() == bytesField {
			if number >= uint64(len(head)) {
				return versioned
			}
			head = head[number:]
		}
	}
}

// beginsGraph looks for a node with its first name, or an initializer with its shape.
func beginsGraph(head []byte) bool {
	if len(head) < 2 {
		return false
	}
	_, size := protowire.ConsumeVarint(head[1:])
	if size < 0 || len(head) <= 1+size {
		return false
	}
	outer, inner := tag(head[0]), tag(head[1+size])
	return (outer == graphNode && (inner == nodeInput || inner == nodeOutput)) ||
		(outer == graphInitializer && (inner == tensorDims || inner == tensorDims.packed()))
}

func read(ctx context.Context, source format.Source) (*format.Contents, error) {
	p := &parser{wire: wire{in: storage.NewReader(ctx, source.File, storage.Span{Length: source.Size()})}}
	p.model()
	broken, err := explainStop(source.File, p)
	if err != nil {
		return nil, err
	}
	m := link(p.main, p.functions)
	if broken != nil && len(m.tensors) == 0 {
		return nil, broken
	}
	contents := &format.Contents{Metadata: p.metadata, Operators: m.operators()}
	if broken != nil {
		broken.Cause += ", which loses whatever tensors come later"
		contents.Findings = []format.Finding{{Severity: format.Damage, Fault: broken}}
	}
	contents.Findings = append(contents.Findings, openTensors(ctx, source, m.tensors, broken)...)
	contents.Findings = append(contents.Findings, m.checkNames(source.Name())...)
	contents.Findings = append(contents.Findings, m.fold(source.Name())...)
	contents.Tensors = m.describe()
	return contents, ctx.Err()
}

// explainStop says why the parser ended early, if it did: as damage that what came before survives, or as a failure.
func explainStop(file storage.File, p *parser) (damage *fault.Error, failure error) {
	var malformed malformedError
	var limit limitError
	var explained *fault.Error
	switch {
	case p.err == nil:
	case errors.As(p.err, &explained):
		return nil, p.err
	case errors.As(p.err, &limit):
		return nil, fault.New(file.Name(), "holds %v, which is more than tmorph reads", limit).
			WithCure("simplify the graph, or open the model in another format")
	case errors.As(p.err, &malformed):
		damage = fault.New(file.Name(), "the file is damaged: %v", malformed).WithCure(exportAgain)
	case errors.Is(p.err, io.ErrUnexpectedEOF):
		damage = fault.New(file.Name(), "the file is cut off after %s", bytesOf(file.Size(), p.claimedSize)).
			WithCure(format.DownloadAgain)
	default:
		return nil, p.err
	}
	if p.main == nil {
		return nil, fault.New(file.Name(), "not an ONNX model, or one that is cut off or damaged before its graph").
			WithCure(exportAgain)
	}
	return damage, nil
}

func bytesOf(have, want int64) string {
	if want > have {
		return fmt.Sprintf("%s of at least %s bytes", humanize.Comma(have), humanize.Comma(want))
	}
	return humanize.Comma(have) + " bytes"
}
