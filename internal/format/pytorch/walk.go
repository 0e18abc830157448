package pytorch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/format/pickle"
)

const (
	// deepest is beyond what Python pickles under its usual limit on recursion.
	deepest = 1000
	// Shared references make a walk longer than the pickle. It may take this many steps, and more for each value.
	freeSteps, stepsPerValue = 100_000, 8
	mostTensors              = 1_000_000
	// mostNameBytes bounds the sum of all names.
	mostNameBytes = 128 << 20
)

// found is a tensor and its place in the checkpoint.
type found struct {
	*blueprint
	document *document
	// containers are the keys of the dictionaries and lists around it, down to its state dict or its outermost module.
	containers []string
	// name joins all the keys that lead to it.
	name string
	scope
}

// scope is what a value's ancestors say about it.
type scope struct {
	// module is the length of the path to the outermost module, or -1 outside any.
	module int
	// buffer and optimiser say that the pickle itself shows a tensor to be no parameter.
	buffer, optimiser bool
}

// walker finds the tensors and the plain values of a checkpoint. Its first error sticks.
type walker struct {
	tensors  []*found
	settings settings
	err      error

	document  *document
	path      []string
	depth     int
	stepsLeft int
	nameBytes int
	// closed has the containers that are not to be entered: those that the walk is inside, which breaks cycles, and
	// those that have proved to hold no tensor.
	closed map[pickle.Value]bool
}

func (w *walker) walkDocument(d *document) {
	w.document, w.closed, w.stepsLeft = d, map[pickle.Value]bool{}, freeSteps+stepsPerValue*d.Values
	if d.prefix == "" {
		w.walk(d.Root, scope{module: -1})
	} else {
		w.walkUnder(d.prefix, d.Root, scope{module: 0})
	}
}

func (w *walker) exceed(cause string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(cause, args...)
	}
}

func (w *walker) spend(steps int) bool {
	if w.stepsLeft -= steps; w.stepsLeft < 0 {
		w.exceed("has shared references that expand beyond the limit of %s values, and %d more for each that it stores",
			humanize.Comma(freeSteps), stepsPerValue)
	}
	return w.err == nil
}

func (w *walker) walkUnder(key string, value pickle.Value, in scope) {
	w.path = append(w.path, key)
	w.walk(value, in)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) walk(value pickle.Value, in scope) {
	if !w.spend(1) {
		return
	}
	if text, plain := plainText(value); plain {
		w.note(text, in)
		return
	}
	if w.closed[value] {
		return
	}
	if w.depth++; w.depth > deepest {
		w.exceed("is nested deeper than the limit of %s levels", humanize.Comma(deepest))
	}
	before := len(w.tensors)
	w.closed[value] = true
	w.enter(value, in)
	if w.depth--; len(w.tensors) > before {
		delete(w.closed, value)
	}
}

// note keeps a plain value, unless it is one of the many that each module has.
func (w *walker) note(text string, in scope) {
	if in.module < 0 {
		w.settings.add(w.path, text)
	}
}

func (w *walker) enter(value pickle.Value, in scope) {
	if plan := blueprintOf(value); plan != nil {
		w.add(plan, in)
		// A subclass keeps its codes and scales among its attributes.
		w.walkState(plan.attributes, scope{module: w.outermost(in, 1), buffer: true})
		return
	}
	switch value := value.(type) {
	case *pickle.List:
		if text, plain := listText(value.Items); plain {
			w.note(text, in)
		} else {
			w.walkItems(value.Items, in)
		}
	case *pickle.Dict:
		w.walkDict(value, in)
	case *pickle.Object:
		w.walkObject(value, in)
	}
}

// outermost is the scope's module, for a module that begins so many keys back.
func (w *walker) outermost(in scope, back int) int {
	if in.module >= 0 {
		return in.module
	}
	return max(0, len(w.path)-back)
}

func (w *walker) add(plan *blueprint, in scope) {
	for _, key := range w.path {
		w.nameBytes += len(key) + 16 // with the header of its string
	}
	switch {
	case len(w.tensors) == mostTensors:
		w.exceed("is over the limit of %s tensors", humanize.Comma(mostTensors))
	case w.nameBytes > mostNameBytes:
		w.exceed("has names over the limit of %s in all", humanize.IBytes(mostNameBytes))
	default:
		containers := slices.Clone(w.path[:w.outermost(in, 1)])
		w.tensors = append(w.tensors, &found{plan, w.document, containers, strings.Join(w.path, "."), in})
	}
}

func (w *walker) walkItems(items []pickle.Value, in scope) {
	for i := 0; i < len(items) && w.err == nil; i++ {
		w.walkUnder(strconv.Itoa(i), items[i], in)
	}
}

func (w *walker) walkDict(dict *pickle.Dict, in scope) {
	if dict.Get("param_groups") != nil && dict.Get("state") != nil {
		in.optimiser = true // under whatever name
	}
	for i := 0; i < len(dict.Entries) && w.err == nil; i++ {
		w.walkUnder(keyText(dict.Entries[i].Key), dict.Entries[i].Value, in)
	}
}

func (w *walker) walkObject(object *pickle.Object, in scope) {
	name := object.Name()
	if strings.HasPrefix(name, scriptedPrefix) {
		in.module = w.outermost(in, 0)
	}
	switch {
	case transparent[name]:
		w.walk(object.Arg(0), in)
	case name == orderedDict:
		w.walkPairs(pickle.ItemsOf(object.Arg(0)), in)
	case name == reconstructor:
		w.walkState(object.Arg(2), in)
	case name != defaultDict:
		w.walkItems(object.Args, in)
	}
	w.walkItems(object.Items, in)
	w.walkDict(&object.Dict, in)
	// The attributes of a dictionary are a state dict's versions, or its entries over again.
	if len(object.Entries) == 0 && name != orderedDict {
		w.walkState(object.State, in)
	}
}

// walkPairs reads the entries of an OrderedDict as Python 2 wrote them.
func (w *walker) walkPairs(pairs []pickle.Value, in scope) {
	for i := 0; i < len(pairs) && w.err == nil; i++ {
		pair := pickle.ItemsOf(pairs[i])
		w.walkUnder(keyText(pickle.At(pair, 0)), pickle.At(pair, 1), in)
	}
}

// walkState reads an object's attributes. Of a module it takes what state_dict() would, and all buffers.
func (w *walker) walkState(state pickle.Value, in scope) {
	attributes, isDict := state.(*pickle.Dict)
	switch {
	case state == nil || (isDict && !w.spend(len(attributes.Entries))):
	case !isDict || attributes.Get("_modules") == nil:
		w.walk(state, in)
	default:
		in.module = w.outermost(in, 0)
		w.walk(attributes.Get("_parameters"), in)
		w.walk(attributes.Get("_buffers"), scope{module: in.module, buffer: true})
		w.walk(attributes.Get("_modules"), in)
	}
}
