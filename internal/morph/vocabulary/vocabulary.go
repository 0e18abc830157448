// Package vocabulary gives a morph's inputs one vocabulary, or checks that they have one.
package vocabulary

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
)

// Unify gives the inputs with the vocabulary that the settings choose, and notices for the user. The leading input is
// the first of order, and the base is "" unless a node has one of the inputs for its own. Without settings it only
// checks that the tokenizers agree, and downloads nothing.
func Unify(
	ctx context.Context, inputs map[string]*form.Model, order []string, base string, settings *recipe.Vocabulary,
) (map[string]*form.Model, []error, error) {
	if len(order) == 0 || settings == nil && len(order) == 1 {
		return inputs, nil, nil
	}
	asked := requestOf(inputs, order, base, settings)
	// A slider evaluates a recipe many times a second, with the same inputs.
	memo := asked.models[0].Memo()
	if kept, found := memo.Load(memoKey{}); found && kept.(*outcome).equals(asked) {
		return maps.Clone(kept.(*outcome).unified), slices.Clone(kept.(*outcome).notices), nil
	}
	result := &outcome{request: asked, unified: inputs}
	var err error
	if settings == nil {
		result.notices, err = check(ctx, asked)
	} else {
		result.unified, result.notices, err = asked.unify(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	result.unified = maps.Clone(result.unified)
	memo.Store(memoKey{}, result)
	return maps.Clone(result.unified), slices.Clone(result.notices), nil
}

type memoKey struct{}

// request is all that an outcome depends on.
type request struct {
	names  []string
	models []*form.Model
	// isLocal says which inputs have a tokenizer that is on this machine.
	isLocal  []bool
	base     string
	settings *recipe.Vocabulary
}

type outcome struct {
	request
	unified map[string]*form.Model
	notices []error
}

func requestOf(inputs map[string]*form.Model, order []string, base string, settings *recipe.Vocabulary) request {
	r := request{names: slices.Clone(order), base: base}
	for _, name := range order {
		m := inputs[name]
		r.models = append(r.models, m)
		r.isLocal = append(r.isLocal, m.Tokenizer != nil && (settings != nil || m.Tokenizer.RemoteBytes() == 0))
	}
	if settings != nil {
		r.settings = new(*settings)
		r.settings.Tokens = maps.Clone(settings.Tokens)
	}
	return r
}

func (r request) equals(other request) bool {
	return slices.Equal(r.names, other.names) && slices.Equal(r.models, other.models) && slices.Equal(r.isLocal, other.isLocal) &&
		r.base == other.base && reflect.DeepEqual(r.settings, other.settings)
}
