package live

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/tql"
)

type breakpoint struct {
	api.Breakpoint
	query *tql.Query
}

// Vet typesets a condition, or says what keeps it from being a breakpoint. The error is a *tql.Error.
func Vet(condition string) (api.Notation, error) {
	b, err := compile(condition)
	if err != nil {
		return api.Notation{}, err
	}
	return b.query.Notation(), nil
}

func compile(condition string) (*breakpoint, error) {
	query, err := tql.CompileCondition(condition)
	if err != nil {
		return nil, err
	}
	return &breakpoint{Breakpoint: api.Breakpoint{Condition: strings.TrimSpace(condition), Enabled: true}, query: query}, nil
}

func compileAll(conditions []string) ([]*breakpoint, error) {
	var compiled []*breakpoint
	for _, condition := range conditions {
		b, err := compile(condition)
		if err != nil {
			mistake := *fault.From(err)
			mistake.Subject = fmt.Sprintf("the breakpoint %q, %s", condition, mistake.Subject)
			return nil, &mistake
		}
		compiled = append(compiled, b)
	}
	return compiled, nil
}

// AddBreakpoint arms a condition for all probes.
func (d *Debugger) AddBreakpoint(condition string) error {
	b, err := compile(condition)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.add(b)
	d.note()
	return nil
}

// add only switches a breakpoint on if it is there already.
func (d *Debugger) add(b *breakpoint) {
	for _, other := range d.breakpoints {
		if other.Condition == b.Condition && other.Probe == b.Probe {
			other.Enabled = true
			return
		}
	}
	d.lastID++
	b.ID = d.lastID
	d.breakpoints = append(d.breakpoints, b)
}

// EnableBreakpoint switches one on or off. One that is gone, as when another tab has removed it, stays so.
func (d *Debugger) EnableBreakpoint(id int64, enabled bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range d.breakpoints {
		if b.ID == id {
			b.Enabled = enabled
		}
	}
	d.note()
}

// RemoveBreakpoint forgets one.
func (d *Debugger) RemoveBreakpoint(id int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.breakpoints = slices.DeleteFunc(d.breakpoints, func(b *breakpoint) bool { return b.ID == id })
	d.note()
}

func (d *Debugger) armedFor(p *probe) []*breakpoint {
	return slices.DeleteFunc(slices.Clone(d.breakpoints), func(b *breakpoint) bool {
		return !b.Enabled || (b.Probe != "" && b.Probe != p.id)
	})
}
