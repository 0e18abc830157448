package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tensormorph/internal/align"
	"tensormorph/internal/fault"
	"tensormorph/internal/workspace"
)

// mappingFlags are the user's say in how the two models of a comparison are aligned.
type mappingFlags struct {
	file       string
	sharedRows bool
}

func (s *session) addMappingFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.mapping.file, "mapping", "", "in a comparison, match tensors as the JSON in `FILE` says")
	flags.BoolVar(&s.mapping.sharedRows, "shared-rows", false, "in a comparison, compare the rows that two vocabularies share")
}

func (f mappingFlags) areGiven() bool { return f != mappingFlags{} }

func (f mappingFlags) options() (options align.Options, err error) {
	if f.file != "" {
		options, err = align.ReadMapping(f.file)
	}
	options.SharedRows = options.SharedRows || f.sharedRows
	return options, err
}

// open opens a model, or a comparison under the mapping that the flags give.
func (s *session) open(ctx context.Context, ref string) (*workspace.Model, error) {
	if !s.mapping.areGiven() {
		return s.workspace().Open(ctx, ref)
	}
	a, b, isPair := workspace.CutPair(ref)
	if !isPair {
		return nil, fault.New(s.workspace().Conceal(ref), "--mapping and --shared-rows are for a comparison").WithCure("name two models, as in A..B")
	}
	return s.compare(ctx, a, b)
}

func (s *session) compare(ctx context.Context, a, b string) (*workspace.Model, error) {
	options, err := s.mapping.options()
	if err != nil {
		return nil, err
	}
	return s.workspace().Compare(ctx, a, b, options)
}
