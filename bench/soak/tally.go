package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// outcome is what came of a request.
type outcome int

const (
	matched   outcome = iota // the quiet workspace gave the same answer
	refused                  // both gave the same refusal
	succeeded                // its answer depends on what others have done, so the status and any stated fact were checked
	closed                   // another client had closed the model, and the server said so
	dropped                  // the client left before the end
	wrong
	outcomes
)

// tally counts the outcomes on each route.
type tally struct {
	routes []string
	mux    *http.ServeMux

	mu     sync.Mutex
	counts map[string]*[outcomes]int
	// examples has the first wrong answers of each route.
	examples []string
}

func newTally(routes []string) *tally {
	t := &tally{routes: routes, mux: http.NewServeMux(), counts: map[string]*[outcomes]int{}}
	for _, route := range routes {
		t.mux.Handle(route, http.NotFoundHandler())
	}
	return t
}

func (t *tally) count(asked call, result outcome) (soFar int) {
	_, route := t.mux.Handler(asked.request("", "id"))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts[route] == nil {
		t.counts[route] = new([outcomes]int)
	}
	t.counts[route][result]++
	return t.counts[route][result]
}

func (t *tally) blame(ref string, asked call, format string, args ...any) {
	const examplesOfRoute = 2
	if t.count(asked, wrong) <= examplesOfRoute {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.examples = append(t.examples, fmt.Sprintf("%.240s, of %.120q:\n    %s", asked, ref, fmt.Sprintf(format, args...)))
	}
}

func (t *tally) sums() (sums [outcomes]int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, counts := range t.counts {
		for result, count := range counts {
			sums[result] += count
		}
	}
	return sums
}

func (t *tally) totals() (requests, wrongOnes int) {
	sums := t.sums()
	for _, count := range sums {
		requests += count
	}
	return requests, sums[wrong]
}

func (t *tally) print(out io.Writer) {
	row := func(name string, counts [outcomes]int) {
		fmt.Fprintf(out, "%-46s", strings.Replace(name, "/internal/models/{id}", "…", 1))
		for _, count := range counts {
			fmt.Fprintf(out, "%10d", count)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "\n%-46s%10s%10s%10s%10s%10s%10s\n", "Route", "Matched", "Refused", "Succeeded", "Closed", "Dropped", "Wrong")
	var unused []string
	for _, route := range t.routes {
		if counts := t.counts[route]; counts != nil {
			row(route, *counts)
		} else {
			unused = append(unused, route)
		}
	}
	row("All", t.sums())
	fmt.Fprintf(out, "\nNever used, %d of %d routes:\n  %s\n", len(unused), len(t.routes), strings.Join(unused, "\n  "))
	for _, example := range t.examples {
		fmt.Fprintln(out, "\nWrong:", example)
	}
}

func (t *tally) verdict() error {
	switch sums := t.sums(); {
	case sums[wrong] > 0:
		return fmt.Errorf("%d answers were wrong", sums[wrong])
	case sums[matched] == 0:
		return errors.New("no answer was compared")
	}
	return nil
}
