package numpy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/tensor"
)

const (
	magic = "\x93NUMPY"
	// longestHeader is a hundred times what NumPy itself loads unasked.
	longestHeader = 1 << 20
)

var errCutOff = errors.New("is cut off inside its header")

// header is what comes before the values of an .npy file.
type header struct {
	array             ndarray.Array
	bigEndian         bool
	version           byte
	textStart, length int64
}

// parsePrefix reads as far as the header's length. Its errors, and those of parse, complete the sentence "the array…".
func parsePrefix(head []byte) (h header, err error) {
	const versionAt, lengthAt = 6, 8
	if !bytes.HasPrefix(head, []byte(magic)) {
		return h, errors.New("does not begin as an .npy file does")
	}
	if len(head) < lengthAt+4 {
		return h, errCutOff
	}
	switch h.version = head[versionAt]; h.version {
	case 1:
		h.textStart, h.length = lengthAt+2, int64(binary.LittleEndian.Uint16(head[lengthAt:]))
	case 2, 3:
		h.textStart, h.length = lengthAt+4, int64(binary.LittleEndian.Uint32(head[lengthAt:]))
	default:
		return h, fmt.Errorf("is in version %d of the .npy format, and only 1 to 3 are read", h.version)
	}
	if h.length > longestHeader {
		return h, fmt.Errorf("has a header over the limit of %s", humanize.IBytes(longestHeader))
	}
	h.length += h.textStart
	return h, nil
}

// parse reads the Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
func (h *header) parse(head []byte) error {
	if int64(len(head)) < h.length {
		return errCutOff
	}
	fields := map[string]string{}
	for _, entry := range splitOutside(strings.TrimSpace(string(head[h.textStart:h.length])), "{", "}") {
		key, value, _ := strings.Cut(entry, ":")
		fields[strings.Trim(key, `'" `)] = strings.TrimSpace(value)
	}
	shape, isShape := parseShape(fields["shape"])
	order, code := fields["fortran_order"], fields["descr"]
	if !isShape || code == "" || (order != "True" && order != "False") {
		return errors.New("has a header without a proper descr, fortran_order and shape")
	}
	if !shape.Countable() {
		return errors.New("has an impossible shape, where " + tensor.ShapeLimits)
	}
	element := ndarray.Structured
	if code[0] == '\'' || code[0] == '"' {
		element, h.bigEndian = ndarray.ParseType(strings.Trim(code, `'"`))
	}
	h.array = ndarray.Dense(element, shape, order == "True")
	return nil
}

func parseShape(literal string) (tensor.Shape, bool) {
	sizes := splitOutside(literal, "(", ")")
	shape := make(tensor.Shape, len(sizes))
	for axis, digits := range sizes {
		var err error
		// Python 2 wrote a long integer with an L.
		if shape[axis], err = strconv.ParseInt(strings.TrimSuffix(digits, "L"), 10, 64); err != nil {
			return nil, false
		}
	}
	return shape, sizes != nil
}

// splitOutside cuts a bracketed literal at the commas that lie outside all quotes and inner brackets. It returns nil
// if the brackets are not there.
func splitOutside(literal, opening, closing string) []string {
	literal, opens := strings.CutPrefix(literal, opening)
	literal, closes := strings.CutSuffix(literal, closing)
	if !opens || !closes {
		return nil
	}
	items := []string{}
	var quote byte
	depth, start := 0, 0
	for i := 0; i < len(literal); i++ {
		switch char := literal[i]; {
		case quote != 0 && char == '\\':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '\'' || char == '"':
			quote = char
		case strings.IndexByte("([{", char) >= 0:
			depth++
		case strings.IndexByte(")]}", char) >= 0:
			depth--
		case char == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(literal[start:i])), i+1
		}
	}
	if last := strings.TrimSpace(literal[start:]); last != "" {
		items = append(items, last)
	}
	return items
}
