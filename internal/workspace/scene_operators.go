package workspace

import (
	"context"

	"tensormorph/internal/fault"
	"tensormorph/internal/space"
	"tensormorph/internal/space/operators"
)

func (m *Model) operatorLayout(_ context.Context, options space.Options) (space.Layout, error) {
	if m.Operators == nil {
		return nil, fault.New(m.Label, "its files describe no operators").WithCure("open an ONNX model")
	}
	return operators.New(m.Graph, m.Operators, options["shapes"] != ""), nil
}
