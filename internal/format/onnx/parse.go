package onnx

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	deepestGraph    = 32
	mostOperators   = 500_000
	mostTensors     = 500_000
	mostListItems   = 8_000_000 // inputs, outputs, attributes and entries of metadata, in all
	mostText        = 256 << 20 // bytes of names and metadata, in all
	longestName     = 64 << 10
	longestMetadata = 16 << 20 // a longer value is left out
)

// The fields of onnx.proto that are read.
const (
	modelIRVersion       = 1<<3 | varintField
	modelProducerName    = 2<<3 | bytesField
	modelProducerVersion = 3<<3 | bytesField
	modelDomain          = 4<<3 | bytesField
	modelVersion         = 5<<3 | varintField
	modelDocString       = 6<<3 | bytesField
	modelGraph           = 7<<3 | bytesField
	modelOpset           = 8<<3 | bytesField
	modelMetadata        = 14<<3 | bytesField
	modelFunction        = 25<<3 | bytesField

	opsetDomain  = 1<<3 | bytesField
	opsetVersion = 2<<3 | varintField

	entryKey   = 1<<3 | bytesField
	entryValue = 2<<3 | bytesField

	graphNode        = 1<<3 | bytesField
	graphName        = 2<<3 | bytesField
	graphInitializer = 5<<3 | bytesField
	graphInput       = 11<<3 | bytesField
	graphOutput      = 12<<3 | bytesField
	graphSparse      = 15<<3 | bytesField

	valueInfoName = 1<<3 | bytesField

	functionName   = 1<<3 | bytesField
	functionInput  = 4<<3 | bytesField
	functionOutput = 5<<3 | bytesField
	functionNode   = 7<<3 | bytesField
	functionDomain = 10<<3 | bytesField

	nodeInput     = 1<<3 | bytesField
	nodeOutput    = 2<<3 | bytesField
	nodeName      = 3<<3 | bytesField
	nodeType      = 4<<3 | bytesField
	nodeAttribute = 5<<3 | bytesField
	nodeDomain    = 7<<3 | bytesField
	nodeMetadata  = 9<<3 | bytesField

	attributeName    = 1<<3 | bytesField
	attributeFloat   = 2<<3 | fixed32Field
	attributeInt     = 3<<3 | varintField
	attributeString  = 4<<3 | bytesField
	attributeTensor  = 5<<3 | bytesField
	attributeGraph   = 6<<3 | bytesField
	attributeFloats  = 7<<3 | fixed32Field
	attributeInts    = 8<<3 | varintField
	attributeStrings = 9<<3 | bytesField
	attributeGraphs  = 11<<3 | bytesField
	attributeSparse  = 22<<3 | bytesField
)

// scopesKey is where torch's newer exporter keeps the modules that a node was called in.
const scopesKey = "pkg.torch.onnx.name_scopes"

// graph is a graph, or the body of a function.
type graph struct {
	name, domain    string
	inputs, outputs []string
	initializers    []*record
	nodes           []*node
}

// node is one operator.
type node struct {
	name, op, domain string
	inputs, outputs  []string
	integers         []integerAttribute
	subgraphs        []*graph
	constant         *record // the value of a Constant
	scopes           string  // what scopesKey holds

	// Set by link. An input that is left out is nil.
	order   int
	in, out []*value
}

type integerAttribute struct {
	name  string
	value int64
}

func (n *node) integer(name string, otherwise int64) int64 {
	for _, attribute := range n.integers {
		if attribute.name == name {
			return attribute.value
		}
	}
	return otherwise
}

// limitError says that a file holds more of something than is read.
type limitError struct {
	most int64
	what string
}

func (e limitError) Error() string {
	return fmt.Sprintf("more than %s %s", humanize.Comma(e.most), e.what)
}

// parser reads the structure of a model, and passes over the values of its tensors.
type parser struct {
	wire
	main      *graph
	functions []*graph
	metadata  map[string]string
	// claimedSize is where the last field of the model says that it ends.
	claimedSize int64

	operators, tensors, listItems, textBytes int64
}

func (p *parser) count(counter *int64, more, most int64, what string) {
	if *counter += more; *counter > most {
		p.fail(limitError{most, what})
	}
}

func (p *parser) countListItem() {
	p.count(&p.listItems, 1, mostListItems, "inputs, outputs, attributes and entries of metadata")
}

func (p *parser) text(f field) string {
	if f.payload.Length > p.in.Left() {
		p.fail(io.ErrUnexpectedEOF)
		return ""
	}
	if f.payload.Length > longestMetadata {
		return fmt.Sprintf("(%s of text)", humanize.IBytes(uint64(f.payload.Length)))
	}
	if p.count(&p.textBytes, f.payload.Length, mostText, "bytes of names and metadata"); p.err != nil {
		return ""
	}
	text := make([]byte, f.payload.Length)
	_, err := io.ReadFull(p.in, text)
	p.fail(err)
	return string(text)
}

func (p *parser) name(f field) string {
	if f.payload.Length > longestName && f.payload.Length <= p.in.Left() {
		p.fail(limitError{longestName, "bytes in one name"})
		return ""
	}
	return p.text(f)
}

func (p *parser) appendName(names []string, f field) []string {
	p.countListItem()
	return append(names, p.name(f))
}

// entry reads a key and its value. Given the only key of interest, it may pass over the values of others.
func (p *parser) entry(message field, wanted string) (key, value string) {
	p.countListItem()
	for f := range p.fields(message.payload.End()) {
		if f.tag == entryKey {
			key = p.name(f)
		} else if f.tag == entryValue && (wanted == "" || key == "" || key == wanted) {
			value = p.text(f)
		}
	}
	return key, value
}

func (p *parser) model() {
	p.metadata = map[string]string{}
	textKeys := map[tag]string{
		modelProducerName: "producer_name", modelProducerVersion: "producer_version",
		modelDomain: "domain", modelDocString: "doc_string",
	}
	var opsets []string
	for f := range p.fields(untilEOF) {
		p.claimedSize = f.payload.End()
		switch f.tag {
		case modelIRVersion:
			p.describe("ir_version", strconv.FormatUint(f.varint, 10))
		case modelVersion:
			p.describe("model_version", strconv.FormatInt(int64(f.varint), 10))
		case modelProducerName, modelProducerVersion, modelDomain, modelDocString:
			p.describe(textKeys[f.tag], p.text(f))
		case modelOpset:
			opsets = append(opsets, p.opset(f))
		case modelMetadata:
			p.describe(p.entry(f, ""))
		case modelGraph:
			// Protobuf merges a message that comes twice.
			if p.main == nil {
				p.main = &graph{}
			}
			p.graph(p.main, f, 0)
		case modelFunction:
			p.functions = append(p.functions, p.function(f))
		}
	}
	p.describe("opset_import", strings.Join(opsets, ", "))
}

func (p *parser) describe(key, value string) {
	if value != "" {
		p.metadata[key] = value
	}
}

func (p *parser) opset(message field) string {
	p.countListItem()
	var domain string
	var version uint64
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case opsetDomain:
			domain = p.name(f)
		case opsetVersion:
			version = f.varint
		}
	}
	if domain == "" {
		domain = standardDomain
	}
	return fmt.Sprintf("%s %d", domain, version)
}
