package mergekit

import (
	"testing"

	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/testkit"
)

func TestAConfigTakesThePolicyThatAMessageSuggests(t *testing.T) {
	r, _ := parse(t, plain+`"policy": {"missing": "keep", "shapes": "overlap"}`)
	if r.Policy.Missing != recipe.Keep || r.Policy.Shapes != recipe.ShapesOverlap || r.Policy.Vocabulary == nil {
		t.Errorf("the policy is %+v", r.Policy)
	}
	const chain = "name: first\nmerge_method: passthrough\nmodels: [{model: a}]\npolicy: {shapes: keep}\n---\n" +
		"merge_method: passthrough\nmodels: [{model: first}]\npolicy: {shapes: overlap}"
	for source, phrase := range map[string]string{
		plain + "policy: {shapes: overlpa}": "try overlap",
		plain + "policy: {shape: keep}":     "try shapes",
		chain:                               "policy differs",
	} {
		_, _, err := Parse("merge.yml", []byte(source))
		testkit.WantError(t, err, phrase)
	}
}

func TestCuresLeadSomewhere(t *testing.T) {
	_, _, err := Parse("merge.yml", []byte("merge_method: karcher\nmodels: [a, b]"))
	testkit.WantError(t, err, "write model: before it")
	// Under parameters it would have no effect either.
	_, notices := parse(t, "merge_method: karcher\nmodels: [{model: a}, {model: b}]\nnormalize: true")
	if len(notices) != 1 {
		t.Fatalf("the notices are %v", notices)
	}
	testkit.WantError(t, notices[0], "karcher does not use it", "removed")
}
