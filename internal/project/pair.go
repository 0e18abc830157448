package project

import (
	"slices"

	"tensormorph/internal/api"
)

// SourcesOf lists all the checkpoints of a model: for a comparison A's, and then B's.
func SourcesOf(entry api.ProjectModel) []api.ModelSource {
	if entry.Pair == nil {
		return slices.Clone(entry.Sources)
	}
	return slices.Concat(entry.Pair.A, entry.Pair.B)
}

// WithSources is the model with others in the places of SourcesOf.
func WithSources(entry api.ProjectModel, sources []api.ModelSource) api.ProjectModel {
	if entry.Pair == nil {
		entry.Sources = sources
		return entry
	}
	pair := *entry.Pair
	pair.A, pair.B = sources[:len(pair.A)], sources[len(pair.A):]
	entry.Pair = &pair
	return entry
}

// IsMapped reports whether a model is a comparison in whose alignment the user has had a say.
func IsMapped(entry api.ProjectModel) bool {
	return entry.Pair != nil && (entry.Pair.SharedRows || len(entry.Pair.Overrides) > 0)
}

// IsDraft reports whether a model is a morph that no file holds.
func IsDraft(entry api.ProjectModel) bool {
	return len(entry.Sources) == 1 && entry.Sources[0].Draft != ""
}

// modelsWithWork lists the models of a document for which IsMapped or IsDraft holds.
func modelsWithWork(document *value) (models []*value) {
	for _, item := range document.get("models").list() {
		var entry api.ProjectModel
		if decode(item, &entry) == nil && (IsMapped(entry) || IsDraft(entry)) {
			models = append(models, item)
		}
	}
	return models
}
