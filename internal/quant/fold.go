package quant

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// Fold replaces each set of packed planes with one logical tensor. It fails only if a read does.
func Fold(ctx context.Context, stored []format.Named, settings Settings) ([]format.Named, []format.Finding, error) {
	f := &folder{stored: stored, config: configOf(settings)}
	modules := f.findModules()
	if len(modules) == 0 && f.config.method == "" {
		return stored, nil, nil
	}
	f.places = make(map[string]int, len(stored))
	for place, named := range stored {
		f.places[named.Name] = place
	}
	err := schedule.ForEach(ctx, schedule.Transfers, len(modules), func(ctx context.Context, i int) error {
		return modules[i].resolve(ctx)
	})
	if err != nil {
		return nil, nil, err
	}
	entries := f.assemble(modules)
	return entries, f.findings(), nil
}

// folder holds one checkpoint while it is folded.
type folder struct {
	stored   []format.Named
	places   map[string]int // in stored, by name
	config   config
	warnings []*warning
}

// warning stands for all the modules of one scheme that share a trouble.
type warning struct {
	key   string
	first *fault.Error
	name  string
	count int
}

// describer finds a module's planes and says how they give its values. It returns errNotPacked if they are none.
type describer func(ctx context.Context, m *module) (Scheme, error)

var errNotPacked = errors.New("not a packed weight")

// markers are the ends of names that give a scheme away, each after a module's stem. The first that matches counts.
var markers = []struct {
	suffix   string
	describe describer
}{
	{"qweight", describeQWeight},
	{"weight_packed", describeCompressed},
	{".quant_state.bitsandbytes__nf4", describeBitsAndBytes("nf4", "NF4")},
	{".quant_state.bitsandbytes__fp4", describeBitsAndBytes("fp4", "BNB_FP4")},
	{"SCB", describeBitsAndBytesInt8},
	{"_blocks", describeGPTOSS("_")},
	{".blocks", describeGPTOSS(".")},
	{"scales", describeMLX},
	{"_scale", describeScaled("", "_scale")},
	{"_scale_inv", describeScaled("", "_scale_inv")},
	{".scale", describeScaled(".weight", ".scale")},
	{".scale_weight", describeScaled(".weight", ".scale_weight")},
	{".bitmask", describeSparse},
	{".B", describeMarlin},
}

func (f *folder) findModules() (modules []*module) {
	for _, named := range f.stored {
		for _, marker := range markers {
			if stem, found := strings.CutSuffix(named.Name, marker.suffix); found {
				modules = append(modules, &module{folder: f, stem: stem, describe: marker.describe})
				break
			}
		}
	}
	return modules
}

// assemble puts each logical tensor in the place of its codes, and drops its planes.
func (f *folder) assemble(modules []*module) []format.Named {
	owners := make([]*module, len(f.stored))
	quantised := f.config.method != ""
	for _, m := range modules {
		f.claim(m, owners)
		quantised = quantised || m.logical != nil
	}
	if !quantised {
		return f.stored
	}
	entries := make([]format.Named, 0, len(f.stored))
	for place, named := range f.stored {
		switch owner := owners[place]; {
		case owner == nil:
			named.Buffer = named.Buffer || f.isCalibration(named)
		case owner.taken[0] == place:
			named = owner.named(named)
		default:
			continue
		}
		f.retie(&named, owners)
		entries = append(entries, named)
	}
	f.warnOfUnknownMethod(owners)
	return entries
}

