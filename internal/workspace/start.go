package workspace

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/storage"
	"tensormorph/internal/version"
)

const (
	mostRecents = 12
	// usualFetchLimit takes in the embedding of a small model and any projection of a large one.
	usualFetchLimit = 256 << 20
)

func (w *Workspace) fetchLimit() int64 { return cmp.Or(w.settings.FetchLimit, usualFetchLimit) }

// Start is what the workbench shows before a model is open.
func (w *Workspace) Start() api.Start {
	none := []api.Choice{}
	start := api.Start{Version: version.Number, Places: none, Recents: none, Demos: none, FetchLimit: w.fetchLimit()}
	if w.IsReadOnly() {
		start.ReadOnly, start.Served = true, w.served.choices
	} else {
		start.Folder, _ = os.Getwd()
		start.Places, start.Recents, start.Demos = w.places(start.Folder), w.settings.recents(), choicesOf(checkpoint.Demos)
	}
	for _, m := range w.Metrics() {
		start.Metrics = append(start.Metrics, api.Metric{
			ID: m.ID, Label: m.Label, Unit: string(m.Unit), Explanation: m.Explanation,
			Companion: m.Companion, Cost: string(m.Cost), Group: m.Group, OfPair: m.OfPair, OfQuantised: m.OfQuantised,
			OfMorph: m.OfMorph,
		})
	}
	start.Shadings = w.pluginShadings()
	return start
}

func choicesOf(choices []checkpoint.Choice) []api.Choice {
	converted := make([]api.Choice, len(choices))
	for i, choice := range choices {
		converted[i] = api.Choice(choice)
	}
	return converted
}

func (w *Workspace) places(workingFolder string) []api.Choice {
	home, _ := os.UserHomeDir()
	places := []api.Choice{
		{Ref: workingFolder, Label: "Working folder"},
		{Ref: home, Label: "Home"},
		{Ref: w.settings.Hub.CacheDir, Label: "Hub cache"},
	}
	return slices.DeleteFunc(places, func(place api.Choice) bool { return !exists(place.Ref) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *Settings) recentsPath() string { return filepath.Join(s.ConfigDir, "recent.json") }

// recents is a convenience, so a list that cannot be read or written is an empty one.
func (s *Settings) recents() []api.Choice {
	var recents []api.Choice
	if data, err := os.ReadFile(s.recentsPath()); err != nil || json.Unmarshal(data, &recents) != nil || recents == nil {
		return []api.Choice{}
	}
	return recents
}

func (w *Workspace) addRecent(opened api.Choice) {
	isDemo := slices.ContainsFunc(checkpoint.Demos, func(demo checkpoint.Choice) bool { return demo.Ref == opened.Ref })
	if isDemo || w.IsReadOnly() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	others := slices.DeleteFunc(w.settings.recents(), func(recent api.Choice) bool { return recent.Ref == opened.Ref })
	recents := append([]api.Choice{opened}, others...)
	if data, err := json.MarshalIndent(recents[:min(len(recents), mostRecents)], "", "  "); err == nil {
		_ = storage.WriteAtomic(w.settings.recentsPath(), append(data, '\n'))
	}
}
