// Package adapters makes an adapter.ModelAdapter of each plugin that has the trait.
package adapters

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/plugin"
)

// mostReply keeps a runaway table from being parsed at all.
const mostReply = 4 << 20

type request struct {
	Config  any       `json:"config"`
	Tensors []pattern `json:"tensors"`
}

type pattern struct {
	Name  string  `json:"name"`
	Shape []int64 `json:"shape"`
	Count int64   `json:"count"`
}

type reply struct {
	Family          string            `json:"family"`
	Names           map[string]string `json:"names"`
	Tied            [][]string        `json:"tied"`
	Heads           int64             `json:"heads"`
	KVHeads         int64             `json:"kv_heads"`
	HeadSize        int64             `json:"head_size"`
	Experts         int64             `json:"experts"`
	ExpertsPerToken int64             `json:"experts_per_token"`
}

// Of lists the adapters of the plugins that are not stopped, in the order of their names. It runs none.
func Of(set *plugin.Set) (adapters []adapter.ModelAdapter) {
	for _, p := range set.Plugins() {
		if p.Manifest.Adapter != nil && p.Problem() == nil {
			adapters = append(adapters, pluginAdapter{p})
		}
	}
	return adapters
}

type pluginAdapter struct{ plugin *plugin.Plugin }

// Adapt stops a plugin that fails, since one that merely does not know the model has a way to say so.
func (a pluginAdapter) Adapt(ctx context.Context, sketch *adapter.Sketch) *model.Family {
	family, err := ask(ctx, a.plugin, sketch)
	var misread *malformed
	switch {
	case errors.As(err, &misread):
		a.Reject(err)
	case errors.Is(err, plugin.ErrFailed), errors.Is(err, plugin.ErrNoMethod):
		_ = a.plugin.Stop("%s", fault.From(err).Cause) // the set reports it
	}
	return family
}

func (a pluginAdapter) Reject(reason error) {
	_ = a.plugin.Stop("its account of a model cannot be used: %s", reason) // the set reports it
}

// malformed is the error for a reply that is not the JSON of the ABI.
type malformed struct{ cause string }

func (m *malformed) Error() string { return m.cause }

// ask returns nil for a refusal.
func ask(ctx context.Context, p *plugin.Plugin, sketch *adapter.Sketch) (family *model.Family, err error) {
	asked := request{Config: finite(sketch.Config), Tensors: make([]pattern, len(sketch.Tensors))}
	for i, alike := range sketch.Tensors {
		asked.Tensors[i] = pattern{alike.Name, append([]int64{}, alike.Shape...), alike.Count}
	}
	encoded, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	err = p.Call(ctx, plugin.Adapt, plugin.Request{encoded}, func(answer []byte) (err error) {
		family, err = parse(answer, p.Manifest.Name)
		return err
	})
	return family, err
}

func parse(answer []byte, pluginName string) (*model.Family, error) {
	if len(answer) > mostReply {
		return nil, &malformed{fmt.Sprintf("the reply is longer than %d MiB", mostReply>>20)}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(answer), []byte("{")) {
		return nil, &malformed{"the reply is not a JSON object; {} declines a model"}
	}
	var r reply
	if err := json.Unmarshal(answer, &r); err != nil {
		var mistyped *json.UnmarshalTypeError
		if errors.As(err, &mistyped) {
			return nil, &malformed{fmt.Sprintf("the reply has %s where %s takes another type", mistyped.Value, mistyped.Field)}
		}
		return nil, &malformed{"the reply is not JSON: " + err.Error()}
	}
	if r.Family == "" && len(r.Names) == 0 {
		return nil, nil
	}
	return &model.Family{
		Name: r.Family, Plugin: pluginName, Names: r.Names, Tied: r.Tied,
		Heads: r.Heads, KVHeads: r.KVHeads, HeadSize: r.HeadSize, Experts: r.Experts, ExpertsPerToken: r.ExpertsPerToken,
	}, nil
}

// finite copies a config with null for each NaN and infinity, which Python writes and JSON does not have.
func finite(value any) any {
	switch value := value.(type) {
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = finite(item)
		}
		return items
	case map[string]any:
		if value == nil {
			return nil
		}
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = finite(field)
		}
		return fields
	}
	return value
}
