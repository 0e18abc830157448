package cli

import "testing"

func TestAnAgeKeepsItsSignHoweverManyItsDays(t *testing.T) {
	for age, isPositive := range map[string]bool{"200000d": true, "-200000d": false} {
		if got, err := parseAge(age); err != nil || (got > 0) != isPositive {
			t.Errorf("%s reads as %v (%v)", age, got, err)
		}
	}
}
