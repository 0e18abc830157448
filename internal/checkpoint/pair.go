package checkpoint

import (
	"cmp"
	"slices"
	"strings"

	"tensormorph/internal/storage"
)

const (
	pairMark = ".."
	// mostPairMarks bounds the search for where a reference divides.
	mostPairMarks = 64
)

// JoinPair is the reference of the comparison of two models.
func JoinPair(a, b string) string { return a + " " + pairMark + " " + b }

// CutPair divides A..B. Two dots may also be a step of a path or part of a name, so a path that exists is never
// divided, and otherwise the surest division wins.
func CutPair(ref string) (a, b string, found bool) {
	if !strings.Contains(ref, pairMark) || strings.Count(ref, pairMark) > mostPairMarks || isOneOnDisk(Unwrap(ref)) {
		return "", "", false
	}
	best, known := 0, divisions{}
	for at := 1; at+len(pairMark) < len(ref); at++ {
		if !strings.HasPrefix(ref[at:], pairMark) {
			continue
		}
		left, right := ref[:at], ref[at+len(pairMark):]
		if sureness := known.surenessOfCut(left, right); sureness > best {
			best, a, b = sureness, unwrapPasted(left), unwrapPasted(right)
		}
	}
	return a, b, best > 0
}

// isOneOnDisk reports whether a reference is one model with all its parts on this machine: a path, with any adapters,
// run and step.
func isOneOnDisk(ref string) bool {
	isThere := func(part string) bool {
		return storage.Exists(part) || IsDemo(part) && !strings.Contains(part, pairMark)
	}
	if run, isRun := CutRun(ref); isRun {
		if !isThere(run.File) || strings.Contains(run.Step, pairMark) {
			return false
		}
		ref = cmp.Or(run.Weights, run.File)
	}
	return !slices.ContainsFunc(SplitAdapters(ref), func(part string) bool { return !isThere(part) })
}

// surenessOfCut is 0 where the two dots between the texts divide nothing.
func (known divisions) surenessOfCut(left, right string) int {
	spaced := strings.HasSuffix(left, " ") && strings.HasPrefix(right, " ")
	isStep := strings.ContainsAny(left[len(left)-1:], `/\+: `) && strings.ContainsAny(right[:1], `/\@`)
	left, right = unwrapPasted(left), unwrapPasted(right)
	a, b := known.surenessOfModel(left), known.surenessOfModel(right)
	switch {
	case left == "" || right == "":
		return 0
	case spaced:
		return 2*plainlyModel + 1 + a + b
	case known.continuesAddress(left, right):
		return 0
	case isStep && min(a, b) < plainlyModel:
		return 0
	case a+b < plainlyModel:
		// With one side plainly a model, the other is worth an error of its own.
		return 0
	}
	return a + b
}

// How sure it is that a text names a model.
const (
	possiblyModel = 1
	plainlyModel  = 2
)

func (known divisions) surenessOfModel(ref string) int {
	if storage.Exists(ref) || strings.HasPrefix(ref, demoScheme) || strings.HasPrefix(ref, draftScheme) {
		return plainlyModel
	}
	if run, isRun := CutRun(ref); isRun && (storage.Exists(run.File) || hasSource(run.File)) {
		return plainlyModel
	}
	if base, _, merged := known.cut(ref); merged {
		return known.surenessOfModel(base)
	}
	if couldBeModel(ref) {
		return possiblyModel
	}
	return 0
}
