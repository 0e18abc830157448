package mergekit

import (
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/morph/recipe"
)

// The chat templates that a config may ask for by name.
const (
	autoTemplate = "auto"

	chatML = `{% for turn in messages %}{{ '<|im_start|>' ~ turn.role ~ '\n' ~ turn.content ~ '<|im_end|>\n' }}{% endfor %}` +
		`{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}`
	llama3 = `{{ bos_token }}{% for turn in messages %}` +
		`{{ '<|start_header_id|>' ~ turn.role ~ '<|end_header_id|>\n\n' ~ (turn.content | trim) ~ '<|eot_id|>' }}{% endfor %}` +
		`{% if add_generation_prompt %}{{ '<|start_header_id|>assistant<|end_header_id|>\n\n' }}{% endif %}`
	// The system prompt has no turn of its own, and goes into the user's first.
	mistral = `{% set has_system = messages[0].role == 'system' %}{{ bos_token }}` +
		`{% for turn in (messages[1:] if has_system else messages) %}{% if turn.role == 'user' %}` +
		`{{ ' [INST] ' ~ (messages[0].content ~ '\n\n' if has_system and loop.first else '') ~ turn.content ~ ' [/INST]' }}` +
		`{% else %}{{ ' ' ~ turn.content ~ eos_token }}{% endif %}{% endfor %}`
	alpaca = `{% set headings = {'system': '', 'user': '\n\n### Instruction:\n', 'assistant': '\n\n### Response:\n'} %}` +
		`{% for turn in messages %}{{ headings[turn.role] ~ (turn.content | trim) }}{% endfor %}` +
		`{% if add_generation_prompt %}{{ headings.assistant }}{% endif %}`
)

var namedTemplates = map[string]string{autoTemplate: autoTemplate, "alpaca": alpaca, "chatml": chatML, "llama3": llama3, "mistral": mistral}

func (f *file) chatTemplate(v *value) string {
	written := f.text(v, "chat_template")
	if template, isNamed := namedTemplates[written]; isNamed {
		return template
	}
	if written != "" && !strings.Contains(written, "{") {
		f.refuse(v.line, "the chat_template %s is not built in", v.describe()).
			withCure("give its Jinja text, or %s", recipe.Suggest(written, slices.Sorted(maps.Keys(namedTemplates))))
	}
	return written
}
