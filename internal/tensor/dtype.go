package tensor

// DType is how one value is stored. The names are those of safetensors. A name outside this list still
// describes a tensor, which can be listed and not read.
type DType string

// The plain types.
const (
	Bool       DType = "BOOL"
	F4         DType = "F4"
	F6E2M3     DType = "F6_E2M3"
	F6E3M2     DType = "F6_E3M2"
	U8         DType = "U8"
	I8         DType = "I8"
	F8E5M2     DType = "F8_E5M2"
	F8E4M3     DType = "F8_E4M3"
	F8E8M0     DType = "F8_E8M0"
	F8E4M3FNUZ DType = "F8_E4M3FNUZ"
	F8E5M2FNUZ DType = "F8_E5M2FNUZ"
	I16        DType = "I16"
	U16        DType = "U16"
	F16        DType = "F16"
	BF16       DType = "BF16"
	I32        DType = "I32"
	U32        DType = "U32"
	F32        DType = "F32"
	C64        DType = "C64"
	F64        DType = "F64"
	I64        DType = "I64"
	U64        DType = "U64"
)

// Unknown is the type of a tensor of which only the name is left. Its shape means nothing.
const Unknown DType = "?"

type class uint8

const (
	classUnknown class = iota
	classBool
	classUnsigned
	classSigned
	classFloat
	classComplex
)

type traits struct {
	bits     int
	class    class
	exponent int // width of a float's exponent field
}

var traitsOf = map[DType]traits{
	Bool:       {8, classBool, 0},
	U8:         {8, classUnsigned, 0},
	U16:        {16, classUnsigned, 0},
	U32:        {32, classUnsigned, 0},
	U64:        {64, classUnsigned, 0},
	I8:         {8, classSigned, 0},
	I16:        {16, classSigned, 0},
	I32:        {32, classSigned, 0},
	I64:        {64, classSigned, 0},
	F4:         {4, classFloat, 2},
	F6E2M3:     {6, classFloat, 2},
	F6E3M2:     {6, classFloat, 3},
	F8E5M2:     {8, classFloat, 5},
	F8E4M3:     {8, classFloat, 4},
	F8E8M0:     {8, classFloat, 8},
	F8E4M3FNUZ: {8, classFloat, 4},
	F8E5M2FNUZ: {8, classFloat, 5},
	F16:        {16, classFloat, 5},
	BF16:       {16, classFloat, 8},
	F32:        {32, classFloat, 8},
	F64:        {64, classFloat, 11},
	C64:        {64, classComplex, 0},
}

// Bits is the width of one value, or 0 for an unknown type.
func (d DType) Bits() int { return traitsOf[d].bits }

// IsInteger reports whether values are whole numbers, booleans included.
func (d DType) IsInteger() bool {
	class := traitsOf[d].class
	return class == classBool || class == classUnsigned || class == classSigned
}

// FitsFloat32 reports whether float32 holds every value of the type exactly.
func (d DType) FitsFloat32() bool {
	return d == F32 || d.Bits() <= 16
}
