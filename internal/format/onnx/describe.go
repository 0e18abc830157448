package onnx

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

const constantsGroup = "constants"

var (
	// madeUp matches the names that exporters give to what had none.
	madeUp = regexp.MustCompile(`^(onnx::|/|_v_\d|val_\d|\d+(#|$))|_output_\d|\.weight_bias$`)
	// literal matches those of values that were written in the code or computed from shapes, and never trained.
	literal = regexp.MustCompile(`Constant(OfShape)?(_\d+)?_output_\d`)
	// numbered matches the names of the newer exporter's intermediate values, such as permute_3.
	numbered = regexp.MustCompile(`_\d+$`)
	// underOperator matches the end of a name that onnxruntime-genai has put under its operator.
	underOperator = regexp.MustCompile(`\.(?:MatMul|Add)(\.weight|\.bias)$`)
	// separator matches what would cut a name into several levels of the tree.
	separator = regexp.MustCompile(`[./]|(\d)_`)
)

// reading is a listed tensor, with how the graph uses it.
type reading struct {
	*entry
	arrivals []arrival
	role     role // if isOperand
	// isOperand says that an operator takes it as a parameter, and isNamed that it has its name from the original model.
	isOperand, isNamed bool
	// evidence says how ReadAs was inferred.
	evidence string
}

// describe lists the logical tensors, each with what the graph tells of it.
func (m *model) describe() []format.Named {
	var readings []*reading
	readingOf := map[*entry]*reading{}
	known := spellings{}
	for _, e := range m.tensors {
		if e.absorbed {
			continue
		}
		r := newReading(e)
		readings, readingOf[e] = append(readings, r), r
		if r.isNamed && len(r.arrivals) > 0 {
			scope, _ := r.arrivals[0].module()
			known.learn(scope, r.Name)
		}
	}
	for _, r := range readings {
		r.inferName(known, readingOf)
	}
	settleNames(readings)
	listed := make([]format.Named, len(readings))
	for i, r := range readings {
		if r.Inferred = r.evidence != ""; r.Inferred {
			r.Notes = append(r.Notes, format.Note{Label: "Inferred", Text: r.explain()})
		}
		r.Notes = append(r.Notes, usedBy(r.arrivals))
		listed[i] = r.Named
	}
	return append(listed, m.aliases(readings)...)
}

func newReading(e *entry) *reading {
	r := &reading{entry: e, arrivals: e.arrivals()}
	r.role, r.isOperand = roleAmong(r.arrivals)
	r.isNamed = !madeUp.MatchString(e.Name)
	if r.isNamed && !strings.Contains(e.Name, ".") && len(r.arrivals) > 0 {
		// A parameter of any module but the root has a dot in its name.
		first := r.arrivals[0]
		module, _ := first.module()
		isComputed := first.scopes != "" && (module != "" || numbered.MatchString(e.Name))
		r.isNamed = !isComputed && (!r.isOperand || module == "")
	}
	if r.isOperand && r.role.axes == table {
		module, _ := r.role.module()
		r.isOperand = len(e.Tensor.Shape()) == 2 && !isIndex(e.Tensor.DType()) && (r.isNamed || isEmbedding(module))
	}
	r.InOut = r.isOperand && r.role.isInOut(len(e.Tensor.Shape()))
	r.Buffer = r.isConstant()
	return r
}

// isIndex is true for the types of shapes, positions and masks.
func isIndex(dtype tensor.DType) bool {
	return dtype == tensor.I64 || dtype == tensor.I32 || dtype == tensor.Bool || dtype == dataTypes[typeString].dtype
}

// isConstant tells what the graph needs to run from what was trained.
func (r *reading) isConstant() bool {
	shape := r.Tensor.Shape()
	switch {
	case literal.MatchString(r.Name):
		return true
	case r.isOperand:
		return strings.HasPrefix(r.role.leaf, runningPrefix)
	case isIndex(r.Tensor.DType()) || (len(r.arrivals) > 0 && !slices.ContainsFunc(r.arrivals, isNoScale)):
		return true
	case r.isNamed:
		return shape.Count() <= 1 && (!strings.Contains(r.Name, ".") || len(r.arrivals) == 0)
	}
	return !r.seemsPrecomputed()
}

// seemsPrecomputed recognises what an exporter has made of a parameter: a vector such as 1 + a norm's gain, or the
// tracing exporter's table of positions. A square matrix is more likely a mask.
func (r *reading) seemsPrecomputed() bool {
	if r.record.isInNode || len(r.arrivals) == 0 {
		return false
	}
	sizes := slices.DeleteFunc(slices.Clone(r.Tensor.Shape()), func(size int64) bool { return size == 1 })
	if len(sizes) == 2 {
		return sizes[0] != sizes[1] && strings.HasPrefix(r.Name, "onnx::Add_")
	}
	return len(sizes) == 1 && r.arrivals[0].is("Mul", "Add", "Sub", "Div", "Exp")
}

// isNoScale is false where a tensor is the scale or the zero point of an activation.
func isNoScale(a arrival) bool {
	isQuantised := a.is("QuantizeLinear", "DequantizeLinear", "QGemm", "QAttention") || strings.HasPrefix(a.op, "QLinear")
	isSecondSide := a.is("QLinearAdd", "QLinearMul") && a.input == 3
	return !isQuantised || a.input == 0 || isSecondSide
}

