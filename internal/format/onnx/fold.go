package onnx

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/quant"
	"tensormorph/internal/tensor"
)

// quantiserSuffix is what onnxruntime's quantisers add to the name of a weight.
var quantiserSuffix = regexp.MustCompile(`(_Transposed)?(_quantized|(_DQ)?_Q[248](G\d+)?|_Bnb4)$`)

// packing is the tensors of the file that one operator makes a weight of. Only the codes and scales are always there.
type packing struct {
	node                                     *node
	operand                                  operand
	codes, scales, zeros, groups, inputScale *entry
}

func (p packing) planes() []*entry {
	return slices.DeleteFunc([]*entry{p.codes, p.scales, p.zeros, p.groups, p.inputScale}, func(e *entry) bool { return e == nil })
}

// fold puts a logical tensor in the place of each packed weight. What does not fit together stays as it is stored.
func (m *model) fold(file string) []format.Finding {
	var findings []format.Finding
	misfits := 0
	for _, n := range m.nodes {
		for _, o := range n.operands() {
			p, found := m.packingOf(n, o)
			if !found {
				continue
			}
			err := m.replace(p)
			if err == nil || slices.ContainsFunc(p.planes(), isUnreadable) {
				continue
			}
			if misfits++; misfits == 1 {
				odd := fault.New(file, "tensor %q is listed as stored, since it does not fit its %s: %v", p.codes.Name, n.op, err)
				findings = append(findings, format.Finding{
					Severity: format.Warning, Code: format.PackingMismatch,
					Fault: odd.WithCure("quantise the model again"), Tensor: p.codes.Name,
				})
			}
		}
	}
	if misfits > 1 {
		findings[0].Fault.Cause += fmt.Sprintf(" (%d tensors are affected)", misfits)
	}
	return findings
}

func isUnreadable(e *entry) bool { return tensor.WhyUnreadable(e.Tensor) != nil }

// packingOf finds none where a scale or a zero point is computed, or is lost with the end of the file.
func (m *model) packingOf(n *node, o operand) (p packing, found bool) {
	p = packing{node: n, operand: o, codes: n.stored(o.input)}
	if n.is("DequantizeLinear") && p.codes == nil {
		// A quantised embedding dequantises only the rows that it has looked up.
		if scales := n.stored(o.scale); scales != nil && scales.Tensor.Shape().Count() == 1 {
			p.codes = n.input(o.input).origin("Gather", "Identity")
		}
	}
	if p.codes == nil || p.codes.folded || p.codes.absorbed {
		return p, false
	}
	found = true
	optional := func(index int) *entry {
		plane := n.stored(index)
		found = found && (n.input(index) == nil || plane != nil)
		return plane
	}
	p.scales, p.zeros, p.inputScale = optional(o.scale), optional(o.zero), optional(o.inputScale)
	switch {
	case n.is("MatMulNBits"):
		p.groups = optional(4)
	case n.is("MatMulInteger", "ConvInteger"):
		p.scales = scaleAfter(n)
	}
	isUnfit := func(plane *entry) bool { return plane.folded || plane == p.codes }
	return p, found && p.scales != nil && !slices.ContainsFunc(p.planes()[1:], isUnfit)
}

// scaleAfter finds the scale of an operator on integers, which knows none: its result is later multiplied by
// the product of the input's scale and the weight's.
func scaleAfter(n *node) *entry {
	for range longestChain {
		uses := n.consumers()
		if len(uses) == 0 || !uses[0].is("Cast", "Add", "Mul") {
			break
		}
		if n = uses[0].node; !n.is("Mul") {
			continue
		}
		factor := n.input(1 - uses[0].input)
		if factor == nil || factor.producer == nil || !factor.producer.is("Mul") {
			break
		}
		if scale := factor.producer.stored(1); scale != nil {
			return scale
		}
		return factor.producer.stored(0)
	}
	return nil
}

func (m *model) replace(p packing) error {
	name := p.codes.Name
	if short := quantiserSuffix.ReplaceAllString(name, ""); short != "" && m.taken[short] == 0 {
		name = short
	}
	scheme, summary, err := p.scheme()
	if err != nil {
		return err
	}
	if name == p.codes.Name {
		scheme.Packed.Name = ""
	}
	logical, err := quant.Dequantise(scheme)
	if err != nil {
		return err
	}
	if p.node.integer("weight_prepacked", 0) != 0 {
		why := fault.New(name, "is prepacked for one kind of processor, in a layout that is not decoded").
			WithCure("open the model as it was before prepacking")
		logical = tensor.NewUnreadable(logical.DType(), logical.Shape(), logical.Cost().Bytes, why)
	}
	for _, plane := range p.planes()[1:] {
		plane.absorbed = true
	}
	m.taken[name]++
	p.codes.Name, p.codes.Tensor, p.codes.folded = name, logical, true
	p.codes.Notes = append(p.codes.Notes, format.Note{Label: "Scheme", Text: p.node.op + ": " + summary})
	return nil
}

func factorOf(e *entry) quant.Factor {
	if e == nil {
		return quant.Factor{}
	}
	return quant.Factor{Name: e.Name, Stored: e.Tensor}
}

