package adapters

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/check"
	"tensormorph/internal/tensor"
)

// stranger is a model that no adapter can know, though its ends have common names.
var stranger = adapter.Sketch{
	Config: map[string]any{"model_type": "nobody_knows_this", "hidden_size": 8.0, "num_attention_heads": 2.0},
	Tensors: []adapter.Alike{
		{Name: "lm_head.weight", Shape: tensor.Shape{20, 8}, Count: 1},
		{Name: "model.embed_tokens.weight", Shape: tensor.Shape{20, 8}, Count: 1},
		{Name: "model.layers.#.nobody_knows_this.weight", Shape: tensor.Shape{8, 8}, Count: 2},
	},
}

// oddities is what real files hold, and a careless plugin does not expect.
var oddities = adapter.Sketch{
	Config: map[string]any{"model_type": 7.0, "architectures": nil, "hidden_size": "8", "num_attention_heads": 0.0, "text_config": []any{}},
	Tensors: []adapter.Alike{
		{Name: "", Count: 1},
		{Name: "#", Shape: tensor.Shape{0}, Count: 500_000},
		{Name: "gewicht \"ä\"", Shape: tensor.Shape{1 << 40, 1, 1, 1, 1}, Count: 1},
	},
}

// Checks are those that need no model of the adapter's own.
func Checks(p *plugin.Plugin) []check.Check {
	if p.Manifest.Adapter == nil {
		return nil
	}
	declines := func(sketch *adapter.Sketch) func(context.Context) error {
		return func(ctx context.Context) error {
			family, err := ask(ctx, p, sketch)
			if err != nil || family == nil {
				return err
			}
			return cmp.Or[error](adapter.CheckFamily(family), fault.New("", "it claimed the model for %s", family.Name).
				WithCure("reply {} unless the model is yours, since a plugin goes before the built-in families"))
		}
	}
	return []check.Check{
		{Name: "adapter: declines a model that is not its own", Run: declines(&stranger)},
		{Name: "adapter: declines a model with no config and no tensors", Run: declines(&adapter.Sketch{})},
		{Name: "adapter: declines a model with odd names, shapes and config", Run: declines(&oddities)},
	}
}

// Placing says where the tensors of one pattern went.
type Placing struct {
	Name string `json:"name"`
	// Shape is that of the first.
	Shape tensor.Shape `json:"shape"`
	Count int64        `json:"count"`
	// Placed says that the plugin gave them a role. Address is empty if it has given no usable answer.
	Placed  bool   `json:"placed"`
	Address string `json:"address,omitempty"`
}

// ModelCheck tries an adapter on a model that its author names.
type ModelCheck struct {
	Inventory model.Inventory
	// Placings is filled in by the checks.
	Placings []Placing

	plugin *plugin.Plugin
	sketch *adapter.Sketch
}

// Checks is a check.Suite.
func (c *ModelCheck) Checks(p *plugin.Plugin) []check.Check {
	if p.Manifest.Adapter == nil {
		return nil
	}
	c.plugin, c.sketch = p, adapter.SketchOf(c.Inventory)
	for _, alike := range c.sketch.Tensors {
		c.Placings = append(c.Placings, Placing{Name: alike.Name, Shape: append(tensor.Shape{}, alike.Shape...), Count: alike.Count})
	}
	return []check.Check{
		{Name: "adapter: places the model, with roles, heads and experts that fit its shapes", Run: c.places},
		{Name: "adapter: gives the same answer twice", Run: c.repeats},
		{Name: "adapter: declines the model without its config, or still fits it", Run: c.copesWithoutConfig},
	}
}

func (c *ModelCheck) places(ctx context.Context) error {
	trial, err := c.try(ctx, c.Inventory)
	switch {
	case err != nil:
		return err
	case trial == nil:
		return fault.New("", "it declined the model").WithCure("compare what it looks for with the names that are listed here")
	case trial.Placed == 0:
		return fault.New("", "it claimed the model, and none of its rows gives a tensor a role").
			WithCure("begin each row as a name that is listed here begins")
	}
	c.Placings = nil
	for _, p := range trial.Patterns {
		shape := append(tensor.Shape{}, p.First.Tensor.Shape()...)
		c.Placings = append(c.Placings, Placing{p.Name, shape, int64(p.Count), p.Placed, p.Address})
	}
	if at := slices.IndexFunc(trial.Patterns, func(p adapter.Placing) bool { return p.Placed && !p.Read }); at >= 0 {
		p := trial.Patterns[at]
		return fault.New("", "%q has the shape %v, which does not suit %s, so it gets no axes and no parts",
			p.First.Name, p.First.Tensor.Shape(), p.Address).
			WithCure("check its role; a stack needs an axis for its experts, or the option folded and their number")
	}
	return nil
}

// try returns nil if the plugin declines.
func (c *ModelCheck) try(ctx context.Context, inventory model.Inventory) (_ *adapter.Trial, err error) {
	sketch := adapter.Sketch{Config: inventory.Config, Tensors: c.sketch.Tensors}
	if inventory.Family, err = ask(ctx, c.plugin, &sketch); err != nil || inventory.Family == nil {
		return nil, err
	}
	return adapter.Try(inventory)
}

func (c *ModelCheck) repeats(ctx context.Context) error {
	first, err := ask(ctx, c.plugin, c.sketch)
	if err != nil {
		return err
	}
	second, err := ask(ctx, c.plugin, c.sketch)
	if err != nil || reflect.DeepEqual(first, second) {
		return err
	}
	return fault.New("", "its second answer was another").WithCure("keep nothing from one request to the next")
}

func (c *ModelCheck) copesWithoutConfig(ctx context.Context) error {
	bare := c.Inventory
	bare.Config = nil
	_, err := c.try(ctx, bare)
	return err
}
