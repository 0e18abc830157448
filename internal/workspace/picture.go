package workspace

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// Picture is one that is planned: what it costs is known, and nothing has been read.
type Picture struct {
	model   *Model
	request api.PictureRequest
	choices pictureChoices
	node    *model.Node

	// reads are the tensors whose values it needs. For indexed, the index is enough.
	reads, indexed []*model.Node
	// measured are those whose pair figures it needs.
	measured []*model.Node
	// work is the multiply-adds of its own analysis, reading included.
	work    float64
	compose func(ctx context.Context, into *render.Picture) error
}

type pictureView struct {
	name        string
	ofOneTensor bool
	plan        func(*Picture, context.Context) error
}

var pictureViews = []pictureView{
	{"heatmap", true, (*Picture).planHeatmap},
	{"histogram", true, (*Picture).planHistogram},
	{"profile", false, (*Picture).planProfile},
	{"spectrum", true, (*Picture).planSpectrum},
	{"components", true, (*Picture).planComponents},
	{"similarity", false, (*Picture).planSimilarity},
	{"whatif", false, (*Picture).planWhatIf},
	{"overview", false, (*Picture).planOverview},
}

// Picture plans one of a node, from headers alone.
func (m *Model) Picture(ctx context.Context, node *model.Node, request api.PictureRequest) (*Picture, error) {
	choices, err := pictureChoicesOf(request)
	if err != nil {
		return nil, err
	}
	only := tql.SoleTensor(node)
	if request.View == "" && only == nil {
		request.View = "overview"
	}
	view := pictureViews[max(slices.IndexFunc(pictureViews, func(v pictureView) bool { return v.name == request.View }), 0)]
	request.View = view.name
	p := &Picture{model: m, request: request, choices: choices, node: node}
	if view.ofOneTensor {
		if only == nil {
			return nil, fault.New(cmp.Or(node.Path, m.Label), "a %s is of one tensor, and this %s has %d", view.name, node.Kind, node.Tensors).
				WithCure("name one of them, or draw an overview or a profile")
		}
		whyNot := tensor.WhyUnreadable
		if view.name == "heatmap" {
			whyNot = tensor.WhyUntiled
		}
		if err := whyNot(only.Tensor); err != nil {
			return nil, err
		}
		p.node, p.reads = only, []*model.Node{only}
		if only.Tensor.Shape().Count() == 0 {
			p.compose = saying("This tensor has no values: its shape is " + only.Tensor.Shape().String() + ".")
			return p, nil
		}
	}
	return p, view.plan(p, ctx)
}

func saying(sentence string) func(context.Context, *render.Picture) error {
	return func(_ context.Context, into *render.Picture) error {
		into.Drawing = render.Sentence(sentence)
		return nil
	}
}

// View is the one that is drawn, also where the request left it open.
func (p *Picture) View() string { return p.request.View }

// Cost is what Fetch and Draw will take.
func (p *Picture) Cost() tql.Cost {
	cost := p.model.MeasureCost(p.measured)
	cost.Download, cost.Work = max(cost.Download, RemoteBytes(p.downloads())), max(p.work, costOfReading(p.reads...).Work)
	// The sides of a change are its own bytes, and are not counted again.
	if p.needsSides() {
		cost.Download = RemoteBytes([]*model.Node{p.node})
	}
	return cost
}

func (p *Picture) downloads() []*model.Node {
	return append(p.model.Unindexed(p.indexed), p.reads...)
}

// Fetch downloads what is remote.
func (p *Picture) Fetch(ctx context.Context) error {
	if err := p.model.download(ctx, p.model.Unmeasured(p.measured)); err != nil {
		return err
	}
	return p.model.download(ctx, p.downloads())
}

// Draw returns the bytes of the picture's file. It downloads nothing.
func (p *Picture) Draw(ctx context.Context) ([]byte, error) {
	ctx, end := p.model.analysing(ctx, p.node)
	defer end()
	nodes := p.downloads()
	for _, node := range nodes {
		if err := p.model.ready(ctx, node); err != nil && recordOf(node) == nil {
			return nil, err
		}
	}
	if err := p.model.indexLocal(ctx, p.model.Unindexed(nodes)); err != nil {
		return nil, err
	}
	if due := p.model.Unmeasured(p.measured); len(due) > 0 {
		if err := p.model.measureLocal(ctx, due); err != nil {
			return nil, err
		}
	}
	picture := p.heading()
	if err := p.compose(ctx, &picture); err != nil {
		return nil, err
	}
	picture.Title = cmp.Or(p.request.Title, picture.Title)
	return picture.Encode(p.choices.Options)
}

func (p *Picture) heading() render.Picture {
	m, node := p.model, p.node
	switch {
	case node == m.Graph.Root:
		return render.Picture{Title: m.Label, Subtitle: m.synopsis()}
	case node.Values == nil:
		return render.Picture{Title: node.Path, Subtitle: m.Label}
	}
	subtitle := plots.JoinFacts(m.Label, node.Role, node.TypeName()+" "+node.Tensor.Shape().String())
	if node.IsChange() && p.request.Shading != sidesShading {
		subtitle = plots.JoinFacts(subtitle, "Δ = B − A")
	}
	return render.Picture{Title: m.titleOf(node), Subtitle: subtitle}
}

var quantisationError = regexp.MustCompile(`^(model\["([^"]+)"\])\.quantize\("(\w+)"\) - (.+)$`)

// titleOf is a tensor's name, or its expression. That of a quantisation error is put in words.
func (m *Model) titleOf(node *model.Node) string {
	title := strings.TrimPrefix(cmp.Or(node.Name, node.Path), tql.ReferencePrefix)
	if match := quantisationError.FindStringSubmatch(title); match != nil && match[1] == match[4] {
		if weights, found := m.Graph.Find(match[2]); found {
			return weights.Path + ": " + match[3] + " error, uncalibrated"
		}
	}
	return title
}