func (p packing) scheme() (s quant.Scheme, summary string, err error) {
	s = quant.Scheme{
		Packed: factorOf(p.codes), Scales: factorOf(p.scales), Zeros: factorOf(p.zeros),
		Groups: factorOf(p.groups), GlobalScale: factorOf(p.inputScale),
	}
	codes := p.codes.Tensor.DType()
	s.DType = schemeName(codes)
	switch {
	case p.node.is("MatMulNBits"):
		err = p.asNBits(&s)
	case p.node.is("MatMulBnb4"):
		err = p.asBnb4(&s)
	case p.node.is("GatherBlockQuantized"):
		err = p.asGatheredBlocks(&s)
	default:
		s.Blocks, err = p.blocks()
	}
	kind := string(codes)
	if s.Packing.Bits != 0 {
		kind = fmt.Sprint(s.Packing.Bits, "-bit")
	}
	return s, fmt.Sprintf("%s codes, with %s", kind, describeBlocks(s.Blocks)), err
}

// schemeName differs from the type of the codes, so that a folded weight does not pass for plain integers.
func schemeName(codes tensor.DType) tensor.DType {
	switch name := string(codes); {
	case strings.HasPrefix(name, "I"):
		return "INT" + codes[1:]
	case strings.HasPrefix(name, "U"):
		return "UINT" + codes[1:]
	case strings.HasPrefix(name, "F8"):
		return "FP8"
	}
	return "SCALED_" + codes
}

func describeBlocks(blocks []int64) string {
	var each []string
	for axis, size := range blocks {
		if size > 1 {
			return fmt.Sprintf("a scale for each block of %d", size)
		}
		if size == 1 {
			each = append(each, fmt.Sprint("axis ", axis))
		}
	}
	if each == nil {
		return "one scale"
	}
	return "a scale for each position of " + strings.Join(each, " and ")
}

// blocks says which values share a scale, for the operators whose codes have the shape of the weight.
func (p packing) blocks() ([]int64, error) {
	shape, scales := p.codes.Tensor.Shape(), p.scales.Tensor.Shape()
	if scales.Count() == 1 && (p.zeros == nil || p.zeros.Tensor.Shape().Count() == 1) {
		return nil, nil
	}
	if p.node.is("DequantizeLinear") {
		return blocksAlong(len(shape), p.node.integer("axis", 1), p.node.integer("block_size", 0))
	}
	switch p.node.axesOf(p.operand) {
	case inOut:
		return blocksAlong(len(shape), -1, 0)
	case lstmAxes:
		if len(scales) == 2 {
			return []int64{1, 0, 1}, nil
		}
	}
	return blocksAlong(len(shape), 0, 0)
}

// blocksAlong takes a size of 0 for one scale at each position of the axis.
func blocksAlong(rank int, axis, size int64) ([]int64, error) {
	if axis < -int64(rank) || axis >= int64(rank) || size < 0 {
		return nil, fmt.Errorf("a tensor of %d axes has no blocks of %d along axis %d", rank, size, axis)
	}
	blocks := slices.Repeat([]int64{min(size, 1)}, rank)
	blocks[(axis+int64(rank))%int64(rank)] = max(size, 1)
	return blocks, nil
}

// matrix reads the attributes of the operators that pack a matrix in blocks.
func (p packing) matrix() (shape tensor.Shape, blockSize int64, err error) {
	shape, blockSize = tensor.Shape{p.node.integer("N", 0), p.node.integer("K", 0)}, p.node.integer("block_size", 0)
	if !shape.Countable() || shape.Count() == 0 || blockSize <= 0 || blockSize > tensor.LargestCount {
		return nil, 0, errors.New("the attributes K, N and block_size are missing or out of range")
	}
	return shape, blockSize, nil
}

func (p packing) asNBits(s *quant.Scheme) error {
	shape, blockSize, err := p.matrix()
	if err != nil {
		return err
	}
	s.Blocks = []int64{1, blockSize}
	return p.unpackRows(s, shape, p.node.integer("bits", 4))
}

func (p packing) asGatheredBlocks(s *quant.Scheme) (err error) {
	shape := slices.Clone(p.codes.Tensor.Shape())
	s.Blocks, err = blocksAlong(len(shape), p.node.integer("quantize_axis", 1), p.node.integer("block_size", 128))
	if err != nil || p.codes.Tensor.DType() != tensor.U8 {
		return err
	}
	bits := p.node.integer("bits", 4)
	shape[len(shape)-1] *= 8 / max(bits, 1)
	return p.unpackRows(s, shape, bits)
}

// unpackRows reads unsigned codes in bytes, where each row begins a new byte. So do the rows of integer zero points.
func (p packing) unpackRows(s *quant.Scheme, shape tensor.Shape, bits int64) (err error) {
	if bits < 1 || bits > 8 {
		return fmt.Errorf("codes of %d bits are not decoded", bits)
	}
	s.DType = tensor.DType(fmt.Sprint("NBITS", bits))
	s.Packing = quant.Packing{Shape: shape, Bits: int(bits), Layout: quant.AlongRows}
	switch {
	case p.zeros == nil:
		s.Zeros.Constant = float32(int(1) << (bits - 1))
	case p.zeros.Tensor.DType().IsInteger():
		grid := slices.Clone(shape)
		for axis, size := range s.Blocks {
			grid[axis] = tensor.CeilDiv(shape[axis], min(max(size, 1), tensor.LargestCount))
		}
		stored := tensor.Plane{Role: "packed", Tensor: p.zeros.Tensor}
		s.Zeros.Values, err = quant.Unpack(stored, quant.Packing{Shape: grid, Bits: int(bits), Layout: quant.AlongRows})
	}
	return err
}
