package pytorch

import (
	"slices"
	"strings"
	"unicode"

	"tensormorph/internal/format"
)

// role is what a tensor is to a training run.
type role int

const (
	weights role = iota
	average      // of the weights over time: the EMA
	runState
)

var (
	runWords = setOf("optimizer", "optimizers", "optimiser", "optimisers", "optim", "scheduler", "schedulers",
		"scaler", "amp", "rng", "random", "callbacks", "loops")
	// modelWords make up the keys under which a model is saved: "model", "model_state_dict", "netStateDict".
	modelWords = setOf("model", "module", "net", "network", "state", "dict", "statedict", "sd", "weights", "params", "ema")
)

// wordsOf cuts a key at its punctuation and its inner capitals, and gives the words in lower case.
func wordsOf(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, char := range key {
		if unicode.IsUpper(char) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(char))
		previous = char
	}
	return strings.FieldsFunc(spaced.String(), func(char rune) bool { return !unicode.IsLetter(char) })
}

func roleOfKey(key string) role {
	words := wordsOf(key)
	switch {
	case slices.ContainsFunc(words, func(word string) bool { return runWords[word] }):
		return runState
	case slices.Contains(words, "ema"):
		return average
	}
	return weights
}

// inner is the tensor's name within its state dict or its module.
func (f *found) inner(containers int) string {
	name := f.name
	for _, key := range f.containers[:containers] {
		name = strings.TrimPrefix(name, key+".")
	}
	return name
}

// role goes by the containers, since a module of the model itself may well be called "scaler".
func (f *found) role(known map[string]role) role {
	if f.optimiser {
		return runState
	}
	result := weights
	for _, key := range f.containers {
		if _, seen := known[key]; !seen {
			known[key] = roleOfKey(key)
		}
		result = max(result, known[key])
	}
	// Lightning's modules keep the average in the model's own state dict.
	first, _, _ := strings.Cut(f.inner(len(f.containers)), ".")
	if first == "model_ema" || first == "ema_model" {
		return max(result, average)
	}
	return result
}

// markRoles tells the model of a training checkpoint from the rest, and gives it the names that it has alone.
func markRoles(all []*found, named []format.Named) {
	known := map[string]role{}
	var byRole [runState + 1][]int
	for i, one := range all {
		role := one.role(known)
		byRole[role] = append(byRole[role], i)
	}
	model, rest := byRole[weights], slices.Concat(byRole[average], byRole[runState])
	isWeight := func(i int) bool {
		return len(all[i].Shape) > 0 && (len(all[i].containers) > 0 || roleOfKey(all[i].name) != runState)
	}
	if !slices.ContainsFunc(model, isWeight) {
		model, rest = slices.Concat(model, byRole[average]), byRole[runState] // the average is all that was saved
	}
	for _, i := range rest {
		named[i].Buffer = true
	}
	// What is loose lies beside a model: a loss, a list of them, a generator's state.
	isLoose := func(i int) bool { return len(all[i].containers) == 0 || len(all[i].Shape) == 0 }
	contained, training := slices.DeleteFunc(slices.Clone(model), isLoose), len(rest) > 0
	wrapper := wrapperOf(all, contained, training)
	if len(contained) == 0 || (len(wrapper) == 0 && !training) {
		return
	}
	for _, i := range model {
		switch one := all[i]; {
		case len(wrapper) > 0 && len(one.containers) >= len(wrapper) && slices.Equal(one.containers[:len(wrapper)], wrapper):
			named[i].ReadAs = one.inner(len(wrapper))
		case len(one.containers) == 0 || (len(wrapper) > 0 && isLoose(i)):
			named[i].Buffer = true
		}
	}
}

// wrapperOf returns the keys under which the model lies. At each level that is the only key made of modelWords or,
// beside a training run's state, the only key at all.
func wrapperOf(all []*found, model []int, training bool) (wrapper []string) {
	for level := 0; ; level++ {
		groups := map[string][]int{}
		for _, i := range model {
			if len(all[i].containers) == level {
				return wrapper // this is the state dict itself
			}
			groups[all[i].containers[level]] = append(groups[all[i].containers[level]], i)
		}
		var candidates []string
		for key := range groups {
			if namesModel(key) || (training && level == 0 && len(groups) == 1) {
				candidates = append(candidates, key)
			}
		}
		if len(candidates) != 1 {
			return wrapper
		}
		wrapper, model = append(wrapper, candidates[0]), groups[candidates[0]]
	}
}

func namesModel(key string) bool {
	words := wordsOf(key)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !modelWords[word] })
}
