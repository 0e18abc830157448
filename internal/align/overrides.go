package align

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
)

const wildcard = "*"

// followOverrides lets a row for one tensor win over any rule for many, and an earlier rule over a later one.
func (m *matcher) followOverrides(overrides []Override) error {
	var rules []Override
	for _, override := range overrides {
		rule, isRule, err := m.asRule(override)
		if isRule {
			rules = append(rules, rule)
		} else if err == nil {
			err = m.followRow(override)
		}
		if err != nil {
			return err
		}
	}
	for _, rule := range rules {
		if err := m.followRule(rule); err != nil {
			return err
		}
	}
	if len(m.mapped) == 0 {
		return nil
	}
	for _, a := range m.a.Graph.Tensors() {
		switch to, isMapped := m.mapped[a]; {
		case isMapped && to.node == nil:
			m.a.states[a] = barred
		case isMapped:
			m.record(m.pair(a, to.node, ByMapping, to.transpose))
		case m.hasMappedPart(a):
			if m.joinParts(a, ByMapping); m.a.isFree(a) {
				m.a.states[a] = barred
			}
		}
	}
	return nil
}

func (m *matcher) hasMappedPart(a *model.Node) bool {
	return slices.ContainsFunc(partsOf(a), func(part *model.Node) bool {
		_, isMapped := m.mapped[part]
		return isMapped
	})
}

// isSettled is true if the mapping has spoken of a tensor or a part of A, of its whole, or of one of its parts.
func (m *matcher) isSettled(a *model.Node) bool {
	_, own := m.mapped[a]
	_, whole := m.mapped[a.StoredTensor()]
	return own || whole || m.hasMappedPart(a)
}

// asRule reports whether an override is for many tensors, and spells one for a group as a pattern of addresses.
func (m *matcher) asRule(override Override) (rule Override, isRule bool, err error) {
	if override.A == "" && override.B == "" {
		return rule, false, fault.New("mapping", "an override names no tensor").WithCure(`give it "a", "b" or both`)
	}
	a, b := m.a.patternOf(override.A), m.b.patternOf(override.B)
	if a == "" && b == "" {
		return override, false, nil
	}
	rule = Override{A: cmp.Or(a, override.A), B: cmp.Or(b, override.B), Transpose: override.Transpose}
	if rule.A == "" || rule.B == "" || strings.Count(a, wildcard) == strings.Count(b, wildcard) {
		return rule, true, nil
	}
	// A name that is simply wrong deserves its suggestions.
	if a == "" {
		_, err = m.a.resolve(override.A, "A")
	} else if b == "" {
		_, err = m.b.resolve(override.B, "B")
	}
	return rule, false, cmp.Or[error](err,
		fault.New(override.A, "the mapping sets it against %s, which does not stand for as many tensors", override.B).
			WithCure("name two tensors or two groups, or write as many * on both sides"))
}

// patternOf is empty for a reference to one tensor, or to nothing.
func (l *ledger) patternOf(reference string) string {
	node, found := l.Graph.Find(reference)
	switch {
	case reference == "":
	case found && node.Values == nil:
		return strings.TrimSuffix(node.Address, "/") + "/" + wildcard
	case !found && strings.Contains(reference, wildcard):
		return reference
	}
	return ""
}

// resolve gives nil for the empty reference.
func (l *ledger) resolve(reference, side string) (*model.Node, error) {
	if reference == "" {
		return nil, nil
	}
	node, index, err := l.Graph.Resolve(reference)
	switch {
	case err != nil:
		return nil, l.notFound(reference, side)
	case index != nil || !isMatchable(node):
		return nil, fault.New(reference, "the mapping names it, but it is no stored tensor of %s (%s), nor a part of one", side, l.Label).
			WithCure("name the whole tensor")
	}
	return node, nil
}

func (l *ledger) notFound(reference, side string) error {
	cure := "list its tensors with tmorph info"
	if _, _, err := l.Graph.Resolve(reference); err != nil {
		cure = fault.From(err).Cure
	}
	return fault.New(reference, "the mapping names it, but %s (%s) has no such tensor", side, l.Label).WithCure("%s", cure)
}

