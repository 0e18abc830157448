package portable

import (
	"fmt"
	"math/bits"
	"os"
	"regexp"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// MostParts is more than any cluster has use for.
const MostParts = 100_000

// Part is one of Count shares of some work, from 1.
type Part struct {
	Number, Count int64
}

// ParsePart reads I/N.
func ParsePart(text string) (Part, error) {
	before, after, _ := strings.Cut(text, "/")
	number, errNumber := strconv.ParseInt(before, 10, 64)
	count, errCount := strconv.ParseInt(after, 10, 64)
	if errNumber != nil || errCount != nil || number < 1 || number > count || count > MostParts {
		return Part{}, fault.New("--part "+text, "not a part such as 3/8").
			WithCure("write I/N, with I from 1 to N, and N at most %d", MostParts)
	}
	return Part{Number: number, Count: count}, nil
}

func (p Part) String() string { return fmt.Sprintf("%d/%d", p.Number, p.Count) }

// FileName is that of the part of some work, "index" or "diff".
func (p Part) FileName(work string) string {
	return fmt.Sprintf("%s-%05d-of-%05d.tmpart", work, p.Number, p.Count)
}

var partName = regexp.MustCompile(`^\w+-(\d+)-of-(\d+)\.tmpart$`)

// PartsIn lists the parts of some work that a folder has files for.
func PartsIn(folder, work string) (parts []Part, err error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, storage.Explain(folder, err)
	}
	for _, file := range files {
		if match := partName.FindStringSubmatch(file.Name()); match != nil {
			if part, err := ParsePart(match[1] + "/" + match[2]); err == nil && part.FileName(work) == file.Name() {
				parts = append(parts, part)
			}
		}
	}
	return parts, nil
}

// Dealer hands out things of known sizes, in order, to parts that each get one run of them. A thing goes to the part
// that its middle falls in, so no part exceeds its share by more than the largest thing.
type Dealer struct {
	Parts, Total int64
	dealt        int64
}

// Deal returns the number of the part that gets the next thing. Sizes are positive, and add up to Total.
func (d *Dealer) Deal(size int64) int64 {
	high, low := bits.Mul64(uint64(d.dealt+size/2), uint64(d.Parts))
	before, _ := bits.Div64(high, low, uint64(d.Total))
	d.dealt += size
	return int64(before) + 1
}
