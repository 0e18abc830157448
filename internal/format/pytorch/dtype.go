package pytorch

import (
	"strings"

	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/format/pickle"
	"tensormorph/internal/tensor"
)

func quantised(dtype tensor.DType, size int64) ndarray.Element {
	return ndarray.Element{DType: dtype, Size: size, Refusal: "is one of torch's quantised tensors, which are not decoded"}
}

func opaque(dtype tensor.DType, size int64) ndarray.Element {
	return ndarray.Element{DType: dtype, Size: size, Refusal: "holds bits to which torch gives no meaning"}
}

// torchTypes has each dtype, with the class of its storage where it has one. The others lie in untyped bytes.
var torchTypes = []struct {
	dtype, class string
	element      ndarray.Element
}{
	{"float64", "Double", ndarray.Plain(tensor.F64)},
	{"float32", "Float", ndarray.Plain(tensor.F32)},
	{"float16", "Half", ndarray.Plain(tensor.F16)},
	{"bfloat16", "BFloat16", ndarray.Plain(tensor.BF16)},
	{"int64", "Long", ndarray.Plain(tensor.I64)},
	{"int32", "Int", ndarray.Plain(tensor.I32)},
	{"int16", "Short", ndarray.Plain(tensor.I16)},
	{"int8", "Char", ndarray.Plain(tensor.I8)},
	{"uint8", "Byte", ndarray.Plain(tensor.U8)},
	{"uint8", "Untyped", ndarray.Plain(tensor.U8)},
	{"bool", "Bool", ndarray.Plain(tensor.Bool)},
	{"complex64", "ComplexFloat", ndarray.Plain(tensor.C64)},
	{"complex128", "ComplexDouble", ndarray.Complex128},
	{"qint8", "QInt8", quantised("qint8", 1)},
	{"qint32", "QInt32", quantised("qint32", 4)},
	{"quint8", "QUInt8", quantised("quint8", 1)},
	{"quint4x2", "QUInt4x2", quantised("quint4x2", 1)},
	{"quint2x4", "QUInt2x4", quantised("quint2x4", 1)},
	{"bits8", "", opaque("bits8", 1)},
	{"bits16", "", opaque("bits16", 2)},
	{"bits1x8", "", opaque("bits1x8", 1)},
	{"bits2x4", "", opaque("bits2x4", 1)},
	{"bits4x2", "", opaque("bits4x2", 1)},
	{"uint16", "", ndarray.Plain(tensor.U16)},
	{"uint32", "", ndarray.Plain(tensor.U32)},
	{"uint64", "", ndarray.Plain(tensor.U64)},
	{"float8_e4m3fn", "", ndarray.Plain(tensor.F8E4M3)},
	{"float8_e5m2", "", ndarray.Plain(tensor.F8E5M2)},
	{"float8_e4m3fnuz", "", ndarray.Plain(tensor.F8E4M3FNUZ)},
	{"float8_e5m2fnuz", "", ndarray.Plain(tensor.F8E5M2FNUZ)},
	{"float8_e8m0fnu", "", ndarray.Plain(tensor.F8E8M0)},
	{"float4_e2m1fn_x2", "", ndarray.Element{DType: tensor.F4, Size: 1, Half: tensor.F4}},
	{"complex32", "", ndarray.Element{DType: "C32", Size: 4, Half: tensor.F16}},
	{"bcomplex32", "", ndarray.Element{DType: "BC32", Size: 4, Half: tensor.BF16}},
}

// elements has the torchTypes by the names of their globals.
var elements = func() map[string]ndarray.Element {
	byName := map[string]ndarray.Element{"torch.storage.UntypedStorage": ndarray.Plain(tensor.U8)}
	for _, one := range torchTypes {
		byName["torch."+one.dtype] = one.element
		if one.class != "" {
			byName["torch."+one.class+"Storage"] = one.element
			byName["torch.cuda."+one.class+"Storage"] = one.element
		}
	}
	return byName
}()

// elementOf takes a dtype or the class of a storage.
func elementOf(global pickle.Value) ndarray.Element {
	name := pickle.NameOf(global)
	if element, known := elements[name]; known {
		return element
	}
	return ndarray.Unknown(strings.TrimPrefix(name, "torch."))
}

// storageRef is the pickle's account of a storage.
type storageRef struct {
	ndarray.Element
	key   string
	count int64
	// skipped counts the elements before the part that is meant. Only torch 0.3 and older had such parts.
	skipped int64
}

func (s storageRef) bytes() int64 { return s.count * s.Size }

// storageOf reads the id ("storage", class, key, device, count), after which a legacy file has None or a part.
func storageOf(value pickle.Value) (storageRef, bool) {
	persistent, ok := value.(*pickle.Persistent)
	if !ok {
		return storageRef{}, false
	}
	id := pickle.ItemsOf(persistent.ID)
	count, isCount := pickle.At(id, 4).(int64)
	skipped, _ := pickle.At(pickle.ItemsOf(pickle.At(id, 5)), 1).(int64)
	if !isCount || pickle.TextOf(id[0]) != "storage" || min(count, skipped) < 0 || max(count, skipped) > tensor.LargestCount {
		return storageRef{}, false
	}
	return storageRef{Element: elementOf(id[1]), key: keyText(id[2]), count: count, skipped: skipped}, true
}
