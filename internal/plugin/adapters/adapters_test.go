package adapters_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/adapter"
	"tensormorph/internal/model"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/adapters"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/tensor"
)

const soundReply = `{"family": "Tiny", "heads": 2, "from_a_later_release": 1,
	"names": {"cell.#.mix": "/layer/#/attn/q", "cell.#.pre": "/layer/#/attn_norm"}}`

var manifest = plugin.Manifest{Name: "tiny", Adapter: []byte("{}")}

func tiny() model.Inventory {
	inventory := model.Inventory{Config: map[string]any{"limit": []any{0.0, math.Inf(1)}}}
	for name, shape := range map[string]tensor.Shape{
		"cell.0.mix.weight": {8, 8}, "cell.1.mix.weight": {8, 8}, "cell.0.pre.weight": {8}, "scale": nil,
	} {
		header := tensor.NewUnreadable(tensor.F32, shape, 0, errors.New("no values"))
		inventory.Entries = append(inventory.Entries, model.Entry{Name: name, Tensor: header})
	}
	return inventory
}

func claim(ctx context.Context, p *plugin.Plugin) *model.Family {
	return adapter.Claim(ctx, tiny(), adapters.Of(plugin.SetOf(p)))
}

func replying(reply string) plugintest.Handler {
	return func(plugin.Method, []byte) ([]byte, error) { return []byte(reply), nil }
}

func TestTheRequestIsAsTheABIHasIt(t *testing.T) {
	var got string
	p := plugintest.New(t, manifest, func(method plugin.Method, request []byte) ([]byte, error) {
		got = fmt.Sprint(uint32(method), string(request))
		return []byte(soundReply), nil
	})
	family := claim(t.Context(), p)
	const want = `6{"config":{"limit":[0,null]},"tensors":[{"name":"cell.#.mix.weight","shape":[8,8],"count":2},` +
		`{"name":"cell.#.pre.weight","shape":[8],"count":1},{"name":"scale","shape":[],"count":1}]}`
	if got != want || family == nil || family.Plugin != "tiny" || family.Heads != 2 {
		t.Errorf("the request %s gave %+v", got, family)
	}
}

func TestOnlyAFaultStopsAnAdapter(t *testing.T) {
	for says, handler := range map[string]plugintest.Handler{
		"":                      replying("{}"),
		"not a JSON object":     replying("null"),
		"is not JSON":           replying(`{"family"`),
		"where heads takes":     replying(`{"heads": 2.5}`),
		"needs a name":          replying(`{"names": {"scale": "/head"}}`),
		"has 0 rows":            replying(`{"family": "Tiny"}`),
		"longer than 4 MiB":     replying("{}" + strings.Repeat(" ", 4<<20)),
		`"mix" is not a role`:   replying(strings.Replace(soundReply, "attn/q", "attn/mix", 1)),
		"has the shape 8 × 8":   replying(strings.Replace(soundReply, "2", "3", 1)),
		"index out of range":    func(plugin.Method, []byte) ([]byte, error) { return nil, errors.New("index out of range") },
		"not implement adapt":   func(plugin.Method, []byte) ([]byte, error) { return nil, plugin.ErrNoMethod },
		"trapped (unreachable)": func(plugin.Method, []byte) ([]byte, error) { panic("unreachable") },
	} {
		p := plugintest.New(t, manifest, handler)
		family := claim(t.Context(), p)
		if problem := p.Problem(); family != nil || (problem == nil) != (says == "") || !strings.Contains(fmt.Sprint(problem), says) {
			t.Errorf("got %+v and the problem %v, want %q", family, problem, says)
		}
	}
}

func TestALoopIsStoppedAndAnInterruptionIsNot(t *testing.T) {
	for _, isInterrupted := range []bool{false, true} {
		ctx, interrupt := context.WithCancel(t.Context())
		deadline := 200 * time.Millisecond
		if isInterrupted {
			deadline = time.Minute
		}
		p := plugintest.NewEach(t, manifest, deadline, func() plugintest.Handler {
			return func(plugin.Method, []byte) ([]byte, error) {
				if isInterrupted {
					interrupt()
				}
				<-t.Context().Done()
				return nil, nil
			}
		})
		if family := claim(ctx, p); family != nil || (p.Problem() == nil) != isInterrupted {
			t.Errorf("interrupted %v: got %+v and the problem %v", isInterrupted, family, p.Problem())
		}
		interrupt()
	}
}

// ifTiny declines any other model.
func ifTiny(reply func(request string) string) plugintest.Handler {
	return func(_ plugin.Method, request []byte) ([]byte, error) {
		if !strings.Contains(string(request), "cell.#.mix") {
			return []byte("{}"), nil
		}
		return []byte(reply(string(request))), nil
	}
}

func TestEachFaultFailsItsOwnCheck(t *testing.T) {
	edited := func(old, replacement string) plugintest.Handler {
		return ifTiny(func(string) string { return strings.ReplaceAll(soundReply, old, replacement) })
	}
	calls := 0
	for name, c := range map[string]struct {
		handler       plugintest.Handler
		outline, says string
	}{
		"none":             {edited("", ""), "pppppp", "{cell.#.mix.weight 8 × 8 2 true /layer/#/attn/q/weight} {cell.#.pre.weight"},
		"claims all":       {replying(soundReply), "fffppp", "it claimed the model for Tiny"},
		"claims nothing":   {replying("{}"), "pppfpp", "{scale scalar 1 false }"},
		"misspelt names":   {edited("cell", "cells"), "pppfpp", "none of its rows"},
		"a matrix as norm": {edited("attn/q", "mlp_norm"), "pppfpp", "does not suit /layer/#/mlp_norm/weight"},
		"keeps state": {ifTiny(func(string) string {
			calls++
			return strings.Replace(soundReply, "Tiny", fmt.Sprint(calls), 1)
		}), "ppppfp", "its second answer"},
		"needs a config": {ifTiny(func(request string) string {
			if strings.Contains(request, `"config":null`) {
				return strings.Replace(soundReply, "2", "5", 1)
			}
			return soundReply
		}), "pppppf", "5 heads"},
	} {
		p, onModel := plugintest.New(t, manifest, c.handler), adapters.ModelCheck{Inventory: tiny()}
		var outline, said string
		for _, one := range append(adapters.Checks(p), onModel.Checks(p)...) {
			if err := one.Run(t.Context()); err != nil {
				outline, said = outline+"f", said+err.Error()
			} else {
				outline += "p"
			}
		}
		if said += fmt.Sprint(onModel.Placings); outline != c.outline || !strings.Contains(said, c.says) {
			t.Errorf("%s: %s and %s, want %s and %s", name, outline, said, c.outline, c.says)
		}
	}
}
