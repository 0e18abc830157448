package pytorch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	orderedDict = "collections.OrderedDict"
	defaultDict = "collections.defaultdict"
	// reconstructor makes an object in protocol 1, from its class, a built-in base class and that base's content.
	reconstructor = "copyreg._reconstructor"
	// scriptedPrefix begins the names of the classes that a TorchScript archive defines.
	scriptedPrefix = "__torch__."
	// mostReported bounds the names in one message.
	mostReported = 100
)

var (
	// transparent are the calls that return their first argument, in one kind of container or another.
	transparent = setOf("builtins.set", "builtins.frozenset", "builtins.list", "builtins.tuple", "builtins.dict",
		"collections.Counter", "torch.Size", "torch.jit._pickle.restore_type_tag", "torch.jit._pickle.build_tensorlist",
		"torch.jit._pickle.build_intlist", "torch.jit._pickle.build_doublelist", "torch.jit._pickle.build_boollist")

	// harmless are the other globals that plain data is written with.
	harmless = setOf(orderedDict, defaultDict, reconstructor, subclass, olderSubclass, "argparse.Namespace", "_codecs.encode",
		"builtins.object", "builtins.bytes", "builtins.bytearray", "builtins.complex", "builtins.slice",
		"builtins.int", "builtins.long", "builtins.float",
		"numpy.ndarray", "numpy.dtype", "numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar",
		"torch.Tensor", "torch.device", "torch.serialization._get_layout",
		"torch.per_tensor_affine", "torch.per_channel_affine", "torch.per_channel_affine_float_qparams")
)

func isKnown(name string) bool {
	_, isType := elements[name]
	return isType || rebuilders[name] != nil || wrappers[name] || transparent[name] || harmless[name]
}

// unknownGlobals spells out the code that the pickles name, or returns "" if they hold plain data alone.
func unknownGlobals(documents []*document) string {
	var names []string
	for _, d := range documents {
		names = append(names, slices.DeleteFunc(slices.Clone(d.Globals), isKnown)...)
	}
	// The classes of a model's layers are many and expected, so they must not bury the others.
	expected := func(name string) int {
		if strings.HasPrefix(name, "torch.nn.") || strings.HasPrefix(name, scriptedPrefix) {
			return 1
		}
		return 0
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(expected(a)-expected(b), strings.Compare(a, b)) })
	names = slices.Compact(names)
	var quoted []string
	for _, name := range names[:min(len(names), mostReported)] {
		quoted = append(quoted, fmt.Sprintf("%.200q", name))
	}
	return someOf(quoted, len(names))
}

// someOf joins the first few of a total.
func someOf(first []string, total int) string {
	text := strings.Join(first, ", ")
	if total > len(first) {
		text += fmt.Sprintf(" and %d more", total-len(first))
	}
	return text
}
