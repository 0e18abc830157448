package vocabulary

import (
	"cmp"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
)

// donation is one row of one input.
type donation struct {
	input int
	row   int64
}

// stretch is a run of the result's rows. Each is the mean of one row of every donor, and the next row that of the
// donors' next ones. Without donors they are zero.
type stretch struct {
	start, count int64
	donors       []donation
}

// donorsOf says where an input's row for a token comes from: its own, else the one that the recipe names, else that of
// the only input that has the token, else the base's, else the mean of all that have it.
func (p *plan) donorsOf(in *input, token string) []donation {
	rule := p.settings.Tokens[token]
	holders := []*input{in}
	switch {
	case in.hasRow(token) && !rule.Force:
	case rule.Zero:
		return nil
	case rule.From != "":
		holders, token = []*input{p.named(rule.From)}, cmp.Or(rule.Token, token)
	default:
		if holders = p.holders(token); slices.Contains(holders, p.base) {
			holders = []*input{p.base}
		}
	}
	donors := make([]donation, len(holders))
	for i, holder := range holders {
		donors[i] = donation{slices.Index(p.inputs, holder), holder.ids[token]}
	}
	return donors
}

func (p *plan) stretchesOf(in *input) (stretches []stretch) {
	for id, token := range p.tokens {
		var donors []donation
		switch own := int64(id); {
		case token == nil:
		// Two ids may have one spelling, and each keeps its own row.
		case in == p.source && own < in.rows && in.ids[token.Stored] != own:
			donors = []donation{{slices.Index(p.inputs, in), own}}
		default:
			donors = p.donorsOf(in, token.Stored)
		}
		if last := len(stretches) - 1; last >= 0 && stretches[last].goesOnWith(donors) {
			stretches[last].count++
		} else {
			stretches = append(stretches, stretch{start: int64(id), count: 1, donors: donors})
		}
	}
	return stretches
}

func (s stretch) goesOnWith(donors []donation) bool {
	return slices.EqualFunc(s.donors, donors, func(first, next donation) bool {
		return next.input == first.input && next.row == first.row+s.count
	})
}

// tensorsOf gives an input's tensors, with a row in its tables for each of the result's tokens.
func (p *plan) tensorsOf(in *input) ([]form.Tensor, error) {
	stretches := p.stretchesOf(in)
	unchanged := stretch{count: in.rows, donors: []donation{{input: slices.Index(p.inputs, in)}}}
	if p.rows == in.rows && stretches[0].count == in.rows && slices.Equal(stretches[0].donors, unchanged.donors) {
		return in.model.Tensors, nil
	}
	tables := map[string]tensor.Tensor{}
	for _, table := range in.tables {
		// A stored copy stays equal to its original, whatever the donors have in its place.
		donors, err := p.counterparts(in, cmp.Or(table.TiedTo, table))
		if err != nil {
			return nil, err
		}
		tables[table.Name] = gathered(table.Tensor, donors, stretches, p.rows)
	}
	tensors := slices.Clone(in.model.Tensors)
	for i := range tensors {
		if t := &tensors[i]; tables[t.Name] != nil {
			t.Tensor = tables[t.Name]
			t.Origins = []form.Origin{{Input: in.name, Name: t.Name, Values: t.Tensor}}
		}
	}
	return tensors, nil
}

// counterparts lists what each input has in a table's place, with nil for one that has nothing, such as no head.
func (p *plan) counterparts(own *input, table *model.Node) ([]tensor.Tensor, error) {
	tables := make([]tensor.Tensor, len(p.inputs))
	_, width := extentOf(table.Tensor.Shape())
	for i, in := range p.inputs {
		other := in.counterpart(table)
		if other == nil {
			continue
		}
		if _, otherWidth := extentOf(other.Tensor.Shape()); otherWidth != width {
			return nil, fault.New(in.name, "its %q has rows of %d, and that of %s rows of %d, so they cannot share tokens",
				other.Name, otherWidth, own.name, width).WithCure("use models of one width")
		}
		tables[i] = other.Tensor
	}
	return tables, nil
}
