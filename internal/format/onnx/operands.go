package onnx

// absent marks an input that an operator does not have.
const absent = -1

// axes says how an operator reads a weight.
type axes int

const (
	unknownAxes axes = iota
	inOut            // [in, out], with a scale for each column
	outIn            // [out, in…], with a scale for each row
	byTransB         // Gemm's: inOut, unless the attribute transB is set
	table            // rows are looked up
	lstmAxes         // [direction, in, out], with a scale for each direction or each of its columns
)

// operand says which inputs of an operator make one parameter.
type operand struct {
	input int
	leaf  string // the last word of its name
	axes  axes
	// scale and zero are the inputs that dequantise it. inputScale is a further factor of the scale.
	scale, zero, inputScale int
}

const (
	weightLeaf = "weight"
	biasLeaf   = "bias"
	// runningPrefix begins the leaves that are statistics, and not trained.
	runningPrefix = "running_"
)

func plain(input int, leaf string, axes axes) operand {
	return operand{input: input, leaf: leaf, axes: axes, scale: absent, zero: absent, inputScale: absent}
}

func weight(input int, axes axes) operand { return plain(input, weightLeaf, axes) }

func bias(input int) operand { return plain(input, biasLeaf, unknownAxes) }

func (o operand) scaled(scale, zero int) operand {
	o.scale, o.zero = scale, zero
	return o
}

// summedBias is added to a sum of products of codes, so its scale is the weight's times the input's.
func summedBias(input, weightScale, inputScale int) operand {
	return operand{input: input, leaf: biasLeaf, scale: weightScale, zero: absent, inputScale: inputScale}
}

var (
	normOperands      = []operand{weight(1, unknownAxes), bias(2)}
	recurrentOperands = []operand{plain(1, "W", unknownAxes), plain(2, "R", unknownAxes), plain(3, "B", unknownAxes)}
	// Either side of an elementwise operator may be a tensor of the file, and neither need be a parameter.
	pairOperands = []operand{plain(0, "", unknownAxes).scaled(1, 2), plain(3, "", unknownAxes).scaled(4, 5)}
)

// operandsByType holds the operators that take parameters, the standard's and onnxruntime's.
var operandsByType = map[string][]operand{
	"MatMul":                       {weight(1, inOut)},
	"FusedMatMul":                  {weight(1, byTransB)},
	"Gemm":                         {weight(1, byTransB), bias(2)},
	"Attention":                    {weight(1, inOut), bias(2)},
	"Conv":                         {weight(1, outIn), bias(2)},
	"FusedConv":                    {weight(1, outIn), bias(2)},
	"ConvTranspose":                {weight(1, unknownAxes), bias(2)},
	"Gather":                       {weight(0, table)},
	"PRelu":                        {weight(1, unknownAxes)},
	"GroupNormalization":           normOperands,
	"LayerNormalization":           normOperands,
	"RMSNormalization":             normOperands,
	"SimplifiedLayerNormalization": normOperands,
	"GRU":                          recurrentOperands,
	"LSTM":                         recurrentOperands,
	"RNN":                          recurrentOperands,
	"BatchNormalization": {
		weight(1, unknownAxes), bias(2), plain(3, runningPrefix+"mean", unknownAxes), plain(4, runningPrefix+"var", unknownAxes),
	},

	"MatMulNBits":           {weight(1, outIn).scaled(2, 3), bias(5)},
	"MatMulBnb4":            {weight(1, outIn).scaled(2, absent)},
	"GatherBlockQuantized":  {weight(0, table).scaled(2, 3)},
	"MatMulInteger":         {weight(1, inOut).scaled(absent, 3)},
	"ConvInteger":           {weight(1, outIn).scaled(absent, 3)},
	"MatMulIntegerToFloat":  {weight(1, inOut).scaled(3, 5), bias(6)},
	"DynamicQuantizeMatMul": {weight(1, inOut).scaled(2, 3), bias(4)},
	"QAttention":            {weight(1, inOut).scaled(4, 7), bias(2)},
	"QLinearMatMul":         {weight(3, inOut).scaled(4, 5)},
	"QLinearConv":           {weight(3, outIn).scaled(4, 5), summedBias(8, 4, 1)},
	"QGemm":                 {weight(3, byTransB).scaled(4, 5), summedBias(6, 4, 1)},
	"QLinearAdd":            pairOperands,
	"QLinearMul":            pairOperands,
	"DequantizeLinear":      pairOperands[:1],
	"DynamicQuantizeLSTM": {
		plain(1, "W", lstmAxes).scaled(8, 9), plain(2, "R", lstmAxes).scaled(10, 11), plain(3, "B", unknownAxes),
	},
}

func (n *node) operands() []operand {
	if !n.isBuiltIn() {
		return nil
	}
	return operandsByType[n.op]
}

// operand says which parameter a use makes of a value, if any.
func (u use) operand() (operand, bool) {
	for _, o := range u.operands() {
		if o.input == u.input && o.leaf != "" {
			return o, true
		}
	}
	return operand{}, false
}

func (n *node) axesOf(o operand) axes {
	switch {
	case o.axes != byTransB:
		return o.axes
	case n.integer("transB", 0) != 0:
		return outIn
	}
	return inOut
}
