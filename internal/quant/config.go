package quant

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ConfigFiles are the files beside config.json that may describe a scheme.
var ConfigFiles = []string{"quantize_config.json", "quant_config.json", "hf_quant_config.json"}

// Settings are what a checkpoint says of its own quantisation. Any of it may be absent, or wrong.
type Settings struct {
	Config   map[string]any            // config.json
	Files    map[string]map[string]any // those of ConfigFiles that are there
	Metadata map[string]string         // the container's own
}

const compressedTensors = "compressed-tensors"

// section is a JSON object. It may be nil, and may hold anything.
type section map[string]any

func (s section) object(key string) section {
	object, _ := s[key].(map[string]any)
	return object
}

// text is the first of the keys that holds a string, in lower case.
func (s section) text(keys ...string) string {
	for _, key := range keys {
		if text, ok := s[key].(string); ok {
			return strings.ToLower(text)
		}
	}
	return ""
}

// count is the first of the keys that holds a positive whole number, or 0.
func (s section) count(keys ...string) int64 {
	for _, key := range keys {
		if count := asCount(s[key]); count > 0 {
			return count
		}
	}
	return 0
}

// asCount is small enough to multiply with a tensor's size, or 0.
func asCount(value any) int64 {
	number, _ := value.(float64)
	if quoted, ok := value.(string); ok {
		number, _ = strconv.ParseFloat(quoted, 64)
	}
	if number < 1 || number > 1<<14 || number != math.Trunc(number) {
		return 0
	}
	return int64(number)
}

// config gathers what all of a checkpoint's files say of its quantisation.
type config struct {
	section
	method    string
	modelType string
	// weights lists the ways in which weights were quantised, without saying which module has which.
	weights []weightConfig
}

type weightConfig struct {
	bits       int64
	rows, cols int64 // of a block, or 0
	asymmetric bool
}

func configOf(settings Settings) config {
	root := section(settings.Config)
	c := config{section: section{}, modelType: root.text("model_type")}
	for key, value := range settings.Metadata {
		if key, found := strings.CutPrefix(key, "gptq_"); found {
			c.section[key] = value
		}
	}
	for _, name := range ConfigFiles {
		maps.Copy(c.section, settings.Files[name])
	}
	for _, place := range []section{root.object("text_config"), root} {
		for _, key := range []string{"compression_config", "quantization_config", "quantization"} {
			maps.Copy(c.section, place.object(key))
		}
	}
	c.method = strings.ReplaceAll(c.text("quant_method"), "compressed_", "compressed-")
	if c.method == "" && root.object("quantization").count("bits") > 0 {
		c.method = "mlx"
	}
	c.addWeights(c.section)
	groups := c.object("config_groups")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		c.addWeights(groups.object(name).object("weights"))
	}
	return c
}

// mostWeightConfigs bounds the search for each module. Repeats do not count, and real configs have a handful.
const mostWeightConfigs = 256

func (c *config) addWeights(s section) {
	weights := weightConfig{bits: s.count("num_bits", "bits", "w_bit"), cols: s.count("group_size", "q_group_size")}
	weights.asymmetric = s["symmetric"] == false
	for _, key := range []string{"weight_block_size", "block_structure"} {
		if sides, _ := s[key].([]any); len(sides) == 2 {
			weights.rows, weights.cols = asCount(sides[0]), asCount(sides[1])
		}
	}
	if weights.cols > 0 {
		weights.rows = cmp.Or(weights.rows, 1)
	}
	if weights != (weightConfig{}) && len(c.weights) < mostWeightConfigs && !slices.Contains(c.weights, weights) {
		c.weights = append(c.weights, weights)
	}
}

func (c *config) states(bits int64) bool {
	return slices.ContainsFunc(c.weights, func(weights weightConfig) bool { return weights.bits == bits })
}

// wantsZeros reports whether every quantised weight is asymmetric.
func (c *config) wantsZeros() bool {
	return len(c.weights) > 0 && !slices.ContainsFunc(c.weights, func(weights weightConfig) bool { return !weights.asymmetric })
}
