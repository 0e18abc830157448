package workspace

import (
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/plugin"
)

// ListPlugins checks the installed files, but runs none.
func ListPlugins(installed *plugin.Set) []api.Plugin {
	installed.Verify()
	listed := []api.Plugin{}
	for _, p := range installed.Plugins() {
		listed = append(listed, DescribePlugin(p))
	}
	return listed
}

// DescribePlugin is a plugin's row in the list.
func DescribePlugin(p *plugin.Plugin) api.Plugin {
	manifest := &p.Manifest
	row := api.Plugin{
		Name: manifest.Name, Version: manifest.Version, About: manifest.About, Traits: manifest.Traits(),
		Figures: []string{}, Sandboxed: !p.Native, Hash: p.Hash,
	}
	if p.Native {
		row.Signer = new(p.Signer)
	}
	for _, id := range manifest.IDs() {
		row.Figures = append(row.Figures, metric.PluginPrefix+id)
	}
	if err := p.Problem(); err != nil {
		row.Problem = new(ProblemOf(err))
	}
	return row
}

func (w *Workspace) stoppedPlugins() (problems []api.Problem) {
	for _, p := range w.Plugins().Plugins() {
		if err := p.Problem(); err != nil {
			problems = append(problems, ProblemOf(err))
		}
	}
	return problems
}
