package mergekit

import (
	"cmp"
	"slices"

	"tensormorph/internal/morph/recipe"
)

// policy is a field of ours and not of mergekit's, so that a config whose models do not fit can say what is to happen.
func (f *file) policy(v *value) recipe.Policy {
	if !f.hasFields(v, "policy", "missing", "shapes") {
		return recipe.Policy{}
	}
	return recipe.Policy{Missing: f.choice(v, "missing", recipe.MissingPolicies), Shapes: f.choice(v, "shapes", recipe.ShapesPolicies)}
}

func (f *file) choice(holder *value, key string, allowed []string) string {
	stated := holder.get(key)
	chosen := f.text(stated, key)
	if chosen != "" && !slices.Contains(allowed, chosen) {
		f.refuse(stated.line, "%s cannot be %s", key, stated.describe()).withCure("%s", recipe.Suggest(chosen, allowed))
	}
	return chosen
}

// addPolicy makes a config's policy that of the whole recipe.
func (b *builder) addPolicy(c *config) {
	join := func(shared *string, own string) {
		if *shared = cmp.Or(*shared, own); own != "" && own != *shared {
			b.refuse(c.line, "this merge's policy differs from that of another, and a recipe has one").withCure("give them the same")
		}
	}
	join(&b.recipe.Policy.Missing, c.policy.Missing)
	join(&b.recipe.Policy.Shapes, c.policy.Shapes)
}
