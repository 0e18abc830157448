package workspace

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/api"
	"tensormorph/internal/export"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tql"
)

// expressionName is what a slice or an expression is called in a file that names its tensors.
const expressionName = "values"

// Export is a file of values that is planned and not yet written.
type Export struct {
	*export.File
	// LeftOut counts the tensors of a group that have only statistics.
	LeftOut int

	model *Model
	nodes []*model.Node
	name  string
}

// Export plans a file of what an Operand names. It reads only headers.
func (m *Model) Export(reference, format string, stored bool) (*Export, error) {
	node, err := m.Operand(reference)
	if err != nil {
		return nil, err
	}
	// A file that holds several tensors takes a module's bias too.
	if named, found := m.Graph.Find(reference); found && export.Format(format) == export.Safetensors {
		node = named
	}
	if stored && strings.HasPrefix(node.Address, tql.ReferencePrefix) && node.Tensor.DType().Bits() == 0 {
		return nil, fault.New(reference, "only a whole %s tensor has a stored form", node.Tensor.DType()).
			WithCure("export its values, or a slice of one of its planes")
	}
	planned := &Export{model: m, nodes: node.ValuesUnder(), name: m.fileNameOf(node) + "." + format}
	// The change of a whole group leaves out the tensors that have none.
	if changed := slices.DeleteFunc(slices.Clone(planned.nodes), isIncomparable); len(changed) > 0 {
		planned.nodes = changed
	}
	// So does a group of a run, with the captures that have no values.
	isLight := func(member *model.Node) bool { return recordOf(member) != nil }
	if full := slices.DeleteFunc(slices.Clone(planned.nodes), isLight); len(full) > 0 {
		planned.LeftOut, planned.nodes = len(planned.nodes)-len(full), full
	}
	items := make([]export.Item, len(planned.nodes))
	for i, member := range planned.nodes {
		items[i] = export.Item{Name: exportedName(member), Tensor: member.Tensor}
	}
	planned.File, err = export.Plan(export.Format(format), items, stored)
	return planned, err
}

func exportedName(node *model.Node) string {
	switch {
	case strings.HasPrefix(node.Address, tql.ReferencePrefix):
		return expressionName
	case node.Name != "":
		return node.Name
	}
	return node.Path
}

var unsafeInFileName = regexp.MustCompile(`[^\p{L}\p{N}._-]+`)

// fileNameOf is a name, without its extension, that any file system takes.
func (m *Model) fileNameOf(node *model.Node) string {
	const longest = 60
	name := node.Path
	if node == m.Graph.Root {
		name = m.Label
	}
	name = strings.ReplaceAll(name, `model["`, "")
	letters := []rune(strings.Trim(unsafeInFileName.ReplaceAllString(name, "_"), "_.-"))
	if len(letters) == 0 {
		return expressionName
	}
	return string(letters[:min(len(letters), longest)])
}

// Describe says what the file will hold.
func (e *Export) Describe() api.Export {
	about := api.Export{FileName: e.name, Contents: english.Plural(len(e.Parts), "tensor", "")}
	if len(e.Parts) == 1 {
		about.Contents = fmt.Sprintf("%s %v", e.Parts[0].DType, e.Parts[0].Tensor.Shape())
	}
	about.Bytes, about.Exact = e.Size()
	return about
}

// Cost is what must be downloaded and computed.
func (e *Export) Cost() tql.Cost { return costOfReading(e.nodes...) }

// Fetch downloads what is remote.
func (e *Export) Fetch(ctx context.Context) error { return e.model.download(ctx, e.nodes) }

// RequireLocal fails unless all the values are on this machine.
func (e *Export) RequireLocal() error {
	for _, node := range e.nodes {
		if err := requireValues(node); err != nil {
			return err
		}
	}
	return nil
}

// Write downloads nothing.
func (e *Export) Write(ctx context.Context, out io.Writer) error {
	for _, node := range e.nodes {
		if err := e.model.ready(ctx, node); err != nil {
			return err
		}
	}
	w := e.model.workspace
	size, _ := e.Size()
	task := w.board.Begin("Exporting "+e.name, size)
	defer task.End()
	bytesPerValue := float64(size) / float64(e.Values())
	return e.File.Write(schedule.WithPriority(ctx, schedule.Analysis), w.scheduler, out, func(values int64) {
		task.Add(int64(float64(values) * bytesPerValue))
	})
}
