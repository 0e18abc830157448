package lora

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
)

const (
	// PEFT's values for a config that gives none.
	defaultRank, defaultAlpha = 8, 8

	mergeElsewhere = "merge it with the library that made it, and open the result"
	saveAgain      = "save or download the adapter again"
)

var (
	// lackedOptions change the merged weights, or leave nothing that can be merged.
	lackedOptions = strings.Fields("layer_replication use_qalora alora_invocation_tokens use_bdlora arrow_config " +
		"kasa_config enable_lora")
	// knownOptions are those that config reads, and those that only steer training.
	knownOptions = strings.Fields("peft_type base_model_name_or_path r lora_alpha use_rslora use_dora fan_in_fan_out " +
		"rank_pattern alpha_pattern modules_to_save ensure_weight_tying target_parameters trainable_token_indices " +
		"init_lora_weights lora_bias bias task_type revision peft_version auto_mapping inference_mode merge_weights " +
		"target_modules exclude_modules layers_to_transform layers_pattern lora_dropout runtime_config " +
		"megatron_config megatron_core qalora_group_size loftq_config eva_config corda_config astra_config " +
		"lora_ga_config velora_config monteclora_config")
	// baseChangingStarts are the initialisations that take something out of the base's weights.
	baseChangingStarts = strings.Fields("pissa olora corda astra loftq lora_ga")
)

// config is adapter_config.json, in PEFT's spelling or in mlx-lm's.
type config struct {
	Type             string          `json:"peft_type"`
	Base             string          `json:"base_model_name_or_path"`
	Rank             float64         `json:"r"`
	Alpha            float64         `json:"lora_alpha"`
	RankPattern      patterns        `json:"rank_pattern"`
	AlphaPattern     patterns        `json:"alpha_pattern"`
	RSLoRA           bool            `json:"use_rslora"`
	DoRA             bool            `json:"use_dora"`
	FanInFanOut      bool            `json:"fan_in_fan_out"`
	KeepTies         bool            `json:"ensure_weight_tying"`
	ModulesToSave    []string        `json:"modules_to_save"`
	TargetParameters []string        `json:"target_parameters"`
	Init             any             `json:"init_lora_weights"`
	Layers           json.RawMessage `json:"layers_to_transform"`
	Targets          json.RawMessage `json:"target_modules"`
	// Tokens is a list of token ids, or one such list for each embedding.
	Tokens json.RawMessage `json:"trainable_token_indices"`

	MLXBase       any    `json:"model"`
	MLXKind       string `json:"fine_tune_type"`
	MLXParameters struct {
		Scale *float64 `json:"scale"`
	} `json:"lora_parameters"`

	mlx      bool
	subject  string
	findings []format.Finding
}

func readConfig(adapter Adapter) (*config, error) {
	c := &config{Rank: defaultRank, Alpha: defaultAlpha, subject: adapter.Name}
	if adapter.Config == nil {
		return nil, c.refuse("no %s lies beside it to give the scale of a LoRA adapter", ConfigFile).
			WithCure("put the adapter's %s in its folder", ConfigFile)
	}
	var options map[string]any
	if err := cmp.Or(json.Unmarshal(adapter.Config, &options), json.Unmarshal(adapter.Config, c)); err != nil {
		return nil, c.unreadable(err)
	}
	if c.mlx = c.Type == "" && (c.MLXParameters.Scale != nil || c.MLXKind == "full"); c.mlx {
		c.Base, _ = c.MLXBase.(string)
		c.DoRA = c.MLXKind == "dora"
		return c, nil
	}
	if !strings.EqualFold(c.Type, "LORA") {
		return nil, c.refuse("the peft_type in %s is %q, and only LORA is read", ConfigFile, c.Type).
			WithCure(mergeElsewhere)
	}
	// NaN and Infinity arrive as null, which would leave the default in place.
	for _, key := range []string{"r", "lora_alpha"} {
		if value, isGiven := options[key]; isGiven && value == nil {
			return nil, c.unreadable(fmt.Errorf("%s is not a finite number", key))
		}
	}
	return c, c.checkOptions(options)
}

func (c *config) unreadable(err error) error {
	cause := err.Error()
	var mistyped *json.UnmarshalTypeError
	if errors.As(err, &mistyped) {
		cause = cmp.Or(mistyped.Field, "it") + " cannot be a " + mistyped.Value
	}
	return c.refuse("%s cannot be read: %s", ConfigFile, cause).WithCure("mend that entry, or %s", mergeElsewhere)
}

func (c *config) checkOptions(options map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		switch {
		case !isSet(options[key]) || slices.Contains(knownOptions, key):
		case slices.Contains(lackedOptions, key):
			return c.refuse("%s sets %s, which is not supported", ConfigFile, key).WithCure(mergeElsewhere)
		default:
			c.warn(c.refuse("%s sets the unknown option %q, which is ignored", ConfigFile, key).
				WithCure("if it changes the weights, %s", mergeElsewhere))
		}
	}
	start, _ := c.Init.(string)
	begins := func(name string) bool { return strings.HasPrefix(strings.ToLower(start), name) }
	if slices.ContainsFunc(baseChangingStarts, begins) {
		c.warn(c.refuse("its initialisation, %q, alters the base, so it does not fit the original weights", start).
			WithCure("use the residual model that was saved with it, or have PEFT convert it to a plain LoRA"))
	}
	return nil
}

func isSet(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return value != nil && value != false && value != "" && value != 0.0
}

// refuse starts an error about the adapter.
func (c *config) refuse(cause string, args ...any) *fault.Error {
	return fault.New(c.subject, cause, args...)
}

// misfit is the error for an adapter that is sound, and meant for another model.
func (c *config) misfit(cause string, args ...any) *fault.Error {
	if c.Base == "" {
		return c.refuse(cause, args...).WithCure("put the model that it was trained on before the +")
	}
	return c.refuse(cause, args...).WithCure("put the model that it was trained on, %q, before the +", c.Base)
}

func (c *config) warn(problem *fault.Error) {
	c.findings = append(c.findings, format.Finding{Severity: format.Warning, Fault: problem})
}

// scaling gives the alpha and the scale of a module or a parameter. mlx-lm has no alpha.
func (c *config) scaling(key string) (alpha, scale float64) {
	if c.mlx && c.MLXParameters.Scale != nil {
		return 0, *c.MLXParameters.Scale
	}
	alpha, rank := c.AlphaPattern.lookUp(key, c.Alpha), c.rankOf(key)
	if c.RSLoRA {
		rank = math.Sqrt(rank)
	}
	return alpha, alpha / rank
}

func (c *config) rankOf(key string) float64 { return c.RankPattern.lookUp(key, c.Rank) }

// savesModuleOf is true if PEFT trained a copy of the tensor's module. It compares the ends of names, even within a word.
func (c *config) savesModuleOf(name string) bool {
	return slices.ContainsFunc(c.ModulesToSave, func(module string) bool { return strings.Contains(name, module+".") })
}

// tokensOf lists the rows that were trained in an embedding.
func (c *config) tokensOf(module string) (ids []int64) {
	if json.Unmarshal(c.Tokens, &ids) == nil {
		return ids
	}
	var byModule map[string][]int64
	if json.Unmarshal(c.Tokens, &byModule) != nil {
		return nil
	}
	longest := ""
	for end := range byModule {
		if strings.HasSuffix(module, end) && len(end) > len(longest) {
			longest = end
		}
	}
	return byModule[longest]
}
