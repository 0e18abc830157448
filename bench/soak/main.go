// Soak runs many clients against one server, and fails on a wrong answer, a data race, or resources that keep growing.
//
//	CGO_ENABLED=1 go run -race ./bench/soak [-for 10m] [-clients 16] [-seed 1] [-every 30s] [-heap FILE]
//
// The server is a second process of this program, so that the memory, goroutines and files that it counts are its own.
// The clients behave as browsers and programs do. A judge asks their questions again of quiet workspaces.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

type options struct {
	length, interval time.Duration
	clients          int
	seed             uint64
	// heapProfile is where the server writes one while its models are still open, or empty.
	heapProfile string
}

func main() {
	serveIfChild()
	var o options
	flag.DurationVar(&o.length, "for", time.Minute, "how long the clients run")
	flag.DurationVar(&o.interval, "every", 30*time.Second, "how often the server is measured")
	flag.IntVar(&o.clients, "clients", 16, "how many clients run at once")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of what each client does")
	flag.StringVar(&o.heapProfile, "heap", "", "write the server's last heap profile to this file")
	flag.Parse()
	if err := soak(o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(o options, out io.Writer) error {
	folder, err := os.MkdirTemp("", "tmorph-soak")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	world, err := newWorld(folder)
	if err != nil {
		return err
	}
	child, err := startServer(folder, o.heapProfile)
	if err != nil {
		return err
	}
	defer child.kill()
	judge := newJudge(folder)

	ctx, cancel := context.WithTimeout(context.Background(), o.length)
	defer cancel()
	var clients sync.WaitGroup
	for number := range o.clients {
		clients.Go(func() { newClient(number, o.seed, child.address, world, judge).run(ctx) })
	}
	samples, died := watch(child, &world.traffic, o, judge.tally, out)
	if died != nil {
		cancel()
	}
	clients.Wait()
	judge.close()
	leftovers := child.stop()

	judge.tally.print(out)
	fmt.Fprintf(out, "\nThe slowest request took %.1f s: %.120s\n", world.traffic.longest.Seconds(), world.traffic.slowest)
	if len(samples) < fewestSamples {
		fmt.Fprintf(out, "\nGrowth was not judged, which takes %d measurements.\n", fewestSamples)
	}
	return errors.Join(judge.tally.verdict(), died, growthIn(samples), leftovers)
}

// watch measures the server until the time is up.
func watch(child *childServer, traffic *traffic, o options, tally *tally, out io.Writer) ([]vitals, error) {
	fmt.Fprintf(out, "%6s %9s %6s %14s %11s %11s %12s\n", "Time", "Requests", "Wrong", "Live heap MiB", "Goroutines", "Open files", "Open models")
	var samples []vitals
	began := time.Now()
	for due := o.interval; due <= o.length; due += o.interval {
		time.Sleep(due - time.Since(began))
		resume := traffic.lull()
		now, err := child.measure()
		resume()
		if err != nil {
			return samples, err
		}
		samples = append(samples, now)
		requests, wrong := tally.totals()
		fmt.Fprintf(out, "%6v %9d %6d %14.1f %11d %11d %12d\n", due, requests, wrong, float64(now.Heap)/(1<<20), now.Goroutines, now.Files, now.Models)
	}
	return samples, nil
}
