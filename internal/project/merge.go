package project

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
)

// workKeys are the lists that the user writes. Where two sides disagree about one of their items, both versions stay.
var workKeys = []string{"bookmarks", "notes", "queries", "pins", "presets"}

func idOf(item *value) string { return item.get("id").text() }

func byID(list *value) map[string]*value {
	items := map[string]*value{}
	for _, item := range list.list() {
		items[idOf(item)] = item
	}
	return items
}

// derivedID is the same for the same seed, so that two processes agree on it.
func derivedID(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return hex.EncodeToString(sum[:5])
}

func listOf(items []*value) *value {
	if len(items) == 0 {
		return nil
	}
	return &value{kind: array, items: items}
}

// withSection sets a field of a document. A new one takes its usual place, whatever the order of the user's work.
func withSection(document *value, key string, to *value) *value {
	if to == nil || document.get(key) != nil {
		return document.with(key, to)
	}
	fields := fieldsOf(contentType)
	rank := func(key string) int { return slices.IndexFunc(fields, func(f field) bool { return f.key == key }) }
	place := slices.IndexFunc(document.members, func(m member) bool { return rank(m.key) > rank(key) })
	if place < 0 {
		place = len(document.members)
	}
	return &value{kind: object, members: slices.Insert(slices.Clone(document.members), place, member{key, to})}
}

// oneSided returns the side that differs from the base, unless both do and disagree.
func oneSided(base, ours, theirs *value) (*value, bool) {
	switch {
	case equal(ours, base) || equal(ours, theirs):
		return theirs, true
	case equal(theirs, base):
		return ours, true
	}
	return nil, false
}

// merge joins two documents that grew from one. Only known fields differ between base and ours.
func merge(base, ours, theirs *value) *value {
	if settled, ok := oneSided(base, ours, theirs); ok {
		return settled
	}
	merged := theirs
	for _, f := range fieldsOf(contentType) {
		was, our, their := base.get(f.key), ours.get(f.key), theirs.get(f.key)
		settled, ok := oneSided(was, our, their)
		switch {
		case ok:
		case f.of.Kind() == reflect.Slice:
			settled = mergeLists(was, our, their, f)
		default:
			settled = overlay(their, our, f.of)
		}
		merged = withSection(merged, f.key, settled)
	}
	return restoreModels(merged, ours, theirs)
}

func mergeLists(base, ours, theirs *value, list field) *value {
	was, our, their := byID(base), byID(ours), byID(theirs)
	var items []*value
	seen, kept := map[string]bool{}, map[string]bool{}
	for _, item := range slices.Concat(theirs.list(), ours.list()) {
		id := idOf(item)
		if seen[id] {
			continue
		}
		seen[id] = true
		for _, merged := range mergeItem(was[id], our[id], their[id], list) {
			if merged != nil && !kept[idOf(merged)] {
				kept[idOf(merged)] = true
				items = append(items, merged)
			}
		}
	}
	return listOf(items)
}

func mergeItem(base, ours, theirs *value, list field) []*value {
	if settled, ok := oneSided(base, ours, theirs); ok {
		return []*value{settled}
	}
	if ours == nil || theirs == nil {
		// An edit outweighs a removal.
		return []*value{ours, theirs}
	}
	merged := theirs
	for _, f := range fieldsOf(list.of.Elem()) {
		settled, ok := oneSided(base.get(f.key), ours.get(f.key), theirs.get(f.key))
		switch {
		case ok:
		case slices.Contains(workKeys, list.key):
			return []*value{theirs, ours.with("id", textValue(derivedID(string(ours.format()))))}
		default:
			settled = overlay(theirs.get(f.key), ours.get(f.key), f.of)
		}
		merged = merged.with(f.key, settled)
	}
	return []*value{merged}
}

// restoreModels brings back a model that one side removed while the other made use of it.
func restoreModels(merged, ours, theirs *value) *value {
	used, present := UsedModels(contentOf(merged)), byID(merged.get("models"))
	models := slices.Clone(merged.get("models").list())
	for _, model := range slices.Concat(ours.get("models").list(), theirs.get("models").list()) {
		if id := idOf(model); used[id] && present[id] == nil {
			present[id], models = model, append(models, model)
			merged = withSection(merged, "models", listOf(models))
		}
	}
	return merged
}

// put lays the items and fields of a partial document over a whole one, and takes out the items that only gone has.
func put(document, part, gone *value) *value {
	for _, f := range fieldsOf(contentType) {
		old, fresh := document.get(f.key), part.get(f.key)
		switch {
		case f.of.Kind() == reflect.Slice && (fresh != nil || gone.get(f.key) != nil):
			document = withSection(document, f.key, putItems(old, fresh, byID(gone.get(f.key)), f.of.Elem()))
		case fresh != nil:
			document = withSection(document, f.key, overlay(old, fresh, f.of))
		}
	}
	return document
}

func putItems(old, fresh *value, gone map[string]*value, of reflect.Type) *value {
	var items []*value
	present, replacements := byID(old), byID(fresh)
	for _, item := range old.list() {
		if replacement := replacements[idOf(item)]; replacement != nil {
			items = append(items, overlay(item, replacement, of))
		} else if gone[idOf(item)] == nil {
			items = append(items, item)
		}
	}
	for _, item := range fresh.list() {
		if present[idOf(item)] == nil {
			items = append(items, item)
		}
	}
	return listOf(items)
}

// differIn reports whether two documents differ in any of the lists.
func differIn(a, b *value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		return !slices.EqualFunc(a.get(key).list(), b.get(key).list(), equal)
	})
}
