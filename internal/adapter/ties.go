package adapter

import (
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

const tieKey = "tie_word_embeddings"

// ties lists the names that share weights: first those that the file records, then those that families imply.
func (s *survey) ties(metadata map[string]string, entries []model.Entry) []model.Tie {
	pairs := recordedTies(metadata, entries)
	for _, t := range s.sortedTowers() {
		setting := t.config[tieKey]
		if t.prefix == s.outer && s.config[tieKey] != nil {
			setting = s.config[tieKey] // it overrules the text model's own
		}
		for _, group := range t.ties {
			pairs = append(pairs, t.impliedTies(group, setting)...)
		}
	}
	for i, pair := range pairs {
		p := s.patternOf(pair.Copy)
		pairs[i].Levels = p.appendLevels(nil, pair.Copy, p.wordsOf(pair.Copy))
	}
	return pairs
}

// recordedTies reads what safetensors' save_model leaves in the metadata: each dropped name, with the one kept.
func recordedTies(metadata map[string]string, entries []model.Entry) []model.Tie {
	dropped := map[string]string{}
	for key, value := range metadata {
		if strings.Contains(key, ".") {
			dropped[key] = value
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	for _, entry := range entries {
		delete(dropped, entry.Name)
	}
	var pairs []model.Tie
	for _, name := range slices.Sorted(maps.Keys(dropped)) {
		pairs = append(pairs, model.Tie{Original: dropped[name], Copy: name})
	}
	return pairs
}

func (t *tower) impliedTies(group tie, setting any) []model.Tie {
	names := strings.Fields(group.names)
	at := slices.IndexFunc(names, func(name string) bool { return t.fixed[name] != nil })
	if at < 0 || (group.beside != "" && t.fixed[group.beside] == nil) || t.isHead(names[at]) {
		return nil
	}
	original := t.fixed[names[at]].first.Name
	prefix, plain := strings.CutSuffix(original, names[at])
	var pairs []model.Tie
	for _, name := range slices.Delete(names, at, at+1) {
		stored := t.fixed[name]
		switch {
		case t.isHead(name) && !t.headIsTied(setting, stored != nil), group.onlyAbsent && stored != nil:
		case stored != nil:
			pairs = append(pairs, model.Tie{Original: original, Copy: stored.first.Name})
		case plain && t.isHead(name):
			pairs = append(pairs, model.Tie{Original: original, Copy: withoutWrappers(prefix) + name})
		case plain:
			pairs = append(pairs, model.Tie{Original: original, Copy: prefix + name})
		}
	}
	return pairs
}

func (t *tower) isHead(name string) bool {
	r := t.ruleFor(name)
	return r != nil && r.role == roles["head"] && strings.HasSuffix(name, weightLeaf)
}

// headIsTied follows the config's setting. Without one, an absent head is taken for tied, and a stored one only if
// there is a config, which would have spoken had the model broken its family's habit.
func (t *tower) headIsTied(setting any, stored bool) bool {
	if t.storesHead && !stored {
		return false // it is there under another spelling
	}
	if tied, ok := setting.(bool); ok {
		return tied
	}
	return !stored || (t.tiedHead && t.claims(t.config))
}

// withoutWrappers drops the wrappers from the end of a stored prefix: a head lies beside the model that they wrap.
func withoutWrappers(prefix string) string {
	for wrappers[strings.TrimSuffix(prefix[len(parentOf(prefix)):], ".")] {
		prefix = parentOf(prefix)
	}
	return prefix
}
