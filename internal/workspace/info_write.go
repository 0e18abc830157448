package workspace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strconv"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// WriteInfo writes Info as indented JSON, a tensor at a time: encoding/json would take longer over a large model than
// opening it does. An error in writing shows when out is flushed.
func (m *Model) WriteInfo(out *bufio.Writer, pins []SourcePin) error {
	info := m.infoWithoutTensors()
	info.Pins = pins
	frame, err := indentedJSON(info, "")
	if err != nil {
		return err
	}
	const opening, indent = "\n  \"tensors\": [", "    "
	split := bytes.Index(frame, []byte(opening)) + len(opening)
	_, _ = out.Write(frame[:split])
	var entry []byte
	for i, node := range m.Graph.Tensors() {
		if entry = append(entry[:0], "\n"+indent...); isPlainlyListed(node) {
			entry = appendListed(entry, node)
		} else {
			encoded, err := indentedJSON(listed(node), indent)
			if err != nil {
				return err
			}
			entry = append(entry, encoded...)
		}
		if i < len(m.Graph.Tensors())-1 {
			entry = append(entry, ',')
		} else {
			entry = append(entry, "\n  "...)
		}
		_, _ = out.Write(entry)
	}
	_, _ = out.Write(append(frame[split:], '\n'))
	return nil
}

func indentedJSON(value any, prefix string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// isPlainlyListed is true of a tensor that has none of ListedTensor's optional keys, and nothing to escape.
func isPlainlyListed(node *model.Node) bool {
	return len(node.Children) == 0 && !node.Inferred && !tensor.IsDamaged(node.Tensor) && len(node.Tensor.Shape()) > 0 &&
		text.IsPlain(node.Name) && text.IsPlain(node.Path) && text.IsPlain(node.Address) && text.IsPlain(node.TypeName())
}

func appendListed(out []byte, node *model.Node) []byte {
	out = append(append(out, "{\n      \"name\": \""...), node.Name...)
	out = append(append(out, "\",\n      \"path\": \""...), node.Path...)
	out = append(append(out, "\",\n      \"address\": \""...), node.Address...)
	out = append(append(out, "\",\n      \"dtype\": \""...), node.TypeName()...)
	out = append(out, "\",\n      \"shape\": ["...)
	for axis, length := range node.Tensor.Shape() {
		if axis > 0 {
			out = append(out, ',')
		}
		out = strconv.AppendInt(append(out, "\n        "...), length, 10)
	}
	out = strconv.AppendInt(append(out, "\n      ],\n      \"bytes\": "...), node.Bytes, 10)
	return append(out, "\n    }"...)
}
