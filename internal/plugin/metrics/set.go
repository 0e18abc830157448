// Package metrics turns the metrics of plugins into rows of the table of figures, and their shadings into lazy tensors.
package metrics

import (
	"slices"
	"strings"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/plugin"
	"tensormorph/internal/schedule"
)

// units are those that a manifest may name. Any other is shown as a plain value, so that the list can grow.
var units = []metric.Unit{metric.Plain, metric.Count, metric.Bytes, metric.Share, metric.Ratio, metric.Relative, metric.Bits}

// Set is the figures and shadings of some plugins. Its methods may be called from many goroutines.
type Set struct {
	env      *analysis.Env
	rows     metric.Table
	shadings []metric.Shading
	// measuring are the plugins that have a row.
	measuring  []*plugin.Plugin
	statistics map[string]statistic
	shaders    map[string]shader
	groups     *schedule.Memo[groupKey, float64]
}

// New runs no plugin. Of two that use one id, the first keeps it.
func New(plugins []*plugin.Plugin, env *analysis.Env) *Set {
	s := list(plugins)
	s.env = env
	if len(s.rows) > 0 {
		const entryBytes = 256
		s.groups = schedule.NewMemo[groupKey](env.Scheduler, analysis.CacheName, func(float64) int64 { return entryBytes })
	}
	return s
}

// RowsOf is the Rows that a Set of the plugins would have.
func RowsOf(plugins []*plugin.Plugin) metric.Table { return list(plugins).rows }

func list(plugins []*plugin.Plugin) *Set {
	s := &Set{statistics: map[string]statistic{}, shaders: map[string]shader{}}
	for _, p := range plugins {
		s.addShadings(p)
		s.addMetrics(p)
	}
	return s
}

func (s *Set) addShadings(p *plugin.Plugin) {
	for number, declared := range p.Manifest.Shadings {
		id := metric.PluginPrefix + declared.ID
		if s.shaders[id].plugin != nil {
			continue
		}
		s.shaders[id] = shaderOf(p, number)
		s.shadings = append(s.shadings, metric.Shading{
			ID: id, Label: declared.Label, Explanation: credited(declared.Explanation, p), Signed: declared.Signed,
		})
	}
}

func (s *Set) addMetrics(p *plugin.Plugin) {
	for number, declared := range p.Manifest.Metrics {
		id := metric.PluginPrefix + declared.ID
		if s.shaders[id].plugin != nil {
			continue
		}
		one := statistic{p, number}
		s.statistics[id], s.shaders[id] = one, one.byTile()
		s.rows = append(s.rows, metric.Metric{
			ID: id, Label: declared.Label, Unit: one.unit(), Explanation: credited(declared.Explanation, p),
			Companion: one.companion(), Cost: metric.Plugin, Group: "Plugins",
		})
		s.shadings = append(s.shadings, metric.Shading{
			ID: id, Label: declared.Label + " by tile", Explanation: credited(declared.Explanation, p), ByTile: true,
		})
		if !slices.Contains(s.measuring, p) {
			s.measuring = append(s.measuring, p)
		}
	}
}

func credited(explanation string, p *plugin.Plugin) string {
	return strings.TrimSpace(explanation + " From the plugin " + p.Manifest.Name + ".")
}

// Rows are those that the plugins add to the table. A stopped plugin keeps its rows, whose figures are undefined.
func (s *Set) Rows() metric.Table { return s.rows }

// Shadings lists the plugins' own, and one for each row.
func (s *Set) Shadings() []metric.Shading { return s.shadings }

// Absent is the error for an id that is no row's.
func (s *Set) Absent(id string) error {
	if s.shaders[id].plugin != nil {
		return fault.New("", "%s is a shading, not a figure", id).WithCure(`write it as in model["wte.weight"].shade(%q)`, id)
	}
	const mostNamed = 5
	var installed []string
	for _, row := range s.rows {
		installed = append(installed, row.ID)
	}
	absent := fault.New("", "no installed plugin has %s", id)
	if len(installed) == 0 || len(installed) > mostNamed {
		return absent.WithCure("install its plugin with `tmorph plugin add FILE`, or see `tmorph plugin list`")
	}
	return absent.WithCure("use %s, or install its plugin with `tmorph plugin add FILE`", strings.Join(installed, " or "))
}
