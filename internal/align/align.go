package align

import (
	"cmp"
	"slices"

	"tensormorph/internal/model"
)

// Align matches the tensors of two models. It reads no values, and fails only for an override that cannot be followed.
func Align(a, b Side, options Options) (*Alignment, error) {
	m := &matcher{
		a: newLedger(a), b: newLedger(b), sharedRows: options.SharedRows,
		matches: make(map[*model.Node]*Match, len(a.Graph.Tensors())),
		mapped:  map[*model.Node]target{},
	}
	if err := m.followOverrides(options.Overrides); err != nil {
		return nil, err
	}
	// Each pass takes what the surer ones before it have left.
	m.forEachFree(m.matchByName)
	m.forEachFree(m.matchByAddress)
	m.forEachFree(m.matchByParts)
	m.matchByPrefix()
	m.proposeRenamedHeads()
	m.forEachFree(m.matchByTie)
	m.matchLoners()

	alignment := &Alignment{Matches: m.account(), Config: configDifferences(a, b), Metadata: metadataDifferences(a, b)}
	alignment.GrownVocabulary = slices.ContainsFunc(alignment.Matches, (*Match).SharesRows)
	if alignment.Unrelated = whyUnrelated(a, b, alignment.Matches); alignment.Unrelated == "" {
		m.proposeByShape()
		alignment.Proposals = m.proposals
	}
	return alignment, nil
}

type matcher struct {
	a, b       *ledger
	sharedRows bool
	matches    map[*model.Node]*Match // by A's stored tensor
	mapped     map[*model.Node]target // by A's tensor or part
	proposals  []Proposal
}

// ledger is a side, with what has become of its tensors and parts. The two sides may share one graph.
type ledger struct {
	Side
	states map[*model.Node]state
}

type state uint8

const (
	free state = iota
	matched
	divided // its parts have states of their own
	doubted // it is in a proposal
	barred  // the user wants it unmatched
)

func newLedger(side Side) *ledger {
	return &ledger{Side: side, states: make(map[*model.Node]state, len(side.Graph.Tensors()))}
}

func (l *ledger) isFree(node *model.Node) bool {
	if node == nil || l.states[node] != free {
		return false
	}
	return !isPart(node) || l.states[node.Parent] == free || l.states[node.Parent] == divided
}

func (l *ledger) take(node *model.Node) { l.mark(node, matched) }

func (l *ledger) mark(node *model.Node, to state) {
	l.states[node] = to
	if isPart(node) && l.states[node.Parent] == free {
		l.states[node.Parent] = divided
	}
}

func (l *ledger) freeTensors() []*model.Node {
	return slices.DeleteFunc(slices.Clone(l.Graph.Tensors()), func(node *model.Node) bool { return !l.isFree(node) })
}

// at is the stored tensor or the part that has exactly this address, or nil.
func (l *ledger) at(address string) *model.Node {
	if node, found := l.Graph.Find(address); found && node.Address == address && isMatchable(node) {
		return node
	}
	return nil
}

func isPart(node *model.Node) bool { return node.Kind == model.KindPart && node.Parent.Values != nil }

func isMatchable(node *model.Node) bool { return node.Kind == model.KindTensor || isPart(node) }

// partsOf relies on parts coming before planes.
func partsOf(node *model.Node) []*model.Node {
	if first := slices.IndexFunc(node.Children, func(child *model.Node) bool { return !isPart(child) }); first >= 0 {
		return node.Children[:first]
	}
	return node.Children
}

// originalName passes over the names that an exporter numbers afresh each time, such as onnx::MatMul_123.
func originalName(node *model.Node) string { return cmp.Or(node.ReadAs, node.Name) }

func (m *matcher) forEachFree(try func(*model.Node)) {
	for _, node := range m.a.Graph.Tensors() {
		if m.a.isFree(node) {
			try(node)
		}
	}
}

func (m *matcher) matchByName(a *model.Node) {
	for _, name := range slices.Compact([]string{originalName(a), a.Name}) {
		b, found := m.b.Graph.Find(name)
		if !found || b.Kind != model.KindTensor || !m.b.isFree(b) {
			continue
		}
		switch sameOriginal := originalName(a) == originalName(b); {
		case a.Name == b.Name && (sameOriginal || a.ReadAs == "" || b.ReadAs == ""):
			m.record(m.pair(a, b, ByName, false))
			return
		case sameOriginal:
			m.consider(a, b, ByAddress)
			return
		}
	}
}

func (m *matcher) matchByAddress(a *model.Node) {
	b := m.b.at(a.Address)
	if !m.b.isFree(b) || isPart(b) {
		return
	}
	if doubt := m.doubtOfAddress(a, b); doubt == "" {
		m.consider(a, b, ByAddress)
	} else if read := m.conform(a, b, false); read.fits(a) {
		m.propose(Proposal{A: a, B: b, Undone: read.undone, Reason: doubt})
	}
}

func (m *matcher) matchLoners() {
	a, b := m.a.Graph.Tensors(), m.b.Graph.Tensors()
	if len(a) != 1 || len(b) != 1 || !m.a.isFree(a[0]) || !m.b.isFree(b[0]) {
		return
	}
	if slices.Equal(a[0].Tensor.Shape(), b[0].Tensor.Shape()) {
		m.consider(a[0], b[0], ByBeingAlone)
	}
}

// consider matches two tensors, or only proposes to if there is a doubt.
func (m *matcher) consider(a, b *model.Node, method Method) {
	match := m.pair(a, b, method, false)
	if doubt := m.doubtOfValues(a, b, match.Status != ShapeChanged || match.grown); doubt != "" {
		m.propose(Proposal{A: a, B: b, Undone: match.Undone, Reason: doubt})
		return
	}
	m.record(match)
}

func (m *matcher) record(match *Match) {
	m.matches[match.A] = match
	m.a.take(match.A)
	for _, b := range match.B {
		m.b.take(b)
	}
	if match.Status == ShapeChanged && len(match.B) == 1 && match.Method != ByMapping {
		m.proposeTranspose(match.A, match.B[0])
	}
}

// propose also keeps both from the passes that follow.
func (m *matcher) propose(proposal Proposal) {
	m.proposals = append(m.proposals, proposal)
	m.a.mark(proposal.A.StoredTensor(), doubted)
	m.b.mark(proposal.B, doubted)
}

// account lists every stored tensor of A, and then what is left of B.
func (m *matcher) account() []*Match {
	matches := make([]*Match, 0, len(m.a.Graph.Tensors()))
	for _, a := range m.a.Graph.Tensors() {
		match := m.matches[a]
		if match == nil {
			match = &Match{A: a, Status: OnlyInA, Remark: m.a.whyLeft(a)}
		}
		matches = append(matches, match)
	}
	for _, b := range m.b.Graph.Tensors() {
		if implied := m.impliedInA(b); implied != nil {
			matches = append(matches, implied)
			continue
		}
		left := []*model.Node{b}
		if m.b.states[b] == divided {
			left = partsOf(b)
		}
		for _, node := range left {
			if state := m.b.states[node]; state != matched {
				matches = append(matches, &Match{B: []*model.Node{node}, Status: OnlyInB, Remark: m.b.whyLeft(node)})
			}
		}
	}
	return matches
}

func (l *ledger) whyLeft(node *model.Node) string {
	switch l.states[node] {
	case barred:
		return "left unmatched by the mapping"
	case doubted:
		return "its only counterpart is doubtful"
	}
	return ""
}
