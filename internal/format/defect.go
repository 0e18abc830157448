package format

import "fmt"

// Defect is what is wrong with one entry of a header.
type Defect struct {
	Kind  DefectKind
	Cause string // follows the tensor's name
}

// DefectKind groups defects, so that each kind is reported once.
type DefectKind int

// The kinds, in the order that they are reported.
const (
	Malformed DefectKind = iota
	Duplicate
	Overlapping
	CutOff
)

// Because returns a defect of this kind.
func (k DefectKind) Because(cause string) *Defect { return &Defect{Kind: k, Cause: cause} }

// PastTheEnd is the defect of a tensor that a cut-off file has lost.
var PastTheEnd = CutOff.Because("lies past the end of the file, which is cut off")

// Overlap is the defect of a tensor that shares bytes with the named one.
func Overlap(with string) *Defect {
	return Overlapping.Because(fmt.Sprintf("has bytes that overlap those of %q", with))
}
