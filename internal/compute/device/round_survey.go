package device

import (
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/quantise"
)

// surveyed is what a survey measures besides the extremes.
type surveyed uint32

const (
	extremesOnly surveyed = iota
	sumOfAll
	sumAboveThreshold
)

// surveyRecord is what a thread finds in its run. The sum counts 2^-32 of the last place of the largest magnitude.
type surveyRecord struct {
	low, high       float32
	count           uint32
	least           float32
	sumLow, sumHigh uint32
}

// groupSurvey is a group's extent, and how far the CPU's sum of the same magnitudes may lie from it.
type groupSurvey struct {
	quantise.Extent
	slack float64
}

func needsSums(code quantise.Code) bool {
	return code.Rule == quantise.ByMean || code.Rule == quantise.ByThreshold
}

// fitGrids chooses each group's grid by the CPU's own rule, from extents that the device measures. In the rare group
// whose grid could depend on the order of a float64 sum, the CPU measures the extent too.
func (b *Backend) fitGrids(cut runs, code quantise.Code) ([]quantise.Grid, error) {
	grids := make([]quantise.Grid, cut.groups())
	wanted := extremesOnly
	if needsSums(code) {
		wanted = sumOfAll
	}
	all, err := b.survey(cut, wanted)
	if err != nil {
		return nil, err
	}
	var above []groupSurvey
	if code.Rule == quantise.ByThreshold {
		for i := range grids {
			grids[i].Threshold = all[i].Threshold()
		}
		if err := b.writeGrids(grids); err != nil {
			return nil, err
		}
		if above, err = b.survey(cut, sumAboveThreshold); err != nil {
			return nil, err
		}
	}
	for i := range grids {
		fit := func(side float64) quantise.Grid {
			extent := all[i].Extent
			extent.All.Sum += side * all[i].slack
			if above != nil {
				extent.Above = above[i].All
				extent.Above.Sum += side * above[i].slack
			}
			return code.Fit(extent)
		}
		if grids[i] = fit(-1); grids[i] == fit(+1) {
			continue
		}
		if grids[i], err = b.fitOnCPU(cut, i, code); err != nil {
			return nil, err
		}
	}
	return grids, nil
}

func (b *Backend) survey(cut runs, wanted surveyed) ([]groupSurvey, error) {
	grids, err := b.gridsBuffer()
	if err != nil {
		return nil, err
	}
	launch := cut.launch("round_survey", uint32(wanted))
	launch.Inputs = []Buffer{cut.buffer, grids}
	records := make([]surveyRecord, cut.count())
	if err := b.launchRuns(launch, compute.BytesOf(records)); err != nil {
		return nil, err
	}
	groups := make([]groupSurvey, cut.groups())
	for i := range groups {
		size := min(cut.group, cut.length-i%cut.groupsPerLine*cut.group)
		groups[i] = mergeSurveys(records[i*cut.perGroup:][:(size+longestRun-1)/longestRun])
	}
	return groups, nil
}

func mergeSurveys(records []surveyRecord) groupSurvey {
	group := groupSurvey{Extent: quantise.Extent{Low: records[0].low, High: records[0].high}}
	least := records[0].least
	for _, run := range records {
		group.Low, group.High, least = min(group.Low, run.low), max(group.High, run.high), min(least, run.least)
		sum := float64(uint64(run.sumHigh)<<32 | uint64(run.sumLow))
		group.All.Merge(quantise.Magnitudes{
			Sum: math.Ldexp(sum, lastPlaceOf(max(-run.low, run.high))-32), Count: int64(run.count),
		})
	}
	// A sum that float64 holds to the last place of its least term is exact in any order. Otherwise each addition, on
	// either side, may be off by a last place.
	const precision = 52
	if group.All.Sum >= math.Ldexp(1, lastPlaceOf(least)+precision) {
		group.slack = math.Ldexp(group.All.Sum*float64(group.All.Count), -precision)
	}
	return group
}

func (b *Backend) fitOnCPU(cut runs, group int, code quantise.Code) (quantise.Grid, error) {
	row, col, rows, cols := group/cut.groupsPerLine, group%cut.groupsPerLine*cut.group, 1, cut.group
	if cut.down {
		row, col, rows, cols = col, row, cols, rows
	}
	block, err := b.fetch(cut.window, row, col, rows, cols)
	if err != nil {
		return quantise.Grid{}, err
	}
	return code.FitTo(quantise.LinesIn(block, cut.down).Values), nil
}
