package ndarray

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
)

// NameAfter is the name of a tensor that has none but its file's.
func NameAfter(file storage.File) string {
	name := file.Name()
	name = name[strings.LastIndexAny(name, `/\:`)+1:]
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" {
		return stem
	}
	return "tensor"
}

// Names makes names unique, by counting how often each has been asked for.
type Names map[string]int

// Claim returns name the first time, and then name#2, name#3…
func (n Names) Claim(name string) string {
	name = strings.ToValidUTF8(name, "\uFFFD")
	unique := name
	for n[unique] > 0 {
		n[name]++
		unique = name + "#" + strconv.Itoa(n[name])
	}
	n[unique] = 1
	return unique
}

// Losses reports the damaged tensors of a file as one finding.
type Losses struct {
	first *fault.Error
	name  string
	count int
}

// Add records why a tensor cannot be read.
func (l *Losses) Add(name string, why error) {
	if l.count++; l.count == 1 {
		l.first, l.name = fault.From(why), name
	}
}

// Findings has one finding, or none.
func (l *Losses) Findings() []format.Finding {
	if l.count == 0 {
		return nil
	}
	problem := *l.first
	if l.count > 1 {
		problem.Cause += fmt.Sprintf(" (%d tensors are affected)", l.count)
	}
	return []format.Finding{{Severity: format.Damage, Fault: &problem, Tensor: l.name}}
}
