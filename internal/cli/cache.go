package cli

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tensormorph/internal/cache"
	"tensormorph/internal/fault"
)

type cacheReport struct {
	Folder string       `json:"folder"`
	Bytes  int64        `json:"bytes"`
	Parts  []cache.Part `json:"parts"`
	// FreedBytes is present after pruning.
	FreedBytes *int64 `json:"freed_bytes,omitempty"`
}

func cacheCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show or prune the cache",
		Long: "Show what lies under TMORPH_CACHE: tile indexes, and headers and tensors fetched from the Hub.\n" +
			"All of it is built or fetched again when it is next needed, but for the runs that probes have streamed.",
		Example: `  tmorph cache
  tmorph cache prune --max-size 5GiB`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error { return showCache(s, nil) },
	}
	s.addJSONFlag(command)
	command.AddCommand(pruneCommand(s))
	return command
}

func totalBytes(parts []cache.Part) (bytes int64) {
	for _, part := range parts {
		bytes += part.Bytes
	}
	return bytes
}

func showCache(s *session, freed *int64) error {
	parts, err := cache.Usage(s.settings.CacheDir)
	if err != nil {
		return err
	}
	report := cacheReport{Folder: s.settings.CacheDir, Bytes: totalBytes(parts), Parts: parts, FreedBytes: freed}
	return s.print(report, func(out *page) {
		if freed != nil {
			out.line("Freed %s.", humanize.IBytes(uint64(*freed)))
		}
		var rows [][]string
		for _, part := range parts {
			rows = append(rows, []string{part.Folder, strconv.Itoa(part.Entries), humanize.IBytes(uint64(part.Bytes))})
		}
		out.table([]column{{"Folder", false}, {"Entries", true}, {"Size", true}}, rows)
		out.line("Whole files from the Hub lie in %s, which `hf cache` manages.", s.settings.Hub.CacheDir)
	})
}

type pruneOptions struct {
	olderThan, maxSize string
	all, runs          bool
}

func pruneCommand(s *session) *cobra.Command {
	var options pruneOptions
	command := &cobra.Command{
		Use:   "prune",
		Short: "Delete cached files: by default, those unused for 30 days",
		Example: `  tmorph cache prune --older-than 7d
  # Keep what was used last, up to a size
  tmorph cache prune --max-size 5GiB`,
		Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			policy, err := options.policy()
			if err != nil {
				return err
			}
			policy.RunsToo = options.runs
			deleted, err := cache.Prune(s.settings.CacheDir, policy)
			if err != nil {
				return err
			}
			return showCache(s, new(totalBytes(deleted)))
		},
	}
	command.Flags().StringVar(&options.olderThan, "older-than", "", "delete what was last used more than `AGE` ago, such as 12h or 7d")
	command.Flags().StringVar(&options.maxSize, "max-size", "", "delete the least recently used until the rest fit in `SIZE`, such as 5GiB")
	command.Flags().BoolVar(&options.all, "all", false, "delete whatever its age or size")
	command.Flags().BoolVar(&options.runs, "runs", false, "delete live runs too, which otherwise stay")
	s.addJSONFlag(command)
	return command
}

func (o pruneOptions) policy() (cache.Policy, error) {
	if o.all {
		return cache.Policy{MostBytes: -1}, nil
	}
	if o.olderThan == "" && o.maxSize == "" {
		o.olderThan = "30d"
	}
	policy := cache.Policy{MostBytes: math.MaxInt64}
	if o.maxSize != "" {
		bytes, err := humanize.ParseBytes(o.maxSize)
		if err != nil {
			return policy, fault.New("--max-size", "%q is not a size", o.maxSize).WithCure("write it as 500MiB or 5GiB")
		}
		policy.MostBytes = int64(min(bytes, math.MaxInt64))
	}
	if o.olderThan != "" {
		age, err := parseAge(o.olderThan)
		if err != nil || age < 0 {
			return policy, fault.New("--older-than", "%q is not an age", o.olderThan).WithCure("write it as 12h or 7d")
		}
		policy.UsedSince = time.Now().Add(-age)
	}
	return policy, nil
}

func parseAge(age string) (time.Duration, error) {
	days, inDays := strings.CutSuffix(age, "d")
	if !inDays {
		return time.ParseDuration(age)
	}
	asHours, err := time.ParseDuration(days + "h")
	return 24 * max(min(asHours, math.MaxInt64/24), math.MinInt64/24), err
}
