package tql

import "slices"

// sort is stable, and returns no more rows than are wanted.
func (r *run) sort(rows []row, terms []*expression, descending []bool, wanted int) ([]row, error) {
	rows, keys, err := r.tabulate(rows, terms)
	if err != nil {
		return nil, err
	}
	order := firstOf(len(rows), wanted, func(a, b int) int { return compareKeys(keys[a], keys[b], descending) })
	sorted := make([]row, len(order))
	for place, i := range order {
		sorted[place] = rows[i]
	}
	return sorted, nil
}

// orderOf sorts the numbers below count. Ties keep their order.
func orderOf(count int, compare func(a, b int) int) []int { return firstOf(count, count, compare) }

// firstOf is the start of orderOf. Most numbers cost one comparison, with the last of those that lead so far.
func firstOf(count, wanted int, compare func(a, b int) int) []int {
	if wanted = min(wanted, count); wanted == 0 {
		return []int{}
	}
	const leastSpare = 64
	order, last := make([]int, 0, min(count, 2*wanted+leastSpare)), -1
	cut := func() {
		slices.SortFunc(order, func(a, b int) int {
			if found := compare(a, b); found != 0 {
				return found
			}
			return a - b
		})
		order, last = order[:wanted], order[wanted-1]
	}
	for i := range count {
		if len(order) == cap(order) {
			cut()
		}
		if last < 0 || compare(i, last) < 0 {
			order = append(order, i)
		}
	}
	cut()
	return order
}

func compareKeys(a, b []Value, descending []bool) int {
	for i := range a {
		if found := sortOrder(a[i], b[i], descending[i]); found != 0 {
			return found
		}
	}
	return 0
}

// group gives the groups in the order of their keys.
func (r *run) group(rows []row, terms []*expression) ([]row, error) {
	if len(terms) == 0 {
		return []row{{members: rows}}, nil
	}
	rows, keys, err := r.tabulate(rows, terms)
	if err != nil {
		return nil, err
	}
	ascending := make([]bool, len(terms))
	compare := func(a, b int) int { return compareKeys(keys[a], keys[b], ascending) }
	sorted := make([]row, 0, len(rows))
	var groups []row
	for _, equals := range classesOf(len(rows), compare) {
		first := len(sorted)
		for _, i := range equals {
			sorted = append(sorted, rows[i])
		}
		groups = append(groups, row{node: sorted[first].node, hit: sorted[first].hit, members: sorted[first:]})
	}
	return groups, nil
}

// classesOf is orderOf, cut between the numbers that differ. It sorts only if the classes turn out to be many.
func classesOf(count int, compare func(a, b int) int) (classes [][]int) {
	const mostInserted = 4096
	place := 0
	for i := 0; i < count && len(classes) <= mostInserted; i++ {
		if i == 0 || compare(classes[place][0], i) != 0 {
			var found bool
			place, found = slices.BinarySearchFunc(classes, i, func(class []int, i int) int { return compare(class[0], i) })
			if !found {
				classes = slices.Insert(classes, place, nil)
			}
		}
		classes[place] = append(classes[place], i)
	}
	if len(classes) <= mostInserted {
		return classes
	}
	order := orderOf(count, compare)
	classes = nil
	for first, end := 0, 1; first < count; end++ {
		if end == count || compare(order[first], order[end]) != 0 {
			classes, first = append(classes, order[first:end]), end
		}
	}
	return classes
}
