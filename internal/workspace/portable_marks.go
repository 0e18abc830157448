package workspace

import (
	"os"
	"path/filepath"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/portable"
	"tensormorph/internal/storage"
)

// takenOnSamples is a file that lies with the figures that a join took without proof. They outlive the join's warning.
func (w *Workspace) takenOnSamples(file storage.File) string {
	return filepath.Join(w.index.FolderOf(file.Identity()), "taken-on-samples")
}

// markTakenOnSamples comes before the figures are saved, and returns what to tell the user.
func (w *Workspace) markTakenOnSamples(files []portable.Weights) (warnings []string, err error) {
	for _, one := range files {
		if err := storage.WriteAtomic(w.takenOnSamples(one.File), nil); err != nil {
			return nil, unkeptJoin(w.settings.CacheDir, err)
		}
	}
	if len(files) > 0 {
		warnings = append(warnings, takenOnSamplesFault(files).Error())
	}
	return warnings, nil
}

func takenOnSamplesFault(files []portable.Weights) *fault.Error {
	return fault.New(namesOf(files), "figures were joined from a copy that only samples match, which can miss an edit of a few values").
		WithCure("to read these very weights, set TMORPH_CACHE to an empty folder")
}

// reportTakenOnSamples makes a finding of what an earlier join marked.
func (m *Model) reportTakenOnSamples() {
	var marked []portable.Weights
	now := time.Now()
	for _, file := range m.Weights {
		if mark := m.workspace.takenOnSamples(file); storage.Exists(mark) {
			_ = os.Chtimes(filepath.Dir(mark), now, now) // so that it is not pruned before the figures
			m.workspace.evidence.unproven.add(file)
			marked = append(marked, portable.Weights{Name: filepath.Base(file.Name()), File: file})
		}
	}
	if marked != nil {
		finding := format.Finding{Severity: format.Warning, Code: format.FiguresUnproven, Fault: takenOnSamplesFault(marked)}
		m.Findings = append(m.Findings, finding)
	}
}
