package pytorch

import (
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/format/pickle"
	"tensormorph/internal/tensor"
)

// blueprint is what a pickle says of one tensor.
type blueprint struct {
	ndarray.Array
	// Its values are in a storage or, for a NumPy array, in the pickle. One with a Refusal may have neither.
	storage   *storageRef
	inline    *pickle.String
	bigEndian bool
	conjugate bool
	// noNumbers marks a NumPy array of text or objects, which counts as no parameter.
	noNumbers bool
	// class is that of a subclass of Tensor, and attributes is what else it holds.
	class      string
	attributes pickle.Value
	// defect says what is wrong with the description. It completes the sentence "the tensor…".
	defect string
}

const (
	parameterWithState = "torch._utils._rebuild_parameter_with_state"
	subclass           = "torch._tensor._rebuild_from_type_v2"
	olderSubclass      = "torch._tensor._rebuild_from_type"
	// mostWrappers bounds the calls around a tensor. torch writes two at most.
	mostWrappers = 8
)

// wrappers are the calls whose first argument is the tensor.
var wrappers = setOf(parameterWithState, "torch._utils._rebuild_parameter", "torch.nn.parameter.Parameter",
	"torch._utils._rebuild_device_tensor_from_cpu_tensor", "torch._utils._rebuild_device_tensor_from_numpy",
	"torch._utils._rebuild_xla_tensor")

// rebuilders read the arguments of the calls that make tensors.
var rebuilders = map[string]func(call *pickle.Object) *blueprint{
	"torch._utils._rebuild_tensor":    func(call *pickle.Object) *blueprint { return strided(call, nil) },
	"torch._utils._rebuild_qtensor":   func(call *pickle.Object) *blueprint { return strided(call, nil) },
	"torch._utils._rebuild_tensor_v2": func(call *pickle.Object) *blueprint { return strided(call, call.Arg(6)) },
	"torch._utils._rebuild_tensor_v3": withOwnType,

	"torch._utils._rebuild_meta_tensor_no_storage": func(call *pickle.Object) *blueprint {
		return refused(elementOf(call.Arg(0)), call.Arg(1), "is a meta tensor, which has a shape and no values")
	},
	"torch._utils._rebuild_wrapper_subclass": func(call *pickle.Object) *blueprint {
		return refused(elementOf(call.Arg(1)), call.Arg(2), "is a subclass whose values only its own code can compute")
	},
	"torch._utils._rebuild_nested_tensor": func(call *pickle.Object) *blueprint {
		return refused(innerElement(call.Arg(0)), nil, "is a nested tensor, whose rows differ in length")
	},
	"torch._utils._rebuild_sparse_tensor": sparse,

	"numpy.core.multiarray._reconstruct":  reconstructed,
	"numpy._core.multiarray._reconstruct": reconstructed,
	"numpy.core.numeric._frombuffer":      fromBuffer,
	"numpy._core.numeric._frombuffer":     fromBuffer,
}

// blueprintOf returns nil if the value is not a tensor.
func blueprintOf(value pickle.Value) *blueprint {
	if stored, ok := storageOf(value); ok {
		return &blueprint{Array: ndarray.Dense(stored.Element, tensor.Shape{stored.count}, false), storage: &stored}
	}
	var class string
	var attributes pickle.Value
	for range mostWrappers {
		call, ok := value.(*pickle.Object)
		if !ok {
			break
		}
		switch name := call.Name(); {
		case rebuilders[name] != nil:
			plan := rebuilders[name](call)
			plan.class, plan.attributes = class, attributes
			return plan
		case name == subclass || name == olderSubclass:
			class, attributes = pickle.NameOf(call.Arg(1)), call.Arg(3)
			value = &pickle.Object{Callee: call.Arg(0), Args: pickle.ItemsOf(call.Arg(2))}
		case name == parameterWithState:
			value, attributes = call.Arg(0), call.Arg(3)
		case wrappers[name]:
			value = call.Arg(0)
		default:
			return nil
		}
	}
	return nil
}

const badArguments = "is described by arguments that its library never writes"

// strided reads the arguments (storage, offset, size, stride).
func strided(call *pickle.Object, flags pickle.Value) *blueprint {
	stored, isStorage := storageOf(call.Arg(0))
	offset, isOffset := call.Arg(1).(int64)
	shape, isShape := integersOf(call.Arg(2))
	strides, areStrides := integersOf(call.Arg(3))
	plan := &blueprint{Array: ndarray.Array{Element: stored.Element, Shape: shape, Offset: offset + stored.skipped, Strides: strides}}
	switch inner, _ := call.Arg(0).(*pickle.Object); {
	case inner != nil && inner.Name() == "torch.storage._load_from_bytes":
		plan.DType, plan.Refusal = "?", "was written by pickle.dump, and not by torch.save"
	case !isStorage:
		plan.DType, plan.defect = "?", badArguments
	case !isOffset || !isShape || !areStrides:
		plan.defect = badArguments
	default:
		plan.storage = &stored
	}
	if flags, ok := flags.(*pickle.Dict); ok && len(flags.Entries) <= 2 {
		if plan.conjugate = flags.Get("conj") == true; flags.Get("neg") == true {
			plan.Refusal = "is stored with its sign still to be turned, as resolve_neg() would"
		}
	}
	return plan
}

// withOwnType reads a tensor whose storage is untyped.
func withOwnType(call *pickle.Object) *blueprint {
	plan := strided(call, call.Arg(7))
	refusal := plan.Refusal
	if plan.Element = elementOf(call.Arg(6)); refusal != "" {
		plan.Refusal = refusal
	}
	return plan
}

// sparse reads the arguments (layout, data), where data has one or two tensors of indices, the values and the size.
func sparse(call *pickle.Object) *blueprint {
	data, valuesAt := pickle.ItemsOf(call.Arg(1)), 2
	if _, coordinates := integersOf(pickle.At(data, 2)); coordinates {
		valuesAt = 1
	}
	return refused(innerElement(pickle.At(data, valuesAt)), pickle.At(data, valuesAt+1), "is sparse, and only dense ones are decoded")
}

// innerElement is the element of a plain tensor that is part of another.
func innerElement(value pickle.Value) ndarray.Element {
	if call, ok := value.(*pickle.Object); ok {
		if stored, ok := storageOf(call.Arg(0)); ok {
			return stored.Element
		}
	}
	return ndarray.Element{DType: "?"}
}

func refused(element ndarray.Element, size pickle.Value, refusal string) *blueprint {
	shape, isShape := integersOf(size)
	if !isShape {
		shape = tensor.Shape{0}
	}
	return &blueprint{Array: ndarray.Array{Element: ndarray.Element{DType: element.DType, Refusal: refusal}, Shape: shape}}
}

// integersOf reads a shape or its strides, as a tuple or a torch.Size.
func integersOf(value pickle.Value) ([]int64, bool) {
	const largestRank = 64
	if size, ok := value.(*pickle.Object); ok && size.Name() == "torch.Size" {
		value = size.Arg(0)
	}
	list, ok := value.(*pickle.List)
	if !ok || len(list.Items) > largestRank {
		return nil, false
	}
	integers := make([]int64, len(list.Items))
	for i, item := range list.Items {
		if integers[i], ok = item.(int64); !ok {
			return nil, false
		}
	}
	return integers, true
}

func setOf(members ...string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}
