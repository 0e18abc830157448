package cli

import (
	"fmt"
	"strconv"
	"strings"

	"tensormorph/internal/metric"
	"tensormorph/internal/tensor"
	"tensormorph/internal/workspace"
)

const (
	// firstValues singular values are listed, and after them those whose rank is a power of two.
	firstValues = 8
	// widestMatrix is as many units as fit a terminal side by side.
	widestMatrix = 16
	printedPairs = 10
	printedRows  = 3
)

func figureText(number float64, unit metric.Unit, of workspace.Exactness) string {
	value := metric.Value{Defined: true, Number: number}
	if of.Estimate {
		value.Bound = metric.About
	}
	return value.Text(unit)
}

func printExactness(out *page, of workspace.Exactness) {
	if of.Estimate {
		out.line("≈ marks an estimate from a randomised method.")
	}
	if of.NonFinite > 0 {
		out.line("NaN and Inf were taken as 0: %d of them.", of.NonFinite)
	}
}

func printSpectrum(out *page, report workspace.SpectrumReport, listsAll bool) {
	out.heading(fmt.Sprintf("%s  %v", report.Name, tensor.Shape(report.Shape)))
	var rows [][]string
	for _, figure := range report.Figures {
		declared, _ := metric.Find(figure.ID)
		rows = append(rows, []string{declared.Label, figure.Text})
	}
	out.table([]column{{}, {numeric: true}}, rows)
	out.line("")
	rows = nil
	held := 0.0
	for i, value := range report.Values {
		held += value * value
		if rank := i + 1; listsAll || rank <= firstValues || rank&i == 0 || rank == len(report.Values) {
			size, share := figureText(value, metric.Plain, report.Exactness), metric.Value{}.Text(metric.Share)
			if value < report.NoiseFloor {
				size = "< " + figureText(report.NoiseFloor, metric.Ratio, workspace.Exactness{})
			}
			if report.Energy > 0 {
				share = figureText(min(1, float64(float32(held/report.Energy))), metric.Share, report.Exactness)
			}
			rows = append(rows, []string{strconv.Itoa(rank), size, share})
		}
	}
	out.table([]column{{"Rank", true}, {"Singular value", true}, {"Energy so far", true}}, rows)
	if len(rows) < len(report.Values) {
		out.line("--json lists all %d.", len(report.Values))
	}
	printExactness(out, report.Exactness)
}

func printComponents(out *page, report workspace.ComponentsReport) {
	out.heading(fmt.Sprintf("%s  %v", report.Name, tensor.Shape(report.Shape)))
	rows := make([][]string, len(report.Components))
	for i, component := range report.Components {
		rows[i] = []string{
			strconv.Itoa(i + 1), figureText(component.Variance, metric.Plain, report.Exactness),
			figureText(component.Explained, metric.Share, report.Exactness), rowNames(component.Lowest), rowNames(component.Highest),
		}
	}
	if len(rows) == 0 {
		out.line("The rows are all the same, so they have no components.")
	} else {
		out.table([]column{{"Component", true}, {"Variance", true}, {"Share", true}, {"Lowest rows", false}, {"Highest rows", false}}, rows)
	}
	printExactness(out, report.Exactness)
}

func rowNames(rows []workspace.ScoredRow) string {
	var names []string
	for _, row := range rows[:min(len(rows), printedRows)] {
		if row.Token != nil {
			names = append(names, "“"+*row.Token+"”")
		} else {
			names = append(names, strconv.FormatInt(row.Row, 10))
		}
	}
	return strings.Join(names, " ")
}

func printSimilarity(out *page, report workspace.SimilarityReport) {
	if report.Rank == 0 {
		out.heading("Cosines of the flattened weights")
	} else {
		out.heading(fmt.Sprintf("Overlaps of subspaces of dimension %d; by chance %.3f", report.Rank, report.Chance))
	}
	out.line("From %s.", strings.Join(report.Roles, ", "))
	out.line("")
	if len(report.Units) <= widestMatrix {
		printMatrix(out, report)
	} else {
		out.line("--json lists all %d × %[1]d.", len(report.Units))
	}
	out.line("")
	var rows [][]string
	for _, pair := range report.Nearest[:min(len(report.Nearest), printedPairs)] {
		rows = append(rows, []string{report.Units[pair.A], report.Units[pair.B], figureText(pair.Value, metric.Ratio, report.Exactness)})
	}
	out.table([]column{{"Nearest pairs", false}, {}, {numeric: true}}, rows)
	printExactness(out, report.Exactness)
}

func printMatrix(out *page, report workspace.SimilarityReport) {
	columns, rows := []column{{" ", false}}, make([][]string, len(report.Units))
	for a, label := range report.Units {
		columns, rows[a] = append(columns, column{label[strings.LastIndexByte(label, ' ')+1:], true}), []string{label}
		for _, value := range report.Matrix[a] {
			cell := metric.Value{}.Text(metric.Ratio)
			if value != nil {
				cell = strconv.FormatFloat(*value, 'f', 3, 64)
			}
			rows[a] = append(rows[a], cell)
		}
	}
	out.table(columns, rows)
}
