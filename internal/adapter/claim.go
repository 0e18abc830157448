package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/model"
)

// ModelAdapter knows an architecture that the built-in families do not. It answers with what they are made of, a table
// from names to addresses, so whatever they get from a table it gets too. Its methods may be called from many goroutines.
type ModelAdapter interface {
	// Adapt returns nil for a model that is not its own, and when it has failed, which it reports itself.
	Adapt(ctx context.Context, sketch *Sketch) *model.Family
	// Reject tells it that its answer cannot be right.
	Reject(reason error)
}

// Claim asks the adapters about a model, and returns the family for its Inventory, or nil. Of several sound answers, the
// one that gives roles to the most tensors wins, and of those the first.
func Claim(ctx context.Context, inventory model.Inventory, adapters []ModelAdapter) *model.Family {
	if len(adapters) == 0 {
		return nil
	}
	sketch := SketchOf(inventory)
	var claims []*Trial
	for _, candidate := range adapters {
		if inventory.Family = candidate.Adapt(ctx, sketch); inventory.Family == nil {
			continue
		}
		if trial, err := Try(inventory); err != nil {
			candidate.Reject(err)
		} else if trial.Placed > 0 {
			claims = append(claims, trial)
		}
	}
	if len(claims) == 0 {
		return nil
	}
	slices.SortStableFunc(claims, func(a, b *Trial) int { return cmp.Compare(b.Placed, a.Placed) })
	winner := *claims[0].family
	for _, rival := range claims[1:] {
		winner.Rivals = append(winner.Rivals, rival.family.Plugin)
	}
	return &winner
}

// Trial is what a plugin's family makes of a model.
type Trial struct {
	// Placed is how many tensors it gives a role.
	Placed   int
	Patterns []Placing
	family   *model.Family
}

// Placing is where the tensors of one pattern go. Name and Address have # for the numbers of layers and experts.
type Placing struct {
	Name, Address string
	Count         int
	// First is the tensor of least name.
	First model.Entry
	// Placed says that a row of the family gives them a role, and Read that the role's axes fit the first.
	Placed, Read bool
}

// Try applies an inventory's Family without building the graph. Its error says why the family cannot be right.
func Try(inventory model.Inventory) (*Trial, error) {
	guest, err := compileGuest(inventory.Family)
	if err != nil {
		return nil, err
	}
	entries, _ := renamed(inventory.Entries)
	patterns := patternsOf(entries, guest.lists)
	s := surveyOf(patterns, inventory.Config, isAdapter(inventory), guest)
	trial, holders := &Trial{family: inventory.Family}, map[string][]*pattern{}
	for _, p := range patterns {
		placing, addresses := p.placing(guest)
		trial.Patterns = append(trial.Patterns, placing)
		if !placing.Placed {
			continue
		}
		trial.Placed += placing.Count
		for _, address := range addresses {
			if at := slices.IndexFunc(holders[address], p.sharesLayerWith); at >= 0 {
				return nil, fmt.Errorf("it puts both %q and %q at %s", holders[address][at].first.Name, p.first.Name, address)
			}
			holders[address] = append(holders[address], p)
		}
	}
	return trial, s.refutation()
}

func (s *survey) refutation() error {
	for _, t := range s.sortedTowers() {
		for _, side := range slices.Sorted(maps.Keys(t.stacks)) {
			if reason := t.stacks[side].refuted; reason != "" {
				return errors.New(reason)
			}
		}
	}
	return nil
}

var numberedStep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/(layer|expert)/\d+`) })

// placing also lists the addresses that the pattern's tensors and their parts take.
func (p *pattern) placing(guest *reader) (placing Placing, addresses []string) {
	name := p.first.Name
	words := p.wordsOf(name)
	placement := p.place(p.first, words[len(words)-1], p.appendLevels(nil, name, words))
	addresses = []string{model.AddressOf(placement.Levels)}
	for _, part := range placement.Parts {
		if part.Number <= 0 {
			addresses = append(addresses, part.Address)
		}
	}
	for i, address := range addresses {
		addresses[i] = numberedStep().ReplaceAllString(address, "/$1/"+numberMark)
	}
	placing = Placing{
		Name: strings.Join(newTemplate(p, name, words).pieces, numberMark), Address: addresses[0],
		Count: len(p.entries), First: p.first,
		Placed: p.tower != nil && p.tower.reader == guest && p.rule.namesTensors(),
	}
	hasAxes := placing.Placed && p.leaf != "" && p.rule.role.axes != nil && !p.first.Tensor.DType().IsInteger()
	placing.Read = placing.Placed && (!hasAxes || placement.Values.Axes != nil)
	return placing, addresses
}

// sharesLayerWith is false for the two kinds of layer in a hybrid, which may well use one address.
func (p *pattern) sharesLayerWith(other *pattern) bool {
	for layer := range p.layers {
		if other.layers[layer] {
			return true
		}
	}
	return p.layers == nil && other.layers == nil
}
