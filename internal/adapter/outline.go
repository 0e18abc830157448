package adapter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// Outline gives each module of a running model its place in the address space of the weights.
//
// A runtime's tree is not that of addresses: BERT's "attention" holds a norm that lies beside /attn, and "model" holds
// nearly all. So a module's place is the deepest group that holds all its parameters. If several share one, the
// likeliest owns it, and the others get groups of their own words.
type Outline struct {
	parameters model.Inventory
	graph      *model.Graph
	survey     *survey
	weights    map[string]weightSite // by the parameter's name
	sites      map[string]*site      // by the module's name
	taken      map[string]bool       // addresses
}

// weightSite is where a parameter lies.
type weightSite struct {
	pattern *pattern
	levels  []model.Level
}

// site is where a module's captures go.
type site struct {
	levels []model.Level
	// host holds the submodules that have no parameters. It is levels, but for one that wraps a weight or a whole model.
	host []model.Level
	// weight is that of a module which is one projection or norm of a table.
	weight *pattern
	// stack is the one that the module's parameters lie in, if a table knows any.
	stack *stack
}

// NewOutline places the modules of a model that has the given parameters, whose values it does not read.
func NewOutline(parameters model.Inventory, modules []string) *Outline {
	guest := guestOf(parameters.Family)
	patterns := patternsOf(parameters.Entries, guest.ownLists())
	o := &Outline{
		parameters: parameters, graph: Build(parameters), survey: surveyOf(patterns, parameters.Config, false, guest),
		weights: map[string]weightSite{}, sites: map[string]*site{"": {}}, taken: map[string]bool{},
	}
	holders := o.placeParameters(patterns)
	modules = slices.Clone(modules)
	slices.SortStableFunc(modules, func(a, b string) int { return cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")) })
	owners := ownersOf(modules, holders)
	for _, module := range modules {
		if o.sites[module] == nil {
			o.sites[module] = o.settle(module, holders[module], owners)
			o.taken[model.AddressOf(o.sites[module].levels)] = true
		}
	}
	return o
}

// Graph has the parameters alone.
func (o *Outline) Graph() *model.Graph { return o.graph }

// AddressOf is that of the group in which a module's captures lie.
func (o *Outline) AddressOf(module string) string {
	return cmp.Or(model.AddressOf(o.siteOf(module).levels), "/")
}

// siteOf also serves a module that the run made after it began.
func (o *Outline) siteOf(module string) *site {
	if known := o.sites[module]; known != nil {
		return known
	}
	return o.settle(module, nil, nil)
}

// placeParameters returns, for each module that has parameters under it, the deepest group that holds them all.
func (o *Outline) placeParameters(patterns []*pattern) map[string]*site {
	names := map[string]string{} // of the groups, by address
	for _, p := range patterns {
		for _, entry := range p.entries {
			levels := p.appendLevels(nil, entry.Name, p.wordsOf(entry.Name))
			o.weights[entry.Name] = weightSite{p, levels}
			for depth, level := range levels {
				address := model.AddressOf(levels[:depth+1])
				if o.taken[address] {
					level.Name = model.SharedPrefix(level.Name, names[address])
				}
				names[address], o.taken[address] = level.Name, true
			}
		}
	}
	holders := map[string]*site{}
	for _, entry := range o.parameters.Entries {
		weight := o.weights[entry.Name]
		if root := o.sites[""]; weight.pattern.towerWords == 0 {
			root.stack = cmp.Or(root.stack, weight.pattern.stack)
		}
		for depth := range weight.levels {
			weight.levels[depth].Name = names[model.AddressOf(weight.levels[:depth+1])]
		}
		for module := parentModule(entry.Name); module != ""; module = parentModule(module) {
			if holders[module] == nil {
				holders[module] = &site{levels: weight.levels[:len(weight.levels)-1]}
			}
			holders[module].include(weight)
		}
	}
	return holders
}

func (s *site) include(weight weightSite) {
	shared := 0
	for shared < min(len(s.levels), len(weight.levels)-1) && s.levels[shared].Address == weight.levels[shared].Address {
		shared++
	}
	s.levels, s.stack = s.levels[:shared:shared], cmp.Or(s.stack, weight.pattern.stack)
	if weight.pattern.leaf == weightLeaf && shared == len(weight.levels)-1 {
		s.weight = weight.pattern
	} else if s.weight != nil && shared != len(s.weight.rule.steps)+s.weight.towerWords {
		s.weight = nil
	}
}

// ownersOf gives each group to the module that it is named after, or else to the outermost that lies wholly in it.
// The root's group, whose address is empty here, is the root's.
func ownersOf(modules []string, holders map[string]*site) map[string]string {
	owners := map[string]string{"": ""}
	for _, module := range modules {
		if held := holders[module]; held != nil && len(held.levels) > 0 {
			address := model.AddressOf(held.levels)
			// A module inside a stack's may be called for each expert, and only the outer one sees all the tokens.
			group := held.levels[len(held.levels)-1]
			if _, owned := owners[address]; !owned || (group.Name == module && group.Address != stackWord) {
				owners[address] = module
			}
		}
	}
	return owners
}

// settle places a module after those above it. held is nil if it has no parameters.
func (o *Outline) settle(module string, held *site, owners map[string]string) *site {
	if held != nil {
		owner := owners[model.AddressOf(held.levels)]
		held.host = held.levels
		if owner == module {
			return held
		}
		return o.beside(module, held, strings.HasPrefix(owner, module+"."))
	}
	parent := o.nearestAbove(module)
	levels := o.byItsName(module)
	if levels == nil || o.taken[model.AddressOf(levels)] {
		levels = o.ownGroup(module, parent.host)
	}
	if own := &levels[len(levels)-1]; beforeLayers[own.Label] && !liesInLayer(levels) {
		own.Rank = rankInput
	}
	return &site{levels: levels, host: levels, stack: parent.stack}
}

// beside places a module whose group another one owns.
func (o *Outline) beside(module string, held *site, wrapsOwner bool) *site {
	host := held.levels
	wrapsWeight := wrapsOwner && held.weight != nil
	if wrapsWeight {
		host = host[:len(host)-1]
	}
	levels := o.ownGroup(module, host)
	switch own := &levels[len(host)]; {
	case !liesInLayer(host):
		own.Rank, own.Turn = rankOutput, -1 // it is the body of a model, which ends before the head
	case !wrapsWeight:
		host = levels
	}
	return &site{levels: levels, host: host, stack: held.stack}
}

func liesInLayer(levels []model.Level) bool {
	return slices.ContainsFunc(levels, func(level model.Level) bool { return level.Kind == model.KindLayer })
}

func (o *Outline) nearestAbove(module string) *site {
	for {
		if module = parentModule(module); o.sites[module] != nil {
			return o.sites[module]
		}
	}
}

// byItsName is where a weight of the module would lie, as that of a tied head would. It is nil if a table knows only
// a module above it, which may lie elsewhere than the table has it.
func (o *Outline) byItsName(module string) []model.Level {
	name := module + "." + weightLeaf
	p := o.survey.patternOf(name)
	words := p.wordsOf(name)
	if len(words) <= p.outerWords+p.towerWords+1 || p.rule != nil && p.leaf == "" {
		return nil
	}
	levels := p.appendLevels(nil, name, words)
	return levels[: len(levels)-1 : len(levels)-1]
}

// ownGroup names a group after the module's last word, or after more of them if that is taken or says nothing.
func (o *Outline) ownGroup(module string, host []model.Level) []model.Level {
	isFree := func(text string) bool {
		_, isNumber := number(text)
		_, isCapture := captureKinds[text]
		return !isNumber && !isCapture && !o.taken[model.AddressOf(host)+"/"+model.Escape(text)]
	}
	words := strings.Split(module, ".")
	text := words[len(words)-1]
	if !isFree(text) && len(words) > 1 {
		if _, isNumber := number(words[len(words)-2]); !isNumber {
			text = words[len(words)-2] + "_" + text
		}
	}
	for stem, count := text+"_module", 1; !isFree(text); count++ {
		if text = stem; count > 1 {
			text += strconv.Itoa(count)
		}
	}
	level := wordLevel(text, hintFor(text, liesInLayer(host)))
	level.Name = module
	if len(host) > 0 {
		level.Block = blockWithin(host[len(host)-1].Block, level.Block)
	}
	if activations[words[len(words)-1]] && (level.Block == model.BlockMLP || level.Block == model.BlockMoE) {
		level.Role, level.Rank, level.Turn = "activation function", roles["up"].rank, 1
	}
	return append(slices.Clip(host), level)
}

// Words for modules that have no parameters to place them by.
var (
	activations  = setOf("act act_fn activation activation_fn intermediate_act_fn gelu relu")
	beforeLayers = setOf("rotary_emb drop emb_dropout")
)

func parentModule(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }
