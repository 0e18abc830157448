package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"unicode/utf8"

	"tensormorph/internal/text"
)

// Manifest is a plugin's reply to Describe. ParseManifest leaves its texts short and fit for one line of a terminal.
type Manifest struct {
	ABI      string    `json:"abi"`
	Name     string    `json:"name"`
	Version  string    `json:"version"`
	About    string    `json:"about"`
	Metrics  []Metric  `json:"metrics,omitempty"`
	Shadings []Shading `json:"shadings,omitempty"`
	// Each of these is a JSON object that its trait's package reads, or nil if the plugin lacks the trait.
	Adapter json.RawMessage `json:"adapter,omitempty"`
	Probe   json.RawMessage `json:"probe,omitempty"`
	Backend json.RawMessage `json:"backend,omitempty"`
}

// Metric is a statistic that merges. Its place in the manifest is its number in requests.
type Metric struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Unit        string `json:"unit,omitempty"`
	Explanation string `json:"explanation,omitempty"`
	Companion   string `json:"companion,omitempty"`
	State       int    `json:"state"` // how many float64
}

// Shading turns each value of a tile into another, for the heatmap to colour.
type Shading struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Explanation string `json:"explanation,omitempty"`
	Signed      bool   `json:"signed,omitempty"`
}

const (
	mostRows      = 32   // metrics, and shadings
	mostLabel     = 64   // characters
	mostParagraph = 1000 // characters
)

var (
	namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`) })
	idPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`) })
)

// errOtherABI is wrapped by the error for a plugin that was made for another version of the ABI.
var errOtherABI = errors.New("and this tmorph speaks " + ABI)

// Traits names what the plugin adds: metric, shading, adapter, probe, backend.
func (m *Manifest) Traits() []string {
	traits := []string{}
	add := func(trait string, size int) {
		if size > 0 {
			traits = append(traits, trait)
		}
	}
	add("metric", len(m.Metrics))
	add("shading", len(m.Shadings))
	add("adapter", len(m.Adapter))
	add("probe", len(m.Probe))
	add("backend", len(m.Backend))
	return traits
}

// IDs lists those of the metrics and then of the shadings, which share one space of names.
func (m *Manifest) IDs() (ids []string) {
	for _, metric := range m.Metrics {
		ids = append(ids, metric.ID)
	}
	for _, shading := range m.Shadings {
		ids = append(ids, shading.ID)
	}
	return ids
}

// ParseManifest checks a manifest. It ignores keys that it does not know, so that the ABI can grow.
func ParseManifest(data []byte) (Manifest, error) {
	if len(data) > MostManifest {
		return Manifest{}, fmt.Errorf("its manifest is longer than %d KiB", MostManifest>>10)
	}
	return parseManifest(data)
}

// parseManifest also reads an installed manifest, which escapes may have made longer.
func parseManifest(data []byte) (Manifest, error) {
	var m Manifest
	err := json.Unmarshal(data, &m)
	// Another version may have given a key another type, so this comes first.
	if m.ABI != "" && m.ABI != ABI {
		return Manifest{}, fmt.Errorf("it was made for %s, %w", tidy(m.ABI, mostLabel), errOtherABI)
	}
	if err != nil {
		return Manifest{}, fmt.Errorf("its manifest is not the JSON of %s: %s", ABI, tidy(err.Error(), mostParagraph))
	}
	if err := cmp.Or(m.checkObjects(), m.checkNames(), m.checkSizes()); err != nil {
		return Manifest{}, err
	}
	m.tidyTexts()
	return m, nil
}

func (m *Manifest) checkObjects() error {
	for key, value := range map[string]*json.RawMessage{"adapter": &m.Adapter, "probe": &m.Probe, "backend": &m.Backend} {
		if string(*value) == "null" {
			*value = nil
		}
		if len(*value) > 0 && (*value)[0] != '{' {
			return fmt.Errorf("%q in its manifest is not an object", key)
		}
	}
	return nil
}

func (m *Manifest) checkNames() error {
	const rule = "is not a small letter and then up to 39 small letters, digits"
	switch {
	case m.ABI == "":
		return fmt.Errorf(`its manifest lacks "abi": %q`, ABI)
	case !namePattern().MatchString(m.Name):
		return fmt.Errorf(`its name "%s" %s, hyphens or underscores`, tidy(m.Name, mostLabel), rule)
	case m.Version == "":
		return errors.New("its manifest gives no version")
	}
	seen := map[string]bool{}
	for _, id := range m.IDs() {
		if !idPattern().MatchString(id) {
			return fmt.Errorf(`the id "%s" %s or underscores`, tidy(id, mostLabel), rule)
		}
		if seen[id] {
			return fmt.Errorf("its manifest has the id %s twice", id)
		}
		seen[id] = true
	}
	return nil
}

func (m *Manifest) checkSizes() error {
	if len(m.Traits()) == 0 {
		return errors.New("its manifest has no trait that this tmorph knows")
	}
	if max(len(m.Metrics), len(m.Shadings)) > mostRows {
		return fmt.Errorf("it has more than %d metrics or shadings", mostRows)
	}
	for _, metric := range m.Metrics {
		if metric.State < 1 || metric.State > MostState {
			return fmt.Errorf("the state of %s has %d numbers, and must have 1 to %d", metric.ID, metric.State, MostState)
		}
	}
	return nil
}

func (m *Manifest) tidyTexts() {
	m.Version, m.About = tidy(m.Version, mostLabel), tidy(m.About, mostParagraph)
	for i := range m.Metrics {
		row := &m.Metrics[i]
		row.Label, row.Unit = tidy(cmp.Or(row.Label, row.ID), mostLabel), tidy(row.Unit, mostLabel)
		row.Explanation, row.Companion = tidy(row.Explanation, mostParagraph), tidy(row.Companion, mostParagraph)
	}
	for i := range m.Shadings {
		row := &m.Shadings[i]
		row.Label, row.Explanation = tidy(cmp.Or(row.Label, row.ID), mostLabel), tidy(row.Explanation, mostParagraph)
	}
}

// tidy makes a plugin's words one printable line of at most so many characters.
func tidy(words string, most int) string {
	words = text.Printable(words[:min(len(words), utf8.UTFMax*(most+1))])
	if letters := []rune(words); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return words
}
