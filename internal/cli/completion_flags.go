package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/export"
	"tensormorph/internal/metric"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/validate"
	"tensormorph/internal/whatif"
	"tensormorph/internal/workspace"
)

// flagCompleter takes each list of words from the table that the flag is checked against.
func (s *session) flagCompleter(command string, flag *pflag.Flag) completer {
	picture := workspace.KnownPictureWords()
	byName := map[string]completer{
		"backend":         listed(s.backendChoices),
		"of":              oneOf(units.Kinds...),
		"by":              oneOf(units.ByWeights, units.BySubspaces),
		"scheme":          listed(schemeChoices),
		"whatif scheme":   severalOf(listed(schemeChoices)),
		"diff expect":     severalOf(listed(verdictChoices)),
		"stats sort":      listed(func() []choice { return append(s.figureChoices(), choice{word: "name"}) }),
		"validate ignore": severalOf(listed(codeChoices)),
		"morph dtype":     oneOf(recipe.DTypes...),
		"morph input":     s.completeInput,
		"morph output":    anyFile,
		"export format":   oneOf(append(slices.Clone(export.Formats), runFormat)...),
		"render format":   oneOf(picture.Formats...),
		"render view":     oneOf(picture.Views...),
		"render theme":    oneOf(picture.Themes...),
		"render scale":    oneOf(picture.Scales...),
		"render over":     oneOf(picture.Over...),
		"render kinds":    oneOf(picture.Kinds...),
		"render shading":  listed(func() []choice { return append(plainChoices(picture.Shadings), s.pluginShadingChoices()...) }),
		"render metric":   listed(s.figureChoices),
	}
	for _, name := range []string{command + " " + flag.Name, flag.Name} {
		if byName[name] != nil {
			return byName[name]
		}
	}
	switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
	case "FILE":
		return anyFile
	case "DIR":
		return anyFolder
	case "GLOB":
		return s.completeTensor
	}
	return nothing
}

func (s *session) figureChoices() (choices []choice) {
	for _, declared := range slices.Concat(metric.OfValues(), metric.OfPairs(), s.settings.PluginRows()) {
		choices = append(choices, choice{word: declared.ID, about: declared.Label})
	}
	return choices
}

func codeChoices() (choices []choice) {
	for _, check := range validate.Checks() {
		choices = append(choices, choice{word: check.Code, about: check.Summary})
	}
	return choices
}

func verdictChoices() (choices []choice) {
	for _, kind := range expectable() {
		choices = append(choices, choice{word: string(kind), about: kind.Explanation()})
	}
	return choices
}

func schemeChoices() (choices []choice) {
	for _, scheme := range whatif.Schemes() {
		choices = append(choices, choice{word: scheme.Name, about: strings.TrimSuffix(scheme.Label+", "+scheme.Grain, ", ")})
	}
	return choices
}

func (s *session) backendChoices() []choice {
	choices := plainChoices(backends.Names())
	for _, installed := range s.settings.InstalledPlugins().Plugins() {
		if installed.Manifest.Backend != nil {
			choices = append(choices, choice{word: installed.Manifest.Name, about: installed.Manifest.About})
		}
	}
	return choices
}

func (s *session) pluginChoices() (choices []choice) {
	for _, installed := range s.settings.InstalledPlugins().Plugins() {
		choices = append(choices, choice{word: installed.Manifest.Name, about: installed.Manifest.About})
	}
	return choices
}

func (s *session) pluginShadingChoices() (choices []choice) {
	for _, installed := range s.settings.InstalledPlugins().Plugins() {
		for _, shading := range installed.Manifest.Shadings {
			choices = append(choices, choice{word: metric.PluginPrefix + shading.ID, about: shading.Label})
		}
	}
	return choices
}

func (s *session) keyChoices() (choices []choice) {
	keys, _ := s.settings.TrustedKeys().Keys()
	for _, key := range keys {
		if !key.Revoked {
			choices = append(choices, choice{word: key.Name, about: key.Fingerprint})
		}
	}
	return choices
}
