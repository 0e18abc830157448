package validate

import (
	"context"

	"tensormorph/internal/format"
)

// Check is one kind of finding. With none of its functions, it names what the readers report while a model opens,
// or what checkRun finds.
type Check struct {
	Code string
	// Severity is that of its findings, unless one is of a sort that is often intended, and so an Info.
	Severity Severity
	Summary  string

	// ofHeaders looks at the whole model, and reads no values.
	ofHeaders func(*Model) []Finding
	// ofTensor looks at one indexed tensor. What it returns is kept.
	ofTensor func(context.Context, *subject) ([]Finding, error)
	// ofPeers looks at the indexed tensors of one role and shape, in the order of their layers.
	ofPeers func(context.Context, []*subject) ([]Finding, error)
}

func fromReaders(code format.Code, severity Severity, summary string) Check {
	return Check{Code: string(code), Severity: severity, Summary: summary}
}

var checks = []Check{
	fromReaders(format.FileDamaged, Error, "A file is cut off, malformed, or no file of weights at all."),
	fromReaders(format.ShardMissing, Error, "A shard, or an ONNX model's external data, is not there."),
	fromReaders(format.TensorMissing, Error, "The index lists a tensor that no shard holds."),
	fromReaders(format.FileIrregular, Warning, "A file's tensors are whole, but its own library may refuse it."),
	fromReaders(format.ShardAlone, Warning, "One shard of several was named."),
	fromReaders(format.IndexMismatch, Warning, "The index names the wrong shard for a tensor, or leaves one out."),
	fromReaders(format.ConfigMismatch, Warning, "The config contradicts the tensors' number or shapes."),
	fromReaders(format.ConfigUnreadable, Warning, "A config beside the weights cannot be read."),
	fromReaders(format.PackingMismatch, Warning, "Codes, scales and the quantisation's config do not fit together."),
	fromReaders(format.AdapterMismatch, Warning, "A LoRA does not fit its config or its base."),
	fromReaders(format.PickledCode, Warning, "A pickle names code, which torch.load would run."),
	fromReaders(format.InputChanged, Error, "An input of a morph no longer has the weights that its recipe pins."),
	fromReaders(format.MorphNotice, Warning, "A morph's inputs or nodes call for a remark, such as on a tensor that is carried over."),
	fromReaders(format.RunUnfinished, Warning, "A run was cut off, ended by an exception, stopped before the model did, or still goes on."),
	fromReaders(format.RunMismatch, Warning, "The weights under a run are not quite those that it ran."),
	fromReaders(format.FiguresUnproven, Warning, "The figures were joined from a copy that only samples match."),
	fromReaders(format.HubUnreachable, Info, "The Hub did not answer, so a cached revision was checked."),
	{
		Code: "undecodable", Severity: Warning, ofHeaders: findUndecodable,
		Summary: "Tensors of a type that tmorph cannot decode were not checked.",
	},
	{
		Code: codeNonFinite, Severity: Error, ofTensor: findNonFinite,
		Summary: "NaN or Inf in a tensor, or in a plane that it is made from.",
	},
	{
		Code: "f16-overflow", Severity: Warning, ofTensor: findF16Overflow,
		Summary: "A value would become Inf in F16.",
	},
	{
		Code: "all-zero", Severity: Warning, ofTensor: findAllZero,
		Summary: "A tensor, or one expert of a stack, holds only zeros.",
	},
	{
		Code: "dead-rows", Severity: Warning, ofTensor: findDeadRows,
		Summary: "Rows of a matrix are zero, or all but zero.",
	},
	{
		Code: "out-of-line", Severity: Warning, ofPeers: findOutOfLine,
		Summary: "A tensor's RMS is far from that of its peers in the nearest layers.",
	},
	{Code: codeFirstNonFinite, Severity: Error, Summary: "The module of a run that made its first NaN or Inf."},
	{Code: codeWeightAtFault, Severity: Error, Summary: "The weight of that module which explains it."},
	{Code: codeInherited, Severity: Info, Summary: "The later captures and steps that hold NaN or Inf too."},
	{Code: codeNearOverflow, Severity: Warning, Summary: "A capture in F16 is past half of that type's limit."},
}

// Checks lists the built-in checks. The caller must not change the list.
func Checks() []Check { return checks }

// stamp gives findings the check's code, and its severity unless they have one.
func (c *Check) stamp(findings []Finding) []Finding {
	for i := range findings {
		findings[i].Code = c.Code
		if findings[i].Severity == "" {
			findings[i].Severity = c.Severity
		}
	}
	return findings
}
