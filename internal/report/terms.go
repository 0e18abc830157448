package report

import (
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
)

// terms explains the figures that the story quotes, and the verdicts that were given.
func (d *Diff) terms() Section {
	var section Section
	if !d.Total.HasChanged() {
		return section
	}
	for _, id := range []string{"relf", "participation"} {
		declared, _ := metric.Find(id)
		section.Notes = append(section.Notes, id+": "+declared.Explanation)
	}
	for _, kind := range verdict.Kinds {
		if d.Verdicts[kind] > 0 && kind != verdict.Unchanged {
			section.Notes = append(section.Notes, kind.Label()+": "+kind.Explanation())
		}
	}
	return section
}
