package openapi

import (
	"reflect"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/report"
	"tensormorph/internal/trace/diverge"
)

func diffObjects() map[reflect.Type]object {
	return map[reflect.Type]object{
		reflect.TypeFor[report.Diff](): {name: "Diff", about: "What happened from model A to model B.", keys: map[string]string{
			"a":          "The model before.",
			"b":          "The model after.",
			"story":      "What happened, in sentences.",
			"unrelated":  "True if the models are not versions of each other. The story then begins with why.",
			"counts":     "The tensors of each status, 0 included.",
			"verdicts":   "The measured tensors of each verdict, 0 included, or null if no values were read.",
			"total":      "The change of all the weights together.",
			"config":     "The keys on which the configs disagree.",
			"metadata":   "The keys on which the headers' metadata disagree.",
			"proposals":  "Doubtful matches, which were not used.",
			"divergence": "Present where the values of two runs were compared.",
			"failures":   "Present only in the output of `tmorph diff` with `--exit-code` or a tolerance.",
			"layers":     "The change of each layer.",
			"tensors":    "Each match, and each tensor that only one side has.",
		}},
		reflect.TypeFor[report.Side](): {name: "Side", about: "One of two models.", keys: map[string]string{
			"model": modelMeaning, "commit": commitMeaning, "format": formatMeaning,
			"parameters": parametersMeaning, "bytes": bytesMeaning, "bits_per_weight": bitsMeaning,
		}},
		reflect.TypeFor[report.Figures](): {
			name: "Change", about: "The figures of B − A. They are null where they are undefined or no values were read.", extend: addPairFigures,
		},
		reflect.TypeFor[report.Difference](): {name: "Difference", about: "A key on which the sides disagree.", keys: map[string]string{
			"key": "Its name.",
			"a":   "A's value, of any type, or null if A lacks the key.",
			"b":   "B's value, of any type, or null if B lacks the key.",
		}},
		reflect.TypeFor[report.Proposal](): {name: "Proposal", about: "A match that a mapping file could adopt.", keys: map[string]string{
			"a":         "The tensor of A.",
			"b":         "The tensor of B.",
			"transpose": "True if B's matrix would be turned.",
			"reason":    "Why they may belong together.",
		}},
		reflect.TypeFor[report.Failure](): {name: "Failure", about: "A tensor that is beyond the tolerance.", keys: map[string]string{
			"path": pathMeaning, "reason": "How it is beyond it.",
		}},
		reflect.TypeFor[report.Layer](): {
			name: "LayerChange", about: "The change of all the weights in one layer.", extend: addPairFigures,
			keys: map[string]string{"path": "Such as `layer.12`.", "address": "Such as `/layer/12`."},
		},
		reflect.TypeFor[report.Tensor](): {
			name: "TensorChange", about: "A match of two tensors, or a tensor of one side.", extend: addPairFigures,
			nullable: []string{"shape_a", "shape_b"},
			keys: map[string]string{
				"path": pathMeaning, "address": addressMeaning,
				"name_a":      "Its stored name in A, or null if A lacks it.",
				"name_b":      "Its stored name in B, or null if B lacks it.",
				"names_b":     "All the names, where several of B's tensors were joined.",
				"dtype_a":     "Its type in A, or null.",
				"dtype_b":     "Its type in B, or null.",
				"shape_a":     "Its shape in A, or null.",
				"shape_b":     "Its shape in B, or null.",
				"buffer":      "True if it is no parameter, as a mask or a table of positions is not.",
				"status":      "What the headers say.\n" + glossary(align.Statuses),
				"comparable":  "Whether the values of the two sides can be compared.",
				"how":         "How the match was made, in words.",
				"verdict":     "What the values say.\n" + glossary(verdict.Kinds),
				"evidence":    "The grounds for the verdict, in words.",
				"provisional": "True if `explain` might give another verdict.",
				"rank":        "The rank of the change, where that is low.",
				"permutation": "Present where units were reordered.",
			},
		},
		reflect.TypeFor[report.Permutation](): {name: "Permutation", about: "How units were reordered.", keys: map[string]string{
			"unit":        "What was reordered, such as rows or heads.",
			"from":        "For each unit of B, the one of A that it was.",
			"harmless":    "True if all that uses the units was reordered with them, so that the model computes the same.",
			"left_behind": "The tensors that should have been reordered too.",
		}},
	}
}

func divergenceObjects() map[reflect.Type]object {
	return map[reflect.Type]object{
		reflect.TypeFor[diverge.Divergence](): {name: "Divergence", about: "How two runs part.", keys: map[string]string{
			"first":     "The first capture that differs at all, or null.",
			"beyond":    "The first capture that is beyond the tolerance, or null.",
			"tolerance": "What the captures were held to.",
			"steps":     "How many pairs of steps were compared. The search ends with the step of `beyond`.",
			"captures":  "How many pairs of captures those have.",
			"light":     "How many of them lack values on a side.",
			"tokens":    "Where the runs were first given other tokens, or null.",
			"notes":     "What a reader should know of the search.",
			"pass":      "Every pair of captures in the step of `beyond`, or else of `first`, in A's order.",
		}},
		reflect.TypeFor[diverge.Tolerance](): {
			name: "Tolerance", about: "How much a capture may differ. With neither limit, no value may.",
			keys: map[string]string{"relf": "The most ‖B − A‖ ÷ ‖A‖, or null.", "max_change": "The most that one value may move, or null."},
		},
		reflect.TypeFor[diverge.Point](): {name: "CaptureChange", about: "A capture that both runs have.", keys: map[string]string{
			"name": nameMeaning, "path": "Its readable path.", "address": "The address that follows from its module's role.",
			"module": moduleMeaning, "kind": captureKindMeaning,
			"step_a":     "The step of A.",
			"step_b":     "The step of B.",
			"differs":    "Whether the sides differ at all.",
			"exact":      "False where only statistics were compared. The figures are then lower bounds.",
			"relf":       "‖B − A‖ ÷ ‖A‖. It is null as `max_change` is, for integers that differ, and where only A is all zeros.",
			"max_change": "The furthest that one value moved. It is null where the shapes differ, or `nonfinite` is not 0.",
			"nonfinite":  "The count of places where the sides disagree on a NaN or Inf.",
		}},
		reflect.TypeFor[diverge.TokenDifference](): {name: "TokenDifference", about: "A place where two runs' tokens differ.", keys: map[string]string{
			"step_a":   "The step of A.",
			"batch":    "The sequence within the batch.",
			"position": "The position within the sequence.",
			"a":        "A's token, as its text or else its id, or null if the sequence has ended.",
			"b":        "B's token, likewise.",
		}},
	}
}
