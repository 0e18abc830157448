package openapi

import (
	"fmt"
	"reflect"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/trace/live"
)

const (
	moduleMeaning      = "The name of the module. The root's is empty."
	captureKindMeaning = "What it is to its module, such as `input`, `output` or `param_grad`. docs/trace/format.md lists the kinds."
)

func probeObjects() map[reflect.Type]object {
	protocol := fmt.Sprintf("The version of the wire protocol, which is %d.", live.Protocol)
	return map[reflect.Type]object{
		reflect.TypeFor[api.ProbeHello](): {
			name: "Hello", about: "A probe's first words.", needed: []string{"protocol"},
			keys: map[string]string{
				"protocol":    protocol,
				"name":        "What the workbench calls the run.",
				"breakpoints": "TQL conditions that pause this probe alone.",
			},
		},
		reflect.TypeFor[api.ProbeWelcome](): {name: "Welcome", about: "The answer to a hello.", keys: map[string]string{
			"protocol": protocol,
			"id":       "Names the probe in its later requests.",
			"orders":   "Its first orders.",
		}},
		reflect.TypeFor[api.ProbeOrders](): {name: "Orders", about: "What a probe is to do.", keys: map[string]string{
			"serial": "It rises when the orders change. Of two answers that cross, the higher holds.",
			"check":  "Whether to send a check after each module and each gradient.",
			"pause":  "Whether to stand still.",
			"leave":  "If it is not empty, why the probe is to go on alone. It then sends nothing more.",
		}},
		reflect.TypeFor[live.Check](): {
			name: "Check", about: "What a probe has seen of one module, or of one gradient.", needed: []string{"step", "module", "captures"},
			keys: map[string]string{"step": "The number of the step.", "module": moduleMeaning, "captures": "The tensors to judge."},
		},
		reflect.TypeFor[tmrun.Capture](): {
			name: "Capture", about: "One tensor of a step.", needed: []string{"module", "kind", "dtype", "shape", "stats"},
			nullable: []string{"strides"},
			keys: map[string]string{
				"module": moduleMeaning, "kind": captureKindMeaning, "shape": "The length of each axis.",
				"call":    "Which of the module's calls in this step, from 0.",
				"part":    "Which of several: a position, a key or a parameter's name. It is empty for the first tensor.",
				"dtype":   "The type, as safetensors names it.",
				"device":  "Where it lay.",
				"strides": "Its strides there, in values.",
				"view":    "Whether it was a view of other values, if the probe says.",
				"offset":  "Where a view began in its storage.",
				"stats": "Ten numbers: the counts of finite values, NaN, Inf and zeros, and then min, max, Σx, Σ|x|, Σx² and Σx⁴ " +
					"of the finite ones. One that is undefined or too large is null.",
				"values":   "The offset of its values in the run's file. A check needs none.",
				"tiles":    "The offset of its tiles' statistics. A check needs none.",
				"channels": "The offset of its channels' statistics. A check needs none.",
			},
		},
	}
}
