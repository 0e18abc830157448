package metrics

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/plugin"
)

// state is a plugin's float64s as it sent them. The host never looks inside.
type state = []byte

// statistic is one metric of a plugin, by its place in the manifest.
type statistic struct {
	plugin *plugin.Plugin
	number int
}

func statisticsOf(p *plugin.Plugin) []statistic {
	all := make([]statistic, len(p.Manifest.Metrics))
	for number := range all {
		all[number] = statistic{p, number}
	}
	return all
}

func (s statistic) declared() plugin.Metric { return s.plugin.Manifest.Metrics[s.number] }

func (s statistic) unit() metric.Unit {
	if unit := metric.Unit(s.declared().Unit); slices.Contains(units, unit) {
		return unit
	}
	return metric.Plain
}

// companion is an id of the table, or empty. The plugin's own metrics come before the built-in ones.
func (s statistic) companion() string {
	id := s.declared().Companion
	if slices.ContainsFunc(s.plugin.Manifest.Metrics, func(other plugin.Metric) bool { return other.ID == id }) {
		return metric.PluginPrefix + id
	}
	builtIn, _ := metric.Find(id)
	return builtIn.ID
}

func (s statistic) mapTile(ctx context.Context, tile plugin.Tile) (state, error) {
	return s.ask(ctx, plugin.Map, tile.Request(s.number), s.declared().State)
}

// merge takes nil for the state of no values, which the ABI does not have.
func (s statistic) merge(ctx context.Context, earlier, later state) (state, error) {
	if earlier == nil {
		return later, nil
	}
	if later == nil {
		return earlier, nil
	}
	return s.ask(ctx, plugin.Merge, plugin.Request{s.header(), earlier, later}, s.declared().State)
}

func (s statistic) finish(ctx context.Context, whole state) (float64, error) {
	if whole == nil {
		return math.NaN(), nil
	}
	reply, err := s.ask(ctx, plugin.Finish, plugin.Request{s.header(), whole}, 1)
	if err != nil {
		return math.NaN(), err
	}
	return numbersOf(reply)[0], nil
}

func (s statistic) header() []byte { return binary.LittleEndian.AppendUint64(nil, uint64(s.number)) }

func (s statistic) ask(ctx context.Context, method plugin.Method, request plugin.Request, numbers int) (answer []byte, err error) {
	err = call(ctx, s.plugin, s.declared().ID, method, request, 8*numbers, func(reply []byte) { answer = slices.Clone(reply) })
	return answer, err
}

// call stops a plugin that does not give a reply of so many bytes, since a figure with a tile left out would be wrong.
func call(
	ctx context.Context, p *plugin.Plugin, id string, method plugin.Method, request plugin.Request, bytes int, use func([]byte),
) error {
	err := p.Call(ctx, method, request, func(reply []byte) error {
		if len(reply) != bytes {
			return p.Stop("it answered %s for %s with %d bytes, not %d", method, id, len(reply), bytes)
		}
		use(reply)
		return nil
	})
	if errors.Is(err, plugin.ErrFailed) || errors.Is(err, plugin.ErrNoMethod) {
		return p.Stop("%s failed for %s: %s", method, id, fault.From(err).Cause)
	}
	return err
}

func numbersOf(data []byte) []float64 {
	numbers := make([]float64, len(data)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return numbers
}