func (f *folder) claim(m *module, owners []*module) {
	if m.logical != nil {
		place, nameInUse := f.places[m.name]
		shared := slices.ContainsFunc(m.taken, func(place int) bool { return owners[place] != nil })
		if shared || nameInUse && place != m.taken[0] {
			m.logical, m.refusal = nil, errors.New("another tensor has its name or one of its planes")
		}
	}
	switch {
	case m.logical != nil:
		f.places[m.name] = m.taken[0]
		for _, place := range m.taken {
			owners[place] = m
		}
		if m.assumption != "" && m.refusal == nil {
			f.warn(m.title+" assumed", f.stored[m.taken[0]].Name, fault.New(m.name, "%s", m.assumption).WithCure(wantConfig))
		}
	case m.refusal != nil:
		name := f.stored[m.taken[0]].Name
		f.warn(m.title, name, fault.New(name, "this %s weight is listed as it is stored, since %v", m.title, m.refusal).
			WithCure("%s", m.cure))
	}
}

// retie keeps a tie only between tensors that still have the same values.
func (f *folder) retie(named *format.Named, owners []*module) {
	if named.SameAs == "" {
		return
	}
	place, tied := f.places[named.SameAs]
	if !tied {
		return
	}
	original := f.stored[place]
	if owner := owners[place]; owner != nil {
		original = format.Named{Name: owner.name, Tensor: owner.logical}
	} else if owners[f.places[named.Name]] == nil {
		return
	}
	named.SameAs = ""
	if original.Tensor.Identity() == named.Tensor.Identity() && original.Name != named.Name {
		named.SameAs = original.Name
	}
}

// activationScales are the ends of the names of what a quantiser measured on activations.
var activationScales = []string{
	"input_scale", "input_scale_ub", "input_global_scale", "input_zero_point", "activation_scale", "pre_quant_scale",
	"output_scale", "output_zero_point", ".scale_input", ".act.scales",
}

// cacheScales could be parameters' names too.
var cacheScales = []string{".k_scale", ".v_scale", ".q_scale", ".kv_scale", ".k_zero_point", ".v_zero_point"}

func (f *folder) isCalibration(named format.Named) bool {
	if endsInAny(named.Name, cacheScales...) {
		return named.Tensor.Shape().Count() == 1 || f.config.method == compressedTensors
	}
	if endsInAny(named.Name, ".weight_scale", ".weight_zero_point") {
		// The dense format stores plain weights beside the scales that they will be quantised with.
		return f.config.method == compressedTensors
	}
	return endsInAny(named.Name, activationScales...)
}

func endsInAny(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// warnOfUnknownMethod speaks up where the config names a method, and codes are left that no module explained.
// A config alone proves nothing, since dequantised copies often keep theirs.
func (f *folder) warnOfUnknownMethod(owners []*module) {
	if f.config.method == "" || len(f.warnings) > 0 {
		return
	}
	for place, named := range f.stored {
		if owners[place] == nil && !named.Buffer && looksLikeCodes(named.Tensor) {
			f.warn("method", named.Name, fault.New(named.Name,
				"this tensor is listed as it is stored, since it fits no decoded layout of %q", f.config.method).WithCure(wantOtherForm))
		}
	}
}

// looksLikeCodes leaves out masks and lists of positions.
func looksLikeCodes(t tensor.Tensor) bool {
	dtype, shape := t.DType(), t.Shape()
	narrow := dtype.IsInteger() && dtype != tensor.Bool && dtype != tensor.I64 || slices.Contains(floats8, dtype)
	return narrow && len(shape) >= 2 && shape[0] > 1
}

func (f *folder) warn(key, name string, problem *fault.Error) {
	at := slices.IndexFunc(f.warnings, func(w *warning) bool { return w.key == key })
	if at < 0 {
		at = len(f.warnings)
		f.warnings = append(f.warnings, &warning{key: key, first: problem, name: name})
	}
	f.warnings[at].count++
}

func (f *folder) findings() (findings []format.Finding) {
	for _, w := range f.warnings {
		problem := w.first
		if w.count > 1 {
			problem = fault.New(problem.Subject, "%s (and %d more like it)", problem.Cause, w.count-1).WithCure("%s", problem.Cure)
		}
		findings = append(findings, format.Finding{Severity: format.Warning, Fault: problem, Tensor: w.name})
	}
	return findings
}
