package stacking

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
)

// list is one list of layers in a model.
type list struct {
	label string // the operand's
	model *form.Model
	named map[string]form.Tensor
	// address is that of its layers without their numbers: /encoder/layer/.
	address string
	nodes   []*model.Node
	layers  [][]member
	// depth leaves out the layers that predict further tokens.
	depth int
}

// member is a layer's tensor, with its name cut at the layer's number.
type member struct {
	form.Tensor
	prefix, suffix string
}

func named(members []member, number int) []form.Tensor {
	tensors := make([]form.Tensor, len(members))
	for i, m := range members {
		tensors[i] = m.Tensor
		tensors[i].Name, tensors[i].SameAs = m.prefix+strconv.Itoa(number)+m.suffix, ""
	}
	return tensors
}

// listsOf finds the outermost lists, in the order that data flows through them.
func listsOf(label string, m *form.Model) (lists []*list) {
	m.Graph().Root.Walk(func(node *model.Node) bool {
		if node.Kind != model.KindLayer {
			return node.Values == nil
		}
		address := strings.TrimRight(node.Address, digits)
		at := slices.IndexFunc(lists, func(l *list) bool { return l.address == address })
		if at < 0 {
			at, lists = len(lists), append(lists, &list{label: label, model: m, address: address})
		}
		lists[at].nodes = append(lists[at].nodes, node)
		return false
	})
	return lists
}

const (
	digits = "0123456789"
	// mainModule names the list that lies in no tower.
	mainModule = "text"
)

// module is what users call the list: text, encoder, vision.
func (l *list) module() string {
	words := strings.Split(strings.Trim(l.address, "/"), "/")
	if last := len(words) - 1; words[last] == "layer" {
		words = words[:last]
	}
	return cmp.Or(strings.Join(words, "."), mainModule)
}

// words are those of the module, and of the stored names up to the layers' numbers.
func (l *list) words() []string {
	stored := storedNames(l.nodes[0])[0]
	if at := strings.Index(stored, ".0."); at >= 0 {
		stored = stored[:at]
	}
	return strings.Split(l.module()+"."+stored, ".")
}

func findList(label string, m *form.Model, module string) (*list, error) {
	all := listsOf(label, m)
	if len(all) == 0 || m.IsAdapter {
		return nil, fault.New(label, "it has no numbered layers to stack").
			WithCure("name a whole model, and give an adapter as BASE+ADAPTER")
	}
	// mergekit calls a multimodal model's main list text_decoder.
	wanted := cmp.Or(strings.TrimSuffix(module, "_decoder"), mainModule)
	chosen := filter(all, func(l *list) bool { return l.module() == wanted })
	// Neither of CLIP's towers is the main one.
	if module == "" && (len(all) == 1 || len(chosen) == 1 && chosen[0].address != "/layer/") {
		chosen = all
	}
	if len(chosen) == 0 && module != "" {
		chosen = filter(all, func(l *list) bool { return slices.Contains(l.words(), module) })
	}
	if len(chosen) == 1 {
		return chosen[0], chosen[0].read()
	}
	var modules []string
	for _, l := range all {
		modules = append(modules, strconv.Quote(l.module()))
	}
	cause := fmt.Sprintf("it has %d lists of layers", len(all))
	if module != "" {
		cause = fmt.Sprintf("%q names %d of its lists of layers", module, len(chosen))
	}
	return nil, fault.New(label, "%s", cause).WithCure("set the parameter module to %s", strings.Join(modules, " or "))
}

// counterpartIn is the list of another model that has the same place.
func (l *list) counterpartIn(label string, m *form.Model) (*list, error) {
	all := listsOf(label, m)
	if same := filter(all, func(other *list) bool { return other.address == l.address }); len(same) == 1 {
		all = same
	}
	if len(all) != 1 {
		return nil, fault.New(label, "it has no list of layers like the %s layers of %s", l.module(), l.label).
			WithCure("stack models of one architecture")
	}
	return all[0], all[0].read()
}

func filter(lists []*list, keep func(*list) bool) []*list {
	return slices.DeleteFunc(slices.Clone(lists), func(l *list) bool { return !keep(l) })
}

func storedNames(group *model.Node) (names []string) {
	group.Walk(func(node *model.Node) bool {
		if node.Kind == model.KindTensor {
			names = append(names, node.Name)
		}
		return node.Values == nil
	})
	return names
}

var number = regexp.MustCompile(`\d+`)

// read cuts the layers' names.
func (l *list) read() error {
	l.named, l.layers = l.model.ByName(), make([][]member, len(l.nodes))
	skipped := l.sharedStart()
	for layer, node := range l.nodes {
		if node.Number != int64(layer) {
			return fault.New(l.label, "its layer %d is missing", layer).WithCure("name the whole model, with all its shards")
		}
		for _, name := range storedNames(node) {
			numbers := number.FindAllStringIndex(name, -1)
			at := slices.IndexFunc(numbers, func(n []int) bool { return n[0] >= skipped && name[n[0]:n[1]] == strconv.Itoa(layer) })
			if at < 0 {
				return fault.New(l.label, "%q cannot be renumbered, since it does not spell its layer as %d", name, layer).
					WithCure("save the model with transformers")
			}
			l.layers[layer] = append(l.layers[layer], member{l.named[name], name[:numbers[at][0]], name[numbers[at][1]:]})
		}
	}
	l.depth = len(l.layers)
	section := l.sectionOf(l.model.Config)
	if stated := whole(section, "num_hidden_layers"); stated > 0 && stated+whole(section, "num_nextn_predict_layers") == l.depth {
		l.depth = stated
	}
	return nil
}

// sharedStart is the length of what all the layers' names begin with, where a number is not the layer's.
func (l *list) sharedStart() int {
	if len(l.nodes) == 1 {
		return 0
	}
	var names []string
	for _, node := range l.nodes {
		names = append(names, storedNames(node)...)
	}
	least, most, length := slices.Min(names), slices.Max(names), 0
	for length < min(len(least), len(most)) && least[length] == most[length] {
		length++
	}
	return length
}

func (l *list) holds(node *model.Node) bool { return strings.HasPrefix(node.Address, l.address) }

// around divides the other tensors by whether data passes them before the layers.
func (l *list) around() (before, after []*model.Node) {
	passed := false
	for _, node := range l.model.Graph().Tensors() {
		switch {
		case l.holds(node):
			passed = true
		case passed:
			after = append(after, node)
		default:
			before = append(before, node)
		}
	}
	return before, after
}

func (l *list) before() (tensors []form.Tensor) {
	nodes, _ := l.around()
	for _, node := range nodes {
		tensors = append(tensors, l.named[node.Name])
	}
	return tensors
}

// kindOf is equal for layers that hold weights of the same names and shapes.
func kindOf(members []member) string {
	var weights []string
	for _, m := range members {
		weights = append(weights, m.suffix+" "+m.Tensor.Tensor.Shape().String())
	}
	slices.Sort(weights)
	return strings.Join(weights, "\n")
}
