package server

import (
	"strconv"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

var reportRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/report": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.ReportFile(r.Context(), r.text("name"))
	},
}

// diff is the offered route. A pair that is open in the workbench keeps its mapping.
func diff(service *workspace.Workspace, r *request) (any, error) {
	wanted := workspace.DiffRequest{Only: r.query["only"], Ignore: r.query["ignore"], Pictures: workspace.NoPictures}
	switch headers, explain := r.flag("headers"), r.flag("explain"); {
	case r.err != nil:
		return nil, r.err
	case r.text("a") == "" || r.text("b") == "":
		return nil, fault.New("", "a comparison is of two models").WithCure("give both a=MODEL and b=MODEL")
	case headers && explain:
		return nil, fault.New("", "headers=true reads no values, so nothing can be explained").WithCure("give one of the two")
	case headers:
		wanted.Depth = workspace.HeadersOnly
	case explain:
		wanted.Depth = workspace.ExplainedValues
	}
	m, err := r.openWhole(service, workspace.PairRef(r.text("a"), r.text("b")))
	if err != nil {
		return nil, err
	}
	return m.Diff(r.Context(), wanted, func(cost tql.Cost) error {
		if r.flag("yes") || cost.Download <= workspace.UnaskedDownload {
			return nil
		}
		return fault.New(m.Label, "this comparison needs %v", cost).
			WithCure("add yes=true, headers=true, or only=GLOB for fewer tensors").Wrapping(workspace.ErrRemote)
	})
}

// flag is false if the parameter is absent.
func (r *request) flag(name string) bool {
	value, err := strconv.ParseBool(r.text(name))
	if err != nil && r.query.Has(name) && r.err == nil {
		r.err = fault.New(name, "%q is neither true nor false", r.text(name)).WithCure("write %s=true", name)
	}
	return value
}
