package pytorch

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/format/pickle"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// reconstructed reads a NumPy array from its state: (version, shape, dtype, Fortran order, data).
func reconstructed(call *pickle.Object) *blueprint {
	state := pickle.ItemsOf(call.State)
	return numpyArray(pickle.At(state, 2), pickle.At(state, 1), pickle.At(state, 3) == true, pickle.At(state, 4))
}

// fromBuffer reads a NumPy array as protocol 5 has it: (data, dtype, shape, order), and for order "K" the axes that
// turn the stored array into the one that is meant.
func fromBuffer(call *pickle.Object) *blueprint {
	plan := numpyArray(call.Arg(1), call.Arg(2), pickle.TextOf(call.Arg(3)) == "F", call.Arg(0))
	axes, turned := integersOf(call.Arg(4))
	if !turned {
		return plan
	}
	for place, axis := range slices.Sorted(slices.Values(axes)) {
		if axis != int64(place) || len(axes) != len(plan.Shape) {
			plan.defect = badArguments
			return plan
		}
	}
	shape, strides := slices.Clone(plan.Shape), slices.Clone(plan.Strides)
	for place, axis := range axes {
		plan.Shape[place], plan.Strides[place] = shape[axis], strides[axis]
	}
	return plan
}

func numpyArray(dtype, size pickle.Value, fortran bool, data pickle.Value) *blueprint {
	element, bigEndian := numpyType(dtype)
	shape, isShape := integersOf(size)
	plan := &blueprint{Array: ndarray.Dense(element, shape, fortran), inline: bytesOf(data), bigEndian: bigEndian}
	plan.noNumbers = element.Refusal != ""
	if !isShape || (plan.inline == nil && !plan.noNumbers) {
		plan.defect = badArguments
	}
	return plan
}

// numpyType reads the call dtype(code), whose state is (version, byte order, subarray, names of the fields…).
func numpyType(value pickle.Value) (element ndarray.Element, bigEndian bool) {
	call, ok := value.(*pickle.Object)
	if !ok {
		return ndarray.Unknown(""), false
	}
	state := pickle.ItemsOf(call.State)
	if pickle.At(state, 3) != nil {
		return ndarray.Structured, false
	}
	if class := pickle.NameOf(call.Arg(0)); class != "" {
		return ndarray.Unknown(class), false
	}
	return ndarray.ParseType(pickle.TextOf(pickle.At(state, 1)) + pickle.TextOf(call.Arg(0)))
}

// bytesOf finds the string of a bytes or a bytearray. Protocols 1 and 2 have neither, and write text of one character
// for each byte.
func bytesOf(value pickle.Value) *pickle.String {
	if call, ok := value.(*pickle.Object); ok && (call.Name() == "builtins.bytes" || call.Name() == "builtins.bytearray") {
		if value = call.Arg(0); value == nil {
			return &pickle.String{}
		}
	}
	if call, ok := value.(*pickle.Object); ok && call.Name() == "_codecs.encode" {
		value = call.Arg(0)
	}
	data, _ := value.(*pickle.String)
	return data
}

// narrowText writes one byte for each character.
func narrowText(dst io.Writer, src *storage.Reader) error {
	out := bufio.NewWriter(dst)
	for src.Left() > 0 {
		char, err := src.ReadByte()
		if err == nil && char >= utf8.RuneSelf {
			lead := char
			if char, err = src.ReadByte(); err == nil && (lead&^1 != 0xc2 || utf8.RuneStart(char)) {
				err = errors.New("a character stands for no byte")
			}
			char = lead<<6 | char&0x3f
		}
		if err == nil {
			err = out.WriteByte(char)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// numpyScalar spells the value of the call scalar(dtype, data), or reports that it holds no plain number.
func numpyScalar(call *pickle.Object) (string, bool) {
	element, bigEndian := numpyType(call.Arg(0))
	stored := bytesOf(call.Arg(1))
	if stored == nil || !element.DType.Decodable() || bigEndian || stored.Span.Length > 2*element.Size {
		return "", false
	}
	data := []byte(stored.Text)
	if stored.Unicode {
		data = data[:0]
		for _, char := range stored.Text {
			data = append(data, byte(char))
		}
	}
	if int64(len(data)) != element.Size {
		return "", false
	}
	var value [1]float64
	tensor.Decode(element.DType, data, value[:])
	switch {
	case element.DType.IsInteger():
		return strconv.FormatFloat(value[0], 'f', 0, 64), true
	case element.DType.FitsFloat32():
		return strconv.FormatFloat(value[0], 'g', -1, 32), true
	}
	return keyText(value[0]), true
}