func (r *reading) inferName(known spellings, readingOf map[*entry]*reading) {
	switch {
	case r.evidence != "":
	case r.Buffer && (!r.isOperand || literal.MatchString(r.Name)):
		r.ReadAs = r.constantName()
	case r.isNamed:
		r.respell(known)
	case r.isOperand:
		r.nameOperand(known, readingOf)
	case len(r.arrivals) > 0:
		if module, evidence := r.arrivals[0].module(); module != "" {
			r.ReadAs, r.evidence = known.apply(module)+"."+lastStep(strings.TrimPrefix(r.Name, "onnx::")), evidence
		}
	}
}

// constantName files a constant under the first operator that uses it. A buffer of the original keeps its place.
func (r *reading) constantName() string {
	if r.isNamed && strings.Contains(r.Name, ".") && len(r.Tensor.Shape()) > 1 {
		return ""
	}
	operator := "unused"
	if len(r.arrivals) > 0 {
		operator = cmp.Or(oneWord(r.arrivals[0].op), "unknown")
	}
	return constantsGroup + "." + operator + "." + oneWord(r.Name)
}

func oneWord(name string) string {
	name = strings.Replace(strings.TrimPrefix(shorten(name), "/"), "_output_0", "", 1)
	return separator.ReplaceAllString(name, "$1-")
}

func lastStep(name string) string { return oneWord(name[strings.LastIndexByte(name, '/')+1:]) }

// word tells a node from the others of its module.
func (n *node) word() string { return cmp.Or(lastStep(n.name), oneWord(n.op)) }

// respell mends the two kinds of name that look like the original's, and are not.
func (r *reading) respell(known spellings) {
	if plain := underOperator.ReplaceAllString(r.Name, "$1"); plain != r.Name {
		r.ReadAs = plain
	}
	// Of tied weights the newer exporter keeps the last name, which is the head's, for the embedding.
	if r.isOperand && r.role.axes == table && r.role.scopes != "" && lastWord(parentOf(r.Name)) == "lm_head" {
		if module, evidence := r.role.module(); module != "" {
			r.ReadAs, r.evidence = known.apply(module)+"."+weightLeaf, evidence
		}
	}
}

// nameOperand gives a parameter its module, and the same one to a bias that has none.
func (r *reading) nameOperand(known spellings, readingOf map[*entry]*reading) {
	n := r.role.node
	module, evidence := n.module()
	module = known.apply(module)
	bias := readingOf[biasOf(n)]
	if w := readingOf[n.stored(1)]; r.role.leaf == biasLeaf && w != nil && w.isNamed && lastWord(w.Name) == weightLeaf {
		module, evidence = parentOf(w.Name), "the weight beside it, "+shorten(w.Name)
	}
	switch {
	case module != "":
	case bias != nil && bias.isNamed && strings.HasSuffix(bias.Name, "."+biasLeaf):
		module, evidence = parentOf(bias.Name), "the bias that follows, "+shorten(bias.Name)
	case n.name != "":
		module, evidence = n.word(), "the name of "+n.label()+", for want of a module"
	default:
		return
	}
	r.ReadAs, r.evidence = module+"."+r.role.leaf, evidence
	if bias != nil && bias != r && !bias.isNamed && !bias.isOperand && !literal.MatchString(bias.Name) {
		bias.ReadAs, bias.evidence, bias.Buffer = module+"."+biasLeaf, evidence, false
	}
}

// settleNames makes every ReadAs unique. Where one module has several weights, each goes under its node.
func settleNames(readings []*reading) {
	claims, vacated := map[string]int{}, map[string]bool{}
	for _, r := range readings {
		claims[cmp.Or(r.ReadAs, r.Name)]++
		vacated[r.Name] = r.ReadAs != ""
	}
	given := map[string]int{}
	for _, r := range readings {
		if r.ReadAs == "" {
			continue
		}
		if claims[r.ReadAs] > 1 && r.isOperand && !r.Buffer {
			r.ReadAs = parentOf(r.ReadAs) + "." + r.role.word() + "." + lastWord(r.ReadAs)
		} else if vacated[r.ReadAs] {
			// A stored name never changes its meaning, and behind a wrapper the same words have the same address.
			r.ReadAs = "module." + r.ReadAs
		}
		if given[r.ReadAs]++; given[r.ReadAs] > 1 {
			r.ReadAs += fmt.Sprint(":", given[r.ReadAs])
		}
	}
}

func (r *reading) explain() string {
	text := fmt.Sprintf("Read as %s, from %s.", r.ReadAs, r.evidence)
	switch {
	case r.InOut:
		text += " It is stored as in × out, which for a torch Linear is transposed."
	case r.isOperand && strings.Contains(r.role.op, "Conv"):
		text += " The exporter may have folded a batch norm or a weight norm into its values."
	case !r.isOperand && lastWord(r.ReadAs) != biasLeaf:
		text += " The exporter computed it, probably from a parameter."
	}
	return text
}

// aliases lists the parameters that the exporter found equal to another, and replaced with an Identity of it.
func (m *model) aliases(readings []*reading) (listed []format.Named) {
	for _, r := range readings {
		for _, u := range r.value.uses {
			if !u.is("Identity") || len(u.out) == 0 || !r.isNamed || r.Buffer {
				continue
			}
			name := u.out[0].name
			if leaf := lastWord(name); (leaf != weightLeaf && leaf != biasLeaf) || m.taken[name] > 0 {
				continue
			}
			m.taken[name]++
			alias := entry{value: u.out[0]}
			listed = append(listed, format.Named{
				Name: name, Tensor: r.Tensor, SameAs: r.Name, InOut: r.InOut, Notes: []format.Note{usedBy(alias.arrivals())},
			})
		}
	}
	return listed
}