func (m *matcher) followRow(row Override) error {
	a, err := m.a.resolve(row.A, "A")
	if err != nil {
		return err
	}
	b, err := m.b.resolve(row.B, "B")
	if err != nil {
		return err
	}
	to := target{node: b, transpose: row.Transpose}
	earlier, repeated := m.mapped[a]
	contradiction := func(reference string) error {
		return fault.New(reference, "two overrides of the mapping disagree about it").WithCure("keep one of them")
	}
	switch {
	case repeated && earlier == to:
	case a == nil && m.b.states[b] != free && m.b.states[b] != barred:
		return contradiction(row.B)
	case a == nil:
		m.b.mark(b, barred)
	case m.isSettled(a):
		return contradiction(row.A)
	case b != nil && m.b.isBarred(b):
		return contradiction(row.B)
	case b != nil && row.Transpose && len(b.Tensor.Shape()) < 2:
		return fault.New(row.B, "the mapping transposes it, but it is no matrix").WithCure(`leave out "transpose"`)
	default:
		m.mapTo(a, to)
	}
	return nil
}

func (l *ledger) isBarred(node *model.Node) bool {
	return l.states[node] == barred || l.states[node.StoredTensor()] == barred
}

func (m *matcher) mapTo(a *model.Node, to target) {
	if m.mapped[a] = to; to.node != nil {
		m.b.take(to.node)
	}
}

func (m *matcher) followRule(rule Override) error {
	if rule.A == "" {
		return m.b.forEachFitting(rule.B, "B", func(b *model.Node, _ []string) bool {
			if m.b.isFree(b) {
				m.b.mark(b, barred)
			}
			return true
		})
	}
	var missing string
	useful := false
	err := m.a.forEachFitting(rule.A, "A", func(a *model.Node, captured []string) bool {
		to := target{transpose: rule.Transpose}
		if rule.B != "" {
			reference := expand(rule.B, captured)
			b, found := m.b.Graph.Find(reference)
			if !found || !isMatchable(b) {
				missing = cmp.Or(missing, reference)
				return false
			}
			to.node = b
		}
		if useful = true; !m.isSettled(a) && (to.node == nil || !m.b.isBarred(to.node)) {
			m.mapTo(a, to)
		}
		return true
	})
	if err == nil && !useful {
		return m.b.notFound(missing, "B")
	}
	return err
}

// forEachFitting calls use with each stored tensor that a pattern fits, and what its wildcards stand for. Where that
// is false or the pattern does not fit, it tries the tensor's parts.
func (l *ledger) forEachFitting(pattern, side string, use func(node *model.Node, captured []string) bool) error {
	literal := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")), `\*`, "(.*?)")
	expression, err := regexp.Compile(`(?s)^` + literal + `$`)
	if err != nil {
		return fault.New("mapping", "a pattern is too long").WithCure("write fewer * in it")
	}
	start, _, _ := strings.Cut(pattern, wildcard)
	fitsAny := false
	try := func(node *model.Node) bool {
		for _, reference := range [...]string{node.Name, node.ReadAs, node.Path, node.Address} {
			if reference == "" || !strings.HasPrefix(reference, start) {
				continue
			}
			if found := expression.FindStringSubmatch(reference); found != nil {
				if fitsAny = true; use(node, found[1:]) {
					return true
				}
			}
		}
		return false
	}
	for _, node := range l.Graph.Tensors() {
		if !try(node) {
			for _, part := range partsOf(node) {
				try(part)
			}
		}
	}
	if !fitsAny {
		return l.notFound(pattern, side)
	}
	return nil
}

func expand(pattern string, captured []string) string {
	var reference strings.Builder
	for i, literal := range strings.Split(pattern, wildcard) {
		if i > 0 {
			reference.WriteString(captured[i-1])
		}
		reference.WriteString(literal)
	}
	return reference.String()
}
