package pytorch

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"tensormorph/internal/format/pickle"
)

const (
	mostSettings   = 1000
	deepestSetting = 8
	longestSetting = 1 << 10
	// shownItems is how much of a list of plain values is spelt out.
	shownItems = 16
)

// settings gathers the plain values of a checkpoint: its epoch, its loss, its hyper-parameters.
type settings struct {
	// byDepth lets the shallow ones be kept, however many an optimiser has beneath them.
	byDepth [deepestSetting][][2]string
	count   int
}

func (s *settings) add(path []string, text string) {
	if len(path) == 0 {
		return
	}
	s.count++
	if depth := len(path) - 1; depth < deepestSetting && len(s.byDepth[depth]) < mostSettings {
		s.byDepth[depth] = append(s.byDepth[depth], [2]string{shortened(strings.Join(path, ".")), shortened(text)})
	}
}

func (s *settings) metadata() map[string]string {
	metadata := map[string]string{}
	kept := 0
	for _, level := range s.byDepth {
		for _, setting := range level[:min(len(level), mostSettings-kept)] {
			metadata[setting[0]] = setting[1]
			kept++
		}
	}
	if kept < s.count {
		metadata["(left out)"] = fmt.Sprintf("%d more values", s.count-kept)
	}
	return metadata
}

func shortened(text string) string { return cutAt(text, longestSetting) }

func cutAt(text string, length int) string {
	if len(text) > length {
		text = strings.ToValidUTF8(text[:length], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// plainText spells a value that is one setting: a scalar, or a short list of them.
func plainText(value pickle.Value) (string, bool) {
	list, isList := value.(*pickle.List)
	if !isList {
		return scalarText(value)
	}
	if len(list.Items) > shownItems {
		return "", false
	}
	return listText(list.Items)
}

// listText spells the start of a list, or reports that not all of its items are scalars.
func listText(items []pickle.Value) (string, bool) {
	var texts []string
	for i, item := range items {
		switch item.(type) {
		case int64, float64:
			if i >= shownItems {
				continue
			}
		}
		text, plain := scalarText(item)
		if !plain {
			return "", false
		}
		if i < shownItems {
			texts = append(texts, cutAt(text, longestSetting/shownItems))
		}
	}
	if len(items) > shownItems {
		texts = append(texts, fmt.Sprintf("… %d in all", len(items)))
	}
	return "[" + strings.Join(texts, ", ") + "]", true
}

// scalarText spells a scalar as Python would.
func scalarText(value pickle.Value) (string, bool) {
	switch value := value.(type) {
	case nil:
		return "None", true
	case bool:
		if value {
			return "True", true
		}
		return "False", true
	case int64:
		return strconv.FormatInt(value, 10), true
	case *big.Int:
		if value.BitLen() > 256 {
			return fmt.Sprintf("an integer of %d bits", value.BitLen()), true
		}
		return value.String(), true
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1e16 {
			return strconv.FormatFloat(value, 'f', 1, 64), true
		}
		return strconv.FormatFloat(value, 'g', -1, 64), true
	case *pickle.String:
		return value.Text, true
	case *pickle.Global:
		return value.Name, true
	case *pickle.Object:
		return callText(value)
	}
	return "", false
}

func callText(call *pickle.Object) (string, bool) {
	if name := call.Name(); name == "numpy.core.multiarray.scalar" || name == "numpy._core.multiarray.scalar" {
		return numpyScalar(call)
	}
	if data := bytesOf(call); data != nil {
		return data.Text, true
	}
	if text, ok := call.Arg(0).(*pickle.String); ok && call.Name() == "torch.device" && len(call.Args) == 1 {
		return text.Text, true
	}
	return "", false
}

// keyText spells the key of a dictionary.
func keyText(key pickle.Value) string {
	if text, plain := plainText(key); plain {
		return text
	}
	return "?"
}
