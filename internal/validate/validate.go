// Package validate finds faults in a model: in its files, in its values, and by the user's own rules.
package validate

import (
	"context"
	"slices"
	"sync"

	"tensormorph/internal/format"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tql"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/origin"
)

// Model is what the checks look at.
type Model struct {
	Graph *model.Graph
	// Findings are those of the readers that opened it.
	Findings  []format.Finding
	Index     *index.Index
	Scheduler *schedule.Scheduler
	// Profile is nil for a tensor that is not indexed. Such a tensor's values are not checked.
	Profile func(*model.Node) *stats.Profile
	// Comparison is nil unless the model is the change between two.
	Comparison tql.Comparison
	// Run is nil unless the model is a step of a trace. Survey then keeps what is known of all its steps.
	Run    *trace.Run
	Survey *origin.Survey
}

// Options say what a run looks for.
type Options struct {
	Rules []Rule
	// Ignore holds the codes to leave out.
	Ignore      []string
	HeadersOnly bool
	// All lists every finding, however many there are of a kind.
	All bool
	// OnlyOpenStep keeps the checks of a run from its other steps.
	OnlyOpenStep bool
}

// Validator checks one model. It keeps what it has found, so that a run after more has been indexed costs only
// what is new. It downloads nothing.
type Validator struct {
	model Model
	peers func() [][]*model.Node

	mu       sync.Mutex
	ofTensor *model.ByNode[outcome]
	ofPeers  *model.ByNode[outcome] // by the first of them
}

// outcome is what all the checks found.
type outcome struct {
	findings []Finding
	isKnown  bool
}

// New reads nothing.
func New(m Model) *Validator {
	return &Validator{
		model:    m,
		peers:    sync.OnceValue(func() [][]*model.Node { return peersOf(m.Graph) }),
		ofTensor: model.NewByNode[outcome](m.Graph),
		ofPeers:  model.NewByNode[outcome](m.Graph),
	}
}

// Run checks the headers, and the values of the tensors that are indexed.
func (v *Validator) Run(ctx context.Context, options Options) (Report, error) {
	findings, checked := v.model.checkHeaders(), 0
	if !options.HeadersOnly {
		ofValues, count, err := v.checkValues(ctx)
		if err != nil {
			return Report{}, err
		}
		findings, checked = append(findings, ofValues...), count
	}
	var steps []origin.Verdict
	if v.model.Run != nil && !options.HeadersOnly {
		ofRun, verdicts, err := v.model.checkRun(ctx, options.OnlyOpenStep)
		if err != nil {
			return Report{}, err
		}
		findings, steps = append(findings, ofRun...), verdicts
	}
	source := tql.Source{Graph: v.model.Graph, Profile: v.model.Profile, Comparison: v.model.Comparison}
	for _, rule := range options.Rules {
		if options.HeadersOnly && rule.NeedsValues() {
			continue
		}
		found, err := rule.check(ctx, source)
		if err != nil {
			return Report{}, err
		}
		findings = append(findings, found...)
	}
	report := newReport(findings, options)
	report.Checked, report.Tensors = checked, checkable(v.model.Graph)
	for _, step := range steps {
		report.Steps, report.Captures = report.Steps+1, report.Captures+step.Captures
	}
	return report, nil
}

func (v *Validator) checkValues(ctx context.Context) (findings []Finding, checked int, err error) {
	if v.model.Comparison != nil {
		return v.checkChange(ctx)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	amongPeers := map[*model.Node][]Finding{}
	for _, group := range v.peers() {
		found, err := v.checkPeers(ctx, v.subjects(group...))
		if err != nil {
			return nil, 0, err
		}
		for _, finding := range found {
			amongPeers[finding.Node] = append(amongPeers[finding.Node], finding)
		}
	}
	for _, node := range v.model.Graph.Tensors() {
		if isCapture(node) {
			checked++ // with its whole step
			continue
		}
		if earlier := v.ofTensor.Get(node); earlier.isKnown {
			findings = append(append(findings, earlier.findings...), amongPeers[node]...)
			checked++
			continue
		}
		subjects := v.subjects(node)
		found, err := v.checkTensor(ctx, subjects)
		if err != nil {
			return nil, 0, err
		}
		findings = append(append(findings, found...), amongPeers[node]...)
		checked += len(subjects)
	}
	return findings, checked, nil
}

func (v *Validator) checkPeers(ctx context.Context, peers []*subject) ([]Finding, error) {
	return kept(v.ofPeers, peers, func(c *Check) ([]Finding, error) {
		if c.ofPeers == nil {
			return nil, nil
		}
		return c.ofPeers(ctx, peers)
	})
}

func (v *Validator) checkTensor(ctx context.Context, alone []*subject) ([]Finding, error) {
	return kept(v.ofTensor, alone, func(c *Check) ([]Finding, error) {
		if c.ofTensor == nil {
			return nil, nil
		}
		return c.ofTensor(ctx, alone[0])
	})
}

// subjects is nil until all the nodes are indexed, so that no finding rests on half its evidence and is taken back.
func (v *Validator) subjects(nodes ...*model.Node) []*subject {
	if slices.ContainsFunc(nodes, func(node *model.Node) bool { return v.model.Profile(node) == nil }) {
		return nil
	}
	subjects, room := make([]*subject, len(nodes)), make([]subject, len(nodes))
	for i, node := range nodes {
		room[i] = subject{Node: node, profile: v.model.Profile(node), model: &v.model}
		subjects[i] = &room[i]
	}
	return subjects
}

// kept runs all the checks on some subjects, unless it has before.
func kept(known *model.ByNode[outcome], subjects []*subject, run func(*Check) ([]Finding, error)) ([]Finding, error) {
	if len(subjects) == 0 {
		return nil, nil
	}
	if earlier := known.Get(subjects[0].Node); earlier.isKnown {
		return earlier.findings, nil
	}
	var findings []Finding
	wasRemote := slices.ContainsFunc(subjects, (*subject).isRemote)
	for i := range checks {
		found, err := run(&checks[i])
		if err != nil {
			return nil, err
		}
		findings = append(findings, checks[i].stamp(found)...)
	}
	// Once the values are fetched, the findings can have coordinates.
	if !wasRemote || len(findings) == 0 {
		*known.At(subjects[0].Node) = outcome{findings, true}
	}
	return findings, nil
}
