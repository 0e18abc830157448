package form

import (
	"cmp"
	"context"
	"maps"

	"tensormorph/internal/text"
)

// CommonestTemplate is the setting that asks for the chat template that most inputs have.
const CommonestTemplate = "auto"

const chatTemplateKey = "chat_template"

// WithChatTemplate gives m with the chat template that a recipe's output asks for. Of templates that are equally
// common among the inputs, the earliest wins. It reads nothing.
func WithChatTemplate(m *Model, inputs []*Model, setting string) *Model {
	if setting == "" {
		return m
	}
	choose := func(ctx context.Context) (string, error) {
		if setting != CommonestTemplate {
			return setting, nil
		}
		return commonestTemplate(ctx, inputs)
	}
	files := map[string]File{chatTemplateFile: func(ctx context.Context) ([]byte, error) {
		template, err := choose(ctx)
		if template == "" {
			return nil, err
		}
		return []byte(template), err
	}}
	// Older versions of transformers, and processors, look in these.
	for _, name := range []string{TokenizerConfigFile, processorTemplateFile} {
		if m.Files[name] == nil {
			continue
		}
		files[name] = m.Rewritten(name, func(ctx context.Context, values map[string]any) error {
			template, err := choose(ctx)
			if template != "" {
				values[chatTemplateKey] = template
			}
			return err
		})
	}
	contents := m.Contents
	contents.Files = map[string]File{}
	maps.Copy(contents.Files, m.Files)
	maps.Copy(contents.Files, files)
	return &Model{Contents: contents, graph: m.graph}
}

func commonestTemplate(ctx context.Context, inputs []*Model) (best string, err error) {
	templates, counts := make([]string, len(inputs)), map[string]int{}
	for i, input := range inputs {
		if templates[i], err = input.chatTemplate(ctx); err != nil {
			return "", err
		}
		counts[templates[i]]++
	}
	delete(counts, "")
	for _, template := range templates {
		if counts[template] > counts[best] {
			best = template
		}
	}
	return best, nil
}

// chatTemplate is the one that transformers would use, or "".
func (c Contents) chatTemplate(ctx context.Context) (string, error) {
	if own, err := c.Files[chatTemplateFile].read(ctx); own != nil || err != nil {
		return text.Decode(own), err
	}
	tokenizer, err := c.Object(ctx, TokenizerConfigFile)
	if err != nil {
		return "", err
	}
	processor, err := c.Object(ctx, processorTemplateFile)
	return cmp.Or(defaultTemplate(tokenizer[chatTemplateKey]), defaultTemplate(processor[chatTemplateKey])), err
}

// defaultTemplate reads a text, or a list of named ones.
func defaultTemplate(setting any) string {
	named, _ := setting.([]any)
	for _, item := range named {
		if one, _ := item.(map[string]any); one["name"] == "default" {
			setting = one["template"]
		}
	}
	template, _ := setting.(string)
	return template
}
