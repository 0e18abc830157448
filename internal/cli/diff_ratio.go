package cli

import (
	"errors"
	"strconv"
	"strings"
)

// ratioFlag also takes a percentage, since that is how ratios are printed.
type ratioFlag float64

func (r *ratioFlag) Set(given string) error {
	digits, isPercent := strings.CutSuffix(given, "%")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return errors.New("write a number such as 0.01, or a percentage such as 1%")
	}
	if isPercent {
		number /= 100
	}
	*r = ratioFlag(number)
	return nil
}

func (r *ratioFlag) String() string { return strconv.FormatFloat(float64(*r), 'g', -1, 64) }

func (*ratioFlag) Type() string { return "ratio" }
